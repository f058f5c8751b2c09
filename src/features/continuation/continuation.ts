import * as z from "zod/mini";
import { plural } from "../../base/format";
import { blocked } from "../../base/problem";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import type { OpenCodeConnection } from "../../platform/opencode/data/backend";
import { lastStep, textOf, type Message } from "../../platform/opencode/data/message";
import { isFromPlugin } from "../../platform/opencode/data/plugin-message";
import { ownMetadata } from "../../platform/opencode/data/session";
import type { Admission } from "../../sessions/admission/admission";
import type { TaskCard } from "../../sessions/cards/card";
import type { Drafts } from "../../sessions/drafts/drafts";
import type { Result } from "../../sessions/result";
import type { SessionActions } from "../../sessions/session-actions";
import type { Settings } from "../../sessions/settings";
import type { Store } from "../../sessions/store/store";
import type { SessionSummaries } from "../../sessions/summaries";
import { todosIn } from "../../sessions/todo-calls";
import { isLeft } from "../../sessions/todos";
import { workLeft } from "./work-left";

export interface ContinuationOptions {
  readonly store: Store;
  readonly summaries: SessionSummaries;
  readonly connection: OpenCodeConnection;
  readonly admission: Admission;
  readonly drafts: Drafts;
  readonly storage: Storage;
  readonly sessionActions: SessionActions;
  readonly settings: () => Settings;
  readonly onError: (error: unknown) => void;
}

/** Long enough for a background child's result to restart its parent, if it is going to. */
const restTime = 1000;

function endedBadly(message: Message): boolean {
  if (message.kind === "idle") return message.outcome !== "succeeded";
  return message.kind === "assistant" && message.error !== undefined;
}

/** A reminder counts whether we sent it or a plugin did. */
function isPromptOrReminder(message: Message): boolean {
  return message.kind === "user" || (isFromPlugin(message) && message.purpose === "continuation");
}

function anyStopped(cards: readonly TaskCard[], since: number): boolean {
  return cards.some(
    (card) =>
      (card.state === "stopped" && (card.ended ?? Infinity) >= since) ||
      anyStopped(card.cards, since),
  );
}

/**
 * Reminds a session of ours to go on if it stops with work left, at most once for each message of the
 * user.
 */
export class Continuation {
  /**
   * For each session, the user's message whose reminder is used up. Other windows read this from
   * `nudged` in the session's metadata. That field and this table keep their stored names.
   */
  private readonly usedUp: StoredTable<string>;
  private readonly timers = new Map<string, NodeJS.Timeout>();

  constructor(private readonly options: ContinuationOptions) {
    const { store, drafts, storage, onError } = options;
    this.usedUp = new StoredTable(storage, "agency.nudged", z.string());
    options.sessionActions.onCancelAutomaticSends((sessionId) => this.skipReminder(sessionId));
    // Only an end that this window saw counts: opening a window must not wake last week's sessions.
    store.onDidEndRun((rootId) => {
      if (!this.enabled) return;
      clearTimeout(this.timers.get(rootId));
      // A window on another workspace does not see this draft.
      if (drafts.get(rootId).text !== "") return this.skipReminder(rootId);
      this.timers.set(
        rootId,
        setTimeout(() => void this.consider(rootId).catch(onError), restTime).unref(),
      );
    });
  }

  /** Uses up the reminder without sending it, as for a Stop that came too late to interrupt anything. */
  skipReminder(sessionId: string): void {
    const { store, onError } = this.options;
    const rootId = store.rootId(sessionId);
    const asked = this.lastAsked(rootId);
    if (!asked) return;
    this.usedUp.set(rootId, asked.id);
    if (this.enabled) this.storeUsedUp(rootId, asked.id).catch(onError);
  }

  /** Sends the reminder if every condition is met. Otherwise resolves to `undefined`. */
  async consider(sessionId: string): Promise<Result | undefined> {
    const { store, summaries, connection, admission } = this.options;
    this.timers.delete(sessionId);
    // Tracking a session of another Agency task would bring it into this window's list.
    const isUnlisted = store.get(sessionId) && !summaries.list().some(({ id }) => id === sessionId);
    if (!this.enabled || isUnlisted) return undefined;
    await connection.track(sessionId);
    const record = store.get(sessionId);
    const summary = summaries.get(sessionId);
    const ourMetadata = record && ownMetadata(record.session);
    const asked = this.lastAsked(sessionId);
    if (
      !ourMetadata ||
      ourMetadata.interview ||
      ourMetadata.plan ||
      !asked ||
      summary?.state !== "done" ||
      summary.archived
    )
      return undefined;
    if (this.unwanted(sessionId, asked.id) || ourMetadata.nudged === asked.id) return undefined;
    const since = record.outline.slice(record.outline.indexOf(asked) + 1);
    if (since.some((message) => endedBadly(message) || isPromptOrReminder(message)))
      return undefined;
    // The run that has ended was the user's compaction or command.
    if (since.some((message) => message.kind === "notice" && message.byUser)) return undefined;
    if (anyStopped(summary.cards, asked.created)) return undefined;

    const backend = connection.requireBackend();
    const step = lastStep((await backend.messages(sessionId, 10)).items);
    const open = step ? workLeft(textOf(step), todosIn(since)) : [];
    if (!step || open.length === 0) return undefined;
    // A plugin's reminder comes seconds or minutes later than ours would, and ours would not prevent it.
    const hasTodos = todosIn(record.outline)?.some(isLeft);
    if (hasTodos && (await backend.pluginContinues(record.session.directory, step.agent)))
      return undefined;
    return admission.admit({
      sessionId,
      agent: ourMetadata.agent,
      origin: "continuation",
      follows: step.id,
      text: `Automatic reminder: your checklist has ${plural(open.length, "open item")}. Go on with it. This is not an answer or an approval: if you need one, stop and ask.`,
      beforeSending: () => this.useUp(sessionId, asked.id),
    });
  }

  /** Runs before the reminder is sent, so a reminder that cannot be sent is not tried again. */
  private async useUp(sessionId: string, messageId: string): Promise<void> {
    if (this.unwanted(sessionId, messageId)) throw blocked("The user has stepped in.");
    this.usedUp.set(sessionId, messageId);
    await this.storeUsedUp(sessionId, messageId);
  }

  private async storeUsedUp(sessionId: string, messageId: string): Promise<void> {
    const backend = this.options.connection.requireBackend();
    const ourMetadata = ownMetadata(await backend.session(sessionId));
    if (ourMetadata) await backend.setMetadata(sessionId, { ...ourMetadata, nudged: messageId });
  }

  private get enabled(): boolean {
    return this.options.settings().continueOnIdle;
  }

  private unwanted(sessionId: string, messageId: string): boolean {
    const { drafts } = this.options;
    return (
      !this.enabled || drafts.get(sessionId).text !== "" || this.usedUp.get(sessionId) === messageId
    );
  }

  private lastAsked(sessionId: string): Message | undefined {
    return this.options.store
      .get(sessionId)
      ?.outline.findLast(
        (message) => message.kind === "user" && message.tag?.origin !== "continuation",
      );
  }
}
