import { lastStep } from "../platform/opencode/data/message";
import type { Request } from "../platform/opencode/data/request";
import {
  isFromOrigin,
  ownMetadata,
  titleOf,
  type Session,
} from "../platform/opencode/data/session";
import { byUrgency } from "./attention";
import { backgroundShellsOf } from "./background-shells";
import { canStop, isLive, type Progress } from "./cards/card";
import { cardsOf } from "./cards/cards";
import type { RememberedLinks } from "./cards/links";
import {
  latestMessages,
  liveProgress,
  restingProgress,
  runStart,
  withShells,
} from "./cards/progress";
import { familyCost } from "./cost";
import type { OwnFacts, SessionSummary } from "./session-summary";
import type { SessionRecord } from "./store/record";
import type { Store } from "./store/store";
import { todosIn } from "./todo-calls";

/** An MCP server's question can be in several sessions, and is still one question. */
export function distinctRequests(requests: readonly Request[]): Request[] {
  return [...new Map(requests.map((request) => [request.id, request])).values()];
}

export function wasStartedHere({ pinned }: SessionSummary): boolean {
  return pinned !== undefined;
}

/** A feature can also know that a run failed which OpenCode counts as done, or which agent runs next. */
type FactSource = (
  summary: SessionSummary,
) =>
  | (OwnFacts & Partial<Pick<SessionSummary, "agent" | "pinned">>)
  | { readonly state: "failed"; readonly reason: string }
  | undefined;

/** Derives summaries from the store. A root's summary is cached until its family changes. */
export class SessionSummaries {
  private readonly cache = new Map<string, SessionSummary>();
  private readonly sources: FactSource[] = [];

  constructor(
    private readonly store: Store,
    private readonly remembered: RememberedLinks,
    private readonly isShown: (summary: SessionSummary) => boolean = () => true,
  ) {
    store.onDidChangeSession(({ rootId }) => {
      this.cache.delete(rootId);
      // A fork's cards are the children of the session that it was forked from.
      for (const id of this.cache.keys()) {
        if (store.get(id)?.session.forkOf) this.cache.delete(id);
      }
    });
  }

  /**
   * Adds to every root's summary. When its answer changes, the source calls `store.touch`.
   * `first` is for a fact that other sources read.
   */
  addFacts(source: FactSource, { first = false } = {}): void {
    this.sources[first ? "unshift" : "push"](source);
    for (const { session } of this.store.roots()) this.store.touch(session.id);
  }

  /** For a source whose answer has changed for the sessions of one folder. */
  touchIn(directory: string): void {
    for (const { session } of this.store.roots())
      if (session.directory === directory) this.store.touch(session.id);
  }

  get(sessionId: string): SessionSummary | undefined {
    const record = this.store.get(sessionId);
    if (!record) return undefined;
    if (record.session.parentId !== undefined) return this.derive(record);
    const summary =
      this.cache.get(sessionId) ??
      this.sources.reduce((known, source) => ({ ...known, ...source(known) }), this.derive(record));
    this.cache.set(sessionId, summary);
    return summary;
  }

  /** The roots that this window shows, counts and notifies for. */
  list(): SessionSummary[] {
    return this.all().filter(this.isShown);
  }

  /** Like `all`, with the other projects that the overview watches. */
  everywhere(): SessionSummary[] {
    return this.store
      .roots()
      .flatMap(({ session }) => this.get(session.id) ?? [])
      .filter((summary) => !summary.archived || summary.unread || canStop(summary));
  }

  /**
   * Every root but other projects', the most urgent first. An archived root is included only
   * while it is at work, or unread since it was archived.
   */
  all(): SessionSummary[] {
    return byUrgency(this.everywhere().filter(({ id }) => !this.store.isOtherProject(id)));
  }

  private derive(record: SessionRecord): SessionSummary {
    const { session } = record;
    const family = this.store.family(session.id);
    const requests = distinctRequests(family.flatMap((member) => member.forUser));
    const shells = family.flatMap(backgroundShellsOf);
    const progress = familyProgress(record, family, requests, shells.length);
    const cards = cardsOf(this.store, this.remembered, session.id);
    const stopped =
      progress.state === "stopped" ||
      (progress.state === "background" && session.outcome === "interrupted");
    const finished = !isLive(progress.state) && progress.state !== "idle" && !stopped;
    return {
      ...progress,
      id: session.id,
      title: titleOf(session),
      directory: session.directory,
      started: progress.started ?? runStart(record),
      agent: realAgent(record),
      pinned: ownMetadata(session)?.agent,
      round: ownMetadata(session)?.interview && roundOf(record),
      candidate: ownMetadata(session)?.candidate,
      cost: familyCost(family),
      unread: finished && !session.parentId && (session.idleAt ?? 0) > readUntil(session),
      archived: session.archived,
      undone: session.undoneFrom !== undefined,
      created: session.created,
      active: session.busyAt ?? session.created,
      requests,
      shells,
      cards,
      todos: todosIn(record.outline),
      delegates:
        cards.length > 0 ||
        (!record.outlineComplete && this.remembered.of(session.id) !== undefined),
    };
  }
}

function familyProgress(
  record: SessionRecord,
  family: readonly SessionRecord[],
  requests: readonly Request[],
  shells: number,
): Pick<SessionSummary, keyof Progress> {
  if (requests.length > 0) return { state: "waiting" };
  if (record.running) return liveProgress(record);
  if (family.some(({ running }) => running)) return { state: "running" };
  const { busyAt } = record.session;
  const end = restingProgress(record);
  // V2 dates the end of a step that V1 copied by that copy.
  const ranAt = busyAt ? (end?.ended ?? busyAt) : lastStep(latestMessages(record))?.created;
  const isOwn = end && !isFromOrigin(record.session, ranAt ?? 0);
  return withShells(isOwn ? end : { state: "idle" as const }, shells);
}

/** Archiving a session also puts aside what it did until then. */
function readUntil({ viewedAt = 0, archivedAt = 0 }: Session): number {
  return Math.max(viewedAt, archivedAt);
}

function roundOf({ outline }: SessionRecord): number {
  const rounds = outline.map((message) =>
    message.kind === "user" ? message.tag?.turn?.round : undefined,
  );
  return rounds.findLast(Boolean) ?? 0;
}

/** A step can run as a different agent than the session names, and then the step's agent counts. */
function realAgent({ session, outline, running }: SessionRecord): string | undefined {
  const step = lastStep(outline);
  if (running && step && step.completed === undefined) return step.agent;
  const latest = outline.findLast(
    (message) => message.kind === "assistant" || message.kind === "agent",
  );
  return latest?.agent ?? session.agent;
}
