import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { Emitter } from "../../base/emitter";
import { withLockIn } from "../../base/files/lock";
import { oneLine } from "../../base/format";
import { blocked } from "../../base/problem";
import { SingleFlight } from "../../base/single-flight";
import { StoredTable } from "../../base/storage/stored-table";
import { ownMetadata, type Session } from "../../platform/opencode/data/session";
import { findRecent } from "../../sessions/admission/find-recent";
import { distinctTitleOf } from "../../sessions/candidates";
import type { Draft } from "../../sessions/drafts/draft";
import { resultOf, type Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import type { SessionNote } from "../../sessions/session-note";
import { readSlashCommand } from "../../sessions/slash-command";
import type { WorktreeServices } from "../worktrees";
import type { LaunchProgress } from "./launch";
import type { LaunchQueue } from "./queue/launch-queue";

export type FirstPromptOptions = Pick<
  SessionServices,
  | "store"
  | "connection"
  | "admission"
  | "sessionActions"
  | "drafts"
  | "storage"
  | "dataFolder"
  | "shuttingDown"
  | "onError"
> &
  Pick<WorktreeServices, "worktreeSetup" | "worktrees">;

const rowSchema = z.object({
  /** The session's draft is a first prompt, which is sent when the setup succeeds. */
  sends: z.optional(z.boolean()),
  /** The prompt is text, even if it names a command, a skill or a sub-agent. */
  literal: z.optional(z.boolean()),
  /** The launch's place, if the prompt has to be queued after the setup. */
  order: z.optional(z.number()),
  /** Absent while the setup runs, and if its window closed meanwhile. */
  end: z.optional(z.object({ failed: z.boolean(), message: z.string(), output: z.string() })),
});
type Row = z.infer<typeof rowSchema>;

const storedLines = 100;
const contentOf = ({ text, attachments }: Draft): string => JSON.stringify([text, attachments]);

/**
 * Sends a session's first prompt once its worktree is set up. Until then the prompt is the session's
 * draft and is kept nowhere else, so it outlasts a reload, and whoever sends it first has sent it.
 */
export class FirstPrompts {
  private readonly rows: StoredTable<Row>;
  private readonly running = new Map<string, AbortController>();
  private readonly setups = new SingleFlight<Result>();
  private readonly sends = new SingleFlight<Result>();
  private readonly changed = new Emitter<[sessionId: string]>();

  readonly onChange = this.changed.event;

  constructor(
    private readonly options: FirstPromptOptions,
    private readonly queue: LaunchQueue,
  ) {
    const { storage, store, sessionActions, worktreeSetup } = options;
    this.rows = new StoredTable(storage, "agency.setups", rowSchema);
    sessionActions.onCancelAutomaticSends((sessionId) => this.cancel(sessionId));
    store.onDidRemoveSession(({ sessionId }) => this.cancel(sessionId));
    worktreeSetup.onDidChange((_, lines) => {
      if (lines.length === 0) for (const id of this.running.keys()) this.changed.fire(id);
    });
  }

  /** Puts a launch's prompt in the composer of its new session. */
  keep(sessionId: string, draft: Draft, how: Pick<Row, "sends" | "literal" | "order">): void {
    this.options.drafts.add(sessionId, draft);
    this.set(sessionId, how);
  }

  /** Runs the setup, and then sends the prompt that waits for it. A second call meanwhile joins the first. */
  setUp(sessionId: string, progress: LaunchProgress): Promise<Result> {
    return this.setups.run(sessionId, () =>
      this.runSetup(sessionId, progress).catch((error: unknown) => resultOf(error, sessionId)),
    );
  }

  cancel(sessionId: string): boolean {
    this.running.get(sessionId)?.abort();
    return this.running.has(sessionId);
  }

  isWaiting(sessionId: string): boolean {
    const session = this.options.store.get(sessionId)?.session;
    if (this.queue.entries.get(sessionId)) return false;
    return this.rows.get(sessionId)?.sends === true && session?.busyAt === undefined;
  }

  async startAnyway(sessionId: string): Promise<Result> {
    await this.options.sessionActions.load(sessionId);
    if (this.running.has(sessionId)) throw blocked("The setup is under way. Cancel it first.");
    if (!this.isWaiting(sessionId)) throw blocked("No prompt of this session waits for a setup.");
    return this.send(sessionId, this.rows.get(sessionId) ?? {});
  }

  outputOf(sessionId: string): string | undefined {
    const run = this.latestRun(sessionId);
    return run ? run.lines.join("\n") : this.rows.get(sessionId)?.end?.output;
  }

  /** The note for the session's row and panel. It goes once the session has started without its setup. */
  of(sessionId: string): SessionNote[] {
    const row = this.rows.get(sessionId);
    const waits = this.isWaiting(sessionId);
    const output = { title: "Show Output", command: "agency.showSetupOutput" } as const;
    if (this.running.has(sessionId)) {
      const queued = this.latestRun(sessionId)?.state === "waiting";
      const text = queued ? "Waiting for other worktrees' setups." : "Setting up the worktree.";
      return [
        {
          kind: "busy",
          brief: queued ? "waiting for setup" : "setting up",
          text: waits ? `${text} Your prompt is sent when that ends, unless you edit it.` : text,
          flags: ["setting-up"],
          actions: [{ title: "Cancel", command: "agency.cancelSetup" }, output],
        },
      ];
    }
    if (!row || (row.sends && !waits) || this.sends.has(sessionId)) return [];
    if (!existsSync(this.options.store.get(sessionId)?.session.directory ?? "")) return [];
    const { failed = false, message = "The setup was interrupted." } = row.end ?? {};
    return [
      {
        kind: failed ? "bad" : "warning",
        brief: failed ? "setup failed" : "not set up",
        text: waits ? `${message} Your prompt has not been sent.` : message,
        flags: waits ? ["prompt-waits"] : [],
        actions: [
          { title: "Retry", command: "agency.runSetup", primary: true },
          ...(waits ? [{ title: "Start Anyway", command: "agency.startAnyway" } as const] : []),
          ...(row.end?.output ? [output] : []),
        ],
      },
    ];
  }

  /** Whether the session's note says all that the result has to say. */
  isNoted({ sessionId = "", message = "" }: Result): boolean {
    return this.of(sessionId).some(({ text }) => text.startsWith(message));
  }

  /** For a notification, since several setups can end at once. */
  named(result: Result): Result {
    const session = this.options.store.get(result.sessionId ?? "")?.session;
    if (!session || !result.message) return result;
    return { ...result, message: `“${oneLine(distinctTitleOf(session), 60)}”: ${result.message}` };
  }

  private latestRun(sessionId: string) {
    const { store, worktreeSetup } = this.options;
    return worktreeSetup.latest(store.get(sessionId)?.session.directory ?? "");
  }

  private async runSetup(sessionId: string, progress: LaunchProgress): Promise<Result> {
    const { drafts, store, sessionActions, worktreeSetup, shuttingDown } = this.options;
    const shown = contentOf(drafts.get(sessionId));
    const { directory } = store.get(sessionId)?.session ?? (await sessionActions.load(sessionId));
    const { literal, order } = this.rows.get(sessionId) ?? {};
    const how = { sends: this.isWaiting(sessionId), literal, order };
    const cancel = new AbortController();
    const signal = AbortSignal.any([cancel.signal, progress.signal, shuttingDown]);
    this.running.set(sessionId, cancel);
    this.set(sessionId, how);
    try {
      await worktreeSetup.run(directory, signal, (step) => progress.report(step));
      if (this.isWaiting(sessionId)) await this.reload(directory).catch(this.options.onError);
      signal.throwIfAborted();
    } catch (error) {
      const result = resultOf(error, sessionId);
      const failed = !signal.aborted;
      const message = (failed && result.message) || "The setup was cancelled.";
      const output = this.latestRun(sessionId)?.lines.slice(-storedLines).join("\n") ?? "";
      this.running.delete(sessionId);
      if (!shuttingDown.aborted && !store.isDeleted(sessionId))
        this.set(sessionId, { ...how, end: { failed, message, output: output.slice(-20_000) } });
      return { ...result, message, ...(how.sends && { passing: "setup" }) };
    }
    const waits = this.isWaiting(sessionId);
    this.running.delete(sessionId);
    const isEdited = contentOf(drafts.get(sessionId)) !== shown;
    if (!waits || isEdited) this.set(sessionId, undefined);
    if (!waits) return { status: "done", sessionId };
    if (isEdited) {
      const message = "The worktree is set up. You have edited the prompt, so it was not sent.";
      return { status: "blocked", sessionId, message };
    }
    progress.report("Sending the prompt…");
    // The row stays until then, so that a window which is killed meanwhile leaves a note.
    return this.send(sessionId, how).finally(() => this.set(sessionId, undefined));
  }

  /** OpenCode read the folder before the setup, when a plugin or an MCP server may have lacked its files. */
  private async reload(directory: string): Promise<void> {
    const { worktrees, connection } = this.options;
    await worktrees.refuseIfInUse(directory);
    await connection.requireBackend().unloadDirectory(directory);
  }

  private send(sessionId: string, how: Row): Promise<Result> {
    const folder = join(this.options.dataFolder, "locks");
    const send = (): Promise<Result> =>
      withLockIn(folder, `first-prompt-${sessionId}`, () => this.sendDraft(sessionId, how));
    const result = this.sends.run(sessionId, () =>
      send().catch((error: unknown) => resultOf(error, sessionId)),
    );
    this.changed.fire(sessionId);
    return result.finally(() => this.changed.fire(sessionId));
  }

  private async sendDraft(sessionId: string, how: Row): Promise<Result> {
    const { drafts, connection, sessionActions } = this.options;
    const { literal, order = Date.now() } = how;
    const session = await sessionActions.load(sessionId);
    const draft = drafts.get(sessionId);
    const words = literal
      ? draft
      : await readSlashCommand(connection, session.directory, draft.text);
    const { text, command }: { text: string; command?: string } = words;
    const result = await this.queue.sendOrQueue(
      { sessionId, order, command, typed: !literal, draft, isKept: true },
      () => this.admit(session, draft, { text, command, typed: literal ? undefined : text }),
    );
    if (result.status === "queued") this.set(sessionId, undefined);
    return result;
  }

  private async admit(
    session: Session,
    draft: Draft,
    words: { text: string; command?: string; typed?: string },
  ): Promise<Result> {
    const { drafts, connection, admission } = this.options;
    const sessionId = session.id;
    const backend = connection.requireBackend();
    const result = await admission.admit({
      ...draft,
      ...words,
      sessionId,
      agent: draft.agent ?? ownMetadata(session)?.agent ?? session.agent ?? "",
      origin: "launch",
      async beforeSending(key) {
        const earlier = await findRecent(backend, sessionId, ({ kind }) => kind === "user");
        if (earlier || drafts.isUnconfirmed(sessionId))
          throw blocked("This session may have a prompt already. Check its transcript.");
        drafts.beginSend(sessionId, draft, key);
      },
    });
    if (result.status === "admitted") drafts.remember(draft.text);
    if (result.status === "admitted" || result.status === "unconfirmed") {
      drafts.spend(draft);
      this.set(sessionId, undefined);
    }
    drafts.endSend(sessionId, draft, result);
    return result;
  }

  private set(sessionId: string, row: Row | undefined): void {
    this.rows.set(sessionId, row);
    this.changed.fire(sessionId);
  }
}
