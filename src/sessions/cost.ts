import { isFromOrigin } from "../platform/opencode/data/session";
import type { SessionRecord } from "./store/record";

/** OpenCode 1.3 keeps no total for a session, and later versions update it a moment after each step. */
export function costOf({ session, outline }: SessionRecord): number {
  let steps = 0;
  for (const message of outline) {
    const isOwn = !isFromOrigin(session, message.created);
    if ((message.kind === "assistant" || message.kind === "notice") && isOwn)
      steps += message.cost ?? 0;
  }
  return session.costIncludesOrigin ? steps : Math.max(session.cost, steps);
}

export function familyCost(family: readonly SessionRecord[]): number {
  return family.reduce((total, member) => total + costOf(member), 0);
}
