import { hash, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import * as z from "zod/mini";
import { Emitter } from "../../base/emitter";
import { withLockIn } from "../../base/files/lock";
import { realPath } from "../../base/files/paths";
import { plural } from "../../base/format";
import { SingleFlight } from "../../base/single-flight";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import { hasArrived } from "../../sessions/admission/arrival";
import type { Result } from "../../sessions/result";
import type { SessionActions } from "../../sessions/session-actions";
import type { Store } from "../../sessions/store/store";
import { findQuote } from "./quoted-lines";

const commentSchema = z.object({
  sessionId: z.string(),
  /** The document in which the comment is shown. */
  uri: z.string(),
  path: z.string(),
  /** The top of the review's checkout. The agent is given the path from there. */
  root: z.optional(z.string()),
  /** The comment is on the file as it was before the changes. */
  old: z.boolean(),
  /** Counted from 1. Both are 0 for a comment on the whole file. */
  line: z.number(),
  endLine: z.number(),
  /** Those lines, as the user saw them. */
  quote: z.string(),
  /** See `landmarksOf`. */
  landmarks: z.optional(z.array(z.string())),
  text: z.string(),
  /** The key of an unconfirmed prompt that includes this comment. */
  sentAs: z.optional(z.string()),
});
type Row = z.infer<typeof commentSchema>;
export type Comment = Row & { readonly id: string };

/** Review comments, from when they are written until the agent is known to have them. */
export class Comments {
  private readonly table: StoredTable<Row>;
  private readonly changed = new Emitter();
  private readonly sending = new SingleFlight<Result>();

  readonly onChange = this.changed.event;

  constructor(
    storage: Storage,
    private readonly store: Store,
    private readonly sessionActions: SessionActions,
    private readonly lockFolder: string,
  ) {
    this.table = new StoredTable(storage, "agency.comments", commentSchema);
    this.table.onChange(() => this.changed.fire());
    store.watchSessions(({ sessionId }) => this.confirm(sessionId), { otherProjects: true });
  }

  /** Sorted by file, and then by line. */
  list(sessionId?: string): Comment[] {
    return this.table
      .ids()
      .flatMap((id) => {
        const row = this.table.get(id);
        return row && (sessionId ?? row.sessionId) === row.sessionId ? [{ ...row, id }] : [];
      })
      .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  }

  add(comment: Row): void {
    this.table.set(randomUUID(), comment);
    this.changed.fire();
  }

  update(id: string, change: Partial<Row>): void {
    const row = this.table.get(id);
    if (row) this.table.set(id, { ...row, ...change });
    this.changed.fire();
  }

  remove(comments: readonly { id: string }[]): void {
    for (const { id } of comments) this.table.set(id, undefined);
    if (comments.length > 0) this.changed.fire();
  }

  /**
   * Sends all of a session's comments as one prompt. A second call meanwhile gets the first call's
   * result.
   */
  send(sessionId: string): Promise<Result> {
    return this.sending.run(sessionId, async () => {
      if (this.list(sessionId).length > 0)
        return withLockIn(this.lockFolder, `comments-${sessionId}`, () => this.deliver(sessionId));
      const message = 'There are no comments to send. "Review Changes" lets you add some.';
      return { status: "blocked", sessionId, message };
    });
  }

  async prompt(sessionId: string, comments = this.list(sessionId)): Promise<string> {
    const root = comments.find((it) => it.root)?.root;
    const directory = this.store.get(sessionId)?.session.directory ?? "";
    const where = root && root !== realPath(directory) ? ` Paths are relative to ${root}.` : "";
    const entries = await Promise.all(comments.map((comment) => formatComment(comment, root)));
    return [
      `I reviewed your changes and have ${plural(comments.length, "comment")}. Address each one.${where}`,
      ...entries.map((entry, index) => `${index + 1}. ${entry}`),
    ].join("\n\n");
  }

  private async deliver(sessionId: string): Promise<Result> {
    const sent = this.list(sessionId);
    if (sent.length === 0)
      return { status: "admitted", sessionId, message: "Another window has sent these comments." };
    const text = await this.prompt(sessionId, sent);
    // For a window that closes between sending the comments and removing them.
    const sharedKey = `review:${hash("sha256", JSON.stringify(sent.map((it) => [it.id, it.text])))}`;
    const result = await this.sessionActions.send({ sessionId, text, origin: "review", sharedKey });
    // A comment that was edited meanwhile stays, since its new text has not been sent.
    const same = sent.filter(({ id, text }) => this.table.get(id)?.text === text);
    if (result.status === "admitted") {
      this.remove(same);
      return result;
    }
    for (const { id } of result.key ? same : []) this.update(id, { sentAs: result.key });
    this.confirm(sessionId);
    return { ...result, message: `${result.message} Your comments are kept.` };
  }

  private confirm(sessionId: string): void {
    const record = this.store.get(sessionId);
    this.remove(
      this.list(sessionId).filter(({ sentAs }) => sentAs && record && hasArrived(record, sentAs)),
    );
  }
}

/** Gives the lines as they are on disk now, since that is where the agent will look. */
async function formatComment(comment: Comment, root: string | undefined): Promise<string> {
  const { old, text } = comment;
  const path = root ? relative(root, comment.path) : comment.path;
  if (comment.line === 0) return `${path}\n${text}`;
  const bytes = old ? undefined : await readFile(comment.path).catch(() => undefined);
  const found = bytes && findQuote(new TextDecoder().decode(bytes), comment);
  const { line, endLine } = found ?? comment;
  const lines = endLine > line ? `${line}-${endLine}` : line;
  const when = old ? "before your changes" : "when I read it; it may have changed or moved since";
  return `${path}:${lines}${found ? "" : ` (as it was ${when})`}\n${quoteAndText(comment)}`;
}

export function quoteAndText({ quote, text }: Comment): string {
  return `${quote.trim() ? quote.replace(/^/gm, "> ") : "(blank)"}\n${text}`;
}
