// A squash or a rebase on the Git host gives the base the work in other commits. Git does not know
// them for the same work, so a merge can show a conflict that is none, and miss a change.
import type { Git } from "../../platform/git/git";
import { mergeChange, mergeCommits, pathsBetween, treeOf } from "../../platform/git/merge-trees";

const mostCommits = 20;
const mostPaths = 100;

/** The commit by which the base got all the changes of `head`, unless it has reverted them since. */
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
    const outcome = await git.remember(`merge ${commit} ${head}`, async () => {
      const { tree, conflicts } = await mergeCommits(git, commit, head);
      return conflicts.length > 0 ? "" : tree;
    });
    if (outcome) return outcome === (await treeOf(git, commit)) ? commit : undefined;
  }
  return undefined;
}

/** The files whose change since the push the base lacks. A merge misses one that takes back pushed work. */
export async function changesLeftOut(
  git: Git,
  { pushed, tree, tip }: Record<"pushed" | "tree" | "tip", string>,
): Promise<string[]> {
  // After a rebase, Git forgets the pushed tree in time.
  if (pushed === tree || !(await git.succeeds("cat-file", "-e", pushed))) return [];
  const onto = await treeOf(git, tip);
  const merged = await mergeChange(git, { from: pushed, to: tree, onto });
  const paths = await pathsBetween(git, onto, merged.tree);
  return paths.filter((path) => !merged.conflicts.includes(path));
}
