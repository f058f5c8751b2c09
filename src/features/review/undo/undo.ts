// Undo, redo, revert and restore. OpenCode only hides or shows the turn, and the extension writes the
// files, because OpenCode's own undo restores whole files, other people's edits included.
//
// 1. plan-turns.ts picks the turns, and turn-transitions.ts makes their changes into transitions.
// 2. file-plan.ts merges those into the files as they are now, without writing anything, and
//    merged-changes.ts leaves out a file that would lose the other side of a merge.
// 3. dialog-text.ts describes the plan for the user to confirm.
// 4. transaction.ts makes a backup (backups.ts), hides or shows the turn, and writes (disk.ts).
// 5. returned-prompt.ts puts the first hidden prompt in the composer.
//
// A redo or a restore normally takes its transitions from a backup, in place of step 1.
// A revert is of one file, takes its transitions from plan-revert.ts, and hides no turn.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Emitter } from "../../../base/emitter";
import { withLockIn } from "../../../base/files/lock";
import { blocked } from "../../../base/problem";
import type { GitIn } from "../../../platform/git/git";
import type { OpenCodeConnection } from "../../../platform/opencode/data/backend";
import type { Message } from "../../../platform/opencode/data/message";
import { unlessMissing } from "../../../platform/opencode/data/service-error";
import type { Session } from "../../../platform/opencode/data/session";
import type { Drafts } from "../../../sessions/drafts/drafts";
import type { GoneWorktrees } from "../../../sessions/gone-worktrees";
import type { SessionActions } from "../../../sessions/session-actions";
import type { Store } from "../../../sessions/store/store";
import type { ActivityRecorder } from "../attribution/activity-recorder";
import type { Changes } from "../changes";
import { historyOf } from "../history";
import { isSameFile } from "../merge-files";
import type { RevertedChanges } from "../reverted-changes";
import { Backups, type Operation } from "./backups";
import { planFiles, type UnsavedTexts } from "./file-plan";
import { planRevert } from "./plan-revert";
import { latestOf, TurnPlanner } from "./plan-turns";
import { refuseIfRunning } from "./refusals";
import { prepareComposer } from "./returned-prompt";
import { type RevertTarget } from "./revert";
import { changedMeanwhile, runTransaction } from "./transaction";
import {
  nothingSkipped,
  resultOf,
  revertMadeBy,
  signatureOf,
  type Direction,
  type Rewind,
  type UndoPlan,
} from "./undo-plan";

export interface UndoOptions {
  readonly store: Store;
  readonly connection: OpenCodeConnection;
  readonly changes: Changes;
  readonly reverted: RevertedChanges;
  readonly git: GitIn;
  readonly goneWorktrees: GoneWorktrees;
  readonly activityRecorder: ActivityRecorder;
  readonly dataFolder: string;
  readonly inScope: (directory: string) => Promise<boolean>;
  readonly sessionActions: SessionActions;
  readonly drafts: Drafts;
}

/** Undoes a session's own changes, newest turn first, and redoes them. */
export class Undo {
  private readonly backups: Backups;
  private readonly planner: TurnPlanner;
  private readonly wrote = new Emitter();

  /** Fires after an undo, a redo, a revert or a restore has changed the files. */
  readonly onDidWrite = this.wrote.event;

  constructor(private readonly options: UndoOptions) {
    this.backups = new Backups(join(options.dataFolder, "undo"));
    this.planner = new TurnPlanner(options, this.backups);
  }

  plan(sessionId: string, action: Direction, unsaved: UnsavedTexts = new Map()): Promise<UndoPlan> {
    return this.planner[action](sessionId, unsaved);
  }

  /** An undo of everything from an earlier prompt on. */
  planRewind(
    sessionId: string,
    rewind: Rewind,
    unsaved: UnsavedTexts = new Map(),
  ): Promise<UndoPlan> {
    return this.planner.undo(sessionId, unsaved, rewind);
  }

  /** Whether some of the hidden turns were hidden without their changes to files. */
  async hasKeptFiles(session: Session, history: readonly Message[]): Promise<boolean> {
    return (await this.planner.keptTurns({ session, history })).length > 0;
  }

  planRevert(target: RevertTarget, unsaved: UnsavedTexts = new Map()): Promise<UndoPlan> {
    return planRevert(this.options, target, unsaved);
  }

  /** The last operation in this window's folders, and then the earlier reverts that still stand. */
  async restorable(): Promise<Operation[]> {
    const found: Operation[] = [];
    const takenBack = new Set<number | undefined>();
    for await (const it of this.backups.matching((it) => this.isOf(it))) {
      if (found.length === 0 || (it.revert?.stands && !takenBack.has(it.at))) found.push(it);
      takenBack.add(it.revert?.takesBack);
    }
    return found;
  }

