import { join } from "node:path";
import { withLock } from "../../base/files/lock";
import type { Git } from "./git";
import { commonFolderOf } from "./git-folders";

/** Locks out other windows while a worktree is added, removed, restored or reloaded. */
export async function withWorktreesLock<T>(git: Git, job: () => Promise<T>): Promise<T> {
  return withLock(join(await commonFolderOf(git), "agency-worktrees.lock"), job);
}
