import { blocked, Problem } from "../../base/problem";
import { unmergedIn, type Conflict } from "../../platform/git/conflicts";
import type { Git } from "../../platform/git/git";
import { requireMerging } from "../../platform/git/merge-trees";
import { workingFiles } from "../../platform/git/working-files";
import { droppedIn, mergeWithBase, unresolvedIn, withMarkers } from "./base-merge";
import { baseBranchOf, commitWork, prepareUpdate, refuseIfUnfinished, type Work } from "./work";
import { mergeHeadOf } from "../../platform/git/starting-point";

export interface OpenMerge {
  readonly base: string;
  readonly folder: string;
  readonly files: readonly string[];
  /**
   * The files that the merge view can open: those that both sides have. One that was staged with its markers is
   * left out, because that view removes them, and nothing else tells of its conflict.
   */
  readonly twoSided: readonly string[];
}

async function twoSidedIn(git: Git): Promise<Conflict[]> {
  return (await unmergedIn(git)).filter(({ ours, theirs }) => ours && theirs);
}

/** Commits the work and merges the base into the worktree, which leaves the conflicts in its files. */
export async function beginMerge(work: Work, message: string): Promise<OpenMerge> {
  const { git, records, directory } = work;
  await requireMerging(git);
  const { base, tip } = await baseBranchOf(work);
  const record = await records.read(directory);
  let files = await unresolvedIn(git, record);
  const describe = (twoSided: readonly Conflict[]): OpenMerge => ({
    base,
    folder: git.folder,
    files,
    twoSided: twoSided.map(({ path }) => path),
  });
  if (files.length > 0) return describe(await twoSidedIn(git));
  await refuseIfUnfinished(work);
  const made = await commitWork(work, await workingFiles(git), message);
  if (made) await records.addOwnCommit(directory, made);
  // What an earlier merge has lost stays flagged.
  const { conflicts: earlier = [], told } = record.merged ?? {};
  const lost = record.merged && (await droppedIn(git, record.merged, "HEAD"));
  const dropped = earlier.filter(({ path }) => lost?.has(path));
  const { against, tree } = await mergeWithBase(git, record, { base, tip }, "HEAD");
  await prepareUpdate(work, "HEAD", tree);
  const options = ["--no-commit", "--no-ff", "--no-autostash", "--no-overwrite-ignore"];
  const { errorText } = await git.spawn(["merge", ...options, `--message=Merge ${base}`, against]);
  if (!(await mergeHeadOf(git)))
    throw new Problem(`Git could not merge ${base} into the worktree: ${errorText}`);
  files = await unresolvedIn(git);
  const conflicts = await twoSidedIn(git);
  const isNew = ({ path }: Conflict): boolean => conflicts.some((it) => it.path === path);
  await records.update(directory, {
    merged: { against, conflicts: [...conflicts, ...dropped.filter((it) => !isNew(it))], told },
    conflicted: await withMarkers(git, files),
    inMergeView: undefined,
  });
  if (files.length === 0) throw blocked(`The work no longer conflicts with ${base}. Land it.`);
  return describe(conflicts);
}
