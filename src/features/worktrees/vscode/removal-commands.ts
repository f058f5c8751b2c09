import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { isWithin } from "../../../base/files/paths";
import { joinPresent, oneLine, plural } from "../../../base/format";
import { nameSome } from "../../../base/list-names";
import type { RemovalPlan } from "../../../platform/git/remove-worktree";
import type { Worktree } from "../../../platform/git/worktrees";
import { distinctTitle, distinctTitleOf } from "../../../sessions/candidates";
import { describeGone, nameBase } from "../../../sessions/gone-worktrees";
import { attempt, type Result } from "../../../sessions/result";
import { onSessionRow } from "../../../shell/commands/menus";
import { sessionCommandsWith, type Invocation } from "../../../shell/commands/session-command";
import { noLinks } from "../../../shell/dialogs/escape-markup";
import { confirm, notify, report, withStatus, type Buttons } from "../../../shell/dialogs/report";
import { refuseIfUnsaved } from "../../../shell/editor/unsaved";
import { confirmCommands } from "./confirm-commands";
import { mayBeInWorktree, worktreeOf, type Context } from "./session-worktree";

function otherFiles({ ignored, dependencies }: RemovalPlan) {
  return [
    ignored.length > 0 && `Ignored files move to a folder beside it: ${nameSome(ignored)}`,
    dependencies.length > 0 && `Dependencies are deleted, and not kept: ${nameSome(dependencies)}`,
  ];
}

/** Names the other sessions that lose the worktree, such as forks. */
function otherSessions({ summaries }: Context, sessionId: string, { folder }: Worktree) {
  const names = summaries
    .all()
    .filter(({ id, directory }) => id !== sessionId && isWithin(folder, directory))
    .map((summary) => `“${oneLine(distinctTitle(summary), 60)}”`);
  return names.length > 0 && `It also has the work of ${nameSome(names)}.`;
}

function removeDialog({ folder, branch }: Worktree, { uncommitted }: RemovalPlan) {
  return {
    question: `Remove the worktree ${folder}?`,
    lines: [
      branch ? `The branch ${branch} stays.` : "Its commits get a new branch, which stays.",
      uncommitted.length > 0 &&
        `Changes to ${plural(uncommitted.length, "file")} are committed to it first.`,
    ],
    button: uncommitted.length > 0 ? "Commit and Remove" : "Remove",
  };
}

function discardDialog({ folder, branch, base }: Worktree, plan: RemovalPlan) {
  const { commits, uncommitted, isInBase, deletesBranch } = plan;
  const work = joinPresent(
    [
      commits > 0 && plural(commits, "commit"),
      uncommitted.length > 0 && `uncommitted changes to ${plural(uncommitted.length, "file")}`,
    ],
    " and ",
  );
  return {
    question: `${isInBase ? "Clean up" : "Discard"} the worktree ${folder}?`,
    lines: [
      deletesBranch
        ? `The folder and the branch ${branch} are deleted.`
        : `The folder is deleted.${branch ? ` The branch ${branch} stays, because other work may use it.` : ""}`,
      isInBase
        ? `All its work is already in ${nameBase(base)}.`
        : `Git keeps a copy of its ${work}, which Restore Worktree brings back.`,
    ],
    button: isInBase ? "Clean Up" : "Discard",
  };
}

/** The sessions for which a dialog, or the removal that it confirmed, is under way. */
const asking = new Set<string>();

/** A double click must not queue a second dialog. */
async function askOnce(sessionId: string, job: () => Promise<Result>): Promise<Result> {
  if (asking.has(sessionId)) return { status: "cancelled", sessionId };
  asking.add(sessionId);
  return job().finally(() => asking.delete(sessionId));
}

async function takeAway(
  context: Context,
  sessionId: string,
  kind: "remove" | "discard",
  asks: boolean,
): Promise<Result> {
  const { removals, deletionGuards } = context;
  const worktree = await worktreeOf(context, sessionId);
  const folders = [worktree.folder];
  refuseIfUnsaved(folders);
  const unsent = await deletionGuards.check({ folders });
  if (asks) {
    const plan = await removals.plan(worktree, kind);
    const { question, lines, button } = (kind === "remove" ? removeDialog : discardDialog)(
      worktree,
      plan,
    );
    const owner = `It belongs to “${oneLine(distinctTitleOf(await context.sessionActions.load(sessionId)), 60)}”.`;
    const detail = joinPresent(
      [
        owner,
        otherSessions(context, sessionId, worktree),
        ...lines,
        ...otherFiles(plan),
        unsent.warning,
      ],
      "\n\n",
    );
    if (!(await confirm(question, detail, [button]))) return { status: "cancelled", sessionId };
    // Now, since a running app can hold the folder or write to it again.
    await (await context.runTerminals.guard(folders)).rescue();
  }
  const message = await withStatus("Removing the worktree", () => removals[kind](worktree));
  await unsent.rescue();
  return { status: "done", sessionId, message, remedy: "restore-worktree" };
}

