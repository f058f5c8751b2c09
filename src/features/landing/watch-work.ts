import { watch, type FSWatcher } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { throttle } from "../../base/throttle";
import type { GitIn } from "../../platform/git/git";
import { gitFolderOf } from "../../platform/git/git-folders";
import { keyOf } from "./work-records";
import type { WorkStates } from "./work-states";

/** For each checkout. A change in a further folder is noticed at the next save, step or focus. */
const mostFolders = 300;

/**
 * Notices at once when a base moves, when another window checks or lands, or when a file changes that a
 * check has run on. Only folders that
 * Git knows are watched, which leaves out the likes of `node_modules`.
 */
export function watchWork(
  states: WorkStates,
  recordsFolder: string,
  git: GitIn,
  until: AbortSignal,
): void {
  const watchers = new Map<string, FSWatcher>();
  let affected = new Map<string, string[]>();
  let listings = new Map<string, string[]>();
  const touched = new Set<string>();
  const flush = throttle(1000, () => {
    for (const directory of touched) states.invalidate(directory);
    touched.clear();
  });

  function open(folder: string): void {
    try {
      const watcher = watch(folder, { persistent: false, signal: until }, (event, name) => {
        const isRecord = folder === recordsFolder;
        // A lock is touched for as long as it is held.
        if (name === ".git" || (name?.endsWith(".lock") && event === "change" && isRecord)) return;
        for (const directory of affected.get(folder) ?? [])
          if (!isRecord || name?.startsWith(keyOf(directory))) touched.add(directory);
        flush();
      });
      watchers.set(
        folder,
        watcher.on("error", () => watcher.close()),
      );
    } catch {
      // The folder has gone, or the system has no watchers left.
    }
  }

  async function foldersOf(top: string, tree: string): Promise<string[]> {
    const listing = (await git(top).tryRun("ls-tree", "-r", "-d", "--name-only", "-z", tree)) ?? "";
    const names = ["", ...listing.split("\0").filter(Boolean).slice(0, mostFolders)];
    return names.map((name) => join(top, name));
  }

  until.addEventListener("abort", () => flush.dispose());
  states.addRoundJob(async () => {
    const wanted: [folder: string, directory: string][] = [];
    const listed = new Map<string, string[]>();
    for (const [
      directory,
      { top, tree, repository, base, record, unresolved },
    ] of states.entries()) {
      wanted.push([recordsFolder, directory]);
      if (repository) wanted.push([join(repository, "refs/heads", dirname(base ?? "")), directory]);
      // Staging a file resolves its conflict, and changes only the index.
      if (top && unresolved?.length) wanted.push([await gitFolderOf(git(top)), directory]);
      if (!top || !tree || !(record.check ?? unresolved?.length)) continue;
      const key = `${top} ${tree}`;
      const folders = listings.get(key) ?? (await foldersOf(top, tree));
      listed.set(key, folders);
      for (const folder of folders) wanted.push([folder, directory]);
    }
    listings = listed;
    await mkdir(recordsFolder, { recursive: true });
    const groups = Map.groupBy(wanted, ([folder]) => folder);
    affected = new Map([...groups].map(([folder, pairs]) => [folder, pairs.map(([, it]) => it)]));
    for (const [folder, watcher] of watchers)
      if (!affected.has(folder) && watchers.delete(folder)) watcher.close();
    for (const folder of affected.keys()) if (!watchers.has(folder) && !until.aborted) open(folder);
  });
}
