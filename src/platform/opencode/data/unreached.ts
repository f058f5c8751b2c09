import type { Message } from "./message";

/** Keeps the cost linear in a history with thousands of prompts in a row. */
const lookBack = 50;

/**
 * Whether this is a steer that its run never read. OpenCode 1 stores a steer at once, and so lists it
 * after the end of a run that failed or was stopped first. The agent gets it with the next prompt.
 */
export function isUnreached(messages: readonly Message[], index: number): boolean {
  const steer = messages[index];
  if (steer?.kind !== "user" || messages[index + 1]?.kind === "assistant") return false;
  const end = messages
    .slice(Math.max(0, index - lookBack), index)
    .findLast(({ kind }) => kind === "idle" || kind === "assistant");
  return end?.kind === "idle" && end.outcome !== "succeeded" && steer.created < end.created;
}
