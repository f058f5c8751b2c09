import { basename } from "node:path";
import { textAttachment } from "../model/attachment";
import type { Attachment, Backend, Service } from "../model/backend";
import { coalesce } from "../model/coalesce";
import type { Files, InterviewView, Turn } from "../model/interview";
import { blocked, messageOf, Problem } from "../model/problem";
import { ownMark } from "../model/session";
import type { Store } from "../model/store";
import type { Door } from "../work/door";
import { Lanes } from "../model/lanes";
import { Listeners } from "../model/listeners";
import { resultOf, type Result } from "../work/result";
import { applyReply, recordTurn } from "./apply";
import { readExchange } from "./exchange";
import { closingLine, rulesFor, wordRepeat } from "./prompts";
import type { RoundLog } from "./round-log";
import { SpecFile } from "./spec-file";
import { compose, describe, unreadable, type Sendable, type Standing } from "./standing";

export interface InterviewsOptions {
  readonly store: Store;
  readonly service: Service;
  readonly door: Door;
  readonly files: Files;
  readonly log: RoundLog;
  /** How many questions a round may have. */
  readonly limit: () => number;
}

/**
 * Runs the rounds. The session is the record of what was said, and the file catches up with it, so a
 * reload, a lost reply or a second window changes nothing about what is written.
 */
export class Interviews {
  private readonly lanes = new Lanes();
  private readonly views = new Map<string, InterviewView>();
  private readonly refreshers = new Map<string, () => Promise<void>>();
  private readonly stamps = new Map<string, string>();
  /** The messages that this window has tried to have repaired. */
  private readonly repaired = new Set<string>();
  private readonly listeners = new Listeners<[sessionId: string]>();

  readonly onChange = this.listeners.add;

  constructor(private readonly options: InterviewsOptions) {
    const { store } = options;
    store.subscribe((notification) => {
      if (notification.kind === "health") this.stamps.clear();
      if (notification.kind !== "session" || !this.fileOf(notification.rootId)) return;
      const family = store.family(notification.rootId);
      const [root] = family;
      if (!root?.outlined) return;
      const stamp = JSON.stringify([
        root.running,
        root.outline.findLast(({ kind }) => kind !== "assistant")?.id,
        root.inbox.values().length,
        family.some((member) => member.running || member.asks),
      ]);
      if (stamp === this.stamps.get(notification.rootId)) return;
      this.stamps.set(notification.rootId, stamp);
      void this.refresh(notification.rootId);
    });
  }

  /** The spec file, if the session is an interview. */
  fileOf(sessionId: string): string | undefined {
    const session = this.options.store.get(sessionId)?.session;
    return session && ownMark(session)?.interview?.file;
  }

  view(sessionId: string): InterviewView | undefined {
    return this.fileOf(sessionId) ? this.views.get(sessionId) : undefined;
  }

  /** For when the user has edited a file. */
  fileChanged(path: string): void {
    for (const [sessionId, { file }] of this.views) if (file === path) void this.refresh(sessionId);
  }

  /** Brings the file and the view up to date, and repairs a malformed reply once. Never rejects. */
  refresh(sessionId: string): Promise<void> {
    const refresher =
      this.refreshers.get(sessionId) ??
      coalesce(() => this.lanes.run(sessionId, () => this.review(sessionId)));
    this.refreshers.set(sessionId, refresher);
    return refresher();
  }

  async submit(
    sessionId: string,
    submission: Sendable,
    extras: { attachments?: readonly Attachment[]; model?: string } = {},
  ): Promise<Result> {
    const result = await this.lanes.run(sessionId, async () => {
      try {
        const standing = await this.catchUp(await this.options.service.ensure(), sessionId);
        return await this.send(standing, submission, extras);
      } catch (error) {
        return resultOf(error, sessionId);
      }
    });
    await this.refresh(sessionId);
    return result;
  }

