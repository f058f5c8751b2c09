// Decides which window writes a spec. Writing to disk while another window's editor has the file
// would cause a save conflict there, so each window keeps a status file for each spec that it has
// open. `editorStates` gives the order of priority.
import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod/mini";
import { Emitter } from "../../base/emitter";
import { writeAtomically } from "../../base/files/atomic";
import { withLock } from "../../base/files/lock";
import { parseJson } from "../../base/json";
import { blocked } from "../../base/problem";
import { SequencerByKey } from "../../base/sequencer-by-key";
import { editorStates, type EditorState, type Files } from "./interview-data";

/** A window rewrites its status files every `update` ms. After `stale` ms it is taken for dead. */
const timing = { update: 2000, stale: 10_000 };

/**
 * How many milliseconds to wait for a window with a higher priority to write. A window with unsaved
 * changes is waited for long enough for its status to go stale, in case it has died.
 */
export function waitLimitFor(state: EditorState): number {
  return state === "unsaved" ? timing.stale + 1000 : 3000;
}

const statusSchema = z.object({
  state: z.enum(editorStates),
  /** The editor's text, if it is unsaved. */
  text: z.optional(z.string()),
});
type WindowStatus = z.infer<typeof statusSchema>;

function priorityOf(state: EditorState): number {
  return editorStates.indexOf(state);
}

/** Spec files as the user sees them in any window. */
export class SharedSpecs implements Files {
  private readonly windowId = randomUUID();
  private readonly jobs = new SequencerByKey();
  private readonly announcements = new SequencerByKey();
  /** The specs that are open in some window, each with the other windows' last statuses as JSON. */
  private readonly watched = new Map<string, string>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly changed = new Emitter<[path: string]>();

  /** Fires when another window opens, edits, saves or closes a spec, or dies with it open. */
  readonly onChange = this.changed.event;

  constructor(
    private readonly files: Files,
    private readonly folder: string,
  ) {}

  canonical(path: string): Promise<string> {
    return this.files.canonical(path);
  }

  create(path: string, text: string): Promise<boolean> {
    return this.files.create(path, text);
  }

  /** The file's state in the window with the highest priority. */
  async editorState(path: string): Promise<EditorState> {
    return (await this.higherPriorityStatus(path))?.state ?? this.files.editorState(path);
  }

  async read(path: string): Promise<string | undefined> {
    return (await this.higherPriorityStatus(path))?.text ?? this.files.read(path);
  }

  /** For handing a spec on to other work. Another window's unsaved text may be newer than the file, or older. */
  async readSettled(path: string): Promise<string | undefined> {
    if ((await this.higherPriorityState(await this.canonical(path))) === "unsaved") {
      throw blocked(
        `${basename(path)} has unsaved changes in another window. Save or revert it there, and try again.`,
      );
    }
    return this.files.read(path);
  }

  async edit(path: string, change: (text: string) => string): Promise<void> {
    if ((await this.higherPriorityState(path)) === "unsaved") {
      throw blocked(
        `${basename(path)} has unsaved changes in another window, so it was left alone. Save it there to go on here.`,
      );
    }
    await this.files.edit(path, change);
    await this.announce(path);
  }

  /** The file's state in another window, if that window has a higher priority than this window. */
  async higherPriorityState(path: string): Promise<EditorState | undefined> {
    return (await this.higherPriorityStatus(path))?.state;
  }

  /** Runs a job under a lock on the spec and its log, which all windows share. */
  async exclusively<T>(path: string, job: () => Promise<T>): Promise<T> {
    // An extension host whose editor no longer answers hangs here, before it can take the lock.
    await this.announce(path);
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const lock = join(this.folder, `${this.prefixOf(path)}.lock`);
    return this.jobs.run(path, () => withLock(lock, job));
  }

  /** Publishes this window's status for the file, and repeats that on a timer. Never rejects. */
  announce(path: string): Promise<void> {
    return this.announcements.run(path, async () => {
      const state = await this.writeStatus(path).catch(() => undefined);
      const others = await this.otherStatuses(path);
      const seen = JSON.stringify(others);
      const before = this.watched.get(path) ?? seen;
      clearTimeout(this.timers.get(path));
      if (state === "closed" && others.length === 0) {
        this.watched.delete(path);
        this.timers.delete(path);
      } else {
        this.watched.set(path, seen);
        this.timers.set(path, setTimeout(() => void this.announce(path), timing.update).unref());
      }
      if (seen !== before) this.changed.fire(path);
    });
  }

  private async writeStatus(path: string): Promise<EditorState> {
    const file = join(this.folder, this.ownFileName(path));
    const state = await this.files.editorState(path);
    if (state === "closed") {
      await rm(file, { force: true });
      return state;
    }
    // Reading an open file needs an answer from the editor. So the status goes stale, as it should,
    // if the editor no longer answers.
    const text = await this.files.read(path);
    const status: WindowStatus = { state, text: state === "unsaved" ? text : undefined };
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeAtomically(file, JSON.stringify(status), { mode: 0o600, flush: false });
    return state;
  }

  private async higherPriorityStatus(path: string): Promise<WindowStatus | undefined> {
    const [best] = await this.otherStatuses(path);
    const own = await this.files.editorState(path);
    return best && priorityOf(best.state) > priorityOf(own) ? best : undefined;
  }

  /** The statuses of the other live windows, highest priority first. */
  private async otherStatuses(path: string): Promise<WindowStatus[]> {
    const [prefix, own] = [this.prefixOf(path), this.ownFileName(path)];
    const names = (await readdir(this.folder).catch(() => [])).filter(
      (name) => name.startsWith(prefix) && name.endsWith(".json") && name !== own,
    );
    const statuses = await Promise.all(
      names.sort().map((name) => readStatus(join(this.folder, name)).catch(() => undefined)),
    );
    return statuses
      .flatMap((status) => status ?? [])
      .sort((a, b) => priorityOf(b.state) - priorityOf(a.state));
  }

  private prefixOf(path: string): string {
    return createHash("sha256").update(path).digest("hex").slice(0, 32);
  }

  private ownFileName(path: string): string {
    return `${this.prefixOf(path)}.${this.windowId}.json`;
  }
}

async function readStatus(file: string): Promise<WindowStatus | undefined> {
  if (Date.now() - (await stat(file)).mtimeMs < timing.stale)
    return parseJson(await readFile(file, "utf8"), statusSchema);
  await rm(file, { force: true });
  return undefined;
}
