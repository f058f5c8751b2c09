import { relative } from "node:path";
import { digest } from "../../base/storage/row-files";
import type { WorkItem } from "../../platform/agency/graph";
import { isAlive } from "../../platform/process/process-tree";
import type { Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import {
  missingCommits,
  movedBranch,
  readTips,
  type DependencyTips,
  type LaunchServices,
} from "../launch";
import { dependenciesOf, type WorkbaseModel } from "../workbase";
import { nextMark, type Facts } from "./next-mark";
import type { Mark, Run, RunRecords } from "./run-records";

export type StarterOptions = Pick<
  SessionServices,
  "store" | "git" | "folders" | "shuttingDown" | "onError"
> &
  Pick<LaunchServices, "launcher" | "launchQueue">;

/** One look at a run, under the lock of its workbase's runs. */
export interface Pass {
  readonly model: WorkbaseModel;
  readonly run: Run;
  readonly save: () => void;
  readonly lost: AbortSignal;
}

/** How often a remote is asked: for the state of a pull request, or for commits that a unit waits for. */
export const remoteInterval = 60_000;

/** The ids of the units whose work the unit builds on. */
export function needsOf(items: readonly WorkItem[], unit: WorkItem): string[] {
  return dependenciesOf(items, unit).map(({ id }) => id);
}

/** Brings a unit's mark up to date, and launches the unit if it is due. */
export class UnitStarter {
  constructor(
    private readonly options: StarterOptions,
    private readonly records: RunRecords,
  ) {}

  /** Resolves to the launch's result, if there was a launch. */
  async advance(pass: Pass, id: string): Promise<Result | undefined> {
    const { model, run, save } = pass;
    await this.withdrawIfOutdated(pass, id);
    const before = run.marks[id];
    if (before?.state === "started" || before?.state === "cancelled") delete run.waived?.[id];
    let next = this.decide(pass, id);
    // What this window last read may be older than what another window, or a launch, has acted on.
    const isHold = [before, next].some((mark) => typeof mark === "object" && "reason" in mark);
    if (isHold && next !== "due" && next?.state !== before?.state) {
      await model.refresh();
      await model.current();
      next = this.decide(pass, id);
    }
    const unit = model.items.find((item) => item.id === id);
    if (!unit) return undefined;
    const canStart = this.isConnected && this.records.isRunning(run);
    // A window that cannot start the unit leaves its mark to a window that can.
    if (next === "due" && !canStart) return undefined;
    const mayStart = next === "due" || next?.state === "starting";
    const needs = mayStart ? needsOf(model.items, unit) : [];
    const isWaived = run.waived?.[id] === needs.join();
    const tips = mayStart && !isWaived ? await this.tipsOf(model, unit) : undefined;
    if (next === "due" && isWaived) next = { state: "starting", at: Date.now() };
    if (next === "due") next = await this.checkCommits(model, unit, before);
    if (next) run.marks[id] = next;
    else delete run.marks[id];
    if (next?.state !== "starting" || !canStart) return undefined;
    save();
    const result = await this.launch(pass, unit, tips);
    const after = await this.markAfter(pass, unit, next, result);
    run.marks[id] = after.state === "queued" ? { ...after, needs } : after;
    save();
    return result;
  }

  private get isConnected(): boolean {
    return this.options.store.health.state === "connected";
  }

  private get workspace(): string {
    return digest(this.options.folders().toSorted().join("\n"));
  }

  /** The queue would refuse a unit that is no longer ready, and does not look for a new dependency's commits. */
  private async withdrawIfOutdated({ model, run, save }: Pass, id: string): Promise<void> {
    const mark = run.marks[id];
    if (mark?.state !== "queued" || mark.workspace !== this.workspace) return;
    const { launchQueue, git } = this.options;
    // The queue has refused it at its turn, and only the run can tell whether commits are missing.
    const { fault, item: queued } = launchQueue.entries.get(mark.sessionId) ?? {};
    const hasMoved = fault && (await movedBranch(git, queued?.tips).catch(() => undefined));
    const isOutdated = (): boolean => {
      const unit = model.items.find((item) => item.id === id);
      if (unit?.status !== "open") return false;
      const isKnown = (other: string): boolean => mark.needs?.includes(other) ?? true;
      if (!hasMoved && unit.ready && needsOf(model.items, unit).every(isKnown)) return false;
      // An entry with no permit is one that the user has queued.
      const entry = launchQueue.entries.find(mark.sessionId);
      return entry?.item?.permit !== undefined && !entry.sending;
    };
    if (!isOutdated()) return;
    // Another window may have queued it after a newer read.
    await model.refresh();
    await model.current();
    const why = "It has to wait for other work.";
    if (!isOutdated() || !(await launchQueue.withdraw(mark.sessionId, why))) return;
    delete run.marks[id];
    save();
  }

  private decide({ model: { items }, run }: Pass, id: string): ReturnType<typeof nextMark> {
    const unit = items.find((item) => item.id === id);
    if (!unit) return undefined;
    const mark = run.marks[id];
    const sessions = mark && mark.state !== "started" ? this.options.store.roots() : [];
    const runs = sessions.flatMap(({ session }) =>
      session.directory === unit.directory ? (session.busyAt ?? 0) : [],
    );
    return nextMark(mark, {
      unit,
      now: Date.now(),
      dropped: unit.blockers.flatMap(({ key, reason }) =>
        reason.endsWith("dependency is dropped") ? key : [],
      ),
      busyAt: Math.max(0, ...runs),
      queue: mark?.state === "queued" ? this.queueState(run, mark) : undefined,
      requeued: mark?.state === "cancelled" ? this.requeued(run, unit) : undefined,
    });
  }

  /** A launch would join the user's entry too, but would queue the unit anew if that was cancelled meanwhile. */
  private requeued(run: Run, unit: WorkItem): Mark | undefined {
    const entry = this.options.launchQueue.itemIn(unit.directory);
    return entry && this.records.isRunning(run)
      ? this.queuedMark(run, entry.sessionId, Date.now())
      : undefined;
  }

  private queuedMark({ permit }: Run, sessionId: string, at: number): Mark {
    return { state: "queued", at, sessionId, permit, workspace: this.workspace, pid: process.pid };
  }

  private queueState(run: Run, mark: Extract<Mark, { state: "queued" }>): Facts["queue"] {
    if (mark.permit !== run.permit || !this.records.isRunning(run)) return "withdrawn";
    // Only a window of its own workspace sends a queued prompt.
    if (mark.workspace !== this.workspace) return isAlive(mark.pid) ? "waits" : "withdrawn";
    if (!isAlive(mark.pid)) mark.pid = process.pid;
    return this.options.launchQueue.entries.find(mark.sessionId) ? "waits" : "gone";
  }

  /** A repository that Git cannot read fails the launch too, which then says why. */
  private tipsOf(model: WorkbaseModel, unit: WorkItem): Promise<DependencyTips | undefined> {
    return readTips(this.options.git, model, unit).catch(() => undefined);
  }

  private async checkCommits(model: WorkbaseModel, unit: WorkItem, before?: Mark): Promise<Mark> {
    const { git, onError } = this.options;
    const now = Date.now();
    const held =
      before?.state === "commits" && now - before.at < remoteInterval ? before : undefined;
    // A repository that Git cannot read fails the launch too, which then says why.
    const missing = await missingCommits(git, model, unit, held).catch(onError);
    if (!missing) return { state: "starting", at: now };
    const { message: reason, ...rest } = missing;
    return { state: "commits", at: held?.at ?? now, reason, ...rest };
  }

  private async launch(
    { model, run, lost }: Pass,
    unit: WorkItem,
    tips?: DependencyTips,
  ): Promise<Result> {
    const { launcher, launchQueue, shuttingDown } = this.options;
    const { root } = model.workbase;
    // The queue may still have the unit from before a pause.
    await launchQueue.advance();
    const target = relative(root, unit.directory);
    return launcher.launch(
      { directory: root, target, agent: run.agent, permit: this.records.permitPath(run), tips },
      { signal: AbortSignal.any([lost, shuttingDown]), report() {} },
    );
  }

  private async markAfter(
    { model, run }: Pass,
    { id, key }: WorkItem,
    starting: Extract<Mark, { state: "starting" }>,
    { status, sessionId, message }: Result,
  ): Promise<Mark> {
    const { at } = starting;
    if (status === "admitted") return { state: "started" };
    if (status === "queued" && sessionId) return this.queuedMark(run, sessionId, at);
    // A unit is not at fault for a pause, a window that closes or a connection that was lost.
    if (status === "cancelled" || !this.isConnected) return starting;
    await model.refresh();
    const now = model.items.find((item) => item.id === id);
    if (status === "done" && now?.status !== "open") return { state: "started" };
    // It was renamed, finished or blocked meanwhile, which the next pass deals with.
    if (!model.failure && (!now || now.finished || (now.status === "open" && !now.ready)))
      return starting;
    const why = status === "done" ? "Another session is at work in its folder." : message;
    const outcome = status === "unconfirmed" ? "may not have started" : "could not start";
    return { state: "failed", at, reason: `${key} ${outcome}. ${why}` };
  }
}
