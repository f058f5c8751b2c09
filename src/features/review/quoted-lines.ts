// Where the lines that a comment quotes are, in a text that may have changed since.
import { truncateMiddle } from "../../platform/opencode/data/sizes";

interface QuotedLines {
  readonly line: number;
  readonly endLine: number;
  readonly quote: string;
}

/** The nearest occurrence of the quote, if the text has one. A blank quote would be found anywhere, so it stays. */
export function findQuote<T extends QuotedLines>(text: string, quoted: T): T | undefined {
  const { line, endLine, quote } = quoted;
  if (!quote.trim()) return quoted;
  const lines = text.split(/\r?\n/);
  const count = endLine - line + 1;
  const [shift] = lines
    .flatMap((first, index) =>
      `${quote}\n`.startsWith(`${first}\n`.slice(0, 100)) &&
      truncateMiddle(lines.slice(index, index + count).join("\n")) === quote
        ? index + 1 - line
        : [],
    )
    .sort((a, b) => Math.abs(a) - Math.abs(b));
  return shift === undefined
    ? undefined
    : { ...quoted, line: line + shift, endLine: endLine + shift };
}
