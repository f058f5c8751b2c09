// Reads from Git where the work in one session directory stands.
import { existsSync } from "node:fs";
import { isWithin } from "../../base/files/paths";
import { localBranchOf } from "../../platform/git/branches";
import type { Git, GitIn } from "../../platform/git/git";
import { commonFolderOf } from "../../platform/git/git-folders";
import { looseCommitOf } from "../../platform/git/loose-refs";
import { isAncestor, pathsBetween, treeOf, whyNoMerging } from "../../platform/git/merge-trees";
import { carrierCommit, workingFiles, workingTree } from "../../platform/git/working-files";
import { forkPoint } from "../../platform/git/changes";
import { repositoryRoot } from "../../platform/git/worktrees";
import type { Checkout } from "../../sessions/session-diff";
import { droppedIn, mergeWithBase, unresolvedIn, type BaseMerge } from "./base-merge";
import type { CheckPlace } from "./checks";
import { commitThatTook } from "./taken-work";
import type { WorkRecord } from "./work-records";
import { commitOf } from "../../platform/git/starting-point";

/** The work as one commit, for merging with other work, and the files that it changes. */
export interface Outgoing {
  readonly commit: string;
  readonly paths: readonly string[];
}

export interface WorkState {
  readonly record: WorkRecord;
  readonly checkout?: Checkout;
  /** The top of the checkout or repository, and the Git folder that its worktrees share. */
  readonly top?: string;
  readonly repository?: string;
  /** The files as they are now. In an ordinary folder they are read only if there is a result to compare. */
  readonly tree?: string;
  /** The base's name, as the user knows it. */
  readonly base?: string;
  readonly isLocalBase?: boolean;
  /** The newest commit that the work was built on, and that the base no longer has. */
  readonly lost?: string;
  /** The pushed commit that the base has got in other commits. Only later work is outgoing. */
  readonly taken?: string;
  /** Absent if the base has all of the work. */
  readonly outgoing?: Outgoing;
  readonly conflicts?: readonly string[];
  /** The files of a merge that was begun in the checkout, whose conflicts are still open. */
  readonly unresolved?: readonly string[];
  /** The files that left the merge view with neither side's change. */
  readonly dropped?: readonly string[];
  /** The base has the recorded landing. At `tip`, the landing can be undone. If it was `rewritten`, as by a rebase, the base has the changes in another commit. */
  readonly landed?: "tip" | "earlier" | "rewritten";
  /** The work has changes and was never landed, but the base has got the same from elsewhere. */
  readonly isRedundant?: boolean;
  /** A commit of the base that had them, or what was `taken`, if it has changed the same lines since. */
  readonly takenAs?: string;
  /** The checkout that the work was applied to still has changes. */
  readonly isApplied?: boolean;
  /** Some window is landing the work. */
  readonly isLanding?: boolean;
  /** Why conflicts are not known. */
  readonly limitation?: string;
  /** When the last commit was made. */
  readonly committedAt?: number;
}

