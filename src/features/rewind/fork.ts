import type { UserMessage } from "../../platform/opencode/data/message";
import { readOffer } from "../../sessions/admission/read-recipient";
import { picksFor } from "../../sessions/admission/recipient";
import { readPrompt, recipientOfPrompt } from "../../sessions/earlier-prompt";
import type { Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import type { SessionPrompts } from "./prompts";

/**
 * Copies the history before a prompt into a new session, which gets that prompt's agent and model, and
 * has the prompt as its draft. No file changes. The result names the fork.
 */
export async function forkFrom(
  services: Pick<SessionServices, "connection" | "sessionActions" | "drafts" | "goneWorktrees">,
  { session, history }: SessionPrompts,
  prompt: UserMessage,
): Promise<Result> {
  const { connection, sessionActions, drafts, goneWorktrees } = services;
  await goneWorktrees.requireFiles(session);
  const backend = connection.requireBackend();
  const got = recipientOfPrompt(history, prompt, await readOffer(backend, session.directory));
  const draft = await readPrompt(backend, session.id, prompt);
  const picks = got.model ? picksFor(got) : { agent: got.agent };
  const result = await sessionActions.fork(session.id, { before: prompt.id, ...picks });
  if (result.sessionId && result.sessionId !== session.id) drafts.add(result.sessionId, draft());
  return result;
}
