import * as z from "zod/mini";
import { Emitter } from "../../base/emitter";
import { blocked } from "../../base/problem";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import type { Message } from "../../platform/opencode/data/message";
import type { Reply, Request } from "../../platform/opencode/data/request";
import { hasArrived } from "../admission/arrival";
import { hasKey } from "../admission/find-recent";
import type { Result } from "../result";
import type { Store } from "../store/store";
import { draftSchema, type Draft, type Entries } from "./draft";
import { editDraft, emptyDraft, type DraftEdit } from "./draft-edit";
import { FormDrafts } from "./form-drafts";

const historyLength = 50;

const unconfirmedSendSchema = z.object({ key: z.string(), draft: draftSchema });
type UnconfirmedSend = z.infer<typeof unconfirmedSendSchema>;

/** The draft key of work that has no session yet. */
export function newWorkKey({ directory, target }: { directory: string; target?: string }): string {
  return target ? `new:${directory}:${target}` : `new:${directory}`;
}

/** What the user typed, by session id or `newWorkKey`, until the service is known to have it. */
export class Drafts {
  /** When the user last typed in any draft, by `performance.now()`. */
  typedAt = -Infinity;

  private readonly drafts: StoredTable<Draft>;
  private readonly unconfirmed: StoredTable<UnconfirmedSend>;
  private readonly forms: FormDrafts;
  private readonly sent: StoredTable<string[]>;
  /** The draft that is being sent to each session, and the session's unconfirmed send from before that. */
  private readonly underWay = new Map<string, { draft: Draft; earlier?: UnconfirmedSend }>();
  private readonly spent = new WeakSet<Draft>();
  private readonly changed = new Emitter<[key: string, edit: DraftEdit]>();
  private readonly moves = new Emitter<
    [key: string, sessionId: string, moved: Draft, isLaunched: boolean]
  >();
  private readonly written = new Emitter<[key: string]>();
  private readonly saved = new Emitter<[key: string]>();
  private readonly savedEntries = new Emitter();

  /** This window has changed the form of a request. */
  readonly onDidSaveEntries = this.savedEntries.event;
  /** This window has changed a draft, by typing or otherwise. */
  readonly onDidWrite = this.written.event;
  /** The user has typed in a draft, in a composer or in a box. */
  readonly onDidSave = this.saved.event;
  readonly onEdit = this.changed.event;
  /** Fires after a draft of new work is added to its session, and before it is removed from `key`. */
  readonly onMove = this.moves.event;

  constructor(
    storage: Storage,
    private readonly store: Store,
  ) {
    this.drafts = new StoredTable(storage, "agency.drafts", draftSchema);
    this.unconfirmed = new StoredTable(storage, "agency.unconfirmed", unconfirmedSendSchema);
    this.sent = new StoredTable(storage, "agency.history", z.array(z.string()));
    this.drafts.onChange((key, before = emptyDraft, draft = emptyDraft) =>
      this.changed.fire(key, { kind: "elsewhere", before, draft }),
    );
    store.onDidChangeSession(({ sessionId }) => this.confirm(sessionId));
    this.forms = new FormDrafts(storage, store, (key, edit) => this.edit(key, edit));
  }

  get(key: string): Draft {
    this.refresh(key);
    return this.drafts.get(key) ?? emptyDraft;
  }

  /** True if another window has changed the draft since this window last read it. */
  refresh(key: string): boolean {
    return this.drafts.refresh(key);
  }

  /** Records typing. It is not an edit, since the view in which the user typed already has the text. */
  save(key: string, change: Partial<Draft>): void {
    this.typedAt = performance.now();
    this.drafts.change(key, (draft = emptyDraft) => unlessEmpty({ ...draft, ...change }));
    this.written.fire(key);
    this.saved.fire(key);
  }

  /** Like `save`, but also drops a picked agent or model that `draft` does not have. */
  replace(key: string, draft: Draft): void {
    this.drafts.set(key, unlessEmpty(draft));
    this.written.fire(key);
  }

  add(
    key: string,
    draft: Partial<Draft>,
    how: { atStart?: boolean; replaces?: string } = {},
  ): void {
    this.edit(key, { kind: "add", draft, ...how });
  }

  /** Takes what was sent out of the draft. */
  removeSent(key: string, draft: Draft): void {
    // In this order, a window that is killed in between never leaves sent text in the draft without a
    // warning.
    this.edit(key, { kind: "sent", draft });
    this.forgetUnconfirmed(key);
  }

  /** Gives a draft of new work to the session that was launched from it, or that was in the launch's way. */
  move(key: string, sessionId: string, isLaunched = true): void {
    const moved = this.get(key);
    this.add(sessionId, moved);
    this.moves.fire(key, sessionId, moved, isLaunched);
    this.removeSent(key, moved);
  }

