// A squash or a rebase on the Git host gives the base the work in other commits. Git does not know
// them for the same work, so a merge can show a conflict that is none, and miss a change.
import { listCommits } from "../../platform/git/commits";
import type { Git } from "../../platform/git/git";
import { mergeCommits, pathsBetween, treeOf } from "../../platform/git/merge-trees";
import { carrierCommit } from "../../platform/git/working-files";

const mostCommits = 20;
const mostPaths = 100;

/** The tree of `onto` merged with `head`, or nothing if they conflict. `onto` counts as having the commit `had`. */
function cleanMerge(git: Git, onto: string, head: string, had?: string): Promise<string> {
  return git.remember(`merge ${onto} ${head} ${had ?? ""}`, async () => {
    const ours = had ? await carrierCommit(git, await treeOf(git, onto), [onto, had]) : onto;
    const { tree, conflicts } = await mergeCommits(git, ours, head);
    return conflicts.length > 0 ? "" : tree;
  });
}

/** A commit before `tip` that had all the changes of `head`, unless the base has reverted them since. */
export async function commitThatTook(
  git: Git,
  head: string,
  tip: string,
): Promise<string | undefined> {
  const start = await git.lasting("compare the branches", "merge-base", head, tip);
  const paths = await pathsBetween(git, start, head);
  const list = ["rev-list", "--first-parent", `--max-count=${mostCommits}`, `${head}..${tip}`];
  const args = ["--literal-pathspecs", ...list, "--", ...paths.slice(0, mostPaths)];
  // The newest of them is the one that conflicts.
  for (const commit of (await git.lasting("list the commits", ...args)).split("\n").slice(1)) {
    const outcome = await cleanMerge(git, commit, head);
    if (outcome) return outcome === (await treeOf(git, commit)) ? commit : undefined;
  }
  return undefined;
}

async function hasTaken(git: Git, tip: string, head: string, had?: string): Promise<boolean> {
  const outcome = await cleanMerge(git, tip, head, had);
  return outcome ? outcome === (await treeOf(git, tip)) : !!(await commitThatTook(git, head, tip));
}

/**
 * The last of the work's pushes, given oldest first, that the base has got in other commits.
 * It `isMergedBack` once the worktree has merged those commits of the base.
 */
export async function takenPush(
  git: Git,
  pushes: readonly string[],
  { tip, work }: Record<"tip" | "work", string>,
): Promise<{ commit: string; isMergedBack: boolean } | undefined> {
  if (pushes.length === 0) return undefined;
  const ahead = new Set(await listCommits(git, work, "--not", tip));
  let commit: string | undefined;
  for (const pushed of pushes)
    if (ahead.has(pushed) && (await hasTaken(git, tip, pushed, commit))) commit = pushed;
  if (!commit) return undefined;
  const shared = await git.line("compare the branches", "merge-base", work, tip);
  return { commit, isMergedBack: await hasTaken(git, shared, commit) };
}
