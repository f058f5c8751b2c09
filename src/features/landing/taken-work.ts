// A squash or a rebase on the Git host gives the base the work in other commits. Once the base changes
// those lines again, Git sees a conflict with work that has been delivered.
import type { Git } from "../../platform/git/git";
import { mergeCommits, pathsBetween, treeOf } from "../../platform/git/merge-trees";

const mostCommits = 20;
const mostPaths = 100;

/** The first commit of the base that had all the changes of `head`, if one before `tip` did. */
export async function commitThatTook(
  git: Git,
  head: string,
  tip: string,
): Promise<string | undefined> {
  const start = await git.lasting("compare the branches", "merge-base", head, tip);
  const paths = await pathsBetween(git, start, head);
  const list = ["rev-list", "--first-parent", "--reverse", `${head}..${tip}`];
  const args = ["--literal-pathspecs", ...list, "--", ...paths.slice(0, mostPaths)];
  const touching = (await git.lasting("list the commits", ...args)).split("\n");
  // The last of them is the one that conflicts.
  for (const commit of touching.slice(0, -1).slice(0, mostCommits)) {
    const changed = new Set(await pathsBetween(git, start, commit));
    if (!paths.every((path) => changed.has(path))) continue;
    const { tree, conflicts } = await mergeCommits(git, commit, head);
    if (conflicts.length === 0 && tree === (await treeOf(git, commit))) return commit;
  }
  return undefined;
}