  /**
   * Call this on opening the composer of `to`, which the user asked for when the text of `from`
   * was `kept`. What they have typed since goes where it would have gone if that had opened at once.
   */
  carryTyping(from: string, to: string, kept = ""): void {
    const now = this.get(from).text;
    if (!now.startsWith(kept)) return;
    const text = now.slice(kept.length);
    if (text) this.save(to, { text: this.get(to).text + text });
    this.edit(from, { kind: "carried", kept, draft: { text, attachments: [] } });
  }

  /**
   * Call this before submitting a draft. If the window closes before the reply comes, the send is
   * unconfirmed.
   */
  beginSend(sessionId: string, draft: Draft, key: string): void {
    if (this.spent.has(draft)) throw blocked("That prompt has just been sent.");
    const { earlier } = this.underWay.get(sessionId) ?? {
      earlier: this.unconfirmed.get(sessionId),
    };
    this.underWay.set(sessionId, { draft, earlier });
    this.unconfirmed.set(sessionId, { key, draft });
  }

  /**
   * Call this after submitting a draft. An unconfirmed draft is cleared once a message with its key
   * turns up.
   */
  endSend(sessionId: string, draft: Draft, { status, key }: Result): void {
    const sending = this.underWay.get(sessionId);
    const wasUnderWay = sending?.draft === draft;
    if (wasUnderWay) this.underWay.delete(sessionId);
    if (status === "admitted") return this.removeSent(sessionId, draft);
    if (key) this.unconfirmed.set(sessionId, { key, draft });
    else if (wasUnderWay) this.unconfirmed.set(sessionId, sending.earlier);
    this.confirm(sessionId);
  }

  /**
   * Like `endSend`, for text that was not in the composer. Text that was not admitted is put in the
   * composer.
   */
  endSendOfText(sessionId: string, draft: Draft, result: Result): void {
    if (result.status !== "admitted") this.add(sessionId, draft);
    else if (this.get(sessionId).text !== draft.text) return;
    this.endSend(sessionId, draft, result);
  }

  /** Refuses a send of this very draft that is waiting behind the send that has just taken it. */
  spend(draft: Draft): void {
    this.spent.add(draft);
  }

  /** For a message that a read has found in the inbox. Its event may come only after it was taken back. */
  confirmQueued(sessionId: string, message: Message): void {
    const unconfirmed = this.isUnconfirmed(sessionId) && this.unconfirmed.get(sessionId);
    if (unconfirmed && hasKey(unconfirmed.key)(message))
      this.removeSent(sessionId, unconfirmed.draft);
  }

  forgetUnconfirmed(sessionId: string): void {
    delete this.underWay.get(sessionId)?.earlier;
    this.unconfirmed.set(sessionId, undefined);
  }

  isBeingSent(key: string): boolean {
    return this.underWay.has(key);
  }

  isUnconfirmed(sessionId: string): boolean {
    return !this.underWay.has(sessionId) && this.unconfirmed.get(sessionId) !== undefined;
  }

  entries(requestId: string): Entries | undefined {
    return this.forms.entries(requestId);
  }

  saveEntries(request: Request, entries: Entries | undefined): void {
    this.forms.save(request, entries);
    this.savedEntries.fire();
  }

  /** For keystrokes that arrive from the panel after their request has gone. */
  saveLateEntries(requestId: string, entries: Entries): void {
    this.forms.saveLate(requestId, entries);
  }

  /**
   * Runs `send`. Text in the request's form that OpenCode does not get stays in the form, or moves to
   * the composer.
   */
  whileReplying(request: Request, reply: Reply, send: () => Promise<Result>): Promise<Result> {
    return this.forms.reply(request, reply, send);
  }

  /** Prompts sent from this workspace, oldest first. */
  history(): string[] {
    this.sent.refresh("prompts");
    return this.sent.get("prompts") ?? [];
  }

  remember(text: string): void {
    if (!text.trim()) return;
    const others = this.history().filter((earlier) => earlier !== text);
    this.sent.set("prompts", [...others, text].slice(-historyLength));
  }

  private edit(key: string, edit: DraftEdit): void {
    this.replace(key, editDraft(this.get(key), edit));
    this.changed.fire(key, edit);
  }

  private confirm(sessionId: string): void {
    const unconfirmed = this.isUnconfirmed(sessionId) && this.unconfirmed.get(sessionId);
    const record = this.store.get(sessionId);
    if (unconfirmed && record && hasArrived(record, unconfirmed.key))
      this.removeSent(sessionId, unconfirmed.draft);
  }
}

function unlessEmpty(draft: Draft): Draft | undefined {
  const { text, attachments, ...picks } = draft;
  return text || attachments.length > 0 || Object.values(picks).some(Boolean) ? draft : undefined;
}
