import { findRoot } from "../model/ancestry";
import type { Backend } from "../model/backend";
import type { Change } from "../model/change";
import { coalesce } from "../model/coalesce";
import { Listeners } from "../model/listeners";
import { ServiceError, unlessMissing } from "../model/problem";
import type { Session } from "../model/session";
import type { Store } from "../model/store";
import { FamilyReader } from "./family-reader";

export interface SyncOptions {
  readonly store: Store;
  readonly backend: () => Backend;
  readonly inScope: (directory: string) => Promise<boolean>;
  /** In scope for one view alone. Such roots take no room from the window's own. */
  readonly isNeighbour: (directory: string) => boolean;
  /** For failures of reads that nobody waits for. */
  readonly onError: (error: unknown) => void;
}

const rootsPerPage = 50;

/** Decides which sessions belong in the store, and reads them when events cannot be relied on. */
export class Sync {
  /** Whether there may be older sessions than those in the store. */
  hasOlder = false;
  /** Whether the sessions have been listed once. */
  listed = false;

  private readonly store: Store;
  private readonly readers = new Map<string, () => Promise<void>>();
  /** Roots that a view asked for by name. They stay whatever their directory. */
  private readonly tracked = new Set<string>();
  /** Sessions that were looked up and are not this window's, or are being looked up. */
  private readonly foreign = new Set<string>();
  /** Those of them that we turned out to have created ourselves. */
  private readonly welcomed = new Set<string>();
  private readonly listeners = new Listeners();
  private wanted = rootsPerPage;
  private thorough = false;
  private readonly scan = coalesce(() => this.scanRoots());

  /** Tells when `hasOlder` or `listed` may have changed. */
  readonly onListed = this.listeners.add;

  constructor(private readonly options: SyncOptions) {
    this.store = options.store;
  }

  /** `thorough` reads every session again, for when any number of events may have been missed. */
  reconcile(thorough: boolean): Promise<void> {
    this.thorough ||= thorough;
    return this.scan();
  }

  reset(): void {
    for (const known of [this.readers, this.tracked, this.foreign]) known.clear();
    this.hasOlder = this.listed = false;
    this.wanted = rootsPerPage;
    this.store.clear();
  }

  loadOlder(): Promise<void> {
    this.wanted += rootsPerPage;
    return this.reconcile(true);
  }

  /** Reads a session's family in detail, and keeps it that way. */
  async track(sessionId: string): Promise<void> {
    const root = await findRoot(this.options.backend(), this.store, sessionId);
    if (!root)
      throw new ServiceError(
        `There is no session ${sessionId}. It may have been deleted.`,
        "missing",
      );
    this.tracked.add(root.id);
    await this.read(root.id);
  }

  welcome(session: Session): void {
    this.tracked.add(session.id);
    if (this.foreign.has(session.id)) this.welcomed.add(session.id);
    this.store.apply({ type: "created", sessionId: session.id, session });
  }

  isTracked(rootId: string): boolean {
    return this.tracked.has(rootId);
  }

  /** The window's roots whose title holds the text, archived ones last. They are not stored. */
  async search(text: string): Promise<Session[]> {
    const query = { limit: 200, search: text || undefined };
    const backend = this.options.backend();
    const pages = await Promise.all([
      backend.roots(query),
      backend.roots({ ...query, archived: true }),
    ]);
    const found = await this.belonging(pages.flatMap(({ items }) => items));
    return found.filter(({ directory }) => !this.options.isNeighbour(directory));
  }

  receive(change: Change): void {
    const { store } = this;
    const { sessionId } = change;
    const parentId = change.type === "created" ? change.session.parentId : undefined;
    const known = store.get(parentId ?? sessionId) !== undefined;
    if (known || change.type === "removed") {
      if (!store.apply(change)) this.inBackground(this.read(store.rootId(sessionId)));
    } else if (parentId && this.foreign.has(parentId)) {
      this.foreign.add(sessionId);
    } else if (!store.isDeleted(sessionId)) {
      // A session that was moved, which is one cause of `stale`, may have come into scope.
      if (change.type === "stale") this.foreign.delete(sessionId);
      this.inBackground(this.adopt(sessionId));
    }
  }

  /** For a read that nobody waits for. */
  inBackground(job: Promise<void>): void {
    job.catch(this.options.onError);
  }

  private read(rootId: string): Promise<void> {
    let read = this.readers.get(rootId);
    if (!read) {
      const reader = new FamilyReader(this.store, rootId);
      const asked = new Set<string>();
      read = coalesce(async () => {
        await reader.read(this.options.backend(), this.isDetailed(rootId));
        if (!this.store.get(rootId)) this.readers.delete(rootId);
        for (const id of reader.strayChildren().filter((stray) => !asked.has(stray))) {
          asked.add(id);
          this.findStray(id, rootId).catch((error: unknown) => {
            asked.delete(id);
            this.options.onError(error);
          });
        }
      });
      this.readers.set(rootId, read);
    }
    return read();
  }

