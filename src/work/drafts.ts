import * as z from "zod/mini";
import { draftSchema, entriesSchema, type Draft, type Entries } from "../model/draft";
import { editDraft, emptyDraft, type DraftEdit } from "../model/draft-edit";
import { Listeners } from "../model/listeners";
import { typedText, type Request } from "../model/request";
import { StoredTable, type Storage } from "../model/storage";
import type { Store } from "../model/store";
import { hasArrived } from "./door";
import type { Result } from "./result";

const historyLength = 50;
const recentRequests = 50;

const doubtSchema = z.object({ key: z.string(), draft: draftSchema });
type Doubt = z.infer<typeof doubtSchema>;
const formSchema = z.object({ rootId: z.string(), entries: entriesSchema, typed: z.string() });

/** The draft key of work that has no session yet. */
export function newWorkKey({ directory, target }: { directory: string; target?: string }): string {
  return target ? `new:${directory}:${target}` : `new:${directory}`;
}

/** What the user typed, by session id or `newWorkKey`, until the service is known to have it. */
export class Drafts {
  private readonly drafts: StoredTable<Draft>;
  private readonly unconfirmed: StoredTable<Doubt>;
  private readonly forms: StoredTable<z.infer<typeof formSchema>>;
  private readonly sent: StoredTable<string[]>;
  /** The draft that each session is being sent, and the doubt that was there before. */
  private readonly underWay = new Map<string, { draft: Draft; earlier?: Doubt }>();
  /** Keys can come after their request has gone. One that was answered here has no `typed`. */
  private readonly recent = new Map<string, { request: Request; rootId: string; typed?: string }>();
  private readonly listeners = new Listeners<[key: string, edit: DraftEdit]>();

  readonly onEdit = this.listeners.add;

  constructor(
    storage: Storage,
    private readonly store: Store,
  ) {
    this.drafts = new StoredTable(storage, "agency.drafts", draftSchema);
    this.unconfirmed = new StoredTable(storage, "agency.unconfirmed", doubtSchema);
    this.forms = new StoredTable(storage, "agency.forms", formSchema);
    this.sent = new StoredTable(storage, "agency.history", z.array(z.string()));
    store.subscribe((notification) => {
      if (notification.kind !== "session") return;
      this.confirm(notification.sessionId);
      for (const request of store.get(notification.sessionId)?.requests.values() ?? []) {
        if (this.recent.has(request.id)) continue;
        this.noteRequest(request, notification.rootId, this.forms.get(request.id)?.typed ?? "");
      }
      this.rescueForms(notification.rootId);
    });
  }

  get(key: string): Draft {
    return this.drafts.get(key) ?? emptyDraft;
  }

  /** Records typing. The view that typed it knows already, so nobody is told. */
  save(key: string, change: Partial<Draft>): void {
    const draft = { ...this.get(key), ...change };
    const { text, attachments, ...picks } = draft;
    const empty = !text && attachments.length === 0 && !Object.values(picks).some(Boolean);
    // The editor copies all of an extension's state on every write, so with an image in it the
    // writes of single keys are gathered.
    const heavy = this.drafts
      .ids()
      .some((id) => this.get(id).attachments.some(({ uri }) => uri.length > 100_000));
    this.drafts.set(key, empty ? undefined : draft, heavy ? 1000 : 0);
  }

  add(key: string, draft: Partial<Draft>): void {
    this.edit(key, { kind: "add", draft });
  }

  /** Takes what was sent out of the draft. */
  settle(key: string, draft: Draft): void {
    this.dropDoubt(key);
    this.edit(key, { kind: "sent", draft });
  }

  /** Before a draft is submitted. If the window closes before the reply comes, it is in doubt. */
  depart(sessionId: string, draft: Draft, key: string): void {
    this.underWay.set(sessionId, { draft, earlier: this.unconfirmed.get(sessionId) });
    this.unconfirmed.set(sessionId, { key, draft });
  }

  /** After a draft was submitted. One that may have arrived is settled once its key turns up. */
  conclude(sessionId: string, draft: Draft, { status, key }: Result): void {
    const sending = this.underWay.get(sessionId);
    if (sending?.draft === draft) {
      this.underWay.delete(sessionId);
      this.unconfirmed.set(sessionId, sending.earlier);
    }
    if (status === "admitted") return this.settle(sessionId, draft);
    if (key) this.unconfirmed.set(sessionId, { key, draft });
    this.confirm(sessionId);
  }

  /** The same, for words that were not in the composer. Unless admitted, they are put there. */
  concludeLoose(sessionId: string, draft: Draft, result: Result): void {
    if (result.status !== "admitted") this.add(sessionId, draft);
    else if (this.get(sessionId).text !== draft.text) return;
    this.conclude(sessionId, draft, result);
  }

  dropDoubt(sessionId: string): void {
    this.unconfirmed.set(sessionId, undefined);
  }

  isInDoubt(sessionId: string): boolean {
    return !this.underWay.has(sessionId) && this.unconfirmed.get(sessionId) !== undefined;
  }

  entries(requestId: string): Entries | undefined {
    return this.forms.get(requestId)?.entries;
  }

  saveEntries(request: Request, entries: Entries | undefined): void {
    const rootId = this.store.rootId(request.sessionId);
    const typed = typedText(request, entries ?? {});
    this.forms.set(request.id, entries && { rootId, entries, typed });
    this.noteRequest(request, rootId, entries && typed);
    this.rescueForms(rootId);
  }

  /** For keys that were on their way from the panel when their request went. */
  saveLateEntries(requestId: string, entries: Entries): void {
    const form = this.recent.get(requestId);
    if (form?.typed === undefined) return;
    const text = typedText(form.request, entries);
    this.edit(form.rootId, { kind: "add", draft: { text }, amends: form.typed });
    form.typed = text;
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

  private edit(key: string, edit: DraftEdit): void {
    this.save(key, editDraft(this.get(key), edit));
    this.listeners.tell(key, edit);
  }

  private noteRequest(request: Request, rootId: string, typed: string | undefined): void {
    this.recent.set(request.id, { request, rootId, typed });
    const [oldest] = this.recent.keys();
    if (oldest && this.recent.size > recentRequests) this.recent.delete(oldest);
  }

  private confirm(sessionId: string): void {
    const doubt = this.isInDoubt(sessionId) && this.unconfirmed.get(sessionId);
    const record = this.store.get(sessionId);
    if (doubt && record && hasArrived(record, doubt.key)) this.settle(sessionId, doubt.draft);
  }

  /** Words typed into a request that has gone without them move to the composer. */
  private rescueForms(rootId: string): void {
    for (const id of this.forms.ids()) {
      const form = this.forms.get(id);
      if (form?.rootId !== rootId || !this.store.get(rootId)?.outlined) continue;
      if (this.store.family(rootId).some(({ requests }) => requests.get(id))) continue;
      this.forms.set(id, undefined);
      if (form.typed) this.add(rootId, { text: form.typed });
    }
  }
}
