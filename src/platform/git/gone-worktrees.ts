// What the repository remembers of a worktree that is gone. Every window reads it from there.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod/mini";
import { isWithin, onDriveOf } from "../../base/files/paths";
import { parseJson } from "../../base/json";
import type { Git } from "./git";
import { readGitFile } from "./git-folders";
import { ourIdentity } from "./working-files";

const objectId = z.string().check(z.regex(/^[0-9a-f]+$/));

const recordSchema = z.object({
  version: z.literal(1),
  /** `cleaned` is a discarded worktree whose base had all its work. */
  how: z.enum(["removed", "discarded", "cleaned"]),
  at: z.number(),
  folder: z.string(),
  base: z.string(),
  branch: z.optional(z.string()),
  upstream: z.optional(z.string()),
  head: objectId,
  /** A commit that has the index. */
  staged: objectId,
  merging: z.optional(objectId),
  /** The index's unmerged entries, as `ls-files --unmerged` lists them. */
  conflicts: z.array(z.string()),
  /** The kept files that were marked assume-unchanged or skip-worktree, as `ls-files -v` lists them. */
  marked: z.array(z.string()),
  /** The folder that has the ignored files. */
  kept: z.optional(z.string()),
});
export type WorktreeRecord = z.infer<typeof recordSchema>;
type SavedRecord = WorktreeRecord & { readonly ref: string };

export interface GoneWorktree {
  /** Git, in the folder that all the repository's worktrees share. */
  readonly repository: Git;
  readonly folder: string;
  /** The branch that has its commits, if that still exists. */
  readonly branch?: string;
  readonly kept?: string;
  /** Absent if the folder was deleted by hand, or removed by a release that kept no record. */
  readonly record?: SavedRecord;
  /** Its private Git folder, if Git still lists the worktree. */
  readonly gitFolder?: string;
}

/** Stores the record as the message of a commit that has the files in `tree`. Resolves to its ref. */
export async function saveRecord(git: Git, tree: string, record: WorktreeRecord): Promise<string> {
  const { how, folder, head, staged, merging } = record;
  const parents = [head, staged, merging ?? []].flat().flatMap((it) => ["-p", it]);
  const message = `Keep the files of a worktree\n\n${JSON.stringify(record)}\n`;
  const commit = await git
    .with({ env: ourIdentity })
    .pipe("keep the work", message, "commit-tree", "--no-gpg-sign", ...parents, tree);
  const name = basename(folder).replace(/[\0- ~^:?*[\\@\x7f]|^\.|\.(?=\.|lock$|$)/g, "-");
  const stem = `refs/agency/${how === "removed" ? how : "discarded"}/${name}`;
  let ref = stem;
  for (let copy = 2; await git.tryRun("rev-parse", "--verify", ref); copy++)
    ref = `${stem}-${copy}`;
  await git.run("keep the work", "update-ref", ref, commit.toString().trim(), "");
  return ref;
}

/** Newest first. */
export async function recordsOf(git: Git): Promise<SavedRecord[]> {
  const places = ["refs/agency/discarded", "refs/agency/removed"];
  const listing = await git.tryRun(
    "for-each-ref",
    "--format=%(refname) %(contents:body)",
    ...places,
  );
  return (listing?.split("\n") ?? [])
    .flatMap((line) => {
      const [ref = ""] = line.split(" ", 1);
      const record = parseJson(line.slice(ref.length), recordSchema);
      return record ? { ...record, ref } : [];
    })
    .sort((a, b) => b.at - a.at);
}

/** A base can lose work that it had, as when a landing is undone. That work counts as discarded. */
async function withCurrentFates(git: Git, records: SavedRecord[]): Promise<SavedRecord[]> {
  const cleaned = records.filter(({ how }) => how === "cleaned");
  const lost = new Set<SavedRecord>();
  for (const base of new Set(cleaned.map((it) => it.base))) {
    const group = cleaned.filter((it) => it.base === base);
    const outside = await git.tryRun("rev-list", ...group.map((it) => it.head), `^${base}`, "--");
    for (const record of group) if (outside?.includes(record.head) ?? true) lost.add(record);
  }
  return records.map((it) => (lost.has(it) ? { ...it, how: "discarded" } : it));
}

/** Whether Git can work in the folder. A removal that was cut short can leave some files behind. */
export function isCheckout(folder: string): boolean {
  const pointer = /^gitdir: (.+)/.exec(readGitFile(folder, ".git"))?.[1];
  return existsSync(join(onDriveOf(folder, resolve(folder, pointer ?? ".git")), "HEAD"));
}

/** The worktrees that Git lists for the repository, whether or not their folders exist. */
export async function listedWorktrees({ folder: common }: Git) {
  const names = await readdir(join(common, "worktrees")).catch(() => []);
  return names.map((name) => {
    const gitFolder = join(common, "worktrees", name);
    return {
      gitFolder,
      folder: dirname(onDriveOf(common, resolve(gitFolder, readGitFile(gitFolder, "gitdir")))),
      branch: /^ref: refs\/heads\/(.+)/.exec(readGitFile(gitFolder, "HEAD"))?.[1],
      base: readGitFile(gitFolder, "agency-base"),
    };
  });
}

/** `git` is in a checkout. If a folder is in the list twice, the first entry is the newer. */
export async function goneWorktreesOf(git: Git): Promise<GoneWorktree[]> {
  const common = await git.tryRun("rev-parse", "--git-common-dir");
  if (!common) return [];
  const repository = git.with({ folder: resolve(git.folder, common) });
  const [records, branches, listed] = await Promise.all([
    recordsOf(git).then((all) => withCurrentFates(git, all)),
    git.tryRun("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"),
    listedWorktrees(repository),
  ]);
  const heads = branches?.split("\n") ?? [];
  const recorded = records.map((record) => ({
    folder: record.folder,
    branch: heads.find((it) => it === record.branch),
    kept: record.kept,
    gitFolder: listed.find((it) => it.folder === record.folder)?.gitFolder,
    record,
  }));
  // A locked worktree may be on a drive that is not plugged in.
  const deleted = listed.filter(({ gitFolder }) => !existsSync(join(gitFolder, "locked")));
  const unrecorded = heads.flatMap((branch) => {
    const name = /^agency\/([^/]+)$/.exec(branch)?.[1];
    const folder = join(`${git.folder}.worktrees`, name ?? "");
    const isListed = listed.some((it) => it.folder === folder);
    return name && !isListed ? { folder, branch, kept: `${folder}.ignored` } : [];
  });
  return [
    ...recorded.filter(({ folder }) => !isCheckout(folder)),
    ...deleted.filter(({ folder }) => !existsSync(join(folder, ".git"))),
    ...unrecorded.filter(({ folder }) => !existsSync(folder)),
  ].map((it) => ({ ...it, repository }));
}

/**
 * The worktree that held `directory`, if it is gone and can be restored. It is looked for in the
 * checkouts that the path names, and then in `others`.
 */
export async function findGoneWorktree(
  directory: string,
  others: readonly string[],
  goneOf: (checkout: string) => Promise<GoneWorktree[]>,
): Promise<GoneWorktree | undefined> {
  const places = [...directory.matchAll(/\.worktrees[\\/][^\\/]+/g)].reverse();
  const [own] = places.map((it) => directory.slice(0, it.index + it[0].length));
  if (own ? isCheckout(own) : existsSync(directory)) return undefined;
  for (const checkout of [...places.map(({ index }) => directory.slice(0, index)), ...others]) {
    const found = (await goneOf(checkout)).find(({ folder }) => isWithin(folder, directory));
    if (found) return found;
  }
  return undefined;
}
