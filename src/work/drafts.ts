import * as z from "zod/mini";
import { draftSchema, emptyDraft, type Draft } from "../model/draft";
import { listFacts } from "../model/format";
import { StoredTable, type Storage } from "../model/storage";
import type { Store } from "../model/store";
import { hasKey } from "./door";

const historyLength = 50;

/** The draft key of work that has no session yet. */
export function newWorkKey(directory: string): string {
  return `new:${directory}`;
}

/** What the user typed, by session id or `newWorkKey`, until the service is known to have it. */
export class Drafts {
  private readonly drafts;
  private readonly unconfirmed;
  private readonly sent;
  private readonly listeners = new Set<(key: string) => void>();

  constructor(
    storage: Storage,
    private readonly store: Store,
  ) {
    const doubt = z.object({ key: z.string(), text: z.string() });
    this.drafts = new StoredTable(storage, "agency.drafts", draftSchema);
    this.unconfirmed = new StoredTable(storage, "agency.unconfirmed", doubt);
    this.sent = new StoredTable(storage, "agency.history", z.array(z.string()));
    store.subscribe((notification) => {
      if (notification.kind === "session") this.confirm(notification.sessionId);
    });
  }

  get(key: string): Draft {
    return this.drafts.get(key) ?? emptyDraft;
  }

  /** Records typing. The view that typed it knows already, so nobody is told. */
  save(key: string, draft: Draft): void {
    const empty = !draft.text && draft.attachments.length === 0 && !draft.agent && !draft.model;
    this.drafts.set(key, empty ? undefined : draft);
  }

  /** Adds to a draft, after whatever is there. */
  add(key: string, { text = "", attachments = [] }: Partial<Draft>): void {
    const draft = this.get(key);
    const fresh = attachments.filter(
      ({ uri }) => !draft.attachments.some((known) => known.uri === uri),
    );
    this.replace(key, {
      ...draft,
      text: draft.text === text ? text : listFacts([draft.text, text], "\n\n"),
      attachments: [...draft.attachments, ...fresh],
    });
  }

  /** Takes what was sent out of a draft, and leaves what was typed since. */
  settle(key: string, sent: Draft): void {
    const { text, attachments, agent, model } = this.get(key);
    this.unconfirmed.set(key, undefined);
    this.replace(key, {
      text: text.startsWith(sent.text) ? text.slice(sent.text.length).trimStart() : text,
      attachments: attachments.filter(
        ({ uri }) => !sent.attachments.some((gone) => gone.uri === uri),
      ),
      agent: agent === sent.agent ? undefined : agent,
      model: model === sent.model ? undefined : model,
    });
  }

  /** Keeps a text whose fate is unknown, until its tag's key shows in the session. */
  doubt(sessionId: string, key: string, text: string): void {
    this.unconfirmed.set(sessionId, { key, text });
    this.confirm(sessionId);
  }

  isInDoubt(sessionId: string): boolean {
    return this.unconfirmed.get(sessionId) !== undefined;
  }

  /** Prompts sent from this workspace, oldest first. */
  history(): string[] {
    return this.sent.get("prompts") ?? [];
  }

  remember(text: string): void {
    if (!text.trim()) return;
    const others = this.history().filter((earlier) => earlier !== text);
    this.sent.set("prompts", [...others, text].slice(-historyLength));
  }

  /** Tells of a draft that changed other than by typing. */
  onChange(listener: (key: string) => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  }

  private replace(key: string, draft: Draft): void {
    this.save(key, draft);
    for (const listener of this.listeners) listener(key);
  }

  private confirm(sessionId: string): void {
    const doubt = this.unconfirmed.get(sessionId);
    const record = this.store.get(sessionId);
    if (!doubt || !record) return;
    const known = [...record.outline, ...record.inbox.values().map(({ message }) => message)];
    if (!known.some(hasKey(doubt.key))) return;
    const draft = this.get(sessionId);
    this.settle(sessionId, draft.text === doubt.text ? draft : { ...emptyDraft, text: doubt.text });
  }
}
