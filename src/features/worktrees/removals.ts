import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { Emitter } from "../../base/emitter";
import { isWithin } from "../../base/files/paths";
import { joinPresent } from "../../base/format";
import { messageOf, Problem } from "../../base/problem";
import { SingleFlight } from "../../base/single-flight";
import { Journal, type Orphan } from "../../base/storage/journal";
import { isCheckout, recordsOf } from "../../platform/git/gone-worktrees";
import { uncommittedWork } from "../../platform/git/loose-work";
import {
  finishRemoval,
  planRemoval,
  removeWorktree,
  undoRemoval,
  type RemovalKind,
  type RemovalPlan,
} from "../../platform/git/remove-worktree";
import { restoreWorktree, resumeRestore } from "../../platform/git/restore-worktree";
import { withWorktreesLock } from "../../platform/git/worktrees-lock";
import { worktreeAt, type Worktree } from "../../platform/git/worktrees";
import { describeGone, needsRestoring, type SessionPlace } from "../../sessions/gone-worktrees";
import type { Interruption } from "../../sessions/interruption";
import type { SessionServices } from "../../sessions/services";
import { removalJournal } from "./journal-name";
import type { WorktreeSetup } from "./setup";
import type { Worktrees } from "./worktrees";

const entrySchema = z.object({
  folder: z.string(),
  /** Absent for Remove. */
  action: z.optional(z.enum(["Discard", "Restore"])),
  branch: z.optional(z.string()),
  ref: z.optional(z.string()),
  deletesBranch: z.optional(z.boolean()),
  kept: z.optional(z.string()),
  deleting: z.optional(z.boolean()),
});
type Entry = z.infer<typeof entrySchema>;

type Options = Pick<
  SessionServices,
  "git" | "addRefresher" | "goneWorktrees" | "decodeFile" | "dataFolder" | "folders"
> & {
  readonly worktrees: Worktrees;
  readonly worktreeSetup: WorktreeSetup;
};

export interface RestoreOptions {
  /** Cancels the setup command. */
  readonly signal?: AbortSignal;
  /** Given a line of the setup's progress. */
  readonly onStep?: (step: string) => void;
  /** Called if the message has a warning, as when the setup command failed. */
  readonly onWarning?: (isSetUp: boolean) => void;
}

const mayLackFiles = ({ action, deleting, folder }: Entry): boolean =>
  (action === "Restore" || deleting === true) && isCheckout(folder);

export const incompleteText =
  "Files may be missing from the worktree, because its removal or restoring has not finished.";

/** Removes, discards and restores worktrees. Each resolves to a message that says where the work is. */
export class Removals {
  private readonly journal: Journal<Entry>;
  /** The interrupted operations that this window has reported. */
  private readonly reported = new Set<string>();
  /** A second click joins the first. */
  private readonly underWay = new SingleFlight<string>();

  /** The worktrees that an unfinished operation has left incomplete. */
  private readonly incomplete = new Set<string>();
  private readonly changed = new Emitter<[folder: string]>();

  readonly onDidChangeIncomplete = this.changed.event;

  constructor(private readonly options: Options) {
    const { dataFolder, folders, worktrees, goneWorktrees } = options;
    this.journal = new Journal(join(dataFolder, removalJournal), entrySchema, folders);
    worktrees.onChange(() => void Promise.all([goneWorktrees.recheck(), this.forgetMended()]));
    goneWorktrees.addGuard((session) => this.refuseIfIncomplete(session));
    options.addRefresher(() => this.forgetMended());
  }

  /** As `recover` or a refusal has last found it. */
  isIncomplete(directory: string): boolean {
    return [...this.incomplete].some((folder) => isWithin(folder, directory));
  }

  /** Files that are missing would pass for the work's deletions. */
  async refuseIfIncomplete({ id, directory }: SessionPlace): Promise<void> {
    const entries = await this.journal.unfinished();
    const entry = entries.find((it) => isWithin(it.folder, directory) && mayLackFiles(it));
    if (!entry) return this.forgetMended();
    this.noteIncomplete(entry.folder);
    throw needsRestoring(id, `${incompleteText} Restore it first.`);
  }

