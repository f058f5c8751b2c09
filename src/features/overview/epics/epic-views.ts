import pLimit from "p-limit";
import type { Disposable } from "../../../base/emitter";
import { joinPresent, oneLine } from "../../../base/format";
import { nameSome } from "../../../base/list-names";
import { messageOf } from "../../../base/problem";
import type { WorkItem } from "../../../platform/agency/graph";
import { itemLocationOf } from "../../../platform/agency/workbase";
import { concernOf } from "../../../sessions/attention";
import { canStop } from "../../../sessions/cards/card";
import type { SessionServices } from "../../../sessions/services";
import type { SessionSummary } from "../../../sessions/session-summary";
import { onlyWhileOpen, type EpicRun, type EpicRuns } from "../../epics";
import type { LandingServices } from "../../landing";
import type { WorkbaseModel, WorkbaseServices } from "../../workbase";
import { firstRequestOf } from "../../../sessions/pending-order";
import { rowOf } from "../row";
import type { RowSources } from "../rows";
import { readCosts } from "./earlier-sessions";
import type { EpicView, UnitView } from "./messages";
import { unitsOf } from "./unit-graph";
import { unitStatusOf } from "./unit-status";
import { UnitWorks, type WorkSources } from "./unit-works";

export type EpicSources = RowSources &
  WorkSources &
  Pick<SessionServices, "connection"> &
  Pick<WorkbaseServices, "workbases"> &
  Pick<LandingServices, "workStates"> & { readonly epicRuns: EpicRuns };

const runEpic = { title: "Run", command: "agency.runEpic" } as const;
const pause = { title: "Pause", command: "agency.pauseEpic" } as const;

/** An epic that ended before this window saw it is shown for this long after its last run. */
const justEnded = 3_600_000;

/** A session that needs the user or is at work speaks for its unit. Otherwise the latest does. */
function leadOf(sessions: readonly SessionSummary[]): SessionSummary | undefined {
  const rank = (it: SessionSummary): number =>
    it.state === "waiting"
      ? 3
      : concernOf(it) === "silent"
        ? 2
        : Number(canStop(it) || !!it.queuePosition);
  return sessions
    .filter((it) => !it.archived || canStop(it))
    .sort((a, b) => rank(b) - rank(a) || b.active - a.active)[0];
}

/** Works out what the overview says of the epics of the window's workbases. */
export class EpicViews {
  readonly works: UnitWorks;

