// V2 takes over V1's sessions when it first starts. Their runs have no recorded start or end.
import { setTimeout as sleep } from "node:timers/promises";
import type * as V2 from "@opencode/client";
import type { Message } from "../data/message";
import { endsRun } from "../data/rejected-call";
import { runEndAfter } from "../data/run-end";
import type { RunOutcome } from "../data/session";
import { stillApplies, undoneIn, undoneKey } from "../data/undone-record";
import { call } from "./call";
import { toFailure, toMessage } from "./messages";

type Step = V2.SessionMessageAssistant;

/** A step of V2's own has no cost until it ends, and then has the time at which its stream did, or has failed. */
function isFromV1({ cost, time, finish, retry }: Step): boolean {
  return cost !== undefined && time.streamed === undefined && finish !== "error" && !retry;
}

/** `undefined` if another step was due. */
function outcomeOf({ error, finish, content }: Step): RunOutcome | undefined {
  if (error) return toFailure(error).aborted ? "interrupted" : "failed";
  const isRejected = content.some(
    (it) =>
      it.type === "tool" && it.state.status === "error" && endsRun(it.name, it.state.error.message),
  );
  if (isRejected || !finish) return "interrupted";
  return ["tool-calls", "unknown"].includes(finish) ? undefined : "succeeded";
}

/** Translates a page of the history, oldest first, and gives each of V1's runs its end. */
export function toHistory(page: readonly V2.SessionMessageInfo[]): Message[] {
  return page.flatMap((info, index): Message[] => {
    const message = toMessage(info);
    if (info.type !== "assistant" || !isFromV1(info)) return [message];
    const next = page[index + 1];
    const goesOn = next?.type === "assistant" || (next?.type === "compaction" && !info.finish);
    const outcome = goesOn ? undefined : outcomeOf(info);
    if (!outcome) return [message];
    const { id, time, error } = info;
    // A step that was copied to a fork has the time of that copy as its end.
    const latest = outcome === "succeeded" && next?.type === "user" ? next.time.created : Infinity;
    const created = Math.min(time.completed ?? time.created, latest);
    return [message, runEndAfter(id, created, outcome, error && toFailure(error))];
  });
}

/**
 * Hides the turns that were undone on V1 in V2's own way. Resolves to the change of the session's
 * metadata that drops our note of them.
 */
export async function carryUndone(
  client: V2.OpenCodeClient,
  info: V2.SessionInfo,
): Promise<object> {
  const [undone, sessionID] = [undoneIn(info), info.id];
  const operation = "hide the undone turns";
  const { data } = await call(operation, (o) => client.message.list({ sessionID, limit: 100 }, o));
  const lastId = data.find(({ type }) => type === "user" || type === "assistant")?.id ?? "";
  if (undone && !info.revert && stillApplies(undone, lastId))
    await call(operation, (o) =>
      client.session.revert.stage({ sessionID, messageID: undone.from, files: false }, o),
    );
  return { [undoneKey]: undefined };
}

/**
 * V2 already answers while it takes the sessions over, and sends no event for them. Resolves to whether
 * that was under way, once it has ended.
 */
export async function untilTakenOver(
  client: V2.OpenCodeClient,
  signal: AbortSignal,
): Promise<boolean> {
  for (let waits = 0; ; waits++) {
    const { status } = await client.experimental.migration.v1.status({ signal });
    const isDue = status === "required" && waits < 10;
    if (status !== "running" && !isDue) return waits > 0;
    await sleep(1000, undefined, { signal });
  }
}
