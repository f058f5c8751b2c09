import { blocked, Problem } from "../../base/problem";
import { requireMerging } from "../../platform/git/merge-trees";
import { workingFiles } from "../../platform/git/working-files";
import { mergeWithBase, unmergedIn, unresolvedIn, withMarkers } from "./base-merge";
import { baseBranchOf, commitWork, prepareUpdate, refuseIfUnfinished, type Work } from "./work";
import { mergeHeadOf } from "../../platform/git/starting-point";

export interface OpenMerge {
  readonly base: string;
  readonly folder: string;
  readonly files: readonly string[];
  /**
   * Those of the files that were staged with their markers. Nothing else tells of their conflicts, so
   * they must not open in the merge view, which removes markers.
   */
  readonly staged: readonly string[];
}

/** Commits the work and merges the base into the worktree, which leaves the conflicts in its files. */
export async function beginMerge(work: Work, message: string): Promise<OpenMerge> {
  const { git, records, directory } = work;
  await requireMerging(git);
  const { base, tip } = await baseBranchOf(work);
  const record = await records.read(directory);
  let files = await unresolvedIn(git, record);
  if (files.length > 0) {
    const unmerged = await unmergedIn(git);
    return { base, folder: git.folder, files, staged: files.filter((it) => !unmerged.has(it)) };
  }
  await refuseIfUnfinished(work);
  const made = await commitWork(work, await workingFiles(git), message);
  if (made) await records.addOwnCommit(directory, made);
  const { against, tree } = await mergeWithBase(git, record, { base, tip }, "HEAD");
  await prepareUpdate(work, "HEAD", tree);
  const options = ["--no-commit", "--no-ff", "--no-autostash", "--no-overwrite-ignore"];
  const { errorText } = await git.spawn(["merge", ...options, against]);
  if (!(await mergeHeadOf(git)))
    throw new Problem(`Git could not merge ${base} into the worktree: ${errorText}`);
  files = await unresolvedIn(git);
  await records.update(directory, {
    conflicted: await withMarkers(git, files),
    inMergeView: undefined,
  });
  if (files.length === 0) throw blocked(`The work no longer conflicts with ${base}. Land it.`);
  return { base, folder: git.folder, files, staged: [] };
}
