import { randomUUID } from "node:crypto";
import { blocked, Problem } from "../../../base/problem";
import type { Session } from "../../../platform/opencode/data/session";
import { refuseIfTooLarge } from "../../../platform/opencode/data/sizes";
import type { Draft } from "../../../sessions/drafts/draft";
import { emptyDraft } from "../../../sessions/drafts/draft-edit";
import { newWorkKey } from "../../../sessions/drafts/drafts";
import type { Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { readSlashCommand } from "../../../sessions/slash-command";
import { fingerprintOf, newPicks, picksIn, type Entries, type Entry, type Row } from "./entries";
import type { Slots } from "./slots";
import type { Unstarted } from "./unstarted";

export type EditOptions = Pick<SessionServices, "drafts" | "connection" | "sessionActions">;

/** A launch whose session exists, and whose prompt is ready to be sent. */
export interface Ready extends Pick<Row, "order" | "command" | "typed" | "item"> {
  readonly sessionId: string;
  readonly draft: Draft;
  /** The session's composer has `draft` already. */
  readonly isKept?: boolean;
  readonly key?: string;
  readonly signal?: AbortSignal;
}

export type Move = "up" | "down" | "first";

export const notQueued = (): Problem => blocked("That session is not queued. It may have started.");

/** Changes the queue's entries, together with the drafts that hold their prompts. It sends nothing. */
export class EntryEdits {
  constructor(
    private readonly options: EditOptions,
    private readonly entries: Entries,
    private readonly slots: Slots,
    private readonly unstarted: Unstarted,
  ) {}

  move(sessionId: string, move: Move): void {
    const waiting = this.entries.read().filter(({ position }) => position);
    const from = waiting.findIndex((entry) => entry.sessionId === sessionId);
    if (from < 0) throw notQueued();
    const orders = waiting.toSpliced(from, 1).map(({ order }) => order);
    const to = { up: from - 1, down: from + 1, first: 0 }[move];
    if (to !== from && to >= 0 && to <= orders.length) {
      const { [to - 1]: before, [to]: after } = orders;
      // At either end it stays close to its neighbour, so that a later launch still comes after it.
      const order = ((before ?? (after ?? 0) - 0.01) + (after ?? (before ?? 0) + 0.01)) / 2;
      this.entries.update(sessionId, { order });
    }
  }

  /** Gives the user's own part of the draft. */
  release(entry: Entry): Draft {
    const { sessionId, item, sending } = entry;
    const { drafts } = this.options;
    const draft = drafts.get(sessionId);
    if (item && !sending) this.unstarted.add(sessionId, item);
    this.entries.set(sessionId, undefined);
    const text = item ? draft.text.replace(item.prompt, "").trimStart() : draft.text;
    drafts.remember(text);
    if (!item || sending) return { ...draft, text };
    // Only a launch sets an item's status. It writes Agency's prompt anew, and reuses the session.
    // An epic's own picks must not replace those that the user has left in that composer.
    const hasOwnPicks = !item.permit || newPicks(draft, entry).length > 0;
    const own = hasOwnPicks ? draft : { attachments: draft.attachments };
    drafts.add(newWorkKey(item), { ...own, text, continue: true });
    drafts.removeSent(sessionId, draft);
    this.entries.poke();
    return { ...draft, text };
  }

  add(ready: Ready, { busyAt = 0 }: Session): Result {
    const { sessionId, order, command, typed, item, draft, key = randomUUID() } = ready;
    const { server } = this.slots;
    const { drafts } = this.options;
    const earlier = this.entries.find(sessionId);
    const before = fingerprintOf(drafts.get(sessionId));
    const repeated = earlier?.item && item?.prompt;
    // Agency knows its prompt only at the start of a message.
    const atStart = item && !earlier;
    if (!ready.isKept)
      drafts.add(
        sessionId,
        { ...draft, text: draft.text.replace(repeated ?? "", "") },
        { atStart },
      );
    const now = fingerprintOf(drafts.get(sessionId));
    // Text that was in the composer already is not sent unless the user says so.
    const isApproved =
      now === fingerprintOf(draft) ||
      (!ready.isKept && before === (earlier?.approved ?? fingerprintOf(emptyDraft)));
    const approved = isApproved ? now : "";
    if (earlier) this.entries.update(sessionId, { approved, fault: undefined });
    else {
      const picks = picksIn(draft);
      this.entries.set(sessionId, {
        server,
        order,
        key,
        approved,
        picks,
        busyAt,
        command,
        typed,
        item,
      });
    }
    const message =
      "The session's composer had unsent text, so it is on hold. Check the prompt, and choose Queue Again.";
    return { status: "queued", sessionId, ...(!isApproved && { message }) };
  }

  async approve(sessionId: string, change: Partial<Row>): Promise<void> {
    const { drafts, connection, sessionActions } = this.options;
    const entry = this.entries.find(sessionId);
    if (!entry) throw notQueued();
    const draft = drafts.get(sessionId);
    const approved = fingerprintOf(draft);
    if (!entry.sending && !draft.text.trim() && draft.attachments.length === 0)
      throw new Problem("The prompt is empty. Say what the agent should do, or cancel the launch.");
    refuseIfTooLarge(draft.text, draft.attachments);
    await connection.connectOrStart();
    const { directory } = await sessionActions.load(sessionId);
    const isSame = approved === entry.approved || entry.item;
    const { command } = isSame ? entry : await readSlashCommand(connection, directory, draft.text);
    // A slash command that may have arrived is sent again only at the user's word, which this is.
    const again = entry.fault && entry.command ? { sending: undefined } : {};
    const typed = approved === entry.approved ? entry.typed : true;
    this.entries.update(sessionId, { ...change, ...again, approved, command, typed });
  }
}
