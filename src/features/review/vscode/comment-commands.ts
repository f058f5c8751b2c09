import { basename } from "node:path";
import * as vscode from "vscode";
import { oneLine, plural } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { distinctTitleOf } from "../../../sessions/candidates";
import { cancelled, succeeded, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { sessionArgument, isCommentThread } from "../../../shell/commands/arguments";
import { commandsWith, type CommandInput } from "../../../shell/commands/command";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { confirm, copyButton, report } from "../../../shell/dialogs/report";
import { askText } from "../../../shell/dialogs/text-box";
import type { Shell } from "../../../shell/shell";
import type { ReviewServices } from "../services";
import { ReviewComment, type Threads } from "./threads";

export type Context = Pick<SessionServices, "store" | "drafts"> &
  Pick<Shell, "panels"> &
  Pick<ReviewServices, "comments"> & { readonly threads: Threads };

type SessionInput = CommandInput<{ sessionId: string }>;

/** The session of the thread that was clicked, the one named, the one in view, or one that has comments. */
async function whichCommentedSession(
  { comments, store, threads, panels }: Context,
  { argument, clicked }: SessionInput,
  title: string,
): Promise<string | undefined> {
  if (argument) return argument.sessionId;
  if (isCommentThread(clicked)) return threads.sessionOfThread(clicked);
  const rows = [...Map.groupBy(comments.list(), (it) => it.sessionId)].map(([id, list]) => {
    const session = store.get(id)?.session;
    const label = noIcons(session ? oneLine(distinctTitleOf(session)) : id);
    return { id, label, description: plural(list.length, "comment") };
  });
  if (rows.length === 0)
    throw blocked('There are no comments. "Review Changes" lets you add some.');
  if (rows.length === 1) return rows[0]?.id;
  const inView = rows.find(({ id }) => id === panels.focused?.rootId);
  if (inView && !panels.isFocusInDoubt) return inView.id;
  return (await pickOne(rows, { title }))?.id;
}

async function send(
  { comments, store, threads, panels }: Context,
  sessionId: string | undefined,
): Promise<Result> {
  if (sessionId === undefined) return cancelled;
  threads.prepareToSend(sessionId);
  const count = plural(comments.list(sessionId).length, "comment");
  const result = await comments.send(sessionId);
  const open = { "Open Session": () => panels.open({ sessionId }) };
  if (succeeded(result)) return report({ message: `Sent ${count}.`, ...result }, open);
  const kept = comments.list(sessionId).length > 0 ? await comments.prompt(sessionId) : undefined;
  return report(result, { ...(store.get(sessionId) && open), ...copyButton(kept) });
}

async function discard(context: Context, input: SessionInput): Promise<Result> {
  const { comments } = context;
  const sessionId = await whichCommentedSession(context, input, "Discard Review Comments");
  if (sessionId === undefined) return cancelled;
  const list = comments.list(sessionId);
  const question = `Discard ${plural(list.length, "review comment")}?`;
  const session = context.store.get(sessionId)?.session;
  const agent = session ? `The agent of “${oneLine(distinctTitleOf(session), 60)}”` : "The agent";
  if (!(await confirm(question, `${agent} has not seen them.`, ["Discard"]))) return cancelled;
  comments.remove(list);
  return { status: "done", sessionId };
}

/** The editor's own key for a new comment does nothing in a review of several files. */
async function commentAtCursor({ threads, drafts }: Context): Promise<Result> {
  const { document, selection } = vscode.window.activeTextEditor ?? {};
  if (!document || !selection || !threads.sessionOf(document.uri))
    throw blocked('Put the cursor on a line of a review first. "Review Changes" opens one.');
  const draftKey = "review comment";
  const title = `Comment on ${basename(document.uri.path)}:${selection.start.line + 1}`;
  const prompt = "Tell the agent what to change here.";
  const text = await askText(drafts, { draftKey, title, prompt, multiline: true });
  if (!text) return cancelled;
  const sessionId = await threads.addAt(document.uri, selection, text);
  drafts.save(draftKey, { text: "" });
  return { status: "done", sessionId };
}

/** What the buttons under a comment box pass. */
function isReply(value: unknown): value is vscode.CommentReply {
  return value instanceof Object && "thread" in value;
}

/** The handler of a button on a comment. */
function onComment(act: (context: Context, comment: ReviewComment) => void) {
  return (context: Context, { clicked }: CommandInput): void => {
    if (clicked instanceof ReviewComment) act(context, clicked);
  };
}

const command = commandsWith<Context>();

export const commentCommands = [
  command({
    id: "agency.sendComments",
    title: "Send Review Comments",
    description: "Sends your review comments to the session as one prompt.",
    icon: "send",
    palette: "agency.hasComments",
    menus: [
      {
        menu: "editor/title",
        group: "navigation",
        when: "agency.hasComments && activeEditor == multiDiffEditor",
      },
      {
        menu: "comments/commentThread/title",
        group: "navigation",
        when: "commentController == agency && commentThread == kept",
      },
    ],
    argument: sessionArgument,
    run: async (context, input) =>
      send(context, await whichCommentedSession(context, input, "Send Review Comments")),
  }),
  command({
    id: "agency.discardComments",
    title: "Discard Review Comments…",
    description: "Deletes a session's unsent review comments.",
    mayAsk: true,
    palette: "agency.hasComments",
    argument: sessionArgument,
    run: discard,
  }),
  command({
    id: "agency.commentAtCursor",
    title: "Add Review Comment…",
    description: "Adds a review comment on the cursor's line, or on the selected lines.",
    mayAsk: true,
    palette: "agency.hasSessions",
    run: commentAtCursor,
  }),
  command({
    id: "agency.addComment",
    title: "Add Comment",
    description: "Adds the review comment that you typed. It is a button in the comment box.",
    enablement: "!commentIsEmpty",
    palette: false,
    menus: [
      {
        menu: "comments/commentThread/context",
        group: "inline@1",
        when: "commentController == agency",
      },
    ],
    run: async ({ threads }, { clicked }) =>
      isReply(clicked) ? void (await threads.add(clicked)) : cancelled,
  }),
  command({
    id: "agency.addCommentAndSend",
    title: "Add and Send All",
    description:
      "Adds the review comment, and sends all of the session's comments. It is a button in the comment box.",
    enablement: "!commentIsEmpty",
    palette: false,
    menus: [
      {
        menu: "comments/commentThread/context",
        group: "inline@2",
        when: "commentController == agency",
      },
    ],
    run: async (context, { clicked }) =>
      isReply(clicked) ? send(context, await context.threads.add(clicked)) : cancelled,
  }),
  command({
    id: "agency.editComment",
    title: "Edit Comment",
    description: "Lets you change a review comment. It is a button on the comment.",
    icon: "edit",
    palette: false,
    menus: [
      { menu: "comments/comment/title", group: "inline@1", when: "commentController == agency" },
    ],
    run: onComment(({ threads }, comment) => threads.edit(comment)),
  }),
  command({
    id: "agency.saveComment",
    title: "Save",
    description: "Saves your change to a review comment. It is a button on the comment.",
    palette: false,
    menus: [
      { menu: "comments/comment/context", group: "inline@1", when: "commentController == agency" },
    ],
    run: onComment(({ threads }, comment) => threads.finishEditing(comment, true)),
  }),
  command({
    id: "agency.cancelCommentEdit",
    title: "Cancel",
    description: "Discards your change to a review comment. It is a button on the comment.",
    palette: false,
    menus: [
      { menu: "comments/comment/context", group: "inline@2", when: "commentController == agency" },
    ],
    run: onComment(({ threads }, comment) => threads.finishEditing(comment, false)),
  }),
  command({
    id: "agency.deleteComment",
    title: "Delete Comment",
    description: "Deletes a review comment. It is a button on the comment.",
    icon: "trash",
    palette: false,
    menus: [
      { menu: "comments/comment/title", group: "inline@2", when: "commentController == agency" },
    ],
    run: onComment(({ comments }, comment) => comments.remove([comment])),
  }),
];
