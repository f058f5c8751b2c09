// Lists a project's own files: what Git does not ignore, or without Git whatever is in the folder.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Git, GitIn } from "../../platform/git/git";
import { searchKey } from "./search-key";

export interface ListedPath {
  /** Relative to the listed folder, with forward slashes. A folder's path ends with a slash. */
  readonly path: string;
  readonly key: string;
  readonly isTracked: boolean;
}

/** Past these limits, only the editor's own search finds a file. */
const limits = { foldersWithoutGit: 3000, repositories: 30 };
const shortestLife = 2000;

/** Keeps each folder's listing while a mention is typed, so that a key costs no run of Git. */
export class FileListings {
  private readonly listings = new Map<string, Promise<ListedPath[]>>();

  constructor(private readonly git: GitIn) {}

  of(root: string): Promise<ListedPath[]> {
    const known = this.listings.get(root);
    if (known) return known;
    const started = performance.now();
    const listing = listFolder(this.git, root).finally(() => {
      const life = Math.max(shortestLife, 10 * (performance.now() - started));
      setTimeout(() => this.listings.delete(root), life).unref();
    });
    this.listings.set(root, listing);
    return listing;
  }
}

async function listFolder(git: GitIn, root: string): Promise<ListedPath[]> {
  const found = new Map<string, ListedPath>();
  const add = (path: string, isTracked: boolean): void => {
    if (!path || found.has(path)) return;
    found.set(path, { path, key: searchKey(path), isTracked });
    add(path.slice(0, path.lastIndexOf("/", path.length - 2) + 1), isTracked);
  };
  // Nearest first, so that the limits cut off the deepest folders.
  const folders = [""];
  let repositories = 0;
  for (const [index, folder] of folders.entries()) {
    if (index >= limits.foldersWithoutGit) break;
    const place = join(root, folder);
    const entries = await readdir(place, { withFileTypes: true }).catch(() => []);
    const mayHaveGit = folder === "" || entries.some(({ name }) => name === ".git");
    if (mayHaveGit && ++repositories > limits.repositories) continue;
    const [tracked = [], untracked = []] = mayHaveGit ? await askGit(git(place)) : [];
    // Git lists nothing in a folder that it ignores, or that is in no repository.
    const others =
      tracked.length + untracked.length > 0
        ? untracked
        : entries
            .filter(({ name }) => name !== ".git" && name !== "node_modules")
            .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""));
    for (const path of tracked) add(folder + path, true);
    for (const path of others) {
      add(folder + path, false);
      // From Git, a folder is a repository within this one.
      if (path.endsWith("/")) folders.push(folder + path);
    }
  }
  return [...found.values()];
}

function askGit(git: Git): Promise<string[][]> {
  const list = async (...options: string[]): Promise<string[]> =>
    (await git.tryRun("ls-files", "-z", ...options))?.split("\0").filter(Boolean) ?? [];
  return Promise.all([
    list("--cached", "--recurse-submodules"),
    list("--others", "--exclude-standard", "--exclude=node_modules/"),
  ]);
}
