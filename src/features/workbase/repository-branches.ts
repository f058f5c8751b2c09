import { join } from "node:path";
import type { Git, GitIn } from "../../platform/git/git";
import { branchOf, listBranches } from "../../platform/git/starting-point";
import type { WorkbaseModel } from "./workbase-model";

/** The ceiling keeps Git from answering for the workbase itself, if the repository's folder is empty. */
function repositoryOf(gitIn: GitIn, { workbase }: WorkbaseModel, repo: string): Git {
  const repos = join(workbase.root, "repos");
  return gitIn(join(repos, repo)).with({ env: { GIT_CEILING_DIRECTORIES: repos } });
}

/** The local branches and those of `origin`. None, if this machine has no copy of the repository. */
export async function branchesOf(gitIn: GitIn, model: WorkbaseModel, repo: string) {
  const found = await listBranches(repositoryOf(gitIn, model, repo)).catch(() => undefined);
  const remote = found?.remote.flatMap((name) => /^origin\/(.+)/.exec(name)?.[1] ?? []);
  return [...new Set([...(found?.local ?? []), ...(remote ?? [])])];
}

/** The repository's branches, with the likeliest base first. */
export async function basesOf(gitIn: GitIn, model: WorkbaseModel, repo: string): Promise<string[]> {
  const git = repositoryOf(gitIn, model, repo);
  const [branches, remoteHead, head] = await Promise.all([
    branchesOf(gitIn, model, repo),
    git.tryRun("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"),
    branchOf(git),
  ]);
  const checkouts = model.items.flatMap(({ checkout }) =>
    checkout?.repo === repo ? checkout : [],
  );
  const owned = new Set(checkouts.map(({ branch }) => branch));
  const usual = checkouts.find(({ base }) => !owned.has(base))?.base;
  // The HEAD of a linked repository is whichever branch its user is on.
  const likely = [usual, remoteHead?.replace(/^origin\//, ""), "main", "master", head];
  return [
    ...new Set([...likely.flatMap((it) => (it && branches.includes(it) ? it : [])), ...branches]),
  ];
}
