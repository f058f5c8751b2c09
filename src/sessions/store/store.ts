import { Emitter, throwLater, type Disposable } from "../../base/emitter";
import type { Health } from "../../platform/opencode/data/backend";
import type { Message } from "../../platform/opencode/data/message";
import { noSession, type Request } from "../../platform/opencode/data/request";
import type { Session } from "../../platform/opencode/data/session";
import type { ReadResults, SessionEvent } from "../../platform/opencode/data/session-event";
import { mergeMessages } from "./merge-messages";
import { outlineMessage } from "./outline";
import { SessionRecord } from "./record";
import { ServerQuestions } from "./server-questions";

export interface SessionRef {
  readonly sessionId: string;
  readonly rootId: string;
}

/** A new title, or a message that waits in the inbox, says nothing of whether the run is moving. */
function isProgress(event: SessionEvent): boolean {
  if (event.type === "facts") return event.running !== undefined;
  if (event.type === "dequeued") return event.deliveredAt !== undefined;
  return event.type !== "queued" && event.type !== "requeued";
}

/** The window's only copy of the service's state. Every view is derived from it. */
export class Store {
  health: Health = { state: "connecting" };

  /** Whether a permission mode is about to answer the request. Whoever sets this calls `touch`. */
  isAutomatic: (request: Request) => boolean = () => false;

  readonly serverQuestions = new ServerQuestions();

  private readonly records = new Map<string, SessionRecord>();
  private readonly childIds = new Map<string | undefined, Set<string>>();
  private readonly deleted = new Set<string>();
  /** The roots whose run this window has seen, until their whole family is at rest. */
  private readonly atWork = new Set<string>();
  /** For each session, the ids of its pending requests when `onDidChangeRequests` last fired. */
  private readonly announcedRequests = new WeakMap<SessionRecord, string>();
  private readonly otherProjects = new Set<string>();
  private time = 0;
  private clearedAt = 0;

  private readonly emit = {
    any: this.emitter(),
    health: this.emitter<[Health]>(),
    session: this.emitter<[SessionRef]>(),
    text: this.emitter<[SessionRef]>(),
    progress: this.emitter<[rootId: string]>(),
    requests: this.emitter<[SessionRef]>(),
    runEnded: this.emitter<[rootId: string]>(),
    otherRunEnded: this.emitter<[rootId: string]>(),
    removed: this.emitter<[SessionRef & { readonly deleted: boolean }]>(),
  };

  /** The connection or any session has changed, other than by streamed text. */
  readonly onDidChange = this.emit.any.event;
  readonly onDidChangeHealth = this.emit.health.event;
  /** A session has appeared, changed or gone. The next three events fire after this event. */
  readonly onDidChangeSession = this.emit.session.event;
  /** A question or permission of this session has come or gone, or now needs the user. */
  readonly onDidChangeRequests = this.emit.requests.event;
  /** A root that this window saw running is at rest, with all its sub-agents, and nothing is pending. */
  readonly onDidEndRun = this.emit.runEnded.event;
  /** Fires in place of `onDidEndRun` for another project's root. */
  readonly onDidEndOtherRun = this.emit.otherRunEnded.event;
  /**
   * Unless it is `deleted`, the session has only left this window, and may come back. A deletion also
   * fires this event, and no other, for a session that was never in the store.
   */
  readonly onDidRemoveSession = this.emit.removed.event;
  /** Only the text of a transcript has changed, which no summary or card shows. */
  readonly onDidChangeText = this.emit.text.event;
  /** An event has shown that a run in this family is moving. It fires for streamed text too. */
  readonly onDidProgress = this.emit.progress.event;

  /** `onError` gets the exceptions of listeners, which must not end the event stream. */
  constructor(private readonly onError: (error: unknown) => void = throwLater) {}

  /**
   * Like `onDidChangeSession`, but first calls `listener` for every session that is known already. It
   * leaves out other projects, unless the listener does nothing by itself and asks for them.
   */
  watchSessions(listener: (ref: SessionRef) => void, { otherProjects = false } = {}): Disposable {
    const tell = (ref: SessionRef): void => {
      if (otherProjects || !this.otherProjects.has(ref.rootId)) listener(ref);
    };
    for (const sessionId of this.records.keys())
      tell({ sessionId, rootId: this.rootId(sessionId) });
    return this.onDidChangeSession(tell);
  }

  /**
   * Whether the session is here only because the overview watches other projects, or has opened it.
   * This window does not count it, notify for it, or run checks, setups or reminders for it. It does
   * enforce a cost limit or permission mode that was chosen for the session itself.
   */
  isOtherProject(sessionId: string): boolean {
    return this.otherProjects.has(this.rootId(sessionId));
  }

