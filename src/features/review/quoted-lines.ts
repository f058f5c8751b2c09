// Where the lines that a comment quotes are, in a text that may have changed since.
import { truncateMiddle } from "../../platform/opencode/data/sizes";

interface QuotedLines {
  readonly line: number;
  readonly endLine: number;
  readonly quote: string;
  readonly landmarks?: readonly string[];
}

const linesAbove = 6;

/** Each place that has the quote: how far it is from the comment's, and the lines above it, nearest first. */
function occurrences(text: string, { line, endLine, quote }: QuotedLines) {
  const lines = text.split(/\r?\n/);
  return lines.flatMap((first, index) => {
    const isMatch =
      `${quote}\n`.startsWith(`${first}\n`.slice(0, 100)) &&
      truncateMiddle(lines.slice(index, index + endLine - line + 1).join("\n")) === quote;
    if (!isMatch) return [];
    const above = lines.slice(Math.max(0, index - linesAbove), index).reverse();
    return { shift: index + 1 - line, above: above.map((it) => it.trim().slice(0, 200)) };
  });
}

/**
 * For a quote that is blank, or that the text has more than once: the lines above it that are above no twin,
 * or else those that are closer to it than to any twin.
 */
export function landmarksOf(text: string, quoted: QuotedLines): string[] | undefined {
  const all = occurrences(text, quoted);
  const twins = all.filter(({ shift }) => shift !== 0);
  const own = all.find(({ shift }) => shift === 0)?.above;
  if (!own || (twins.length === 0 && quoted.quote.trim())) return undefined;
  const isFree = (line: string, within: number): boolean =>
    line !== "" && twins.every(({ above }) => !above.slice(0, within).includes(line));
  const unique = own.filter((line) => isFree(line, linesAbove));
  return unique.length > 0 ? unique : own.filter((line, gap) => isFree(line, gap + 1));
}

/**
 * Of several occurrences, the one that is closest below a landmark, or else the nearest to where it was.
 * A quote that needs landmarks and has none is found only where it was.
 */
export function findQuote<T extends QuotedLines>(text: string, quoted: T): T | undefined {
  const { line, endLine, landmarks } = quoted;
  if (line === 0) return quoted;
  const [best] = occurrences(text, quoted)
    .filter(({ shift }) => shift === 0 || landmarks?.length !== 0)
    .map(({ shift, above }) => ({
      shift,
      gap: landmarks?.length ? above.findIndex((it) => landmarks.includes(it)) : 0,
    }))
    .filter(({ gap }) => gap >= 0)
    .sort((a, b) => a.gap - b.gap || Math.abs(a.shift) - Math.abs(b.shift));
  return best && { ...quoted, line: line + best.shift, endLine: endLine + best.shift };
}
