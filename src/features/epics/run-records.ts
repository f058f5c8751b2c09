import { existsSync, mkdirSync, readFileSync, rmSync, watch, writeFileSync } from "node:fs";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import * as z from "zod/mini";
import { writeAtomicallySync } from "../../base/files/atomic-sync";
import { withLock } from "../../base/files/lock";
import { parseJson } from "../../base/json";
import { SequencerByKey } from "../../base/sequencer-by-key";
import type { SessionServices } from "../../sessions/services";
import { runsFile, runsFolder } from "./run-files";

export type RecordOptions = Pick<SessionServices, "dataFolder" | "shuttingDown" | "onError">;

const [text, time] = [z.string(), z.number()];

/** How far the run has come with one unit. A unit that is waiting for its dependencies has no mark. */
const markSchema = z.discriminatedUnion("state", [
  /** The launch is due or under way. Whoever next has the lock and finds this mark repeats the launch. */
  z.object({ state: z.literal("starting"), at: time }),
  /** It is in the launch queue of `workspace`, which the process `pid` has open. */
  z.object({
    state: z.literal("queued"),
    at: time,
    sessionId: text,
    permit: text,
    workspace: text,
    pid: z.number(),
    /** The units that it depended on when their commits were looked for. */
    needs: z.optional(z.array(text)),
  }),
  /** By the run, or by anyone else. */
  z.object({ state: z.literal("started") }),
  z.object({
    state: z.enum(["failed", "cancelled", "reopened", "dropped"]),
    at: time,
    reason: text,
  }),
  /** `at` is when the base was last fetched. */
  z.object({
    state: z.literal("commits"),
    at: time,
    reason: text,
    behind: z.optional(text),
    remedy: z.optional(text),
    isFetched: z.boolean(),
  }),
]);
export type Mark = z.infer<typeof markSchema>;

const runSchema = z.object({
  id: text,
  /** The epic's key. */
  epic: text,
  agent: text,
  /** The name of the file that exists until the run is paused. See `Launch.permit`. */
  permit: z.string().check(z.regex(/^[\w-]+$/)),
  /** By unit id, its repository and branch. These show that the epic, or a unit, has been renamed. */
  units: z.record(text, text),
  /** By unit id. */
  marks: z.record(text, markSchema),
  /** By unit id, the dependencies that it had at Start Anyway. Kept until it starts or is cancelled. */
  waived: z.optional(z.record(text, text)),
  syncedAt: z.optional(time),
  syncFault: z.optional(text),
});
export type Run = z.infer<typeof runSchema>;

const fileSchema = z.object({ version: z.literal(1), runs: z.array(runSchema) });

/** The runs of each workbase, in a file that all windows share. */
export class RunRecords {
  private readonly sequencer = new SequencerByKey();
  private readonly folder: string;

  constructor(
    private readonly options: RecordOptions,
    onChange: () => void,
  ) {
    const { dataFolder, shuttingDown: signal, onError } = options;
    this.folder = runsFolder(dataFolder);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      watch(this.folder, { persistent: false, signal }, (_, name) => {
        if (!name?.includes(".lock")) onChange();
      }).on("error", onError);
    } catch (error) {
      onError(error);
    }
  }

  read(root: string): Run[] {
    const file = runsFile(this.options.dataFolder, root);
    return (existsSync(file) && parseJson(readFileSync(file, "utf8"), fileSchema)?.runs) || [];
  }

  /** Runs `job` while no other window can change the runs. It changes them in place, and may save early. */
  locked<T>(
    root: string,
    job: (runs: Run[], save: () => void, lost: AbortSignal) => T | Promise<T>,
  ): Promise<T> {
    const file = runsFile(this.options.dataFolder, root);
    const change = async (lost: AbortSignal): Promise<T> => {
      const runs = this.read(root);
      let saved = JSON.stringify(runs);
      const save = (): void => {
        lost.throwIfAborted();
        if (saved === (saved = JSON.stringify(runs))) return;
        if (runs.length === 0) rmSync(file, { force: true });
        else writeAtomicallySync(file, JSON.stringify({ version: 1, runs }));
      };
      const result = await job(runs, save, lost);
      save();
      return result;
    };
    const signal = this.options.shuttingDown;
    return this.sequencer.run(root, () => withLock(`${file}.lock`, change, { signal }));
  }

  permitPath({ permit }: Pick<Run, "permit">): string {
    return join(this.folder, `${permit}.running`);
  }

  isRunning(run: Run): boolean {
    return existsSync(this.permitPath(run));
  }

  newPermit(): string {
    const permit = randomUUID();
    writeFileSync(this.permitPath({ permit }), "");
    return permit;
  }

  /** Needs no lock, so it takes effect even while another window is in the middle of a launch. */
  revoke(run: Run): void {
    rmSync(this.permitPath(run), { force: true });
  }
}
