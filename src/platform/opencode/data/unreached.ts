import type { Message } from "./message";

/**
 * Whether this is a steer that its run never read. OpenCode 1 stores a steer at once, and so lists it
 * after the end of a run that failed or was stopped first. The agent gets it with the next prompt.
 */
export function isUnreached(messages: readonly Message[], index: number): boolean {
  const steer = messages[index];
  if (steer?.kind !== "user" || messages[index + 1]?.kind === "assistant") return false;
  let at = index - 1;
  while (/^(user|agent|notice)$/.test(messages[at]?.kind ?? "")) at--;
  const end = messages[at];
  return end?.kind === "idle" && end.outcome !== "succeeded" && steer.created < end.created;
}
