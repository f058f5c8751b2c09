import * as z from "zod/mini";
import { Emitter } from "../../base/emitter";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import { draftSchema } from "../drafts/draft";
import type { SessionChoice } from "./recipient";

const heldSchema = z.object({
  /** The key of its tag, by which OpenCode admits it once. */
  key: z.string(),
  origin: z.enum(["composer", "command", "review"]),
  text: z.string(),
  /** The user typed it outside the composer, so it too can name a skill or a sub-agent. */
  typed: z.optional(z.boolean()),
  attachments: draftSchema.shape.attachments,
  agent: z.string(),
  model: z.optional(z.string()),
  variant: z.optional(z.string()),
  /** Why it could not be sent when its turn came. */
  fault: z.optional(z.string()),
  /** OpenCode may have it already, and would then ignore a new text under the same key. */
  inDoubt: z.optional(z.boolean()),
});
export type HeldMessage = z.infer<typeof heldSchema>;

/**
 * The part of a session's queue that OpenCode does not have yet. Its inbox cannot carry a model, and a
 * change of model takes over the running turn. So a message for another model waits here, and so do
 * the messages behind it.
 */
export class HeldMessages {
  private readonly table: StoredTable<HeldMessage[]>;
  private readonly changed = new Emitter<[sessionId: string]>();

  readonly onDidChange = this.changed.event;

  constructor(storage: Storage) {
    this.table = new StoredTable(storage, "agency.queued", z.array(heldSchema));
    this.table.onChange((sessionId) => this.changed.fire(sessionId));
  }

  /** Oldest first. */
  of(sessionId: string): readonly HeldMessage[] {
    return this.table.get(sessionId) ?? [];
  }

  /** Like `of`, but also finds a queue that another window has just begun. */
  read(sessionId: string): readonly HeldMessage[] {
    this.table.refresh(sessionId);
    return this.of(sessionId);
  }

  add(sessionId: string, message: HeldMessage): void {
    this.write(sessionId, [...this.read(sessionId), message]);
  }

  remove(sessionId: string, key: string): void {
    this.write(
      sessionId,
      this.read(sessionId).filter((message) => message.key !== key),
    );
  }

  change(
    sessionId: string,
    key: string,
    change: Partial<Pick<HeldMessage, "text" | "fault" | "inDoubt">>,
  ): void {
    this.write(
      sessionId,
      this.read(sessionId).map((it) => (it.key === key ? { ...it, ...change } : it)),
    );
  }

  private write(sessionId: string, messages: HeldMessage[]): void {
    this.table.set(sessionId, messages.length > 0 ? messages : undefined);
    this.changed.fire(sessionId);
  }
}

/** What the session will have once the held messages are sent. The next message goes on from there. */
export function afterHeld(session: SessionChoice, held: readonly HeldMessage[]): SessionChoice {
  const last = held.at(-1);
  if (!last) return session;
  const { agent, model, variant } = last;
  return { pinned: agent, agent, model, variant };
}
