// Brings back a worktree that is gone. Its record is deleted last, so every step can be run again.
import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { DecodeFile } from "../../base/files/decode-file";
import { messageOf, Problem } from "../../base/problem";
import { checkoutsOn, listCheckouts } from "./checkouts";
import { furnishWorktree } from "./furnish";
import type { Git } from "./git";
import { gitFolderOf } from "./git-folders";
import type { GoneWorktree } from "./gone-worktrees";
import { listPaths } from "./list-paths";
import {
  keepChanges,
  keepStaged,
  moveBack,
  unusedPath,
  writeMissingFiles,
} from "./remove-worktree";
import { branchOf, commitOf } from "./starting-point";
import { originOf, writeBase } from "./worktrees";
import { isAncestor } from "./merge-trees";

/** Resolves to what the user should know. If it throws, the worktree is gone as before. */
export async function restoreWorktree(gone: GoneWorktree, decode: DecodeFile): Promise<string[]> {
  const { repository, folder, record, gitFolder } = gone;
  const git = repository.with({ folder });
  const relinks = gitFolder !== undefined && !record;
  const remarks = await (relinks ? relink(git, gitFolder) : recreateWorktree(gone));
  const tip = await commitOf(git, "HEAD");
  try {
    remarks.push(...(await fillWorktree(gone, decode)));
  } catch (error) {
    if (tip) await git.tryRun("update-ref", "HEAD", tip);
    if (relinks) await rm(join(folder, ".git"));
    else await repository.tryRun("worktree", "remove", "--force", "--", folder);
    throw new Problem(
      `Nothing was restored, and the work is where it was. Correct this, and try again. ${messageOf(error)}`,
    );
  }
  return [...remarks, ...(await returnKeptFiles(gone, true))];
}

/** Finishes a restore that was interrupted. It overwrites no file that the user may have edited since. */
export async function resumeRestore(gone: GoneWorktree, decode: DecodeFile): Promise<string[]> {
  const isEmpty = (await readdir(gone.folder)).every((name) => name === ".git");
  const { repository, folder, record } = gone;
  const git = repository.with({ folder });
  // Another program may have made an index meanwhile, which would pass for a finished checkout.
  if (isEmpty) await rm(join(await gitFolderOf(git), "index"), { force: true });
  else if (record) await writeMissingFiles(git, record.ref);
  return [...(await fillWorktree(gone, decode)), ...(await returnKeptFiles(gone, isEmpty))];
}

async function recreateWorktree(gone: GoneWorktree): Promise<string[]> {
  const { repository, folder, record, gitFolder } = gone;
  const remarks: string[] = [];
  await rmdir(folder).catch(() => undefined);
  if (existsSync(folder)) {
    const aside = unusedPath(`${folder}.leftover`);
    await rename(folder, aside);
    remarks.push(`Files that were in its place are now in ${aside}.`);
  }
  if (gitFolder)
    await repository.run("clear the old worktree", "worktree", "remove", "-ff", "--", folder);
  const wanted = record?.branch ?? gone.branch;
  const { branch, start, exists } = await branchFor(gone, wanted);
  const place = !branch ? ["--detach"] : exists ? [] : ["-b", branch];
  const add = ["worktree", "add", "--no-checkout", ...place, "--", folder];
  await repository.run("create the worktree", ...add, exists && branch ? branch : start);
  if (branch !== wanted)
    remarks.push(`The branch ${wanted} is in other use by now, so the work is on ${branch}.`);
  else if (branch && record?.upstream)
    await repository.tryRun("branch", `--set-upstream-to=${record.upstream}`, "--", branch);
  return remarks;
}

/** Git still has the index of a folder that was deleted by hand, and so what was staged. */
async function relink(worktree: Git, gitFolder: string): Promise<string[]> {
  const { folder } = worktree;
  await mkdir(folder, { recursive: true });
  const git = worktree.with({ env: { GIT_DIR: gitFolder, GIT_WORK_TREE: folder } });
  const missing = await listPaths(git, "ls-files", "--deleted");
  // Git reports a failure for each file with a conflict, and writes the others.
  await git
    .pipe("write the files", missing.join("\0"), "checkout-index", "-z", "--stdin")
    .catch(() => undefined);
  await writeFile(join(folder, ".git"), `gitdir: ${gitFolder}\n`);
  return ["It has what was committed or staged. Any other changes were deleted with the folder."];
}

