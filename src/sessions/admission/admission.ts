import type { DecodeFile } from "../../base/files/decode-file";
import { randomUUID } from "node:crypto";
import { Emitter } from "../../base/emitter";
import { oneLine } from "../../base/format";
import { blocked, Problem } from "../../base/problem";
import { SequencerByKey } from "../../base/sequencer-by-key";
import {
  describeModel,
  type Attachment,
  type Backend,
  type OpenCodeConnection,
} from "../../platform/opencode/data/backend";
import { describeRequest } from "../../platform/opencode/data/request";
import type { Session } from "../../platform/opencode/data/session";
import { refuseIfTooLarge } from "../../platform/opencode/data/sizes";
import type { Environments } from "../connection/environments";
import { findPrompt } from "../earlier-prompt";
import { attempt, resultOf, type Result } from "../result";
import type { GoneWorktrees } from "../gone-worktrees";
import type { Store } from "../store/store";
import type { HeldMessages } from "./held-messages";
import { inspect, type Inspection } from "./inspection";
import { namedInPrompt, typedIn } from "./named-in-prompt";
import { prepareSession } from "./prepare-session";
import { readPending } from "./pending-requests";
import { readableAttachments, refuseUnreadable } from "./readable-attachments";
import {
  cannotWait,
  noTurnToSteer,
  pendingRefusal,
  promptsIn,
  refuseIfOvertaken,
  refuseUnfitRun,
  runsAsOther,
} from "./refusals";
import type { Assignment, Submission } from "./submission";
import { submitOnce } from "./submit-once";
import { attachmentsFor } from "./worktree-attachments";

/** Throws a `Problem` if the session must not get this input now. */
type Guard = (session: Session, origin?: Submission["origin"]) => Promise<void>;

/** Every input that starts or steers a turn is checked and sent here. */
export class Admission {
  private readonly sequencer = new SequencerByKey();
  private readonly guards: Guard[] = [];
  private readonly admitted = new Emitter<[Submission]>();

  readonly onDidAdmit = this.admitted.event;

  constructor(
    private readonly store: Store,
    private readonly connection: OpenCodeConnection,
    private readonly environments: Environments,
    private readonly heldMessages: HeldMessages,
    private readonly goneWorktrees: GoneWorktrees,
    private readonly decodeFile: DecodeFile,
  ) {}

  addGuard(guard: Guard): void {
    this.guards.push(guard);
  }

  /** Creates a session that is this workspace's from the start, since another window may read it at once. */
  async create(backend: Backend, options: Parameters<Backend["create"]>[0]): Promise<Session> {
    const ourMetadata = { ...options.ourMetadata, addedBy: this.environments.workspaceId() };
    const session = await backend.create({ ...options, ourMetadata });
    this.connection.addCreated(session);
    return session;
  }

  admit(submission: Submission): Promise<Result> {
    const { sessionId, text, attachments = [], command, run, follows, heldKey } = submission;
    return this.sequencer.run(sessionId, async () => {
      try {
        if (run === "shell" && !text.trim())
          throw new Problem("There is no command after the “!”. Type the command to run.");
        if (!text.trim() && attachments.length === 0 && !command && !run) {
          throw new Problem("The prompt is empty. Say what the agent should do.");
        }
        refuseIfTooLarge(text, attachments);
        // Automatic input never starts a service that the user has stopped.
        const backend =
          (follows ?? heldKey)
            ? this.connection.requireBackend()
            : await this.connection.connectOrStart();
        // What is held waits for the turn that failed, so a retry goes first.
        const ahead =
          heldKey || submission.origin === "retry" ? [] : this.heldMessages.read(sessionId);
        const inspection = await inspect(
          backend,
          this.store,
          this.goneWorktrees,
          submission,
          ahead,
        );
        const { session, pending, choice, isOtherModel } = inspection;
        if (!submission.fresh)
          for (const guard of this.guards) await guard(session, submission.origin);
        const refusal = pendingRefusal(submission, pending);
        if (refusal) throw refusal;
        const whyNoQueue = backend.unsupported.queue;
        if (whyNoQueue && pending.running && submission.delivery === "queue" && !isOtherModel)
          throw blocked(whyNoQueue);
        // Any prompt deletes the turns that are undone.
        if (follows && session.undoneFrom) throw blocked("A turn is undone.");
        const answers = follows ?? submission.retries;
        if (answers)
          await refuseIfOvertaken(backend, sessionId, answers, pending, follows !== undefined);
        const { directory } = session;
        const readable = await this.readable(
          backend,
          { directory, ...choice },
          attachmentsFor(directory, attachments),
        );
        const earlier = (submission.earlierAttachments ?? []).map((name) => ({ name, uri: name }));
        await refuseUnreadable(
          backend,
          { directory, ...choice },
          earlier,
          "Pick another model, or write a new message.",
        );
        const left = pending.running || submission.fresh ? [] : await backend.inbox(sessionId);
        const parked = promptsIn(left).length > 0;
        if (run) await refuseUnfitRun(backend, session, run, parked || ahead.length > 0);
        // A stop leaves things in the inbox. A steer would overtake the user's messages there, and a queued
        // message would let the agent act on the news of a stopped command first.
        const hasNews = left.length > 0 || (session.hasReportsAside && !pending.running);
        const delivery = parked ? "queue" : hasNews ? "steer" : submission.delivery;
        const steers = pending.running && delivery !== "queue";
        const needsRest =
          isOtherModel || (heldKey !== undefined && submission.delivery !== "steer");
        if ((needsRest && (pending.running || parked)) || (ahead.length > 0 && !steers))
          return await this.hold(inspection, submission);
        const named = await namedInPrompt(backend, directory, submission);
        submission.signal?.throwIfAborted();
        if (this.replacesOtherAgent(inspection, submission)) await backend.deleteUndone(sessionId);
        await this.prepare(backend, inspection, submission);
        if (session.hasReportsAside && !run && (steers || !pending.running))
          await backend.restoreReports(sessionId);
        submission.signal?.throwIfAborted();
        const result = await submitOnce(backend, this.store, inspection, {
          ...submission,
          ...named,
          attachments: readable,
          delivery,
        });
        if (result.status === "admitted") this.admitted.fire(submission);
        const [waiting] = pending.below;
        if (!waiting || result.status !== "admitted") return result;
        return {
          ...result,
          message: `A sub-agent still waits for you: ${oneLine(describeRequest(waiting))}`,
          passing: { requestId: waiting.id },
        };
      } catch (error) {
        return resultOf(error, sessionId);
      }
    });
  }