  /** Call this before the root enters the store. It holds also after the root has left. */
  setOtherProject(rootId: string, isOther: boolean): void {
    if (isOther === this.otherProjects.has(rootId)) return;
    if (isOther) this.otherProjects.add(rootId);
    else this.otherProjects.delete(rootId);
    for (const { session } of this.family(rootId)) this.announce(session.id);
  }

  /** A logical clock that orders reads and events. */
  now(): number {
    return ++this.time;
  }

  get(sessionId: string): SessionRecord | undefined {
    return this.records.get(sessionId);
  }

  isDeleted(sessionId: string): boolean {
    return this.deleted.has(sessionId);
  }

  anyRunning(): boolean {
    return [...this.records.values()].some(({ running }) => running);
  }

  roots(): SessionRecord[] {
    return this.children(undefined);
  }

  children(parentId: string | undefined): SessionRecord[] {
    return [...(this.childIds.get(parentId) ?? [])].flatMap((id) => this.records.get(id) ?? []);
  }

  /** The session and all its descendants, parents first. */
  family(sessionId: string): SessionRecord[] {
    const record = this.records.get(sessionId);
    if (!record) return [];
    return [record, ...this.children(sessionId).flatMap(({ session }) => this.family(session.id))];
  }

  rootId(sessionId: string): string {
    const parentId = this.records.get(sessionId)?.session.parentId;
    return parentId === undefined ? sessionId : this.rootId(parentId);
  }

  /** Announces a session again, because something that its summary shows has changed outside the store. */
  touch(sessionId: string): void {
    if (this.records.has(sessionId)) this.announce(sessionId);
  }

  setHealth(health: Health): void {
    if (JSON.stringify(health) === JSON.stringify(this.health)) return;
    this.health = health;
    if (health.state !== "connected")
      for (const it of this.records.values()) it.streamed?.markGap();
    this.emit.health.fire(health);
    this.emit.any.fire();
  }

  /** Returns false if the event could not be applied in full, so that the session must be read. */
  apply(event: SessionEvent): boolean {
    const { sessionId } = event;
    if (event.type === "removed") {
      this.remove(sessionId);
      return true;
    }
    const concerned = this.concernedBy(event);
    for (const record of concerned) record.apply(event, this.now());
    for (const { session } of concerned) this.announce(session.id);
    if (sessionId === noSession) return true;
    if (event.type === "created" && !this.records.has(sessionId)) {
      const record = this.add(event.session, this.now());
      if (record) record.outlineComplete = true;
    }
    const record = this.records.get(sessionId);
    if (!record) return this.deleted.has(sessionId);
    const applied = record.apply(event, this.now());
    if (event.type !== "delta" && event.type !== "streaming") this.announceAll([sessionId]);
    else if (event.type === "delta" && record.transcript) this.announceText(sessionId);
    if (isProgress(event)) this.emit.progress.fire(this.rootId(sessionId));
    return applied;
  }

  applyRead(snapshot: ReadResults): void {
    const { asOf } = snapshot;
    // The read was sent to the server that the window has since left.
    if (asOf < this.clearedAt) return;
    const changed = new Set<string>();
    const update = (id: string, learn: (record: SessionRecord) => void): void => {
      const record = this.records.get(id);
      if (!record) return;
      learn(record);
      changed.add(id);
    };
    for (const session of snapshot.sessions ?? []) {
      if (!this.records.has(session.id)) this.add(session, asOf);
      update(session.id, (record) => record.learnFacts(session, asOf));
    }
    for (const [id, record] of snapshot.running ? this.records : []) {
      const before = record.running;
      record.learnRunning(snapshot.running?.has(id) === true, asOf);
      if (record.running !== before) changed.add(id);
    }
    for (const [id, requests] of snapshot.requests ?? []) {
      const listed = new Map(requests.map((request) => [request.id, request]));
      update(id, (record) => record.requests.replace(listed, asOf));
    }
    for (const [directory, questions] of snapshot.serverQuestions ?? [])
      this.serverQuestions.learn(directory, questions, asOf);
    for (const [id, shells] of snapshot.shells ?? []) {
      const listed = new Map(shells.map((shell) => [shell.id, shell]));
      update(id, (record) => record.shells.replace(listed, asOf));
    }
    for (const [id, messages] of snapshot.tails ?? [])
      update(id, (record) => (record.tail = messages.map(outlineMessage)));
    for (const [id, items] of snapshot.inboxes ?? []) {
      const listed = new Map(items.map((item) => [item.message.id, item]));
      update(id, (record) => record.inbox.replace(listed, asOf));
    }
    for (const [id, messages] of snapshot.histories ?? []) {
      update(id, (record) => record.learnHistory(messages));
    }
    for (const id of snapshot.missing ?? []) this.remove(id);
    this.announceAll(changed);
  }

