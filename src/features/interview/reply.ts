// Parses the agent's reply in a round. No text is dropped: it all becomes a section, a question or
// the note to the user. Models often stray from the format in rules.ts, so reading/ is lenient:
//
// 1. find-block.ts finds the JSON block, and block.ts parses it. If there is no block,
// prose-questions.ts looks for a list of questions.
// 2. passages.ts splits the rest at `<spec>` tags and code fences.
// 3. headings.ts splits each passage into sections.
// 4. closing-remarks.ts takes remarks to the user off the end of the last section.
import type { RoundQuestion } from "./interview-data";
import { readBlock, roundBlock, type RoundBlock } from "./reading/block";
import { repeatsQuestions, splitClosingRemarks } from "./reading/closing-remarks";
import { findBlock } from "./reading/find-block";
import { splitAtHeadings, type HeadedText } from "./reading/headings";
import { isUnclosed } from "./reading/loose-json";
import { blockMarker, passagesOf, type Passage } from "./reading/passages";
import { proseQuestions } from "./reading/prose-questions";
import { blockLanguage, exampleHeading } from "./rules";
import { headingKey, sameText, unclosedBlock } from "./sections";
import type { Spec } from "./spec";

export interface ReplySection {
  readonly heading: string;
  /** The level-1 heading above it. */
  readonly parent?: string;
  /** Absent for a section that is to be removed. */
  readonly text?: string;
  /** The text may not be meant for the spec, so it becomes a proposal and is not written. */
  readonly doubtful?: boolean;
}

export interface RoundReply {
  /** What the agent says to the user, outside the sections. */
  readonly note: string;
  readonly sections: readonly ReplySection[];
  readonly questions: readonly RoundQuestion[];
  /**
   * Why the reply does not complete the round, worded for both the user and the agent. The other
   * fields still have whatever could be read.
   */
  readonly fault?: string;
}

export interface ReplyContext {
  readonly spec?: Pick<Spec, "sections" | "content">;
  /** The round asks for no questions, so sections alone complete it. */
  readonly finish?: boolean;
  /** The section that the user commented on. */
  readonly about?: string;
}

const unchanged =
  /^[\s*_([]*(?:unchanged|no changes?|same as before|as before|\.{3}|…)?[\s*_)\].]*$/i;
/**
 * What local models leak around a message: their end token, and their reasoning. The reasoning may
 * lack its opening `<think>`, which was then part of the prompt.
 */
const leaked =
  /^\s*<think(?:ing)?>.*?<\/think(?:ing)?>|^(?!.*<think).*?\n<\/think>(?=\n)|(?:<\|\w+\|>|<end_of_turn>)\s*$/gs;
/** After its block, a weak model may go on to repeat the message that it was sent. */
const echo = new RegExp(`(?<=${blockMarker}\\s*)^(?=Attached file: )`, "m");
const roundHeading = /^round \d+$/;

/** A model's message, with plain line ends and without what it has leaked. */
export function withoutLeaks(message: string): string {
  return message.replace(/\r\n?/g, "\n").replace(leaked, "");
}

/** Whether the message has a block or spec tags, and so is meant as a round's reply. */
export function looksLikeReply(message: string, round: number): boolean {
  return (
    /^<spec>/im.test(message) ||
    findBlock(message.split(/\r\n?|\n/), roundBlock(round)) !== undefined
  );
}

/**
 * Takes the JSON block out of the messages. The last block counts, joined with any blocks directly
 * above it. An earlier labelled block is a draft, and goes into the note.
 */
function extractBlock(messages: readonly string[], round: number) {
  const drafts: string[] = [];
  let source: string | undefined;
  const texts = messages.toReversed().map((message) => {
    const lines = message.split("\n");
    for (
      let found = findBlock(lines, roundBlock(round));
      found;
      found = findBlock(lines, roundBlock(round))
    ) {
      const quoted = unclosedBlock(lines.slice(0, found.start).join("\n"));
      if (source !== undefined && (!found.labelled || quoted)) break;
      const adjoins = lines.slice(found.end).find((line) => line.trim()) === blockMarker;
      if (source === undefined) source = found.source;
      else if (adjoins) source = `${found.source}\n${source}`;
      else if (found.source !== source) drafts.push(found.source);
      lines.splice(found.start, found.end - found.start, "", blockMarker, "");
    }
    return lines.join("\n");
  });
  return { source, drafts, texts: texts.toReversed() };
}

