import { coalesce } from "../../../base/coalesce";
import { Emitter } from "../../../base/emitter";
import { blocked } from "../../../base/problem";
import { whyUnsupported, type Backend } from "../../../platform/opencode/data/backend";
import type { Draft } from "../../../sessions/drafts/draft";
import { resultOf, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { isRevoked } from "../automatic";
import { Entries, type Entry, type EntryOptions } from "./entries";
import { EntryEdits, notQueued, type EditOptions, type Move, type Ready } from "./entry-edits";
import { EntryStarter, type Notice, type StarterOptions } from "./entry-starter";
import { Slots, type SlotOptions } from "./slots";
import { Unstarted, type ItemPlace, type UnstartedOptions } from "./unstarted";

export type QueueOptions = SlotOptions &
  EntryOptions &
  EditOptions &
  StarterOptions &
  UnstartedOptions &
  Pick<SessionServices, "summaries" | "addRefresher">;

/** While launches wait, the slots are counted again in case an event was missed. */
const recountAfter = { doubt: 1000, usual: 15_000 };

const canStart = ({ fault, edited }: Entry): boolean => !fault && !edited;

/**
 * Keeps launches waiting while `agency.maxRunning` is reached. A queued prompt is its session's draft, and
 * only a window of the same workspace sends it, since that has the session's environment.
 */
export class LaunchQueue {
  readonly entries: Entries;
  readonly unstarted: Unstarted;

  private readonly slots: Slots;
  private readonly edits: EntryEdits;
  private readonly starter: EntryStarter;
  private readonly noticed = new Emitter<Notice>();
  private timer?: NodeJS.Timeout;

  /** What the user should hear about a start that nobody was waiting for. */
  readonly onNotice = this.noticed.event;
  /** Starts what fits. Never rejects, and never starts the service. */
  readonly advance = coalesce(() => this.advanceOnce().catch(this.options.onError));

  constructor(private readonly options: QueueOptions) {
    const { store, connection, summaries, drafts, sessionActions, goneWorktrees } = options;
    this.slots = new Slots(options);
    const entries = (this.entries = new Entries(options, this.slots));
    this.unstarted = new Unstarted(options);
    this.edits = new EntryEdits(options, entries, this.slots, this.unstarted);
    this.starter = new EntryStarter(options, entries, this.slots, this.edits, this.noticed);
    const advance = (): void => void this.advance();
    summaries.addFacts(({ id }) => {
      const { position: queuePosition, fault } = entries.get(id) ?? {};
      if (fault) return { startFailed: true };
      if (!queuePosition) return undefined;
      // The start pins the agent that the composer shows.
      const { agent } = drafts.get(id);
      return { queuePosition, ...(agent && { agent, pinned: agent }) };
    });
    entries.onChange((sessionId) => store.touch(sessionId));
    entries.onPoke(() => this.unstarted.refresh());
    drafts.onDidWrite((id) => {
      const agent = entries.get(id)?.position && drafts.get(id).agent;
      if (agent && agent !== summaries.get(id)?.agent) store.touch(id);
    });
    entries.onPoke(advance);
    store.onDidChangeHealth(advance);
    goneWorktrees.onChange(advance);
    options.addRefresher(advance);
    connection.onMayHaveEnded(() => {
      // The servers of OpenCode 1 do not hear of each other's runs.
      if (whyUnsupported(store.health, "lifetime") && this.isCapped) entries.poke();
      if (this.timer) advance();
    });
    store.onDidChangeSession(({ sessionId }) => {
      const entry = entries.get(sessionId);
      if (entry && this.isOutdated(entry)) advance();
    });
    // Another message would pass the cap, and reach the agent without the prompt that it follows.
    options.admission.addGuard(({ id }, origin) =>
      origin !== "launch" && (entries.get(id)?.position ?? entries.get(id)?.item)
        ? Promise.reject(blocked("That session is queued. Choose Start Now or Cancel first."))
        : Promise.resolve(),
    );
    sessionActions.onCancelAutomaticSends((sessionId) => {
      if (entries.get(sessionId) ?? (this.isCapped && entries.find(sessionId)))
        this.cancelForStop(sessionId).catch(options.onError);
    });
    options.shuttingDown.addEventListener("abort", () => clearTimeout(this.timer));
    advance();
  }

  get isCapped(): boolean {
    return this.slots.cap > 0;
  }

  /** Runs `send` if the launch can have a slot, and otherwise queues the launch. */
  async sendOrQueue(ready: Ready, send: () => Promise<Result>): Promise<Result> {
    const { sessionId, order } = ready;
    if (!this.isCapped) return send();
    // A launch that throws has sent nothing, so no slot is kept for it.
    const trySend = () => send().catch((error: unknown) => resultOf(error, sessionId));
    return this.withSlots(async (backend, signal) => {
      const isNext = await this.startWhatFits(backend, signal);
      const session = await backend.session(sessionId);
      const hasSlot = this.options.store.get(sessionId)?.running;
      if (hasSlot || (isNext && (await this.slots.isFreeFor(backend, sessionId, order))))
        if (!this.entries.get(sessionId)?.position) return this.slots.fill(session, trySend);
      ready.signal?.throwIfAborted();
      signal.throwIfAborted();
      return this.edits.add(ready, session);
    });
  }

  /** The entry of the Agency item in `directory`, if that waits for its turn. */
  itemIn(directory: string): Entry | undefined {
    const { store } = this.options;
    const entry = this.entries
      .read()
      .find((it) => it.item && store.get(it.sessionId)?.session.directory === directory);
    return entry?.position && !entry.sending ? entry : undefined;
  }

  /** If the Agency item in `directory` is queued already, `draft` joins the prompt that waits. */
  async joinItem(directory: string, draft?: Draft): Promise<Result | undefined> {
    const entry = this.itemIn(directory);
    if (!entry) return undefined;
    if (!draft) return { status: "queued", sessionId: entry.sessionId };
    return this.edits.add(
      { ...entry, draft },
      await this.options.sessionActions.load(entry.sessionId),
    );
  }

  /** Starts the session as its composer shows it, even if that passes the cap. */
  async startNow(sessionId: string): Promise<Result> {
    await this.edits.approve(sessionId, {});
    return this.withSlots(async (backend, signal) => {
      const entry = this.entries.find(sessionId);
      // The user wants it now, whatever its dependencies have got since.
      const item = entry?.item && { ...entry.item, tips: undefined };
      const result = entry && (await this.starter.start(backend, { ...entry, item }, signal));
      if (result) return result;
      const { busyAt } = await backend.session(sessionId);
      if (!busyAt) throw notQueued();
      return { status: "done", sessionId };
    });
  }

  /** Lets an entry that was edited, or could not start, wait again in its old place. */
  async requeue(sessionId: string): Promise<Result> {
    await this.edits.approve(sessionId, { fault: undefined });
    await this.advance();
    const entry = this.entries.get(sessionId);
    return { status: entry?.fault ? "blocked" : entry ? "queued" : "admitted", sessionId };
  }

  move(sessionId: string, move: Move): Result {
    this.edits.move(sessionId, move);
    return { status: "done", sessionId };
  }

  /** Takes the session out of the queue. Resolves to the composer that has its prompt. */
  async cancel(sessionId: string): Promise<{ sessionId: string } | ItemPlace> {
    let entry = this.entries.find(sessionId);
    if (entry?.sending) {
      await this.advance();
      entry = this.entries.find(sessionId);
    }
    if (!entry) throw notQueued();
    this.edits.release(entry);
    const { item, sending } = entry;
    return item && !sending ? { directory: item.directory, target: item.target } : { sessionId };
  }

  /** As `cancel`, when nobody is watching. Resolves to false, with nothing changed, if its start has begun. */
  withdraw(sessionId: string, why: string): Promise<boolean> {
    return this.slots.locked(() => {
      const entry = this.entries.find(sessionId);
      if (!entry || entry.sending) return Promise.resolve(false);
      this.starter.withdraw(entry, why);
      return Promise.resolve(true);
    });
  }

  private async cancelForStop(sessionId: string): Promise<void> {
    // The prompt was on its way, and may have arrived after the Stop found nothing running.
    await this.cancel(sessionId).catch(() => this.options.sessionActions.stop(sessionId));
  }

  /** Whether the store shows something that ends the entry's wait. */
  private isOutdated({ sessionId, busyAt, fault, item }: Entry): boolean {
    const { store, goneWorktrees } = this.options;
    const session = store.get(sessionId)?.session;
    if (!session || isRevoked(item?.permit)) return true;
    const isGone = !fault && goneWorktrees.known(session.directory) !== undefined;
    return isGone || session.archived || (session.busyAt ?? 0) > busyAt;
  }

  private async advanceOnce(): Promise<void> {
    const { store, shuttingDown } = this.options;
    if (shuttingDown.aborted) return;
    const entries = this.entries.read();
    const isDue = (entry: Entry): boolean => canStart(entry) || this.isOutdated(entry);
    if (store.health.state === "connected" && (this.timer ?? entries.some(isDue)))
      return void (await this.withSlots((backend, signal) => this.startWhatFits(backend, signal)));
    this.schedule(recountAfter.usual);
  }

  private withSlots<T>(job: (backend: Backend, signal: AbortSignal) => Promise<T>): Promise<T> {
    const { slots, entries } = this;
    const result = slots.locked(async (signal) => {
      const done = await job(this.options.connection.requireBackend(), signal);
      try {
        slots.setWaiting(entries.read().flatMap((entry) => (canStart(entry) ? entry.order : [])));
      } catch (error) {
        this.options.onError(error);
      }
      return done;
    });
    result.then(
      () => this.schedule(slots.mayFreeSilently ? recountAfter.doubt : recountAfter.usual),
      () => this.schedule(recountAfter.doubt),
    );
    return result;
  }

  private schedule(delay: number): void {
    const { store, shuttingDown } = this.options;
    clearTimeout(this.timer);
    const waits = store.health.state === "connected" && this.entries.read().some(canStart);
    this.timer =
      waits && !shuttingDown.aborted ? setTimeout(() => void this.advance(), delay) : undefined;
  }

  /** Resolves to whether nothing is left waiting. */
  private async startWhatFits(backend: Backend, signal: AbortSignal): Promise<boolean> {
    const { entries, slots } = this;
    for (const entry of entries.read())
      if ((entry.sending && !entry.fault) || this.isOutdated(entry))
        await this.starter.settle(backend, entry);
    for (;;) {
      signal.throwIfAborted();
      const entry = entries.read().find(canStart);
      if (!entry) return true;
      if (!(await slots.isFreeFor(backend, entry.sessionId, entry.order))) return false;
      const result = await this.starter.start(backend, entry, signal);
      if (result?.status === "cancelled") {
        slots.mayFreeSilently = true;
        return false;
      }
      if (result?.message) this.noticed.fire(result);
    }
  }
}
