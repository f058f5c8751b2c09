import { join } from "node:path";
import { withLockIn } from "../../base/files/lock";
import { joinPresent } from "../../base/format";
import { messageOf, Problem } from "../../base/problem";
import { SequencerByKey } from "../../base/sequencer-by-key";
import type { Storage } from "../../base/storage/stored-table";
import type { OpenCodeConnection } from "../../platform/opencode/data/backend";
import { CancelInDoubt, type QueuedPrompt } from "../../platform/opencode/data/sent-prompt";
import { ServiceError } from "../../platform/opencode/data/service-error";
import type { Session } from "../../platform/opencode/data/session";
import { refuseIfTooLarge } from "../../platform/opencode/data/sizes";
import type { Draft } from "../drafts/draft";
import { editDraft, emptyDraft } from "../drafts/draft-edit";
import type { Drafts } from "../drafts/drafts";
import { draftTextOf, toAttachments } from "../earlier-prompt";
import { notShell } from "../prompt-syntax";
import { attempt, resultOf, type Result } from "../result";
import { readTyped } from "../slash-command";
import type { Store } from "../store/store";
import type { Admission } from "./admission";
import { hasArrived, onceDelivered } from "./arrival";
import type { HeldMessage, HeldMessages } from "./held-messages";
import { picksFor } from "./recipient";
import { isStrict, noTurnToSteer, promptsIn } from "./refusals";
import { TakenPrompts, type Taken } from "./taken-prompts";

interface Options {
  readonly store: Store;
  readonly connection: OpenCodeConnection;
  readonly admission: Admission;
  readonly heldMessages: HeldMessages;
  readonly drafts: Drafts;
  readonly storage: Storage;
  readonly dataFolder: string;
  readonly onError: (error: unknown) => void;
}

/** A session's queue: OpenCode's inbox, and behind it the messages that we hold. */
export class MessageQueue {
  /** An edit takes messages out of the inbox for a moment, and a stop must not miss them. */
  private readonly changes = new SequencerByKey();
  private readonly taken: TakenPrompts;

  constructor(private readonly options: Options) {
    const { store, heldMessages, storage, dataFolder, onError } = options;
    this.taken = new TakenPrompts(storage, dataFolder);
    store.onDidChangeHealth(() => {
      if (store.health.state === "connected")
        this.taken.recover((taken) => this.rescue(taken)).catch(onError);
    });
    // Only an end that this window saw counts: opening a window must not wake last week's sessions.
    store.onDidEndRun((sessionId) => void this.advance(sessionId));
    store.onDidEndOtherRun((sessionId) => void this.advance(sessionId));
    // The reply to a held message can be lost, or its window can close before the reply comes.
    store.onDidChangeSession(({ sessionId }) => {
      const record = store.get(sessionId);
      for (const { key } of heldMessages.of(sessionId))
        if (record && hasArrived(record, key)) heldMessages.remove(sessionId, key);
    });
  }

  /** Sends the first held message, if the turn before it has ended well. Never rejects. */
  async advance(sessionId: string): Promise<void> {
    const { connection, heldMessages, onError } = this.options;
    await this.withHeld(sessionId, async () => {
      const session = await connection.requireBackend().session(sessionId);
      // After a failed or unconfirmed send, only the user may send again.
      if (hasEndedWell(session) && !heldMessages.read(sessionId)[0]?.fault)
        await this.sendFirstHeld(sessionId);
    }).catch(onError);
  }

  /** The agent of the last held message. */
  lastAgent(sessionId: string): string | undefined {
    return this.options.heldMessages.read(sessionId).at(-1)?.agent;
  }

  isHeld(sessionId: string, key: string | undefined): boolean {
    return this.options.heldMessages.of(sessionId).some((message) => message.key === key);
  }

  /** Sends the messages that a stop or a closed window has left waiting, oldest first. */
  async resume(sessionId: string, agent: string): Promise<Result> {
    const { connection, admission } = this.options;
    const backend = await connection.connectOrStart();
    if (promptsIn(await backend.inbox(sessionId)).length > 0)
      return admission.resumeInbox({ sessionId, agent });
    const sent = await this.withHeld(sessionId, () => this.sendFirstHeld(sessionId));
    return sent ?? { status: "done", sessionId };
  }

  /** Moves a queued message back into the draft, unless the model already has it. */
  takeBack(sessionId: string, id: string): Promise<Result> {
    const take = async (): Promise<void> => {
      const isHeld = await this.withHeld(sessionId, () => this.takeHeld(sessionId, id));
      if (isHeld) return;
      const taken: Draft[] = [];
      const queued = (await this.queuedPrompts(sessionId)).filter((it) => it.message.id === id);
      const copy = copyOf(sessionId, queued);
      await this.taken.keepDuring(copy, () =>
        this.takeFromInbox(copy, taken).finally(() => this.toDraft(sessionId, taken)),
      );
      if (taken.length === 0)
        throw new Problem("The agent already has that message. Stop the turn if you need to.");
    };
    return attempt(sessionId, () => this.changes.run(sessionId, take));
  }

