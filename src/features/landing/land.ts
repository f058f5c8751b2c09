// The Git steps of one landing. Each leaves the work whole, so a kill between any two loses nothing.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { allInOrder } from "../../base/all-in-order";
import { nameSome } from "../../base/list-names";
import { blocked } from "../../base/problem";
import {
  checkoutOn,
  moveBranch,
  onPaths,
  refuseIfInTheWay,
  switchTo,
} from "../../platform/git/branches";
import {
  commitMessageOf,
  commitTree,
  listCommits,
  passMessageHook,
} from "../../platform/git/commits";
import type { Git } from "../../platform/git/git";
import { commonFolderOf } from "../../platform/git/git-folders";
import { uncommittedPaths } from "../../platform/git/loose-work";
import { isAncestor, pathsBetween, requireMerging, treeOf } from "../../platform/git/merge-trees";
import { refuseUnreachableLinks } from "../../platform/git/submodule-links";
import { workingFiles, type WorkingFiles } from "../../platform/git/working-files";
import type { Progress } from "./activities";
import { mergeWithBase, type Base, type BaseMerge } from "./base-merge";
import { describeCheck } from "./checks";
import { baseBranchOf, commitWork, prepareUpdate, refuseIfUnfinished, type Work } from "./work";
import type { CheckResult, WorkRecord } from "./work-records";
import { commitOf } from "../../platform/git/starting-point";

/** If the base moves during the check, the landing begins again, this many times in all. */
const mostRounds = 3;

export interface LandingSteps {
  readonly message: string;
  readonly progress: Progress;
  /** Resolves to nothing if no check is set. */
  readonly check: () => Promise<CheckResult | undefined>;
  readonly setUp: () => Promise<void>;
  /** Throws if an agent has worked in the worktree since the landing began. */
  readonly refuseIfResumed: () => void;
}

export interface Landed {
  readonly base: string;
  readonly commit: string;
  readonly outcome: "checked" | "unchecked" | "already";
}

/** Puts the work on its base as one commit, if that commit passes the check. */
export async function land(work: Work, steps: LandingSteps): Promise<Landed> {
  const { git, records, directory } = work;
  await requireMerging(git);
  /** The files that the check has added, such as reports. They do not land. */
  const added = new Set<string>();
  let commit: string | undefined;
  for (let round = 0; round < mostRounds; round++) {
    steps.progress.signal.throwIfAborted();
    steps.progress.report("merging");
    await refuseIfUnfinished(work);
    const { base, tip } = await baseBranchOf(work);
    // A later round lands the same work, whatever has been written in the worktree since.
    const files: WorkingFiles = commit
      ? { head: commit, commit, tree: await treeOf(git, commit) }
      : await workingFiles(git);
    const preview = await mergeCleanly(work, base, tip, files.commit);
    if (preview.tree === (await treeOf(git, tip))) return alreadyLanded(work, base, tip);
    await allInOrder([
      refuseUnreachableLinks(git, tip, preview.tree),
      refuseIfInTheWay(git, base, tip, preview.tree),
    ]);

    commit = await bringUpToDate(work, { base, tip, files, added }, steps);
    if ((await records.read(directory)).setupDue) {
      steps.progress.report("setting up");
      await steps.setUp();
      await records.update(directory, { setupDue: undefined });
    }
    const result = await steps.check();
    if (result?.failure)
      throw blocked(`${describeCheck(result)} It ran on the work merged with ${base}.`);
    steps.refuseIfResumed();
    await refuseIfChanged(git, commit, result, added);

    steps.progress.signal.throwIfAborted();
    const absorbed = await refuseIfInTheWay(git, base, tip, commit);
    const { landing: earlier, applied } = await records.read(directory);
    const landing = {
      absorbed,
      applied: absorbed.length > 0 ? applied : undefined,
      repository: await commonFolderOf(git),
      base,
      before: tip,
      commit,
      at: Date.now(),
    };
    await records.update(directory, { landing, conflicted: undefined, merged: undefined });
    let moved = false;
    try {
      moved = await moveBranch(git, base, { from: tip, to: commit });
    } finally {
      if (!moved) await records.update(directory, { landing: earlier });
    }
    if (!moved) continue;
    await records.update(directory, { undone: undefined, applied: undefined });
    return { base, commit, outcome: result ? "checked" : "unchecked" };
  }
  throw blocked(`The base moved during each of ${mostRounds} checks. Land again when it is quiet.`);
}

/**
 * Takes the base back to where it was. The work stays in its worktree, and can land again. Resolves to the
 * folder of the checkout that is on the base, if there is one.
 */
export async function undoLanding(
  git: Git,
  { base, before, commit, absorbed = [] }: NonNullable<WorkRecord["landing"]>,
): Promise<string | undefined> {
  const hasMoved = () =>
    blocked(
      `${base} has moved since ${commit.slice(0, 7)} landed. Undo the later landings first, or revert that commit with Git.`,
    );
  const tip = await commitOf(git, `refs/heads/${base}`);
  // A second click, or another window, has waited for the first to finish.
  if (tip === before) return undefined;
  if (tip !== commit) throw hasMoved();
  if ((await listCommits(git, "-1", commit, "--not", "--remotes")).length === 0)
    throw blocked(`${commit.slice(0, 7)} has been pushed. Revert it with Git instead.`);
  if (!(await moveBranch(git, base, { from: commit, to: before, back: true }))) throw hasMoved();
  const checkout = await checkoutOn(git, base);
  if (checkout) await onPaths(checkout, absorbed, "restore", `--source=${commit}`, "--worktree");
  return checkout?.folder;
}

