import { basename, dirname, join, resolve } from "node:path";
import { Emitter } from "../../../base/emitter";
import { isWithin, realPath } from "../../../base/files/paths";
import type { GitIn } from "../../../platform/git/git";
import { topOf } from "../../../platform/git/git-folders";
import { whyUnsupported } from "../../../platform/opencode/data/backend";
import {
  isOpen,
  lastStep,
  toolsOf,
  type AssistantMessage,
} from "../../../platform/opencode/data/message";
import type { SessionRecord } from "../../../sessions/store/record";
import type { Store } from "../../../sessions/store/store";
import { backgroundShellOf, effectOf } from "../../../sessions/tool-effects";
import {
  observeFile,
  type ActivityEntry,
  type FileObservation,
  type ActivityLog,
} from "./activity-log";
import { longestTrustedCommand } from "./command-author";
import { fileAccessOf } from "./file-access";

/** OpenCode leaves an untracked file out of its snapshots past this size. */
const largestUntracked = 2 * 2 ** 20;
const mostBufferedFiles = 200;
const mostFilesOfStep = 20_000;
/** The editor reports a save only after the file is written, and at most this much later. */
const longestSaveReport = 60_000;

/** The recorder's state for one running session. */
interface SessionWatch {
  readonly directory: string;
  promptId?: string;
  stepId?: string;
  /** The last step whose changed files were observed after it ended. */
  observedStepId?: string;
  /**
   * Changes observed during the step. They are logged only if the step goes on to run a command or
   * an editing tool, which could overwrite them.
   */
  readonly buffered: Map<string, FileObservation>;
  /** The id of each tool call that waits for permission, by the id of the permission request. */
  readonly waitingCalls: Map<string, string>;
}

const commandsOf = (step: AssistantMessage | undefined) =>
  (step ? toolsOf(step) : []).filter((tool) => effectOf(tool) === "runs");

function mayOverwrite(step: AssistantMessage | undefined): boolean {
  const isEditing =
    step && toolsOf(step).some((tool) => effectOf(tool) === "edits" && isOpen(tool));
  return isEditing || commandsOf(step).length > 0;
}

function hasBackgroundShell({ outline }: SessionRecord): boolean {
  const ended = new Set(outline.map((it) => it.kind === "notice" && it.shellId));
  return outline.flatMap(toolsOf).some((tool) => {
    const shell = backgroundShellOf(tool);
    return shell !== undefined && !ended.has(shell);
  });
}

/**
 * While sessions run, records file timestamps, the user's saves and terminal commands, and waits
 * for permission. `Attribution` needs these to tell an agent's command from anyone else's write.
 */
export class ActivityRecorder {
  private readonly watches = new Map<string, SessionWatch>();
  private readonly repositoryRoots = new Map<string, Promise<string | undefined>>();
  /** By session, the latest step that could have overwritten a file, if that ended only just now. */
  private readonly justEnded = new Map<string, { directory: string; at: number }>();
  private readonly lateWrite = new Emitter<[rootId: string]>();

  /** A change during a step that has already ended has turned out to be the user's. */
  readonly onLateWrite = this.lateWrite.event;

  constructor(
    private readonly store: Store,
    private readonly activityLog: ActivityLog,
    private readonly git: GitIn,
    private readonly onError: (error: unknown) => void,
  ) {
    store.watchSessions(({ sessionId }) => this.follow(sessionId));
  }

  /** For the editor's file watcher, which does not know who changed the file. */
  async fileChanged(path: string): Promise<void> {
    // While a command runs, a change may be the command's, and there can be thousands.
    const isQuiet = (record: SessionRecord): boolean =>
      (record.asks || !commandsOf(lastStep(record.outline)).some(isOpen)) &&
      !hasBackgroundShell(record);
    if (!/[\\/](\.git|node_modules)[\\/]/.test(path)) await this.recordFile(path, false, isQuiet);
  }

  /** Before the user or this extension changes a file. */
  beforeUserWrite(path: string): Promise<void> {
    return this.recordFile(path, false, () => true);
  }

  /** After the user or this extension has changed a file or a folder. */
  afterUserWrite(path: string): Promise<void> {
    return this.recordFile(path, true, () => true);
  }

  /** When the user starts a command in the editor's terminal. Call the result when it has ended. */
  userCommand(began = Date.now()): (command: string, folder: string) => Promise<unknown> {
    const watched = (): string[] => [...this.watches.values()].map(({ directory }) => directory);
    // The editor reports the start a moment after the command has begun.
    const [from, atStart] = [began - 500, watched()];
    return (command, folder) => {
      const directories = [...new Set([...atStart, ...watched()])];
      if (directories.length === 0) return Promise.resolve();
      const until = Date.now();
      const { targets, mayWriteAnything } = fileAccessOf(command, realPath(folder));
      // A long command, such as a dev server, is no evidence of who changed a file.
      const terminal = {
        from,
        until,
        targets,
        open: mayWriteAnything && until - from <= longestTrustedCommand,
      };
      return Promise.all(directories.map((directory) => this.log(directory, () => [{ terminal }])));
    };
  }

