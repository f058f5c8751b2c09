import type { SessionServices } from "../../sessions/services";
import { warnOfWorktreeLeft } from "./left-behind";
import { ProjectCommands } from "./project-commands";
import { Removals } from "./removals";
import { WorktreeSetup } from "./setup";
import { Worktrees } from "./worktrees";

type Options = Pick<
  SessionServices,
  | "store"
  | "addRefresher"
  | "git"
  | "connection"
  | "scope"
  | "goneWorktrees"
  | "decodeFile"
  | "dataFolder"
  | "folders"
  | "settings"
  | "isWorkspaceSetting"
  | "storage"
  | "env"
  | "shuttingDown"
>;

export type WorktreeServices = ReturnType<typeof createWorktreeServices>;

export function createWorktreeServices(options: Options) {
  const { git, connection, scope } = options;
  const projectCommands = new ProjectCommands(options);
  const worktreeSetup = new WorktreeSetup(projectCommands, options.env);
  const worktrees = new Worktrees(git, connection, worktreeSetup, options.decodeFile);
  worktrees.onChange(() => scope.forget());

  const removals = new Removals({ ...options, worktrees, worktreeSetup });

  return {
    projectCommands,
    worktrees,
    worktreeSetup,
    removals,
    warnOfWorktreeLeft: (sessionIds: readonly string[]) =>
      warnOfWorktreeLeft({ ...options, worktrees }, sessionIds),
  };
}
