import { basename, resolve } from "node:path";
import * as vscode from "vscode";
import * as z from "zod/mini";
import { oneLine } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { cancelled, type Result } from "../../../sessions/result";
import { nonEmpty, whyAsked } from "../../../shell/commands/arguments";
import { commandsWith } from "../../../shell/commands/command";
import type { MenuItem } from "../../../shell/commands/menus";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { report } from "../../../shell/dialogs/report";
import { FileRow, type FilesView } from "./files-view";
import { tabsOf, type Review, type ReviewFile } from "./opened-reviews";
import { withBothSides } from "./review-content-provider";
import { coversSession, type Reviews } from "./reviews";
import type { UndoDialogs } from "./undo-dialogs";

export interface Context {
  readonly reviews: Reviews;
  readonly filesView: FilesView;
  readonly undoDialogs: UndoDialogs;
}

const noReview = () => blocked('No review is open. Run "Review Changes".');

/** The row that was clicked, the file that was clicked in or has the cursor, or one that is picked. */
async function whichFile(
  { reviews, filesView }: Context,
  clicked: unknown,
  title: string,
): Promise<FileRow | undefined> {
  if (clicked instanceof FileRow) return clicked;
  // `null` is a click on a row that was being redrawn, and then no file is obvious.
  const focused = clicked === undefined ? vscode.window.activeTextEditor?.document.uri : undefined;
  const uri = clicked instanceof vscode.Uri ? clicked : focused;
  const rows = await filesView.rowsOf(
    (uri && reviews.opened.showing(uri)) ?? reviews.opened.list()[0],
  );
  if (rows.length === 0) throw noReview();
  const shown = uri && rows.find(({ file }) => [file.before, file.after].includes(uri.toString()));
  if (shown) return shown;
  const items = rows.map((row) => ({
    row,
    label: noIcons(oneLine(row.name)),
    description: row.viewed ? "viewed" : "",
  }));
  const options = { title, placeHolder: whyAsked(clicked) };
  return (await pickOne(items, options))?.row;
}

function revert(
  { undoDialogs }: Context,
  { sessionId, source }: Pick<Review, "sessionId" | "source">,
  { path, oldPath }: Pick<ReviewFile, "path" | "oldPath">,
): Promise<Result> {
  if (source?.others) throw blocked("The session did not make this change. Use Git to revert it.");
  const { checkout, turn } = source ?? {};
  return undoDialogs.revert({
    sessionId,
    checkout,
    turn,
    paths: oldPath ? [path, oldPath] : [path],
  });
}

async function revertNamed(context: Context, id: string, name: string): Promise<Result> {
  const review = await context.reviews.wholeOf(id);
  const { root, changes } = await context.reviews.contentOf(review.source, review.sessionId);
  const change = changes.find(({ path }) => path === resolve(root, name));
  if (!change) throw blocked(`${name} is not among the session's changes. See "Review Changes".`);
  return revert(context, review, change);
}

const inDiff = (group: string): MenuItem => ({
  menu: "editor/context",
  group,
  when: "agency.reviewState =~ /active/",
});
const onRevertible = (group: string): MenuItem => ({
  menu: "view/item/context",
  group,
  when: "view == agency.review && viewItem =~ /revertible/",
});

const command = commandsWith<Context>();

export const fileCommands = [
  command({
    id: "agency.revertFile",
    title: "Revert File…",
    description: "Takes one file's change out of a review, and keeps a copy.",
    mayAsk: true,
    icon: "discard",
    palette: "agency.reviewState =~ /open/",
    menus: [onRevertible("inline"), onRevertible("1_review"), inDiff("0_review@2")],
    argument: z.strictObject({ sessionId: nonEmpty, path: nonEmpty }),
    async run(context, { argument, clicked }) {
      if (argument) return revertNamed(context, argument.sessionId, argument.path);
      const row = await whichFile(context, clicked, "Revert File");
      return row ? revert(context, row.review, row.file) : cancelled;
    },
  }),
  command({
    id: "agency.toggleFileViewed",
    title: "Toggle File Viewed",
    description: "Marks a file of the review as viewed, or takes the mark off.",
    palette: "agency.reviewState =~ /open/",
    menus: [inDiff("0_review@1")],
    async run(context, { clicked }) {
      const row = await whichFile(context, clicked, "Toggle File Viewed");
      return row ? context.filesView.mark(row, !row.viewed) : cancelled;
    },
  }),
  command({
    id: "agency.reviewAnotherPart",
    title: "Review Another Part…",
    description: "Opens another part of a review that has too many files to open at once.",
    icon: "layers",
    palette: "agency.reviewState =~ /part/",
    menus: [
      {
        menu: "view/title",
        group: "navigation",
        when: "view == agency.review && agency.reviewState =~ /part/",
      },
    ],
    run: async ({ reviews }) => report(await reviews.otherPart()),
  }),
  command({
    id: "agency.toggleNewChanges",
    title: "Toggle Changes Since Last Look",
    description: "Switches the review between all the changes and those since your last look.",
    icon: "history",
    palette: "agency.reviewState =~ /whole/",
    menus: [
      {
        menu: "view/title",
        group: "navigation",
        when: "view == agency.review && agency.reviewState =~ /whole/",
      },
      {
        menu: "editor/title",
        group: "navigation",
        when: "activeEditor == multiDiffEditor && agency.reviewState =~ /whole/",
      },
    ],
    async run({ reviews }) {
      const { sessionId, source } = reviews.opened.list().find(coversSession) ?? {};
      if (!sessionId) throw noReview();
      return report(
        await (source?.since ? reviews.ofSession(sessionId) : reviews.ofNewChanges(sessionId)),
      );
    },
  }),
  command({
    id: "agency.openReviewFile",
    description: "Opens one file of a review in a diff of its own.",
    async run(context, { clicked }) {
      const row = await whichFile(context, clicked ?? null, "Open File");
      if (!row) return cancelled;
      const { before, after, path } = row.file;
      const [left, right] = [before, after].map((uri) => (uri ? vscode.Uri.parse(uri) : undefined));
      await vscode.commands.executeCommand(
        "vscode.diff",
        ...withBothSides([vscode.Uri.file(path), left, right]).slice(1),
        `${basename(path)} (${row.review.title})`,
        { viewColumn: tabsOf(row.review.title)[0]?.group.viewColumn, preserveFocus: true },
      );
      return undefined;
    },
  }),
];
