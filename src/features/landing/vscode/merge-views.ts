import * as vscode from "vscode";
import { isWithin } from "../../../base/files/paths";
import { oneLine } from "../../../base/format";
import { distinctTitle } from "../../../sessions/candidates";
import { isLive } from "../../../sessions/cards/card";
import { runCommand } from "../../../shell/commands/run-command";
import { notify } from "../../../shell/dialogs/report";
import { SessionButton } from "../../../shell/tree-row";
import { describeDropped } from "../base-merge";
import type { Context } from "./context";

/** After Complete Merge the editor shows Source Control, which suggests a commit as the next step. */
function offerLanding({ summaries, panels, workStates }: Context, directory: string): void {
  const { conflicts, dropped, outgoing, checkout } = workStates.of(directory) ?? {};
  const here = summaries.list().filter((summary) => summary.directory === directory);
  const [summary] = here;
  if (!summary || !outgoing || conflicts?.length || checkout?.owner !== "git") return;
  // A session's panel has the same button.
  if (here.some(({ id, state }) => isLive(state) || panels.visible().includes(id))) return;
  const name = `“${oneLine(distinctTitle(summary), 50)}”`;
  if (dropped?.length)
    return notify("warning", `${describeDropped(dropped)} Correct that before ${name} lands.`, {
      "Open Session": () => panels.open({ sessionId: summary.id }),
    });
  notify("info", `The conflicts of ${name} are resolved. It can land without a commit from you.`, {
    "Land…": () => runCommand("agency.land", new SessionButton(summary.id)),
  });
}

/**
 * Notes a merge view that the user opens from the editor's own buttons, so that the markers which it
 * removes do not count as resolved. The type of such a tab is unpublished, so it is known by its `result`.
 */
export function watchMergeViews(
  context: Context,
  onError: (error: unknown) => void,
): vscode.Disposable {
  const { workStates, workRecords } = context;
  /** The directories whose conflicts the user is resolving in this window. */
  const resolving = new Set<string>();
  return vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => {
      for (const { input } of [...opened, ...changed]) {
        const file = input instanceof Object && "result" in input && input.result;
        if (!(file instanceof vscode.Uri)) continue;
        for (const [directory, { top, record, unresolved }] of workStates.entries()) {
          if (!top || !record.conflicted || !isWithin(top, file.fsPath)) continue;
          if (unresolved?.length) resolving.add(directory);
          if (!record.inMergeView)
            workRecords.update(directory, { inMergeView: true }).catch(onError);
        }
      }
    }),
    workStates.onDidRead((directory) => {
      if (workStates.of(directory)?.unresolved?.length === 0 && resolving.delete(directory))
        offerLanding(context, directory);
    }),
  );
}
