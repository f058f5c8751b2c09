// The ways to deliver work other than landing it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { joinPresent, oneLine, plural } from "../../../base/format";
import { nameSome } from "../../../base/list-names";
import { blocked } from "../../../base/problem";
import { repositoryRoot } from "../../../platform/git/worktrees";
import { distinctTitleOf } from "../../../sessions/candidates";
import type { Result } from "../../../sessions/result";
import type { Invocation } from "../../../shell/commands/session-command";
import { confirm, notify, withStatus } from "../../../shell/dialogs/report";
import { refuseIfUnsaved } from "../../../shell/editor/unsaved";
import { messageKeyOf } from "../session-work";
import { openPullRequest, planPullRequest, type PullRequestPlan } from "../pull-request";
import { commitFiles, planSessionCommit } from "../session-commit";
import type { Context } from "./context";
import { askMessage } from "./land-dialogs";

/** Resolves to the message, which may be empty if nothing needs one, or to `undefined` if the user cancels. */
async function confirmPush(
  context: Context,
  sessionId: string,
  { branch, remote, base, commits, warnings, uncommitted, open }: PullRequestPlan,
): Promise<string | undefined> {
  const title = open ? "Commit for the open pull request" : `Pull request into ${base}`;
  const message = open && !uncommitted ? "" : await askMessage(context, sessionId, title);
  if (message === undefined) return undefined;
  const detail = [
    uncommitted && "The worktree's changes are committed first.",
    commits > 0
      ? `This publishes ${plural(commits, "commit")}.`
      : `${remote} has its commits already.`,
    open
      ? `The pull request is at ${open.address}`
      : `The title is “${oneLine(message.split("\n")[0] ?? "")}”.`,
  ];
  const question = open
    ? `Push ${branch} to ${remote}, and so add to its open pull request?`
    : `Push ${branch} to ${remote}, and open a pull request into ${base}?`;
  const text = [...warnings, joinPresent(detail, " ")].join("\n\n");
  const button = warnings.length > 0 ? "Push Anyway" : open ? "Push" : "Push and Open";
  return (await confirm(question, text, [button])) && message;
}

export async function proposeWork(context: Context, sessionId: string): Promise<Result> {
  const { sessionWork, projectCommands, drafts } = context;
  const work = await sessionWork.workOf(await sessionWork.restingRoot(sessionId));
  refuseIfUnsaved([work.worktree.folder]);
  const env = await projectCommands.environment(work.directory);
  const plan = await withStatus("Pull Request", () => planPullRequest(work, env));
  const message = plan.open?.hasAll ? "" : await confirmPush(context, sessionId, plan);
  if (message === undefined) return { status: "cancelled", sessionId };
  const address = await withStatus("Pull Request", () =>
    sessionWork.change(sessionId, (now) => openPullRequest(now, plan, message, env)),
  );
  if (message) drafts.save(messageKeyOf(sessionId), { text: "" });
  const lead = plan.open?.hasAll ? "There is nothing new to push." : plan.open && "Pushed.";
  notify("info", joinPresent([lead, `The pull request is at ${address}`], " "), {
    Open: () => vscode.env.openExternal(vscode.Uri.parse(address)),
  });
  return { status: "done", sessionId };
}

export async function commitSession(context: Context, sessionId: string): Promise<Result> {
  const { sessionWork, changes, git: gitIn, drafts, workStates } = context;
  const session = await sessionWork.restingRoot(sessionId);
  if (await changes.checkoutAt(session.directory))
    throw blocked('This session has a branch of its own. Use "Land" or open a pull request.');
  const top = await repositoryRoot(gitIn(session.directory));
  if (!top) throw blocked(`${session.directory} is not in a Git repository. Run "git init" first.`);
  const git = gitIn(top);
  const plan = async () => {
    const span = await changes.wholeSpan(session);
    const files = await planSessionCommit(git, span ? (await changes.recorded(span)).changes : []);
    refuseIfUnsaved(files.map(({ name }) => join(top, name)));
    return files;
  };
  const files = await plan();
  const title = `Commit ${plural(files.length, "file")} of “${oneLine(distinctTitleOf(session), 40)}”`;
  const message = await askMessage(context, sessionId, title);
  if (!message) return { status: "cancelled", sessionId };
  const mixed = files.filter((file) => file.mixed).map(({ name }) => name);
  const detail = `Someone else changed the same lines of ${nameSome(mixed)}. Those edits would be in the commit too.`;
  if (mixed.length > 0 && !(await confirm(`${title}?`, detail, ["Commit"])))
    return { status: "cancelled", sessionId };
  if (JSON.stringify(await plan()) !== JSON.stringify(files))
    throw blocked("The files changed meanwhile, so nothing was committed. Try again.");
  const commit = await withStatus("Commit", () => commitFiles(git, files, message));
  drafts.save(messageKeyOf(sessionId), { text: "" });
  workStates.invalidate();
  const names = nameSome(files.map(({ name }) => name));
  return { status: "done", sessionId, message: `Committed ${names} as ${commit.slice(0, 7)}.` };
}

/** Opens each conflict in the editor's merge view, or as a file with markers if that cannot be used. */
export async function resolveInEditor(
  { sessionWork, workRecords }: Context,
  sessionId: string,
  { byUser }: Invocation,
): Promise<Result> {
  const { worktree, directory } = await sessionWork.workOf(
    await sessionWork.restingRoot(sessionId),
  );
  refuseIfUnsaved([worktree.folder]);
  const { base, folder, files, twoSided } = await sessionWork.beginMerge(sessionId);
  const hasGit = await vscode.commands.executeCommand("git.openRepository", folder).then(
    () => true,
    () => false,
  );
  if (hasGit) await workRecords.update(directory, { inMergeView: true });
  const shown = files.slice(0, 10);
  if (hasGit) await vscode.commands.executeCommand("git.refresh", vscode.Uri.file(folder));
  for (const name of shown.toReversed()) {
    const uri = vscode.Uri.file(join(folder, name));
    if (hasGit && twoSided.includes(name))
      await vscode.commands.executeCommand("git.openMergeEditor", uri);
    else if (existsSync(uri.fsPath))
      await vscode.commands.executeCommand("vscode.open", uri, { preview: false });
  }
  // A notification would cover the merge view's Complete Merge button.
  const areAllInView = hasGit && files.every((it) => shown.includes(it) && twoSided.includes(it));
  if (byUser && areAllInView) return { status: "done", sessionId };
  const message = `${base} is being merged into the worktree. Resolve ${nameSome(files)}, and then land again. If one side deleted or renamed a file, keep or delete it, and stage that.`;
  if (!byUser || !hasGit) return { status: "done", sessionId, message };
  notify("info", message, {
    "Show Source Control": () => vscode.commands.executeCommand("workbench.view.scm"),
  });
  return { status: "done", sessionId };
}
