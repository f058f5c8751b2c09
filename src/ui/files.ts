import { stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as vscode from "vscode";
import type { Attachment } from "../model/backend";
import { Problem } from "../model/problem";
import { isWithin } from "../process/paths";
import { besidePanel } from "./columns";
import { folderPaths } from "./folders";

const suggestions = 20;

/** Matches the text as it is, in either case. */
function literalGlob(text: string): string {
  return text.replace(/[a-z]|[*?[\]{}]/gi, (character) =>
    /[a-z]/i.test(character) ? `[${character.toLowerCase()}${character.toUpperCase()}]` : "?",
  );
}

/** The files whose path holds the query, those in `directory` and those named like it first. */
export async function findFiles(query: string, directory: string): Promise<Attachment[]> {
  const text = literalGlob(query);
  const pattern = `{**/*${text}*,**/*${text}*/**}`;
  const skip = "{**/node_modules/**,**/.git/**}";
  const found = await vscode.workspace.findFiles(query ? pattern : "**/*", skip, 500);
  const rank = ({ fsPath }: vscode.Uri): number =>
    (isWithin(directory, fsPath) ? 0 : 2000) +
    (basename(fsPath).toLowerCase().includes(query.toLowerCase()) ? 0 : 1000) +
    fsPath.length;
  return found
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, suggestions)
    .map((uri) => ({
      name: vscode.workspace.asRelativePath(uri),
      uri: pathToFileURL(uri.fsPath).href,
    }));
}

/** Opens a path as an agent wrote it: relative to one of `bases`, or just the end of a path. */
export async function openFile(
  path: string,
  line: number | undefined,
  bases: string[],
): Promise<void> {
  const uri = await resolveFile(path, bases);
  if (!uri) throw new Problem(`${path} was not found. It may have been moved or deleted.`);
  const row = Math.max(0, (line ?? 1) - 1);
  const selection = line === undefined ? undefined : new vscode.Range(row, 0, row, 0);
  await vscode.commands.executeCommand("vscode.open", uri, {
    selection,
    viewColumn: besidePanel(),
  });
}

async function resolveFile(path: string, bases: string[]): Promise<vscode.Uri | undefined> {
  for (const base of [...bases, ...folderPaths()]) {
    const candidate = resolve(base, path);
    if ((await stat(candidate).catch(() => undefined))?.isFile()) return vscode.Uri.file(candidate);
  }
  for (const base of bases) {
    const pattern = new vscode.RelativePattern(base, `**/${literalGlob(path)}`);
    const matches = await vscode.workspace.findFiles(pattern, "**/node_modules/**", 2);
    if (matches.length === 1) return matches[0];
  }
  return undefined;
}
