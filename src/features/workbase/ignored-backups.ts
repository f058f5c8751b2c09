// Agency deletes an archived unit's checkout with the files in it that Git ignores, such as `.env`.
import type { Stats } from "node:fs";
import { cp, lstat, mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { canonicalDirectory } from "../../base/files/paths";
import { slugOf } from "../../base/format";
import { messageOf, Problem } from "../../base/problem";
import type { WorkItem } from "../../platform/agency/graph";
import type { Git, GitIn } from "../../platform/git/git";
import { ignoredPaths } from "../../platform/git/loose-work";

/** An ignored file or folder that is larger than this, such as `node_modules`, is not copied. */
const sizeLimits = { bytes: 20 * 2 ** 20, files: 1000 };
export const backupDays = 30;

/** A checkout's ignored files and folders: those that get a copy, and those that are too large. */
export async function sortIgnored(git: Git): Promise<{ copied: string[]; lost: string[] }> {
  const sorted = { copied: [] as string[], lost: [] as string[] };
  for (const path of await ignoredPaths(git)) {
    const small = await fits(join(git.folder, path), { ...sizeLimits });
    sorted[small ? "copied" : "lost"].push(path);
  }
  return sorted;
}

/** Stops reading as soon as the budget is spent. */
async function fits(path: string, budget: typeof sizeLimits): Promise<boolean> {
  const info = await lstat(path);
  if (!info.isDirectory()) return (budget.bytes -= info.size) >= 0 && --budget.files >= 0;
  for (const name of await readdir(path)) if (!(await fits(join(path, name), budget))) return false;
  return true;
}

/**
 * Copies the ignored files of the units' checkouts. Resolves to the folder of the copies, if there are
 * any.
 */
export async function backUpIgnored(
  gitIn: GitIn,
  units: readonly WorkItem[],
  home: string,
): Promise<string | undefined> {
  let backup: string | undefined;
  try {
    await forgetOld(home);
    for (const { key, checkout } of units) {
      const folder = checkout && (await canonicalDirectory(checkout.folder));
      if (!folder) continue;
      for (const path of (await sortIgnored(gitIn(folder))).copied) {
        backup ??= await mkdtemp(join(home, `${slugOf(key)}-`));
        await cp(join(folder, path), join(backup, key, path), {
          recursive: true,
          verbatimSymlinks: true,
          filter: async (source) => isCopyable(await lstat(source)),
        });
      }
    }
  } catch (error) {
    throw new Problem(
      `The checkout was not deleted, because its ignored files could not be copied first: ${messageOf(error)}. Move or delete them, and try again.`,
    );
  }
  return backup;
}

/** A socket or a pipe has no content to copy. */
function isCopyable(info: Stats): boolean {
  return info.isFile() || info.isDirectory() || info.isSymbolicLink();
}

async function forgetOld(home: string): Promise<void> {
  await mkdir(home, { recursive: true });
  for (const name of await readdir(home)) {
    const age = Date.now() - (await lstat(join(home, name))).mtimeMs;
    if (age > backupDays * 86_400_000) await rm(join(home, name), { recursive: true, force: true });
  }
}
