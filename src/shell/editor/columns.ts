import * as vscode from "vscode";

export function activeTab(): vscode.Tab | undefined {
  return vscode.window.tabGroups.activeTabGroup.activeTab;
}

/** A column that does not cover the active panel. */
export function besidePanel(): vscode.ViewColumn {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  // Not `ViewColumn.Active`: the editor hears of a click in a panel late, and would then use the
  // panel's column.
  if (!(activeTabGroup.activeTab?.input instanceof vscode.TabInputWebview))
    return activeTabGroup.viewColumn;
  return all.find((group) => !group.isActive)?.viewColumn ?? vscode.ViewColumn.Beside;
}

/** For the multi-file diff, which always opens in the active group. */
export async function focusColumn(column: vscode.ViewColumn): Promise<void> {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  if (column === activeTabGroup.viewColumn) return;
  const ordinal = "First Second Third Fourth Fifth Sixth Seventh Eighth".split(" ")[column - 1];
  const command =
    all.length === 1 ? "newGroupRight" : ordinal ? `focus${ordinal}EditorGroup` : "focusNextGroup";
  await vscode.commands.executeCommand(`workbench.action.${command}`);
}
