import * as vscode from "vscode";
import type { SessionServices } from "../../../sessions/services";
import { handlersOf } from "../../../shell/commands/command";
import { diskPathOf } from "../../../shell/editor/checkout-uri";
import type { Shell } from "../../../shell/shell";
import type { ReviewServices } from "../../review";
import type { WorktreeServices } from "../../worktrees";
import { createLandingServices } from "../services";
import { CheckOutput } from "./check-output";
import { commands } from "./commands";
import { watchMergeViews } from "./merge-views";

export function activate(
  shell: Shell,
  services: SessionServices & WorktreeServices & ReviewServices,
) {
  const own = createLandingServices(services);
  const { workStates } = own;
  const checkOutput = new CheckOutput(own);
  shell.sessionNotes.addSource(own.landingNotes);
  shell.deletionGuards.add(async ({ folders = [] }) => {
    await own.sessionWork.refuseIfLanding(folders);
    return { rescue: () => Promise.resolve() };
  });
  const context = { ...services, ...shell, ...own, checkOutput };
  return {
    ...own,
    handlers: handlersOf(commands, context),
    subscriptions: [
      checkOutput,
      watchMergeViews(context, services.onError),
      vscode.workspace.onDidSaveTextDocument(({ uri }) =>
        workStates.invalidateAt(diskPathOf(uri) ?? uri.fsPath),
      ),
      services.undo.onDidWrite(() => workStates.invalidate()),
      vscode.window.onDidEndTerminalShellExecution(() => workStates.invalidate()),
    ],
  };
}
