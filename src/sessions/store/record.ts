import type { AssistantMessage, Message, Queued } from "../../platform/opencode/data/message";
import type { Request } from "../../platform/opencode/data/request";
import type { Session } from "../../platform/opencode/data/session";
import type { SessionEvent } from "../../platform/opencode/data/session-event";
import type { RunningShell } from "../../platform/opencode/data/shell";
import { mergeMessages, withPart } from "./merge-messages";
import { outlineMessage, outlineTool } from "./outline";
import { StreamedTexts } from "./streamed-texts";
import { TimedMap } from "./timed-map";

/** All that the store knows of one session, and how each event changes that. */
export class SessionRecord {
  running = false;
  readonly requests = new TimedMap<Request>();
  /** Requests known to have been answered, as opposed to dismissed or dropped. */
  readonly answered = new Set<string>();
  /** By request id, when this window got the event that asked it. */
  readonly askedAt = new Map<string, number>();
  /** By request id, when a permission was answered. The tool call did nothing before that time. */
  readonly answeredAt = new Map<string, number>();
  readonly inbox = new TimedMap<Queued>();
  /** The session's running commands, in the foreground and in the background. */
  readonly shells = new TimedMap<RunningShell>();
  /** The outline of the last few messages, which says how a session ended until `outline` is read. */
  tail?: readonly Message[];
  outline: readonly Message[] = [];
  /** Whether the outline reaches back to the session's start. */
  outlineComplete = false;
  /** The newest messages in full, while `Transcripts` holds them. */
  transcript?: readonly Message[];
  /** Kept whether or not a panel shows the session, until its run ends. */
  streamed?: StreamedTexts;
  /** How often messages have been removed from the history. */
  rewrites = 0;
  /** The store's time of the latest event about this session, or else of its first read. */
  heardAt: number;

  /** A rewrite of the history emptied the transcript, which now has only what later events brought. */
  private wiped = false;
  /** The store's time at which each fact was last learnt. */
  private readonly learnt = new Map<string, number>();
  private seq = -1;

  constructor(
    public session: Session,
    asOf: number,
    private readonly isAutomatic: (request: Request) => boolean = () => false,
  ) {
    this.heardAt = asOf;
    this.learnFacts(session, asOf);
  }

  /** Whether this session itself, and not only a sub-agent, has a pending request. */
  get asks(): boolean {
    return this.requests.values().length > 0;
  }

  /** The pending requests that views show: all but those that a permission mode is about to answer. */
  get forUser(): Request[] {
    return this.requests.values().filter((request) => !this.isAutomatic(request));
  }

  get hasShells(): boolean {
    return this.shells.values().length > 0;
  }

  learnFacts(facts: Partial<Session>, asOf: number): void {
    const fresh = Object.entries(facts).filter(([key]) => this.advanceClock(key, asOf));
    this.session = { ...this.session, ...Object.fromEntries(fresh) };
  }

  learnRunning(running: boolean, asOf: number): void {
    if (!this.advanceClock("running", asOf)) return;
    if (this.running && !running) this.streamed = undefined;
    this.running = running;
  }

  /** Puts what has streamed so far in the transcript. */
  showStreamed(): void {
    const { streamed, transcript } = this;
    if (!streamed || !transcript) return;
    this.transcript =
      edited(transcript, streamed.stepId, (step) => streamed.complete(step)) ?? transcript;
  }

  learnMessages(messages: readonly Message[]): void {
    this.outline = mergeMessages(this.outline, messages.map(outlineMessage));
    if (!this.transcript) return;
    // A transcript grows backwards only by its own pages, so that it never has a hole.
    const oldest = this.transcript[0]?.id;
    const from = Math.max(
      0,
      messages.findIndex(({ id }) => id === oldest),
    );
    this.transcript = mergeMessages(this.transcript, messages.slice(from));
  }

  /** For a read that reaches back to the session's start, or to what is known already. */
  learnHistory(messages: readonly Message[]): void {
    if (this.wiped) this.transcript &&= mergeMessages(this.transcript, messages);
    this.learnMessages(messages);
    [this.outlineComplete, this.wiped] = [true, false];
  }

