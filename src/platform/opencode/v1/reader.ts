import type * as V1 from "@opencode-ai/sdk/v2/client";
import type { Page, RootQuery } from "../data/backend";
import type { Message } from "../data/message";
import { isFromPlugin } from "../data/plugin-message";
import type { Request } from "../data/request";
import { runEndAfter, type RunEnd } from "../data/run-end";
import { unlessMissing } from "../data/service-error";
import type { Session } from "../data/session";
import type { SessionEvent } from "../data/session-event";
import { isUnreached } from "../data/unreached";
import type { Api } from "./api";
import { toRetry, type EventContext, type Run } from "./events";
import { isNote, pluginNoticeOf, toMessages } from "./messages";
import type { V1Notes } from "./notes";
import { inAnotherWindow, isIdleSince, otherOwner, type Owner } from "./owner";
import { nextRecipient } from "./picks";
import { toPermission, toQuestion } from "./requests";
import { toSession, type StoredMessage } from "./translate";
import { UndoneTurns } from "./undone";

function isPrompt(entry: StoredMessage): boolean {
  return entry.info.role === "user" && (pluginNoticeOf(entry)?.purpose ?? "prompt") === "prompt";
}

/** Reads V1's state into the types of `../data`. Most of V1's routes answer for one directory only. */
export class Reader implements EventContext {
  /** Sessions with a prompt in flight, which V1 does not yet report as busy. */
  readonly starting = new Set<string>();

  /** When this window replied to each request. An entry is kept until the reply's event arrives. */
  readonly replies = new Map<string, number>();

  readonly pluginErrors = new Map<string, string>();

  readonly undone: UndoneTurns;

  private readonly directories = new Map<string, string>();
  /**
   * Directories that may have a running session. Each new sign of activity replaces the token, so
   * that an older status read cannot clear the entry.
   */
  private readonly busy = new Map<string, object>();
  /** Sessions that the server of another window is running. */
  private readonly elsewhere = new Set<string>();
  private readonly abandoned = new Set<string>();
  private readonly runs = new Map<string, Run>();
  /** By session, the prompt that came before the plugin's message `wakeId`. */
  private readonly promptsBefore = new Map<string, { wakeId: string; prompt?: StoredMessage }>();

  constructor(
    private readonly api: Api,
    private readonly notes: V1Notes,
    readonly owner: Owner | undefined,
    private readonly fireEvent: (event: SessionEvent) => void,
  ) {
    this.undone = new UndoneTurns(api, notes, fireEvent);
  }

  session(info: V1.Session): Session {
    this.directories.set(info.id, info.directory);
    const session = toSession(info, this.notes.of(info.id).mark);
    const undoneFrom = info.revert?.messageID ?? this.undone.of(info)?.from;
    return { ...session, undoneFrom, viewedAt: this.notes.viewedAt(info.id) };
  }

  run(sessionId: string): Run {
    const run = this.runs.get(sessionId) ?? { reasoning: new Set<string>() };
    this.runs.set(sessionId, run);
    return run;
  }

  /**
   * V1's events have no timestamp, so another client's reply is dated one second before its event
   * arrived.
   */
  repliedAt(requestId: string): number {
    const at = this.replies.get(requestId) ?? Date.now() - 1000;
    this.replies.delete(requestId);
    return at;
  }

  markBusy(directory: string): void {
    this.busy.set(directory, {});
  }

  /** The parameters that address a session. */
  async at(sessionID: string): Promise<{ sessionID: string; directory: string }> {
    const directory = this.directories.get(sessionID) ?? (await this.info(sessionID)).directory;
    return { sessionID, directory };
  }

  async info(sessionID: string): Promise<V1.Session> {
    const where = { sessionID, directory: this.directories.get(sessionID) };
    const info = await this.api.data("read the session", (o) =>
      this.api.client.session.get(where, o),
    );
    this.directories.set(sessionID, info.directory);
    return info;
  }

  /** The session, with its agent, its model and its latest run worked out from its last messages. */
  async sessionWithRun(sessionId: string): Promise<Session> {
    const info = await this.info(sessionId);
    const { last, prompt, storedPrompt, busyAt } = await this.tail(sessionId);
    const session = this.session(await this.undone.dropIfOutdated(info, last?.info.id));
    const end = last && (await this.endAt(sessionId, last));
    const elsewhere = !!last && !end && (await this.runsElsewhere(session, last, storedPrompt));
    if (elsewhere !== this.elsewhere.has(sessionId)) {
      this.elsewhere[elsewhere ? "add" : "delete"](sessionId);
      this.fireEvent({ type: "facts", sessionId, facts: {}, running: elsewhere });
    }
    return {
      ...session,
      unreachable: elsewhere ? inAnotherWindow : undefined,
      ...nextRecipient(session, this.notes.of(sessionId), prompt, last?.info.id),
      busyAt,
      idleAt: end?.created,
      outcome: end?.outcome,
    };
  }

