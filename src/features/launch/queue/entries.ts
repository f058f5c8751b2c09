import { mkdirSync, watch, writeFileSync, type FSWatcher } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { Emitter } from "../../../base/emitter";
import { isSame } from "../../../base/storage/merge-row";
import { digest } from "../../../base/storage/row-files";
import { StoredTable } from "../../../base/storage/stored-table";
import type { Draft } from "../../../sessions/drafts/draft";
import type { SessionServices } from "../../../sessions/services";
import type { Slots } from "./slots";

export type EntryOptions = Pick<SessionServices, "storage" | "drafts" | "shuttingDown" | "onError">;

const text = z.optional(z.string());

const rowSchema = z.object({
  server: z.string(),
  /** The lowest starts first. It is the time of the launch, until the user moves the entry. */
  order: z.number(),
  /** The key of the prompt's tag, by which OpenCode admits the prompt once. */
  key: z.string(),
  /** The `fingerprintOf` the draft that the user has asked us to send. */
  approved: z.string(),
  /** The agent, model and effort of the launch. */
  picks: z.optional(z.array(z.string())),
  /** When the session's last run before it was queued began, or 0. */
  busyAt: z.number(),
  /** The slash command with which the draft begins. */
  command: text,
  /** The user typed the draft, so it can name a skill or a sub-agent. */
  typed: z.optional(z.boolean()),
  /** An Agency item, when it was queued, the part of the draft that Agency wrote, and its launch's `permit` and `tips`. */
  item: z.optional(
    z.object({
      directory: z.string(),
      target: z.string(),
      since: z.number(),
      prompt: z.string(),
      permit: text,
      tips: z.optional(
        z.object({ repository: z.string(), commits: z.record(z.string(), z.string()) }),
      ),
    }),
  ),
  /** The prompt may have been submitted. */
  sending: z.optional(z.boolean()),
  /** Why it could not start. It is then passed over until the user tries again. */
  fault: text,
});
export type Row = z.infer<typeof rowSchema>;

/** A session whose draft is sent when a slot is free. */
export interface Entry extends Row {
  readonly sessionId: string;
  /** From 1. Absent for an entry with a fault. */
  readonly position?: number;
  readonly isLast: boolean;
  /** The draft is no longer the approved one, and may be half typed. */
  readonly edited: boolean;
}

export function fingerprintOf({ text, attachments }: Draft): string {
  return digest(JSON.stringify([text, attachments.map(({ uri }) => uri)]));
}

export function picksIn({ agent, model, variant }: Draft): string[] {
  return [agent, model, variant].flatMap((it) => it ?? []);
}

/** What the user has picked in the draft since the launch. */
export function newPicks(draft: Draft, { picks }: Row): string[] {
  return picksIn(draft).filter((it) => picks?.includes(it) === false);
}

const signalFile = "changed";

/** The workspace's queue as it is stored, kept the same in all its windows. */
export class Entries {
  private readonly table: StoredTable<Row>;
  private readonly changed = new Emitter<[sessionId: string]>();
  private readonly poked = new Emitter();
  private known = new Map<string, Entry>();
  private watcher?: FSWatcher;

  readonly onChange = this.changed.event;
  /** A window, perhaps this one, has changed a queue or seen a slot come free. */
  readonly onPoke = this.poked.event;

  constructor(
    private readonly options: EntryOptions,
    private readonly slots: Slots,
  ) {
    const { storage, drafts, shuttingDown } = options;
    this.table = new StoredTable(storage, "agency.launchQueue", rowSchema);
    drafts.onDidWrite((sessionId) => {
      const entry = this.known.get(sessionId);
      if (!entry || entry.edited === this.isEdited(sessionId, entry)) return;
      this.read();
      this.poke();
    });
    shuttingDown.addEventListener("abort", () => this.watcher?.close());
  }

  /** Answers from memory. */
  get(sessionId: string): Entry | undefined {
    return this.known.get(sessionId);
  }

  /** The entries as they are on disk now, in order. */
  read(): Entry[] {
    const { table, known: before } = this;
    const { server, cap } = this.slots;
    table.refreshAll();
    const rows = table
      .ids()
      .flatMap((sessionId) => {
        const row = table.get(sessionId);
        return row?.server === server ? { ...row, sessionId } : [];
      })
      .sort((a, b) => a.order - b.order || a.key.localeCompare(b.key));
    const count = rows.filter(({ fault }) => !fault).length;
    let position = 0;
    const entries = rows.map((row) => ({
      ...row,
      position: row.fault ? undefined : ++position,
      isLast: position === count,
      edited: !row.sending && this.isEdited(row.sessionId, row),
    }));
    const known = (this.known = new Map(entries.map((entry) => [entry.sessionId, entry])));
    if (cap > 0 || entries.length > 0) this.watch();
    for (const id of new Set([...before.keys(), ...known.keys()]))
      if (!isSame(before.get(id), known.get(id))) this.changed.fire(id);
    return entries;
  }

  find(sessionId: string): Entry | undefined {
    this.read();
    return this.get(sessionId);
  }

  set(sessionId: string, row: Row | undefined): void {
    this.table.set(sessionId, row);
    this.read();
    this.poke();
  }

  /** Does nothing if the entry has gone. */
  update(sessionId: string, change: Partial<Row>): void {
    const row = this.table.get(sessionId);
    if (row) this.set(sessionId, { ...row, ...change });
  }

  poke(): void {
    try {
      writeFileSync(join(this.slots.folder, signalFile), String(Date.now()));
    } catch (error) {
      this.options.onError(error);
    }
  }

  private isEdited(sessionId: string, { approved }: Row): boolean {
    return fingerprintOf(this.options.drafts.get(sessionId)) !== approved;
  }

  private watch(): void {
    const { shuttingDown, onError } = this.options;
    if (this.watcher || shuttingDown.aborted) return;
    try {
      mkdirSync(this.slots.folder, { recursive: true });
      this.watcher = watch(this.slots.folder, { persistent: false }, (_, name) => {
        if (name === signalFile) this.poked.fire();
      }).on("error", onError);
    } catch (error) {
      onError(error);
    }
  }
}
