// A snapshot shows that a file changed during a step, but not when. The file's timestamp shows
// when, but only until the next write, so timestamps are logged here for every window to read.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { appendFile, lstat, mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import * as z from "zod/mini";
import { writeAtomically } from "../../../base/files/atomic";
import { newestFirst, pruneFolders } from "../../../base/files/prune";
import { parseJson } from "../../../base/json";
import { SequencerByKey } from "../../../base/sequencer-by-key";
import { versionOf, type Version } from "../../../platform/git/snapshots";
import { lagOf } from "./command-author";
import type { Call } from "./steps";

const unsupported = { days: 30, bytes: 200 * 2 ** 20 };
const largestContent = 2 ** 20;

const observationSchema = z.object({
  path: z.string(),
  /** When the file was observed, when it had last changed, and when it was created. */
  seen: z.number(),
  changed: z.number(),
  born: z.optional(z.number()),
  size: z.optional(z.number()),
  /** The id of the file's content, if the content is stored. `null` if there was no file. */
  content: z.optional(z.nullable(z.string().check(z.regex(/^\w+$/)))),
  executable: z.optional(z.boolean()),
  /** The user or this extension made the last change. */
  byUser: z.optional(z.boolean()),
});
/** A tool call, by id, waited for permission until this time. */
const permissionWaitSchema = z.object({ call: z.string(), until: z.number() });
/** A command in the editor's terminal. Its text is not kept, since it may hold a secret. */
const terminalSchema = z.object({
  terminal: z.object({
    from: z.number(),
    until: z.number(),
    targets: z.array(z.string()),
    /** The stored name of `mayWriteAnything`. */
    open: z.boolean(),
  }),
});
const lineSchema = z.object({
  version: z.literal(1),
  fact: z.union([observationSchema, permissionWaitSchema, terminalSchema]),
});

/** A file's timestamps, and sometimes its content, at one moment. */
export type FileObservation = z.infer<typeof observationSchema> & { readonly bytes?: Buffer };
export type ActivityEntry =
  FileObservation | z.infer<typeof permissionWaitSchema> | z.infer<typeof terminalSchema>;

/** `withContent` has no effect on a folder, a link or a large file. */
export async function observeFile(path: string, withContent = false): Promise<FileObservation> {
  const seen = Date.now();
  const info = await lstat(path).catch(() => undefined);
  if (!info) return { path, seen, changed: seen, content: null };
  const observation = {
    path,
    seen,
    changed: info.ctimeMs,
    born: info.birthtimeMs || info.ctimeMs,
    size: info.size,
  };
  if (!withContent || !info.isFile() || info.size > largestContent) return observation;
  const bytes = await readFile(path).catch(() => undefined);
  const unchanged = (await lstat(path).catch(() => undefined))?.ctimeMs === info.ctimeMs;
  if (!bytes || !unchanged) return observation;
  return {
    ...observation,
    bytes,
    content: versionOf(bytes).id,
    executable: (info.mode & 0o100) > 0,
  };
}

const oldestFirst = (a: FileObservation, b: FileObservation): number => a.changed - b.changed;

/**
 * A missing file is dated by the clock, and a file by its timestamp, which lags. So a file that was
 * created just after it was seen missing can look as if it had been deleted again.
 */
function datedBeforeCreation(
  missing: FileObservation,
  sorted: readonly FileObservation[],
): FileObservation {
  const created = sorted.find(
    ({ born, seen, changed }) =>
      born !== undefined &&
      missing.seen <= seen &&
      changed <= missing.changed &&
      missing.changed <= changed + lagOf(changed),
  );
  return created ? { ...missing, changed: created.changed - 0.01 } : missing;
}

/** Everything that the log has for one session folder. */
export class FolderActivity {
  /** By call id, when a tool call stopped waiting for permission. */
  readonly waitedUntil = new Map<string, number>();
  readonly userCommands: Call[] = [];
  private readonly byPath = new Map<string, FileObservation[]>();

