// Plans what hides turns or shows them again: an undo, a rewind to an earlier prompt, and a redo.
import { join } from "node:path";
import { oneLine } from "../../../base/format";
import { blocked, Problem } from "../../../base/problem";
import type { GitIn } from "../../../platform/git/git";
import type { Backend, OpenCodeConnection } from "../../../platform/opencode/data/backend";
import { toolsOf, type Message } from "../../../platform/opencode/data/message";
import { ownMetadata, type Session } from "../../../platform/opencode/data/session";
import { delegationOf } from "../../../sessions/cards/delegation";
import type { GoneWorktrees } from "../../../sessions/gone-worktrees";
import type { Store } from "../../../sessions/store/store";
import { effectOf } from "../../../sessions/tool-effects";
import { countPrompts, turnsBetween, turnsOf, type Turn } from "../../../sessions/turns";
import type { Changes } from "../changes";
import { historyOf } from "../history";
import type { Backup, Backups } from "./backups";
import { planFiles, refuseIfTooLargeToBackUp, type UnsavedTexts } from "./file-plan";
import { spareMergedChanges } from "./merged-changes";
import { noLocalSnapshots, refuseIfRunning } from "./refusals";
import { transitionsBackTo, turnTransitions, type TurnTransitions } from "./turn-transitions";
import { nothingSkipped, type Direction, type Rewind, type UndoPlan } from "./undo-plan";

interface Options {
  readonly store: Store;
  readonly connection: OpenCodeConnection;
  readonly changes: Changes;
  readonly git: GitIn;
  readonly goneWorktrees: GoneWorktrees;
}

type FileWork = TurnTransitions &
  Partial<Pick<UndoPlan, "overwrittenByOpenCode" | "whyFilesStay" | "hiddenTurns">> & {
    readonly root: string;
    readonly keepsFiles?: boolean;
  };

/** A session at rest, with all that a plan needs to know of it. */
interface Situation {
  readonly backend: Backend;
  readonly session: Session;
  readonly history: readonly Message[];
  readonly reverted: Awaited<ReturnType<Backend["revertedFiles"]>>;
}

/** The id of the prompt that began the newest turn, whatever is hidden. */
export function latestOf(history: readonly Message[]): string | undefined {
  return turnsOf(history).applied.at(-1)?.prompt.id;
}

function noFileWork({ directory }: Session): FileWork {
  return { ...nothingSkipped, root: directory, transitions: new Map(), keepsFiles: true };
}

function mayHaveWritten(turns: readonly Turn[]): boolean {
  const tools = turns.flatMap(({ steps }) => steps.flatMap(toolsOf));
  return tools.some((tool) => effectOf(tool) !== "none" || delegationOf(tool));
}

export class TurnPlanner {
  constructor(
    private readonly options: Options,
    private readonly backups: Backups,
  ) {}

  /** Hides the last turn, or with `rewind` everything from an earlier prompt on. */
  async undo(sessionId: string, unsaved: UnsavedTexts, rewind?: Rewind): Promise<UndoPlan> {
    const situation = await this.read(sessionId, !rewind);
    const { session, history, reverted } = situation;
    const from = rewind?.promptId ?? turnsOf(history, session.undoneFrom).applied.at(-1)?.prompt.id;
    const turns = turnsBetween(history, from, session.undoneFrom);
    const [first] = turns;
    if (!first)
      throw blocked(rewind ? "That prompt is hidden or deleted." : "There is no turn to undo.");
    if (reverted) {
      throw blocked(
        "OpenCode itself has undone later turns, files and all. Redo them first, or send a prompt to delete them.",
      );
    }
    const work = rewind?.keepFiles
      ? noFileWork(session)
      : await this.undoFiles(situation, turns, rewind !== undefined);
    const repositories = work.keepsFiles
      ? []
      : await this.options.changes.emptyRepositoriesIn(session);
    const plan = await this.planOf(situation, "undo", turns, first, work, first.prompt.id, unsaved);
    const prompts = countPrompts(history, turns);
    const files = await spareMergedChanges(this.options.git(work.root), plan.files, plan.since);
    return {
      ...plan,
      files,
      rewind,
      prompts,
      emptyRepositories: repositories.map(({ path }) => path),
    };
  }

  /** Shows what the last undo or rewind hid. Without its backup, that is one turn. */
  async redo(sessionId: string, unsaved: UnsavedTexts): Promise<UndoPlan> {
    const situation = await this.read(sessionId, false);
    const { session, history, reverted } = situation;
    const { undone } = turnsOf(history, session.undoneFrom);
    const [first] = undone;
    if (!first) throw blocked("There is no turn to redo.");
    if (reverted) {
      await this.refuseIfFilesCannotMove(situation);
      const work = await this.redoOfOpenCodeUndo(session, undone, reverted);
      return this.planOf(situation, "redo", undone, first, work, undefined, unsaved);
    }
    const backup = await this.backupThatHid(situation, first.prompt.id);
    const until = backup ? backup.undoneBefore : undone[1]?.prompt.id;
    const turns = turnsBetween(history, first.prompt.id, until);
    const work = backup
      ? {
          ...nothingSkipped,
          root: backup.root,
          keepsFiles: backup.keepsFiles,
          transitions: await this.backups.reverseTransitions(backup),
        }
      : await this.orWithoutFiles(situation, turns, "redo");
    return this.planOf(situation, "redo", turns, first, work, until, unsaved);
  }

