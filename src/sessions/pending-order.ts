// The order in which requests wait. It comes from their ids alone, so every window has the same order,
// also after a reload.
import { oneLine } from "../base/format";
import { timeInId } from "../platform/opencode/data/id-time";
import { describeRequest, type Request } from "../platform/opencode/data/request";
import type { SessionSummary } from "./session-summary";

export interface PendingRequest {
  readonly request: Request;
  readonly root: SessionSummary;
  /** When it was asked, by the service's clock. Absent if that is not known. */
  readonly since?: number;
}

/** How far the clock of a remote service may be ahead of ours. */
const clockSkew = 24 * 3600_000;

/** A plugin can choose a request's id, and that id may only look as if it held a time. */
function askedAt(request: Request, root: SessionSummary, now: number): number | undefined {
  const time = timeInId(request.id, now);
  const earliest = request.kind === "question" && request.server ? 0 : root.created;
  return time !== undefined && time >= earliest && time <= now + clockSkew ? time : undefined;
}

const compare = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

/**
 * Every request of these sessions, oldest first, and then those of unknown age. An MCP server's question
 * that is shown in several sessions is listed once.
 */
export function pendingInOrder(
  summaries: readonly SessionSummary[],
  now = Date.now(),
): PendingRequest[] {
  const all = summaries
    .flatMap((root) =>
      root.requests.map((request) => ({ request, root, since: askedAt(request, root, now) })),
    )
    .sort(
      (a, b) =>
        compare(a.since ?? Infinity, b.since ?? Infinity) ||
        compare(a.request.id, b.request.id) ||
        compare(a.root.id, b.root.id),
    );
  return all.filter(({ request }, index) => request.id !== all[index - 1]?.request.id);
}

/** The request of a session that the inbox shows first. */
export function firstRequestOf(summary: SessionSummary): Request | undefined {
  return pendingInOrder([summary])[0]?.request;
}

/** What a session waits for, in one line. The count comes first, since the line may be cut. */
export function describeWaiting(summary: SessionSummary): string | undefined {
  const first = firstRequestOf(summary);
  const count = summary.requests.length;
  return first && `${count > 1 ? `(1 of ${count}) ` : ""}${oneLine(describeRequest(first))}`;
}
