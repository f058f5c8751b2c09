import * as vscode from "vscode";

/** The end of a save clears `isDirty` even if the text changed meanwhile. The tab stays right. */
export function isUnsaved({ isDirty, uri }: vscode.TextDocument): boolean {
  const holdsIt = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return isDirty || tabs.some((tab) => tab.isDirty && holdsIt(tab));
}
