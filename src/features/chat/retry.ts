import { blocked } from "../../base/problem";
import { hasSpoken, toolsOf, type Message } from "../../platform/opencode/data/message";
import { lastExchange } from "../../platform/opencode/data/plugin-message";
import { movedOn } from "../../sessions/admission/refusals";
import { recordedEnd } from "../../sessions/cards/progress";
import { resultOf, type Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import { turnsOf } from "../../sessions/turns";

const goOn = "Your last turn ended before it was complete. Go on from where it stopped.";

/**
 * Tries the session's last turn again, with the agent, model and effort that the composer shows. A turn
 * that has done something is told to go on, so that its work is not done twice. The prompt's attachments
 * are in the history, from which the model gets them.
 */
export async function retryTurn(
  { store, sessionActions, drafts }: Pick<SessionServices, "store" | "sessionActions" | "drafts">,
  sessionId: string,
  promptId: string,
): Promise<Result> {
  const { outline = [], session } = store.get(sessionId) ?? {};
  const turn = turnsOf(outline, session?.undoneFrom).applied.at(-1);
  if (turn?.prompt.id !== promptId) return resultOf(movedOn(), sessionId);
  const { prompt, inputs, steps } = turn;
  const isUntouched =
    inputs.length === 1 && !steps.some((step) => hasSpoken(step) || toolsOf(step).length > 0);
  const { agent, model, variant } = drafts.get(sessionId);
  const text = (isUntouched && prompt.text.trim()) || goOn;
  const result = await sessionActions.send({
    sessionId,
    text,
    agent,
    model,
    variant,
    earlierAttachments: outline.flatMap((it) =>
      it.kind === "user" && inputs.includes(it.id) ? it.attachments : [],
    ),
    origin: "retry",
    retries: lastExchange(outline)?.id,
  });
  if (result.status === "admitted")
    drafts.removeSent(sessionId, { text: "", attachments: [], agent, model, variant });
  // An unconfirmed result with a key is left to the draft's own banner, and this was no draft.
  return { ...result, key: undefined };
}

/** V1 counts a compaction that failed as a failed run, even after a turn that did not fail. */
function onlyCompactionFailed(outline: readonly Message[]): boolean {
  const since = outline.slice(outline.findLastIndex(({ kind }) => kind === "user"));
  const at = since.findIndex((it) => it.kind === "notice" && it.byUser && !it.userShell);
  return at > 0 && recordedEnd(since.slice(0, at))?.state !== "failed";
}

/** As `retryTurn`, for a session whose panel need not be open. */
export async function retryFailed(
  services: Pick<SessionServices, "store" | "summaries" | "sessionActions" | "drafts">,
  sessionId: string,
): Promise<Result> {
  const { store, summaries, sessionActions } = services;
  const { undoneFrom } = await sessionActions.load(sessionId);
  const { state, round } = summaries.get(sessionId) ?? {};
  const { outline = [] } = store.get(sessionId) ?? {};
  const turn = turnsOf(outline, undoneFrom).applied.at(-1);
  if (round !== undefined) throw blocked("Use Retry in this interview's panel.");
  if (state !== "failed" || !turn) throw blocked("This session has no failed turn to try again.");
  if (onlyCompactionFailed(outline))
    throw blocked("The last turn did not fail, but a compaction did. Compact the session again.");
  return retryTurn(services, sessionId, turn.prompt.id);
}
