import { existsSync } from "node:fs";
import { lstat, mkdir, readdir, rename, rmdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { inScratchFolder } from "../../base/files/scratch";
import { blocked } from "../../base/problem";
import { splitDependencies, type IgnoredFiles } from "./dependency-folders";
import { checkoutsOn } from "./checkouts";
import type { Git } from "./git";
import { commonFolderOf, gitFolderOf } from "./git-folders";
import { isCheckout, listedWorktrees, saveRecord, type WorktreeRecord } from "./gone-worktrees";
import { forgetCopies } from "./hidden-copies";
import { listPaths } from "./list-paths";
import { ignoredPaths, uncommittedPaths } from "./loose-work";
import { checkNestedRepositories } from "./nested-repositories";
import { carrierCommit, workingFiles } from "./working-files";
import { unusedFolderAndBranch } from "./add-worktree";
import type { Worktree } from "./worktrees";
import { unfinishedIn } from "./branches";
import { isAncestor } from "./merge-trees";

/** Remove keeps the branch, and commits the changes to it. Discard deletes the branch. */
export type RemovalKind = "remove" | "discard";

/** Restore knows Remove's commits by these messages. */
export const keepStaged = "Keep the staged changes of a removed worktree";
export const keepChanges = "Keep the changes of a removed worktree";

/** How far a removal has come. Each field is recorded before its step starts. */
export interface RemovalSteps {
  /** The branch that has the worktree's commits. */
  readonly branch?: string;
  /** The ref that has all the worktree's work. */
  readonly ref?: string;
  /** The branch is to be deleted. */
  readonly deletesBranch?: boolean;
  /** The folder that the ignored files move to. */
  readonly kept?: string;
  /** Git is deleting the worktree. */
  readonly deleting?: boolean;
}

export interface RemovalPlan extends IgnoredFiles {
  readonly uncommitted: string[];
  /** The number of commits that the base lacks. */
  readonly commits: number;
  /** The base has all the worktree's files and commits. */
  readonly isInBase: boolean;
  readonly deletesBranch: boolean;
}

/** What a removal would do. Throws if it would lose work. */
export async function planRemoval(
  git: Git,
  worktree: Worktree,
  kind: RemovalKind,
): Promise<RemovalPlan> {
  const { folder, base } = worktree;
  await refuseIfUnfinished(git, kind);
  const [inSubmodules, ignored, uncommitted, count] = await Promise.all([
    checkNestedRepositories(git, base),
    ignoredPaths(git),
    uncommittedPaths(git),
    git.run(
      "count the commits",
      "rev-list",
      "--count",
      "--ignore-missing",
      "HEAD",
      `^${base}`,
      "--",
    ),
  ]);
  return {
    ...(await splitDependencies(folder, [...ignored, ...inSubmodules])),
    uncommitted,
    commits: Number(count),
    isInBase: Number(count) + uncommitted.length === 0,
    deletesBranch: kind === "discard" && (await isOwnBranch(git, worktree)),
  };
}

/** A branch is not the worktree's own if it is a base, a default branch, or checked out elsewhere. */
async function isOwnBranch(git: Git, { branch, base }: Worktree): Promise<boolean> {
  const others = await listedWorktrees(git.with({ folder: await commonFolderOf(git) }));
  const remoteHead = await git.tryRun("symbolic-ref", "--short", "refs/remotes/origin/HEAD");
  const shared = ["main", "master", remoteHead?.replace("origin/", ""), base];
  if (!branch || [...shared, ...others.map((it) => it.base)].includes(branch)) return false;
  return (await checkoutsOn(git, branch)) === 1;
}

/**
 * Removes a worktree so that it can be restored. A ref keeps its work, and its ignored files move to
 * a folder beside it. Dependency folders are deleted.
 */
export async function removeWorktree(
  git: Git,
  worktree: Worktree,
  kind: RemovalKind,
  recordSteps: (steps: RemovalSteps) => Promise<void>,
): Promise<void> {
  const { folder, base } = worktree;
  const { ignored, isInBase, deletesBranch } = await planRemoval(git, worktree, kind);
  const branch = kind === "remove" ? await commitAll(git, worktree) : worktree.branch;
  const kept = ignored.length > 0 ? unusedPath(`${folder}.ignored`) : undefined;
  const how = kind === "remove" ? "removed" : isInBase ? "cleaned" : "discarded";
  const ref = await saveWork(git, { how, folder, base, branch, kept }, new Set(ignored));
  const steps = { branch, ref, kept, deletesBranch };
  const gitFolder = await gitFolderOf(git);
  const outside = git.with({ folder: await commonFolderOf(git) });
  // Git removes a worktree with changes or submodules only by force.
  const force = kind === "discard" || existsSync(join(gitFolder, "modules")) ? ["--force"] : [];
  let deleting = false;
  try {
    await recordSteps(steps);
    if (kept) await moveAside(folder, ignored, kept);
    await recordSteps({ deleting: (deleting = true) });
    await outside.run("remove the worktree", "worktree", "remove", ...force, "--", folder);
  } catch (error) {
    // If Git cannot delete some file, it fails, but the folder is no longer a worktree.
    if (isCheckout(folder)) {
      await undoRemoval(git, { ...steps, deleting });
      throw error;
    }
  }
  await forgetCopies(outside, gitFolder);
  await finishRemoval(outside, steps);
}

export function unusedPath(stem: string): string {
  let path = stem;
  for (let copy = 2; existsSync(path); copy++) path = `${stem}-${copy}`;
  return path;
}

async function moveAside(folder: string, paths: readonly string[], kept: string): Promise<void> {
  for (const parent of new Set(paths.map((path) => dirname(join(kept, path)))))
    await mkdir(parent, { recursive: true });
  for (const path of paths) {
    await rename(join(folder, path), join(kept, path)).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
  }
}

/** Deletes a discarded worktree's branch, unless that has gained commits which the ref lacks. */
export async function finishRemoval(repository: Git, steps: RemovalSteps): Promise<void> {
  const { branch, ref, deletesBranch } = steps;
  if (!deletesBranch || !branch || !ref) return;
  if (await isAncestor(repository, `refs/heads/${branch}`, ref))
    await repository.tryRun("branch", "--delete", "--force", "--", branch);
}

/**
 * Reverses an interrupted removal, without overwriting any file in the worktree. Resolves to
 * whether every file was moved back.
 */
export async function undoRemoval(
  git: Git,
  { kept, ref, deleting }: RemovalSteps,
): Promise<boolean> {
  if (kept) await moveBack(kept, git.folder);
  if (deleting) await writeMissingFiles(git, ref ?? "HEAD");
  if (ref) await git.tryRun("update-ref", "-d", ref);
  return !kept || !existsSync(kept);
}

/** Writes those of a commit's files that the worktree lacks. The index is not touched. */
export function writeMissingFiles(git: Git, commit: string): Promise<void> {
  return inScratchFolder(async (scratch) => {
    const scratchGit = git.with({ env: { GIT_INDEX_FILE: join(scratch, "index") } });
    await scratchGit.run("read the kept files", "read-tree", commit);
    const missing = await listPaths(scratchGit, "ls-files", "--deleted");
    await scratchGit.pipe("write the files", missing.join("\0"), "checkout-index", "-z", "--stdin");
  });
}

/** Merges one folder into another. A file that both have stays in `from`, unless it is to `replace`. */
export async function moveBack(from: string, to: string, replace = false): Promise<void> {
  const [source, target] = await Promise.all(
    [from, to].map((path) => lstat(path).catch(() => undefined)),
  );
  if (!source) return;
  if (!target || (replace && !source.isDirectory() && !target.isDirectory()))
    return rename(from, to);
  if (!source.isDirectory() || !target.isDirectory()) return;
  for (const name of await readdir(from)) await moveBack(join(from, name), join(to, name), replace);
  if ((await readdir(from)).length === 0) await rmdir(from);
}

/** Resolves to the branch that has the commits. */
async function commitAll(git: Git, { folder, branch }: Worktree): Promise<string> {
  if (!branch) {
    ({ branch } = await unusedFolderAndBranch(git, folder, basename(folder)));
    await git.run("put the commits on a branch", "switch", "--create", branch);
  }
  // What is staged can differ from what is on disk, so each gets a commit.
  await commitStaged(git, keepStaged);
  await git.run("add the changes", "add", "--all");
  await commitStaged(git, keepChanges);
  return branch;
}

async function commitStaged(git: Git, message: string): Promise<void> {
  if ((await git.tryRun("diff", "--cached", "--quiet")) !== undefined) return;
  await git.run("commit the changes", "commit", "--no-verify", "--message", message);
}

async function saveWork(
  git: Git,
  facts: Pick<WorktreeRecord, "how" | "folder" | "base" | "branch" | "kept">,
  ignored: ReadonlySet<string>,
): Promise<string> {
  const { head, merging, tree } = await workingFiles(git);
  const conflicts = await listPaths(git, "ls-files", "--unmerged");
  const index = await (conflicts.length > 0 ? mergedEntries(git) : writeTree(git));
  return saveRecord(git, tree, {
    version: 1,
    ...facts,
    at: Date.now(),
    upstream: await git.tryRun("rev-parse", "--abbrev-ref", "@{upstream}"),
    head,
    staged: await carrierCommit(git, index, [head]),
    merging,
    conflicts,
    marked: (await listPaths(git, "ls-files", "-v")).filter((it) => ignored.has(it.slice(2))),
  });
}

async function writeTree(git: Git): Promise<string> {
  return (await git.run("read the index", "write-tree")).trimEnd();
}

/** A tree of the index without its conflicts, which a tree cannot hold. */
function mergedEntries(git: Git): Promise<string> {
  return inScratchFolder(async (scratch) => {
    const merged = (await listPaths(git, "ls-files", "--stage")).filter((it) =>
      /^\w+ \w+ 0/.test(it),
    );
    const scratchGit = git.with({ env: { GIT_INDEX_FILE: join(scratch, "index") } });
    await scratchGit.pipe(
      "read the index",
      merged.join("\0"),
      "update-index",
      "-z",
      "--index-info",
    );
    return writeTree(scratchGit);
  });
}

/** Discard can keep a merge that is under way. Remove would commit its conflict markers. */
async function refuseIfUnfinished(git: Git, kind: RemovalKind): Promise<void> {
  const operation = await unfinishedIn(git);
  if (operation && (operation !== "merge" || kind === "remove")) {
    throw blocked("A merge or rebase is under way in that worktree. Finish or abort it first.");
  }
}
