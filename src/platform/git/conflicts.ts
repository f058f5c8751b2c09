// The sides of a merge's conflicts, and whether a resolution has kept anything of them.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Git } from "./git";
import { listPaths } from "./list-paths";

/** Each side is a blob's id. It is absent if that side has no such file. */
export interface Conflict {
  readonly path: string;
  readonly ancestor?: string;
  readonly ours?: string;
  readonly theirs?: string;
}

/** The conflicts that have not been staged. */
export async function unmergedIn(git: Git): Promise<Conflict[]> {
  const entries = (await listPaths(git, "ls-files", "--unmerged")).map((entry) => {
    const [, blob, stage] = entry.split(/[ \t]/);
    return { blob, stage, path: entry.slice(entry.indexOf("\t") + 1) };
  });
  return [...Map.groupBy(entries, ({ path }) => path)].map(([path, sides]) => {
    const at = (wanted: string) => sides.find(({ stage }) => stage === wanted)?.blob;
    return { path, ancestor: at("1"), ours: at("2"), theirs: at("3") };
  });
}

/**
 * Whether the blob `result` has the ancestor's text in a place where the sides conflict. There, each
 * side's change can still be added to it alone, and the two outcomes conflict again.
 */
export async function dropsBothSides(
  git: Git,
  conflict: Conflict,
  result: string,
): Promise<boolean> {
  const folder = await mkdtemp(join(tmpdir(), "agency-opencode-"));
  const merge = (names: string[], ...options: string[]) =>
    git.spawn(["merge-file", "--stdout", ...options, ...names.map((name) => join(folder, name))]);
  try {
    const { ancestor, ours, theirs } = conflict;
    for (const [name, blob] of Object.entries({ ancestor, ours, theirs, result })) {
      const bytes = blob ? await git.pipe("read a file", undefined, "cat-file", "blob", blob) : "";
      await writeFile(join(folder, name), bytes);
    }
    for (const side of ["ours", "theirs"]) {
      const { ok, bytes } = await merge(["result", "ancestor", side], "--ours");
      // Git does not merge a binary file.
      if (!ok) return false;
      await writeFile(join(folder, side), bytes);
    }
    return !(await merge(["ours", "result", "theirs"])).ok;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
