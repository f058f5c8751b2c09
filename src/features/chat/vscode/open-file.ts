import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, isAbsolute, normalize, resolve, sep } from "node:path";
import * as vscode from "vscode";
import { Problem } from "../../../base/problem";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { besidePanel } from "../../../shell/editor/columns";
import { folderPaths } from "../../../shell/editor/folders";
import { mentionScopeOf } from "../../context";

/** Opens a path as an agent wrote it: relative to one of `bases`, or just the end of a path. */
export async function openFile(
  path: string,
  line: number | undefined,
  bases: string[],
): Promise<void> {
  const files = (await resolveFiles([path], bases)).get(path);
  if (!files) throw new Problem(`${path} was not found. It may have been moved or deleted.`);
  const file = files.length === 1 ? files[0] : await pickFile(path, files);
  if (!file) return;
  const row = Math.max(0, (line ?? 1) - 1);
  const selection = line === undefined ? undefined : new vscode.Range(row, 0, row, 0);
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(file), {
    selection,
    viewColumn: besidePanel(),
  });
}

async function pickFile(path: string, files: string[]): Promise<string | undefined> {
  const items = files.toSorted().map((file) => ({
    label: noIcons(vscode.workspace.asRelativePath(file)),
    file,
  }));
  const placeHolder = `Several files match ${path}. Choose the one to open.`;
  return (await pickOne(items, { placeHolder }))?.file;
}

/** The files that each path may mean. A path that names no file is left out. */
export async function resolveFiles(
  paths: readonly string[],
  bases: readonly string[],
): Promise<Map<string, string[]>> {
  // If the session's worktree lacks the file, do not open its namesake in the window's checkout.
  const scope = await mentionScopeOf(bases[0] ?? "", folderPaths());
  const known = bases.filter(Boolean);
  const folders = [...new Set([...known, ...(scope.root ? [scope.root] : folderPaths())])];
  const found = new Map<string, string[]>();
  await Promise.all(
    paths.map(async (path) => {
      const file = await fileAt(path, folders);
      if (file) found.set(path, [file]);
    }),
  );
  for (const base of known) {
    const endings = paths.filter((it) => !found.has(it) && !isAbsolute(it) && !/^~[\\/]/.test(it));
    const named = await filesNamed(endings, base);
    for (const path of endings) {
      const files = named.filter(
        (it) => it.endsWith(sep + normalize(path)) && !scope.isForeign(it),
      );
      if (files.length > 0) found.set(path, files);
    }
  }
  return found;
}

async function fileAt(path: string, folders: readonly string[]): Promise<string | undefined> {
  const expanded = path.replace(/^~(?=[\\/])/, homedir);
  for (const folder of folders) {
    const candidate = resolve(folder, expanded);
    if ((await stat(candidate).catch(() => undefined))?.isFile()) return candidate;
  }
  return undefined;
}

/** One search for all the files under `base` that may have the name of one of the paths. */
async function filesNamed(paths: readonly string[], base: string): Promise<string[]> {
  if (paths.length === 0) return [];
  const names = new Set(paths.map((path) => basename(path).replace(/[*?[\]{},\\ ]/g, "?")));
  const pattern = new vscode.RelativePattern(
    base,
    `{${[...names].map((it) => `**/${it}`).join()}}`,
  );
  const uris = await vscode.workspace.findFiles(pattern, "{**/node_modules/**,**/.git/**}", 5000);
  return uris.map(({ fsPath }) => fsPath);
}
