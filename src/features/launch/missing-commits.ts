// Agency fetches a unit's base, but then branches from the base as the repository has it, which for
// `main` is the local branch. So a dependency that is done, even by a merged pull request, can be missing.
import { join } from "node:path";
import { blocked } from "../../base/problem";
import type { WorkItem } from "../../platform/agency/graph";
import { checkoutOn, moveBranch } from "../../platform/git/branches";
import { fetchBranch } from "../../platform/git/fetch-branch";
import type { Git, GitIn } from "../../platform/git/git";
import { hasWork } from "../../platform/git/has-work";
import { isAncestor } from "../../platform/git/merge-trees";
import { commitOf } from "../../platform/git/starting-point";
import { dependenciesOf, type WorkbaseModel } from "../workbase";

export interface MissingCommits {
  /** What is missing, and how to bring it in. */
  readonly message: string;
  /** The branch that `bringCommits` can move forward to get them, if that is all that it takes. */
  readonly behind?: string;
  /** What the user must do otherwise, in a few words. */
  readonly remedy?: string;
  /** Whether the base could be fetched. */
  readonly isFetched: boolean;
}

/** The units in the same repository that `unit` builds on, also through units in other repositories. */
export function buildsOn(items: readonly WorkItem[], unit: WorkItem): WorkItem[] {
  const isHere = ({ checkout }: WorkItem): boolean => checkout?.repo === unit.checkout?.repo;
  const found = new Set(dependenciesOf(items, unit));
  for (const other of found)
    if (!isHere(other)) for (const further of dependenciesOf(items, other)) found.add(further);
  return [...found].filter((other) => isHere(other) && other.status === "done");
}

export function repositoryOf(gitIn: GitIn, { workbase }: WorkbaseModel, { checkout }: WorkItem) {
  if (!checkout) return undefined;
  const base = checkout.base.replace(/^(refs\/remotes\/)?origin\/|^refs\/heads\//, "");
  const git = gitIn(join(workbase.root, "repos", checkout.repo));
  return { ...checkout, git, baseBranch: base, remote: `refs/remotes/origin/${base}` };
}

/** Moves a branch to `target`, if that loses none of its commits. */
async function fastForward(git: Git, branch: string, target: string): Promise<void> {
  const [from, to] = [await commitOf(git, `refs/heads/${branch}`), await commitOf(git, target)];
  if (from && to && from !== to && (await isAncestor(git, from, to)))
    await moveBranch(git, branch, { from, to });
}

/**
 * Says so if the unit would start without the work of a dependency that is done. Before it does, it fetches
 * the base, unless it is given the outcome of a `recent` fetch.
 */
export async function missingCommits(
  gitIn: GitIn,
  model: WorkbaseModel,
  unit: WorkItem,
  recent?: Pick<MissingCommits, "isFetched">,
): Promise<MissingCommits | undefined> {
  const repository = repositoryOf(gitIn, model, unit);
  const dependencies = buildsOn(model.items, unit);
  if (!repository || dependencies.length === 0) return undefined;
  const { git, branch, base, baseBranch, remote } = repository;
  const own = await commitOf(git, `refs/heads/${branch}`);

  /** `isFetched`: the remote's branch is known to be as new as any merged pull request. */
  async function lacking(name: string, isFetched = false): Promise<WorkItem[]> {
    const start = await commitOf(git, name);
    const hasRemote = start && isFetched && (await isAncestor(git, remote, start));
    const lacks = async (other: WorkItem): Promise<WorkItem[]> => {
      // A pull request can be changed on its host, and then matches no commit here.
      const isMerged = other.pullRequest?.state === "merged" && other.checkout?.base === base;
      if (!start || (isMerged && hasRemote)) return [];
      const tip = await commitOf(git, `refs/heads/${other.checkout?.branch}`);
      return (tip ? await hasWork(git, start, tip) : !isMerged) ? [] : [other];
    };
    return (await Promise.all(dependencies.map(lacks))).flat();
  }

  if ((await lacking(own ?? base)).length === 0) return undefined;
  const isFetched = recent?.isFetched ?? (await fetchBase(repository));
  const missing = await lacking(own ?? base, isFetched);
  if (missing.length === 0) return undefined;

  const leadOf = (units: readonly WorkItem[], start: string): string => {
    const names = units.map(({ key }) => key).join(", ");
    const done = `${names} ${units.length > 1 ? "are done, but their" : "is done, but its"} commits`;
    return `${done} are not in ${start}, from which ${unit.key} would start.`;
  };
  for (const source of [base, remote]) {
    const tip = await commitOf(git, source);
    if (!tip || (await lacking(tip, isFetched)).length > 0) continue;
    const name = source.replace("refs/remotes/", "");
    const canMove = await isAncestor(git, own ?? base, tip);
    const behind = canMove ? (own ? branch : baseBranch) : undefined;
    return {
      message: `${leadOf(missing, own ? branch : base)} They are in ${name}${behind ? "" : ": merge that in"}.`,
      behind,
      remedy: behind ? undefined : `Merge ${name} into ${own ? branch : base}`,
      isFetched,
    };
  }
  // The work must reach the base first, also if the unit has a branch already.
  const notInBase = own ? await lacking(base, isFetched) : [];
  const absent = notInBase.length > 0 ? notInBase : missing;
  const branches = absent.map(({ checkout }) => checkout?.branch).join(", ");
  const isOffline =
    !isFetched && missing.some(({ pullRequest }) => pullRequest?.state === "merged");
  const remedy = isOffline ? `Pull ${baseBranch}` : `Merge ${branches} into ${base}`;
  const next = isOffline ? `Git could not fetch ${baseBranch} from origin: pull it` : remedy;
  return { message: `${leadOf(absent, base)} ${next}.`, remedy, isFetched };
}

async function fetchBase({
  git,
  baseBranch,
  remote,
}: NonNullable<ReturnType<typeof repositoryOf>>): Promise<boolean> {
  const isFetched = await fetchBranch(git, "origin", baseBranch);
  // `agency repo add` makes a bare clone. Nobody works in it, and nothing else moves its branches.
  if (isFetched && (await git.tryRun("config", "core.bare")) === "true")
    if (!(await checkoutOn(git, baseBranch))) await fastForward(git, baseBranch, remote);
  return isFetched;
}

/** Moves the unit's base forward to the remote's, and the unit's own branch forward to its base. */
export async function bringCommits(
  gitIn: GitIn,
  model: WorkbaseModel,
  unit: WorkItem,
): Promise<void> {
  const repository = repositoryOf(gitIn, model, unit);
  if (!repository) throw blocked(`${unit.key} has no branch. Name a task or a phase that has one.`);
  const { git, branch, base, remote } = repository;
  await fetchBase(repository);
  await fastForward(git, base.replace("refs/heads/", ""), remote);
  for (const source of [base, remote]) await fastForward(git, branch, source);
}
