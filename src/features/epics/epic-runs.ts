import { randomUUID } from "node:crypto";
import { coalesce } from "../../base/coalesce";
import { Emitter } from "../../base/emitter";
import { joinPresent, plural } from "../../base/format";
import { nameSome } from "../../base/list-names";
import { blocked } from "../../base/problem";
import { SingleFlight } from "../../base/single-flight";
import { isSame } from "../../base/storage/merge-row";
import type { WorkItem } from "../../platform/agency/graph";
import { whyBlocked } from "../../platform/agency/plan";
import { chooseAgent } from "../../sessions/admission/agents";
import type { Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import { unitsIn, type WorkbaseModel, type WorkbaseServices } from "../workbase";
import { describeRun, onlyWhileOpen, type EpicRun } from "./epic-run";
import { followUnits } from "./next-mark";
import { RunRecords, type RecordOptions, type Run } from "./run-records";
import { hasOpenPullRequest, syncPullRequests } from "./sync-pull-requests";
import {
  needsOf,
  remoteInterval,
  UnitStarter,
  type Pass,
  type StarterOptions,
} from "./unit-starter";

export type EpicOptions = RecordOptions &
  StarterOptions &
  Pick<SessionServices, "agency" | "connection" | "preferredAgent" | "addRefresher"> &
  Pick<WorkbaseServices, "workbases">;

/** One run, before and after a change by any window. `before` is absent the first time that it is seen. */
export interface RunChange {
  readonly root: string;
  readonly before?: EpicRun;
  readonly after?: EpicRun;
}

/** No event tells that commits have arrived, or that another window has closed. */
const lookEvery = 10_000;

const isEpic = ({ kind }: WorkItem): boolean => kind === "epic";

/** Runs epics: starts each unit once, when it becomes ready. Every window on a workbase takes part. */
export class EpicRuns {
  private readonly records: RunRecords;
  private readonly starter: UnitStarter;
  private readonly changed = new Emitter<[RunChange]>();
  private readonly started = new Emitter<[Result]>();
  /** By the root of a workbase, and then by the id of a run. */
  private readonly known = new Map<string, ReadonlyMap<string, EpicRun>>();
  /** Workbases that a command named, and that the window may not show. */
  private readonly named = new Set<string>();
  private readonly syncs = new SingleFlight<void>();
  private timer?: NodeJS.Timeout;

  readonly onChange = this.changed.event;
  /** This window has started or queued units that nobody was waiting for. */
  readonly onDidStart = this.started.event;
  /** Does what is due. Never rejects, and never starts the service. */
  readonly advance = coalesce(() => this.advanceAll());

  constructor(private readonly options: EpicOptions) {
    const { store, workbases, launchQueue, shuttingDown } = options;
    const look = (): void => {
      this.publish();
      void this.advance();
    };
    this.records = new RunRecords(options, look);
    this.starter = new UnitStarter(options, this.records);
    workbases.onChange(look);
    store.onDidChangeHealth(look);
    launchQueue.entries.onChange(() => void this.advance());
    options.addRefresher(look);
    shuttingDown.addEventListener("abort", () => clearTimeout(this.timer));
    // The listeners that are added right after this hear of the runs that exist already.
    queueMicrotask(look);
  }

  /** The run of an epic, or of the epic that an item is in. Answers from memory. */
  of({ workbase, items }: WorkbaseModel, item: WorkItem): EpicRun | undefined {
    const runs = [...(this.known.get(workbase.root)?.values() ?? [])];
    let top: WorkItem | undefined = item;
    while (runs.length > 0 && top?.parentId) top = items.find(({ id }) => id === top?.parentId);
    return top && isEpic(top) ? runs.find(({ epic }) => epic === top.key) : undefined;
  }

  /** The agent that `run` would use if it were given none. */
  usualAgent(model: WorkbaseModel, epic: WorkItem): string | undefined {
    return this.find(model, epic)?.agent ?? this.options.preferredAgent();
  }

  /** Begins or resumes the run. The units that it held back get another chance. */
  async run(model: WorkbaseModel, epic: WorkItem, named?: string): Promise<Result> {
    const { root, ownRunner } = model.workbase;
    if (epic.finished)
      return {
        status: "done",
        message: `${epic.key} is ${epic.status}, so nothing is left to start.`,
      };
    if (unitsIn(model.items, epic).length === 0)
      throw blocked(`${epic.key} has no tasks. Create one in it first.`);
    if (ownRunner)
      throw blocked(
        'This workbase defines its own opencode runner. Start each task with "agency work".',
      );
    const backend = await this.options.connection.connectOrStart();
    const agent = chooseAgent(await backend.agents(root), named ?? this.usualAgent(model, epic)).id;
    const result = await this.change(model, (runs) => {
      let run = runs.find((it) => it.epic === epic.key);
      // Units that wait in a queue have the earlier agent, and are queued anew.
      if (run && run.agent !== agent) this.records.revoke(run);
      const permit = run && this.records.isRunning(run) ? run.permit : this.records.newPermit();
      if (!run)
        runs.push(
          (run = { id: randomUUID(), epic: epic.key, agent, permit, units: {}, marks: {} }),
        );
      Object.assign(run, { agent, permit, syncedAt: undefined });
      for (const { id, status } of unitsIn(model.items, epic)) {
        const mark = run.marks[id];
        if (mark?.state === "failed") run.marks[id] = { state: "starting", at: mark.at };
        else if (status === "open" && mark?.state !== "queued" && mark?.state !== "starting")
          delete run.marks[id];
      }
      return run;
    });
    const now = this.of(model, epic);
    if (now?.state === "paused")
      return { ...result, message: joinPresent([`${epic.key} is paused.`, result.message], " ") };
    const lead = `${epic.key} is running as ${agent}.`;
    const held = [...(now?.holds.keys() ?? [])].map((id) => id.replace(/^\w+:/, ""));
    const news = joinPresent(
      [result.message, held.length > 0 && `Held back: ${nameSome(held)}.`],
      " ",
    );
    const marks = Object.values(this.find(model, epic)?.marks ?? {});
    const queued = marks.filter(({ state }) => state === "queued").length;
    const still =
      queued > 0 ? `It has ${plural(queued, "unit")} in the queue.` : "No unit can start now.";
    return { ...result, message: `${lead} ${news || still} ${onlyWhileOpen}` };
  }

  /** Starts no further unit, and takes the run's units out of the queue. Sessions at work go on. */
  async pause(model: WorkbaseModel, epic: WorkItem): Promise<Result> {
    const run = this.find(model, epic);
    if (!run) return { status: "done", message: `${epic.key} is not running.` };
    this.records.revoke(run);
    this.publish();
    await this.options.launchQueue.advance();
    const message = `${epic.key} is paused, and starts no further unit. Its sessions that are at work go on.`;
    return { status: "done", message };
  }

  /** Starts a unit that the run holds back. */
  async release(model: WorkbaseModel, unit: WorkItem): Promise<Result> {
    await this.options.connection.connectOrStart();
    const result = await this.change(model, (runs) => {
      const run = runs.find(({ marks }) => unit.id in marks);
      const mark = run?.marks[unit.id];
      if (!run || !mark || !("reason" in mark) || !this.records.isRunning(run))
        throw blocked(`No running epic holds ${unit.key} back. The Workbase view shows its state.`);
      if (unit.status === "open" && !unit.ready) throw whyBlocked(unit) ?? blocked(mark.reason);
      if (mark.state === "commits")
        (run.waived ??= {})[unit.id] = needsOf(model.items, unit).join();
      // The commits that a reopened unit needs have not been looked for yet.
      if (mark.state === "reopened") delete run.marks[unit.id];
      else run.marks[unit.id] = { state: "starting", at: Date.now() };
      return run;
    });
    const hold = this.of(model, unit)?.holds.get(unit.id);
    return hold ? { status: "blocked", message: hold.reason } : result;
  }

  private find({ workbase }: WorkbaseModel, { key }: WorkItem): Run | undefined {
    return this.records.read(workbase.root).find(({ epic }) => epic === key);
  }

  /** Changes one run and starts what is then due, in one step, so that the result tells of those starts. */
  private change(model: WorkbaseModel, edit: (runs: Run[]) => Run): Promise<Result> {
    const { root } = model.workbase;
    this.named.add(root);
    return this.records
      .locked(root, async (runs, save, lost) => {
        const run = edit(runs);
        save();
        this.publish();
        return this.startUnits({ model: await model.current(), run, save, lost });
      })
      .finally(() => {
        this.publish();
        void this.advance();
      });
  }

  private get roots(): Set<string> {
    const shown = this.options.workbases.shown.map(({ workbase }) => workbase.root);
    return new Set([...shown, ...this.named]);
  }

  private publish(): void {
    const { records } = this;
    for (const root of this.roots) {
      const earlier = this.known.get(root);
      const runs = records.read(root);
      const now = new Map(runs.map((run) => [run.id, describeRun(run, records.isRunning(run))]));
      this.known.set(root, now);
      for (const id of new Set([...(earlier?.keys() ?? []), ...now.keys()])) {
        const [before, after] = [earlier?.get(id), now.get(id)];
        const plain = (run?: EpicRun) => run && { ...run, holds: [...run.holds] };
        if (isSame(plain(before), plain(after))) continue;
        if (after?.state !== "running") void this.options.launchQueue.advance();
        this.changed.fire({ root, before, after });
      }
    }
  }

  private async advanceAll(): Promise<void> {
    const { shuttingDown, onError } = this.options;
    clearTimeout(this.timer);
    for (const root of this.roots)
      if (!shuttingDown.aborted && this.known.get(root)?.size)
        await this.advanceIn(root).catch(
          (error: unknown) => shuttingDown.aborted || onError(error),
        );
    if (shuttingDown.aborted) return;
    this.publish();
    const runs = [...this.roots].flatMap((root) => [...(this.known.get(root)?.values() ?? [])]);
    if (runs.some(({ state }) => state === "running"))
      this.timer = setTimeout(() => {
        // A read can fail by chance, and nobody may be there to refresh the view.
        for (const model of this.options.workbases.shown) if (model.failure) void model.refresh();
        void this.advance();
      }, lookEvery);
  }

  private async advanceIn(root: string): Promise<void> {
    const model = await this.options.workbases.at(root);
    // The Workbase view says why it cannot be read. Reading it again here would fire the next pass.
    if (model?.workbase.root !== root || model.failure) return;
    await this.records.locked(root, async (runs, save, lost) => {
      await model.current();
      for (const run of [...runs]) {
        if (await this.hasEnded(model, run, runs)) {
          this.records.revoke(run);
          runs.splice(runs.indexOf(run), 1);
        } else if (this.records.isRunning(run)) {
          const result = await this.startUnits({ model, run, save, lost });
          if (result.message)
            this.started.fire({ ...result, message: `${run.epic}: ${result.message}` });
          this.syncIfDue(model, run);
        } else followUnits(run, this.unitsOf(model, run));
      }
    });
  }

  /** Follows an epic that was renamed. */
  private async hasEnded(model: WorkbaseModel, run: Run, runs: readonly Run[]): Promise<boolean> {
    const goesOn = (): boolean => {
      const epics = model.items.filter(isEpic);
      const known = Object.keys(run.units);
      const isRenamed = (epic: WorkItem): boolean =>
        known.length > 0 &&
        !runs.some((it) => it.epic === epic.key) &&
        isSame(
          unitsIn(model.items, epic).map(({ id }) => id),
          known,
        );
      const epic = epics.find(({ key }) => key === run.epic) ?? epics.find(isRenamed);
      if (epic) run.epic = epic.key;
      return epic?.finished === false;
    };
    if (goesOn()) return false;
    // This window may not have seen the epic yet, or have read it halfway through a change.
    await model.refresh();
    return !goesOn() && !model.failure;
  }

  private unitsOf({ items }: WorkbaseModel, run: Run): WorkItem[] {
    const epic = items.find((item) => isEpic(item) && item.key === run.epic);
    return epic ? unitsIn(items, epic) : [];
  }

  private async startUnits(pass: Pass): Promise<Result> {
    const { model, run } = pass;
    const units = this.unitsOf(model, run);
    followUnits(run, units);
    const results: (Result & { key: string })[] = [];
    for (const { id, key } of units) {
      const result = await this.starter.advance(pass, id);
      if (result) results.push({ ...result, key });
    }
    const [admitted = [], queued = []] = ["admitted", "queued"].map((status) =>
      results.filter((result) => result.status === status),
    );
    const names = (list: typeof results): string => nameSome(list.map(({ key }) => key));
    const sentences = [
      admitted.length > 0 && `Started ${names(admitted)}.`,
      queued.length > 0 && `Queued until a slot is free: ${names(queued)}.`,
      ...new Set(admitted.map(({ message }) => message)),
    ];
    return {
      status: admitted.length > 0 ? "admitted" : "done",
      sessionId: admitted.length === 1 ? admitted[0]?.sessionId : undefined,
      message: joinPresent(sentences, " ") || undefined,
    };
  }

  /** Noting the time under the lock makes this window the only one to sync. The sync itself runs outside it. */
  private syncIfDue(model: WorkbaseModel, run: Run): void {
    const { agency, onError, shuttingDown } = this.options;
    const units = this.unitsOf(model, run).filter(hasOpenPullRequest);
    if (units.length === 0) return void delete run.syncFault;
    if (this.syncs.has(run.id) || Math.abs(Date.now() - (run.syncedAt ?? 0)) < remoteInterval)
      return;
    run.syncedAt = Date.now();
    const sync = async (): Promise<void> => {
      const syncFault = await syncPullRequests(agency, model, units);
      await this.records.locked(model.workbase.root, (runs) =>
        Object.assign(runs.find(({ id }) => id === run.id) ?? {}, { syncFault }),
      );
    };
    this.syncs.run(run.id, sync).catch((error: unknown) => shuttingDown.aborted || onError(error));
  }
}
