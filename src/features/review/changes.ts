import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { isWithin, realPath } from "../../base/files/paths";
import { blocked, Problem } from "../../base/problem";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import {
  changesSince,
  emptyRepositories,
  forkPoint,
  listChanges,
  readBlob,
  type GitChange,
} from "../../platform/git/changes";
import type { GitIn } from "../../platform/git/git";
import { foldersOnDisk, topOf } from "../../platform/git/git-folders";
import { isAncestor } from "../../platform/git/merge-trees";
import { Snapshots } from "../../platform/git/snapshots";
import { mergeHeadOf } from "../../platform/git/starting-point";
import { workingTree } from "../../platform/git/working-files";
import { repositoryRoot } from "../../platform/git/worktrees";
import type { OpenCodeConnection } from "../../platform/opencode/data/backend";
import type { RecordedChange } from "../../platform/opencode/data/file-change";
import type { Message } from "../../platform/opencode/data/message";
import { ownMetadata, type Session } from "../../platform/opencode/data/session";
import type { GoneWorktrees } from "../../sessions/gone-worktrees";
import type { Checkout } from "../../sessions/session-diff";
import type { Store } from "../../sessions/store/store";
import { turnsOf, type Turn } from "../../sessions/turns";
import type { WorkbaseModels } from "../workbase";
import type { Worktrees } from "../worktrees";
import type { AttributedTurns, Attribution } from "./attribution/attribution";
import { historyOf, subAgentTurns, type SessionTurns } from "./history";
import type { Look } from "./looks";
import { ownChanges } from "./net-changes";
import { rebaseTree } from "./rebase-tree";
import { reportedChanges } from "./reported";
import { changeKey, type RevertedChanges } from "./reverted-changes";

/** A range of a session's turns. `from` and `to` are the ids of the first and last prompts. */
export interface Span {
  readonly sessionId: string;
  readonly from: string;
  readonly to: string;
  /** Leaves out the steps that had ended by this time. */
  readonly after?: number;
}

export type Branch = Pick<Checkout, "folder" | "base">;

export interface ChangesOptions {
  readonly store: Store;
  readonly storage: Storage;
  readonly connection: OpenCodeConnection;
  readonly workbases: WorkbaseModels;
  readonly worktrees: Worktrees;
  readonly goneWorktrees: GoneWorktrees;
  readonly git: GitIn;
  readonly env: NodeJS.ProcessEnv;
  readonly attribution: Attribution;
  readonly reverted: RevertedChanges;
}

export interface RecordedChanges {
  readonly changes: RecordedChange[];
  /** Absent if the changes are as OpenCode reports them, and may include other people's. */
  readonly attributed?: AttributedTurns;
}

function noSnapshotsProblem([repository]: readonly GitChange[]): Problem {
  return blocked(
    repository
      ? `OpenCode kept no snapshots of this session. It cannot take any while ${repository.path} is a repository with no commit. Commit there, or have Git ignore it.`
      : 'OpenCode kept no snapshots of this session. It takes them only in a Git repository, with "snapshot" on in its configuration.',
  );
}

function lacksSnapshots(turns: readonly Turn[]): boolean {
  const steps = turns.flatMap((turn) => turn.steps).filter(({ completed }) => completed);
  return steps.length > 0 && steps.every(({ changed, startTree }) => !changed && !startTree);
}

/**
 * Finds what a session changed: from Git if the session has a checkout of its own, and otherwise
 * from OpenCode's snapshots.
 */
export class Changes {
  /** By session folder. */
  private readonly snapshots = new Map<string, Snapshots>();

  /** By checkout: a commit that its base once had, or has got by a squash. It will not land, so it is not shown as the work's. */
  readonly reviewStarts: StoredTable<string>;

  constructor(private readonly options: ChangesOptions) {
    this.reviewStarts = new StoredTable(options.storage, "agency.starts", z.string());
  }

  async checkoutAt(directory: string): Promise<Checkout | undefined> {
    const { workbases, worktrees } = this.options;
    const model = await workbases.at(directory);
    // The last valid model is asked first, so that a briefly broken Agency document does not change
    // which checkout a folder belongs to.
    const item = model?.itemAt(directory) ?? (await model?.current())?.itemAt(directory);
    if (item) {
      const { checkout } = item;
      return (
        checkout && {
          ...checkout,
          owner: "agency",
          snapshots: isWithin(checkout.folder, directory),
        }
      );
    }
    const folders = foldersOnDisk(this.options.git(directory));
    const isMainCheckout = folders && folders.own === folders.common;
    if (isMainCheckout) return undefined;
    // If Git refuses to read the folder, OpenCode may still have snapshots. If it has none, the review
    // gives Git's reason.
    const worktree = await worktrees.at(directory).catch(() => undefined);
    return worktree && { ...worktree, owner: "git", snapshots: true };
  }

