import { join, relative } from "node:path";
import type { Environment } from "../process/environment";
import { isWithin } from "../process/paths";
import { run } from "../process/run";

/**
 * The counterparts of a folder in its repository's linked worktrees. A folder that is itself in a
 * linked worktree has none: its siblings are other work.
 */
export async function worktreesOf(folder: string, env: Environment): Promise<string[]> {
  const options = { env, cwd: folder, timeout: 10_000 };
  const { ok, stdout } = await run("git", ["worktree", "list", "--porcelain"], options);
  const [main, ...linked] = [...stdout.matchAll(/^worktree (.+)$/gm)].flatMap(
    ([, path]) => path ?? [],
  );
  if (!ok || !main || !isWithin(main, folder)) return [];
  if (linked.some((worktree) => isWithin(worktree, folder))) return [];
  return linked.map((worktree) => join(worktree, relative(main, folder)));
}