  /** The attachments as that model would get them. Throws, with the cause, if it cannot get one. */
  readable(
    backend: Backend,
    recipient: { directory: string; model?: string },
    attachments?: readonly Attachment[],
  ): Promise<Attachment[]> {
    return readableAttachments(backend, this.decodeFile, recipient, attachments);
  }

  /** The refusal that an interview's input would get now because of a pending request or a running turn. */
  async interviewRefusal(sessionId: string, agent: string): Promise<Result | undefined> {
    const { pending } = await inspect(
      this.connection.requireBackend(),
      this.store,
      this.goneWorktrees,
      {
        sessionId,
        agent,
      },
    );
    const refusal = pendingRefusal({ origin: "interview" }, pending);
    return refusal && resultOf(refusal, sessionId);
  }

  /** Checks and prepares the session as `admit` does, but sends nothing. */
  assign(assignment: Assignment): Promise<Result> {
    return this.sequencer.run(assignment.sessionId, () =>
      attempt(assignment.sessionId, async () => {
        const backend = await this.connection.connectIfRunning();
        await this.prepare(
          backend,
          await inspect(backend, this.store, this.goneWorktrees, assignment),
          assignment,
        );
      }),
    );
  }

  /** Starts the session on the messages in its inbox, which stay there after a stop. */
  resumeInbox(assignment: Assignment): Promise<Result> {
    const { sessionId } = assignment;
    return this.sequencer.run(sessionId, () =>
      attempt(sessionId, async () => {
        const backend = this.connection.requireBackend();
        const inspection = await inspect(backend, this.store, this.goneWorktrees, assignment);
        for (const guard of this.guards) await guard(inspection.session);
        const refusal = pendingRefusal({ origin: "composer" }, inspection.pending);
        if (refusal) throw refusal;
        if (inspection.pending.running) return;
        await this.prepare(backend, inspection, assignment);
        await backend.resumeInbox(sessionId);
      }),
    );
  }

  /** Turns a message in the inbox into a steer. Its agent and model are the running turn's already. */
  steerQueued(sessionId: string, messageId: string): Promise<Result> {
    return this.sequencer.run(sessionId, () =>
      attempt(sessionId, async () => {
        const backend = this.connection.requireBackend();
        const session = await backend.session(sessionId);
        for (const guard of this.guards) await guard(session, "composer");
        const pending = await readPending(backend, this.store, session);
        const refusal = pendingRefusal({ origin: "composer" }, pending);
        if (refusal) throw refusal;
        if (!pending.running) throw noTurnToSteer();
        if (!(await backend.steerQueued(sessionId, messageId)))
          throw blocked("That message has already left the queue.");
      }),
    );
  }

  /** Changes the text of a message in the inbox. It was admitted before, and a session at rest stays so. */
  rewriteQueued(sessionId: string, messageId: string, text: string): Promise<boolean> {
    return this.sequencer.run(sessionId, async () => {
      const backend = this.connection.requireBackend();
      const { directory } = await backend.session(sessionId);
      const named = await namedInPrompt(backend, directory, { origin: "composer", text });
      const isRunning = (await backend.running()).has(sessionId);
      return backend.rewriteQueued(sessionId, messageId, { ...named, text, isRunning });
    });
  }

  /**
   * Whether the input changes the agent, and replaces a hidden prompt that went to yet another. V2 would
   * delete its note of that change along with the hidden turns, and then spend a step on writing it again.
   */
  private replacesOtherAgent({ session, current }: Inspection, { agent }: Submission): boolean {
    if (!session.undoneFrom || current === agent) return false;
    const hidden = findPrompt(this.store.get(session.id)?.outline ?? [], session.undoneFrom);
    return hidden?.tag?.agent !== agent;
  }

  /** Keeps the user's message until the turn and the messages before it are over. */
  private async hold(
    { pending, current, choice }: Inspection,
    submission: Submission,
  ): Promise<Result> {
    const { sessionId, origin, agent, text, attachments = [], command, heldKey } = submission;
    const isTyped = origin === "composer" || origin === "command" || origin === "review";
    if (!isTyped || command || heldKey) throw cannotWait(pending, choice);
    if (pending.running && current !== agent) throw runsAsOther(current, agent);
    const key = randomUUID();
    await submission.beforeSending?.(key);
    this.heldMessages.add(sessionId, {
      key,
      origin,
      text,
      ...(origin !== "composer" && typedIn(submission) && { typed: true }),
      attachments: [...attachments],
      agent,
      ...choice,
    });
    const message = `The message is queued for ${describeModel(choice)}, because a running turn keeps its model.`;
    // The composer has said so already.
    return {
      status: "admitted",
      sessionId,
      key,
      ...(origin !== "composer" && pending.running && { message }),
    };
  }

  private prepare(backend: Backend, inspection: Inspection, assignment: Assignment): Promise<void> {
    return prepareSession(backend, this.store, this.environments, inspection, assignment);
  }
}