  /** Starts keeping a session's full text, or adds a page to it. `undefined` drops the text. */
  setTranscriptPage(sessionId: string, page: readonly Message[] | undefined, older = false): void {
    const record = this.records.get(sessionId);
    if (!record) return;
    const known = record.transcript ?? [];
    const ids = new Set(known.map(({ id }) => id));
    record.transcript =
      page &&
      (older ? [...page.filter(({ id }) => !ids.has(id)), ...known] : mergeMessages(known, page));
    record.showStreamed();
    this.announceText(sessionId);
  }

  /** Drops a session that has left the window's folders. Unlike a deleted session, it may come back. */
  forget(sessionId: string): void {
    const rootId = this.rootId(sessionId);
    const family = this.family(sessionId);
    for (const { session } of family) {
      this.records.delete(session.id);
      this.childIds.get(session.parentId)?.delete(session.id);
      this.childIds.delete(session.id);
    }
    for (const { session } of family) this.announce(session.id, rootId);
  }

  /** For when the window turns to another OpenCode. */
  clear(): void {
    this.clearedAt = this.now();
    this.deleted.clear();
    this.serverQuestions.clear();
    for (const { session } of this.roots()) this.forget(session.id);
  }

  /** The sessions that an event is about, although it does not name them. */
  private concernedBy(event: SessionEvent): SessionRecord[] {
    if (event.type === "settled") return this.serverQuestions.settle(event.requestId);
    if (event.type !== "shellEnded") return [];
    return [...this.records.values()].filter(({ shells }) => shells.get(event.shellId));
  }

  private announceAll(sessionIds: Iterable<string>): void {
    const asked = this.serverQuestions.distribute(() => [...this.records.values()], this.now());
    for (const id of new Set([...sessionIds, ...asked.map(({ session }) => session.id)]))
      this.announce(id);
  }

  private add(session: Session, asOf: number): SessionRecord | undefined {
    const { id, parentId } = session;
    if (this.deleted.has(id) || (parentId && !this.records.has(parentId))) return undefined;
    const record = new SessionRecord(session, asOf, (request) => this.isAutomatic(request));
    this.records.set(id, record);
    this.childIds.set(parentId, (this.childIds.get(parentId) ?? new Set<string>()).add(id));
    return record;
  }

  private remove(sessionId: string): void {
    const isNews = !this.deleted.has(sessionId);
    this.deleted.add(sessionId);
    // Rows may be stored for a session that is too old to be among those that this window has listed.
    if (isNews && !this.records.has(sessionId))
      this.emit.removed.fire({ sessionId, rootId: sessionId, deleted: true });
    for (const { session } of this.family(sessionId)) this.deleted.add(session.id);
    this.forget(sessionId);
  }

  private emitter<Args extends unknown[] = []>(): Emitter<Args> {
    return new Emitter((error) => this.onError(error));
  }

  private announceText(sessionId: string): void {
    this.emit.text.fire({ sessionId, rootId: this.rootId(sessionId) });
  }

  private announce(sessionId: string, rootId = this.rootId(sessionId)): void {
    const ref = { sessionId, rootId };
    this.emit.session.fire(ref);
    const record = this.records.get(sessionId);
    if (!record) this.emit.removed.fire({ ...ref, deleted: this.deleted.has(sessionId) });
    else if (this.hasOtherRequests(record)) this.emit.requests.fire(ref);
    if (this.hasEndedRun(rootId))
      this.emit[this.otherProjects.has(rootId) ? "otherRunEnded" : "runEnded"].fire(rootId);
    this.emit.any.fire();
  }

  private hasOtherRequests(record: SessionRecord): boolean {
    const before = this.announcedRequests.get(record) ?? "";
    const now = [...record.requests.values(), ...record.forUser].map(({ id }) => id).join();
    this.announcedRequests.set(record, now);
    return now !== before;
  }

  private hasEndedRun(rootId: string): boolean {
    const root = this.records.get(rootId);
    if (root?.running) this.atWork.add(rootId);
    if (root?.running || !this.atWork.has(rootId)) return false;
    if (this.family(rootId).some(({ running, asks }) => running || asks)) return false;
    this.atWork.delete(rootId);
    return root !== undefined;
  }
}
