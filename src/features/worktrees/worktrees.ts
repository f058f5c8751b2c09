import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { Emitter } from "../../base/emitter";
import type { DecodeFile } from "../../base/files/decode-file";
import { canonicalDirectory } from "../../base/files/paths";
import { slugOf } from "../../base/format";
import { blocked, Problem } from "../../base/problem";
import { findWorkbase, itemLocationOf } from "../../platform/agency/workbase";
import type { GitIn } from "../../platform/git/git";
import { uncommittedWork } from "../../platform/git/loose-work";
import { branchOf, listBranches } from "../../platform/git/starting-point";
import {
  addWorktree,
  discardWorktree,
  type WorktreeOptions,
} from "../../platform/git/add-worktree";
import { repositoryRoot, worktreeAt, type Worktree } from "../../platform/git/worktrees";
import type { OpenCodeConnection } from "../../platform/opencode/data/backend";
import { refuseIfInUse } from "../../sessions/folders-in-use";
import type { WorktreeSetup } from "./setup";

/** `start` is the commit at which the branch is made. */
type Place = { readonly folder: string; readonly branch: string; readonly start?: string };

/** A new worktree, for one launch. */
export interface NewWorktree {
  /** The folder in the worktree that corresponds to the folder of the launch. */
  readonly directory: string;
  readonly warnings: readonly string[];
  /** Deletes the worktree, for when the launch fails. */
  discard(): Promise<unknown>;
}

/** Git worktrees for work outside Agency. Agency makes its own worktrees. */
export class Worktrees {
  private readonly changed = new Emitter<[added?: string]>();

  /** A worktree has been added or removed. Only a new worktree is named, since it affects no other. */
  readonly onChange = this.changed.event;

  constructor(
    private readonly git: GitIn,
    private readonly connection: OpenCodeConnection,
    private readonly setup: WorktreeSetup,
    private readonly decodeFile: DecodeFile,
  ) {}

  /** True also if Git refuses to read the repository, so that a user who tries is given Git's reason. */
  async isPossibleIn(directory: string): Promise<boolean> {
    if (await findWorkbase(directory)) return false;
    return repositoryRoot(this.git(directory)).then(Boolean, () => true);
  }

  /**
   * The worktree that contains a directory, unless it is one of Agency's or the repository's main
   * worktree.
   */
  async at(directory: string): Promise<Worktree | undefined> {
    const workbase = await findWorkbase(directory);
    return workbase && itemLocationOf(workbase, directory)
      ? undefined
      : worktreeAt(this.git(directory));
  }

  /** The branches from which a worktree can start, each kind with the newest first. */
  async bases(directory: string): Promise<{ current?: string; others: string[] }> {
    const git = this.git(directory);
    const [current, { local, remote }] = await Promise.all([branchOf(git), listBranches(git)]);
    return { current, others: [...local.filter((name) => name !== current), ...remote] };
  }

  /** `announce` gets the folder and the branch before either is created. */
  async add(
    from: string,
    purpose: string,
    announce: (place: Place) => Promise<void>,
    options: WorktreeOptions = {},
  ): Promise<NewWorktree> {
    if (await findWorkbase(from)) {
      throw new Problem("In a workbase Agency makes the worktrees. Start one of its tasks.");
    }
    const git = this.git(from);
    const name = slugOf(options.branch?.replace(/^agency\//, "") || purpose) || "work";
    const worktree = await addWorktree(git, name, this.decodeFile, announce, options);
    this.changed.fire(worktree.folder);
    const discard = () => discardWorktree(git, worktree, { force: true, start: worktree.commit });
    const directory = await canonicalDirectory(join(worktree.folder, relative(worktree.top, from)));
    if (!directory) {
      await discard();
      throw new Problem(
        options.base
          ? `${options.base} does not have the folder ${from}. Choose another base.`
          : `${from} is not committed, so a worktree would lack it. Commit it first.`,
      );
    }
    return { directory, warnings: worktree.warnings, discard };
  }

  /** Deletes a worktree that was made from `from` and never used. A branch with commits stays. */
  async discard(from: string, place: Place): Promise<void> {
    const { folder } = place;
    if (!existsSync(folder)) return;
    await this.refuseIfInUse(folder);
    const { uncommitted, ignored } = await uncommittedWork(this.git(folder));
    const unused = uncommitted.length + ignored.length === 0;
    const how = { force: true, start: place.start };
    if (!unused || !(await discardWorktree(this.git(from), place, how))) {
      throw blocked(`${folder} has files of its own by now, so it stays. Look at them first.`);
    }
    this.changed.fire();
  }

  /** For whoever else adds or removes a worktree. */
  noteChange(): void {
    this.changed.fire();
  }

  async refuseIfInUse(folder: string): Promise<void> {
    this.setup.refuseIfRunningIn(folder);
    await refuseIfInUse(this.connection.requireBackend(), [folder], "that worktree");
  }
}
