// Composition only: builds the shared services and the shell, and then registers each feature.
import * as vscode from "vscode";
import { register as registerChat } from "./features/chat/vscode/register";
import { register as registerCompare } from "./features/compare/vscode/register";
import { register as registerContext } from "./features/context/vscode/register";
import { register as registerContinuation } from "./features/continuation/vscode/register";
import { register as registerEpics } from "./features/epics/vscode/register";
import { register as registerHealth } from "./features/health/vscode/register";
import { register as registerInterview } from "./features/interview/vscode/register";
import { register as registerLanding } from "./features/landing/vscode/register";
import { register as registerLaunch } from "./features/launch/vscode/register";
import { register as registerLimits } from "./features/limits/vscode/register";
import { register as registerModels } from "./features/models/vscode/register";
import { register as registerNotifications } from "./features/notifications/vscode/register";
import { register as registerOverview } from "./features/overview/vscode/register";
import { register as registerPlanning } from "./features/planning/vscode/register";
import { register as registerPlugins } from "./features/plugins/vscode/register";
import { register as registerRequests } from "./features/requests/vscode/register";
import { register as registerReview } from "./features/review/vscode/register";
import { register as registerRewind } from "./features/rewind/vscode/register";
import { register as registerSessionActions } from "./features/session-actions/vscode/register";
import { register as registerSetup } from "./features/setup/vscode/register";
import { register as registerWorkbase } from "./features/workbase/vscode/register";
import { register as registerWorktrees } from "./features/worktrees/vscode/register";
import { createSessionServices } from "./sessions/services";
import { folderPaths } from "./shell/editor/folders";
import { createShell } from "./shell/shell";
import { watchWindow } from "./shell/watch-window";

let shutDown: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Agency", { log: true });
  const services = createSessionServices({
    env: process.env,
    storage: context.workspaceState,
    dataFolder: context.globalStorageUri.fsPath,
    secrets: context.secrets,
    media: context.asAbsolutePath("media"),
    folders: folderPaths,
    configuration: () => vscode.workspace.getConfiguration("agency"),
    isWorkspaceSetting(name) {
      const configuration = vscode.workspace.getConfiguration("agency");
      return configuration.get(name) !== configuration.inspect(name)?.globalValue;
    },
    decodeFile: (bytes, path) => vscode.workspace.decode(bytes, { uri: vscode.Uri.file(path) }),
    log: (message) => log.info(message),
  });
  shutDown = services.dispose;
  context.subscriptions.push(watchWindow(services), log);
  const shell = createShell(context, services, log);

  // A feature's `register` loads nothing. It returns a function that does, for the features that need it.
  const worktrees = registerWorktrees(shell, services);
  const workbase = registerWorkbase(shell, services);
  const launch = registerLaunch(shell, services, { workbase, worktrees });
  const epics = registerEpics(shell, services, { workbase, launch });
  const review = registerReview(shell, services, { workbase, worktrees });
  const landing = registerLanding(shell, services, { worktrees, review });
  registerCompare(shell, services, { worktrees, launch, review, landing });
  const interview = registerInterview(shell, services, { launch, review, workbase });
  registerPlanning(shell, services, { workbase, interview });
  registerRewind(shell, services, { review });
  registerRequests(shell, services);
  registerOverview(shell, services, { worktrees, workbase, epics, review, landing });
  registerLimits(shell, services);
  registerContext(shell, services);
  registerChat(shell, services);
  registerSessionActions(shell, services);
  registerNotifications(shell, services);
  registerContinuation(shell, services);
  registerPlugins(shell, services);
  registerModels(shell, services, { launch });
  registerHealth(shell, services);
  registerSetup(shell, services);

  void services.refresh();
}

/** The editor waits for this, so stored state is written before the window closes. */
export async function deactivate(): Promise<void> {
  await shutDown?.();
}
