// Copies a worktree's work into the user's checkout, as uncommitted changes, and takes it out again.
import { join } from "node:path";
import { inScratchFolder } from "../../base/files/scratch";
import { nameSome } from "../../base/list-names";
import { blocked } from "../../base/problem";
import { checkoutOn, unfinishedIn } from "../../platform/git/branches";
import type { Git } from "../../platform/git/git";
import { mergeChange, requireMerging, treeOf } from "../../platform/git/merge-trees";
import { carrierCommit, workingFiles, workingTree } from "../../platform/git/working-files";
import { mergeWithBase } from "./base-merge";
import { baseBranchOf, refuseIfUnfinished, type Work } from "./work";
import { keyOf, type WorkRecord } from "./work-records";

/** Resolves to the checkout's folder. */
export async function applyWork(work: Work): Promise<string> {
  const { git, directory, records } = work;
  await requireMerging(git);
  await refuseIfUnfinished(work);
  const { base, tip } = await baseBranchOf(work);
  const checkout = await checkoutOn(git, base);
  if (!checkout) throw blocked(`No checkout is on ${base}. Switch to that branch first.`);
  const files = await workingFiles(git);
  const record = await records.read(directory);
  const { tree: to, conflicts } = await mergeWithBase(git, record, { base, tip }, files.commit);
  if (conflicts.length > 0)
    throw blocked(`It conflicts with ${base} in ${nameSome(conflicts)}. Resolve that first.`);
  const now = await filesOf(checkout);
  // What an earlier Apply put there is replaced, unless the user has committed since.
  const earlier = record.applied?.head === tip ? record.applied : undefined;
  const before = earlier ? await changed(checkout, now, earlier.after, earlier.before) : now;
  const after = await changed(checkout, before, await treeOf(git, tip), to);
  await writeFiles(checkout, now, after, async () => {
    // The ref keeps Git from collecting the copies.
    const copies = await carrierCommit(git, after, [await carrierCommit(git, before, [])]);
    await git.run("keep a copy", "update-ref", `refs/agency/applied/${keyOf(directory)}`, copies);
    const applied = { checkout: checkout.folder, head: tip, work: files.tree, before, after };
    await records.update(directory, { applied: { ...applied, at: Date.now() } });
  });
  return checkout.folder;
}

/** Edits that were made since are kept. */
export async function undoApply(
  checkout: Git,
  { before, after }: NonNullable<WorkRecord["applied"]>,
): Promise<void> {
  const now = await filesOf(checkout);
  await writeFiles(checkout, now, await changed(checkout, now, after, before));
}

async function filesOf(checkout: Git): Promise<string> {
  const operation = await unfinishedIn(checkout);
  if (!operation) return workingTree(checkout);
  throw blocked(`A ${operation} is under way in ${checkout.folder}. Finish or abort it first.`);
}

/** The tree `onto`, with the change between two other trees. */
async function changed(checkout: Git, onto: string, from: string, to: string): Promise<string> {
  const { tree, conflicts } = await mergeChange(checkout, { from, to, onto });
  if (conflicts.length === 0) return tree;
  throw blocked(
    `Your changes to ${nameSome(conflicts)} in ${checkout.folder} are on the same lines, so no file was changed. Move or take back your changes to those lines first.`,
  );
}

/** Takes the files on disk from one tree to another. The index stays as it is. */
async function writeFiles(
  checkout: Git,
  from: string,
  to: string,
  beforeWriting?: () => Promise<void>,
): Promise<void> {
  if (from === to) throw blocked(`The files in ${checkout.folder} are like that already.`);
  await inScratchFolder(async (scratch) => {
    const patch = join(scratch, "patch");
    const diff = ["diff-tree", "-r", "--patch", "--binary", `--output=${patch}`, from, to];
    await checkout.run("compare the files", ...diff);
    const apply = ["apply", "--whitespace=nowarn", patch];
    await checkout.run("apply the changes", ...apply, "--check");
    await beforeWriting?.();
    await checkout.run("apply the changes", ...apply);
  });
}
