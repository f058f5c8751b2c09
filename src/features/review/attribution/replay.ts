// An editing tool's input says exactly what the tool changed. Replaying that input separates the
// tool's change from anything else that happened to the same file between two snapshots.
import { applyPatch, parsePatch, reversePatch } from "diff";
import { linesOf } from "../../../base/lines";
import type { ToolPart } from "../../../platform/opencode/data/message";
import { stringAt } from "../../../platform/opencode/data/tool-call";

/** One call's change to one file. */
export interface FileEdit {
  readonly tool: ToolPart;
  readonly patch?: string;
}

/** The texts before and after the tools' own change. See `replay` for the other two values. */
export type Replayed = { before: string; after: string } | "whole" | undefined;

const bom = "\uFEFF";

function replace(text: string, from: string, to: string, all: boolean): string | undefined {
  // The tool adapts the model's line ends to the file's.
  const adapt = (part: string): string =>
    text.includes("\r\n") ? part.replace(/\r?\n/g, "\r\n") : part;
  if (from === "") return text === "" ? to : undefined;
  const parts = text.split(adapt(from));
  return parts.length === 2 || (all && parts.length > 2) ? parts.join(adapt(to)) : undefined;
}

function apply(text: string, { tool, patch }: FileEdit, backwards: boolean): string | undefined {
  const { content, oldString, newString, replaceAll } = tool.input;
  if (typeof content === "string") {
    const keepsBom = text.startsWith(bom) && !content.startsWith(bom);
    return backwards ? undefined : keepsBom ? bom + content : content;
  }
  if (typeof oldString === "string" && typeof newString === "string") {
    const replaced = backwards
      ? replace(text, newString, oldString, false)
      : replace(text, oldString, newString, replaceAll === true);
    if (replaced !== undefined) return replaced;
  }
  try {
    const [parsed] = parsePatch(patch ?? "");
    const patched =
      parsed?.hunks.length && applyPatch(text, backwards ? reversePatch(parsed) : parsed);
    return typeof patched === "string" ? patched : undefined;
  } catch {
    return undefined;
  }
}

function applyAll(text: string, edits: readonly FileEdit[], backwards = false): string | undefined {
  let result: string | undefined = text;
  for (const edit of backwards ? edits.toReversed() : edits)
    result = result === undefined ? undefined : apply(result, edit, backwards);
  return result;
}

/** OpenCode runs the project's formatter after a tool has written, and Git may convert line ends. */
function unformatted(text: string): string {
  return text.replace(/[\s"'`,;()]/g, "");
}

/**
 * Whether the patches add and remove exactly the lines by which the texts differ. Indentation is
 * ignored, because OpenCode 1 drops it from its patches.
 */
function patchesExplainDifference(start: string, end: string, edits: readonly FileEdit[]): boolean {
  const balance = new Map<string, number>();
  const count = (line: string, by: number): void =>
    void balance.set(line.trim(), (balance.get(line.trim()) ?? 0) + by);
  for (const line of linesOf(start)) count(line, 1);
  for (const line of linesOf(end)) count(line, -1);
  for (const { patch = "" } of edits) {
    for (const line of linesOf(patch.slice(Math.max(0, patch.search(/^@@ /m)))))
      if (/^[+-]/.test(line)) count(line.slice(1), line.startsWith("+") ? 1 : -1);
  }
  return [...balance.values()].every((difference) => difference === 0);
}

/**
 * Returns `"whole"` if the edits explain the entire difference between the two texts, and
 * `undefined` if something else also changed the file and cannot be separated from the edits.
 */
export function replay(start: string, end: string, edits: readonly FileEdit[]): Replayed {
  const after = applyAll(start, edits);
  if (after === end) return "whole";
  // If the edits can be reversed in `end`, any other difference is someone else's, however slight.
  const before = applyAll(end, edits, true);
  const sameLines = (a: string, b: string) =>
    a.replaceAll("\r\n", "\n") === b.replaceAll("\r\n", "\n");
  if (before !== undefined && sameLines(before, start)) return "whole";
  if (after !== undefined && before !== undefined) return { before, after: end };
  if (after !== undefined && unformatted(after) === unformatted(end)) return "whole";
  if (patchesExplainDifference(start, end, edits)) return "whole";
  if (after !== undefined) return { before: start, after };
  return before === undefined ? undefined : { before, after: end };
}

/** Whether the call's input or result shows that the file existed before the call. */
export function reportsExistingFile({ tool }: FileEdit): boolean {
  if (tool.name === "edit") return stringAt(tool.input, "oldString") !== undefined;
  return (
    tool.metadata.exists === true || tool.output?.startsWith("Wrote file successfully:") === true
  );
}
