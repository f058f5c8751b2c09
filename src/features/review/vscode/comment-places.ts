// Where a review comment belongs in the editor: in which document, and at which lines.
import * as vscode from "vscode";
import { truncateMiddle } from "../../../platform/opencode/data/sizes";
import type { Comment } from "../comments";
import { landmarksOf } from "../quoted-lines";
import type { OpenedReviews, ReviewFile } from "./opened-reviews";

/** A review that is opened again may show the file as another document, such as a later snapshot. */
export function addressOf(opened: OpenedReviews, { uri, sessionId, path, old }: Comment): string {
  if (opened.list().some((it) => it.sessionId === sessionId && it.uris.includes(uri))) return uri;
  return fileOf(opened, sessionId, path)?.[old ? "before" : "after"] ?? uri;
}

export function fileOf(
  opened: OpenedReviews,
  sessionId: string,
  path: string,
): ReviewFile | undefined {
  const files = opened.list().flatMap((it) => (it.sessionId === sessionId && it.files) || []);
  return files.find((it) => it.path === path) ?? files.find((it) => it.oldPath === path);
}

/** It ends with the line's text, or else the thread would split a line that is wrapped. */
export function rangeOf({ line, endLine, quote }: Comment): vscode.Range {
  const end = quote.length - quote.lastIndexOf("\n") - 1;
  return new vscode.Range(Math.max(0, line - 1), 0, Math.max(0, endLine - 1), end);
}

export async function placeIn(uri: vscode.Uri, range: vscode.Range | undefined) {
  if (!range) return { line: 0, endLine: 0, quote: "" };
  const document = await vscode.workspace.openTextDocument(uri);
  const lines = new vscode.Range(range.start.line, 0, range.end.line, Number.MAX_SAFE_INTEGER);
  const quote = truncateMiddle(document.getText(lines).replaceAll("\r\n", "\n"));
  const place = { line: range.start.line + 1, endLine: range.end.line + 1, quote };
  return { ...place, landmarks: landmarksOf(document.getText(), place) };
}
