// How a worktree's work merges with its base.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { nameSome } from "../../base/list-names";
import { blocked } from "../../base/problem";
import { listCommits } from "../../platform/git/commits";
import { dropsBothSides, unmergedIn } from "../../platform/git/conflicts";
import type { Git } from "../../platform/git/git";
import { isAncestor, mergeCommits, treeOf, type Merge } from "../../platform/git/merge-trees";
import { reflogOf } from "../../platform/git/reflog";
import { carrierCommit } from "../../platform/git/working-files";
import { takenPush, type TakenPush } from "./taken-work";
import type { WorkRecord } from "./work-records";

export interface Base {
  readonly base: string;
  readonly tip: string;
}

export interface BaseMerge extends Merge {
  /**
   * The commit that was merged. It is the base's tip, unless the work was built on commits that the base
   * has since lost, as by an undone landing or an amend, or that the base has got by a squash. Those are left out.
   */
  readonly against: string;
  readonly lost?: string;
  readonly taken?: TakenPush;
}

export async function mergeWithBase(
  git: Git,
  record: WorkRecord,
  { base, tip }: Base,
  work: string,
): Promise<BaseMerge> {
  const ahead = await commitsAhead(git, work, tip);
  const lost = await newestLostCommit(git, record, base, ahead);
  if (lost && record.undone && (await isAncestor(git, record.undone, lost))) {
    throw blocked(
      "This work is interleaved with another session's landing that was undone. Land that session again first.",
    );
  }
  const pushes = record.proposed?.commits?.filter((commit) => ahead.includes(commit)) ?? [];
  const taken = await takenPush(git, pushes, { tip, work });
  // With such a commit as a parent, the base counts as having had it, so only later work is merged.
  const parents = [tip, lost, !taken?.isMergedBack && taken?.commit].flatMap((it) => it || []);
  const against = lost || taken ? await carrierCommit(git, await treeOf(git, tip), parents) : tip;
  return { ...(await mergeCommits(git, against, work)), against, lost, taken };
}

/** The commits of the work that the base lacks, newest first. */
export function commitsAhead(git: Git, work: string, tip: string): Promise<string[]> {
  return listCommits(git, "--topo-order", work, "--not", tip);
}

/** The base's reflog says which commits it once had. One that was made in this worktree is still its work. */
export async function newestLostCommit(
  git: Git,
  { ownCommits = [], landing, undone }: WorkRecord,
  base: string,
  ahead: readonly string[],
): Promise<string | undefined> {
  const reflog = await reflogOf(git, `refs/heads/${base}`);
  const once = new Set(reflog.map(({ commit }) => commit));
  const lost = ahead.filter((it) => once.has(it));
  if (lost.length === 0) return undefined;
  const madeHere = (await reflogOf(git, "HEAD"))
    .filter(({ reason }) => /^(commit|cherry-pick|revert)/.test(reason))
    .map(({ commit }) => commit);
  const own = new Set([...ownCommits, ...madeHere, landing?.commit, undone]);
  return lost.find((commit) => !own.has(commit));
}

/** Those of the files that have conflict markers. */
export async function withMarkers(git: Git, paths: readonly string[]): Promise<string[]> {
  const marked: string[] = [];
  for (const path of paths) {
    const text = await readFile(join(git.folder, path), "latin1").catch(() => "");
    if (/^(<{7,}|>{7,}) /m.test(text)) marked.push(path);
  }
  return marked;
}

/**
 * The files whose conflicts are still open. A file is open while it has markers. If it never had any,
 * as a binary file, or if the merge view has removed them, it is open until it is staged.
 */
export async function unresolvedIn(
  git: Git,
  { conflicted: marked = [], inMergeView }: Partial<WorkRecord> = {},
): Promise<string[]> {
  const unmerged = new Set((await unmergedIn(git)).map(({ path }) => path));
  if (!inMergeView) for (const path of marked) unmerged.delete(path);
  return [...new Set([...(await withMarkers(git, marked)), ...unmerged])];
}

/**
 * The merge view puts the ancestor's text in each conflict's place, which looks resolved once it is staged.
 * Resolves to the blobs of such files in `commit`, by path.
 */
export async function droppedIn(
  git: Git,
  { against, conflicts }: NonNullable<WorkRecord["merged"]>,
  commit: string,
  exceptBlobs: readonly string[] = [],
): Promise<Map<string, string>> {
  const dropped = new Map<string, string>();
  // The merge may have been aborted.
  if (!(await isAncestor(git, against, commit))) return dropped;
  for (const conflict of conflicts) {
    const blob = await git.tryRun("rev-parse", "--verify", `${commit}:${conflict.path}`);
    if (blob && !exceptBlobs.includes(blob) && (await dropsBothSides(git, conflict, blob)))
      dropped.set(conflict.path, blob);
  }
  return dropped;
}

export function describeDropped(paths: readonly string[]): string {
  return `A conflict in ${nameSome(paths)} has neither side's change in its place, as when nothing is accepted in the merge view.`;
}
