import * as z from "zod/mini";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import {
  typedText,
  unsentText,
  type Reply,
  type Request,
} from "../../platform/opencode/data/request";
import type { Result } from "../result";
import type { Store } from "../store/store";
import { entriesSchema, type Entries } from "./draft";
import type { DraftEdit } from "./draft-edit";

const recentRequests = 50;

/** `typed` has the words that move to the composer if the request goes. */
const formSchema = z.object({ rootId: z.string(), entries: entriesSchema, typed: z.string() });

/** A keystroke can arrive after its request has gone, so requests are remembered for a while. */
interface Recent {
  readonly request: Request;
  readonly rootId: string;
  /** The words that this window last stored, or that were already stored when the request came. */
  typed: string;
  /** The words that have moved to the composer. */
  moved?: string;
  /** This window has replied, or is replying. */
  replied?: boolean;
}

/** Half-filled answers, by request. Words that no reply carries end up in the root's composer. */
export class FormDrafts {
  private readonly forms: StoredTable<z.infer<typeof formSchema>>;
  private readonly recent = new Map<string, Recent>();

  constructor(
    storage: Storage,
    private readonly store: Store,
    private readonly editDraft: (key: string, edit: DraftEdit) => void,
  ) {
    this.forms = new StoredTable(storage, "agency.forms", formSchema);
    store.onDidChangeRequests(({ sessionId }) => {
      for (const request of store.get(sessionId)?.requests.values() ?? []) this.note(request);
    });
    store.onDidChangeSession(({ rootId }) => this.moveOrphansToComposer(rootId));
  }

  entries(requestId: string): Entries | undefined {
    return this.forms.get(requestId)?.entries;
  }

  /** With no entries, the form is forgotten. */
  save(request: Request, entries: Entries | undefined): void {
    const recent = this.note(request);
    const typed = typedText(request, entries ?? {});
    this.forms.refresh(request.id);
    const stored = this.forms.get(request.id)?.typed ?? "";
    // A field has room for one answer, so words that another window typed there move to the composer.
    if (!recent.replied && stored !== recent.typed && !typed.includes(stored))
      this.editDraft(recent.rootId, { kind: "add", draft: { text: stored }, amends: stored });
    recent.replied = entries === undefined;
    this.write(recent, entries, typed);
  }

  /** For keystrokes that arrive from the panel after their request has gone. */
  saveLate(requestId: string, entries: Entries): void {
    const recent = this.recent.get(requestId);
    if (recent && !recent.replied) this.save(recent.request, entries);
  }

  /** The form stays stored until its request has gone, so a reload or a failure loses nothing. */
  async reply(request: Request, reply: Reply, send: () => Promise<Result>): Promise<Result> {
    const recent = this.note(request);
    const reason = reply.kind === "reject" && reply.reason;
    const entries = { ...this.entries(request.id), ...(reason && { reason }) };
    // The event that removes the request can come before the reply does.
    recent.replied = true;
    this.write(recent, entries, unsentText(request, entries, reply));
    const result = await send();
    if (result.status !== "done") this.save(request, this.entries(request.id) ?? entries);
    else if (!recent.typed) this.forms.set(request.id, undefined);
    return result;
  }

  private write(recent: Recent, entries: Entries | undefined, typed: string): void {
    const { request, rootId } = recent;
    recent.typed = typed;
    this.forms.set(request.id, entries && { rootId, entries, typed });
    this.moveOrphansToComposer(rootId);
  }

  private note(request: Request): Recent {
    const recent = this.recent.get(request.id) ?? {
      request,
      rootId: this.store.rootId(request.sessionId),
      typed: this.forms.get(request.id)?.typed ?? "",
    };
    this.recent.set(request.id, recent);
    const [oldest] = this.recent.keys();
    if (oldest && this.recent.size > recentRequests) this.recent.delete(oldest);
    return recent;
  }

  private moveOrphansToComposer(rootId: string): void {
    const root = this.store.get(rootId);
    const knowsRequests = root?.outlineComplete && !root.session.unreachable;
    if (!knowsRequests && !this.store.isDeleted(rootId)) return;
    for (const id of this.forms.ids()) {
      const form = this.forms.get(id);
      if (form?.rootId !== rootId) continue;
      if (this.store.family(rootId).some(({ requests }) => requests.get(id))) continue;
      const recent = this.recent.get(id);
      if (form.typed) {
        // Every window on the workspace may do this, and the words must arrive once.
        const amends = recent?.moved ?? form.typed;
        this.editDraft(rootId, { kind: "add", draft: { text: form.typed }, amends });
        if (recent) recent.moved = form.typed;
      }
      this.forms.set(id, undefined);
    }
  }
}
