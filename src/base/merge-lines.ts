import { diffArrays } from "diff";
import { linesOf } from "./lines";

/** The base's lines from `start` up to `end` are replaced by `lines`. */
interface Hunk {
  readonly start: number;
  end: number;
  readonly lines: string[];
}

/** Texts that differ in more lines than this are not merged, since the cost is quadratic in that number. */
const mostChangedLines = 4000;

function hunksOf(base: string[], changed: string[]): Hunk[] | undefined {
  const parts = diffArrays(base, changed, { maxEditLength: mostChangedLines });
  if (!parts) return undefined;
  const hunks: Hunk[] = [];
  let position = 0;
  let open: Hunk | undefined;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) hunks.push((open = { start: position, end: position, lines: [] }));
    if (added) open?.lines.push(...value);
    else position += value.length;
    if (open) open.end = position;
  }
  return hunks;
}

/**
 * Makes both sets of changes to `base`, or gives `undefined` if they touch the same lines. Git's own
 * merge also refuses changes to neighbouring lines, such as a line added below the agent's last one.
 */
export function mergeLines(base: string, ours: string, theirs: string): string | undefined {
  const lines = linesOf(base);
  const [mine, others] = [hunksOf(lines, linesOf(ours)), hunksOf(lines, linesOf(theirs))];
  if (!mine || !others) return undefined;
  const pieces: string[] = [];
  let previous: Hunk | undefined;
  for (const hunk of [...mine, ...others].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (previous?.start === hunk.start && previous.end === hunk.end) {
      if (previous.lines.join("") === hunk.lines.join("")) continue;
      return undefined;
    }
    if (previous && hunk.start < previous.end) return undefined;
    pieces.push(lines.slice(previous?.end ?? 0, hunk.start).join(""), hunk.lines.join(""));
    previous = hunk;
  }
  pieces.push(lines.slice(previous?.end ?? 0).join(""));
  // A last line with no line end may now have lines after it.
  const end = ours.includes("\r\n") ? "\r\n" : "\n";
  return pieces
    .filter(Boolean)
    .map((piece, index, all) => (piece.endsWith("\n") || !all[index + 1] ? piece : piece + end))
    .join("");
}