  private readonly seenUnfinished = new Set<string>();
  /** By a unit's folder, the costs of its sessions that the store lacks. */
  private readonly costs = new Map<string, ReadonlyMap<string, number>>();
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly sources: EpicSources,
    private readonly onChange: () => void,
  ) {
    this.works = new UnitWorks(sources, onChange);
  }

  /** Calls `onChange` for what is not a change of a session, until the result is disposed of. */
  watch(): Disposable {
    const { workbases, epicRuns, workStates, looks, store } = this.sources;
    const subscriptions = [
      workbases.onChange(this.onChange),
      epicRuns.onChange(this.onChange),
      workStates.onDidRead((directory, before) => {
        if (before && before.tree !== workStates.of(directory)?.tree)
          void this.works.reread(directory);
      }),
      looks.onDidRecord((id) => void this.works.reread(store.get(id)?.session.directory)),
    ];
    return {
      dispose: () => {
        for (const subscription of subscriptions) subscription.dispose();
        this.works.sweep();
      },
    };
  }

  list(): EpicView[] {
    const views = this.sources.workbases.shown.flatMap((model) => this.epicsOf(model));
    this.works.sweep();
    return views;
  }

  private epicsOf(model: WorkbaseModel): EpicView[] {
    const { store, summaries, epicRuns } = this.sources;
    const members = Map.groupBy(model.items, ({ parentId }) => parentId);
    const sessions = Map.groupBy(
      store.roots().flatMap(({ session }) => summaries.get(session.id) ?? []),
      ({ directory }) => itemLocationOf(model.workbase, directory)?.directory,
    );
    const isStale = model.failure !== undefined;
    return model.items.flatMap((epic): EpicView | [] => {
      if (epic.kind !== "epic") return [];
      const { key, directory, description, finished, progress } = epic;
      const nodes = unitsOf(members, epic);
      const isRecent = (it: SessionSummary): boolean =>
        canStop(it) || Date.now() - (it.ended ?? 0) < justEnded;
      if (!finished || nodes.some(({ item }) => sessions.get(item.directory)?.some(isRecent)))
        this.seenUnfinished.add(directory);
      if (!this.seenUnfinished.has(directory)) return [];
      const run = finished ? undefined : epicRuns.of(model, epic);
      const isRunning = run?.state === "running";
      const units = nodes.map(({ item, dependsOn }) => ({
        ...this.unitOf(model, item, sessions.get(item.directory) ?? [], run),
        dependsOn,
      }));
      const dropped = units.filter(({ state }) => state === "dropped").length;
      return {
        key,
        directory,
        description: description && oneLine(description, 300),
        progress: joinPresent([
          units.length > 0 ? `${progress.done} of ${progress.total} done` : "no tasks yet",
          dropped > 0 && `${dropped} dropped`,
          isRunning && store.health.state !== "connected" ? "waits for OpenCode" : run?.state,
        ]),
        cost: units.reduce((total, { cost }) => total + cost, 0),
        notice: isStale
          ? `This is out of date. ${whyUnread(model)}`
          : finished
            ? undefined
            : joinPresent(
                [
                  run?.syncFault,
                  `${isRunning ? "Each task starts" : "Run starts each task"} when it is ready.`,
                  onlyWhileOpen,
                ],
                " ",
              ),
        next: isRunning ? pause : finished || isStale || units.length === 0 ? undefined : runEpic,
        isStale,
        units,
      };
    });
  }

  private unitOf(
    model: WorkbaseModel,
    item: WorkItem,
    sessions: readonly SessionSummary[],
    run: EpicRun | undefined,
  ): Omit<UnitView, "dependsOn"> {
    const { store, connection, sessionDiffs, sessionNotes } = this.sources;
    const { id, key, directory, description, status, finished } = item;
    const connected = store.health.state === "connected" && connection.sync.roots.listed;
    const lead = leadOf(sessions);
    const costs = new Map(
      connected && status !== "open" ? this.costsIn(directory) : this.costs.get(directory),
    );
    for (const session of sessions) costs.set(session.id, session.cost);
    const isAtRest = status !== "open" && !finished && !(lead && canStop(lead));
    return {
      ...{ id, key, directory },
      description: description && oneLine(description, 300),
      sessionId: lead?.id,
      cost: [...costs.values()].reduce((total, cost) => total + cost, 0),
      ...unitStatusOf({
        item,
        run,
        can: (action) => model.action(item, action)?.blockedReason === null,
        row:
          lead &&
          rowOf(lead, { connected, ...sessionDiffs.of(lead.id), notes: sessionNotes.of(lead.id) }),
        requestId: lead && firstRequestOf(lead)?.id,
        work: isAtRest ? this.works.of(item, [...costs.keys()], lead?.ended) : undefined,
        connected,
        isStale: model.failure !== undefined,
      }),
    };
  }

  /** Asks the service once for each unit. */
  private costsIn(directory: string): ReadonlyMap<string, number> | undefined {
    const { connection, store } = this.sources;
    if (this.costs.has(directory)) return this.costs.get(directory);
    this.costs.set(directory, new Map());
    this.oneAtATime(async () => {
      const isKnown = (id: string): boolean => !!store.get(id);
      this.costs.set(directory, await readCosts(connection.requireBackend(), directory, isKnown));
      this.onChange();
    }).catch(() => this.costs.delete(directory));
    return undefined;
  }
}

/** Agency's own message does not always name the document. */
function whyUnread({ issues, failure }: WorkbaseModel): string {
  const paths = [...new Set(issues.map(({ path }) => path))];
  const said = oneLine(messageOf(failure), 200);
  return paths.length > 0 ? `Problems shows what is wrong in ${nameSome(paths)}. ${said}` : said;
}