  private async send(
    standing: Standing,
    submission: Sendable,
    extras: { attachments?: readonly Attachment[]; model?: string },
  ): Promise<Result> {
    const { sessionId, agent, file, spec, state, exchange } = standing;
    let composed: { message: string; turn: Turn };
    try {
      if (exchange?.outcome === "working") {
        throw blocked("The agent is still working on this round. Wait for it, or stop it.");
      }
      composed = compose(standing, submission);
    } catch (error) {
      // A pending request is the first thing to tell of, so the gate speaks before this does.
      return (await this.options.door.obstacle(sessionId, agent)) ?? resultOf(error, sessionId);
    }
    const { message, turn } = composed;
    const context = [
      rulesFor(
        turn.round,
        this.options.limit(),
        turn.answers || turn.finish ? [] : state.questions,
      ),
      textAttachment(basename(file.path), spec.content),
      // For a session that took over from the file, and for notes typed at the file's end.
      ...(spec.history ? [textAttachment("Interview so far", spec.history)] : []),
    ];
    const result = await this.options.door.admit({
      sessionId,
      agent,
      turn,
      model: extras.model,
      origin: "interview",
      text: `${message}\n\n${closingLine(turn.round)}`,
      attachments: [...context, ...(extras.attachments ?? [])],
    });
    if (result.status !== "admitted") return result;
    // If the file cannot be written now, the next catching up says why, and records it later.
    await file.edit((now, read) => recordTurn(now, read, turn)).catch(() => undefined);
    return result;
  }

  /** Writes into the file what the session has and the file lacks. */
  private async catchUp(backend: Backend, sessionId: string): Promise<Standing> {
    const { files, log, limit } = this.options;
    const mark = ownMark(await backend.session(sessionId));
    if (!mark?.interview) {
      throw new Problem(
        'This session is not an interview. Begin one with "Agency: Start Interview".',
      );
    }
    const file = new SpecFile(files, mark.interview.file, sessionId);
    const { sent } = (await file.read()).state;
    const { delivered, exchange } = await readExchange(backend, sessionId, sent);
    const known = { sessionId, agent: mark.agent, file, exchange };
    const before = await file.read();
    const replied = exchange?.outcome === "replied" ? exchange : undefined;
    const round = replied?.turn.round ?? 0;
    const behind =
      round > before.state.round || delivered.some((turn) => turn.round > before.state.sent);
    if (!behind) return { ...known, ...before };
    const cautious = log.get(sessionId).rounds.some((each) => each.round === round);
    const changes = await file.edit((spec, read) => {
      const state = delivered.reduce((recorded, turn) => recordTurn(spec, recorded, turn), read);
      const due = replied && round > state.round;
      return due ? applyReply(spec, state, replied, { limit: limit(), cautious }) : undefined;
    });
    if (changes) log.add(sessionId, round, changes.applied, changes.proposed);
    return { ...known, ...(await file.read()) };
  }

  private async review(sessionId: string): Promise<void> {
    const { store, service, log } = this.options;
    const file = this.fileOf(sessionId);
    if (!file || store.health.state !== "connected") return;
    let view: InterviewView;
    try {
      const standing = await this.catchUp(service.current(), sessionId);
      view = describe(standing, await this.repair(standing), log.get(sessionId));
    } catch (error) {
      view = unreadable(file, messageOf(error));
      this.stamps.delete(sessionId);
    }
    this.views.set(sessionId, view);
    this.listeners.tell(sessionId);
  }

  /** Resolves to true if a repair was sent. One that is blocked is tried again on the next change. */
  private async repair({ sessionId, agent, exchange }: Standing): Promise<boolean> {
    if (
      exchange?.outcome !== "malformed" ||
      exchange.turn.repeat ||
      this.repaired.has(exchange.follows)
    )
      return false;
    const { turn, fault, follows } = exchange;
    const { status } = await this.options.door.admit({
      sessionId,
      agent,
      follows,
      origin: "repair",
      turn: { ...turn, repeat: "repair" },
      text: `${wordRepeat(fault)}\n\n${closingLine(turn.round)}`,
      attachments: [rulesFor(turn.round, this.options.limit(), [])],
    });
    if (status !== "blocked") this.repaired.add(follows);
    return status === "admitted";
  }
}