  /**
   * Takes back the operation that was made at the time `picked`, or else the last: of one session, or
   * of any in this window's folders.
   */
  async planRestore(
    sessionId?: string,
    unsaved: UnsavedTexts = new Map(),
    picked?: number,
  ): Promise<UndoPlan> {
    const backup = await this.backups.newest(
      (it) => it.at === (picked ?? it.at) && this.isOf(it, sessionId),
    );
    if (!backup) throw blocked("There is no undo or redo from the last 14 days to take back.");
    const { directory, root, turn, prompt, turns, keepsFiles, latest, revert } = backup;
    await this.options.goneWorktrees.requireFiles({ id: backup.sessionId, directory });
    if (revert && !existsSync(root)) {
      throw blocked(`${root} is gone. Restore it first, or take the copy from ${backup.folder}.`);
    }
    const changesConversation = await this.canRestoreConversation(backup);
    const operation = {
      ...{
        action: "restore" as const,
        sessionId: backup.sessionId,
        directory,
        root,
        turn,
        prompt,
        turns,
        keepsFiles,
        latest,
        revert: revert && { ...revert, stands: !revert.stands, takesBack: backup.at },
      },
      ...(changesConversation && {
        undoneBefore: backup.undoneAfter,
        undoneAfter: backup.undoneBefore,
      }),
    };
    const files = await planFiles(await this.backups.reverseTransitions(backup), unsaved);
    return {
      ...nothingSkipped,
      ...files,
      operation,
      changesConversation,
      overwrittenByOpenCode: [],
      emptyRepositories: [],
      since: backup.at,
      reverses: backup,
      picked,
    };
  }

  /**
   * Carries out the plan that the user agreed to, and refuses if a fresh plan differs from it.
   * `overwrite` also applies the changes that conflict with someone else's, or may be someone
   * else's. Resolves to the operation's time, by which it can be restored.
   */
  apply(agreed: UndoPlan, overwrite = false): Promise<number> {
    const { connection, activityRecorder, reverted } = this.options;
    const { sessionId, root } = agreed.operation;
    return this.exclusively(root, async () => {
      const plan = await this.planAgain(agreed);
      if (signatureOf(plan, overwrite) !== signatureOf(agreed, overwrite)) throw changedMeanwhile();
      const overwrittenByOpenCode = new Set(plan.overwrittenByOpenCode);
      const writes = plan.files
        .map((file) => ({
          path: file.path,
          before: file.current,
          after: resultOf(file, overwrite),
        }))
        .filter(
          ({ path, before, after }) =>
            overwrittenByOpenCode.has(path) || !isSameFile(before, after),
        );
      const setUndone = plan.changesConversation
        ? (from: string | undefined) => connection.requireBackend().setUndone(sessionId, from)
        : undefined;
      const updateComposer = setUndone && (await this.prepareConversation(plan));
      const revert = revertMadeBy(plan, overwrite);
      const operation = { ...plan.operation, revert, at: Date.now() };
      await runTransaction(
        { operation, writes, overwrittenByOpenCode, since: plan.since, setUndone },
        this.backups,
        activityRecorder,
      );
      updateComposer?.();
      this.wrote.fire();
      if (revert)
        reverted.set(
          sessionId,
          revert.changes.map(({ key }) => key),
          revert.stands,
        );
      if (setUndone) await connection.track(sessionId);
      return operation.at;
    });
  }

  private isOf({ sessionId, directory }: Operation, wanted?: string): boolean | Promise<boolean> {
    const { store, inScope } = this.options;
    return wanted ? sessionId === wanted : Boolean(store.get(sessionId)) || inScope(directory);
  }

  /** Whether the session is still as the operation left it. Throws if the session is running. */
  private async canRestoreConversation({
    sessionId,
    undoneBefore,
    undoneAfter,
    latest,
  }: Operation): Promise<boolean> {
    const { store, connection } = this.options;
    if (!sessionId || store.health.state !== "connected") return false;
    const backend = connection.requireBackend();
    const session = await unlessMissing(backend.session(sessionId));
    if (!session) return false;
    await connection.track(sessionId);
    await refuseIfRunning(backend, this.options.store, session);
    return (
      undoneBefore !== undoneAfter &&
      session.undoneFrom === undoneAfter &&
      latestOf(await historyOf(backend, store, sessionId)) === latest &&
      !(await backend.revertedFiles(sessionId))
    );
  }

  private planAgain({ operation, target, rewind, picked }: UndoPlan): Promise<UndoPlan> {
    const { sessionId, action } = operation;
    if (target) return this.planRevert(target);
    if (rewind) return this.planRewind(sessionId, rewind);
    return action === "undo" || action === "redo"
      ? this.plan(sessionId, action)
      : this.planRestore(sessionId, undefined, picked);
  }

  /**
   * Readies the session for its turns to be hidden or shown. Resolves to the function that then brings
   * the composer in line.
   */
  private async prepareConversation({ operation }: UndoPlan): Promise<() => void> {
    const { store, connection, sessionActions, drafts } = this.options;
    const { sessionId } = operation;
    const backend = connection.requireBackend();
    const session = await backend.session(sessionId);
    const history = await historyOf(backend, store, sessionId);
    sessionActions.cancelAutomaticSends(sessionId, "A turn was undone or redone");
    // Queued messages follow on from turns that are going, and a redo would start a run on them.
    await sessionActions.takeAllBack(sessionId);
    return prepareComposer(backend, drafts, { session, history }, operation);
  }

  /** One operation at a time in a checkout, across windows. */
  private exclusively<T>(root: string, job: () => Promise<T>): Promise<T> {
    const folder = join(this.options.dataFolder, "locks");
    return withLockIn(folder, `undo-${createHash("sha1").update(root).digest("hex")}`, job);
  }
}