/** For one dialog about several worktrees: what discarding this one does, and the way to do it. */
export async function prepareDiscard(context: Context, sessionId: string) {
  const worktree = await worktreeOf(context, sessionId);
  const folders = [worktree.folder];
  refuseIfUnsaved(folders);
  const { warning } = await context.deletionGuards.check({ folders });
  const plan = await context.removals.plan(worktree, "discard");
  const { lines } = discardDialog(worktree, plan);
  return {
    detail: joinPresent(
      [lines.join(" "), otherSessions(context, sessionId, worktree), ...otherFiles(plan), warning],
      "\n",
    ),
    run: () =>
      askOnce(sessionId, async () => {
        await (await context.runTerminals.guard(folders)).rescue();
        return takeAway(context, sessionId, "discard", false);
      }),
  };
}

async function discard(context: Context, sessionId: string, how: Invocation): Promise<Result> {
  const { directory } = await context.sessionActions.load(sessionId);
  const gone = await context.goneWorktrees.find(directory);
  if (gone?.record && gone.record.how !== "removed")
    return { status: "done", sessionId, message: describeGone(gone) };
  const job = () => takeAway(context, sessionId, "discard", how.byUser);
  return how.byUser ? askOnce(sessionId, job) : job();
}

function withCancel<T>(
  title: string,
  job: (signal: AbortSignal, onStep: (step: string) => void) => Promise<T>,
): Thenable<T> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    return job(cancel.signal, (step) => progress.report({ message: noLinks(step) }));
  });
}

async function restore(context: Context, sessionId: string, how: Invocation): Promise<Result> {
  const { removals, sessionActions, projectCommands, worktreeSetup } = context;
  const { directory } = await sessionActions.load(sessionId);
  async function setUp(): Promise<void> {
    if (!(await confirmCommands(projectCommands, ["setup"]))) return;
    report(
      await withCancel("Setting up the worktree", (signal, onStep) =>
        attempt(sessionId, () => worktreeSetup.run(directory, signal, onStep)),
      ),
    );
  }
  let warningButtons: Buttons | undefined;
  const message = await withCancel("Restoring and setting up the worktree", (signal, onStep) =>
    removals.restore(directory, {
      signal,
      onStep,
      onWarning: (isSetUp) => (warningButtons = isSetUp ? {} : { "Run Setup": setUp }),
    }),
  );
  if (!warningButtons || !how.byUser) return { status: "done", sessionId, message };
  notify("warning", message, warningButtons);
  return { status: "done", sessionId };
}

const sessionCommand = sessionCommandsWith<Context>();

export const removalCommands = [
  sessionCommand({
    id: "agency.removeWorktree",
    title: "Remove Worktree…",
    description: "Removes a session's worktree, and keeps its work.",
    mayAsk: true,
    palette: "agency.hasSessions",
    menus: [onSessionRow("worktree", "3_remove@0")],
    filter: mayBeInWorktree,
    run: (context, sessionId) =>
      askOnce(sessionId, () => takeAway(context, sessionId, "remove", true)),
  }),
  sessionCommand({
    id: "agency.discardWorktree",
    title: "Discard Worktree…",
    description: "Deletes a session's worktree and its branch, so that they can be restored.",
    palette: "agency.hasSessions",
    menus: [onSessionRow("worktree", "3_remove@0")],
    filter: mayBeInWorktree,
    run: discard,
  }),
  sessionCommand({
    id: "agency.restoreWorktree",
    title: "Restore Worktree",
    description: "Brings back a worktree that was discarded or removed.",
    palette: "agency.hasSessions",
    menus: [onSessionRow("restorable", "1_act@0")],
    filter: ({ directory }, { goneWorktrees, removals }) =>
      Boolean(goneWorktrees.known(directory)) ||
      removals.isIncomplete(directory) ||
      !existsSync(directory),
    run: restore,
  }),
];
