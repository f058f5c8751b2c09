import * as vscode from "vscode";
import { isWithin } from "../../../base/files/paths";
import type { LandingServices } from "../services";

/**
 * Notes a merge view that the user opens from the editor's own buttons, so that the markers which it
 * removes do not count as resolved. The type of such a tab is unpublished, so it is known by its `result`.
 */
export function watchMergeViews(
  { workStates, workRecords }: Pick<LandingServices, "workStates" | "workRecords">,
  onError: (error: unknown) => void,
): vscode.Disposable {
  return vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => {
    for (const { input } of [...opened, ...changed]) {
      const file = input instanceof Object && "result" in input && input.result;
      if (!(file instanceof vscode.Uri)) continue;
      for (const [directory, { top, record }] of workStates.entries())
        if (top && record.conflicted && !record.inMergeView && isWithin(top, file.fsPath))
          workRecords.update(directory, { inMergeView: true }).catch(onError);
    }
  });
}
