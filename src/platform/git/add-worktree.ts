// Makes a worktree, and takes it away again if it is not used.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { DecodeFile } from "../../base/files/decode-file";
import { oneLine } from "../../base/format";
import { messageOf, Problem } from "../../base/problem";
import { furnishWorktree } from "./furnish";
import type { Git } from "./git";
import { gitFolderOf, isLinkedWorktree } from "./git-folders";
import { forgetCopies } from "./hidden-copies";
import { listPaths } from "./list-paths";
import { branchOf, commitOf, resolveBase, whyNotBranch } from "./starting-point";
import { carrierCommit, workingTree } from "./working-files";
import { repositoryRoot, worktreesFolderOf, writeBase, type Worktree } from "./worktrees";
import { withWorktreesLock } from "./worktrees-lock";

export interface WorktreeOptions {
  /** A branch, a remote branch or a commit. By default, what the checkout is on. */
  readonly base?: string;
  /** Where to start in place of the base's newest commit, so that several worktrees start alike. */
  readonly commit?: string;
  /** The new branch's name. */
  readonly branch?: string;
  /** Copies the checkout's uncommitted changes. */
  readonly includeChanges?: boolean;
}

type Place = { folder: string; branch: string };

/**
 * Checks the base out on a new branch, which by default is named after `name`, and furnishes it.
 * `announce` is given the folder and the branch before either is created.
 */
export async function addWorktree(
  git: Git,
  name: string,
  decode: DecodeFile,
  announce: (place: Place & { start: string }) => Promise<void>,
  options: WorktreeOptions = {},
): Promise<Worktree & Place & { top: string; commit: string; warnings: string[] }> {
  const top = await repositoryRoot(git);
  const head = top && (await commitOf(git, "HEAD"));
  if (!top || !head) {
    const lack = top ? "has no commit yet. Make one" : 'is not in a Git repository. Run "git init"';
    throw new Problem(`${basename(git.folder)} ${lack}, or start without a worktree.`);
  }
  const checkout = git.with({ folder: top });
  const base = options.base
    ? await resolveBase(git, options.base)
    : { name: (await branchOf(git)) ?? head, commit: head };
  const { commit } = options.commit ? await resolveBase(git, options.commit) : base;
  const changes =
    options.includeChanges && (await carrierCommit(git, await workingTree(checkout), [head]));
  const warnings: string[] = [];
  const place = await withWorktreesLock(git, async () => {
    const refusal = options.branch && (await whyNotBranch(git, options.branch));
    if (refusal) throw new Problem(refusal);
    const unused = await unusedFolderAndBranch(git, worktreesFolderOf(top), name);
    const place = { ...unused, branch: options.branch || unused.branch };
    await announce({ ...place, start: commit });
    warnings.push(...(await checkOut(git, place, commit)));
    return place;
  });
  try {
    const worktree = git.with({ folder: place.folder });
    await writeBase(worktree, base.name);
    if (changes) await copyChanges(worktree, changes, base.name);
    const remarks = await furnishWorktree(checkout, place.folder, decode).catch(
      (error: unknown) => {
        throw new Problem(
          `${messageOf(error)} Nothing was started. Correct that, or start without a worktree.`,
        );
      },
    );
    warnings.push(...remarks);
  } catch (error) {
    await discardWorktree(git, place, { force: true, start: commit });
    throw error;
  }
  return { ...place, base: base.name, top, commit, warnings };
}

/** Git removes a worktree that it could not check out, but keeps one whose post-checkout hook failed. */
async function checkOut(git: Git, { folder, branch }: Place, commit: string): Promise<string[]> {
  try {
    await git.run(
      "create the worktree",
      "worktree",
      "add",
      "--quiet",
      "-b",
      branch,
      "--",
      folder,
      commit,
    );
    return [];
  } catch (error) {
    // A checkout that was killed for taking too long has no index.
    const gitFolder = await gitFolderOf(git.with({ folder })).catch(() => undefined);
    if (gitFolder && (await isLinkedWorktree(folder)) && existsSync(join(gitFolder, "index"))) {
      const said = oneLine(messageOf(error).replace(/^[^:]*:/, ""), 300);
      return [`The worktree was made, but the repository's post-checkout hook failed: ${said}`];
    }
    await discardWorktree(git, { folder, branch }, { force: true });
    await git.tryRun("update-ref", "-d", `refs/heads/${branch}`, commit);
    throw error;
  }
}

/** Leaves what the commit `changes` changed in the worktree, uncommitted. */
async function copyChanges(worktree: Git, changes: string, base: string): Promise<void> {
  const pick = ["-c", "rerere.enabled=false", "cherry-pick", "--no-commit", changes];
  await worktree.run("copy your uncommitted changes", ...pick).catch(async (error: unknown) => {
    const conflicts = await listPaths(worktree, "diff", "--name-only", "--diff-filter=U");
    if (conflicts.length === 0) throw error;
    throw new Problem(
      `Your uncommitted changes to ${oneLine(conflicts.join(", "), 200)} conflict with ${base}. Start from your own branch, or without those changes.`,
    );
  });
  await worktree.run("copy your uncommitted changes", "reset", "--quiet");
}

/**
 * Deletes an unused worktree, and its branch if that is merged or still at the commit `start`. Unless
 * forced, Git refuses if the worktree has changes or submodules.
 */
export async function discardWorktree(
  git: Git,
  { folder, branch = "" }: Pick<Worktree, "folder" | "branch">,
  { force = false, start = "" } = {},
): Promise<boolean> {
  const gitFolder = await gitFolderOf(git.with({ folder })).catch(() => undefined);
  const remove = ["worktree", "remove", ...(force ? ["--force"] : []), "--", folder];
  if (!gitFolder || (await git.tryRun(...remove)) === undefined) return false;
  await forgetCopies(git, gitFolder);
  const unmoved = start !== "" && (await commitOf(git, `refs/heads/${branch}`)) === start;
  await git.tryRun("branch", unmoved ? "-D" : "--delete", "--", branch);
  return true;
}

/** A name stays taken while a removed or discarded worktree of that name can be restored. */
export async function unusedFolderAndBranch(git: Git, worktreesFolder: string, stem: string) {
  const holders = ["refs/heads/agency", "refs/agency/discarded", "refs/agency/removed"];
  const listing = await git.tryRun("for-each-ref", "--format=%(refname)", ...holders);
  const taken = new Set(listing?.split("\n").map((ref) => ref.split("/")[3]));
  for (let copy = 1; ; copy++) {
    const name = copy > 1 ? `${stem}-${copy}` : stem;
    const folder = join(worktreesFolder, name);
    if (!taken.has(name) && !existsSync(folder)) return { folder, branch: `agency/${name}` };
  }
}
