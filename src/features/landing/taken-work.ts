// A squash or a rebase on the Git host gives the base the work in other commits. Git does not know
// them for the same work, so a merge can show a conflict that is none, and miss a change.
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
    const from = await treeOf(git, head);
    for (const earlier of had ? [start, had] : [start]) {
      const to = await treeOf(git, earlier);
      if (changesNothing(await mergeChange(git, { from, to, onto }))) return "none";
    }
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
): Promise<{ commit: string; isChangedSince: boolean } | undefined> {
  const start = await git.lasting("compare the branches", "merge-base", head, tip);
  const paths = [
    ...(had ? await pathsBetween(git, had, head) : []),
    ...(await pathsBetween(git, start, head)),
  ];
  const list = ["rev-list", "--first-parent", `--max-count=${mostCommits}`, `${head}..${tip}`];
  const args = ["--literal-pathspecs", ...list, "--", ...paths.slice(0, mostPaths)];
  const touching = (await git.lasting("list the commits", ...args)).split("\n");
  for (const commit of touching) {
    const share = commit ? await shareIn(git, commit, { start, head, had }) : "none";
    if (share !== "some")
      return share === "all" ? { commit, isChangedSince: commit !== touching[0] } : undefined;
  }
  return undefined;
}

export interface TakenPush {
  readonly commit: string;
  /** The base's last commit with all of it, if the base has changed or taken back some since. */
  readonly wholeUntil?: string;
  /** The worktree has merged the base since the base got it. */
  readonly isMergedBack: boolean;
}

/** The last of the pushes that the base has got in other commits. `pushes` has those that it lacks, oldest first. */
export async function takenPush(
  git: Git,
  pushes: readonly string[],
  { tip, work }: Record<"tip" | "work", string>,
): Promise<TakenPush | undefined> {
  let last: Omit<TakenPush, "isMergedBack"> | undefined;
  for (const commit of pushes) {
    const took = await commitThatTook(git, commit, tip, last?.commit);
    if (took) last = { commit, wholeUntil: took.isChangedSince ? took.commit : undefined };
  }
  if (!last) return undefined;
  const shared = await git.line("compare the branches", "merge-base", work, tip);
  return { ...last, isMergedBack: !!(await commitThatTook(git, last.commit, shared)) };
}
