import { existsSync } from "node:fs";
import { isWithin } from "../../base/files/paths";
import { oneLine } from "../../base/format";
import { blocked, Problem } from "../../base/problem";
import { commitMessageOf, listCommits } from "../../platform/git/commits";
import { uncommittedPaths } from "../../platform/git/loose-work";
import { titleOf, type Session } from "../../platform/opencode/data/session";
import { isLive } from "../../sessions/cards/card";
import type { SessionServices } from "../../sessions/services";
import type { ReviewServices } from "../review";
import type { WorktreeServices } from "../worktrees";
import type { Activities } from "./activities";
import { applyWork } from "./apply";
import { beginMerge, type OpenMerge } from "./begin-merge";
import type { Work } from "./work";
import type { WorkRecords } from "./work-records";
import type { WorkStates } from "./work-states";

interface Options
  extends
    Pick<SessionServices, "summaries" | "sessionActions" | "drafts" | "git" | "store">,
    Pick<WorktreeServices, "worktreeSetup" | "removals">,
    Pick<ReviewServices, "changes"> {
  readonly records: WorkRecords;
  readonly states: WorkStates;
  readonly activities: Activities;
}

/** The draft in which a session's commit message is kept until it is used. */
export const messageKeyOf = (sessionId: string): string => `commit ${sessionId}`;

/** Finds a session's work, and lets one job at a time change it. */
export class SessionWork {
  constructor(private readonly options: Options) {}

  /** Runs a job that has the session's worktree to itself. */
  async change<T>(sessionId: string, job: (work: Work) => Promise<T>): Promise<T> {
    const { records, states, activities } = this.options;
    const work = await this.workOf(await this.restingRoot(sessionId));
    await this.refuseIfLanding([work.directory]);
    // A check of files that are about to change would only keep the user waiting.
    activities.cancel(work.directory);
    try {
      return await records.exclusively(work.directory, () => job(work));
    } finally {
      states.invalidate();
      await states.read(work.directory);
    }
  }

  /** The session, if it is a root and no agent is at work in its folder's worktree. */
  async restingRoot(sessionId: string): Promise<Session> {
    const { sessionActions, summaries, states } = this.options;
    const session = await sessionActions.load(sessionId);
    if (session.parentId) throw new Problem("This session belongs to a sub-agent. Use its parent.");
    const { directory } = session;
    const isOwnFolder = states.of(directory)?.checkout !== undefined;
    const busy = summaries
      .all()
      .some(
        (it) =>
          isLive(it.state) && (it.id === sessionId || (isOwnFolder && it.directory === directory)),
      );
    if (busy) throw blocked("The agent is still at work. Wait for it, or stop it.");
    return session;
  }

  async workOf({ id, directory }: Session): Promise<Work> {
    const { changes, git, records } = this.options;
    if (!existsSync(directory))
      throw blocked('Its worktree has been removed. Run "Restore Worktree" first.');
    await this.options.removals.refuseIfIncomplete({ id, directory });
    const checkout = await changes.checkoutAt(directory);
    this.options.worktreeSetup.refuseIfRunningIn(directory);
    if (checkout?.owner === "git")
      return { directory, worktree: checkout, git: git(checkout.folder), records };
    throw blocked(
      checkout
        ? 'An Agency task is delivered by its pull request. Use "Create Pull Request".'
        : 'The session has no worktree of its own. Use "Commit Session\'s Changes".',
    );
  }

  /** What the user typed last time, or else a proposal: the work's one commit, or the session's title. */
  async messageFor(sessionId: string): Promise<string> {
    const { drafts, sessionActions, changes, git: gitIn, store } = this.options;
    const typed = drafts.get(messageKeyOf(sessionId)).text.trim();
    if (typed) return typed;
    const session = await sessionActions.load(sessionId);
    const checkout = await changes.checkoutAt(session.directory);
    if (checkout) {
      const git = gitIn(checkout.folder);
      const [only, second] = await listCommits(git, "-2", "HEAD", "--not", checkout.base).catch(
        () => [],
      );
      if (only && !second && (await uncommittedPaths(git)).length === 0)
        return commitMessageOf(git, only);
    }
    // OpenCode 1 names a session by its date until the model has given it a title. A title of
    // over 100 characters is cut.
    const hasTitle = session.title && !/^New session\b|^.{97}\.\.\.$/.test(session.title);
    const first = store.get(sessionId)?.outline.find((it) => it.kind === "user");
    return oneLine((!hasTitle && first?.text) || titleOf(session), 500);
  }

  /** Resolves to the checkout that got the changes. */
  apply(sessionId: string): Promise<string> {
    return this.change(sessionId, applyWork);
  }

  async beginMerge(sessionId: string): Promise<OpenMerge> {
    const message = await this.messageFor(sessionId);
    return this.change(sessionId, (work) => beginMerge(work, message));
  }

  /** For whatever would change or delete the files of these folders. It also knows of other windows. */
  async refuseIfLanding(folders: readonly string[]): Promise<void> {
    const { states, records } = this.options;
    for (const [directory] of states.entries()) {
      if (
        folders.some((folder) => isWithin(folder, directory)) &&
        (await records.isLanding(directory))
      )
        throw blocked("This work is landing. Wait for that, or cancel it.");
    }
  }
}