  async inCheckout(checkout: Branch): Promise<GitChange[]> {
    return changesSince(this.options.git(checkout.folder), await this.baseOf(checkout));
  }

  /** The newest commit of the base that the checkout's files include. */
  async baseOf({ folder, base }: Branch): Promise<string> {
    if (!existsSync(folder)) throw blocked("There is no checkout yet. Starting the work makes it.");
    const git = this.options.git(folder);
    const fork = await forkPoint(git, base);
    // While the base is being merged in, the files have its changes and HEAD does not.
    if (!(await mergeHeadOf(git))) {
      const start = this.reviewStarts.get(folder);
      const applies =
        start && (await isAncestor(git, fork, start)) && (await isAncestor(git, start, "HEAD"));
      return applies ? start : fork;
    }
    const merging = await forkPoint(git, base, "MERGE_HEAD").catch(() => fork);
    return (await isAncestor(git, fork, merging)) ? merging : fork;
  }

  async filesOf(checkout: Branch): Promise<NonNullable<Look["files"]>> {
    const base = await this.baseOf(checkout);
    return { base, tree: await workingTree(this.options.git(checkout.folder)) };
  }

  /**
   * What has changed in a checkout since a look, without what the base has brought meanwhile. For the
   * files in `clashes`, that cannot be told apart, and they are compared with the base.
   */
  async sinceLook(checkout: Branch, { files }: Look) {
    const git = this.options.git(checkout.folder);
    const base = await this.baseOf(checkout);
    // Git prunes a tree that no commit has, by default after two weeks.
    if (!files || (await git.tryRun("cat-file", "-e", files.tree)) === undefined) {
      throw blocked('Git does not have the files as you last saw them. Run "Review Changes".');
    }
    const { tree, clashes } =
      base === files.base
        ? { ...files, clashes: [] as string[] }
        : await rebaseTree(git, files.tree, files.base, base);
    return { changes: await changesSince(git, tree), clashes };
  }

  betweenTrees(folder: string, before: string, after: string): Promise<GitChange[]> {
    return listChanges(this.options.git(folder), before, after);
  }

  readBlob(folder: string, blob: string): Promise<string> {
    return readBlob(this.options.git(folder), blob);
  }

  /** Every review begins here, so this refuses if the session's worktree is gone. */
  async turns(session: Session): Promise<ReturnType<typeof turnsOf>> {
    await this.options.goneWorktrees.requireFiles(session);
    return turnsOf(await this.historyOf(session), session.undoneFrom);
  }

  /** All the turns that are not undone, or `undefined` if there are none. */
  async wholeSpan(session: Session): Promise<Span | undefined> {
    const { applied } = await this.turns(session);
    const [first, last] = [applied[0], applied.at(-1)];
    return first && last && { sessionId: session.id, from: first.prompt.id, to: last.prompt.id };
  }

  /** What the session's own tools and sub-agents changed. */
  async recorded(span: Span): Promise<RecordedChanges> {
    return this.recordedIn(span, await this.familyTurnsOf(span));
  }

  /** False where OpenCode takes no snapshots at all. This is known without reading the history. */
  async mayHaveSnapshots({ directory }: Session): Promise<boolean> {
    const { unsupported } = this.options.connection.requireBackend();
    if (unsupported.snapshots) return false;
    if (unsupported.files || !existsSync(directory)) return true;
    return (await repositoryRoot(this.options.git(directory))) !== undefined;
  }

  /** As `recorded` for the whole session, from one read of its history. `undefined` if it has no snapshots. */
  async ofWholeSession(session: Session): Promise<RecordedChange[] | undefined> {
    await this.options.goneWorktrees.requireFiles(session);
    const history = await this.historyOf(session);
    const turns = turnsOf(history, session.undoneFrom).applied;
    if (turns.length === 0) return [];
    if (lacksSnapshots(turns)) return undefined;
    const familyTurns = await this.withSubAgents({ session, history, turns });
    return (await this.recordedIn({ sessionId: session.id }, familyTurns)).changes;
  }

  /** `undefined` if OpenCode's snapshots of those turns cannot be read from here. */
  async attribute(span: Span): Promise<AttributedTurns | undefined> {
    return this.standing(span, await this.attributeTurns(await this.familyTurnsOf(span)));
  }

  /** As `attribute`, for turns that may begin or end at a message in the middle of a run. */
  async attributeOwn(own: SessionTurns): Promise<AttributedTurns | undefined> {
    const attributed = await this.attributeTurns(await this.withSubAgents(own));
    return this.standing({ sessionId: own.session.id }, attributed);
  }

