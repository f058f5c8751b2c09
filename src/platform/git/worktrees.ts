// Finds a repository's linked worktrees, and their bases.
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../base/files/paths";
import { listCheckouts } from "./checkouts";
import type { Git } from "./git";
import { gitFolderOf, isOutsideCheckouts } from "./git-folders";
import { looseBranchOf, looseCommitOf } from "./loose-refs";
import { branchOf } from "./starting-point";

/** A linked worktree. */
export interface Worktree {
  readonly folder: string;
  /** Absent while HEAD is detached. */
  readonly branch?: string;
  /** The branch or commit that the worktree's changes are compared with. */
  readonly base: string;
  /** The recorded base, if it no longer exists. `base` is then what the main checkout is on. */
  readonly lostBase?: string;
}

/** Holds `Worktree.base`. It is in the worktree's private Git folder, so it survives a change of branch. */
const baseFile = "agency-base";

const worktreesSuffix = ".worktrees";

/** Worktrees go beside the repository, as the editor's do, so that searches and builds do not find them. */
export const worktreesFolderOf = (top: string): string => top + worktreesSuffix;

/** `undefined` outside a repository. Throws if Git refuses to read the repository. */
export async function repositoryRoot(git: Git): Promise<string | undefined> {
  if (isOutsideCheckouts(git)) return undefined;
  const top = await git.runIfRepository("rev-parse", "--show-toplevel");
  return top && resolve(top);
}

/**
 * The folders that correspond to `git.folder` in other worktrees. From inside a linked worktree,
 * only worktrees made from that worktree count, because its siblings are unrelated work.
 */
export async function worktreesOf(git: Git): Promise<string[]> {
  const { folder } = git;
  const all = (await listCheckouts(git).catch(() => [])).map((checkout) => checkout.folder);
  const top = all.findLast((worktree) => isWithin(worktree, folder));
  if (!top) return [];
  const worktreesFolder = worktreesFolderOf(top);
  const others = all
    .slice(1)
    .filter((worktree) => top === all[0] || isWithin(worktreesFolder, worktree));
  const counterparts = others.map((worktree) => join(worktree, relative(top, folder)));
  // Including the `.worktrees` folder keeps the sessions of removed worktrees visible.
  return top === folder ? [...counterparts, worktreesFolder] : counterparts;
}

/** The linked worktree that holds the folder, if one does. Throws if Git refuses to say. */
export async function worktreeAt(git: Git): Promise<Worktree | undefined> {
  if (isOutsideCheckouts(git)) return undefined;
  const places = await git.runIfRepository(
    "rev-parse",
    "--show-toplevel",
    "--git-dir",
    "--git-common-dir",
  );
  const [folder, gitFolder, common] = (places?.split("\n") ?? []).map((it) =>
    resolve(git.folder, it),
  );
  if (!folder || !gitFolder || gitFolder === common) return undefined;
  const top = git.with({ folder });
  const branch = looseBranchOf(top) ?? (await branchOf(git));
  const base = await readFile(join(gitFolder, baseFile), "utf8").catch(() => "");
  const known =
    base &&
    (looseCommitOf(top, `refs/heads/${base}`) ??
      (await git.tryRun("rev-parse", "--verify", "--end-of-options", base)));
  return known
    ? { folder, branch, base }
    : { folder, branch, base: "main-worktree/HEAD", lostBase: base || undefined };
}

/** Records the name of the worktree's base. `worktree` is any folder in it. */
export async function writeBase(worktree: Git, base: string): Promise<void> {
  await writeFile(join(await gitFolderOf(worktree), baseFile), base);
}

/**
 * If the directory is in a worktree that we made, finds that worktree and the checkout it was made
 * from.
 */
export function originOf(directory: string): { worktree: string; checkout: string } | undefined {
  const worktreesFolder = dirname(directory);
  if (worktreesFolder === directory) return undefined;
  const checkout = worktreesFolder.slice(0, -worktreesSuffix.length);
  const found =
    worktreesFolder.endsWith(worktreesSuffix) &&
    [checkout, directory].every((top) => existsSync(join(top, ".git")));
  return found ? { worktree: directory, checkout } : originOf(worktreesFolder);
}
