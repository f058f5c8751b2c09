// A dependency that is done can still get commits, as from an agent that has not ended its turn.
import type { WorkItem } from "../../platform/agency/graph";
import type { GitIn } from "../../platform/git/git";
import { commitOf } from "../../platform/git/starting-point";
import type { WorkbaseModel } from "../workbase";
import { buildsOn, repositoryOf } from "./missing-commits";

/** Where the branches of a unit's dependencies stood when their commits were looked for. */
export interface DependencyTips {
  readonly repository: string;
  /** By branch. */
  readonly commits: Readonly<Record<string, string>>;
}

export async function readTips(
  gitIn: GitIn,
  model: WorkbaseModel,
  unit: WorkItem,
): Promise<DependencyTips | undefined> {
  const git = repositoryOf(gitIn, model, unit)?.git;
  if (!git) return undefined;
  const commits: Record<string, string> = {};
  for (const { checkout } of buildsOn(model.items, unit)) {
    const commit = checkout && (await commitOf(git, `refs/heads/${checkout.branch}`));
    if (commit) commits[checkout.branch] = commit;
  }
  return { repository: git.folder, commits };
}

/** The first of those branches that has moved since. One that was deleted has nothing new. */
export async function movedBranch(
  gitIn: GitIn,
  tips?: DependencyTips,
): Promise<string | undefined> {
  if (!tips) return undefined;
  for (const [branch, before] of Object.entries(tips.commits)) {
    const now = await commitOf(gitIn(tips.repository), `refs/heads/${branch}`);
    if (now && now !== before) return branch;
  }
  return undefined;
}
