import pLimit from "p-limit";
import type { Backend } from "../../platform/opencode/data/backend";
import { lastStep, type Message, type Queued } from "../../platform/opencode/data/message";
import { unlessMissing } from "../../platform/opencode/data/service-error";
import type { Session } from "../../platform/opencode/data/session";
import type { ReadResults } from "../../platform/opencode/data/session-event";
import { callsOf } from "../cards/links";
import type { SessionRecord } from "../store/record";
import type { Store } from "../store/store";
import { readRequests, readShells } from "./directory-reads";

const requestsAtOnce = 8;

/** Reads one root and its descendants from the service into the store. */
export class FamilyReader {
  /** Per session, the oldest message that could still change when it was last read. */
  private readonly anchors = new Map<string, string>();
  /** The root's `idleAt` when its last messages were read. */
  private tailAt?: number;
  /** The sub-agents that were at rest when they were last read in detail, and how they were listed then. */
  private readonly resting = new Map<string, { asOf: number; listing: string }>();
  private readonly limit = pLimit(requestsAtOnce);

  constructor(
    private readonly store: Store,
    private readonly rootId: string,
  ) {}

  /**
   * `detailed` adds what cards and panels need: histories, queues and requests. Events may have been
   * missed until the store's time `missedUntil`, so whatever was read before that is read again.
   */
  async read(backend: Backend, detailed: boolean, missedUntil: number): Promise<void> {
    const { store, rootId } = this;
    const asOf = store.now();
    const known = store.family(rootId);
    // The running sessions are read first, so that the reads below include the end of every other
    // session.
    const head = known[0]?.session ?? (await unlessMissing(backend.session(rootId)));
    const running = await backend.running(head?.directory);
    const isSettled = (session: Session): boolean =>
      !running.has(session.id) && this.isUnchanged(session, missedUntil);
    const [root, below] = await Promise.all([
      unlessMissing(backend.session(rootId)),
      this.descendants(backend, rootId, isSettled),
    ]);
    const sessions = root ? [root, ...below] : [];
    const present = new Set(sessions.map(({ id }) => id));
    const missing = known.map(({ session }) => session.id).filter((id) => !present.has(id));
    const live = sessions.some(({ id }) => running.has(id));
    const due = sessions.filter((session) => !isSettled(session));
    const details =
      detailed || live
        ? await this.details(backend, sessions, due, running)
        : await this.tail(backend, root);
    store.applyRead({
      asOf,
      sessions,
      missing: root ? missing : [rootId],
      running,
      ...details,
    });
    for (const [id, messages] of details.histories ?? []) {
      const step = lastStep(messages) ?? messages.at(-1);
      // A user's command can still be running when later turns have ended.
      const anchor = messages.find(
        (it) => it === step || (it.kind === "notice" && it.userShell?.status === "running"),
      );
      if (anchor) this.anchors.set(id, anchor.id);
    }
    for (const session of due) {
      const { id, parentId } = session;
      const hasEnded = details.histories?.get(id)?.at(-1)?.kind === "idle" && !running.has(id);
      if (parentId && hasEnded) this.resting.set(id, { asOf, listing: JSON.stringify(session) });
      else this.resting.delete(id);
    }
  }

  /**
   * Children that calls name but that are not in this family. They were deleted, or belong to a fork's
   * origin.
   */
  missingChildren(): string[] {
    const { store } = this;
    return store
      .family(this.rootId)
      .flatMap(callsOf)
      .flatMap(({ childId, candidates }) => childId ?? candidates)
      .filter((id) => !store.get(id)?.outlineComplete && !store.isDeleted(id));
  }

  /** Whether a finished sub-agent is as it was last read, by its events and by the service's list. */
  private isUnchanged(session: Session, missedUntil: number): boolean {
    const record = this.store.get(session.id);
    const last = this.resting.get(session.id);
    if (!last || !record?.outlineComplete || record.transcript || record.inbox.values().length > 0)
      return false;
    return (
      Math.max(record.heardAt, missedUntil) < last.asOf && last.listing === JSON.stringify(session)
    );
  }

