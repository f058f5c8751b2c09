import * as z from "zod/mini";
import { questionSchema, type RoundQuestion } from "../model/interview";
import { messageOf } from "../model/problem";
import { fencesOf, keyOf, splitSections, unclosedBlock } from "./sections";
import { isHistory } from "./spec";

export const blockLanguage = "agency-round";

const blockSchema = z.object({
  round: z.number(),
  questions: z.array(questionSchema),
  remove: z._default(z.array(z.string()), []),
});

/** A section without text is to be removed. */
type Written = readonly { heading: string; text?: string }[];

export interface RoundReply {
  /** What the agent says to the user, outside the sections. */
  readonly note: string;
  readonly sections: Written;
  readonly questions: readonly RoundQuestion[];
}

/** A rule, or a line such as "A few questions:", with which a model leads up to its block. */
const leadIn = /(?:\n\n(?:-{3,}|[^\n]{1,120}:))+$/;

/** Splits a reply into its block, its sections and the rest. `undefined` if it has no block. */
export function dissect(
  reply: string,
): { json: string; note: string; sections: Written } | undefined {
  const text = reply.replace(/\r\n?/g, "\n");
  const fence = fencesOf(text).findLast(({ info }) => info === blockLanguage);
  if (!fence) return undefined;
  const lines = text.split("\n");
  // What follows the block is talk, not part of the last section. A model's `---` is a rule.
  const parts = [lines.slice(0, fence.lines[0]), lines.slice(fence.lines[1])].map((part) =>
    splitSections(part.join("\n"), { underlined: false }),
  );
  const sections = parts
    .flatMap((part) => part.sections)
    .map(({ heading, body }) => ({ heading, text: body.trimEnd().replace(leadIn, "") }))
    .filter(({ heading }) => !["", "questions"].includes(keyOf(heading)));
  const note = parts
    .map(({ lead }) => lead.trim())
    .join("\n\n")
    .trim();
  return { json: fence.content, note, sections };
}

/**
 * Reads the agent's reply for a round, or says what is wrong with it, in words for the agent too.
 * `otherwise` stands in for its sections if it has none.
 */
export function readReply(
  reply: string,
  round: number,
  otherwise: Written = [],
): RoundReply | { readonly fault: string } {
  const parts = dissect(reply);
  if (!parts) return { fault: `it has no ${blockLanguage} block` };
  let json: unknown;
  try {
    json = JSON.parse(parts.json);
  } catch (error) {
    return { fault: `its ${blockLanguage} block is not valid JSON (${messageOf(error)})` };
  }
  const { data: block, error } = blockSchema.safeParse(json);
  if (!block) {
    const where = error.issues[0]?.path.join(".") || "the whole";
    return { fault: `${where} in its ${blockLanguage} block is missing or has the wrong type` };
  }
  if (block.round !== round)
    return { fault: `it names round ${block.round}, and this is round ${round}` };
  if (new Set(block.questions.map(({ id }) => id)).size < block.questions.length) {
    return { fault: "two of its questions have the same id" };
  }
  if (parts.sections.length === 0 && /^#{1,6} +(?!questions\b)\S/im.test(parts.note)) {
    return { fault: 'its sections are not under "## " headings outside any code block' };
  }

  const written = parts.sections.length > 0 ? parts.sections : otherwise;
  if (written.some(({ text = "" }) => unclosedBlock(text) !== undefined)) {
    return { fault: "one of its sections has a code block that is never closed" };
  }
  const all = [...block.remove.map((heading) => ({ heading })), ...written];
  const byKey = new Map(all.map((section) => [keyOf(section.heading), section]));
  const sections = [...byKey.values()].filter(({ heading }) => !isHistory(heading));
  return { note: parts.note, sections, questions: block.questions };
}
