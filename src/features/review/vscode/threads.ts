import * as vscode from "vscode";
import { joinPresent, oneLine, plural } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { distinctTitleOf } from "../../../sessions/candidates";
import type { SessionServices } from "../../../sessions/services";
import type { Comment } from "../comments";
import { findQuote } from "../quoted-lines";
import type { ReviewServices } from "../services";
import { addressOf, fileOf, placeIn, rangeOf } from "./comment-places";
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

interface Shown {
  readonly thread: vscode.CommentThread;
  readonly shownComment: ReviewComment;
  /** The Uri of the thread's document. */
  readonly address: string;
}

/** Shows the unsent review comments in the editor, one thread each, and takes new ones. */
export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController("agency", "Agency Review");
  private readonly status = vscode.window.createStatusBarItem("agency.comments");
  private readonly shown = new Map<string, Shown>();
  /** What the editor was last told of a document: whether it takes comments. */
  private readonly offered = new WeakMap<vscode.TextDocument, boolean>();
  private timer?: NodeJS.Timeout;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly services: Services,
    private readonly reviews: Reviews,
  ) {
    this.controller.options = { placeHolder: "Tell the agent what to change here" };
    this.status.name = "Agency Review Comments";
    this.status.command = "agency.sendComments";
    const follow = ({ uri }: vscode.TextDocument): void => {
      if ([...this.shown.values()].some(({ address }) => address === uri.toString()))
        this.settleSoon();
    };
    this.subscriptions = vscode.Disposable.from(
      this.controller,
      this.status,
      services.comments.onChange(() => this.draw()),
      reviews.onOpen(() => this.settleSoon()),
      vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
        if ([...opened, ...closed].some(isReviewTab)) this.settleSoon();
      }),
      vscode.workspace.onDidOpenTextDocument(follow),
      vscode.workspace.onDidChangeTextDocument(({ document }) => follow(document)),
      services.store.onDidChangeSession(({ sessionId }) => {
        for (const shown of this.shown.values())
          if (shown.shownComment.sessionId === sessionId) this.name(shown);
      }),
    );
    // The editor would lose the edit, or bring it back later without telling us.
    reviews.replaceGuards.push((uris) => {
      if ([...this.shown.values()].some((it) => isEditing(it) && uris.includes(it.address)))
        throw blocked("A comment is still being edited. Save it or cancel, then try again.");
    });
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

  /** A comment that has followed its file to a new name is sent under that name. */
  prepareToSend(sessionId: string): void {
    const { comments } = this.services;
    for (const { id, path, old } of comments.list(sessionId)) {
      if (isEditing(this.shown.get(id)))
        throw blocked("A comment is still being edited. Save it or cancel, then send.");
      const file = old ? undefined : fileOf(this.reviews.opened, sessionId, path);
      if (file && file.path !== path) comments.update(id, { path: file.path });
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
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
      provideCommentingRanges: (document) => {
        const takesComments = !!this.sessionOf(document.uri);
        this.offered.set(document, takesComments);
        this.timer?.refresh();
        return takesComments ? [new vscode.Range(0, 0, document.lineCount - 1, 0)] : [];
      },
    };
  }

  /**
   * The editor draws all its threads anew when it shows a document, and when the provider is set. If two of
   * these overlap, it shows each thread twice, and never removes the copy. So one thing is done at a time,
   * once the editor has stopped asking.
   */
  private settleSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.timer = undefined;
      if (this.reviews.isOpening) return this.settleSoon();
      const outdated = vscode.workspace.textDocuments.filter(
        (it) => this.offered.has(it) && this.offered.get(it) !== !!this.sessionOf(it.uri),
      );
      if (outdated.length === 0)
        return this.services.comments.list().forEach((it) => this.place(it));
      for (const document of outdated) this.offered.delete(document);
      this.offerRanges();
      this.settleSoon();
    }, 400);
  }

  private draw(): void {
    const comments = this.services.comments.list();
    for (const [id, { thread }] of this.shown) {
      if (comments.some((comment) => comment.id === id)) continue;
      thread.dispose();
      this.shown.delete(id);
    }
    for (const comment of comments) {
      const { thread, shownComment } = this.place(comment);
      if (shownComment.mode === vscode.CommentMode.Preview) shownComment.body = comment.text;
      thread.comments = [shownComment];
    }
    const text = `Send ${plural(comments.length, "review comment")}`;
    this.status.text = `$(comment-discussion) ${text}`;
    this.status.accessibilityInformation = { label: text };
    if (comments.length > 0) this.status.show();
    else this.status.hide();
    void vscode.commands.executeCommand("setContext", "agency.hasComments", comments.length > 0);
  }

  /** Shows the comment beside the lines that it quotes, or says that they have changed. */
  private place(comment: Comment): Shown {
    const known = this.shown.get(comment.id);
    if (known && isEditing(known)) return known;
    const address = addressOf(this.reviews.opened, comment);
    if (known?.address !== address) known?.thread.dispose();
    const shown = known?.address === address ? known : this.open(comment, address);
    const { thread, shownComment } = shown;
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === address);
    const found = document && findQuote(document.getText(), comment);
    if (found) thread.range = rangeOf(found);
    const quote = oneLine(comment.quote, 40);
    const label = joinPresent([
      comment.sentAs ? "may have been sent" : "not sent",
      document && !found && `its lines have changed${quote && ` from “${quote}”`}`,
    ]);
    if (label === shownComment.label) return shown;
    shownComment.label = label;
    thread.comments = [shownComment];
    return shown;
  }

  private open(comment: Comment, address: string): Shown {
    const shownComment = new ReviewComment(comment.id, comment.sessionId, comment.text);
    // The Comments view drops a file whose threads are all empty, and never lists that file again.
    const thread = this.controller.createCommentThread(
      vscode.Uri.parse(address),
      rangeOf(comment),
      [shownComment],
    );
    thread.canReply = false;
    thread.contextValue = "kept";
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    const shown = { thread, shownComment, address };
    this.name(shown);
    this.shown.set(comment.id, shown);
    return shown;
  }

  /** After a reload, the comments are known before their sessions are. */
  private name({ thread, shownComment }: Shown): void {
    const session = this.services.store.get(shownComment.sessionId)?.session;
    const label = `For ${session ? oneLine(distinctTitleOf(session), 50) : "the agent"}`;
    if (thread.label !== label) thread.label = label;
  }
}

function isEditing(shown: Shown | undefined): boolean {
  return shown?.shownComment.mode === vscode.CommentMode.Editing;
}
