// V1's own revert always changes files, and its redo overwrites every file of the project. So
// undone turns are only recorded, and deleted before the next prompt. The record is in the session's
// metadata, or in our notes where V1 stores no metadata.
import type * as V1 from "@opencode-ai/sdk/v2/client";
import type { SessionEvent } from "../data/session-event";
import { stillApplies, undoneIn, undoneKey } from "../data/undone-record";
import type { Api } from "./api";
import type { Note, V1Notes } from "./notes";

export class UndoneTurns {
  constructor(
    private readonly api: Api,
    private readonly notes: V1Notes,
    private readonly fireEvent: (event: SessionEvent) => void,
  ) {}

  of(info: V1.Session): Note["undone"] {
    return undoneIn(info) ?? this.notes.of(info.id).undone;
  }

  async write(info: V1.Session, undone: Note["undone"]): Promise<V1.Session> {
    const { id: sessionID, directory } = info;
    const metadata = {
      ...info.metadata,
      [undoneKey]: undone && { version: 1, for: sessionID, ...undone },
    };
    const updated = await this.api.data("undo or redo the turn", (o) =>
      this.api.client.session.update({ sessionID, directory, metadata }, o),
    );
    if (updated.metadata && !this.notes.of(sessionID).undone) return updated;
    this.notes.add(sessionID, { undone: updated.metadata ? undefined : undone });
    this.fireEvent({ type: "facts", sessionId: sessionID, facts: { undoneFrom: undone?.from } });
    return updated;
  }

  /** Cancels the undo if another client has sent a prompt since. */
  async dropIfOutdated(info: V1.Session, lastId = ""): Promise<V1.Session> {
    const undone = this.of(info);
    return !undone || stillApplies(undone, lastId) ? info : this.write(info, undefined);
  }

  async delete(info: V1.Session): Promise<void> {
    const { api } = this;
    const undone = this.of(info);
    if (!undone) return;
    const operation = "delete the undone turns";
    const where = { sessionID: info.id, directory: info.directory };
    const messages = await api.data(operation, (o) => api.client.session.messages(where, o));
    const ids = messages.map(({ info }) => info.id);
    // Newest first, so that the remaining messages are still hidden if a deletion fails.
    for (const messageID of ids.filter((id) => undone.from <= id && id <= undone.last).reverse())
      await api.data(operation, (o) =>
        api.client.session.deleteMessage({ ...where, messageID }, o),
      );
    await this.write(info, undefined);
  }
}