  /** Nested repositories with no commit. OpenCode takes no snapshots while the folder has any. */
  emptyRepositoriesIn({ directory }: Session): Promise<GitChange[]> {
    return emptyRepositories(this.options.git(directory));
  }

  /** The top of the repository that a session works in, or else the session's folder. */
  async rootOf({ directory }: Session): Promise<string> {
    const top = await topOf(this.options.git(directory));
    return realPath(top ?? directory);
  }

  /** Snapshots can be neither taken nor read in a repository that Git refuses to read. */
  async throwIfGitRefuses({ directory }: Session): Promise<void> {
    await repositoryRoot(this.options.git(directory));
  }

  async snapshotsOf({ directory }: Session): Promise<Snapshots | undefined> {
    const { git, env, connection } = this.options;
    if (connection.requireBackend().unsupported.files) return undefined;
    const snapshots = this.snapshots.get(directory) ?? (await Snapshots.find(git(directory), env));
    if (snapshots) this.snapshots.set(directory, snapshots);
    return snapshots;
  }

  private async recordedIn(
    span: Pick<Span, "sessionId" | "after">,
    familyTurns: [SessionTurns, ...SessionTurns[]],
  ): Promise<RecordedChanges> {
    const attributed = this.standing(span, await this.attributeTurns(familyTurns));
    if (attributed) return { attributed, changes: await ownChanges(attributed) };
    if (span.after !== undefined) {
      throw blocked(
        'OpenCode\'s snapshots cannot be read from here, so what is new is not known. Run "Review One Turn".',
      );
    }
    return {
      changes: await reportedChanges(this.options.connection.requireBackend(), familyTurns),
    };
  }

  /** Sets apart the changes that the user has reverted, and drops those from before the span. */
  private standing(
    { sessionId, after = 0 }: Pick<Span, "sessionId" | "after">,
    attributed: AttributedTurns | undefined,
  ): AttributedTurns | undefined {
    if (!attributed) return undefined;
    const times = this.options.reverted.of(sessionId);
    const all = attributed.changes.filter(({ step }) => step.until > after);
    const reverted = all.flatMap((it) => {
      const at = times[changeKey(it)];
      return at ? [{ ...it, at }] : [];
    });
    return { ...attributed, changes: all.filter((it) => !times[changeKey(it)]), reverted };
  }

  private historyOf({ id }: Session): Promise<readonly Message[]> {
    return historyOf(this.options.connection.requireBackend(), this.options.store, id);
  }

  private async attributeTurns(
    familyTurns: [SessionTurns, ...SessionTurns[]],
  ): Promise<AttributedTurns | undefined> {
    const { attribution, connection } = this.options;
    const [{ session }] = familyTurns;
    const read = async () => {
      const snapshots = await this.snapshotsOf(session);
      return (
        snapshots && attribution.attribute(connection.requireBackend(), snapshots, familyTurns)
      );
    };
    const wasKnown = this.snapshots.has(session.directory);
    const attributed = await read();
    if (attributed || !wasKnown) return attributed;
    // OpenCode may have switched to another snapshot folder since this one was cached.
    this.snapshots.delete(session.directory);
    return read();
  }

  private async familyTurnsOf({
    sessionId,
    from,
    to,
  }: Span): Promise<[SessionTurns, ...SessionTurns[]]> {
    const { store, connection } = this.options;
    const backend = connection.requireBackend();
    if (backend.unsupported.snapshots) throw blocked(backend.unsupported.snapshots);
    const session = store.get(sessionId)?.session ?? (await backend.session(sessionId));
    const history = await this.historyOf(session);
    const { applied, undone } = turnsOf(history, session.undoneFrom);
    const all = [...applied, ...undone];
    const indexOf = (id: string): number => all.findIndex(({ prompt }) => prompt.id === id);
    const turns = indexOf(from) < 0 ? [] : all.slice(indexOf(from), indexOf(to) + 1);
    if (turns.length === 0) {
      throw new Problem("That turn is no longer in the session. Review its changes again.");
    }
    return this.withSubAgents({ session, history, turns });
  }

  private async withSubAgents(own: SessionTurns): Promise<[SessionTurns, ...SessionTurns[]]> {
    const { store, connection } = this.options;
    const { session, turns } = own;
    if (lacksSnapshots(turns)) {
      if (ownMetadata(session)?.identity && !existsSync(session.directory))
        throw blocked("This work was archived or renamed. Any commits are still on its branches.");
      await this.throwIfGitRefuses(session);
      throw noSnapshotsProblem(await this.emptyRepositoriesIn(session));
    }
    return [own, ...(await subAgentTurns(connection.requireBackend(), store, own))];
  }
}