  /**
   * The last message that is not a plugin's note, the last prompt that is not a plugin's wake-up, and
   * when the latest run began.
   */
  async tail(sessionId: string): Promise<{
    last?: StoredMessage;
    storedPrompt?: StoredMessage;
    prompt?: V1.UserMessage;
    busyAt?: number;
  }> {
    const last = await this.findLast(sessionId, (entry) => !isNote(entry));
    const answered =
      last?.info.role === "assistant" ? await this.message(sessionId, last.info.parentID) : last;
    const storedPrompt =
      answered && !isPrompt(answered) ? await this.promptBefore(sessionId, answered) : answered;
    return {
      last,
      storedPrompt,
      prompt: storedPrompt?.info.role === "user" ? storedPrompt.info : undefined,
      busyAt: (answered && isNote(answered) ? storedPrompt : answered)?.info.time.created,
    };
  }

  async children(parentId: string): Promise<Session[]> {
    const where = await this.at(parentId);
    const all = await this.api.data("list sub-agents", (o) =>
      this.api.client.session.children(where, o),
    );
    const mayRunElsewhere = (id: string): boolean =>
      [parentId, id].some((it) => this.elsewhere.has(it));
    return Promise.all(
      all.map(async (info) =>
        mayRunElsewhere(info.id) ? this.sessionWithRun(info.id) : this.session(info),
      ),
    );
  }

  async roots({ limit, cursor, archived = false, ...filter }: RootQuery): Promise<Page<Session>> {
    // V1's filter treats an unarchived session as still archived, so the filtering is done here.
    const query = cursor
      ? (JSON.parse(cursor) as typeof filter & { archived: boolean; before?: number })
      : { ...filter, archived };
    const { archived: wanted, directory } = query;
    let before = "before" in query ? query.before : undefined;
    const items: Session[] = [];
    do {
      const parameters = { directory, roots: true, archived: true, cursor: before };
      const { data, next } = await this.api.page("list the sessions", (o) =>
        this.api.client.experimental.session.list(
          { ...parameters, limit: limit - items.length },
          o,
        ),
      );
      items.push(...data.map((info) => this.session(info)).filter((it) => it.archived === wanted));
      before = next ? Number(next) : undefined;
    } while (before && items.length < limit);
    return { items, next: before ? JSON.stringify({ ...query, before }) : undefined };
  }

  async running(also?: string): Promise<Set<string>> {
    const starting = [...this.starting];
    const directories = new Set([...this.busy.keys(), ...(also === undefined ? [] : [also])]);
    const found = await Promise.all([...directories].map((directory) => this.statuses(directory)));
    return new Set([...starting, ...this.elsewhere, ...found.flat()]);
  }

  async messages(sessionId: string, limit: number, cursor?: string): Promise<Page<Message>> {
    const { data, next } = await this.stored(sessionId, limit, cursor);
    const items = cursor ? toMessages(data) : this.withRunState(sessionId, data);
    // V1 switches agent only with the next prompt, so a pending switch is shown from our note.
    const { agent: pick } = this.notes.of(sessionId);
    const index = items.findLastIndex(({ id }) => pick?.after && id.startsWith(pick.after));
    if (!pick || index < 0) return { items, next };
    const { value: agent, after, at: created } = pick;
    const shown = { kind: "agent", id: `${after}/agent`, created, agent } as const;
    return { items: items.toSpliced(index + 1, 0, shown), next };
  }

  /** After an abort, V1 lists the question or permission forever, though nothing waits for the reply. */
  async requests(directory: string): Promise<Request[]> {
    const { client } = this.api;
    const [questions, permissions] = await Promise.all([
      this.api.data("ask what is pending", (o) => client.question.list({ directory }, o)),
      this.api.data("ask what is pending", (o) => client.permission.list({ directory }, o)),
    ]);
    if (questions.length + permissions.length === 0) return [];
    const running = await this.statuses(directory);
    const live: Request[] = [];
    for (const request of [...questions, ...permissions]) {
      const { id, sessionID, tool } = request;
      const open =
        !this.abandoned.has(id) &&
        running.includes(sessionID) &&
        (!tool || (await this.isUnderWay(sessionID, tool)));
      if (!open) this.abandoned.add(id);
      else live.push("questions" in request ? toQuestion(request) : toPermission(request));
    }
    return live;
  }

  /**
   * Call this after an abort. Later, a request with no tool call could not be told apart from a
   * live request.
   */
  async abandonRequests(sessionId: string): Promise<void> {
    const { directory } = await this.at(sessionId);
    for (const { id, sessionId: asker } of await this.requests(directory)) {
      if (asker === sessionId) this.abandoned.add(id);
    }
  }

  async stored(sessionId: string, limit: number, before?: string) {
    const where = { ...(await this.at(sessionId)), limit, before };
    return this.api.page("read the transcript", (o) => this.api.client.session.messages(where, o));
  }

