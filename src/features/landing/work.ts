// A session's work in its worktree, and the steps that every way of delivering it shares.
import { basename } from "node:path";
import { nameSome } from "../../base/list-names";
import { blocked } from "../../base/problem";
import { localBranchOf, unfinishedIn } from "../../platform/git/branches";
import { commitEverything } from "../../platform/git/commits";
import type { Git } from "../../platform/git/git";
import { dropCopies } from "../../platform/git/hidden-copies";
import { pathsBetween, treeOf } from "../../platform/git/merge-trees";
import { workingFiles, type WorkingFiles } from "../../platform/git/working-files";
import type { Worktree } from "../../platform/git/worktrees";
import { lockFiles } from "../worktrees";
import { describeDropped, droppedIn, unresolvedIn, type Base } from "./base-merge";
import type { WorkRecord, WorkRecords } from "./work-records";
import { commitOf } from "../../platform/git/starting-point";

export interface Work {
  readonly directory: string;
  readonly worktree: Worktree;
  /** At the top of the worktree. */
  readonly git: Git;
  readonly records: WorkRecords;
}

export function whyNoBranch(base: string): string {
  return `There is no local branch to land on: the worktree started from ${base.replace(/^([0-9a-f]{7})[0-9a-f]{33,}$/, "the commit $1")}.`;
}

export async function baseBranchOf({
  git,
  worktree,
}: Pick<Work, "git" | "worktree">): Promise<Base> {
  if (worktree.lostBase) {
    throw blocked(
      `This worktree started from ${worktree.lostBase}, which no longer exists. Create a branch of that name again.`,
    );
  }
  const base = await localBranchOf(git, worktree.base);
  if (!base || base === worktree.branch) {
    throw blocked(
      `${whyNoBranch(worktree.base)} Open a pull request, or merge the branch yourself.`,
    );
  }
  return { base, tip: (await commitOf(git, `refs/heads/${base}`)) ?? base };
}

/** Throws if Git has stopped halfway in the worktree. A merge whose conflicts are resolved is fine. */
export async function refuseIfUnfinished(work: Work): Promise<void> {
  const { git, records, directory } = work;
  const operation = await unfinishedIn(git);
  if (operation && operation !== "merge")
    throw blocked(`A ${operation} is under way in ${git.folder}. Finish or abort it first.`);
  const record = await records.read(directory);
  const open = await unresolvedIn(git, record);
  if (open.length > 0)
    throw blocked(
      `${nameSome(open)} still ${open.length > 1 ? "have" : "has"} conflicts. Resolve and stage them first.`,
    );
  if (record.merged) await refuseDroppedOnce(work, record.merged);
}

async function refuseDroppedOnce(
  { git, records, directory }: Work,
  merged: NonNullable<WorkRecord["merged"]>,
): Promise<void> {
  const { told = [] } = merged;
  const dropped = await droppedIn(git, merged, (await workingFiles(git)).commit, told);
  if (dropped.size === 0) return;
  await records.update(directory, { merged: { ...merged, told: [...told, ...dropped.values()] } });
  throw blocked(
    `${describeDropped([...dropped.keys()])} Review and correct that, or try again to keep it so.`,
  );
}

/** Commits what is uncommitted, and resolves to the commit if there was anything. */
export async function commitWork(
  { git }: Work,
  { head, tree, merging }: WorkingFiles,
  message: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const isClean = !merging && tree === (await treeOf(git, head));
  return isClean ? undefined : commitEverything(git, message, signal);
}

/** Clears the way for the worktree to go from one commit to another. */
export async function prepareUpdate(
  { git, records, directory }: Work,
  from: string,
  to: string,
): Promise<void> {
  const paths = await pathsBetween(git, from, to);
  await dropCopies(git, paths);
  if (paths.some((path) => lockFiles.includes(basename(path))))
    await records.update(directory, { setupDue: true });
}
