import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { blocked } from "../model/problem";
import { isWithin } from "../process/paths";
import type { Git } from "./git";
import { freePlace, gitFolderOf, type Worktree } from "./worktrees";

async function list(git: Git, ...args: string[]): Promise<string[]> {
  return (await git.do("read the worktree", ...args, "-z")).split("\0").filter(Boolean);
}

/** What a worktree holds that no commit does. Ignored folders are named whole. */
export async function looseWork(git: Git): Promise<{ uncommitted: number; ignored: string[] }> {
  const changed = await list(git, "status", "--porcelain", "--no-renames", "--untracked-files=all");
  const ignored = await list(git, "ls-files", "-o", "-i", "--exclude-standard", "--directory");
  // Git also overlooks edits to files marked assume-unchanged or skip-worktree.
  for (const entry of await list(git, "ls-files", "-v")) {
    const path = entry.slice(2);
    if (/^[a-zS]/.test(entry) && existsSync(join(git.folder, path))) ignored.push(path);
  }
  return {
    uncommitted: changed.length,
    ignored: ignored.filter(
      (path) => !ignored.some((other) => other !== path && isWithin(other, path)),
    ),
  };
}

/**
 * Removes a worktree and keeps all that it held: changes are committed to its branch, which stays, and
 * ignored files move to a folder beside it.
 */
export async function removeWorktree(
  git: Git,
  worktree: Worktree,
): Promise<{ branch: string; kept?: string }> {
  const { folder } = worktree;
  await refuseIfMidway(git);
  await refuseIfNesting(git);
  let { branch } = worktree;
  if (!branch) {
    ({ branch } = await freePlace(git, folder, basename(folder)));
    await git.do("put the commits on a branch", "switch", "--create", branch);
  }
  // What is staged can differ from what is on disk, so each gets a commit.
  await commitStaged(git, "Keep the staged changes of a removed worktree");
  await git.do("add the changes", "add", "--all");
  await commitStaged(git, "Keep the changes of a removed worktree");

  const { ignored } = await looseWork(git);
  let kept = `${folder}.ignored`;
  for (let copy = 2; existsSync(kept); copy++) kept = `${folder}.ignored-${copy}`;
  const move = async (from: string, to: string): Promise<void> => {
    for (const path of ignored.filter((each) => existsSync(join(from, each)))) {
      await mkdir(dirname(join(to, path)), { recursive: true });
      await rename(join(from, path), join(to, path));
    }
  };
  const common = await git.do("find the repository", "rev-parse", "--git-common-dir");
  const outside = git.with({ folder: resolve(folder, common.trimEnd()) });
  try {
    await move(folder, kept);
    await outside.do("remove the worktree", "worktree", "remove", "--", folder);
  } catch (error) {
    await move(kept, folder);
    throw error;
  }
  return { branch, kept: ignored.length > 0 ? kept : undefined };
}

async function commitStaged(git: Git, message: string): Promise<void> {
  if ((await git.ask("diff", "--cached", "--quiet")) !== undefined) return;
  await git.do("commit the changes", "commit", "--no-verify", "--message", message);
}

async function refuseIfMidway(git: Git): Promise<void> {
  const own = await gitFolderOf(git);
  const marks = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
  if (marks.some((mark) => existsSync(join(own, mark)))) {
    throw blocked("A merge or rebase is under way in that worktree. Finish or abort it first.");
  }
}

/** A submodule's own commits, or a clone's, are on no branch of this repository. */
async function refuseIfNesting(git: Git): Promise<void> {
  const links = (await list(git, "ls-files", "--stage")).filter((it) => it.startsWith("160000"));
  const candidates = [
    ...links.map((entry) => entry.slice(entry.indexOf("\t") + 1)),
    ...(await list(git, "ls-files", "--others", "--exclude-standard")),
  ];
  const nested = candidates.find((path) => existsSync(join(git.folder, path, ".git")));
  if (nested) {
    throw blocked(
      `The worktree holds another repository, ${nested}. Save its work and remove it first.`,
    );
  }
}
