// What the overview says of one root session, and in which group.
import { oneLine } from "../../base/format";
import { formatDiffStat } from "../../platform/opencode/data/file-change";
import { activityOf } from "../../sessions/activity";
import { concernOf, type Concern } from "../../sessions/attention";
import { canStop, isLive } from "../../sessions/cards/card";
import { hasDrifted } from "../../sessions/drift";
import { forkFirst } from "../../sessions/fork-label";
import type { SessionDiff } from "../../sessions/session-diff";
import { describeWaiting } from "../../sessions/pending-order";
import type { NoteAction, SessionNote } from "../../sessions/session-note";
import type { SessionSummary } from "../../sessions/session-summary";
import { formatTodos } from "../../sessions/todos";

/**
 * `unknown`: it was at work when the connection was lost.
 * `unstarted`: it has not run. If it is another project's, it may be in that project's queue.
 */
export type Group =
  "needsYou" | "ready" | "failed" | "running" | "unknown" | "queued" | "unstarted" | "done";

export interface OverviewRow extends Omit<SessionSummary, "requests" | "shells" | "todos"> {
  readonly group: Group;
  readonly concern?: Concern;
  /** Set only for a session that is not this window's. */
  readonly project?: string;
  readonly branch?: string;
  readonly model?: string;
  /** The oldest request that it waits for, and how many there are. */
  readonly asks?: string;
  readonly todos?: string;
  readonly changes?: string;
  readonly notes: readonly SessionNote[];
  /** The most useful comes first. */
  readonly actions: readonly NoteAction[];
  /** As `SessionNote.flags`, with `live` for work that can be stopped, and `worktree`. */
  readonly flags: readonly string[];
}

export interface RowFacts extends SessionDiff, Pick<OverviewRow, "project" | "model" | "notes"> {
  readonly connected: boolean;
}

const stop: NoteAction = { title: "Stop", command: "agency.stop" };
const retry: NoteAction = { title: "Retry", command: "agency.retry" };
const review: NoteAction = { title: "Review", command: "agency.reviewChanges" };
const land: NoteAction = { title: "Land…", command: "agency.land", primary: true };

/** Follows `countWork`, so that the groups agree with the status bar. */
function groupOf(summary: SessionSummary, facts: RowFacts, flags: readonly string[]): Group {
  const { state, queuePosition } = summary;
  const has = (...wanted: string[]): boolean => wanted.some((flag) => flags.includes(flag));
  const kinds = facts.notes.map(({ kind }) => kind);
  const concern = concernOf(summary);
  if (canStop(summary) && !facts.connected) return "unknown";
  if (concern) return concern === "failed" ? "failed" : "needsYou";
  if (isLive(state)) return "running";
  if (queuePosition !== undefined && !kinds.includes("bad")) return "queued";
  if (facts.project && state === "idle") return "unstarted";
  if (state === "background" || kinds.includes("busy")) return "running";
  if (has("restorable") || kinds.includes("landed")) return "done";
  if (state === "failed" || kinds.includes("bad") || has("conflicted", "prompt-waits"))
    return "failed";
  if (has("needs-merge") && !summary.workClosed) return "failed";
  if (has("landable", "proposable")) return "ready";
  return state === "idle" ? "unstarted" : "done";
}

function actionsOf(
  summary: SessionSummary,
  { notes, diffStat }: RowFacts,
  group: Group,
  flags: readonly string[],
): NoteAction[] {
  const canReview = !!diffStat?.files && !flags.includes("restorable");
  const urgency = ({ kind }: SessionNote): number => ["warning", "bad"].indexOf(kind);
  const all = [
    group === "ready" && canReview && review,
    group === "ready" && flags.includes("landable") && land,
    group === "failed" && summary.state === "failed" && summary.round === undefined && retry,
    flags.includes("live") && stop,
    ...notes.toSorted((a, b) => urgency(b) - urgency(a)).flatMap(({ actions }) => actions ?? []),
    canReview && review,
  ].filter((action) => action !== false);
  return all.filter(
    (it, index) => all.findIndex(({ command }) => command === it.command) === index,
  );
}

export function rowOf(summary: SessionSummary, facts: RowFacts): OverviewRow {
  const { requests, shells, todos, agent, pinned, candidate, ...rest } = summary;
  const { project, model, notes, checkout, connected } = facts;
  const flags = notes.flatMap((note) => note.flags ?? []);
  if (connected && canStop({ state: summary.state, shells })) flags.push("live");
  if (checkout?.owner === "git" && !flags.includes("restorable")) flags.push("worktree");
  const group = groupOf(summary, facts, flags);
  return {
    ...rest,
    title: oneLine(
      candidate ? `${candidate.number}. ${candidate.topic}` : forkFirst(summary.title),
      200,
    ),
    agent: hasDrifted(summary) ? `${agent} (pinned: ${pinned})` : agent,
    activity: activityOf(summary),
    group,
    concern: group === "unknown" ? undefined : concernOf(summary),
    project,
    branch: checkout?.branch,
    model: model?.slice(model.indexOf("/") + 1),
    asks: requests[0] && describeWaiting(summary),
    todos: formatTodos(todos),
    changes: formatDiffStat(facts.diffStat),
    // Landing gives a row no words when no check is set, and here that is what the user must know.
    notes: notes.map((note) =>
      note.flags?.includes("landable") ? { brief: "no check is set", ...note } : note,
    ),
    actions: connected ? actionsOf(summary, facts, group, flags) : [],
    flags,
  };
}