  private async recordFile(
    given: string,
    byUser: boolean,
    wants: (record: SessionRecord) => boolean,
  ): Promise<void> {
    for (const [id, { at }] of this.justEnded)
      if (at < Date.now() - longestSaveReport) this.justEnded.delete(id);
    if (this.watches.size === 0 && (!byUser || this.justEnded.size === 0)) return;
    const path = join(realPath(dirname(given)), basename(given));
    const affected = [...this.watches].flatMap(([id, watch]) => {
      const record = this.store.get(id);
      const hasRoom = byUser || watch.buffered.size < mostBufferedFiles;
      return record &&
        hasRoom &&
        isWithin(watch.directory, path) &&
        (record.running || hasBackgroundShell(record)) &&
        wants(record)
        ? [{ record, watch }]
        : [];
    });
    const endedHere = () =>
      [...this.justEnded].filter(([, { directory }]) => byUser && isWithin(directory, path));
    if (affected.length === 0 && endedHere().length === 0) return;
    const observation = { ...(await observeFile(path, true)), ...(byUser && { byUser }) };
    const late = endedHere().filter(([, { at }]) => observation.changed <= at);
    const logs = new Set(late.map(([, { directory }]) => directory));
    for (const { record, watch } of affected) {
      if (mayOverwrite(lastStep(record.outline)) || hasBackgroundShell(record))
        logs.add(watch.directory);
      else watch.buffered.set(path, observation);
    }
    await Promise.all([...logs].map((directory) => this.log(directory, () => [observation])));
    for (const [id] of late) this.lateWrite.fire(this.store.rootId(id));
  }

  private follow(sessionId: string): void {
    const record = this.store.get(sessionId);
    if (!record) return void this.watches.delete(sessionId);
    let watch = this.watches.get(sessionId);
    if (!watch && (!record.running || whyUnsupported(this.store.health, "files"))) return;
    watch ??= {
      directory: realPath(record.session.directory),
      buffered: new Map(),
      waitingCalls: new Map(),
    };
    this.watches.set(sessionId, watch);
    this.followPrompt(record, watch);
    this.followPermissions(record, watch);
    this.followSteps(record, watch);
    // On OpenCode 1, the event for a step's end can arrive after the session has gone idle.
    const isOver = !record.running && watch.observedStepId === watch.stepId;
    if (isOver && !hasBackgroundShell(record)) this.watches.delete(sessionId);
  }

  /**
   * Records the large untracked files at the start of a turn. Snapshots leave such a file out, so
   * it would look newly created if the turn shortened it.
   */
  private followPrompt({ session, outline }: SessionRecord, watch: SessionWatch): void {
    const prompt = outline.findLast(({ kind }) => kind === "user")?.id;
    if (session.parentId || !prompt || prompt === watch.promptId) return;
    watch.promptId = prompt;
    // Looked up now, so that the first step's files can be observed without delay.
    void this.repositoryRootOf(watch.directory);
    void this.log(watch.directory, async () => {
      const git = this.git(watch.directory);
      const listing = await git.tryRun("ls-files", "--others", "--exclude-standard", "-z");
      const paths = (listing ?? "").split("\0").filter(Boolean).slice(0, mostFilesOfStep);
      const all = await Promise.all(paths.map((name) => observeFile(join(watch.directory, name))));
      return all.filter(({ size = 0 }) => size > largestUntracked);
    });
  }

  private followPermissions(
    record: SessionRecord,
    { directory, waitingCalls }: SessionWatch,
  ): void {
    for (const request of record.requests.values())
      if (request.kind === "permission" && request.callId)
        waitingCalls.set(request.id, request.callId);
    for (const [requestId, call] of waitingCalls) {
      // Stopping the session drops the request with no answer, and the call never runs.
      const stopped = commandsOf(lastStep(record.outline)).find(({ id }) => id === call);
      const until = record.answeredAt.get(requestId) ?? (stopped?.error && stopped.ended);
      if (!until) continue;
      waitingCalls.delete(requestId);
      void this.log(directory, () => [{ call, until }]);
    }
  }

  private followSteps({ session, outline }: SessionRecord, watch: SessionWatch): void {
    const step = lastStep(outline);
    if (step?.id !== watch.stepId) {
      // The user's last save may have come after the new step began, and is then kept.
      for (const [path, { changed }] of watch.buffered)
        if (changed < (step?.created ?? 0)) watch.buffered.delete(path);
      watch.stepId = step?.id;
    }
    if (!step) return;
    const runs = commandsOf(step).length > 0;
    if (mayOverwrite(step) && watch.buffered.size > 0) {
      const buffered = [...watch.buffered.values()];
      watch.buffered.clear();
      void this.log(watch.directory, () => buffered);
    }
    if (step.completed === undefined || watch.observedStepId === step.id) return;
    watch.observedStepId = step.id;
    if (toolsOf(step).some((tool) => effectOf(tool) !== "none"))
      this.justEnded.set(session.id, { directory: watch.directory, at: step.completed });
    const { changed = [], endTree } = step;
    if (changed.length === 0 || (endTree && !runs)) return;
    void this.log(watch.directory, async () => {
      const root = await this.repositoryRootOf(watch.directory);
      const paths = changed.slice(0, mostFilesOfStep).map((name) => resolve(root ?? "", name));
      // If the step has no end snapshot, this is the only record of the content that it left.
      return Promise.all(
        paths.map((path, index) => observeFile(path, !endTree && index < mostBufferedFiles)),
      );
    });
  }

  private repositoryRootOf(directory: string): Promise<string | undefined> {
    const root = this.repositoryRoots.get(directory) ?? topOf(this.git(directory));
    this.repositoryRoots.set(directory, root);
    return root;
  }

  private log(
    directory: string,
    gather: () => Promise<ActivityEntry[]> | ActivityEntry[],
  ): Promise<void> {
    return this.activityLog.add(directory, gather).catch(this.onError);
  }
}
