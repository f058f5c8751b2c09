import { existsSync } from "node:fs";
import { Emitter } from "../base/emitter";
import { joinPresent } from "../base/format";
import { Problem } from "../base/problem";
import type { GitIn } from "../platform/git/git";
import {
  findGoneWorktree,
  goneWorktreesOf,
  isCheckout,
  type GoneWorktree,
} from "../platform/git/gone-worktrees";
import type { OpenCodeConnection } from "../platform/opencode/data/backend";
import { forgetReloads, reloadReturned } from "./reload-returned";

export interface SessionPlace {
  readonly id: string;
  readonly directory: string;
}

/** A worktree that we did not make is compared with the main checkout. */
export const nameBase = (base = ""): string => base.replace("main-worktree/HEAD", "your checkout");

/** Says what became of a worktree, and where its work is. */
export function describeGone({ record, branch, kept, gitFolder }: GoneWorktree): string {
  const onBranch = branch && `on the branch ${branch}`;
  const inRef = record && `kept in Git, as ${record.ref}`;
  const fate = {
    cleaned: `The worktree was cleaned up. All its work is in ${nameBase(record?.base)}.`,
    discarded: `The worktree was discarded. Its work is ${inRef}.`,
    removed: `The worktree was removed. Its work is ${onBranch ?? inRef}.`,
    deleted: `The worktree's folder was deleted. Its commits are ${onBranch ?? "still in Git"}.`,
  }[record?.how ?? (gitFolder ? "deleted" : "removed")];
  return joinPresent([fate, kept && existsSync(kept) && `Its ignored files are in ${kept}.`], " ");
}

/** Knows which sessions' directories were in a worktree that is gone, and can be restored. */
export class GoneWorktrees {
  private readonly byDirectory = new Map<
    string,
    { gone: GoneWorktree; text: string } | undefined
  >();
  /** The lists that are being read. Twenty rows that are drawn together share one read. */
  private reads = new Map<string, Promise<GoneWorktree[]>>();
  private readonly guards: ((session: SessionPlace) => Promise<void>)[] = [];
  private readonly reloads = new Map<string, Promise<void>>();
  private readonly changed = new Emitter<[directory: string]>();

  readonly onChange = this.changed.event;

  constructor(
    private readonly git: GitIn,
    private readonly folders: () => readonly string[],
    private readonly connection: OpenCodeConnection,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Answers from memory. `onChange` fires if the answer turns out to be another. */
  known(directory: string): GoneWorktree | undefined {
    if (!this.byDirectory.has(directory)) {
      this.byDirectory.set(directory, undefined);
      this.look(directory).catch(this.onError);
    }
    return this.byDirectory.get(directory)?.gone;
  }

  find(directory: string): Promise<GoneWorktree | undefined> {
    this.reads = new Map();
    return this.look(directory);
  }

  /** For a holder of the worktrees' lock, which `find` waits for if the worktree has come back. */
  peek(directory: string): Promise<GoneWorktree | undefined> {
    return findGoneWorktree(directory, this.folders(), (it) => goneWorktreesOf(this.git(it)));
  }

  /** For when a worktree may have gone or come back. */
  async recheck(): Promise<void> {
    this.reads = new Map();
    await Promise.all([...this.byDirectory.keys()].map((it) => this.look(it).catch(this.onError)));
  }

  /** `guard` throws if the worktree is there, but not with all its files. */
  addGuard(guard: (session: SessionPlace) => Promise<void>): void {
    this.guards.push(guard);
  }

  /** For anything that needs the session's files. */
  async requireFiles(session: SessionPlace): Promise<void> {
    await this.refuseIfGone(session);
    for (const guard of this.guards) await guard(session);
  }

  async refuseIfGone({ id, directory }: SessionPlace): Promise<void> {
    const gone = await this.find(directory);
    if (!gone) return;
    throw needsRestoring(id, `${describeGone(gone)} Restore the worktree to go on.`);
  }

  private async look(directory: string): Promise<GoneWorktree | undefined> {
    const { reads } = this;
    const gone = await findGoneWorktree(directory, this.folders(), (checkout) => {
      const read =
        reads.get(checkout) ??
        goneWorktreesOf(this.git(checkout)).finally(() => reads.delete(checkout));
      reads.set(checkout, read);
      return read;
    });
    // The worktree may have come back while Git was asked.
    const current = gone && isCheckout(gone.folder) ? undefined : gone;
    const before = this.byDirectory.get(directory);
    const now = current && { gone: current, text: describeGone(current) };
    this.byDirectory.set(directory, now);
    if (now && !before) await forgetReloads(now.gone).catch(this.onError);
    if (before && !now)
      this.reloads.set(directory, this.reload(before.gone, directory).catch(this.onError));
    await this.reloads.get(directory);
    if (before?.text !== now?.text) this.changed.fire(directory);
    return current;
  }

  private async reload(returned: GoneWorktree, directory: string): Promise<void> {
    await reloadReturned(this.connection.requireBackend(), returned, directory);
  }
}

/** A refusal that offers Restore Worktree, and passes once the worktree is back. */
export function needsRestoring(sessionId: string, message: string): Problem {
  return new Problem(message, {
    blocked: true,
    remedy: "restore-worktree",
    passing: "worktree",
    sessionId,
  });
}