  /**
   * Gives a queued message another text. It keeps its place and its attachments. If it has left the
   * queue, or may have, the text goes to the draft.
   */
  edit(sessionId: string, id: string, text: string): Promise<Result> {
    const { store, heldMessages, drafts } = this.options;
    const rewrite = async (): Promise<boolean> => {
      const held = heldMessages.read(sessionId).find(({ key }) => key === id);
      const { message } = store.get(sessionId)?.inbox.get(id) ?? {};
      const { attachments = [] } = held ?? (message?.kind === "user" ? message : {});
      if (!text.trim() && attachments.length === 0)
        throw new Problem("The message would be empty. To remove it, take it back.");
      refuseIfTooLarge(text, held?.attachments ?? []);
      if (!held) return this.rewriteInInbox(sessionId, id, text);
      if (!held.inDoubt) heldMessages.change(sessionId, id, { text });
      return !held.inDoubt;
    };
    const edit = async (): Promise<Result> => {
      await this.refuseCommand(sessionId, text);
      if ((await this.withHeld(sessionId, rewrite)) ?? (await rewrite()))
        return { status: "done", sessionId };
      drafts.add(sessionId, { text });
      const cause = this.isHeld(sessionId, id)
        ? "The agent may have that message already"
        : "That message had left the queue";
      const message = `${cause}, so your version is in the composer.`;
      return { status: "done", sessionId, message };
    };
    return this.changes.run(sessionId, edit).catch((error: unknown) => resultOf(error, sessionId));
  }

  /** Gives a queued message to the running turn, at its next step. */
  steer(sessionId: string, id: string): Promise<Result> {
    const { store, admission, heldMessages } = this.options;
    const steerHeld = async (): Promise<Result | undefined> => {
      const held = heldMessages.read(sessionId).find(({ key }) => key === id);
      if (!held) return undefined;
      if (!store.get(sessionId)?.running) throw noTurnToSteer();
      return this.sendHeld(sessionId, held, "steer");
    };
    const steer = async (): Promise<Result> =>
      (await this.withHeld(sessionId, steerHeld)) ?? admission.steerQueued(sessionId, id);
    return this.changes.run(sessionId, steer).catch((error: unknown) => resultOf(error, sessionId));
  }

  /** Moves all that the user has queued back into the draft, in order. */
  async takeAllBack(sessionId: string): Promise<void> {
    const { heldMessages } = this.options;
    const taken: Draft[] = [];
    const giveBack = (): void => {
      const held = heldMessages.read(sessionId);
      this.toDraft(sessionId, [...taken.splice(0), ...held.map(draftOf)], true);
      for (const { key } of held) heldMessages.remove(sessionId, key);
    };
    const takeInbox = async (): Promise<void> => {
      const queued = (await this.queuedPrompts(sessionId)).filter(
        ({ message: { tag } }) => !tag || !isStrict(tag),
      );
      const copy = copyOf(sessionId, queued);
      await this.taken.keepDuring(copy, () => this.takeFromInbox(copy, taken).finally(giveBack));
    };
    // The held messages come back even if the inbox cannot be read.
    const takeAll = (): Promise<true> =>
      takeInbox()
        .finally(giveBack)
        .then(() => true);
    await this.changes.run(
      sessionId,
      async () => (await this.withHeld(sessionId, takeAll)) ?? takeAll(),
    );
  }

  private async refuseCommand(sessionId: string, text: string): Promise<void> {
    const { connection } = this.options;
    const { directory } = await connection.requireBackend().session(sessionId);
    const { reading } = await readTyped(connection, directory, text);
    if (reading.kind !== "text" && reading.kind !== "skill")
      throw new Problem(
        "A command cannot wait in the queue. To send it as text, begin with a space.",
      );
  }

  private async queuedPrompts(sessionId: string): Promise<QueuedPrompt[]> {
    const { connection, drafts } = this.options;
    const queued = await connection.requireBackend().queuedPrompts(sessionId);
    for (const { message } of queued) drafts.confirmQueued(sessionId, message);
    return queued;
  }

  private async rewriteInInbox(sessionId: string, id: string, text: string): Promise<boolean> {
    const queued = await this.queuedPrompts(sessionId);
    const at = queued.findIndex(({ message }) => message.id === id);
    if (at < 0) return false;
    const { admission } = this.options;
    const copy = copyOf(sessionId, queued.slice(at), text);
    return this.taken.keepDuring(copy, () =>
      admission.rewriteQueued(sessionId, id, text).catch(async (error: unknown) => {
        const mayLeave = error instanceof CancelInDoubt ? error.messageId : undefined;
        if (!(await this.rescue(copy, mayLeave))) throw error;
        throw new Problem(
          `${messageOf(error)} What could not be put back in the queue is in the composer. Before you send it, check that it is in neither the queue nor the transcript.`,
        );
      }),
    );
  }