  private async findStray(childId: string, rootId: string): Promise<void> {
    const { store } = this;
    await unlessMissing(this.track(childId));
    if (!store.get(childId)) store.applySnapshot({ asOf: store.now(), missing: [childId] });
    await this.read(rootId);
  }

  /** Once a family has some detail it is kept up, or the views would show it stale. */
  private isDetailed(rootId: string): boolean {
    return (
      this.tracked.has(rootId) ||
      this.store.family(rootId).some(({ outline, asks }) => outline.length > 0 || asks)
    );
  }

  /** Looks up a session first heard of through an event, or as running. */
  private async adopt(sessionId: string): Promise<void> {
    if (this.foreign.has(sessionId)) return;
    this.foreign.add(sessionId);
    let ours = true;
    try {
      const root = await findRoot(this.options.backend(), this.store, sessionId);
      ours = root !== undefined && (await this.belongs(root));
      if (!root || !ours || this.welcomed.has(sessionId)) return;
      // The first read makes the session known. Events that came during it had nowhere to go.
      await this.read(root.id);
      await this.read(root.id);
    } finally {
      if (ours) this.foreign.delete(sessionId);
      this.welcomed.delete(sessionId);
    }
  }

  private async belongs(root: Session): Promise<boolean> {
    return this.tracked.has(root.id) || this.options.inScope(root.directory);
  }

  private async belonging(roots: readonly Session[]): Promise<Session[]> {
    const verdicts = await Promise.all(roots.map((root) => this.belongs(root)));
    return roots.filter((_, index) => verdicts[index]);
  }

  private async scanRoots(): Promise<void> {
    const { store, thorough } = this;
    this.thorough = false;
    try {
      if (thorough) {
        this.foreign.clear();
        for (const { session } of store.roots()) {
          if (!(await this.belongs(session))) store.forget(session.id);
        }
      }
      const { changed, running } = await this.listRoots(thorough);
      const isLive = (id: string): boolean =>
        store.family(id).some((member) => member.running || member.asks);
      const ids = store.roots().map(({ session }) => session.id);
      const urgent = ids.filter((id) => isLive(id) || store.get(id)?.transcript);
      const unknown = [...running].filter((id) => !store.get(id));
      // A routine look goes one family at a time: all at once, its requests would hold up the events.
      const atOnce = thorough ? urgent : [];
      await Promise.all([
        ...atOnce.map((id) => this.read(id)),
        ...unknown.map((id) => this.adopt(id)),
      ]);
      const due = [...urgent, ...ids.filter((id) => thorough || changed.has(id))];
      for (const id of new Set(due)) if (!atOnce.includes(id)) await this.read(id);
      if (thorough) await this.readIdleRequests();
    } catch (error) {
      this.thorough ||= thorough;
      throw error;
    }
  }

  /** A plugin can ask in a session that is not running, where no other read would look. */
  private async readIdleRequests(): Promise<void> {
    const { store } = this;
    const backend = this.options.backend();
    const sessions = store.roots().flatMap(({ session }) => store.family(session.id));
    const byDirectory = Map.groupBy(sessions, ({ session }) => session.directory);
    for (const directory of await backend.loadedDirectories()) {
      const here = byDirectory.get(directory);
      const asOf = store.now();
      const listed = here && (await unlessMissing(backend.requests(directory)));
      if (!listed?.length) continue;
      store.applySnapshot({ asOf, requests: Map.groupBy(listed, ({ sessionId }) => sessionId) });
    }
  }

  /**
   * The service can filter by one exact directory only, so roots are listed newest first and filtered
   * here. The first page is small, so that the first rows do not wait for a long history.
   */
  private async listRoots(thorough: boolean) {
    const { store } = this;
    const backend = this.options.backend();
    const changed = new Set<string>();
    const asOf = store.now();
    const wasRunning = store
      .roots()
      .filter(({ session }) => store.family(session.id).some((member) => member.running));
    const running = await backend.running();
    let found = 0;
    let neighbours = 0;
    let cursor: string | undefined;
    do {
      const page = await backend.roots({ limit: cursor ? 200 : rootsPerPage, cursor });
      const { own: matches = [], near = [] } = Object.groupBy(
        await this.belonging(page.items),
        ({ directory }) => (this.options.isNeighbour(directory) ? "near" : "own"),
      );
      const taken = matches.slice(0, this.wanted - found);
      const sessions = [...taken, ...near.filter(() => neighbours++ < this.wanted)];
      for (const session of sessions) {
        const before = store.get(session.id)?.session;
        const ended = "idleAt" in session && before?.idleAt !== session.idleAt;
        if (ended || before?.updated !== session.updated) changed.add(session.id);
      }
      store.applySnapshot({ asOf, sessions, running });
      found += taken.length;
      cursor = page.next;
      if (thorough) {
        this.hasOlder = found >= this.wanted && (matches.length > taken.length || !!cursor);
        this.listed ||= found > 0 || !cursor;
        this.listeners.tell();
      }
    } while (thorough && cursor && found < this.wanted);
    for (const { session } of wasRunning) changed.add(session.id);
    return { changed, running };
  }
}
