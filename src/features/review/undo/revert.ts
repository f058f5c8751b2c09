// Builds the file transitions that revert one file of a review.
import { relative, sep } from "node:path";
import { blocked } from "../../../base/problem";
import type { Git } from "../../../platform/git/git";
import type { AttributedTurns } from "../attribution/attribution";
import type { FileState } from "../merge-files";
import { changeKey } from "../reverted-changes";
import { readState } from "./disk";
import { refuseIfTooLargeToBackUp, type FileTransition, type UnsavedTexts } from "./file-plan";
import { turnTransitions } from "./turn-transitions";

export interface RevertTarget {
  /** Absent for an Agency checkout that has no session. */
  readonly sessionId?: string;
  /** The file, and then its old path if it was renamed. */
  readonly paths: readonly [string, ...string[]];
  /** With a checkout, the file goes back to the base's version. */
  readonly checkout?: { readonly folder: string; readonly base: string };
  /** Without one, the session's change is taken out: that of this turn, or else all of it. */
  readonly turn?: string;
}

/** The file as Git would check it out from that commit. */
export async function stateIn(
  git: Git,
  commit: string,
  path: string,
): Promise<FileState | undefined> {
  const name = relative(git.folder, path).replaceAll(sep, "/");
  const listing = await git.run(
    "read the file",
    "--literal-pathspecs",
    "ls-tree",
    commit,
    "--",
    name,
  );
  const [mode, type, id = ""] = listing.split(/\s/);
  if (type === "commit") throw blocked(`${name} is a submodule. Use Git to revert it.`);
  if (type !== "blob") return undefined;
  const kind = mode === "120000" ? "link" : mode === "100755" ? "executable" : "file";
  const how = kind === "link" ? ["blob"] : ["--filters", `--path=${name}`];
  return { kind, bytes: await git.pipe("read the file", undefined, "cat-file", ...how, id) };
}

/** From the files as they are, whoever changed them, to the versions in `commit`. */
export async function transitionsToCommit(
  git: Git,
  commit: string,
  paths: readonly string[],
  unsaved: UnsavedTexts,
): Promise<Map<string, FileTransition[]>> {
  await refuseIfTooLargeToBackUp(paths);
  const transitions = new Map<string, FileTransition[]>();
  for (const path of paths) {
    const stored = await readState(path);
    if (stored === "other") {
      throw blocked(`${path} is a folder, or is behind a link. Use Git to revert it.`);
    }
    const bytes = unsaved.get(path);
    const from = bytes ? { kind: "file" as const, ...stored, bytes } : stored;
    transitions.set(path, [{ from, to: await stateIn(git, commit, path) }]);
  }
  return transitions;
}

/** Takes the session's changes out of those files, as an undo would. */
export async function transitionsWithout(attributed: AttributedTurns, paths: readonly string[]) {
  const isWanted = (path: string): boolean => paths.includes(path);
  const changes = attributed.changes
    .filter(({ path }) => isWanted(path))
    .map((change) => ({ path: change.path, key: changeKey(change), unclear: change.unclear }));
  if (changes.length === 0) {
    throw blocked(`The session has no change in ${paths[0]} to revert. Refresh the review.`);
  }
  return { ...(await turnTransitions(attributed, "undo", isWanted)), changes };
}
