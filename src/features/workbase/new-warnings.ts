/**
 * A dialog or a box can stay open for minutes. Before acting, this reads the warnings again, and asks for as
 * long as there is one that the user has not seen. Resolves to whether to go on.
 */
export async function confirmNewWarnings(
  seen: readonly string[],
  read: () => Promise<readonly string[]>,
  ask: (news: readonly string[]) => Promise<unknown>,
): Promise<boolean> {
  const news = (await read()).filter((warning) => !seen.includes(warning));
  if (news.length === 0) return true;
  return !!(await ask(news)) && confirmNewWarnings([...seen, ...news], read, ask);
}
