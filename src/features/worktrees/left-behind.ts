import { isWithin } from "../../base/files/paths";
import { joinPresent } from "../../base/format";
import type { SessionServices } from "../../sessions/services";
import type { Worktrees } from "./worktrees";

type Options = Pick<SessionServices, "store" | "folders"> & { readonly worktrees: Worktrees };

/** The commands reach a worktree only through a session, so deleting its last one needs a warning. */
export async function warnOfWorktreeLeft(
  { store, folders, worktrees }: Options,
  sessionIds: readonly string[],
): Promise<string | undefined> {
  const roots = store.roots().map(({ session }) => session);
  const deleted = roots.find(({ id }) => sessionIds.includes(id));
  // A repository that Git refuses to read is no reason to keep a session.
  const worktree = deleted && (await worktrees.at(deleted.directory).catch(() => undefined));
  if (!worktree) return undefined;
  const inUse = [...folders(), ...roots.filter((it) => it !== deleted).map((it) => it.directory)];
  if (inUse.some((directory) => isWithin(worktree.folder, directory))) return undefined;
  const { folder, branch } = worktree;
  const kept = joinPresent([`the worktree ${folder}`, branch && `the branch ${branch}`], " and ");
  return `This leaves ${kept} with no session, and so with no row in any view. To land or discard that work here, cancel and do so first.`;
}
