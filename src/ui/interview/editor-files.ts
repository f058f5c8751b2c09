import { diffLines } from "diff";
import * as vscode from "vscode";
import type { Files } from "../../model/interview";
import { Problem } from "../../model/problem";
import { diskFiles } from "../../process/disk-files";
import { canonicalFile } from "../../process/paths";
import { isUnsaved } from "../unsaved";

const attempts = 5;

/** The editor's copy of a file, whichever path it was opened by. */
export async function documentOf(path: string): Promise<vscode.TextDocument | undefined> {
  const real = await canonicalFile(path);
  for (const document of vscode.workspace.textDocuments) {
    const { uri, isClosed } = document;
    if (uri.scheme === "file" && !isClosed && (await canonicalFile(uri.fsPath)) === real)
      return document;
  }
  return undefined;
}

/** Touches only the lines that differ, so that the cursor stays where the user is typing. */
function lineEdits(
  document: vscode.TextDocument,
  before: string,
  after: string,
): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  let offset = 0;
  for (const { value, added, removed } of diffLines(before, after)) {
    const start = document.positionAt(offset);
    if (!added) offset += value.length;
    if (added || removed)
      edit.replace(
        document.uri,
        new vscode.Range(start, document.positionAt(offset)),
        added ? value : "",
      );
  }
  return edit;
}

/** Goes through the editor where it holds the file. Unsaved changes count, and stay unsaved. */
export const editorFiles: Files = {
  ...diskFiles,

  async read(path) {
    const document = await documentOf(path);
    return document && isUnsaved(document) ? document.getText() : diskFiles.read(path);
  },

  async edit(path, change) {
    for (let attempt = 0; attempt < attempts; attempt++) {
      const document = await documentOf(path);
      if (!document) return diskFiles.edit(path, change);
      const { version } = document;
      const before = document.getText();
      // Asked before the disk is read, since a save may end during that read.
      const unsaved = isUnsaved(document);
      // A saved document that differs from the disk has not been reloaded yet.
      const outdated = !unsaved && before !== (await diskFiles.read(path))?.replace(/^\uFEFF/, "");
      if (document.version !== version) continue;
      if (outdated) return diskFiles.edit(path, change);
      const after = change(before);
      if (after === before) return;
      // The editor refuses an edit if a key was pressed since the text was read.
      if (!(await vscode.workspace.applyEdit(lineEdits(document, before, after)))) continue;
      if (!unsaved) await document.save();
      return;
    }
    throw new Problem(`${path} could not be changed. Check that it is not read-only.`);
  },
};
