import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { Problem } from "../model/problem";
import { isWithin } from "../process/paths";
import type { Git } from "./git";

/** A linked worktree. */
export interface Worktree {
  readonly folder: string;
  /** Absent while its head is detached. */
  readonly branch?: string;
  /** What its changes are measured from. */
  readonly base: string;
}

const baseKey = (branch: string): string => `branch.${branch}.agency-base`;

/** Beside the repository, as the editor's own worktrees are, so that no search or build meets them. */
const homeOfWorktrees = (top: string): string => `${top}.worktrees`;

export async function topOf(git: Git): Promise<string | undefined> {
  const top = await git.ask("rev-parse", "--show-toplevel");
  return top && resolve(top);
}

/**
 * The folders in which a folder's work goes on in other worktrees. A folder that is itself in a linked
 * worktree has only those made from it: its siblings are other work.
 */
export async function worktreesOf(git: Git): Promise<string[]> {
  const { folder } = git;
  const listing = (await git.ask("worktree", "list", "--porcelain")) ?? "";
  const all = [...listing.matchAll(/^worktree (.+)$/gm)].map(([, path = ""]) => resolve(path));
  const top = all.findLast((worktree) => isWithin(worktree, folder));
  if (!top) return [];
  const home = homeOfWorktrees(top);
  const others = all.slice(1).filter((worktree) => top === all[0] || isWithin(home, worktree));
  const counterparts = others.map((worktree) => join(worktree, relative(top, folder)));
  // With the home itself, the sessions of a worktree that has been removed stay in view.
  return top === folder ? [...counterparts, home] : counterparts;
}

/** The linked worktree that holds the folder, if one does. */
export async function worktreeAt(git: Git): Promise<Worktree | undefined> {
  const places = await git.ask("rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir");
  const [folder, own, common] = (places?.split("\n") ?? []).map((it) => resolve(git.folder, it));
  if (!folder || own === common) return undefined;
  const branch = await branchOf(git);
  const base = branch && (await git.ask("config", baseKey(branch)));
  const known = base && (await git.ask("rev-parse", "--verify", "--end-of-options", base));
  return { folder, branch, base: known ? base : "main-worktree/HEAD" };
}

/** Checks the current commit out on a new branch, named after `name`. */
export async function addWorktree(git: Git, name: string): Promise<Worktree & { top: string }> {
  const top = await topOf(git);
  const head = top && (await git.ask("rev-parse", "--verify", "HEAD"));
  if (!top || !head) {
    const lack = top ? "has no commit yet. Make one" : 'is not in a Git repository. Run "git init"';
    throw new Problem(`${basename(git.folder)} ${lack}, or start without a worktree.`);
  }
  const base = (await branchOf(git)) ?? head;
  const { folder, branch } = await freePlace(git, homeOfWorktrees(top), name);
  await git.do("create the worktree", "worktree", "add", "-b", branch, "--", folder, head);
  await git.do("record the base", "config", baseKey(branch), base);
  return { folder, branch, base, top };
}

/** Takes back a worktree that nothing has used. Git refuses if something has. */
export async function discardWorktree(git: Git, { folder, branch = "" }: Worktree): Promise<void> {
  if ((await git.ask("worktree", "remove", "--", folder)) === undefined) return;
  await git.ask("branch", "--delete", "--", branch);
}

/** What a worktree holds that no commit does. Ignored folders are named whole. */
export async function looseWork(git: Git): Promise<{ uncommitted: number; ignored: string[] }> {
  const list = async (...args: string[]): Promise<string[]> =>
    (await git.do("read the worktree", ...args, "-z")).split("\0").filter(Boolean);
  const changed = await list("status", "--porcelain", "--no-renames", "--untracked-files=all");
  const ignored = await list("ls-files", "-o", "-i", "--exclude-standard", "--directory");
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

function branchOf(git: Git): Promise<string | undefined> {
  return git.ask("symbolic-ref", "--quiet", "--short", "HEAD");
}

async function freePlace(git: Git, home: string, stem: string) {
  for (let copy = 1; ; copy++) {
    const name = copy > 1 ? `${stem}-${copy}` : stem;
    const place = { folder: join(home, name), branch: `agency/${name}` };
    const taken = await git.ask("rev-parse", "--verify", `refs/heads/${place.branch}`);
    if (!taken && !existsSync(place.folder)) return place;
  }
}

async function commitStaged(git: Git, message: string): Promise<void> {
  if ((await git.ask("diff", "--cached", "--quiet")) !== undefined) return;
  await git.do("commit the changes", "commit", "--no-verify", "--message", message);
}

async function refuseIfMidway(git: Git): Promise<void> {
  const own = await git.do("read the worktree", "rev-parse", "--absolute-git-dir");
  const marks = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
  if (marks.some((mark) => existsSync(join(own.trimEnd(), mark)))) {
    throw new Problem(
      "A merge or rebase is under way in that worktree. Finish or abort it first.",
      {
        blocked: true,
      },
    );
  }
}