export async function readWorkState(
  gitIn: GitIn,
  directory: string,
  checkout: Checkout | undefined,
  record: WorkRecord,
): Promise<WorkState> {
  const landed = await landedOf(gitIn, record);
  const folder = checkout?.folder ?? directory;
  // A worktree's folder has just come from Git.
  const isTop = checkout?.owner === "git";
  const top = existsSync(folder) && (isTop ? folder : await repositoryRoot(gitIn(folder)));
  if (!top)
    return { record, landed, repository: record.landing?.repository, base: record.landing?.base };
  const git = gitIn(top);
  const committedAt = await timeOfHead(git);
  const known = {
    record,
    landed,
    checkout,
    top,
    committedAt,
    repository: await commonFolderOf(git),
  };
  if (!checkout) return { ...known, tree: record.check && (await workingTree(git)) };

  const { head, commit, tree, merging } = await workingFiles(git);
  const local = await localBranchOf(git, checkout.base);
  const base = local ?? checkout.base;
  const unresolved = merging || record.conflicted ? await unresolvedIn(git, record) : [];
  const isApplied = record.applied && (await hasAppliedFiles(gitIn, record.applied));
  const facts = { ...known, tree, base, isLocalBase: local !== undefined, unresolved, isApplied };
  const limitation = await whyNoMerging(git);
  if (limitation) {
    const paths = await pathsBetween(git, await forkPoint(git, checkout.base), tree);
    return { ...facts, limitation, outgoing: paths.length > 0 ? { commit, paths } : undefined };
  }

  if (checkout.lostBase)
    return {
      ...facts,
      limitation: `The base ${checkout.lostBase} no longer exists. To land, create a branch of that name again.`,
    };
  // What the landing's own check wrote, such as a report, is no new work.
  const { check, landing } = record;
  if (landed && landing && check?.treeAfter === tree && check.ended <= landing.at) return facts;
  const tip = await baseTipOf(git, checkout, base);
  if (!tip) return { ...facts, limitation: `Git does not know the base ${base}. Fetch it.` };
  const {
    tree: merged,
    conflicts,
    lost,
    taken,
  }: Omit<BaseMerge, "against"> = head === tip && !merging
    ? { tree, conflicts: [] }
    : await mergeWithBase(git, record, { base, tip }, commit);
  const mayBeTaken =
    conflicts.length > 0 && !merging && !lost && !taken && tree === (await treeOf(git, head));
  const took = mayBeTaken ? await commitThatTook(git, head, tip) : undefined;
  const takenAs = took?.commit ?? taken?.wholeUntil;
  if (took || (conflicts.length === 0 && merged === (await treeOf(git, tip)))) {
    if (landing) return { ...facts, landed: landed ?? "rewritten" };
    const start = isTop && head !== tip && !lost && (await git.tryRun("merge-base", "HEAD", tip));
    return { ...facts, isRedundant: !!start && tree !== (await treeOf(git, start)), takenAs };
  }
  // Merged with the base, the work cannot seem to conflict with other work over the base's own changes.
  const asLanded = conflicts.length > 0 ? commit : await carrierCommit(git, merged, [tip]);
  const paths = await pathsBetween(git, tip, merged);
  const viewed =
    (record.inMergeView ?? record.merged?.told) && unresolved.length === 0 && record.merged;
  const dropped = viewed ? [...(await droppedIn(git, viewed, commit)).keys()] : [];
  return {
    ...facts,
    conflicts,
    dropped,
    lost,
    taken: taken?.commit,
    takenAs,
    outgoing: { commit: asLanded, paths },
  };
}

async function timeOfHead(git: Git): Promise<number> {
  const head = looseCommitOf(git, "HEAD");
  const log = ["log", "-1", "--no-show-signature", "--format=%ct"];
  const asked = head ? git.lasting("read the commit", ...log, head, "--") : git.tryRun(...log);
  return Number(await asked.catch(() => 0)) * 1000 || 0;
}

/** Agency's work goes to the remote's branch, which its local branch may lag behind. */
async function baseTipOf(git: Git, { owner }: Checkout, base: string): Promise<string | undefined> {
  const local = (await commitOf(git, `refs/heads/${base}`)) ?? (await commitOf(git, base));
  const remote = owner === "agency" && (await commitOf(git, `refs/remotes/origin/${base}`));
  return remote && (!local || (await isAncestor(git, local, remote))) ? remote : local;
}

async function landedOf(gitIn: GitIn, { landing }: WorkRecord): Promise<WorkState["landed"]> {
  if (!landing) return undefined;
  const git = gitIn(landing.repository);
  const tip = await commitOf(git, `refs/heads/${landing.base}`);
  if (tip === landing.commit) return "tip";
  return tip && (await isAncestor(git, landing.commit, tip)) ? "earlier" : undefined;
}

async function hasAppliedFiles(
  gitIn: GitIn,
  { checkout, before, after }: NonNullable<WorkRecord["applied"]>,
): Promise<boolean> {
  if (!existsSync(checkout)) return false;
  const git = gitIn(checkout);
  const differing = new Set(await pathsBetween(git, before, await workingTree(git)));
  return (await pathsBetween(git, before, after)).some((path) => differing.has(path));
}

/** A check runs in the session's directory, or in the checkout if the directory is outside it. */
export function checkPlaceOf(directory: string, { checkout }: WorkState): CheckPlace {
  const isOutside = checkout && !isWithin(checkout.folder, directory);
  return { directory, cwd: isOutside ? checkout.folder : directory };
}
