import type { SessionRecord } from "./store/record";

/** OpenCode 1.3 keeps no total for a session, and later versions update it a moment after each step. */
export function costOf({ session, outline }: SessionRecord): number {
  let steps = 0;
  for (const message of outline) {
    // A fork's history begins with steps that its origin has paid for.
    const isOwn = !session.forkOf || message.created >= session.created;
    if ((message.kind === "assistant" || message.kind === "notice") && isOwn)
      steps += message.cost ?? 0;
  }
  return session.costIncludesOrigin ? steps : Math.max(session.cost, steps);
}

export function familyCost(family: readonly SessionRecord[]): number {
  return family.reduce((total, member) => total + costOf(member), 0);
}
