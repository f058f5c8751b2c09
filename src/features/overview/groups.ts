// Grouping, filtering and totals. This runs in the page.
import { formatCost, formatEnd, joinPresent, oneLine } from "../../base/format";
import type { WorkCounts } from "../../sessions/attention";
import { isLive } from "../../sessions/cards/card";
import { formatStatus } from "../../sessions/session-status";
import type { Group, OverviewRow } from "./row";

/** In the page's order. */
export const groupTitles: Record<Group, string> = {
  needsYou: "Needs you",
  ready: "Ready to land",
  failed: "Failed",
  running: "Running",
  unknown: "At work when last seen",
  queued: "Queued",
  unstarted: "Not started",
  done: "Done",
};

/** `new`: the rows that came while the order was held. */
export interface Section {
  readonly group: Group | "new";
  readonly ids: readonly string[];
}

const concerns = ["waiting", "silent", "limit"] as const;

/** No key changes while a session streams, so a row stays in its place within its group. */
function orderOf({ group, concern, queuePosition = 0, ended, created }: OverviewRow): number {
  if (group === "needsYou") return concerns.findIndex((it) => it === concern);
  return group === "done" || group === "failed" ? -(ended ?? created) : queuePosition;
}

export function sectionsOf(rows: readonly OverviewRow[]): Section[] {
  const sorted = rows.toSorted((a, b) => orderOf(a) - orderOf(b) || a.created - b.created);
  return (Object.keys(groupTitles) as Group[]).flatMap((group) => {
    const ids = sorted.filter((row) => row.group === group).map(({ id }) => id);
    return ids.length > 0 ? { group, ids } : [];
  });
}

/**
 * Every row stays where it is, also one that has gone. New rows come last, where they move no other.
 * Queued rows do trade places, because only the user changes their order.
 */
export function holdSections(held: readonly Section[], wanted: readonly Section[]): Section[] {
  const kept = held.filter(({ group }) => group !== "new");
  const placed = new Set(kept.flatMap(({ ids }) => ids));
  const earlier = held.find(({ group }) => group === "new")?.ids ?? [];
  const later = wanted.flatMap(({ ids }) => ids).filter((id) => !placed.has(id));
  const ids = [...new Set([...earlier, ...later])];
  const queue = wanted.find(({ group }) => group === "queued")?.ids ?? [];
  const all: Section[] = ids.length > 0 ? [...kept, { group: "new", ids }] : kept;
  const places = all.flatMap(({ group, ids }) =>
    group === "queued" || group === "new" ? ids : [],
  );
  const inOrder = queue.filter((id) => places.includes(id));
  const left = [...inOrder];
  return all.map(({ group, ids }) => ({
    group,
    ids: ids.map((id) => (inOrder.includes(id) ? (left.shift() ?? id) : id)),
  }));
}

/** The fact that matters most about a row, and the other notes' few words. */
export function statusOf(row: OverviewRow, now: number) {
  const { group, concern } = row;
  const status = formatStatus(row, now, group !== "unknown");
  const { state, duration, detail } = status;
  const noted = row.notes.filter(({ brief }) => brief);
  const speaksForItself = concern === "waiting" || group === "unknown" || state === "failed";
  const flag = concern === "silent" ? "silent" : concern === "limit" ? "atLimit" : "in-queue";
  const closing = row.workClosed
    ? noted.find(({ kind, flags }) => kind === "landed" || flags?.includes("restorable"))
    : undefined;
  const lead =
    closing ??
    noted.find(({ flags }) => flags?.includes(flag)) ??
    (speaksForItself || (!concern && !["done", "idle", "stopped"].includes(state))
      ? undefined
      : (noted.find(({ kind }) => kind === "bad") ?? noted[0]));
  const doing = concern === "silent" ? (detail ?? "waiting for the model") : detail;
  const word = lead?.brief ?? (concern === "limit" ? "stopped at its limit" : status.word);
  const more =
    concern === "waiting"
      ? (row.asks ?? (row.openQuestions ? detail : undefined))
      : lead && !concern && state === "stopped"
        ? state
        : closing
          ? undefined
          : doing;
  return {
    state,
    duration,
    lead,
    word,
    detail: more && oneLine(more, 300),
    // After a note's words, the time would be read as the time of the landing or the check.
    ended: group === "done" && !lead && row.ended ? formatEnd(row.ended, now) : undefined,
    others: noted.filter((note) => note !== lead),
  };
}

/** Whether the row has every word of the filter. Its current activity is left out, as that keeps changing. */
export function matches(row: OverviewRow, filter: string): boolean {
  const { title, project, branch, agent, model, state, group, notes, unread } = row;
  const facts = [
    title,
    project,
    branch,
    agent,
    model,
    state,
    groupTitles[group],
    unread && "unread",
  ];
  return hasWords([...facts, ...notes.map(({ brief }) => brief)], filter);
}

export function hasWords(facts: readonly (string | false | undefined)[], filter: string): boolean {
  const text = joinPresent(facts).toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** The page's totals. `counts` has the numbers that the status bar also shows. */
export function totalsOf(
  rows: readonly OverviewRow[],
  counts: WorkCounts,
): { work: string; cost?: string } {
  const inGroup = (group: Group) => rows.filter((row) => row.group === group);
  const say = (count: number, words: string) => count > 0 && `${count} ${words}`;
  const failed = inGroup("failed").length;
  const cost = rows.reduce((total, row) => total + row.cost, 0);
  return {
    work: joinPresent([
      say(counts.waiting, "waiting"),
      say(counts.silent, "silent"),
      say(counts.limit, counts.limit > 1 ? "at their limits" : "at its limit"),
      say(counts.raised, "can go on"),
      say(inGroup("ready").length, "ready to land"),
      say(
        failed,
        counts.failed && counts.failed < failed ? `failed (${counts.failed} unseen)` : "failed",
      ),
      say(counts.running, "running"),
      say(inGroup("running").filter(({ state }) => !isLive(state)).length, "busy with a command"),
      say(inGroup("unknown").length, "disconnected"),
      say(counts.queued, "queued"),
      say(inGroup("unstarted").length, "not started"),
      say(inGroup("done").length, "done"),
    ]),
    cost: cost > 0 ? `${formatCost(cost)} in all` : undefined,
  };
}