function readPassage(
  { text, kind, closed }: Passage,
  questions: readonly RoundQuestion[],
  { spec, about }: ReplyContext,
): { remarks: string[]; sections: ReplySection[] } {
  const known = new Set(
    spec?.sections.flatMap(({ heading, name }) => [heading, name].map(headingKey)),
  );
  const { lead, sections: headed } = splitAtHeadings(text, known);
  const closing: string[] = [];
  const trimLast = (): void => {
    const last = headed.pop();
    if (!last) return;
    const { body, remarks } = splitClosingRemarks(last.text, questions, spec?.content ?? "");
    closing.unshift(remarks);
    if (known.has(headingKey(last.heading)) || !repeatsQuestions(body, questions))
      return void headed.push({ ...last, text: body });
    closing.unshift(last.line, body);
    trimLast();
  };
  if (!closed) trimLast();
  // A heading such as "## Round 2" introduces the remarks to the user, and is not a section.
  const first = headingKey(headed[0]?.heading ?? "");
  const opening =
    roundHeading.test(first) && !known.has(first) && kind !== "tagged"
      ? headed.shift()?.text
      : undefined;

  const isEmpty = (section: HeadedText): boolean => unchanged.test(section.text);
  const sections = headed
    .filter((section) => !isEmpty(section))
    .map(({ heading, parent, text }): ReplySection =>
      heading === exampleHeading
        ? { heading: about ?? "Untitled", text, doubtful: true }
        : { heading, parent, text },
    );
  const empty = headed
    .filter((section) => isEmpty(section) && section.text.trim())
    .map(({ heading, text }) => `${heading}: ${text.trim()}`);
  // Inside the tags, text with no heading is meant for the spec, but does not say where.
  if (kind !== "tagged" || !closed || unchanged.test(lead) || spec?.content.includes(lead.trim()))
    return { remarks: [lead, opening ?? "", ...empty, ...closing], sections };
  const heading = (headed.length === 0 && about) || "Untitled";
  return { remarks: empty, sections: [{ heading, text: lead, doubtful: true }, ...sections] };
}

/** A block that lacks only its last brace, after its list of questions, is whole. */
function cutIn(source: string, messages: readonly string[]): { fault: string } | undefined {
  const text = source.trim();
  const isCut = messages.at(-1)?.trimEnd().endsWith(text) && isUnclosed(text.replace(/\]$/, "]}"));
  return isCut ? { fault: `it breaks off inside its ${blockLanguage} block` } : undefined;
}

function faultOf(
  block: RoundBlock | { fault: string } | undefined,
  sections: readonly ReplySection[],
  round: number,
  needsNoBlock = false,
): string | undefined {
  if (sections.some(({ text = "" }) => unclosedBlock(text)))
    return "one of its sections has a code block that is never closed";
  if (!block)
    return needsNoBlock && sections.length > 0 ? undefined : `it has no ${blockLanguage} block`;
  if ("fault" in block) return block.fault;
  return block.round === undefined || block.round === round
    ? undefined
    : `it names round ${block.round}, and this is round ${round}`;
}

/** Reads a reply, which is several messages if the agent called tools in between. */
export function readReply(
  reply: string | readonly string[],
  round: number,
  context: ReplyContext = {},
): RoundReply {
  const messages = [reply].flat().map(withoutLeaks);
  const { source, drafts, texts } = extractBlock(messages, round);
  const asked = source === undefined && !context.finish ? proseQuestions(texts.at(-1) ?? "") : [];
  const listed =
    asked.length > 0 ? { questions: asked, remove: [], sections: [], rest: [] } : undefined;
  const block = source === undefined ? listed : (cutIn(source, messages) ?? readBlock(source));
  const read = block && !("fault" in block) ? block : undefined;
  const questions = read?.questions ?? [];

  const parts = texts.map((text) => text.split(echo));
  const passages = parts
    .flatMap(([text = ""]) => passagesOf(text))
    .map((passage) => ({
      ...passage,
      ...readPassage(passage, questions, context),
    }));
  // Sections can be inside tags, bare, or inside a fence. The first of these kinds that occurs is
  // taken for the spec, and sections of the other kinds are doubtful.
  const specKind = (["tagged", "bare", "quoted"] as const).find((kind) =>
    passages.some((each) => each.kind === kind && each.sections.length > 0),
  );
  const given = passages.map(({ kind, sections }) =>
    sections.map((section) => (kind === specKind ? section : { ...section, doubtful: true })),
  );
  const written = given.reduce(mergeSections, []);
  const withdrawn = given
    .flat()
    .filter(({ text }) => !written.some((kept) => sameText(kept.text, text)))
    .map(({ heading, text = "" }) => `An earlier version of “${heading}”:\n\n${text.trim()}`);
  const sections = [
    ...(read?.remove ?? []).map((heading) => ({ heading })),
    ...written,
    ...(read?.sections ?? []),
  ];
  const note = [
    ...passages.flatMap(({ remarks }) => remarks),
    ...(read?.rest ?? []),
    ...parts.flatMap((pieces) => pieces.slice(1)),
    ...drafts,
    ...withdrawn,
  ]
    .map((text) => text.replace(/^\s*-{3,}$|^-{3,}\s*$(?![^])/gm, "").trim())
    .filter(Boolean)
    .join("\n\n");
  // A reply that ends inside its tags was cut off.
  const needsNoBlock =
    context.finish && passages.every(({ kind, closed }) => kind !== "tagged" || closed);
  return { note, sections, questions, fault: faultOf(block, written, round, needsNoBlock) };
}

/**
 * A later section replaces an earlier one with the same heading, unless only the later is doubtful.
 */
export function mergeSections(
  earlier: readonly ReplySection[],
  later: readonly ReplySection[],
): ReplySection[] {
  const replaced = (old: ReplySection): boolean =>
    later.some(
      ({ heading, parent, doubtful }) =>
        headingKey(heading) === headingKey(old.heading) &&
        (!parent || !old.parent || parent === old.parent) &&
        (!doubtful || old.doubtful),
    );
  return [...earlier.filter((section) => !replaced(section)), ...later];
}
