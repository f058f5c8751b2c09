import { joinPresent } from "../base/format";
import { Emitter } from "../base/emitter";
import { blocked, messageOf, Problem } from "../base/problem";
import type { Storage } from "../base/storage/stored-table";
import type { OpenCodeConnection } from "../platform/opencode/data/backend";
import type { Reply, Request } from "../platform/opencode/data/request";
import { isMissing, noSuchSession } from "../platform/opencode/data/service-error";
import type { Session } from "../platform/opencode/data/session";
import type { Admission } from "./admission/admission";
import type { MessageQueue } from "./admission/message-queue";
import { choiceOf, chooseRecipient, readOffer } from "./admission/read-recipient";
import type { Picks } from "./admission/recipient";
import type { Prompt } from "./admission/submission";
import { freeForkTitle } from "./fork-label";
import type { GoneWorktrees } from "./gone-worktrees";
import { promptsIn } from "./admission/refusals";
import { KeepStopped } from "./keep-stopped";
import { attempt, resultOf, type Result } from "./result";
import type { SessionSummary } from "./session-summary";
import { StaleEdits } from "./stale-edits";
import { endLeftovers, stopFamily } from "./stop";
import type { Store } from "./store/store";
import { liftExpiredBlocks } from "./tool-blocks";

export type DriftChoice = "restore" | "stopAndRestore" | "keep";

/** What a user does to a session that exists. */
export class SessionActions {
  private readonly staleEdits: StaleEdits;
  private readonly keepStopped: KeepStopped;
  private readonly cancelling = new Emitter<[sessionId: string, why: string]>();

  readonly onCancelAutomaticSends = this.cancelling.event;

  constructor(
    private readonly store: Store,
    private readonly connection: OpenCodeConnection,
    private readonly admission: Admission,
    private readonly queue: MessageQueue,
    private readonly goneWorktrees: GoneWorktrees,
    private readonly preferredAgent: () => string | undefined,
    storage: Storage,
  ) {
    liftExpiredBlocks(store, connection);
    this.keepStopped = new KeepStopped(store, storage, (sessionId) => this.stop(sessionId));
    this.staleEdits = new StaleEdits(store);
  }

  /** The session as the store has it, read in first if need be. */
  async load(sessionId: string): Promise<Session> {
    await this.connection.connectIfRunning();
    await this.connection.track(sessionId);
    const record = this.store.get(sessionId);
    if (record) return record.session;
    throw noSuchSession(sessionId);
  }

  /** The input goes to the recipient that a composer with the same picks shows: see `recipientOf`. */
  async send(input: Prompt): Promise<Result> {
    const { sessionId } = input;
    try {
      const held = input.origin === "retry" ? undefined : this.queue.lastAgent(sessionId);
      const agent = input.agent || (held ?? (await this.currentAgent(sessionId)));
      const result = await this.admission.admit({ ...input, agent });
      // The messages before it may have been left waiting, or the turn may have ended just now.
      if (this.queue.isHeld(sessionId, result.key))
        await (this.store.get(sessionId)?.running
          ? this.queue.advance(sessionId)
          : this.sendQueued(sessionId));
      return result;
    } catch (error) {
      return resultOf(error, sessionId);
    }
  }

  /** Sends the queued messages that a stop or a closed window has left waiting. */
  sendQueued(sessionId: string): Promise<Result> {
    return this.currentAgent(sessionId)
      .then((agent) => this.queue.resume(sessionId, agent))
      .catch((error: unknown) => resultOf(error, sessionId));
  }

  takeBack(sessionId: string, messageId: string): Promise<Result> {
    return this.queue.takeBack(sessionId, messageId);
  }

  editQueued(sessionId: string, messageId: string, text: string): Promise<Result> {
    return this.queue.edit(sessionId, messageId, text);
  }

  steerWithQueued(sessionId: string, messageId: string): Promise<Result> {
    return this.queue.steer(sessionId, messageId);
  }

  /** A deferred message or a reminder must not restart what the user has just stopped or undone. */
  cancelAutomaticSends(sessionId: string, why: string): void {
    this.cancelling.fire(sessionId, why);
  }

  /**
   * Moves all that the user has queued back into the draft. Another project's queue is left as it is,
   * because that project's window would never show this workspace's draft.
   */
  async takeAllBack(sessionId: string): Promise<void> {
    if (!this.store.isOtherProject(sessionId)) await this.queue.takeAllBack(sessionId);
  }

