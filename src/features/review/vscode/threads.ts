import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import { oneLine, plural } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { truncateMiddle } from "../../../platform/opencode/data/sizes";
import { distinctTitleOf } from "../../../sessions/candidates";
import type { SessionServices } from "../../../sessions/services";
import type { Comment } from "../comments";
import type { ReviewServices } from "../services";
import { describeDocument } from "./review-content-provider";
import { isReviewTab } from "./review-scheme";
import type { Reviews } from "./reviews";

type Services = Pick<SessionServices, "store"> & Pick<ReviewServices, "comments">;

/** A comment as the editor holds it, and hands it to a command. */
export class ReviewComment implements vscode.Comment {
  readonly author = { name: "You" };
  label = "not sent";
  mode = vscode.CommentMode.Preview;

  constructor(
    readonly id: string,
    readonly sessionId: string,
    public body: string,
  ) {}
}

/** Shows the unsent review comments in the editor, one thread each, and takes new ones. */
export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController("agency", "Agency Review");
  private readonly status = vscode.window.createStatusBarItem("agency.comments");
  private readonly shown = new Map<
    string,
    { thread: vscode.CommentThread; shownComment: ReviewComment }
  >();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly services: Services,
    private readonly reviews: Reviews,
  ) {
    this.controller.options = { placeHolder: "Tell the agent what to change here" };
    this.status.name = "Agency Review Comments";
    this.status.command = "agency.sendComments";
    this.subscriptions = vscode.Disposable.from(
      this.controller,
      this.status,
      services.comments.onChange(() => this.draw()),
      reviews.onOpen(() => this.offerRanges()),
      vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
        if ([...opened, ...closed].some(isReviewTab)) this.offerRanges();
      }),
    );
    this.offerRanges();
    this.draw();
  }

  /** Stores the comment that was typed in a new thread. Resolves to the session that it is for. */
  async add({ thread, text }: vscode.CommentReply): Promise<string> {
    const sessionId = await this.addAt(thread.uri, thread.range, text);
    thread.dispose();
    return sessionId;
  }

  async addAt(uri: vscode.Uri, range: vscode.Range | undefined, text: string): Promise<string> {
    const sessionId = this.sessionOf(uri);
    if (!sessionId)
      throw blocked("This file's review is closed. Open it again, then add the comment.");
    const { path, old, note } = describeDocument(uri);
    const place = await placeIn(uri, note ? undefined : range);
    this.services.comments.add({
      sessionId,
      uri: uri.toString(),
      path,
      root: this.reviews.opened.showing(uri)?.root,
      old,
      ...place,
      text,
    });
    return sessionId;
  }

  sessionOfThread({ comments: [first] }: vscode.CommentThread): string | undefined {
    return first instanceof ReviewComment ? first.sessionId : undefined;
  }

  edit(shownComment: ReviewComment): void {
    shownComment.mode = vscode.CommentMode.Editing;
    this.draw();
  }

  /** The editor has put the edited text in `body`. Without `save`, the stored text is shown again. */
  finishEditing(shownComment: ReviewComment, save: boolean): void {
    shownComment.mode = vscode.CommentMode.Preview;
    const text = save && shownComment.body.trim() ? shownComment.body : undefined;
    this.services.comments.update(shownComment.id, text ? { text, sentAs: undefined } : {});
  }

  /**
   * A file can change after a comment was written, so each comment's line numbers are updated
   * first.
   */
  async prepareToSend(sessionId: string): Promise<void> {
    const { comments } = this.services;
    for (const comment of comments.list(sessionId)) {
      if (this.shown.get(comment.id)?.shownComment.mode === vscode.CommentMode.Editing) {
        throw blocked("A comment is still being edited. Save it or cancel, then send.");
      }
      const shift = await shiftOf(comment);
      if (shift)
        comments.update(comment.id, {
          line: comment.line + shift,
          endLine: comment.endLine + shift,
        });
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** A file that has unsent comments can get more of them, even after its review is closed. */
  sessionOf(uri: vscode.Uri): string | undefined {
    const commented = () => this.services.comments.list().find((it) => it.uri === uri.toString());
    return this.reviews.opened.showing(uri)?.sessionId ?? commented()?.sessionId;
  }

  /** Setting the provider makes the editor ask it again. */
  private offerRanges(): void {
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        this.sessionOf(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
  }

  private draw(): void {
    const comments = this.services.comments.list();
    for (const [id, { thread }] of this.shown) {
      if (comments.some((comment) => comment.id === id)) continue;
      thread.dispose();
      this.shown.delete(id);
    }
    for (const comment of comments) {
      const { thread, shownComment } = this.shown.get(comment.id) ?? this.open(comment);
      if (shownComment.mode === vscode.CommentMode.Preview) shownComment.body = comment.text;
      shownComment.label = comment.sentAs ? "may have been sent" : "not sent";
      thread.comments = [shownComment];
    }
    const text = `Send ${plural(comments.length, "review comment")}`;
    this.status.text = `$(comment-discussion) ${text}`;
    this.status.accessibilityInformation = { label: text };
    if (comments.length > 0) this.status.show();
    else this.status.hide();
    void vscode.commands.executeCommand("setContext", "agency.hasComments", comments.length > 0);
  }

  private open({ id, sessionId, uri, line, endLine, text }: Comment) {
    const range = new vscode.Range(Math.max(0, line - 1), 0, Math.max(0, endLine - 1), 0);
    const shownComment = new ReviewComment(id, sessionId, text);
    // The Comments view drops a file whose threads are all empty, and never lists that file again.
    const thread = this.controller.createCommentThread(vscode.Uri.parse(uri), range, [
      shownComment,
    ]);
    const session = this.services.store.get(sessionId)?.session;
    thread.label = `For ${session ? oneLine(distinctTitleOf(session), 50) : "the agent"}`;
    thread.canReply = false;
    thread.contextValue = "kept";
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    const shown = { thread, shownComment };
    this.shown.set(id, shown);
    return shown;
  }
}

async function placeIn(uri: vscode.Uri, range: vscode.Range | undefined) {
  if (!range) return { line: 0, endLine: 0, quote: "" };
  const document = await vscode.workspace.openTextDocument(uri);
  const lines = new vscode.Range(range.start.line, 0, range.end.line, Number.MAX_SAFE_INTEGER);
  const quote = truncateMiddle(document.getText(lines).replaceAll("\r\n", "\n"));
  return { line: range.start.line + 1, endLine: range.end.line + 1, quote };
}

/** By how many lines the quoted text has moved on disk: to its nearest occurrence, if it has one. */
async function shiftOf({ path, old, line, quote }: Comment): Promise<number> {
  if (old || !quote.trim()) return 0;
  const lines = (await readFile(path, "utf8").catch(() => "")).split(/\r?\n/);
  const quoted = quote.split("\n");
  const shifts = lines.flatMap((_, index) =>
    quoted.every((text, offset) => lines[index + offset] === text) ? [index + 1 - line] : [],
  );
  return shifts.sort((a, b) => Math.abs(a) - Math.abs(b))[0] ?? 0;
}
