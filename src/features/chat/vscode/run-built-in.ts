import { isWithin } from "../../../base/files/paths";
import { newWorkKey } from "../../../sessions/drafts/drafts";
import { cancelled } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { runCommand } from "../../../shell/commands/run-command";
import { activeTab } from "../../../shell/editor/columns";
import { folderPaths, pickFolder } from "../../../shell/editor/folders";
import type { PanelTarget } from "../../../shell/panels/open-panels";
import type { Shell } from "../../../shell/shell";
import { SessionButton } from "../../../shell/tree-row";
import type { RunBuiltIn } from "../built-ins";

const commandIds = {
  undo: "agency.undoTurn",
  redo: "agency.redoTurn",
  export: "agency.exportSession",
} as const;

export function builtInRunner(
  { store, drafts, sessionActions }: Pick<SessionServices, "store" | "drafts" | "sessionActions">,
  { panels }: Pick<Shell, "panels">,
): RunBuiltIn {
  /** A session's worktree or checkout belongs to that session's work, so new work does not start there. */
  async function folderFor(sessionId: string): Promise<string | undefined> {
    const directory = store.get(sessionId)?.session.directory ?? "";
    return folderPaths().find((folder) => isWithin(folder, directory)) ?? pickFolder();
  }
  return async (name, sessionId, carried, kept) => {
    function moveTo(target: PanelTarget, draftKey: string): Promise<void> {
      drafts.add(draftKey, carried);
      return panels.openWhileTyping(target, () => drafts.carryTyping(sessionId, draftKey, kept));
    }
    if (name === "new") {
      const directory = await folderFor(sessionId);
      if (directory === undefined) return cancelled;
      await moveTo({ directory }, newWorkKey({ directory }));
      return { status: "done" };
    }
    if (name === "fork") {
      const result = await sessionActions.fork(sessionId);
      if (result.status !== "done" || !result.sessionId) return result;
      await sessionActions.load(result.sessionId);
      await moveTo({ sessionId: result.sessionId }, result.sessionId);
      return result;
    }
    const [wasActive, tab] = [panels.isActive(sessionId), activeTab()];
    const result = await runCommand(commandIds[name], new SessionButton(sessionId));
    // A dialog does not give the keyboard back to a webview. It may also have opened a list of files.
    if (wasActive && panels.isActive(sessionId) && activeTab() === tab)
      panels.openComposer({ sessionId });
    // The command has shown its own message.
    return { status: result.status, sessionId: result.sessionId };
  };
}
