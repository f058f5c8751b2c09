import { existsSync } from "node:fs";
import { join } from "node:path";
import { canonicalDirectory, isWithin } from "../../base/files/paths";
import { findWorkbase, itemLocationOf } from "../../platform/agency/workbase";
import type { GitIn } from "../../platform/git/git";
import { recordsOf } from "../../platform/git/gone-worktrees";
import { worktreesOf } from "../../platform/git/worktrees";

/** How long a list of worktrees is reused, so that a burst of lookups costs one call of Git. */
const worktreesFreshFor = 1000;

/** One of the window's folders, widened to the Agency item that encloses it. */
interface ScopeRoot {
  readonly folder: string;
  readonly workbase?: string;
}

/**
 * Decides which sessions a window shows: those at or under its folders, in their worktrees, or in their
 * Agency unit. Sessions elsewhere in the same workbases are included too, but only for the Workbase
 * view.
 */
export class Scope {
  private reading?: Promise<ScopeRoot[]>;
  private roots: readonly ScopeRoot[] = [];
  private worktrees?: { at: number; folders: Promise<string[]> };

  constructor(
    private readonly folders: () => readonly string[],
    private readonly git: GitIn,
  ) {}

  async includes(directory: string): Promise<boolean> {
    const roots = (this.roots = await (this.reading ??= this.readRoots()));
    const known = roots.map(({ folder, workbase }) => workbase ?? folder);
    if (known.some((folder) => isWithin(folder, directory))) return true;
    // OpenCode keeps a directory as typed, so another client's directory may go through a symlink.
    const real = (await canonicalDirectory(directory)) ?? directory;
    const contains = (folder: string): boolean => isWithin(folder, real);
    return known.some(contains) || (await this.worktreeFolders(roots)).some(contains);
  }

  /**
   * Whether a directory is included only because it is in the same workbase as one of the window's
   * folders.
   */
  isNeighbour(directory: string): boolean {
    return (
      this.roots.some(({ workbase }) => workbase && isWithin(workbase, directory)) &&
      !this.roots.some(({ folder }) => isWithin(folder, directory))
    );
  }

  /** For when the window's folders, or their worktrees, have changed. */
  forget(): void {
    this.reading = this.worktrees = undefined;
  }

  private readRoots(): Promise<ScopeRoot[]> {
    return Promise.all(
      this.folders().map(async (folder) => {
        const real = (await canonicalDirectory(folder)) ?? folder;
        const workbase = await findWorkbase(real);
        const place = workbase && itemLocationOf(workbase, real);
        return { folder: place?.directory ?? real, workbase: workbase?.root };
      }),
    );
  }

  private worktreeFolders(roots: readonly ScopeRoot[]): Promise<string[]> {
    if (!this.worktrees || performance.now() - this.worktrees.at > worktreesFreshFor) {
      const lists = Promise.all(roots.map(({ folder }) => this.worktreesAt(folder)));
      this.worktrees = { at: performance.now(), folders: lists.then((each) => each.flat()) };
    }
    return this.worktrees.folders;
  }

  /** A worktree that is gone still counts in its main checkout, so that it can be restored. */
  private async worktreesAt(folder: string): Promise<string[]> {
    const git = this.git(folder);
    const isMain = existsSync(join(folder, ".git", "HEAD"));
    const [present, gone] = await Promise.all([worktreesOf(git), isMain ? recordsOf(git) : []]);
    return [...present, ...gone.map((it) => it.folder)];
  }
}