  /**
   * The first hidden turns whose changes are still in the files. The turns after those were hidden
   * together with their changes.
   */
  async keptTurns(situation: Pick<Situation, "session" | "history">): Promise<Turn[]> {
    const { session, history } = situation;
    const kept: Turn[] = [];
    for (let from = session.undoneFrom; from;) {
      const backup = await this.backupThatHid(situation, from);
      const turns = backup?.keepsFiles ? turnsBetween(history, from, backup.undoneBefore) : [];
      if (turns.length === 0) break;
      kept.push(...turns);
      from = backup?.undoneBefore;
    }
    return kept;
  }

  private async read(sessionId: string, needsFiles: boolean): Promise<Situation> {
    const { store, connection, goneWorktrees } = this.options;
    const backend = await connection.connectIfRunning();
    await connection.track(sessionId);
    const session = await backend.session(sessionId);
    if (session.parentId) throw blocked("A sub-agent's work is undone with its parent's turn.");
    if (ownMetadata(session)?.interview)
      throw blocked("An interview's rounds are undone one by one, in its panel.");
    if (needsFiles) await this.refuseIfFilesCannotMove({ backend, session });
    await refuseIfRunning(backend, store, session);
    await goneWorktrees.requireFiles(session);
    const history = await historyOf(backend, store, sessionId);
    return { backend, session, history, reverted: await backend.revertedFiles(sessionId) };
  }

  private async planOf(
    { session, history }: Situation,
    action: Direction,
    turns: readonly Turn[],
    { prompt }: Turn,
    { root, transitions, keepsFiles, ...skipped }: FileWork,
    undoneAfter: string | undefined,
    unsaved: UnsavedTexts,
  ): Promise<UndoPlan> {
    return {
      overwrittenByOpenCode: [],
      emptyRepositories: [],
      ...skipped,
      ...(await planFiles(transitions, unsaved)),
      operation: {
        action,
        sessionId: session.id,
        directory: session.directory,
        root,
        turn: prompt.id,
        prompt: oneLine(prompt.text),
        turns: turns.length,
        keepsFiles,
        undoneBefore: session.undoneFrom,
        undoneAfter,
        latest: latestOf(history),
      },
      since: prompt.created,
      changesConversation: true,
    };
  }

  /** Later changes build on earlier ones, so those that an earlier rewind kept go back too. */
  private async undoFiles(
    situation: Situation,
    turns: readonly Turn[],
    mayKeepFiles: boolean,
  ): Promise<FileWork> {
    const kept = await this.keptTurns(situation);
    const all = [...turns, ...kept];
    const work = mayKeepFiles
      ? await this.orWithoutFiles(situation, all, "undo")
      : await this.fileWork(situation, all, "undo");
    return work.keepsFiles ? work : { ...work, hiddenTurns: kept.length };
  }

  /** Where the files cannot be changed safely, the conversation alone can still move. */
  private async orWithoutFiles(
    situation: Situation,
    turns: readonly Turn[],
    direction: Direction,
  ): Promise<FileWork> {
    try {
      await this.refuseIfFilesCannotMove(situation);
      return await this.fileWork(situation, turns, direction);
    } catch (error) {
      if (!(error instanceof Problem && error.blocked)) throw error;
      const whyFilesStay = mayHaveWritten(turns) ? error.message : undefined;
      return { ...noFileWork(situation.session), whyFilesStay };
    }
  }

  private async fileWork(
    { session, history }: Situation,
    turns: readonly Turn[],
    direction: Direction,
  ): Promise<FileWork> {
    const { changes } = this.options;
    const attributed = await changes.attributeOwn({ session, history, turns });
    if (!attributed) throw await noLocalSnapshots(changes, session);
    return { ...(await turnTransitions(attributed, direction)), root: attributed.snapshots.root };
  }

  private backupThatHid(
    { session, history }: Pick<Situation, "session" | "history">,
    promptId: string,
  ): Promise<Backup | undefined> {
    const latest = latestOf(history);
    return this.backups.newest(
      (it) =>
        it.sessionId === session.id &&
        it.turn === promptId &&
        it.undoneAfter === promptId &&
        it.latest === latest,
    );
  }

  /**
   * An undo that OpenCode made itself, as from its TUI, can only be redone for all turns at once,
   * and OpenCode then overwrites files from its snapshot.
   */
  private async redoOfOpenCodeUndo(
    session: Session,
    undone: readonly Turn[],
    { tree, names }: { tree: string; names?: string[] },
  ): Promise<FileWork> {
    const snapshots = await this.options.changes.snapshotsOf(session);
    if (!snapshots || (await snapshots.sizes([tree])).size === 0)
      throw await noLocalSnapshots(this.options.changes, session);
    const { root } = snapshots;
    const transitions = await transitionsBackTo(snapshots, tree, undone);
    const overwrittenByOpenCode =
      names?.map((name) => join(root, name)) ?? (await snapshots.changedOnDisk(tree));
    await refuseIfTooLargeToBackUp(overwrittenByOpenCode);
    for (const path of overwrittenByOpenCode) transitions.set(path, transitions.get(path) ?? []);
    return { ...nothingSkipped, root, transitions, overwrittenByOpenCode };
  }

  private async refuseIfFilesCannotMove({
    backend,
    session,
  }: Pick<Situation, "backend" | "session">): Promise<void> {
    const limitation = backend.unsupported.snapshots ?? backend.unsupported.files;
    if (limitation) throw blocked(`A turn's files cannot be undone here. ${limitation}`);
    if ((await this.options.changes.checkoutAt(session.directory))?.snapshots === false) {
      throw blocked(
        "OpenCode's snapshots do not cover an Agency checkout, so a turn's files cannot be undone here. Review the changes, and revert them with Git.",
      );
    }
  }
}