/** Never moves a branch. If the name stands for other work by now, the worktree gets a new branch. */
async function branchFor({ repository, record }: GoneWorktree, wanted: string | undefined) {
  const tipOf = (name: string) => commitOf(repository, `refs/heads/${name}`);
  const tip = wanted && (await tipOf(wanted));
  const head = record?.head ?? tip ?? "";
  // Remove leaves the branch to the user, who may have added to it.
  const grew = tip && record?.how === "removed" && (await isAncestor(repository, head, tip));
  const start = grew ? tip : head;
  if (!wanted) return { start };
  for (let copy = 1; ; copy++) {
    const branch = copy > 1 ? `${wanted}-${copy}` : wanted;
    const taken = await tipOf(branch);
    if (!taken || (taken === start && (await checkoutsOn(repository, branch)) === 0))
      return { branch, start, exists: Boolean(taken) };
  }
}

async function fillWorktree(
  { repository, folder, record }: GoneWorktree,
  decode: DecodeFile,
): Promise<string[]> {
  const git = repository.with({ folder });
  const gitFolder = await gitFolderOf(git);
  const checkout = git.with({
    folder: originOf(folder)?.checkout ?? (await listCheckouts(git))[0]?.folder,
  });
  const saved = record?.how === "removed" ? undefined : record;
  const remarks: string[] = [];
  // A worktree that was made with `--no-checkout` has no index.
  if (!existsSync(join(gitFolder, "index"))) {
    const base = record?.base ?? (await branchOf(checkout));
    if (base) await writeBase(git, base);
    if (base && !record) remarks.push(`Its base was not recorded, so it is now ${base}.`);
    if (saved?.merging) await writeFile(join(gitFolder, "MERGE_HEAD"), `${saved.merging}\n`);
    await writeMissingFiles(git, saved?.ref ?? "HEAD");
    await git.run("restore the index", "read-tree", saved?.staged ?? "HEAD");
    await git.pipe(
      "restore the index",
      saved?.conflicts.join("\0") ?? "",
      "update-index",
      "-z",
      "--index-info",
    );
    await git.tryRun("update-index", "-q", "--refresh");
  }
  if (!saved) await uncommit(git);
  remarks.push(...(await furnishWorktree(checkout, folder, decode)));
  if (saved) await moveSubmodules(git, saved.ref);
  return remarks;
}

/** With `replace`, a kept file replaces the copy that the worktree has just been given. */
async function returnKeptFiles(gone: GoneWorktree, replace: boolean): Promise<string[]> {
  const { repository, folder, record, kept } = gone;
  const git = repository.with({ folder });
  for (const entry of record?.marked ?? []) {
    const mark = /^s/i.test(entry) ? "--skip-worktree" : "--assume-unchanged";
    await git.tryRun("update-index", mark, "--", entry.slice(2));
  }
  if (kept) await moveBack(kept, folder, replace).catch(() => undefined);
  if (record) await git.tryRun("update-ref", "-d", record.ref);
  return kept && existsSync(kept)
    ? [`Some ignored files were not moved back, and stay in ${kept}.`]
    : [];
}

/** Takes back the commits that Remove made, unless another branch, a tag or a remote has them. */
async function uncommit(git: Git): Promise<void> {
  for (const [message, mode] of [
    [keepChanges, "--mixed"],
    [keepStaged, "--soft"],
  ] as const) {
    // A hook may have added to the message.
    if (!(await git.tryRun("log", "-1", "--format=%s"))?.includes(message)) continue;
    const kinds = ["refs/heads", "refs/remotes", "refs/tags"];
    const holders = await git.tryRun("for-each-ref", "--contains=HEAD", ...kinds);
    if (holders?.includes("\n")) return;
    await git.run("take back the commit", "reset", "--quiet", mode, "HEAD~");
  }
}

/** A submodule is filled at the commit in the index, and may have been at another. */
async function moveSubmodules(git: Git, ref: string): Promise<void> {
  const moved = await git.run("read the index", "diff-index", "--cached", "-z", ref);
  for (const [, commit = "", path = ""] of moved.matchAll(
    /:160000 160000 (\w+) \w+ M\0([^\0]+)/g,
  )) {
    const folder = join(git.folder, path);
    if (existsSync(join(folder, ".git")))
      await git.with({ folder }).tryRun("checkout", "--detach", commit);
  }
}
