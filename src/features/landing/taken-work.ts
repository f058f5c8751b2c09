// A squash or a rebase on the Git host gives the base the work in other commits. Git does not know
// them for the same work, so a merge can show a conflict that is none, and miss a change.
import { listCommits } from "../../platform/git/commits";
import type { Git } from "../../platform/git/git";
import {
  mergeChange,
  mergeCommits,
  pathsBetween,
  treeOf,
  type Merge,
} from "../../platform/git/merge-trees";
import { carrierCommit } from "../../platform/git/working-files";

const mostCommits = 20;
const mostPaths = 100;

/** How much of the change from `start` to `head` a commit has. It counts as having had the commit `had`. */
function shareIn(
  git: Git,
  commit: string,
  { start, head, had }: { start: string; head: string; had?: string },
): Promise<string> {
  return git.remember(`share ${commit} ${start} ${head} ${had ?? ""}`, async () => {
    const onto = await treeOf(git, commit);
    const changesNothing = ({ tree, conflicts }: Merge) => conflicts.length === 0 && tree === onto;
    const [from, to] = [await treeOf(git, head), await treeOf(git, start)];
    if (changesNothing(await mergeChange(git, { from, to, onto }))) return "none";
    const ours = had ? await carrierCommit(git, onto, [commit, had]) : commit;
    return changesNothing(await mergeCommits(git, ours, head)) ? "all" : "some";
  });
}

/** The newest commit of the base that had all the changes of `head`, unless it has reverted them all since. */
export async function commitThatTook(
  git: Git,
  head: string,
  tip: string,
  had?: string,
): Promise<string | undefined> {
  const start = await git.lasting("compare the branches", "merge-base", head, tip);
  const paths = await pathsBetween(git, start, head);
  const list = ["rev-list", "--first-parent", `--max-count=${mostCommits}`, `${head}..${tip}`];
  const args = ["--literal-pathspecs", ...list, "--", ...paths.slice(0, mostPaths)];
  for (const commit of (await git.lasting("list the commits", ...args)).split("\n")) {
    const share = commit ? await shareIn(git, commit, { start, head, had }) : "none";
    if (share !== "some") return share === "all" ? commit : undefined;
  }
  return undefined;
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
    if (ahead.has(pushed) && (await commitThatTook(git, pushed, tip, commit))) commit = pushed;
  if (!commit) return undefined;
  const shared = await git.line("compare the branches", "merge-base", work, tip);
  return { commit, isMergedBack: !!(await commitThatTook(git, commit, shared)) };
}
