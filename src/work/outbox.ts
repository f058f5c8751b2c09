import { setTimeout as sleep } from "node:timers/promises";
import type { Service } from "../model/backend";
import type { Draft } from "../model/draft";
import type { Delivery } from "../model/message";
import type { Store } from "../model/store";
import type { Submission } from "./door";
import type { Drafts } from "./drafts";
import { resultOf, type Result } from "./result";
import type { Sessions } from "./sessions";

/** `/name arguments`, if the service has that command. Anything else is text: it may be a path. */
export async function readCommand(
  service: Service,
  directory: string,
  text: string,
): Promise<{ text: string; command?: string }> {
  const [, name, rest = ""] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
  if (!name) return { text };
  const commands = await (await service.ensure()).commands(directory);
  return commands.some((command) => command.name === name)
    ? { command: name, text: rest }
    : { text };
}

/** Sends what the user wrote, and keeps it as the session's draft unless it was admitted. */
export class Outbox {
  private readonly held = new Map<string, { cancel(): void }>();

  constructor(
    private readonly store: Store,
    private readonly service: Service,
    private readonly sessions: Sessions,
    private readonly drafts: Drafts,
  ) {}

  /** Sends the session's draft. */
  async sendDraft(sessionId: string, delivery: Delivery): Promise<Result> {
    const draft = this.drafts.get(sessionId);
    try {
      const { directory } =
        this.store.get(sessionId)?.session ?? (await this.sessions.load(sessionId));
      const words = await readCommand(this.service, directory, draft.text);
      return await this.send(
        { ...draft, ...words, sessionId, delivery, origin: "composer" },
        draft,
      );
    } catch (error) {
      return resultOf(error, sessionId);
    }
  }

  /** Sends text that was not typed in the composer. */
  async sendText(input: Pick<Submission, "sessionId" | "text" | "delivery"> & { agent?: string }) {
    const { sessionId, text } = input;
    const draft = { text, attachments: [] };
    const result = await this.sessions.send({ ...input, origin: "command" });
    if (result.status === "admitted") {
      if (this.drafts.get(sessionId).text === text) this.drafts.settle(sessionId, draft);
    } else if (this.store.get(sessionId)) {
      this.drafts.add(sessionId, draft);
      if (result.key) this.drafts.doubt(sessionId, result.key, draft);
    }
    return result;
  }

  /** Sends the draft, as it is by then, once the session's own requests are settled. */
  async sendAfterAnswer(sessionId: string, delivery: Delivery): Promise<Result> {
    this.cancelHeld(sessionId);
    const clear = await new Promise<boolean>((resolve) => {
      const finish = (send: boolean): void => {
        watch.dispose();
        this.held.delete(sessionId);
        resolve(send);
      };
      const check = (): void => {
        const record = this.store.get(sessionId);
        if (!record?.requests.values().length) finish(record !== undefined);
      };
      const watch = this.store.subscribe(check);
      this.held.set(sessionId, { cancel: () => finish(false) });
      check();
    });
    return clear ? this.sendDraft(sessionId, delivery) : { status: "cancelled", sessionId };
  }

  isHeld(sessionId: string): boolean {
    return this.held.has(sessionId);
  }

  cancelHeld(sessionId: string): void {
    this.held.get(sessionId)?.cancel();
  }

  async dismissAndSend(sessionId: string): Promise<Result> {
    this.cancelHeld(sessionId);
    for (const request of this.store.get(sessionId)?.requests.values() ?? []) {
      const kind = request.kind === "question" ? "dismiss" : "reject";
      const result = await this.sessions.reply(request, { kind });
      if (result.status === "failed") return result;
    }
    // Dismissing ends the turn a moment later, and until then the agent could not be changed.
    for (let tries = 0; tries < 40 && this.store.get(sessionId)?.running; tries++) await sleep(25);
    return this.sendDraft(sessionId, "steer");
  }

  /** A held draft must not restart what the user has stopped. */
  stop(sessionId: string): Promise<Result> {
    this.cancelHeld(sessionId);
    return this.sessions.stop(sessionId);
  }

  private async send(input: Parameters<Sessions["send"]>[0], draft: Draft): Promise<Result> {
    const result = await this.sessions.send(input);
    if (result.status === "admitted") {
      this.drafts.remember(draft.text);
      this.drafts.settle(input.sessionId, draft);
    } else if (result.key) {
      this.drafts.doubt(input.sessionId, result.key, draft);
    }
    return result;
  }
}