  private async descendants(
    backend: Backend,
    parentId: string,
    isSettled: (session: Session) => boolean,
  ): Promise<Session[]> {
    const children = (await this.limit(() => unlessMissing(backend.children(parentId)))) ?? [];
    const parents = children.filter((it) => !isSettled(it) || this.store.children(it.id).length);
    const below = parents.map(({ id }) => this.descendants(backend, id, isSettled));
    return [...children, ...(await Promise.all(below)).flat()];
  }

  /** Only the sessions that are `due` have their history and queue read. */
  private async details(
    backend: Backend,
    sessions: readonly Session[],
    due: readonly Session[],
    running: ReadonlySet<string>,
  ): Promise<Partial<ReadResults>> {
    // Asking about a directory makes the service load it, so only directories that can have a request
    // are asked about.
    const where = (wanted: (record: SessionRecord) => unknown): string[] => {
      const members = sessions.filter(({ id }) => {
        const record = this.store.get(id);
        return running.has(id) || (record && wanted(record));
      });
      return [...new Set(members.map(({ directory }) => directory))];
    };
    const [requests, shells, contents] = await Promise.all([
      readRequests(
        backend,
        where(({ transcript, asks }) => transcript ?? asks),
        sessions,
      ),
      readShells(
        backend,
        where(({ hasShells }) => hasShells),
        sessions,
      ),
      this.limit.map(due, ({ id }) => unlessMissing(this.content(backend, id))),
    ]);
    const found = contents.filter((content) => content !== undefined);
    // If the history was rewritten during a read, that read may be partial or include deleted messages.
    // Another read follows.
    const current = found.filter(
      ({ id, rewrites }) => rewrites === (this.store.get(id)?.rewrites ?? 0),
    );
    return {
      ...requests,
      ...shells,
      inboxes: new Map(found.map(({ id, inbox }) => [id, inbox])),
      histories: new Map(current.map(({ id, messages }) => [id, messages])),
    };
  }

  /**
   * A session's own record calls an empty or cut-off reply a success, and has no reason for a failure. One
   * that V2 took over from V1 has no record of its runs at all.
   */
  private async tail(backend: Backend, root: Session | undefined): Promise<Partial<ReadResults>> {
    if (!root || root.outcome === "interrupted") return {};
    const idleAt = root.idleAt ?? (root.busyAt === undefined ? 0 : undefined);
    if (idleAt === undefined || idleAt === this.tailAt) return {};
    const page = await unlessMissing(backend.messages(root.id, 3));
    this.tailAt = idleAt;
    return { tails: new Map([[root.id, page?.items ?? []]]) };
  }

  private async content(
    backend: Backend,
    id: string,
  ): Promise<{ id: string; inbox: Queued[]; messages: Message[]; rewrites: number }> {
    // In this order, an item that is delivered in between is seen twice and never missed.
    const inbox = await backend.inbox(id);
    const { outlineComplete = false, outline = [], rewrites = 0 } = this.store.get(id) ?? {};
    const anchor = outlineComplete ? this.anchors.get(id) : undefined;
    let page = await backend.messages(id, anchor ? 10 : 200);
    const pages: (readonly Message[])[] = [page.items];
    while (page.next && !page.items.some((message) => message.id === anchor)) {
      page = await backend.messages(id, 200, page.next);
      pages.unshift(page.items);
    }
    const messages = pages.flat();
    // Merging only adds. A message that was known before the read, and is not in it, has been reverted.
    const present = new Set(messages.map((message) => message.id));
    const from = Math.max(
      0,
      outline.findIndex((message) => message.id === anchor),
    );
    if (outline.slice(from).every((message) => present.has(message.id)))
      return { id, inbox, messages, rewrites };
    this.store.apply({ type: "stale", sessionId: id, rewritten: true });
    return this.content(backend, id);
  }
}
