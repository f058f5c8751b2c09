import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { blocked } from "../../../base/problem";
import { StoredTable } from "../../../base/storage/stored-table";
import { newWorkKey } from "../../../sessions/drafts/drafts";
import type { SessionServices } from "../../../sessions/services";
import type { SessionNote } from "../../../sessions/session-note";

export type UnstartedOptions = Pick<
  SessionServices,
  "storage" | "store" | "drafts" | "admission" | "summaries"
>;

const placeSchema = z.object({ directory: z.string(), target: z.string() });
export type ItemPlace = z.infer<typeof placeSchema>;

/**
 * The empty sessions of Agency items that have left the queue. Only a launch may begin one: a plain
 * message would lack Agency's prompt and its checks, and the item would stay open to be started again.
 */
export class Unstarted {
  private readonly table: StoredTable<ItemPlace>;

  constructor(private readonly options: UnstartedOptions) {
    this.table = new StoredTable(options.storage, "agency.unstarted", placeSchema);
    this.table.onChange((sessionId) => options.store.touch(sessionId));
    options.summaries.addFacts(({ id }) => (this.placeOf(id) ? { needsLaunch: true } : undefined));
    options.admission.addGuard(({ id }, origin) => {
      if (origin !== "launch") this.table.refresh(id);
      const place = origin !== "launch" && this.placeOf(id);
      if (!place) return Promise.resolve();
      return Promise.reject(
        blocked(`${place.target} has not been started. Choose Start Agency Work in its session.`),
      );
    });
  }

  /** Does nothing for a session that has run, or is gone. */
  add(sessionId: string, { directory, target }: ItemPlace): void {
    const session = this.options.store.get(sessionId)?.session;
    if (session && !session.busyAt && !session.archived)
      this.table.set(sessionId, { directory, target });
  }

  /** For when the item in that folder has been launched, in whichever session. */
  forgetIn(folder: string): void {
    const { store } = this.options;
    this.table.refreshAll();
    for (const sessionId of this.table.ids()) {
      if (store.get(sessionId)?.session.directory !== folder) continue;
      this.table.set(sessionId, undefined);
      store.touch(sessionId);
    }
  }

  /** Another window may have taken an item out of the queue, and its prompt out of the session's draft. */
  refresh(): void {
    this.table.refreshAll();
    for (const sessionId of this.table.ids()) this.options.drafts.refresh(sessionId);
  }

  notesOf(sessionId: string): SessionNote[] {
    const place = this.placeOf(sessionId);
    if (!place) return [];
    const text = `${place.target} left the queue before it was started. Start Agency Work opens its composer, and takes along what you type here.`;
    const start = {
      title: "Start Agency Work",
      command: "agency.startWork",
      primary: true,
    } as const;
    return [{ kind: "plain", text, actions: [start] }];
  }

  /** Moves the session's draft to its item's composer for new work, and gives that composer's place. */
  handOver(sessionId: string): ItemPlace | undefined {
    const { drafts } = this.options;
    const place = this.placeOf(sessionId);
    if (!place) return undefined;
    const draft = drafts.get(sessionId);
    drafts.add(newWorkKey(place), { ...draft, continue: true });
    drafts.removeSent(sessionId, draft);
    return place;
  }

  private placeOf(sessionId: string): ItemPlace | undefined {
    const session = this.options.store.get(sessionId)?.session;
    const place = session && !session.busyAt ? this.table.get(sessionId) : undefined;
    // An item that was renamed or archived has left its folder.
    return place && existsSync(session?.directory ?? "") ? place : undefined;
  }
}
