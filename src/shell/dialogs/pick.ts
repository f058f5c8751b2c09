// These lists stay open when they lose the focus. A moment after one dialog closes, the editor gives the
// focus back to the chat, which would close the list that follows that dialog.
import * as vscode from "vscode";

type Rows<Row> = readonly Row[] | Promise<readonly Row[]>;
type Options = Omit<vscode.QuickPickOptions, "canPickMany" | "ignoreFocusOut">;

export async function pickOne<Row extends vscode.QuickPickItem>(
  rows: Rows<Row>,
  options: Options,
): Promise<Row | undefined> {
  return vscode.window.showQuickPick(rows, { ...options, ignoreFocusOut: true });
}

export async function pickSeveral<Row extends vscode.QuickPickItem>(
  rows: Rows<Row>,
  options: Options,
): Promise<Row[] | undefined> {
  return vscode.window.showQuickPick(rows, { ...options, canPickMany: true, ignoreFocusOut: true });
}
