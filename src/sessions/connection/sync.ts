import { coalesce } from "../../base/coalesce";
import type { StoredTable } from "../../base/storage/stored-table";
import { noSession } from "../../platform/opencode/data/request";
import { noSuchSession, unlessMissing } from "../../platform/opencode/data/service-error";
import type { Session } from "../../platform/opencode/data/session";
import type { SessionEvent } from "../../platform/opencode/data/session-event";
import { findRoot } from "../store/ancestry";
import type { Store } from "../store/store";
import { readRequests, readShells } from "./directory-reads";
import { FamilyReader } from "./family-reader";
import { RootList, type RootListOptions } from "./root-list";

export interface SyncOptions extends Omit<RootListOptions, "belongs"> {
  readonly inScope: (directory: string) => Promise<boolean>;
  /** The roots of other projects that were opened here. Their tabs come back after a reload. */
  readonly openedOthers?: Pick<StoredTable<true>, "get" | "set">;
  /** For failures of reads that nobody waits for. */
  readonly onError: (error: unknown) => void;
}

/** Decides which sessions belong in the store, and reads them when events cannot be relied on. */
export class Sync {
  readonly roots: RootList;

  private readonly store: Store;
  private readonly readers = new Map<string, () => Promise<void>>();
  /** Roots that a view asked for by name. They stay whatever their directory. */
  private readonly tracked = new Set<string>();
  /** Sessions that were looked up and are not this window's. */
  private readonly foreign = new Set<string>();
  /** Sessions that are being looked up. */
  private readonly adopting = new Set<string>();
  /** The sessions in `adopting` that this window turned out to have created. */
  private readonly createdHere = new Set<string>();
  private thorough = false;
  /** The store's time until which events may have been missed. */
  private missedUntil = 0;
  watchesOthers = false;
  /** The next scan goes through every page of roots, although it is not thorough. */
  private listsAll = false;
  private readonly scan = coalesce(() => this.scanRoots());

  constructor(private readonly options: SyncOptions) {
    this.store = options.store;
    this.roots = new RootList({ ...options, belongs: (root) => this.belongs(root) });
  }

  /** `thorough` reads every session again, for when any number of events may have been missed. */
  reconcile(thorough: boolean): Promise<void> {
    this.thorough ||= thorough;
    if (thorough) this.missedUntil = this.store.now();
    return this.scan();
  }

  reset(): void {
    for (const known of [this.readers, this.tracked, this.foreign, this.adopting]) known.clear();
    this.roots.reset();
    this.store.clear();
  }

  loadOlder(): Promise<void> {
    this.roots.extend();
    return this.reconcile(true);
  }

  /** While this is on, the store also has other projects' running roots, and their newest roots. */
  async watchOtherProjects(on: boolean): Promise<void> {
    const { store } = this;
    if (on === this.watchesOthers) return;
    this.watchesOthers = this.listsAll = on;
    this.foreign.clear();
    if (on) return store.health.state === "connected" ? this.scan() : undefined;
    for (const { session } of store.roots())
      if (this.isUnwatched(session.id)) store.forget(session.id);
  }

  /** Reads a session's family in detail, and keeps that detail up to date. */
  async track(sessionId: string, forOtherProject = false): Promise<void> {
    const { store } = this;
    const { openedOthers, inScope } = this.options;
    const root = await this.rootOf(sessionId);
    if (!root) throw noSuchSession(sessionId);
    if (!store.get(root.id) && (forOtherProject || openedOthers?.get(root.id)))
      store.setOtherProject(root.id, !(await inScope(root.directory)));
    if (store.isOtherProject(root.id) && !openedOthers?.get(root.id))
      openedOthers?.set(root.id, true);
    this.tracked.add(root.id);
    await this.read(root.id);
  }

  addCreated(session: Session): void {
    this.tracked.add(session.id);
    this.foreign.delete(session.id);
    this.store.setOtherProject(session.id, false);
    if (this.adopting.has(session.id)) this.createdHere.add(session.id);
    this.store.apply({ type: "created", sessionId: session.id, session });
  }

  isTracked(rootId: string): boolean {
    return this.tracked.has(rootId);
  }

  receive(event: SessionEvent): void {
    const { store } = this;
    const { sessionId } = event;
    if (event.type === "serverAsked")
      return this.inBackground(this.readServerQuestions(event.directory));
    if (event.type === "sessionsAdded") return this.inBackground(this.reconcile(true));
    if (sessionId === noSession) return void store.apply(event);
    const parentId = event.type === "created" ? event.session.parentId : undefined;
    const known = store.get(parentId ?? sessionId) !== undefined;
    if (known || event.type === "removed") {
      if (!store.apply(event)) this.inBackground(this.read(store.rootId(sessionId)));
    } else if (parentId && this.foreign.has(parentId)) {
      this.foreign.add(sessionId);
    } else if (!store.isDeleted(sessionId)) {
      // A session that was moved, which is one cause of `stale`, may have come into scope.
      if (event.type === "stale") this.foreign.delete(sessionId);
      this.inBackground(this.adopt(sessionId));
    }
  }

  /** For a read that nobody waits for. */
  inBackground(job: Promise<void>): void {
    job.catch(this.options.onError);
  }

  /** Reads a root and its sub-agents, in no more detail than the store has of them. */
  read(rootId: string): Promise<void> {
    let read = this.readers.get(rootId);
    if (!read) {
      const reader = new FamilyReader(this.store, rootId);
      const asked = new Set<string>();
      read = coalesce(async () => {
        await reader.read(this.options.backend(), this.isDetailed(rootId), this.missedUntil);
        // The watch of other projects may have ended during the read.
        if (this.isUnwatched(rootId)) this.store.forget(rootId);
        if (!this.store.get(rootId)) this.readers.delete(rootId);
        for (const id of reader.missingChildren().filter((child) => !asked.has(child))) {
          asked.add(id);
          this.findMissingChild(id, rootId).catch((error: unknown) => {
            asked.delete(id);
            this.options.onError(error);
          });
        }
      });
      this.readers.set(rootId, read);
    }
    return read();
  }

