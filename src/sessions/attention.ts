// Which sessions need the user, and how many are at work. Every view counts with these, so they agree.
import { isLive } from "./cards/card";
import { pendingInOrder } from "./pending-order";
import type { SessionSummary } from "./session-summary";

/**
 * Why a session needs the user. A run is `failed` until the user has seen the failure, and a queued start
 * or message until it is tried again or cancelled.
 */
export type Concern = "waiting" | "silent" | "limit" | "failed";

/** `raised`: stopped at a limit that has since been raised. These are not counted under `limit`. */
export type WorkCounts = Record<Concern | "raised" | "running" | "queued", number>;

export function concernOf(summary: SessionSummary): Concern | undefined {
  if (summary.state === "waiting" || summary.openQuestions) return "waiting";
  if (summary.silentSince !== undefined) return "silent";
  if (summary.workClosed) return undefined;
  if (summary.costLimit?.reached || summary.limitRaised) return "limit";
  if ((summary.startFailed || summary.unsent) && !isLive(summary.state)) return "failed";
  return summary.state === "failed" && summary.unread ? "failed" : undefined;
}

/** Whether Go to Next Waiting visits the session. */
export function needsUser(summary: SessionSummary): boolean {
  return summary.unread || concernOf(summary) !== undefined;
}

/** Lower comes first: the concerns, then unread, running and queued sessions, then the rest. */
function urgencyOf(summary: SessionSummary): number {
  const concern = concernOf(summary);
  if (concern) return ["waiting", "silent", "limit", "failed"].indexOf(concern);
  if (summary.unread) return 4;
  return isLive(summary.state) ? 5 : summary.queuePosition === undefined ? 7 : 6;
}

/** The order of the Tasks view. Waiting sessions are in the inbox's order, and others newest first. */
export function byUrgency(summaries: readonly SessionSummary[]): SessionSummary[] {
  const waiting = new Set(pendingInOrder(summaries).map(({ root }) => root));
  const others = summaries
    .filter((it) => !waiting.has(it))
    .sort(
      (a, b) =>
        urgencyOf(a) - urgencyOf(b) ||
        (a.queuePosition ?? 0) - (b.queuePosition ?? 0) ||
        b.active - a.active,
    );
  return [...waiting, ...others];
}

/** The sessions that need the user, by urgency, and then the one that has needed the user longest. */
export function inOrderOfNeed(summaries: readonly SessionSummary[]): SessionSummary[] {
  const since = (it: SessionSummary): number => it.silentSince ?? it.ended ?? it.active;
  const needy = summaries
    .filter(needsUser)
    .sort((a, b) => urgencyOf(a) - urgencyOf(b) || since(a) - since(b));
  return [...new Set([...pendingInOrder(summaries).map(({ root }) => root), ...needy])];
}

/** A session is counted at most once. */
export function countWork(summaries: readonly SessionSummary[]): WorkCounts {
  const counts = { waiting: 0, silent: 0, limit: 0, raised: 0, failed: 0, running: 0, queued: 0 };
  for (const summary of summaries) {
    const concern = concernOf(summary);
    if (concern) counts[concern === "limit" && summary.limitRaised ? "raised" : concern]++;
    else if (isLive(summary.state)) counts.running++;
    else if (summary.queuePosition !== undefined) counts.queued++;
  }
  return counts;
}