  uncommittedWork({ folder }: Worktree): ReturnType<typeof uncommittedWork> {
    return uncommittedWork(this.options.git(folder));
  }

  /** What `remove` or `discard` would do. Throws if it would refuse. */
  async plan(worktree: Worktree, kind: RemovalKind): Promise<RemovalPlan> {
    await this.options.worktrees.refuseIfInUse(worktree.folder);
    return planRemoval(this.options.git(worktree.folder), worktree, kind);
  }

  /** The branch stays, and uncommitted changes are committed to it. */
  remove({ folder }: Worktree): Promise<string> {
    return this.underWay.run(`remove ${folder}`, () => this.takeAway(folder, "remove"));
  }

  /** The branch is deleted too. A ref keeps the work for `restore`. */
  discard({ folder }: Worktree): Promise<string> {
    return this.underWay.run(`discard ${folder}`, () => this.takeAway(folder, "discard"));
  }

  /** Whether the directory was in a worktree that `restore` can bring back. */
  async isGone(directory: string): Promise<boolean> {
    return Boolean(await this.options.goneWorktrees.find(directory));
  }

  /** Brings back the worktree that held `directory`, and runs the setup command there. */
  restore(directory: string, options: RestoreOptions = {}): Promise<string> {
    return this.underWay.run(`restore ${directory}`, async () => {
      const { goneWorktrees, worktrees } = this.options;
      const folder = ((await goneWorktrees.find(directory)) ?? (await worktrees.at(directory)))
        ?.folder;
      if (!folder) {
        throw new Problem(
          `Git has no worktree or branch for ${directory}, so there is nothing to restore. Start new work instead.`,
        );
      }
      const resumed = await this.settleOrphans(folder, options);
      const remarks = await this.bringBack(folder);
      // This waits until OpenCode has let go of the missing folder.
      await goneWorktrees.find(directory);
      if (remarks) return this.setUp(existsSync(directory) ? directory : folder, remarks, options);
      return resumed ?? `The worktree ${folder} is already there.`;
    });
  }

  /** Reports each operation that was interrupted because its window closed, and offers to mend it. */
  recover(tell: (interruption: Interruption) => void): Promise<void> {
    return this.journal.orphans(async (orphan) => {
      const { id, facts } = orphan;
      const { folder, action = "Remove", kept, deleting } = facts;
      if (this.reported.has(id)) return;
      this.reported.add(id);
      const lead = `The window closed during ${action} Worktree.`;
      const settle = (job: () => Promise<string | undefined>) =>
        orphan.settle(job).finally(() => this.forgetMended());
      const mend = () => settle(() => this.mend(facts));
      if (mayLackFiles(facts)) this.noteIncomplete(folder);
      const stillExists = isCheckout(folder);
      const aside = kept !== undefined && existsSync(kept);
      if (stillExists && action === "Restore") {
        const message = `${lead} Some files of ${folder} may be missing.`;
        return tell({ message, buttons: { "Finish Restoring": mend } });
      }
      if (!stillExists || !(aside || deleting)) {
        const whole = `${folder} is still there with all its files. Run the command again to ${action.toLowerCase()} it.`;
        const state = await mend();
        return void (state && tell({ message: `${lead} ${stillExists ? whole : state}` }));
      }
      const lack = aside ? `its ignored files are in ${kept}` : "some of its files may be missing";
      tell({
        message: `${lead} ${folder} is still there, but ${lack}.`,
        buttons: {
          "Put Files Back": mend,
          "Leave Them": () => settle(() => Promise.resolve(undefined)),
        },
      });
    });
  }

