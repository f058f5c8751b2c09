/** The least that starts a session on a prompt. The launch benchmarks compare with this. */
export async function rawCalls(box, directory, variables = {}) {
  const { session } = await box.client();
  const location = { directory };
  const { id: sessionID } = await session.create({ agent: "orchestrator", location });
  await session.environment({ sessionID, variables: { ...box.env, ...variables } });
  await session.prompt({ sessionID, text: variables.AGENCY_PROMPT ?? "Raw" });
}
