import { join, relative } from "node:path";
import { isWithin, realPath } from "../../../base/files/paths";
import { blocked } from "../../../base/problem";
import type { GitIn } from "../../../platform/git/git";
import type { OpenCodeConnection } from "../../../platform/opencode/data/backend";
import type { Store } from "../../../sessions/store/store";
import type { Branch, Changes } from "../changes";
import { planFiles, type UnsavedTexts } from "./file-plan";
import { spareMergedChanges } from "./merged-changes";
import { transitionsToCommit, transitionsWithout, type RevertTarget } from "./revert";
import { noLocalSnapshots, refuseIfRunning } from "./refusals";
import { nothingSkipped, type UndoPlan } from "./undo-plan";

interface Options {
  readonly store: Store;
  readonly connection: OpenCodeConnection;
  readonly changes: Changes;
  readonly git: GitIn;
}

/** What reverting one file would do: to its base in a checkout, and elsewhere by the session's change. */
export async function planRevert(
  options: Options,
  target: RevertTarget,
  unsaved: UnsavedTexts,
): Promise<UndoPlan> {
  const { sessionId = "", paths, checkout } = target;
  const { root, since, changes, transitions, ...skipped } = await (checkout
    ? revertToBase(options, target, checkout, unsaved)
    : revertOfSession(options, sessionId, target));
  const revert = { name: relative(checkout?.folder ?? root, paths[0]), stands: true, changes };
  const { files, obstructed } = await planFiles(transitions, unsaved);
  return {
    ...skipped,
    files: checkout ? files : await spareMergedChanges(options.git(root), files, since),
    obstructed,
    operation: {
      action: "revert",
      sessionId,
      directory: root,
      root,
      turn: "",
      prompt: "",
      revert,
    },
    changesConversation: false,
    overwrittenByOpenCode: [],
    emptyRepositories: [],
    since,
    target,
  };
}

/** Needs only Git, so it also works while OpenCode is stopped. */
async function revertToBase(
  options: Options,
  { sessionId, paths }: RevertTarget,
  checkout: Branch,
  unsaved: UnsavedTexts,
) {
  const { store, connection, changes, git } = options;
  const root = realPath(checkout.folder);
  const real = paths.map((path) => join(root, relative(checkout.folder, path)));
  for (const { session } of store.health.state === "connected" ? store.roots() : []) {
    if (session.id === sessionId || isWithin(root, session.directory))
      await refuseIfRunning(connection.requireBackend(), store, session);
  }
  const base = await changes.baseOf(checkout);
  const transitions = await transitionsToCommit(git(root), base, real, unsaved);
  return { ...nothingSkipped, root, since: 0, changes: [], transitions };
}

async function revertOfSession(options: Options, sessionId: string, { paths, turn }: RevertTarget) {
  const { connection, changes } = options;
  const backend = await connection.connectIfRunning();
  await connection.track(sessionId);
  const session = await backend.session(sessionId);
  await refuseIfRunning(backend, options.store, session);
  const span = turn ? { sessionId, from: turn, to: turn } : await changes.wholeSpan(session);
  if (!span) throw blocked("The session has no turn whose change could be reverted.");
  const attributed = await changes.attribute(span);
  if (!attributed) throw await noLocalSnapshots(changes, session);
  const { snapshots, steps } = attributed;
  const since = steps[0]?.from ?? Date.now();
  return { ...(await transitionsWithout(attributed, paths)), root: snapshots.root, since };
}
