// Commits what one session changed in an ordinary folder, and leaves everyone else's edits uncommitted.
import { readFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { inScratchFolder } from "../../base/files/scratch";
import { nameSome } from "../../base/list-names";
import { mergeLines } from "../../base/merge-lines";
import { blocked } from "../../base/problem";
import { onPaths, unfinishedIn } from "../../platform/git/branches";
import { commitIndex } from "../../platform/git/commits";
import type { Git } from "../../platform/git/git";
import { listPaths } from "../../platform/git/list-paths";
import { uncommittedPaths } from "../../platform/git/loose-work";
import { pathsBetween } from "../../platform/git/merge-trees";
import type { RecordedChange } from "../../platform/opencode/data/file-change";
import { commitOf } from "../../platform/git/starting-point";

export interface FileToCommit {
  /** Relative to the top of the repository. */
  readonly name: string;
  /** Set if the file also has other edits: the committed text with only the session's change. */
  readonly partial?: string;
  /** The file may have other edits that cannot be told apart, and is committed as it is on disk. */
  readonly mixed?: boolean;
}

/** `git` is at the top of the repository. */
export async function planSessionCommit(
  git: Git,
  changes: readonly RecordedChange[],
): Promise<FileToCommit[]> {
  const operation = await unfinishedIn(git);
  if (operation) throw blocked(`A ${operation} is under way. Finish or abort it first.`);
  const uncommitted = new Set(await uncommittedPaths(git));
  const nameOf = (path: string): string => relative(git.folder, path).split(sep).join("/");
  const files: FileToCommit[] = [];
  for (const change of changes) {
    const [name, oldName] = [nameOf(change.path), change.oldPath && nameOf(change.oldPath)];
    if (oldName && uncommitted.has(oldName)) files.push({ name: oldName });
    const file = uncommitted.has(name) && (await planFile(git, name, change));
    if (file) files.push(file);
  }
  if (files.length === 0) throw blocked("This session has no uncommitted changes.");

  // Committing a file replaces its staged version, which is lost unless it is also on disk.
  const staged = new Set(await listPaths(git, "diff", "--cached", "--name-only", "--no-renames"));
  const unstaged = new Set(await listPaths(git, "diff", "--name-only", "--no-renames"));
  const atRisk = files.map(({ name }) => name).filter((it) => staged.has(it) && unstaged.has(it));
  if (atRisk.length > 0)
    throw blocked(`You have staged a part of ${nameSome(atRisk)}. Commit or unstage that first.`);
  return files;
}

async function planFile(
  git: Git,
  name: string,
  { texts, status, mixed }: RecordedChange,
): Promise<FileToCommit | undefined> {
  const onDisk = await readFile(join(git.folder, name), "utf8").catch(() => undefined);
  if (onDisk === undefined) return status === "deleted" ? { name } : undefined;
  if (!texts) return { name };
  const stored = await git.spawn(["cat-file", "--filters", `HEAD:${name}`]);
  const committed = stored.ok ? stored.stdout : "";
  const { before, after } = texts;
  const own = status === "renamed" ? after : mergeLines(before, committed, after);
  if (own === onDisk) return { name, mixed };
  // The session's change is committed already, or has been taken back.
  if (own === committed || onDisk === before) return undefined;
  const isStillThere = mergeLines(before, onDisk, after) === onDisk;
  const isUtf8 = !(committed + onDisk).includes("\ufffd");
  return own !== undefined && isStillThere && isUtf8
    ? { name, partial: own, mixed }
    : { name, mixed: true };
}

/** The files that have changes on disk which the index lacks. */
async function leftOutOf(git: Git): Promise<Set<string>> {
  return new Set([
    ...(await listPaths(git, "diff", "--name-only", "--no-renames")),
    ...(await listPaths(git, "ls-files", "--others", "--exclude-standard")),
  ]);
}

/** A hook that runs `git add` stages a whole file, with the edits that were to be left out. */
async function takeBack(git: Git, commit: string, staged: readonly string[]): Promise<never> {
  const parent = await commitOf(git, `${commit}^`);
  await git.run(
    "take back the commit",
    "update-ref",
    ...(parent ? ["HEAD", parent] : ["-d", "HEAD"]),
    commit,
  );
  throw blocked(
    `Not committed: a hook staged your edits too. Commit or stash those in ${nameSome(staged)} first.`,
  );
}

/** Resolves to the commit. What the user has staged in other files stays staged. */
export function commitFiles(
  git: Git,
  files: readonly FileToCommit[],
  message: string,
): Promise<string> {
  return inScratchFolder(async (scratch) => {
    const own = git.with({ env: { GIT_INDEX_FILE: join(scratch, "index") } });
    if (await commitOf(git, "HEAD")) await own.run("read the last commit", "read-tree", "HEAD");
    const names = files.map(({ name }) => `${name}\0`).join("");
    await own.pipe("add the files", names, "update-index", "--add", "--remove", "-z", "--stdin");
    for (const { name, partial } of files) {
      if (partial === undefined) continue;
      const blob = await own.pipe("add", partial, "hash-object", "-w", "--stdin", `--path=${name}`);
      const entry = await own.line("add", "--literal-pathspecs", "ls-files", "--stage", "--", name);
      const info = `${entry.slice(0, 6)},${blob.toString().trim()},${name}`;
      await own.run("add the files", "update-index", "--cacheinfo", info);
    }
    const planned = await own.line("read the files", "write-tree");
    const leftOut = await leftOutOf(own);
    const commit = await commitIndex(own, message);
    const [touched, stillOut] = [await pathsBetween(git, planned, commit), await leftOutOf(own)];
    const staged = touched.filter((name) => leftOut.has(name) && !stillOut.has(name));
    if (staged.length > 0) await takeBack(git, commit, staged);
    await onPaths(
      git,
      files.map(({ name }) => name),
      "reset",
      "--quiet",
    );
    return commit;
  });
}
