import { join } from "node:path";
import type { SessionServices } from "../../sessions/services";
import type { WorkbaseServices } from "../workbase";
import type { WorktreeServices } from "../worktrees";
import { ActivityLog } from "./attribution/activity-log";
import { ActivityRecorder } from "./attribution/activity-recorder";
import { Attribution } from "./attribution/attribution";
import { recordStartupSaves, type Startup } from "./attribution/startup-saves";
import { Changes } from "./changes";
import { Comments } from "./comments";
import { DiffStats } from "./diff-stats";
import { Looks } from "./looks";
import { RevertedChanges } from "./reverted-changes";
import { Undo } from "./undo/undo";
import { ViewedFiles } from "./viewed-files";

type Options = Pick<
  SessionServices,
  | "store"
  | "connection"
  | "sessionActions"
  | "drafts"
  | "scope"
  | "goneWorktrees"
  | "git"
  | "storage"
  | "dataFolder"
  | "env"
  | "addRefresher"
  | "onError"
> &
  Pick<WorkbaseServices, "workbases"> &
  WorktreeServices;

export type ReviewServices = ReturnType<typeof createReviewServices>;

/** Builds the services that count, review and undo what sessions have changed. */
export function createReviewServices(options: Options) {
  const { store, sessionActions, scope, storage, git, worktrees, dataFolder, onError } = options;
  const activityLog = new ActivityLog(join(dataFolder, "file-times"));
  const activityRecorder = new ActivityRecorder(store, activityLog, git, onError);
  const reverted = new RevertedChanges(storage);
  const attribution = new Attribution(store, activityLog);
  const changes = new Changes({ ...options, attribution, reverted });
  const diffStats = new DiffStats(
    store,
    changes,
    options.goneWorktrees,
    reverted,
    (rootId) => options.connection.sync.read(rootId),
    storage,
    onError,
  );
  activityRecorder.onLateWrite((rootId) => diffStats.correct(rootId));
  worktrees.onChange((added) => diffStats.recheck(added));
  options.addRefresher(() => diffStats.recheck());
  return {
    activityRecorder,
    recordStartupSaves: (startup: Startup) =>
      recordStartupSaves({ store, activityLog, onError }, startup),
    changes,
    diffStats,
    looks: new Looks(storage),
    viewedFiles: new ViewedFiles(storage, git),
    comments: new Comments(storage, store, sessionActions, join(dataFolder, "locks")),
    undo: new Undo({
      ...options,
      changes,
      reverted,
      activityRecorder,
      inScope: (directory) => scope.includes(directory),
    }),
  };
}