  /** The ids of the busy sessions in that directory. 1.3 does not report one that runs a user's command. */
  async statuses(directory: string): Promise<string[]> {
    const token = this.busy.get(directory);
    const all = await this.api.data("ask what is running", (o) =>
      this.api.client.session.status({ directory }, o),
    );
    const busy = Object.entries(all).filter(([, { type }]) => type !== "idle");
    for (const [id, status] of busy) this.run(id).retry = toRetry(status);
    const inShell = [...this.runs].flatMap(([id, { shell }]) =>
      shell?.isRunning && this.directories.get(id) === directory ? [id] : [],
    );
    if (busy.length + inShell.length > 0) this.markBusy(directory);
    else if (this.busy.get(directory) === token) this.busy.delete(directory);
    return [...busy.map(([id]) => id), ...inShell];
  }

  /** For a session whose history has no end after `last`. */
  private async runsElsewhere(session: Session, last: StoredMessage, prompt?: StoredMessage) {
    if (this.elsewhere.has(session.parentId ?? "")) return true;
    // A fork's copy of a prompt still names the server that runs the original.
    if (!prompt || prompt.info.time.created < session.created) return false;
    const owner = otherOwner(prompt, this.owner);
    return !!owner && !(await isIdleSince(owner, last));
  }

  /** The end of the run whose last message this is. A steer that was never read is listed after that end. */
  private async endAt(sessionId: string, last: StoredMessage): Promise<RunEnd | undefined> {
    const recent = last.info.role === "user" ? (await this.stored(sessionId, 10)).data : [last];
    const messages = this.withRunState(sessionId, recent);
    const index = messages.findLastIndex(({ id }) => id === last.info.id);
    const from = isUnreached(messages, index) ? 0 : index;
    return messages.slice(from).findLast((it) => it.kind === "idle");
  }

  private async findLast(
    sessionId: string,
    matches: (entry: StoredMessage) => boolean,
  ): Promise<StoredMessage | undefined> {
    let page = await this.stored(sessionId, 1);
    while (page.next && !page.data.some(matches))
      page = await this.stored(sessionId, 20, page.next);
    return page.data.findLast(matches);
  }

  private async promptBefore(sessionId: string, wake: StoredMessage): Promise<StoredMessage> {
    const wakeId = wake.info.id;
    let known = this.promptsBefore.get(sessionId);
    if (known?.wakeId !== wakeId) {
      known = { wakeId, prompt: await this.findLast(sessionId, isPrompt) };
      this.promptsBefore.set(sessionId, known);
    }
    return known.prompt ?? wake;
  }

  private async isUnderWay(sessionId: string, tool: V1.QuestionTool): Promise<boolean> {
    // Only steering prompts can follow the step of a live call, so the step is among the newest
    // messages.
    const { data } = await this.stored(sessionId, 50);
    const step = data.findLast(({ info }) => info.role === "assistant");
    if (step?.info.role !== "assistant" || step.info.id !== tool.messageID) return false;
    const call = step.parts.find((it) => it.type === "tool" && it.callID === tool.callID);
    return !step.info.time.completed && !(call?.type === "tool" && call.state.status === "error");
  }

  private async message(sessionId: string, messageID: string): Promise<StoredMessage | undefined> {
    const where = { ...(await this.at(sessionId)), messageID };
    const { client } = this.api;
    return unlessMissing(
      this.api.data("read the transcript", (o) => client.session.message(where, o)),
    );
  }

  /** Translates the newest messages, and adds the failure or retry that only events have reported. */
  private withRunState(sessionId: string, stored: readonly StoredMessage[]): Message[] {
    const { failure, retry, earlyEnd, shell, isBusy = false } = this.runs.get(sessionId) ?? {};
    const messages = toMessages(stored, isBusy);
    const open = messages.findLastIndex(({ kind }) => kind === "assistant");
    const isEndedEarly = earlyEnd?.id === `${messages[open]?.id}/end`;
    if (earlyEnd && isEndedEarly && messages[open + 1]?.id !== earlyEnd.id)
      messages.splice(open + 1, 0, earlyEnd);
    const entry = stored.findLast((it) => !isNote(it));
    const index = messages.findLastIndex(({ id }) => id === entry?.info.id);
    const last = messages[index];
    // The event of the command's end may have been missed.
    if (shell && messages.some(({ id }) => id === `${shell.step?.id}/end`)) shell.isRunning = false;
    if (failure && (last?.kind === "user" || isFromPlugin(last)) && !isUnreached(messages, index)) {
      const { at, ...error } = failure;
      const outcome = error.aborted ? "interrupted" : "failed";
      const end = runEndAfter(last.id, Math.max(at, last.created), outcome, error);
      return messages.toSpliced(index + 1, 0, end);
    }
    if (last?.kind !== "assistant" || last.completed !== undefined || isEndedEarly) return messages;
    return retry ? messages.with(index, { ...last, retry }) : messages;
  }
}
