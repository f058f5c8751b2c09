// V2 takes over V1's sessions when it first starts. Their runs have no recorded start or end.
import type * as V2 from "@opencode/client";
import type { Message } from "../data/message";
import { toFailure, toMessage } from "./messages";

/** A step that V2 ran has the time at which its stream ended, or else the finish "error". */
function endAfter(info: V2.SessionMessageInfo): Message | undefined {
  if (info.type !== "assistant") return undefined;
  const { id, time, finish = "unknown" } = info;
  if (time.completed === undefined || time.streamed !== undefined || finish === "error")
    return undefined;
  const error = info.error && toFailure(info.error);
  if (!error && ["tool-calls", "unknown"].includes(finish)) return undefined;
  const outcome = error ? (error.aborted ? "interrupted" : "failed") : "succeeded";
  return { kind: "idle", id: `${id}/end`, created: time.completed, outcome, error };
}

/** Translates a page of the history, oldest first, and gives each of V1's runs its end. */
export function toHistory(page: readonly V2.SessionMessageInfo[]): Message[] {
  return page.flatMap((info) => [toMessage(info), endAfter(info) ?? []].flat());
}
