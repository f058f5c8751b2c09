import { readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { writeAtomicallySync } from "../../../base/files/atomic-sync";
import { withLock } from "../../../base/files/lock";
import { parseJson } from "../../../base/json";
import { SequencerByKey } from "../../../base/sequencer-by-key";
import { digest } from "../../../base/storage/row-files";
import type { Backend } from "../../../platform/opencode/data/backend";
import { unlessMissing } from "../../../platform/opencode/data/service-error";
import type { Session } from "../../../platform/opencode/data/session";
import { isAlive } from "../../../platform/process/process-tree";
import type { Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { findRoot } from "../../../sessions/store/ancestry";

export type SlotOptions = Pick<
  SessionServices,
  "store" | "settings" | "dataFolder" | "folders" | "shuttingDown"
>;

/** What the windows on one server know about its slots, and the server cannot tell them. */
const ledgerSchema = z.object({
  version: z.literal(1),
  /**
   * The roots that last had a slot. One that was just prompted keeps it `until` its run has begun.
   * `reminds`: its window has `agency.continueOnIdle` on.
   */
  holders: z.record(
    z.string(),
    z.object({ busyAt: z.number(), until: z.number(), reminds: z.optional(z.boolean()) }),
  ),
  /** By workspace, the `order` of its queued launches. `due` is when a slot was first left for them. */
  waiting: z.record(
    z.string(),
    z.object({
      pid: z.number(),
      cap: z.number(),
      orders: z.array(z.number()),
      due: z.optional(z.number()),
    }),
  ),
});
type Ledger = z.infer<typeof ledgerSchema>;

/** How long a slot is kept for a run to begin, after a prompt that has arrived and one that may have. */
const keptFor = { admitted: 30_000, unconfirmed: 10_000 };
/** A restarted service takes a moment to resume the runs that were interrupted. */
const resumesWithin = 3000;
/** How long a slot is left for another workspace's earlier launch. */
const patience = 5000;
/** With `agency.continueOnIdle`, how long after a run's end its reminder may begin the next. */
const remindedWithin = 5000;
/** A background sub-agent's end restarts its parent within milliseconds. */
const restartsWithin = 50;

/** Counts the root sessions at work on the service against `agency.maxRunning`, for all windows. */
export class Slots {
  /** The last refusal may end with no event from the service. */
  mayFreeSilently = false;

  private readonly sequencer = new SequencerByKey();
  private roots = new Map<string, string>();
  private connectedAt = performance.now();

  constructor(private readonly options: SlotOptions) {
    if (options.store.health.state === "connected") this.connectedAt = -Infinity;
    options.store.onDidChangeHealth(() => (this.connectedAt = performance.now()));
  }

  get cap(): number {
    return this.options.settings().maxRunning;
  }

  /** Names the server. It is the same for every window on this machine's own OpenCode. */
  get server(): string {
    return digest(this.options.settings().serverUrl.trim());
  }

  get folder(): string {
    return join(this.options.dataFolder, "slots");
  }

  /** Counting and starting are one step for all windows. The other methods are for use inside `job`. */
  locked<T>(job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { shuttingDown: signal } = this.options;
    return this.sequencer.run("", async () => {
      await mkdir(this.folder, { recursive: true });
      const path = join(this.folder, `${this.server}.lock`);
      return withLock(path, (lost) => job(AbortSignal.any([lost, signal])), { signal });
    });
  }

  /** Whether the session, which was asked for at `order`, may start now. */
  async isFreeFor(backend: Backend, sessionId: string, order: number): Promise<boolean> {
    const { cap, workspace } = this;
    if (cap === 0) return true;
    const ledger = this.read();
    this.mayFreeSilently = false;
    const taken = await this.count(backend, ledger);
    if (taken.has(sessionId)) return true;
    let promised = 0;
    for (const [name, other] of Object.entries(ledger.waiting)) {
      if (!isAlive(other.pid) || Date.now() - (other.due ?? Infinity) > patience)
        delete ledger.waiting[name];
      else if (name !== workspace && taken.size < Math.min(cap, other.cap)) {
        const earlier = other.orders.filter((each) => each < order).length;
        if (earlier > 0) other.due ??= Date.now();
        promised += earlier;
      }
    }
    this.mayFreeSilently ||= promised > 0;
    this.write(ledger);
    return taken.size + promised < cap;
  }

  /** Runs `send`, and keeps a slot for the session until the service itself says that it runs. */
  async fill({ id, busyAt = 0 }: Session, send: () => Promise<Result>): Promise<Result> {
    const reminds = this.options.settings().continueOnIdle;
    const keep = (time: number): void => {
      const ledger = this.read();
      ledger.holders[id] = { busyAt, until: Date.now() + time, reminds };
      this.write(ledger);
    };
    keep(keptFor.unconfirmed);
    const result = await send();
    const { status } = result;
    try {
      keep(status === "admitted" || status === "unconfirmed" ? keptFor[status] : 0);
    } catch {
      // A full disk must not make a prompt that was sent look failed.
    }
    return result;
  }

  /** Tells the other workspaces since when this one's launches have been waiting. */
  setWaiting(orders: number[]): void {
    const { cap, workspace } = this;
    const ledger = this.read();
    if (orders.length > 0) ledger.waiting[workspace] = { pid: process.pid, cap, orders };
    else if (!(workspace in ledger.waiting)) return;
    else delete ledger.waiting[workspace];
    this.write(ledger);
  }

  private get workspace(): string {
    return digest(this.options.folders().toSorted().join("\n"));
  }

  private async count(backend: Backend, ledger: Ledger): Promise<Set<string>> {
    const atWork = await this.rootsAtWork(backend);
    // On OpenCode 1 only reading a session shows whether another window's server still runs it.
    const unsure = Object.entries(ledger.holders).filter(
      ([id]) => backend.unsupported.lifetime ?? !atWork.has(id),
    );
    const holders: Ledger["holders"] = {};
    const { continueOnIdle } = this.options.settings();
    for (const [id, holder] of unsure) {
      const session = await unlessMissing(backend.session(id));
      if (!session) continue;
      const { busyAt = 0, idleAt = 0 } = session;
      const isStarting = busyAt <= holder.busyAt && Date.now() < holder.until;
      const mayResume = busyAt > idleAt && performance.now() - this.connectedAt < resumesWithin;
      const mayBeReminded =
        (holder.reminds === true || continueOnIdle) &&
        Math.abs(Date.now() - idleAt) < remindedWithin;
      if (!isStarting && !mayResume && !mayBeReminded) continue;
      holders[id] = holder;
      this.mayFreeSilently = true;
    }
    // A run that began between the two reads above is in neither.
    if (unsure.length > 0) await sleep(restartsWithin);
    const running = unsure.length > 0 ? await this.rootsAtWork(backend) : atWork;
    for (const id of running) holders[id] = { ...ledger.holders[id], busyAt: 0, until: 0 };
    ledger.holders = holders;
    return new Set(Object.keys(holders));
  }

  /** A session that waits for an answer is running, as far as the service is concerned. */
  private async rootsAtWork(backend: Backend): Promise<Set<string>> {
    const pairs = [...(await backend.running())].map(async (id) => {
      const rootId = this.roots.get(id) ?? (await findRoot(backend, this.options.store, id))?.id;
      return rootId ? [[id, rootId] as const] : [];
    });
    this.roots = new Map((await Promise.all(pairs)).flat());
    return new Set(this.roots.values());
  }

  private get file(): string {
    return join(this.folder, `${this.server}.json`);
  }

  private read(): Ledger {
    const text = readFileSync(this.file, { encoding: "utf8", flag: "a+" });
    return parseJson(text, ledgerSchema) ?? { version: 1, holders: {}, waiting: {} };
  }

  private write(ledger: Ledger): void {
    writeAtomicallySync(this.file, JSON.stringify(ledger));
  }
}
