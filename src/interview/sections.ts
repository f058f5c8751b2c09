import { createHash } from "node:crypto";
import { blockParser } from "./parsers";

export interface Section {
  readonly heading: string;
  /** The heading as it is written, with its line break. */
  readonly line: string;
  readonly body: string;
}

interface Fence {
  readonly info: string;
  readonly content: string;
  /** Its first line and the one after its last, counted from 0. */
  readonly lines: readonly [number, number];
}

/** The blocks that are not inside a list or a quote. */
function topBlocks(text: string) {
  return blockParser()
    .parse(text, {})
    .flatMap((token, index, all) =>
      token.level === 0 && token.map
        ? [{ token, lines: token.map, inline: all[index + 1]?.content ?? "" }]
        : [],
    );
}

/** Headings are the same whatever their case, spacing, emphasis, numbering or closing colon. */
export function keyOf(heading: string): string {
  const plain = heading
    .normalize("NFKC")
    .replace(/[*_`\p{Cf}]/gu, "")
    .trim();
  return plain
    .replace(/^#+\s+|^\d+[.)]\s+|\s*:$/g, "")
    .replace(/\s+/g, " ")
    .toLowerCase();
}

/** Tells whether a section has changed, apart from white space that editors add and remove. */
export function fingerprint(body: string): string {
  const text = body.replace(/[ \t]+$/gm, "").trim();
  return createHash("sha256").update(text).digest("base64url").slice(0, 12);
}

export function fencesOf(text: string): Fence[] {
  return topBlocks(text)
    .filter(({ token }) => token.type === "fence")
    .map(({ token, lines }) => ({ info: token.info.trim(), content: token.content, lines }));
}

/** The line, from 0, of a code fence or comment that never ends and so would swallow what is added. */
export function unclosedBlock(text: string): number | undefined {
  const last = topBlocks(`${text}\n\n## end\n`).at(-1);
  return last?.token.type === "heading_open" ? undefined : last?.lines[0];
}

/**
 * Cuts Markdown with LF line ends at its level-2 headings, and at any level-1 heading but the title.
 * Joined again, the pieces are the very same text.
 */
export function splitSections(
  text: string,
  { underlined = true } = {},
): { lead: string; sections: Section[] } {
  const lines = text.split(/(?<=\n)/);
  const headings = topBlocks(text)
    .filter(({ token }) => token.tag === "h1" || token.tag === "h2")
    .filter(({ token }) => underlined || token.markup.startsWith("#"))
    .filter(({ token }, index) => index > 0 || token.tag === "h2");
  const between = (from: number, to?: number): string => lines.slice(from, to).join("");
  return {
    lead: between(0, headings[0]?.lines[0]),
    sections: headings.map(({ inline, lines: [start, end] }, index) => ({
      heading: inline,
      line: between(start, end),
      body: between(end, headings[index + 1]?.lines[0]),
    })),
  };
}
