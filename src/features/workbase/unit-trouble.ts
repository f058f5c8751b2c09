// What a unit's sessions say that Agency's status does not.
import { concernOf } from "../../sessions/attention";
import { isLive } from "../../sessions/cards/card";
import type { SessionNote } from "../../sessions/session-note";
import type { SessionSummary } from "../../sessions/session-summary";

interface NotedSession {
  readonly summary: SessionSummary;
  readonly notes: readonly SessionNote[];
}

/** The most urgent comes first. */
const words = ["silent", "at its limit", "failed", "failing checks", "stopped", "queued"] as const;

export interface Trouble extends NotedSession {
  readonly word: (typeof words)[number];
}

function wordOf({ summary, notes }: NotedSession): Trouble["word"] | undefined {
  const { state, queuePosition, workClosed } = summary;
  const concern = concernOf(summary);
  if (concern === "silent") return "silent";
  if (isLive(state) || workClosed) return undefined;
  if (concern === "limit") return summary.limitRaised ? "stopped" : "at its limit";
  if (concern === "failed") return "failed";
  if (queuePosition !== undefined) return "queued";
  if (state === "failed") return "failed";
  if (notes.some(({ flags }) => flags?.includes("failing"))) return "failing checks";
  return ["stopped", "cut off", "empty"].includes(state) ? "stopped" : undefined;
}

/** Why a unit is not getting on. A session that is at work or queued speaks for it, or else the latest. */
export function troubleOf(sessions: readonly NotedSession[]): Trouble | undefined {
  const rank = ({ summary }: NotedSession): number =>
    isLive(summary.state) ? 2 : Number(summary.queuePosition !== undefined);
  const [lead] = sessions.toSorted(
    (a, b) => rank(b) - rank(a) || b.summary.active - a.summary.active,
  );
  const word = lead && wordOf(lead);
  return word && { ...lead, word };
}

/** As in `2 failed`, the most urgent first, each with one of its sessions. */
export function countTroubles(troubles: readonly Trouble[]): (Trouble & { text: string })[] {
  return words.flatMap((word) => {
    const [first, ...more] = troubles.filter((it) => it.word === word);
    const several = word === "at its limit" && more.length > 0 ? "at their limits" : word;
    const name = word === "failing checks" ? `with ${word}` : several;
    return first ? { ...first, text: `${more.length + 1} ${name}` } : [];
  });
}

/** The sentences about a check whose latest run has failed. */
export function failedChecks(notes: readonly SessionNote[]): string[] {
  const failed = notes.filter(
    ({ kind, flags }) => flags?.includes("checked") && (kind === "bad" || kind === "warning"),
  );
  return [...new Set(failed.map(({ text }) => text))];
}