async function mergeCleanly(
  { git, records, directory }: Work,
  base: string,
  tip: string,
  commit: string,
): Promise<BaseMerge> {
  const merge = await mergeWithBase(git, await records.read(directory), { base, tip }, commit);
  if (merge.conflicts.length === 0) return merge;
  throw blocked(`It conflicts with ${base} in ${nameSome(merge.conflicts)}.`);
}

async function alreadyLanded(work: Work, base: string, tip: string): Promise<Landed> {
  const { landing } = await work.records.read(work.directory);
  if (landing && (await isAncestor(work.git, landing.commit, tip)))
    return { base, commit: landing.commit, outcome: "already" };
  throw blocked(`The worktree has no changes that ${base} lacks.`);
}

/** Leaves the worktree at the commit that is to land, and resolves to that commit. */
async function bringUpToDate(
  work: Work,
  { base, tip, files, added }: Base & { files: WorkingFiles; added: ReadonlySet<string> },
  { message, progress }: LandingSteps,
): Promise<string> {
  const { git, records, directory, worktree } = work;
  progress.report("committing");
  if ((await commitOf(git, "HEAD")) !== files.head)
    throw blocked("A commit was made in the worktree meanwhile. Land again.");
  const made = await commitWork(work, files, message, progress.signal);
  if (made) await records.addOwnCommit(directory, made);
  const head = made ?? files.head;
  const [, merge, said, present] = await allInOrder([
    refuseIfUncommitted(
      git,
      added,
      "A commit hook, a submodule or an edit left changes that are in no commit",
    ),
    mergeCleanly(work, base, tip, head),
    commitMessageOf(git, head),
    git.line("read the commit", "rev-parse", `${head}^@`),
  ]);
  const parents = await parentsFor(work, tip, head, merge);
  const sameMessage = made !== undefined || said === message;
  if (sameMessage && present === parents.join("\n")) return head;
  // A lone commit on top of the base needs no merge commit.
  if (sameMessage && present === tip) return head;

  const words = sameMessage ? said : await passMessageHook(git, message);
  const commit = await commitTree(git, merge.tree, parents, words);
  await records.addOwnCommit(directory, commit);
  await prepareUpdate(work, head, commit);
  await switchTo(git, worktree.branch, commit);
  if (existsSync(join(git.folder, ".gitmodules")))
    await git.tryRun("submodule", "update", "--init", "--recursive");
  await refuseIfUncommitted(
    git,
    added,
    `The worktree could not be brought up to date with ${base}`,
  );
  return commit;
}

/**
 * Work that has only our own commits lands as a plain commit. If the agent or the user has made
 * commits, or ours were pushed, they are kept, under a merge commit.
 */
async function parentsFor(
  { git, records, directory }: Work,
  tip: string,
  head: string,
  { against }: BaseMerge,
): Promise<string[]> {
  const { ownCommits = [] } = await records.read(directory);
  const [ahead, unpushed] = await Promise.all([
    listCommits(git, "--no-merges", head, "--not", tip),
    listCommits(git, "--no-merges", head, "--not", tip, "--remotes"),
  ]);
  const allOurs = ahead.length === unpushed.length && ahead.every((it) => ownCommits.includes(it));
  if (allOurs || against !== tip) return [tip];
  // The merge commit of an earlier try is replaced, not merged again.
  const earlierTry = ownCommits.includes(head) && (await commitOf(git, `${head}^1`)) === tip;
  return [tip, (earlierTry && (await commitOf(git, `${head}^2`))) || head];
}

async function refuseIfUncommitted(
  git: Git,
  added: ReadonlySet<string>,
  cause: string,
): Promise<void> {
  const paths = (await uncommittedPaths(git)).filter((path) => !added.has(path));
  if (paths.length > 0)
    throw blocked(`${cause}: ${nameSome(paths)}. Look at them, and land again.`);
}

/** The check speaks for the commit only if it ran on the commit's files. It may add files, such as reports. */
async function refuseIfChanged(
  git: Git,
  commit: string,
  result: CheckResult | undefined,
  added: Set<string>,
): Promise<void> {
  if (!result?.tree || !result.treeAfter) return;
  const changed = new Set([
    ...(await pathsBetween(git, commit, result.tree)).filter((path) => !added.has(path)),
    ...(await pathsBetween(git, commit, result.treeAfter, "--diff-filter=a")),
  ]);
  for (const path of await pathsBetween(git, commit, result.treeAfter, "--diff-filter=A"))
    added.add(path);
  if (changed.size === 0) return;
  throw blocked(
    `${nameSome([...changed])} changed around the check, so the check says nothing about the commit. Look at the change, and land again.`,
  );
}
