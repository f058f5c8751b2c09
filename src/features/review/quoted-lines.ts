// Where the lines that a comment quotes are, in a text that may have changed since.
import { truncateMiddle } from "../../platform/opencode/data/sizes";

interface QuotedLines {
  readonly line: number;
  readonly endLine: number;
  readonly quote: string;
  readonly around?: readonly string[];
}

/** Each place that has the quote: how far it is from the comment's, and the lines before and after it. */
function occurrences(text: string, { line, endLine, quote }: QuotedLines) {
  const lines = text.split(/\r?\n/);
  const count = endLine - line + 1;
  return lines.flatMap((first, index) => {
    const isMatch =
      `${quote}\n`.startsWith(`${first}\n`.slice(0, 100)) &&
      truncateMiddle(lines.slice(index, index + count).join("\n")) === quote;
    if (!isMatch) return [];
    const around = [-2, -1, count, count + 1].map((at) => lines[index + at]?.slice(0, 200) ?? "");
    return { shift: index + 1 - line, around };
  });
}

/** For a quote such as `}`, which the text has more than once: the lines that tell it from its twins. */
export function linesAround(text: string, quoted: QuotedLines): string[] | undefined {
  const all = occurrences(text, quoted);
  return all.length > 1 ? all.find(({ shift }) => shift === 0)?.around : undefined;
}

/** Of several occurrences, the one with the most of the same lines around it, and then the nearest. */
export function findQuote<T extends QuotedLines>(text: string, quoted: T): T | undefined {
  const { line, endLine, around } = quoted;
  if (line === 0) return quoted;
  const [best] = occurrences(text, quoted)
    .map((it) => ({ ...it, same: it.around.filter((near, at) => near === around?.[at]).length }))
    .filter(({ same }) => !around || same >= around.length / 2)
    .sort((a, b) => b.same - a.same || Math.abs(a.shift) - Math.abs(b.shift));
  return best && { ...quoted, line: line + best.shift, endLine: endLine + best.shift };
}