  /** Returns false if the event builds on something unknown, so that the session must be read. */
  apply(event: SessionEvent, now: number): boolean {
    this.heardAt = now;
    if (event.seq !== undefined) {
      if (event.seq <= this.seq) return true;
      this.seq = event.seq;
    }
    switch (event.type) {
      case "created":
      case "removed":
      case "serverAsked":
      case "sessionsAdded":
      case "listsChanged":
      case "streaming":
        return true;
      case "facts":
        this.learnFacts(event.facts, now);
        if (event.message) this.learnMessages([event.message]);
        if (event.running !== undefined) this.learnRunning(event.running, now);
        // An interrupt drops a pending permission and sends no event for it.
        return event.running !== false || !this.asks;
      case "message":
        this.learnMessages(event.end ? [event.message, event.end] : [event.message]);
        return true;
      case "step":
        return this.editStep(event.messageId, (step) => ({ ...step, ...event.step }));
      case "part": {
        const { part } = event;
        if (part.kind !== "tool") this.textsOf(event.messageId).learn(part);
        return this.editStep(event.messageId, (step, full) => {
          if (full) return withPart(step, part);
          if (part.kind === "tool") return withPart(step, outlineTool(part));
          return part.kind === "text" && part.text.trim() ? { ...step, spoke: true } : step;
        });
      }
      case "tool":
        return this.editStep(event.messageId, (step, full) => {
          const known = step.parts.find(({ id }) => id === event.callId);
          if (known?.kind !== "tool") return undefined;
          const incoming = { ...known, ...event.tool };
          return withPart(step, full ? incoming : outlineTool(incoming));
        });
      case "delta":
        this.textsOf(event.messageId).add(event.part);
        this.showStreamed();
        return true;
      case "queued":
        this.inbox.set(event.item.message.id, event.item, now);
        return true;
      case "requeued": {
        const item = this.inbox.get(event.id);
        if (item) this.inbox.set(event.id, { ...item, delivery: event.delivery }, now);
        return item !== undefined;
      }
      case "dequeued": {
        const item = this.inbox.get(event.id);
        this.inbox.delete(event.id);
        if (event.deliveredAt === undefined) return true;
        if (item) this.learnMessages([{ ...item.message, created: event.deliveredAt }]);
        return item !== undefined;
      }
      case "asked":
        this.askedAt.set(event.request.id, Date.now());
        this.requests.set(event.request.id, event.request, now);
        return true;
      case "settled":
        this.requests.delete(event.requestId);
        if (event.answered) this.answered.add(event.requestId);
        if (event.at) this.answeredAt.set(event.requestId, event.at);
        return true;
      case "shellStarted":
        this.shells.set(event.shell.id, event.shell, now);
        return true;
      case "shellEnded":
        this.shells.delete(event.shellId);
        return true;
      case "stale":
        if (event.rewritten) {
          this.outline = [];
          this.outlineComplete = false;
          this.transcript &&= [];
          this.rewrites++;
          this.wiped = true;
        }
        return false;
    }
  }

  /** Notes that `fact` is known as of `asOf`. Returns false, and notes nothing, if a later value is known. */
  private advanceClock(fact: string, asOf: number): boolean {
    if ((this.learnt.get(fact) ?? -1) > asOf) return false;
    this.learnt.set(fact, asOf);
    return true;
  }

  private textsOf(stepId: string): StreamedTexts {
    if (this.streamed?.stepId !== stepId) this.streamed = new StreamedTexts(stepId);
    return this.streamed;
  }

  private editStep(
    id: string,
    edit: (step: AssistantMessage, full: boolean) => AssistantMessage | undefined,
  ): boolean {
    const outline = edited(this.outline, id, (step) => edit(step, false));
    const transcript = this.transcript && edited(this.transcript, id, (step) => edit(step, true));
    const applied = outline !== undefined && (!this.transcript || transcript !== undefined);
    this.outline = outline ?? this.outline;
    this.transcript = transcript ?? this.transcript;
    return applied;
  }
}

function edited(
  messages: readonly Message[],
  id: string,
  edit: (step: AssistantMessage) => AssistantMessage | undefined,
): readonly Message[] | undefined {
  const index = messages.findLastIndex((message) => message.id === id);
  const known = messages[index];
  const step = known?.kind === "assistant" ? edit(known) : undefined;
  return step && (step === known ? messages : messages.with(index, step));
}
