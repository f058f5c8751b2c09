import { formatCost, oneLine } from "../../base/format";
import { blocked, Problem } from "../../base/problem";
import { SingleFlight } from "../../base/single-flight";
import { lastExchange } from "../../platform/opencode/data/plugin-message";
import { ownMetadata } from "../../platform/opencode/data/session";
import { isLive } from "../../sessions/cards/card";
import { familyCost } from "../../sessions/cost";
import { attempt, resultOf, type Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import type { SessionSummary } from "../../sessions/session-summary";
import { sessionFolders } from "../../sessions/stored/tables";
import { hasReached } from "./dollars";
import { rowSchema, type Row } from "./limit-row";
import { LimitStopper } from "./limit-stopper";
import { SessionFiles, type FileServices } from "./session-files";

export type CostServices = FileServices &
  Pick<
    SessionServices,
    | "store"
    | "summaries"
    | "connection"
    | "admission"
    | "sessionActions"
    | "settings"
    | "drafts"
    | "heldMessages"
  >;

/** Where a session stands that has used up its limit. */
export interface Overrun {
  readonly dollars: number;
  /** What Go On would add. */
  readonly step: number;
  /** `stopped` and `aside`: we cut its work short. `passed`: the work ended by itself. */
  readonly state: "stopping" | "stopped" | "aside" | "passed";
  /** Why the stop failed. */
  readonly fault?: string;
}

/** Keeps each root's cost limit. Once it is reached, all input is refused until the limit is raised. */
export class CostLimits {
  private readonly rows: SessionFiles<Row>;
  private readonly stopper: LimitStopper;
  private readonly costsRead = new Set<string>();
  private readonly goingOn = new SingleFlight<Result>();
  /** The setting is read once for each refresh, and not for each event. */
  private setting: number;

  constructor(private readonly services: CostServices) {
    const { store, summaries, admission } = services;
    this.setting = services.settings().costLimit;
    this.rows = new SessionFiles(services, sessionFolders.costLimits, rowSchema);
    this.stopper = new LimitStopper(services, this.rows, (rootId) => this.limitOf(rootId));
    this.rows.onChange((sessionId) => store.touch(sessionId));
    services.addRefresher(() => this.readSetting());
    admission.addGuard(async ({ id }, origin) => {
      if (origin !== "limit") await this.refuseIfOver(id);
    });
    store.onDidChangeSession(({ rootId }) => this.check(rootId));
    store.onDidChangeHealth(() => {
      this.stopper.forgetFaults();
      this.costsRead.clear();
      for (const { session } of store.roots()) this.check(session.id);
    });
    summaries.addFacts((summary) => {
      const dollars = this.limitOf(summary.id);
      const reached = this.overrun(summary)?.state === "stopped";
      return dollars > 0 ? { costLimit: { dollars, reached } } : undefined;
    });
    summaries.addFacts((summary) => {
      const raised = this.raised(summary);
      return raised && !raised.aside ? { limitRaised: true } : undefined;
    });
  }

  /** In dollars, or 0 for none. */
  limitOf(rootId: string): number {
    const row = this.rows.get(rootId);
    return row?.dollars ?? row?.stop?.dollars ?? this.defaultFor(rootId);
  }

  /** The setting holds only for our sessions, and not in a project that this window merely watches. */
  defaultFor(rootId: string): number {
    const { store } = this.services;
    const session = store.get(rootId)?.session;
    return session && ownMetadata(session) && !store.isOtherProject(rootId) ? this.setting : 0;
  }

  overrun({ id, cost, state, archived, undone, workClosed }: SessionSummary): Overrun | undefined {
    const dollars = this.limitOf(id);
    if (!hasReached(cost, dollars)) return undefined;
    const { stop, step = dollars } = this.rows.get(id) ?? {};
    if (isLive(state)) return { dollars, step, state: "stopping", fault: this.stopper.faultOf(id) };
    // The turn can end by itself while our interrupt is on its way.
    const wasCut = stop && !undone && (state === "stopped" || stop.onlySubAgents);
    return {
      dollars,
      step,
      state: !wasCut ? "passed" : stop.aside || archived || workClosed ? "aside" : "stopped",
    };
  }

  /** Set if a limit has cut its work short and been raised, and the session has not gone on. */
  raised(summary: SessionSummary): Row["raised"] {
    const { id, state, round, undone, archived, workClosed } = summary;
    const raised = this.rows.get(id)?.raised;
    const wasCut = state === "stopped" || (raised?.onlySubAgents && !isLive(state));
    // An interview goes on with its next message.
    const isWaiting = wasCut && round === undefined && !undone && !archived && !workClosed;
    return raised && isWaiting && !this.overrun(summary) ? raised : undefined;
  }

  /** What a row keeps of its stop when the limit becomes `dollars`. */
  private stopUnder(rootId: string, row: Row | undefined, dollars: number): Omit<Row, "version"> {
    if (!row?.stop) return { raised: row?.raised };
    if (hasReached(this.costOf(rootId), dollars)) return { stop: { ...row.stop, dollars } };
    return { raised: { onlySubAgents: row.stop.onlySubAgents, aside: row.stop.aside } };
  }

  /** 0 is no limit, and `undefined` returns to the setting. Nothing is sent. */
  async set(sessionId: string, dollars: number | undefined): Promise<Result> {
    const { store, sessionActions } = this.services;
    return attempt(sessionId, async () => {
      await sessionActions.load(sessionId);
      const rootId = store.rootId(sessionId);
      await this.rows.locked(rootId, (row, save) =>
        save({ dollars, ...this.stopUnder(rootId, row, dollars ?? this.defaultFor(rootId)) }),
      );
    });
  }

  /** The session stays stopped, and no longer counts as needing the user. */
  putAside(sessionId: string): Promise<Result> {
    const rootId = this.services.store.rootId(sessionId);
    return attempt(sessionId, () =>
      this.rows.locked(rootId, async (row, save) => {
        if (row?.raised && !row.stop)
          return save({ ...row, raised: { ...row.raised, aside: true } });
        if (!row?.stop) throw blocked("This session is not stopped at its cost limit.");
        await save({ ...row, stop: { ...row.stop, aside: true } });
      }),
    );
  }

  canGoOn(summary: SessionSummary): boolean {
    const state = this.overrun(summary)?.state;
    return state === "stopped" || state === "aside" || this.raised(summary) !== undefined;
  }

  /** Raises the limit of a session that we stopped, unless the user has, and sends it one prompt to go on. */
  goOn(sessionId: string): Promise<Result> {
    const { store, sessionActions } = this.services;
    return this.goingOn.run(sessionId, () =>
      sessionActions
        .load(sessionId)
        .then(() => this.raiseAndSend(store.rootId(sessionId)))
        .catch((error: unknown) => resultOf(error, sessionId)),
    );
  }

  private raiseAndSend(sessionId: string): Promise<Result> {
    const { store, summaries, sessionActions } = this.services;
    return this.rows.locked(sessionId, async (row, save) => {
      const summary = summaries.get(sessionId);
      const overrun = summary && this.overrun(summary);
      if (!row || !summary || !this.canGoOn(summary)) {
        const name = summary ? `“${oneLine(summary.title, 30)}”` : "This session";
        throw blocked(
          `${name} has gone on already, or is not stopped at its cost limit. Nothing more was sent.`,
        );
      }
      if (summary.round !== undefined)
        throw new Problem("An interview goes on with its next message. Raise the limit first.", {
          blocked: true,
          remedy: "raise-limit",
        });
      // A window that only shows the session leaves the queue when it stops it.
      await sessionActions.takeAllBack(sessionId);
      const step = overrun?.step;
      const dollars = step ? Math.round((this.costOf(sessionId) + step) * 100) / 100 : row.dollars;
      const result = await sessionActions.send({
        sessionId,
        origin: "limit",
        text: "You were stopped at a cost limit, which is now raised. Go on from where you stopped.",
        retries: lastExchange(store.get(sessionId)?.outline ?? [])?.id,
        beforeSending: () => save({ dollars, step }),
      });
      if (result.status !== "admitted" && result.status !== "unconfirmed") await save(row);
      // An unconfirmed result with a key is left to the draft's own banner, and this was no draft.
      return { ...result, key: undefined };
    });
  }

  private async refuseIfOver(rootId: string): Promise<void> {
    const { store, connection } = this.services;
    // Go On holds the row's lock while it waits for admission, so admission must not wait for that lock.
    void this.readSetting();
    const row = this.rows.read(rootId);
    if (!(row?.dollars ?? row?.stop?.dollars ?? this.setting)) return;
    if (!store.get(rootId)?.outlineComplete) await connection.track(rootId);
    const [cost, limit] = [this.costOf(rootId), this.limitOf(rootId)];
    if (!hasReached(cost, limit)) return;
    throw new Problem(
      `Nothing was sent: this session has cost ${formatCost(cost)}, and its limit is ${formatCost(limit)}. Raise the limit with "Set Cost Limit", then send again.`,
      { blocked: true, remedy: "raise-limit", passing: "limit", sessionId: rootId },
    );
  }

  /** A change of the setting also counts for the sessions that were stopped at the old value. */
  private async readSetting(): Promise<void> {
    const { store, settings, onError } = this.services;
    const before = this.setting;
    this.setting = settings().costLimit;
    if (this.setting === before) return;
    const ids = store.roots().map(({ session }) => session.id);
    for (const id of ids) store.touch(id);
    for (const id of ids) {
      const row = this.rows.get(id);
      if (row?.dollars !== undefined || row?.stop?.dollars !== before || store.isOtherProject(id))
        continue;
      await this.rows
        .locked(id, async (now, save) => {
          if (!now?.stop || now.dollars !== undefined) return;
          await save(this.stopUnder(id, now, this.defaultFor(id)));
        })
        .catch(onError);
    }
  }

  private costOf(rootId: string): number {
    return familyCost(this.services.store.family(rootId));
  }

  /** OpenCode 1.3 keeps no total, so after a reload a stopped session's cost is only in its history. */
  private readCostIfUnknown(rootId: string): void {
    const { store, connection, onError } = this.services;
    const stop = this.rows.get(rootId)?.stop;
    if (!stop || store.health.state !== "connected" || this.costsRead.has(rootId)) return;
    if (store.get(rootId)?.outlineComplete !== false) return;
    if (hasReached(this.costOf(rootId), stop.dollars)) return;
    this.costsRead.add(rootId);
    connection.track(rootId).catch(onError);
  }

  /** A window that gets no events of the session may only have missed its stop. */
  private isSeenRunning(rootId: string): boolean {
    const { store } = this.services;
    const root = store.get(rootId);
    return store.health.state === "connected" && !!root?.running && !root.session.unreachable;
  }

  private check(rootId: string): void {
    this.readCostIfUnknown(rootId);
    const { stop, raised } = this.rows.get(rootId) ?? {};
    if (raised && this.isSeenRunning(rootId)) {
      this.rows
        .locked(rootId, async (row, save) => row?.raised && save({ ...row, raised: undefined }))
        .catch(this.services.onError);
    }
    // A window of another project cannot see that the work has landed or is discarded.
    if (stop && !stop.aside && this.services.summaries.get(rootId)?.workClosed)
      void this.putAside(rootId);
    this.stopper.stopIfOver(rootId);
  }
}
