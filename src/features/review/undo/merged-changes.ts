// A conflict can be resolved in the session's favour. The file then has just what the session wrote, but the
// text from before its turn is older than the other side's change, and going back to it would take that out too.
import { join } from "node:path";
import { listCommits } from "../../../platform/git/commits";
import type { Git } from "../../../platform/git/git";
import { reflogOf } from "../../../platform/git/reflog";
import { mergeHeadOf } from "../../../platform/git/starting-point";
import { applyChange, isSameFile } from "../merge-files";
import type { FilePlan } from "./file-plan";
import { stateIn } from "./revert";

/** `@{0}` is the current branch. A landing's commit shows in its reflog as a reset. */
const ownWork = [
  { ref: "@{0}", reason: /^(commit|cherry-pick|revert|branch: Reset)/ },
  { ref: "HEAD", reason: /^[^:]*\((pick|continue|squash|fixup|reword)\)/ },
];

/** The commits that were made on other branches, and that the checkout has taken in since that time. */
async function commitsMergedSince(git: Git, time: number): Promise<string[]> {
  const moves = await reflogOf(git, "HEAD");
  // The reflog counts in seconds, so a move in that very second may have come before or after.
  const unsure = moves.filter(({ at }) => at <= time && time < at + 1000);
  const then = moves.find(({ at }) => at + 1000 <= time) ?? moves.at(-1);
  const merging = await mergeHeadOf(git);
  if (then === moves[0] && !merging) return [];
  const latest = then?.commit ?? "HEAD";
  const shared =
    unsure.length > 0 &&
    (await git.tryRun("merge-base", "--octopus", latest, ...unsure.map(({ commit }) => commit)));
  const range = ["HEAD", ...(merging ? [merging] : []), "--not", shared || latest];
  const commits = new Set(await listCommits(git, "--no-merges", ...range));
  for (const { ref, reason } of ownWork)
    for (const move of await reflogOf(git, ref))
      if (reason.test(move.reason)) commits.delete(move.commit);
  return [...commits];
}

async function undoesCommit(git: Git, commit: string, file: FilePlan): Promise<boolean> {
  const before = await stateIn(git, `${commit}^`, file.path);
  const after = await stateIn(git, commit, file.path);
  if (applyChange(file.current, before, after) !== "clash") return false;
  const redone = applyChange(file.safeResult, before, after);
  return redone !== "clash" && !isSameFile(redone, file.safeResult);
}

/** Treats such a file as one whose lines someone else has edited. `git` is at the top of the checkout. */
export async function spareMergedChanges(
  git: Git,
  files: readonly FilePlan[],
  since: number,
): Promise<FilePlan[]> {
  const changing = files.filter(({ current, safeResult }) => !isSameFile(current, safeResult));
  const open = new Map(changing.map((file) => [file.path, file]));
  const spared = new Set<FilePlan>();
  const commits = open.size > 0 ? await commitsMergedSince(git, since) : [];
  for (const [commit, names] of await pathsByCommit(git, commits)) {
    for (const file of names.flatMap((name) => open.get(join(git.folder, name)) ?? []))
      if (!spared.has(file) && (await undoesCommit(git, commit, file))) spared.add(file);
  }
  return files.map((file) =>
    spared.has(file)
      ? { ...file, safeResult: file.current, conflict: "clash", merged: false }
      : file,
  );
}

async function pathsByCommit(git: Git, commits: readonly string[]): Promise<Map<string, string[]>> {
  const paths = new Map<string, string[]>();
  if (commits.length === 0) return paths;
  const options = ["--stdin", "-r", "-z", "--name-only", "--no-renames"];
  const listing = await git.pipe(
    "list the changes",
    `${commits.join("\n")}\n`,
    "diff-tree",
    ...options,
  );
  const known = new Set(commits);
  let names: string[] = [];
  for (const entry of listing.toString().split("\0")) {
    if (known.has(entry)) paths.set(entry, (names = []));
    else names.push(entry);
  }
  return paths;
}
