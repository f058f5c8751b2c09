import { isAbsolute, relative, resolve, sep } from "node:path";
import { isWithin } from "../../base/files/paths";
import { joinPresent, plural } from "../../base/format";
import { linesOf } from "../../base/lines";
import type { ToolPart } from "../../platform/opencode/data/message";
import { editsIn, fileOf, stringAt } from "../../platform/opencode/data/tool-call";
import { patchHeaders } from "../tool-effects";
import type { CallFile } from "./call-view";

/** A path as the user would write it: relative to the session's folder if it is inside that. */
export function shownPath(path: string, directory: string): string {
  if (!isAbsolute(directory)) return path;
  const absolute = resolve(directory, path);
  if (!isWithin(directory, absolute)) return path;
  return relative(directory, absolute).split(sep).join("/") || ".";
}

/** V1 miscounts the lines of a deleted file, so they are counted in the patch. */
export function formatLineCounts(patches: readonly string[]): string {
  const lines = patches.flatMap((patch) =>
    patch.slice(Math.max(0, patch.search(/^@@/m))).split("\n"),
  );
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return `+${count("+")} −${count("-")}`;
}

/** OpenCode does not say what a `write` replaced, so only a new file has a count of added lines. */
export function writtenLines({ input, metadata, output }: ToolPart): string {
  const lines = linesOf(stringAt(input, "content") ?? "").length;
  const isNew = metadata.exists === false || output?.startsWith("Created file");
  return isNew ? `new, +${lines}` : `replaced with ${plural(lines, "line")}`;
}

const patchActions: Record<string, string> = { Add: "new", Delete: "deleted" };

/** The files of an `edit` or a `patch` call, each with its own patch once the call has succeeded. */
export function editedFiles(tool: ToolPart, directory: string): CallFile[] {
  const only = fileOf(tool);
  const named: { path: string; action?: string }[] = only
    ? [{ path: shownPath(only, directory) }]
    : [];
  for (const header of patchHeaders(tool)) {
    const [, verb = "", name = ""] = /^\*\*\* (\w+) \w+: *(.+)$/.exec(header.trim()) ?? [];
    const path = shownPath(name, directory);
    const action = verb === "Move" ? `moved from ${named.pop()?.path}` : patchActions[verb];
    named.push({ path, action });
  }
  if (tool.status !== "completed") return named.map(({ path }) => ({ path }));
  const edits = editsIn(tool.metadata);
  return named.map(({ path, action }, index) => {
    const edit =
      edits.length === named.length
        ? edits[index]
        : edits.find(({ file }) => shownPath(file, directory) === path);
    const detail = joinPresent([action, edit && formatLineCounts([edit.patch])], ", ");
    return { path, detail, patch: edit?.patch };
  });
}