  /** Puts in the draft those of the prompts that OpenCode is not known to have. True if there were any. */
  private async rescue({ sessionId, prompts }: Taken, mayLeave?: string): Promise<boolean> {
    const has = async (id: string) =>
      id !== mayLeave && this.options.connection.requireBackend().hasPrompt(sessionId, id);
    const missing: Draft[] = [];
    for (const { id, draft } of prompts)
      if (!(await has(id).catch(() => false))) missing.push(draft);
    this.toDraft(sessionId, missing);
    return missing.length > 0;
  }

  private takeHeld(sessionId: string, key: string): boolean {
    const { heldMessages } = this.options;
    const message = heldMessages.read(sessionId).find((each) => each.key === key);
    if (!message) return false;
    this.toDraft(sessionId, [draftOf(message)]);
    heldMessages.remove(sessionId, key);
    return true;
  }

  /** Puts each message in `taken`, also if it is unknown whether OpenCode gave it up. */
  private async takeFromInbox({ sessionId, prompts }: Taken, taken: Draft[]): Promise<void> {
    // From the end, so that a message which is delivered meanwhile overtakes none.
    for (const { id, draft } of prompts.toReversed()) {
      try {
        const input = await this.options.connection.requireBackend().takeBack(sessionId, id);
        if (input) taken.unshift({ ...input, text: draft.text });
      } catch (error) {
        if (!(error instanceof ServiceError)) throw error;
        taken.unshift(draft);
        throw new Problem(
          `${error.message} The message is in the composer. Before you send it, check that it is in neither the queue nor the transcript.`,
        );
      }
    }
  }

  private toDraft(sessionId: string, messages: readonly Draft[], atStart?: boolean): void {
    if (messages.length === 0) return;
    const all = messages.reduce((sum, draft) => editDraft(sum, { kind: "add", draft }), emptyDraft);
    const text = joinPresent(
      messages.map((message) => message.text),
      "\n\n",
    );
    this.options.drafts.add(sessionId, { ...all, text: notShell(text) }, { atStart });
  }

  private async sendFirstHeld(sessionId: string): Promise<Result | undefined> {
    const [first] = this.options.heldMessages.read(sessionId);
    return first && this.sendHeld(sessionId, first);
  }

  private async sendHeld(
    sessionId: string,
    message: HeldMessage,
    delivery?: "steer",
  ): Promise<Result> {
    const { admission, heldMessages, drafts } = this.options;
    const { key, origin, agent } = message;
    const send = { hasBegun: false };
    const result = await admission.admit({
      ...draftOf(message),
      typed: message.typed ? message.text : undefined,
      delivery,
      sessionId,
      origin,
      agent,
      heldKey: key,
      beforeSending() {
        send.hasBegun = true;
        heldMessages.change(sessionId, key, { inDoubt: true });
      },
    });
    // It crossed a question and was taken back. Its event removes it from the held messages even so.
    const cameBack =
      send.hasBegun && (result.status === "blocked" || result.key === onceDelivered(key));
    if (cameBack)
      drafts.endSendOfText(
        sessionId,
        draftOf({ ...message, text: notShell(message.text) }),
        result,
      );
    if (cameBack || result.status === "admitted") heldMessages.remove(sessionId, key);
    // Other refusals pass by themselves, as when the turn or its question ends.
    else if (result.status !== "blocked" || result.remedy === "raise-limit")
      heldMessages.change(sessionId, key, {
        fault: result.message,
        inDoubt: result.status === "unconfirmed" || message.inDoubt,
      });
    return result;
  }

  /** Runs the job if messages are held, while no other window sends them or takes them back. */
  private async withHeld<T>(sessionId: string, job: () => T | Promise<T>): Promise<T | undefined> {
    const { heldMessages, dataFolder } = this.options;
    if (heldMessages.read(sessionId).length === 0) return undefined;
    return withLockIn(join(dataFolder, "queue-locks"), sessionId, async () => job());
  }
}

/** `firstText` is a new text for the first of them. */
function copyOf(sessionId: string, queued: readonly QueuedPrompt[], firstText?: string): Taken {
  const prompts = queued.map(({ message, attachments }, index) => ({
    id: message.id,
    draft: {
      text: (index === 0 ? firstText : undefined) ?? draftTextOf(message),
      attachments: toAttachments(attachments),
    },
  }));
  return { sessionId, prompts };
}

function draftOf(message: HeldMessage): Draft {
  const { model, variant } = picksFor(message);
  return { text: message.text, attachments: message.attachments, model, variant };
}

/** A dismissed question ends a run with no outcome, so the outcome may be an earlier run's. */
function hasEndedWell({ outcome, idleAt = 0, busyAt = 0, undoneFrom }: Session): boolean {
  return outcome === "succeeded" && idleAt >= busyAt && !undoneFrom;
}
