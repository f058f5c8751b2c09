// The end of a run that OpenCode has not recorded, and that we infer.
import type { Failure, Message } from "./message";
import type { RunOutcome } from "./session";

export type RunEnd = Extract<Message, { kind: "idle" }>;

/** `id` is that of the run's last message. */
export function runEndAfter(
  id: string,
  created: number,
  outcome: RunOutcome,
  error?: Failure,
): RunEnd {
  return { kind: "idle", id: `${id}/end`, created, outcome, error };
}

/** Whether `message` is the inferred end of the run whose last message has that id. */
export function isEndAfter(id: string, message: Message): boolean {
  return message.id === `${id}/end`;
}
