// OpenCode ends a fork's title with its number, as in "Fix the cart (fork #1)".
const forkTitle = /^(.+) \(fork #(\d+)\)$/;

/** A long label is cut at its end, so a fork's number moves to the front. */
export function forkFirst(title: string): string {
  return title.replace(forkTitle, "Fork #$2: $1");
}

/** OpenCode gives every fork of one session the same number. This gives the next that is not taken. */
export function freeForkTitle(title: string, taken: ReadonlySet<string | undefined>): string {
  const [, name, first] = forkTitle.exec(title) ?? [];
  let free = title;
  for (let number = Number(first) + 1; name && taken.has(free); number++)
    free = `${name} (fork #${number})`;
  return free;
}
