import { join, relative } from "node:path";
import type { Git } from "../git/git";
import { looseWork, removeWorktree } from "../git/remove-worktree";
import { addWorktree, discardWorktree, topOf, worktreeAt, type Worktree } from "../git/worktrees";
import { findWorkbase, placeOf } from "../agency/workbase";
import type { Attachment, Service } from "../model/backend";
import { slugOf } from "../model/format";
import { Lanes } from "../model/lanes";
import { blocked, Problem, unlessMissing } from "../model/problem";
import { canonicalDirectory, isWithin } from "../process/paths";
import { relocate } from "./relocate";

/** A new worktree, for one launch. */
export interface Branching {
  /** The counterpart of the folder that it was made from. */
  readonly directory: string;
  /** An attached file of the original would lead the agent to edit the original. */
  relocate(attachment: Attachment): Attachment;
  /** For when the launch came to nothing. */
  discard(): Promise<void>;
}

/** Git worktrees for work outside Agency, which has its own. */
export class Worktrees {
  private readonly lanes = new Lanes();

  constructor(
    private readonly git: (folder: string) => Git,
    private readonly service: Service,
    private readonly onChange: () => void,
  ) {}

  async isPossibleIn(directory: string): Promise<boolean> {
    return !(await findWorkbase(directory)) && (await topOf(this.git(directory))) !== undefined;
  }

  /** The worktree that holds a directory, unless that is Agency's or the repository's main one. */
  async at(directory: string): Promise<Worktree | undefined> {
    const workbase = await findWorkbase(directory);
    return workbase && placeOf(workbase, directory) ? undefined : worktreeAt(this.git(directory));
  }

  async add(from: string, purpose: string): Promise<Branching> {
    if (await findWorkbase(from)) {
      throw new Problem("In a workbase Agency makes the worktrees. Start one of its tasks.");
    }
    const git = this.git(from);
    const name = slugOf(purpose) || "work";
    // In turn, so that two launches do not take one name.
    const worktree = await this.lanes.run("add", () => addWorktree(git, name));
    this.onChange();
    const discard = () => discardWorktree(git, worktree);
    const directory = await canonicalDirectory(join(worktree.folder, relative(worktree.top, from)));
    if (!directory) {
      await discard();
      throw new Problem(`${from} is not committed, so a worktree would lack it. Commit it first.`);
    }
    return {
      directory,
      discard,
      relocate: (attachment) => relocate(attachment, worktree.top, worktree.folder),
    };
  }

  looseWork({ folder }: Worktree): ReturnType<typeof looseWork> {
    return looseWork(this.git(folder));
  }

  /** Resolves to words for where everything now is. */
  async remove({ folder }: Worktree): Promise<string> {
    const backend = this.service.current();
    for (const id of await backend.running()) {
      const session = await unlessMissing(backend.session(id));
      if (session && isWithin(folder, session.directory)) {
        throw blocked("A session is still at work in that worktree. Stop it first.");
      }
    }
    const git = this.git(folder);
    const worktree = await worktreeAt(git);
    if (worktree?.folder !== folder) throw new Problem(`${folder} is not a worktree any more.`);
    const { branch, kept } = await removeWorktree(git, worktree);
    this.onChange();
    const ignored = kept ? ` Its ignored files are in ${kept}.` : "";
    return `The worktree is removed, and its work is on the branch ${branch}.${ignored}`;
  }
}
