// Decides what a run does about one unit. It reads nothing and starts nothing.
import type { WorkItem } from "../../platform/agency/graph";
import type { Mark, Run } from "./run-records";

export interface Facts {
  readonly unit: Pick<WorkItem, "key" | "status" | "ready" | "finished">;
  readonly now: number;
  /** The keys of the dropped units that it depends on. */
  readonly dropped: readonly string[];
  /** When a session in the unit's folder last began a run, or 0. */
  readonly busyAt: number;
  /**
   * For a queued unit. `withdrawn`: by a pause, or with a workspace that is closed. `gone`: it has left this
   * workspace's queue.
   */
  readonly queue?: "waits" | "withdrawn" | "gone";
  /** For a unit that was taken out of the queue: its mark, if the user has queued it again. */
  readonly requeued?: Mark;
}

function cancelled(key: string, at: number): Mark {
  return { state: "cancelled", at, reason: `${key} was taken out of the queue.` };
}

/**
 * Gives the run the epic's units as they are now. A rename or a split changes a unit's id and keeps its
 * branch, and must not start what has been started before or was taken out of the queue.
 */
export function followUnits(run: Run, units: readonly WorkItem[]): void {
  const { marks } = run;
  const earlier = new Map(Object.entries(run.units).map(([id, branch]) => [branch, marks[id]]));
  run.marks = {};
  run.units = {};
  for (const { id, key, checkout } of units) {
    const branch = (run.units[id] = checkout ? `${checkout.repo} ${checkout.branch}` : id);
    const moved = earlier.get(branch);
    if (marks[id]) run.marks[id] = marks[id];
    else if (moved?.state === "cancelled") run.marks[id] = cancelled(key, moved.at);
    else if (moved?.state === "started" || moved?.state === "reopened")
      run.marks[id] = { state: "started" };
  }
}

/** `due`: the unit is to start, if its base has the commits of its dependencies. */
export function nextMark(mark: Mark | undefined, facts: Facts): Mark | "due" | undefined {
  const { unit, now: at, dropped, busyAt, queue } = facts;
  const { key } = unit;
  if (unit.status !== "open") {
    // A launch sets the status before it sends the prompt, so the status alone proves nothing.
    const isOurs =
      mark?.state === "starting" || mark?.state === "queued" || mark?.state === "failed";
    if (!isOurs || unit.finished || busyAt >= mark.at) return { state: "started" };
    return queue === "withdrawn" ? { state: "starting", at: mark.at } : mark;
  }
  if (mark?.state === "started") {
    const reason = `${key} was reopened, and the epic starts each unit only once.`;
    return { state: "reopened", at, reason };
  }
  if (mark?.state === "cancelled") return facts.requeued ?? mark;
  if (mark?.state === "reopened" || queue === "waits") return mark;
  if (queue === "gone") return cancelled(key, at);
  if (dropped.length > 0) {
    const reason = `${key} depends on ${dropped.join(", ")}, which was dropped. Reopen that, or remove the dependency.`;
    return mark?.state === "dropped" ? { ...mark, reason } : { state: "dropped", at, reason };
  }
  if (!unit.ready) return undefined;
  return mark?.state === "starting" || mark?.state === "failed" ? mark : "due";
}