  add(entry: ActivityEntry): void {
    if ("terminal" in entry) {
      const { open, ...command } = entry.terminal;
      this.userCommands.push({
        ...command,
        mayWriteAnything: open,
        inputs: [],
        usedUp: [],
        isEdit: false,
        background: false,
      });
    } else if ("call" in entry) {
      this.waitedUntil.set(
        entry.call,
        Math.max(entry.until, this.waitedUntil.get(entry.call) ?? 0),
      );
    } else if (!this.byPath.get(entry.path)?.push(entry)) this.byPath.set(entry.path, [entry]);
  }

  /** Oldest change first. The user's changes to a parent folder count as changes to the file. */
  observationsOf(path: string): FileObservation[] {
    const all = [...(this.byPath.get(path) ?? [])];
    for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
      const above = this.byPath.get(folder)?.filter(({ byUser }) => byUser) ?? [];
      all.push(...above.map(({ seen, changed }) => ({ path, seen, changed, byUser: true })));
    }
    return all
      .sort(oldestFirst)
      .map((it) => (it.content === null ? datedBeforeCreation(it, all) : it))
      .sort(oldestFirst);
  }
}

/** The activity on disk: one log file for each session folder and day. Windows only append. */
export class ActivityLog {
  private readonly sequencer = new SequencerByKey();
  private readonly known = new Map<string, FolderActivity>();
  private readonly bytesRead = new Map<string, number>();
  private prunedAt = -Infinity;

  constructor(private readonly folder: string) {}

  /** A `read` that is called after this waits until the entries are written. */
  add(
    directory: string,
    gather: () => Promise<readonly ActivityEntry[]> | readonly ActivityEntry[],
  ): Promise<void> {
    // Started at once: a file may change again while earlier work is awaited.
    const gathered = Promise.resolve(gather());
    gathered.catch(() => undefined);
    return this.sequencer.run(directory, async () => {
      const entries = await gathered;
      if (entries.length === 0) return;
      const log = this.logOf(directory, new Date().toISOString().slice(0, 10));
      await mkdir(dirname(log), { recursive: true, mode: 0o700 });
      for (const entry of entries) {
        if ("path" in entry && entry.bytes && entry.content)
          await writeAtomically(join(dirname(log), entry.content), entry.bytes, { flush: false });
      }
      const lines = entries.map((it) =>
        JSON.stringify({ version: 1, fact: { ...it, bytes: undefined } }),
      );
      await appendFile(log, `\n${lines.join("\n")}\n`);
      if (performance.now() - this.prunedAt < 3_600_000) return;
      this.prunedAt = performance.now();
      await pruneFolders(this.folder, unsupported);
    });
  }

  read(directory: string): Promise<FolderActivity> {
    return this.sequencer.run(directory, async () => {
      const activity = this.known.get(directory) ?? new FolderActivity();
      this.known.set(directory, activity);
      for (const day of await newestFirst(this.folder)) {
        const log = this.logOf(directory, day);
        const start = this.bytesRead.get(log) ?? 0;
        if (((await stat(log).catch(() => undefined))?.size ?? 0) <= start) continue;
        const added = await buffer(createReadStream(log, { start }));
        const whole = added.lastIndexOf("\n") + 1;
        this.bytesRead.set(log, start + whole);
        for (const line of added.toString("utf8", 0, whole).split("\n")) {
          const entry = line && parseJson(line, lineSchema)?.fact;
          if (entry) activity.add(entry);
        }
      }
      return activity;
    });
  }

  /** The observed content: `null` if there was no file, `undefined` if it was not stored. */
  async versionOf({ content, executable }: FileObservation): Promise<Version | null | undefined> {
    if (!content) return content === null ? null : undefined;
    for (const day of await newestFirst(this.folder)) {
      const bytes = await readFile(join(this.folder, day, content)).catch(() => undefined);
      if (bytes) return { id: content, bytes, kind: executable ? "executable" : "file" };
    }
    return undefined;
  }

  private logOf(directory: string, day: string): string {
    return join(this.folder, day, `${createHash("sha1").update(directory).digest("hex")}.jsonl`);
  }
}
