import type { Emitter } from "../../../base/emitter";
import { joinPresent, oneLine } from "../../../base/format";
import { nameSome } from "../../../base/list-names";
import type { Backend } from "../../../platform/opencode/data/backend";
import { ServiceError, unlessMissing } from "../../../platform/opencode/data/service-error";
import type { Session } from "../../../platform/opencode/data/session";
import { describeGone } from "../../../sessions/gone-worktrees";
import { resultOf, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { isRevoked } from "../automatic";
import { fingerprintOf, newPicks, type Entries, type Entry } from "./entries";
import type { EntryEdits } from "./entry-edits";
import { isDelivered, sendEntry, type SendOptions } from "./send-entry";
import type { Slots } from "./slots";
import type { ItemPlace } from "./unstarted";

export type StarterOptions = SendOptions &
  Pick<SessionServices, "store" | "connection" | "drafts" | "goneWorktrees">;

/** `composer` is where an Agency item's prompt has gone. */
export type Notice = [result: Result, composer?: ItemPlace];

/** Starts one entry, if its prompt is still to be sent. The caller holds the lock on the slots. */
export class EntryStarter {
  constructor(
    private readonly options: StarterOptions,
    private readonly entries: Entries,
    private readonly slots: Slots,
    private readonly edits: EntryEdits,
    private readonly noticed: Emitter<Notice>,
  ) {}

  /**
   * Deals with what has happened to the session while it waited, and with a start that its window did not
   * finish. Resolves to the session if its prompt is still to be sent.
   */
  async settle(backend: Backend, entry: Entry): Promise<Session | undefined> {
    const { store, connection, drafts, goneWorktrees } = this.options;
    const { sessionId, sending, command, fault } = entry;
    const session = await unlessMissing(backend.session(sessionId));
    if (!session || session.archived) return void this.edits.release(entry);
    if (!store.get(sessionId)) await connection.track(sessionId);
    const hasRun = (session.busyAt ?? 0) > entry.busyAt;
    // A slash command has no key by which it could be found.
    if (command ? sending && hasRun : (sending ?? hasRun) && (await isDelivered(backend, entry))) {
      const draft = drafts.get(sessionId);
      if (fingerprintOf(draft) === entry.approved) drafts.removeSent(sessionId, draft);
      return void this.entries.set(sessionId, undefined);
    }
    if (isRevoked(entry.item?.permit))
      return void this.withdraw(entry, "Its epic was paused, or given another agent.");
    if (hasRun) {
      this.edits.release(entry);
      const message = "The session has been started meanwhile, so its queued prompt was not sent.";
      return void this.noticed.fire({ status: "blocked", sessionId, message });
    }
    if (fault) return session;
    const gone = goneWorktrees.known(session.directory);
    const doubt = sending && command && "A window closed while it was sending the command.";
    if (gone ?? doubt)
      return void this.entries.update(sessionId, { fault: gone ? describeGone(gone) : `${doubt}` });
    if (sending) this.entries.update(sessionId, { sending: undefined });
    return session;
  }

  /** Takes an Agency item out of the queue when nobody is watching. Its next start lacks what the user added. */
  withdraw(entry: Entry, why: string): void {
    const own = this.edits.release(entry);
    if (!entry.item || entry.sending) return;
    const added = oneLine(own.text.trim(), 60);
    const files = nameSome(own.attachments.map(({ name }) => name));
    const picks = newPicks(own, entry).join(", ");
    const lost = joinPresent(
      [added && `your “${added}”`, files, picks && `your choice of ${picks}`],
      " and ",
    );
    if (!lost) return;
    const { directory, target } = entry.item;
    const message = `${target} has left the queue, and the epic will start it without ${lost}. ${why} Its composer for new work keeps your changes.`;
    this.noticed.fire({ status: "blocked", message }, { directory, target });
  }

  /** Resolves to nothing if there turned out to be nothing to send. */
  async start(backend: Backend, entry: Entry, signal: AbortSignal) {
    const { entries, slots, options } = this;
    const { sessionId } = entry;
    const session = await this.settle(backend, entry);
    if (!session) return undefined;
    const result = await slots.fill(session, () =>
      sendEntry(options, { backend, entries, entry, session, signal }).catch((error: unknown) => {
        if (error instanceof ServiceError && error.reason === "lost") throw error;
        return resultOf(error, sessionId);
      }),
    );
    const { status, message = "OpenCode did not take the prompt." } = result;
    if (status === "admitted") entries.set(sessionId, undefined);
    else if (status === "unconfirmed") entries.update(sessionId, { fault: message });
    else if (status !== "cancelled") {
      // An entry is not at fault for a connection that was lost.
      options.connection.requireBackend();
      signal.throwIfAborted();
      entries.update(sessionId, { fault: message, sending: undefined });
    }
    return result;
  }
}