  async stop(sessionId: string, { leavesQueue = false } = {}): Promise<Result> {
    this.cancelAutomaticSends(sessionId, "The session was stopped");
    const { store, connection } = this;
    try {
      // A read that fails must not keep a session that we know from being stopped.
      const { parentId } = await this.load(sessionId).catch((error: unknown) => {
        const known = store.get(sessionId)?.session;
        if (!known) throw error;
        return known;
      });
      const watch = this.keepStopped.prepareWatch(sessionId);
      // The queue goes first, because a background task that is stopped can wake the session.
      const fault =
        parentId || leavesQueue ? undefined : await this.takeAllBack(sessionId).catch(messageOf);
      const backend = connection.requireBackend();
      await stopFamily(backend, () => store.family(sessionId).map(({ session }) => session));
      const leftovers = await endLeftovers(backend, store.family(sessionId));
      await connection.track(sessionId).catch(() => undefined);
      if (!parentId) watch();
      if (fault)
        throw new Problem(`The session has stopped, but a message may still be queued. ${fault}`);
      const isQueueLeft =
        !parentId &&
        store.isOtherProject(sessionId) &&
        promptsIn(await backend.inbox(sessionId).catch(() => [])).length > 0;
      const message = joinPresent(
        [leftovers, isQueueLeft && "Its queued messages still wait in its panel."],
        " ",
      );
      return { status: "done", sessionId, ...(message && { message }) };
    } catch (error) {
      return resultOf(error, sessionId);
    }
  }

  reply(request: Request, reply: Reply, { automatic = false } = {}): Promise<Result> {
    const { sessionId, id: requestId } = request;
    const settle = (answered: boolean): boolean =>
      this.store.apply({ type: "settled", sessionId, requestId, answered });
    return attempt(sessionId, async () => {
      if (request.kind === "permission" && reply.kind === "allow")
        await this.staleEdits.refuseOnce(request, automatic);
      try {
        await this.connection.requireBackend().reply(request, reply);
        settle(reply.kind !== "dismiss");
      } catch (error) {
        if (!isMissing(error)) throw error;
        settle(false);
        throw blocked("That request was no longer open, so your reply was not used.");
      }
    });
  }

  /**
   * For a session that runs as an agent other than its pinned agent: selects the pinned agent again, or
   * pins the other agent.
   */
  async settleDrift(summary: SessionSummary, choice: DriftChoice): Promise<Result> {
    const { id: sessionId, agent, pinned } = summary;
    if (!agent || !pinned || agent === pinned) return { status: "done", sessionId };
    if (choice === "keep") return this.admission.assign({ sessionId, agent });
    const stopped = choice === "stopAndRestore" ? await this.stop(sessionId) : undefined;
    if (stopped?.status === "failed") return stopped;
    return this.admission.assign({ sessionId, agent: pinned, reselect: true });
  }

  update(sessionId: string, facts: { title?: string; archived?: boolean }): Promise<Result> {
    return attempt(sessionId, () => this.connection.requireBackend().update(sessionId, facts));
  }

  async remove(sessionId: string): Promise<Result> {
    const stopped = await this.stop(sessionId);
    if (stopped.status !== "done") return stopped;
    return attempt(sessionId, () => this.connection.requireBackend().remove(sessionId));
  }

  /**
   * Copies the history before the message `before`, or else all that is not hidden. The result names
   * the fork, which is ours, with its origin's identity, and its origin's agent unless one is picked.
   */
  async fork(
    sessionId: string,
    { before, ...picks }: Picks & { before?: string } = {},
  ): Promise<Result> {
    try {
      const backend = await this.connection.connectIfRunning();
      const agent = picks.agent ?? (await this.currentAgent(sessionId));
      const end = before ?? (await backend.session(sessionId)).undoneFrom;
      const fork = await backend.fork(sessionId, end);
      const makeOurs = { identity: fork.ourMetadata?.identity };
      const result = await this.admission.assign({ ...picks, sessionId: fork.id, agent, makeOurs });
      await this.renumber(fork);
      return result;
    } catch (error) {
      return resultOf(error, sessionId);
    }
  }

  markViewed(sessionId: string): Promise<Result> {
    const idleAt = this.store.get(sessionId)?.session.idleAt;
    return attempt(
      sessionId,
      () => idleAt && this.connection.requireBackend().markViewed(sessionId, idleAt),
    );
  }

  /** If this fails, the fork keeps OpenCode's number, and is still of use. */
  private async renumber({ id, title = "" }: Session): Promise<void> {
    const others = this.store.roots().filter(({ session }) => session.id !== id);
    const free = freeForkTitle(title, new Set(others.map(({ session }) => session.title)));
    if (free !== title) await this.update(id, { title: free });
  }

  private async currentAgent(sessionId: string): Promise<string> {
    const backend = await this.connection.connectOrStart();
    const session = await backend.session(sessionId);
    await this.goneWorktrees.requireFiles(session);
    const choice = choiceOf(session, []);
    const named = choice.pinned ?? choice.agent;
    if (named) return named;
    const offer = await readOffer(backend, session.directory, this.preferredAgent());
    return chooseRecipient({}, choice, offer).agent;
  }
}
