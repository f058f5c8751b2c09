import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { isWithin } from "../../base/files/paths";
import { blocked } from "../../base/problem";
import { diskPathOf } from "./checkout-uri";

/** The tabs in which a document can be edited. */
export function tabsOf({ uri }: vscode.TextDocument): vscode.Tab[] {
  const holdsIt = ({ input }: vscode.Tab): boolean =>
    (input instanceof vscode.TabInputText && input.uri.toString() === uri.toString()) ||
    (input instanceof vscode.TabInputTextDiff && input.modified.toString() === uri.toString());
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(holdsIt);
}

/**
 * The end of a save clears the document's `isDirty` even if the text changed meanwhile, but not the
 * tab's.
 */
export function isUnsaved(document: vscode.TextDocument): boolean {
  return document.isDirty || tabsOf(document).some((tab) => tab.isDirty);
}

const pathOf = ({ uri, fileName }: vscode.TextDocument): string => diskPathOf(uri) ?? fileName;

/** For a command that is about to delete these folders. */
export function refuseIfUnsaved(folders: readonly string[]): void {
  const unsaved = vscode.workspace.textDocuments.find(
    (document) =>
      document.uri.scheme !== "untitled" &&
      isUnsaved(document) &&
      folders.some((folder) => isWithin(folder, pathOf(document))),
  );
  if (!unsaved) return;
  // A notification shows only its first words.
  const path = pathOf(unsaved);
  throw blocked(
    `${basename(path)} has unsaved changes. Save or close it first. It is in ${dirname(path)}.`,
  );
}