  private async rootOf(sessionId: string): Promise<Session | undefined> {
    const { store } = this;
    const root = await findRoot(this.options.backend(), store, sessionId);
    // An unknown member of a known family may be under a sub-agent that seems to have finished.
    if (root && store.get(root.id) && !store.get(sessionId)) this.missedUntil = store.now();
    return root;
  }

  private async findMissingChild(childId: string, rootId: string): Promise<void> {
    const { store } = this;
    await unlessMissing(this.track(childId, store.isOtherProject(rootId)));
    if (!store.get(childId)) store.applyRead({ asOf: store.now(), missing: [childId] });
    await this.read(rootId);
  }

  /** Once a family has been read in detail it is kept up to date, or the views would show stale details. */
  private isDetailed(rootId: string): boolean {
    return (
      this.tracked.has(rootId) ||
      this.store.family(rootId).some((it) => it.outline.length > 0 || it.asks || it.hasShells)
    );
  }

  /** Looks up a session first heard of through an event, or as running. */
  private async adopt(sessionId: string): Promise<void> {
    if (this.foreign.has(sessionId) || this.adopting.has(sessionId)) return;
    this.adopting.add(sessionId);
    try {
      const root = await this.rootOf(sessionId);
      if (!root || !(await this.belongs(root))) return void this.foreign.add(sessionId);
      if (this.createdHere.has(sessionId)) return;
      // The first read puts the session in the store. Events during that read were dropped, so a second
      // read follows.
      await this.read(root.id);
      await this.read(root.id);
    } finally {
      this.adopting.delete(sessionId);
      this.createdHere.delete(sessionId);
    }
  }

  private async belongs(root: Session): Promise<boolean> {
    const { store, tracked } = this;
    const isAskedFor = (): boolean => tracked.has(root.id) && !store.isOtherProject(root.id);
    // A launch can claim its session while the scope is being read.
    const isOwn = isAskedFor() || (await this.options.inScope(root.directory)) || isAskedFor();
    const belongs = isOwn || this.watchesOthers || tracked.has(root.id);
    if (belongs) store.setOtherProject(root.id, !isOwn);
    return belongs;
  }

  private isUnwatched(rootId: string): boolean {
    return this.store.isOtherProject(rootId) && !this.watchesOthers && !this.tracked.has(rootId);
  }

  private async scanRoots(): Promise<void> {
    const { store, thorough } = this;
    const listsAll = thorough || this.listsAll;
    this.thorough = this.listsAll = false;
    try {
      if (thorough) {
        this.foreign.clear();
        for (const { session } of store.roots()) {
          if (!(await this.belongs(session))) store.forget(session.id);
        }
      }
      const { changed, running } = await this.roots.read(listsAll);
      const isLive = (id: string): boolean =>
        store.family(id).some((member) => member.running || member.asks || member.hasShells);
      const ids = store.roots().map(({ session }) => session.id);
      const urgent = ids.filter((id) => isLive(id) || store.get(id)?.transcript);
      const unknown = [...running].filter((id) => !store.get(id));
      // A routine scan reads one family at a time, since many requests at once would delay the events.
      const atOnce = thorough ? urgent : [];
      await Promise.all([
        ...atOnce.map((id) => this.read(id)),
        ...unknown.map((id) => this.adopt(id)),
      ]);
      const due = [...urgent, ...ids.filter((id) => thorough || changed.has(id))];
      for (const id of new Set(due)) if (!atOnce.includes(id) && store.get(id)) await this.read(id);
      if (listsAll) await this.readIdleDirectories();
    } catch (error) {
      this.thorough ||= listsAll;
      throw error;
    }
  }

  /** OpenCode 2.1 does not say in which directory the server asks. */
  private async readServerQuestions(directory: string | undefined): Promise<void> {
    const backend = this.options.backend();
    const asOf = this.store.now();
    const directories = directory ? [directory] : await backend.loadedDirectories();
    this.store.applyRead({ asOf, ...(await readRequests(backend, directories, [])) });
  }

  /** A session that is not running can have a plugin's question, or a command in the background. */
  private async readIdleDirectories(): Promise<void> {
    const { store } = this;
    const backend = this.options.backend();
    const records = store.roots().flatMap(({ session }) => store.family(session.id));
    const byDirectory = Map.groupBy(
      records.map(({ session }) => session),
      ({ directory }) => directory,
    );
    const loaded = await backend.loadedDirectories();
    for (const directory of new Set([...loaded, ...store.serverQuestions.directories])) {
      const here = byDirectory.get(directory);
      if (!here) continue;
      const asOf = store.now();
      const [requests, shells] = await Promise.all([
        readRequests(backend, [directory], here),
        readShells(backend, [directory], here),
      ]);
      const busy = here.filter(
        ({ id }) => requests.requests?.get(id)?.length || shells.shells?.get(id)?.length,
      );
      const only = <T>(all: ReadonlyMap<string, T[] | readonly T[]> | undefined) =>
        new Map(busy.map(({ id }) => [id, all?.get(id) ?? []]));
      store.applyRead({
        asOf,
        ...requests,
        requests: only(requests.requests),
        shells: only(shells.shells),
      });
      for (const rootId of new Set(busy.map(({ id }) => store.rootId(id)))) await this.read(rootId);
    }
  }
}
