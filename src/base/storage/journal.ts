import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { writeAtomically } from "../files/atomic";
import { withLock } from "../files/lock";
import { parseJson } from "../json";
import { messageOf, Problem } from "../problem";

/** After this long, any window may recover an entry, even if the entry's folders are not open in it. */
const adoptedAfter = 7 * 24 * 60 * 60 * 1000;

const headerSchema = z.object({
  version: z.literal(1),
  began: z.number(),
  folders: z.array(z.string()),
  facts: z.unknown(),
});

async function entriesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).filter((name) => name.endsWith(".json"));
}

/** Whether any window has an operation under way, or has left an operation unfinished. */
export async function hasJournalEntries(folder: string): Promise<boolean> {
  return (await entriesIn(folder)).length > 0;
}

/** An operation that was interrupted because its window closed. */
export interface Orphan<Facts> {
  readonly id: string;
  readonly began: number;
  readonly facts: Facts;
  /** Runs `job` and forgets the entry, unless another window has done so first. */
  settle<T>(job: () => Promise<T>): Promise<T | undefined>;
}

/**
 * Keeps a file for each operation of one kind that is under way, in any window. The operation holds the
 * file's lock, so if the lock can be taken, the operation's window was killed or reloaded.
 */
export class Journal<Facts extends object> {
  private readonly own = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly schema: z.ZodMiniType<Facts>,
    private readonly windowFolders: () => readonly string[],
  ) {}

  /** Runs `operation`, which must call `note` before each step that would leave something behind. */
  async record<T>(
    first: Facts,
    operation: (note: (more: Partial<Facts>) => Promise<void>) => Promise<T>,
  ): Promise<T> {
    const id = `${randomUUID()}.json`;
    const file = join(this.folder, id);
    const entry = { version: 1, began: Date.now(), folders: this.windowFolders(), facts: first };
    const note = async (more: Partial<Facts>): Promise<void> => {
      entry.facts = { ...entry.facts, ...more };
      // The entry has to outlast a process, and a launch should not wait for the disk.
      await writeAtomically(file, JSON.stringify(entry), { mode: 0o600, flush: false }).catch(
        cannotWrite,
      );
    };
    await mkdir(this.folder, { recursive: true }).catch(cannotWrite);
    return withLock(`${file}.lock`, async () => {
      this.own.add(id);
      try {
        await note({});
        return await operation(note);
      } finally {
        // Failing to remove the file must not make a finished operation look failed.
        await rm(file, { force: true }).catch(() => undefined);
        this.own.delete(id);
      }
    });
  }

  /**
   * Calls `found` for each interrupted operation that is `wanted`, by default those of this window's
   * folders. An operation that is still under way in another window is waited for.
   */
  async orphans(
    found: (orphan: Orphan<Facts>) => Promise<void>,
    wanted?: (facts: Facts) => boolean,
  ): Promise<void> {
    const ids = (await entriesIn(this.folder)).filter((name) => !this.own.has(name));
    await Promise.all(
      ids.map(async (id) => {
        const file = join(this.folder, id);
        const seen = await this.read(file);
        if (!seen || !(wanted ? wanted(seen.facts) : this.concernsWindow(seen))) return;
        const locked = <T>(job: () => Promise<T>) => withLock(`${file}.lock`, job);
        const settle = <T>(job: () => Promise<T>) =>
          locked(async () => {
            if (!(await this.read(file))) return undefined;
            const result = await job();
            await rm(file, { force: true });
            return result;
          });
        const entry = await locked(() => this.read(file));
        if (entry) await found({ ...entry, id, settle });
      }),
    );
  }

  /** The operations of every window, whether they are under way or were interrupted. */
  async unfinished(): Promise<Facts[]> {
    const reads = (await entriesIn(this.folder)).map((id) => this.read(join(this.folder, id)));
    return (await Promise.all(reads)).flatMap((entry) => (entry ? [entry.facts] : []));
  }

  private concernsWindow({ began, folders }: { began: number; folders: string[] }): boolean {
    const mine = this.windowFolders();
    return (
      folders.length === 0 ||
      folders.some((folder) => mine.includes(folder)) ||
      Date.now() - began > adoptedAfter
    );
  }

  /** An entry that cannot be read is left in place, since a newer release may have written it. */
  private async read(file: string) {
    const header = parseJson(await readFile(file, "utf8").catch(() => ""), headerSchema);
    const facts = this.schema.safeParse(header?.facts).data;
    return header && facts && { ...header, facts };
  }
}

function cannotWrite(error: unknown): never {
  throw new Problem(
    `The extension's storage cannot be written: ${messageOf(error)}. Free some space or correct its permissions, and try again.`,
  );
}
