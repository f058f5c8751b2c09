import { findWorkbase, placeOf } from "../agency/workbase";
import { worktreesOf } from "../git/worktrees";
import type { Environment } from "../process/environment";
import { canonicalDirectory, isWithin } from "../process/paths";

/** How long a list of worktrees answers for. One burst of questions then costs one call of Git. */
const worktreesFreshFor = 1000;

/** Which sessions a window shows: at or under its folders, in their worktrees, or in their unit. */
export class Scope {
  private own?: Promise<string[]>;
  private worktrees?: { at: number; folders: Promise<string[]> };

  constructor(
    private readonly folders: () => readonly string[],
    private readonly environment: () => Environment,
  ) {}

  async includes(directory: string): Promise<boolean> {
    const own = await (this.own ??= this.ownFolders());
    if (own.some((folder) => isWithin(folder, directory))) return true;
    // OpenCode takes a directory as typed, so another client's may go through a symlink.
    const real = (await canonicalDirectory(directory)) ?? directory;
    const holds = (folder: string): boolean => isWithin(folder, real);
    return own.some(holds) || (await this.worktreeFolders(own)).some(holds);
  }

  /** For when the window's folders have changed. */
  forget(): void {
    this.own = this.worktrees = undefined;
  }

  private ownFolders(): Promise<string[]> {
    return Promise.all(
      this.folders().map(async (folder) => {
        const real = (await canonicalDirectory(folder)) ?? folder;
        const workbase = await findWorkbase(real);
        return (workbase && placeOf(workbase, real)?.directory) ?? real;
      }),
    );
  }

  private worktreeFolders(own: readonly string[]): Promise<string[]> {
    if (!this.worktrees || Date.now() - this.worktrees.at > worktreesFreshFor) {
      const lists = Promise.all(own.map((folder) => worktreesOf(folder, this.environment())));
      this.worktrees = { at: Date.now(), folders: lists.then((each) => each.flat()) };
    }
    return this.worktrees.folders;
  }
}
