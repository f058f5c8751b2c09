// The work of an Agency unit that only this machine has, in words for a dialog.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { plural } from "../../base/format";
import { nameSome } from "../../base/list-names";
import { blocked, messageOf } from "../../base/problem";
import type { WorkItem } from "../../platform/agency/graph";
import type { Workbase } from "../../platform/agency/workbase";
import { listCommits } from "../../platform/git/commits";
import { fetchBranch } from "../../platform/git/fetch-branch";
import type { Git, GitIn } from "../../platform/git/git";
import { hasWork } from "../../platform/git/has-work";
import { countUnpushed, uncommittedPaths } from "../../platform/git/loose-work";
import { backupDays, sortIgnored } from "./ignored-backups";

/** The item itself if it is a unit, and otherwise the units below it. */
export function unitsIn(items: readonly WorkItem[], item: WorkItem): WorkItem[] {
  if (item.unit) return [item];
  return items.filter(({ parentId }) => parentId === item.id).flatMap((it) => unitsIn(items, it));
}

async function warnOfCommits(
  git: Git,
  { key, pullRequest }: WorkItem,
  { remote, branch, base }: Record<"remote" | "branch" | "base", string>,
  tips: readonly string[],
): Promise<string | false> {
  if (pullRequest?.state !== "merged") {
    const count = await countUnpushed(git, tips, base);
    return count > 0 && `${key} has ${plural(count, "unpushed commit")}.`;
  }
  // A merged branch is often squashed, so only its changes can be found in the base.
  const find = (names: readonly string[]) =>
    listCommits(git, "--no-walk", "--ignore-missing", ...names);
  async function isInBase(): Promise<boolean> {
    const [start = base] = await find([`refs/remotes/${remote}/${base}`]);
    const found = (await find(tips)).map((tip) => hasWork(git, start, tip));
    return (await Promise.all(found)).every(Boolean);
  }
  if (await isInBase()) return false;
  const isFetched = await fetchBranch(git, remote, base);
  if (isFetched && (await isInBase())) return false;
  const why = isFetched
    ? `${remote}/${base} does not have all the changes of ${branch}`
    : `Git could not fetch ${base} from ${remote} to find out`;
  return `${key} may have work that its merged pull request lacks: ${why}.`;
}

/**
 * With `deleting`, the checkout is about to be deleted. Agency does not delete a checkout that has
 * uncommitted files.
 */
export async function warnOfLooseWork(
  gitIn: GitIn,
  { root, delivery }: Workbase,
  item: WorkItem,
  { deleting }: { deleting: boolean },
): Promise<string[]> {
  const { key, checkout } = item;
  if (!checkout) return [];
  const { folder, repo, branch } = checkout;
  // The branch outlasts its checkout.
  const present = existsSync(folder);
  const git = gitIn(present ? folder : join(root, "repos", repo));
  if (!existsSync(git.folder)) return [];
  const tips = [`refs/heads/${branch}`, ...(present ? ["HEAD"] : [])];
  const found = await Promise.all([
    present ? uncommittedPaths(git) : [],
    warnOfCommits(git, item, { ...checkout, remote: delivery?.remote ?? "origin" }, tips),
    present && deleting ? sortIgnored(git) : { copied: [], lost: [] },
  ]).catch(messageOf);
  if (typeof found === "string") return [`${key} may have work that is not pushed. ${found}`];

  const [uncommitted, unpushed, { copied, lost }] = found;
  const files = `${key} has ${plural(uncommitted.length, "uncommitted file")}: ${nameSome(uncommitted)}.`;
  if (deleting && uncommitted.some((path) => !path.endsWith(".DS_Store"))) {
    throw blocked(`${files} Commit or discard the changes, then try again.`);
  }
  return [
    uncommitted.length > 0 && files,
    unpushed,
    copied.length > 0 &&
      `These ignored files of ${key} are copied first, and kept for ${backupDays} days: ${nameSome(copied)}.`,
    lost.length > 0 &&
      `These ignored files of ${key} are too large to copy, and will be deleted for good: ${nameSome(lost)}.`,
  ].filter((sentence) => sentence !== false);
}
