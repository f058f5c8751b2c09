import {
  formatDuration,
  joinPresent,
  oneLine,
  plural,
  shortenDuration,
  formatEnd,
} from "../../base/format";
import { describeRequest } from "../../platform/opencode/data/request";
import { activityOf } from "../../sessions/activity";
import { canStop, isLive } from "../../sessions/cards/card";
import type { SessionNote } from "../../sessions/session-note";
import { formatStatus } from "../../sessions/session-status";
import type { SessionSummary } from "../../sessions/session-summary";
import { formatSilence } from "../../sessions/silence-note";

export interface MainFact {
  readonly text: string;
  /** It can be long, or changes often. It gets a fixed width, so that the title before it stays still. */
  readonly isOpenEnded?: true;
}

/** The one fact that matters most about a root session. */
export function mainFact(
  summary: SessionSummary,
  notes: readonly SessionNote[],
  now: number,
  connected: boolean,
): MainFact {
  const { state, requests, silentSince, costLimit, started, ended } = summary;
  if (!connected && canStop({ state })) return { text: "disconnected" };
  const [request] = requests;
  if (requests.length > 1) return { text: `${requests.length} requests` };
  if (request?.kind === "permission")
    return { text: `asks to use ${oneLine(request.action, 40)}`, isOpenEnded: true };
  if (request) return { text: `asks: ${oneLine(describeRequest(request), 60)}`, isOpenEnded: true };
  if (summary.openQuestions) return { text: plural(summary.openQuestions, "question") };
  if (silentSince !== undefined) return { text: formatSilence(silentSince, now) };
  if (isLive(state) && costLimit && summary.cost >= costLimit.dollars)
    return { text: "over its limit" };
  if (costLimit?.reached) return { text: "at its limit" };
  const { word } = formatStatus(summary, now, connected);
  if (summary.unsent) return { text: word };
  if (isLive(state)) {
    const activity = state === "running" && activityOf(summary);
    const duration = started !== undefined && shortenDuration(formatDuration(now - started));
    const text = activity ? oneLine(activity, 60) : joinPresent([state, duration], " ");
    return { text, isOpenEnded: true };
  }
  const isPlain =
    state === "done" || state === "idle" || (summary.workClosed && state !== "background");
  const kinds = ["busy", "bad", "warning", ...(isPlain ? ["landed", "good", "plain"] : [])];
  const brief = kinds.flatMap(
    (kind) => notes.find((it) => it.brief && it.kind === kind)?.brief ?? [],
  )[0];
  if (brief && (isPlain || state !== "failed")) return { text: oneLine(brief) };
  if (state === "background") return { text: "in background" };
  return { text: joinPresent([word, ended !== undefined && formatEnd(ended, now)], " ") };
}

/** The notes' few words, without those that would name the cost limit a second time. */
export function briefsAfter({ text }: MainFact, notes: readonly SessionNote[]): string[] {
  const saysLimit = text.endsWith(" its limit");
  return notes.flatMap(({ brief, flags }) =>
    brief && !(saysLimit && flags?.includes("overLimit")) ? oneLine(brief) : [],
  );
}
