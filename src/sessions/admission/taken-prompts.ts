import { randomUUID } from "node:crypto";
import { join } from "node:path";
import * as z from "zod/mini";
import { withLockIn } from "../../base/files/lock";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import { draftSchema } from "../drafts/draft";

const rowSchema = z.object({
  sessionId: z.string(),
  prompts: z.array(z.object({ id: z.string(), draft: draftSchema })),
});
export type Taken = z.infer<typeof rowSchema>;

/**
 * A copy of the prompts that a window is taking out of OpenCode's inbox. Without it, a window that is
 * killed before it has put them somewhere else would lose them.
 */
export class TakenPrompts {
  private readonly table: StoredTable<Taken>;

  constructor(
    storage: Storage,
    private readonly dataFolder: string,
  ) {
    this.table = new StoredTable(storage, "agency.takenPrompts", rowSchema);
  }

  /** Keeps the copy until `job` has ended. */
  keepDuring<T>(taken: Taken, job: () => Promise<T>): Promise<T> {
    if (taken.prompts.length === 0) return job();
    const id = randomUUID();
    return this.locked(id, () => {
      this.table.set(id, taken);
      return job().finally(() => this.table.set(id, undefined));
    });
  }

  /** Hands each copy that a killed window has left to `rescue`, in one window only. */
  async recover(rescue: (taken: Taken) => Promise<unknown>): Promise<void> {
    for (const id of this.table.ids())
      await this.locked(id, async () => {
        this.table.refresh(id);
        const taken = this.table.get(id);
        if (!taken) return;
        await rescue(taken);
        this.table.set(id, undefined);
      });
  }

  /** The lock shows that the window which made the copy is still at work on it. */
  private locked<T>(id: string, job: () => Promise<T>): Promise<T> {
    return withLockIn(join(this.dataFolder, "queue-locks"), id, job);
  }
}
