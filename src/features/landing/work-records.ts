import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { writeAtomically } from "../../base/files/atomic";
import { isLocked, withLock } from "../../base/files/lock";
import { parseJson } from "../../base/json";

const daysKept = 90;

const checkSchema = z.object({
  command: z.string(),
  /** Absent if the check passed. See `ShellResult`. */
  failure: z.optional(z.string()),
  /** The files when the check began, and when it ended. Absent outside a repository. */
  tree: z.optional(z.string()),
  treeAfter: z.optional(z.string()),
  began: z.number(),
  ended: z.number(),
  /** In milliseconds. The clock may have been set between the two times above. */
  took: z.optional(z.number()),
});
export type CheckResult = z.infer<typeof checkSchema>;

/** The worktree's files `work` were applied to `checkout`, which was at `head`. Its files went from `before` to `after`. */
const appliedSchema = z.object({
  checkout: z.string(),
  head: z.string(),
  work: z.string(),
  before: z.string(),
  after: z.string(),
  at: z.optional(z.number()),
});

const recordSchema = z.looseObject({
  version: z.literal(1),
  check: z.optional(checkSchema),
  /** A check was asked for, and has neither ended nor been cancelled. */
  checkDue: z.optional(z.boolean()),
  /** When the user last cancelled what runs here, and last stopped the session or undid a turn. */
  cancelledAt: z.optional(z.number()),
  stoppedAt: z.optional(z.number()),
  /** When the setup last ran. A check from before then says little. */
  setupAt: z.optional(z.number()),
  /** The latest landing, until it succeeds. With no `refusal`, it is under way or was interrupted. */
  attempt: z.optional(
    z.object({ at: z.number(), tree: z.optional(z.string()), refusal: z.optional(z.string()) }),
  ),
  /** The commit of a landing that was undone, until the work lands again. */
  undone: z.optional(z.string()),
  /** The session that last asked for a check. */
  checkedFor: z.optional(z.string()),
  /** The commits that a landing made in the worktree. The next landing may replace them. */
  ownCommits: z.optional(z.array(z.string())),
  /** The base has brought another lock file, and the setup has not run since. */
  setupDue: z.optional(z.boolean()),
  /** The files in which we left conflict markers. */
  conflicted: z.optional(z.array(z.string())),
  /** Those files were opened in the merge view, which removes the markers before anything is resolved. */
  inMergeView: z.optional(z.boolean()),
  /** The commit that we merged into the worktree, and the conflicts that this gave. */
  merged: z.optional(
    z.object({
      against: z.string(),
      conflicts: z.array(
        z.object({
          path: z.string(),
          ancestor: z.optional(z.string()),
          ours: z.optional(z.string()),
          theirs: z.optional(z.string()),
        }),
      ),
      /** The blobs of which the user has been told that they drop both sides. */
      told: z.optional(z.array(z.string())),
    }),
  ),
  /** Written before the base moves, so it counts only if the base has `commit`. */
  landing: z.optional(
    z.object({
      repository: z.string(),
      base: z.string(),
      before: z.string(),
      commit: z.string(),
      at: z.number(),
      /** The files that the checkout had uncommitted, with the same content as the work. */
      absorbed: z.optional(z.array(z.string())),
      /** Set if Apply had put those files there. They are applied changes again once the landing is undone. */
      applied: z.optional(appliedSchema),
    }),
  ),
  applied: z.optional(appliedSchema),
  /** The files that were last pushed for a pull request, and the commits of the last pushes, oldest first. */
  proposed: z.optional(
    z.object({ address: z.string(), tree: z.string(), commits: z.array(z.string()) }),
  ),
});
export type WorkRecord = z.infer<typeof recordSchema>;

export function keyOf(directory: string): string {
  return createHash("sha256").update(directory).digest("hex").slice(0, 24);
}

/** What was checked and landed in each session's directory. Every window reads the same files. */
export class WorkRecords {
  private pruned?: Promise<unknown>;

  constructor(readonly folder: string) {}

  async read(directory: string): Promise<WorkRecord> {
    const text = await readFile(this.pathOf(directory, "json"), "utf8").catch(() => "");
    return parseJson(text, recordSchema) ?? { version: 1 };
  }

  async update(directory: string, change: Partial<WorkRecord>): Promise<void> {
    await this.locked(directory, "lock", async () => {
      const text = JSON.stringify({ ...(await this.read(directory)), ...change });
      await writeAtomically(this.pathOf(directory, "json"), text, { mode: 0o600 });
    });
  }

  async addOwnCommit(directory: string, commit: string): Promise<void> {
    const { ownCommits = [] } = await this.read(directory);
    await this.update(directory, { ownCommits: [...ownCommits.slice(-49), commit] });
  }

  async saveCheck(directory: string, check: CheckResult, output: string): Promise<void> {
    await writeAtomically(this.pathOf(directory, "log"), output, { mode: 0o600, flush: false });
    await this.update(directory, { check, checkDue: undefined });
  }

  /** The output of the latest check. */
  output(directory: string): Promise<string> {
    return readFile(this.pathOf(directory, "log"), "utf8").catch(() => "");
  }

  /** Runs a job while no window checks or lands in that directory. */
  exclusively<T>(directory: string, job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.locked(directory, "busy.lock", job, signal);
  }

  /** Runs a landing, from its wait in the queue on, so that other windows can tell. */
  whileLanding<T>(directory: string, job: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return this.locked(directory, "landing.lock", job, signal);
  }

  /** In any window. */
  isLanding(directory: string): Promise<boolean> {
    return isLocked(this.pathOf(directory, "landing.lock"));
  }

  private async locked<T>(
    directory: string,
    name: string,
    job: () => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    await mkdir(this.folder, { recursive: true });
    await (this.pruned ??= this.prune().catch(() => undefined));
    return withLock(this.pathOf(directory, name), job, { signal });
  }

  private async prune(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const path = join(this.folder, name);
      if (Date.now() - (await stat(path)).mtimeMs > daysKept * 86_400_000)
        await rm(path, { recursive: true });
    }
  }

  private pathOf(directory: string, extension: string): string {
    return join(this.folder, `${keyOf(directory)}.${extension}`);
  }
}