  private async takeAway(folder: string, kind: RemovalKind): Promise<string> {
    const { worktrees } = this.options;
    await worktrees.refuseIfInUse(folder);
    const git = this.options.git(folder);
    const current = async (): Promise<Worktree> => {
      const worktree = await worktreeAt(git);
      if (worktree?.folder === folder) return worktree;
      throw new Problem(`${folder} is not a worktree any more.`);
    };
    await current();
    // The files that an interrupted operation left missing must not be kept as deletions.
    await this.settleOrphans(folder);
    const action = kind === "discard" ? "Discard" : undefined;
    await this.journal.record({ folder, action }, (note) =>
      withWorktreesLock(git, async () => removeWorktree(git, await current(), kind, note)),
    );
    worktrees.noteChange();
    return this.whereabouts(folder);
  }

  /** Resolves to `undefined` if the worktree is there, as when another window was quicker. */
  private async bringBack(folder: string): Promise<string[] | undefined> {
    const { goneWorktrees, worktrees } = this.options;
    const seen = await goneWorktrees.find(folder);
    if (!seen) return undefined;
    return withWorktreesLock(seen.repository, async () => {
      const gone = await goneWorktrees.peek(folder);
      if (!gone) return undefined;
      const facts = { folder, action: "Restore", ref: gone.record?.ref, kept: gone.kept } as const;
      return this.journal.record(facts, () => restoreWorktree(gone, this.options.decodeFile));
    }).finally(() => worktrees.noteChange());
  }

  private async setUp(
    directory: string,
    remarks: string[],
    options: RestoreOptions,
  ): Promise<string> {
    const { worktreeSetup, worktrees } = this.options;
    const branch = (await worktrees.at(directory))?.branch;
    const warning = await worktreeSetup
      .run(directory, options.signal, options.onStep)
      .catch((error: unknown) => {
        return `It is not set up. ${options.signal?.aborted ? "You cancelled that." : messageOf(error)}`;
      });
    if (warning || remarks.length > 0) options.onWarning?.(!warning);
    const back = `The worktree is back${branch ? `, on the branch ${branch}` : ""}.`;
    return joinPresent([back, ...remarks, warning ?? undefined], " ");
  }

  private async settleOrphans(folder: string, options?: RestoreOptions) {
    let message: string | undefined;
    const settle = async (orphan: Orphan<Entry>): Promise<void> => {
      message = await orphan.settle(() => this.mend(orphan.facts, options));
    };
    await this.journal.orphans(settle, (entry) => entry.folder === folder);
    await this.forgetMended();
    return message;
  }

  private noteIncomplete(folder: string): void {
    if (this.incomplete.has(folder)) return;
    this.incomplete.add(folder);
    this.changed.fire(folder);
  }

  private async forgetMended(): Promise<void> {
    if (this.incomplete.size === 0) return;
    const open = (await this.journal.unfinished()).map(({ folder }) => folder);
    for (const folder of this.incomplete)
      if (!open.includes(folder) && this.incomplete.delete(folder)) this.changed.fire(folder);
  }

  /** Ends an interrupted operation: a worktree that is still there is made whole. */
  private async mend(entry: Entry, options: RestoreOptions = {}): Promise<string> {
    const { goneWorktrees, worktrees } = this.options;
    const { folder, kept, ref } = entry;
    const git = this.options.git(folder);
    if (!isCheckout(folder)) {
      const gone = await goneWorktrees.find(folder);
      if (gone) await finishRemoval(gone.repository, entry);
      return this.whereabouts(folder);
    }
    if (entry.action === "Restore") {
      const record = (await recordsOf(git)).find((it) => it.ref === ref);
      const remarks = await resumeRestore(
        { repository: git, folder, kept, record },
        this.options.decodeFile,
      );
      worktrees.noteChange();
      return this.setUp(folder, remarks, options);
    }
    const whole = await undoRemoval(git, entry);
    worktrees.noteChange();
    const rest =
      !whole && `Files that already exist there were not overwritten, and stay in ${kept}.`;
    return joinPresent([`The files are back in ${folder}.`, rest], " ");
  }

  private async whereabouts(folder: string): Promise<string> {
    const gone = await this.options.goneWorktrees.find(folder);
    const left = existsSync(folder) && `Some files could not be deleted from ${folder}.`;
    return joinPresent([gone ? describeGone(gone) : `${folder} was removed.`, left], " ");
  }
}
