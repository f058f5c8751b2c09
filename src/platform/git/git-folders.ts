import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { onDriveOf, realPath } from "../../base/files/paths";
import type { Git } from "./git";

/** A small file of Git's, without its line end. It is empty if it cannot be read. */
export function readGitFile(...path: string[]): string {
  try {
    return readFileSync(join(...path), "utf8").replace(/\r?\n$/, "");
  } catch {
    return "";
  }
}

/**
 * Finds the Git folders as Git would, without starting it. `git` must be at the top of a checkout, or in
 * a Git folder. Anywhere else the answer is `undefined`, and Git has to be asked.
 */
export function foldersOnDisk(git: Git): { own: string; common: string } | undefined {
  if (git.isRedirected) return undefined;
  const dotGit = join(git.folder, ".git");
  const pointer = /^gitdir: (.+)$/.exec(readGitFile(dotGit))?.[1];
  const folder = realPath(git.folder);
  const own = existsSync(dotGit) ? realPath(resolve(folder, pointer ?? ".git")) : folder;
  const shared = readGitFile(own, "commondir");
  const common = shared ? realPath(resolve(own, shared)) : own;
  const marks = [join(own, "HEAD"), join(common, "objects"), join(common, "refs")];
  return marks.every(existsSync) ? { own, common } : undefined;
}

/** Whether Git is sure to find no checkout, because there is no `.git` in the folder or above it. */
export function isOutsideCheckouts(git: Git): boolean {
  const hasDotGit = (folder: string): boolean =>
    existsSync(join(folder, ".git")) || (dirname(folder) !== folder && hasDotGit(dirname(folder)));
  return !git.isRedirected && !hasDotGit(realPath(git.folder));
}

/** The top of the checkout, or `undefined` if there is none or Git refuses to read it. */
export async function topOf(git: Git): Promise<string | undefined> {
  return isOutsideCheckouts(git) ? undefined : git.tryRun("rev-parse", "--show-toplevel");
}

/** This worktree's private Git folder, `.git/worktrees/NAME`. It is deleted with the worktree. */
export async function gitFolderOf(git: Git): Promise<string> {
  return (
    foldersOnDisk(git)?.own ?? git.line("read the worktree", "rev-parse", "--absolute-git-dir")
  );
}

/** The Git folder that all of a repository's worktrees share. */
export async function commonFolderOf(git: Git): Promise<string> {
  return (
    foldersOnDisk(git)?.common ??
    resolve(git.folder, await git.line("find the repository", "rev-parse", "--git-common-dir"))
  );
}

/** Whether the folder is the top of a linked worktree. A submodule's `.git` is a file too. */
export async function isLinkedWorktree(folder: string): Promise<boolean> {
  return (await linkedGitFolder(folder)) !== undefined;
}

/** As `gitFolderOf`, for the top of a linked worktree, without starting Git. */
export async function linkedGitFolder(folder: string): Promise<string | undefined> {
  const pointer = await readFile(join(folder, ".git"), "utf8").catch(() => "");
  const path = /^gitdir: (.*[\\/]worktrees[\\/][^/\r\n]+)$/m.exec(pointer)?.[1];
  return path && onDriveOf(folder, resolve(folder, path));
}
