import * as z from "zod/mini";
import { questionSchema, type RoundQuestion } from "../model/interview";
import { messageOf } from "../model/problem";
import { fencesOf, keyOf, splitSections, unclosedBlock } from "./sections";
import { isHistory } from "./spec";

export const blockLanguage = "agency-round";

const blockSchema = z.object({
  round: z.number(),
  questions: z._default(z.array(questionSchema), []),
  remove: z._default(z.array(z.string()), []),
});

export interface RoundReply {
  /** What the agent says to the user, above the sections. */
  readonly note: string;
  /** A section without text is to be removed. */
  readonly sections: readonly { heading: string; text?: string }[];
  readonly questions: readonly RoundQuestion[];
}

/** Reads the agent's reply for a round, or says what is wrong with it, in words for the agent too. */
export function readReply(reply: string, round: number): RoundReply | { readonly fault: string } {
  const text = reply.replace(/\r\n?/g, "\n");
  const fence = fencesOf(text).findLast(({ info }) => info === blockLanguage);
  if (!fence) return { fault: `it has no ${blockLanguage} block` };
  let json: unknown;
  try {
    json = JSON.parse(fence.content);
  } catch (error) {
    return { fault: `its ${blockLanguage} block is not valid JSON (${messageOf(error)})` };
  }
  const { data: block, error } = blockSchema.safeParse(json);
  if (!block) {
    const where = error.issues[0]?.path.join(".") || "the block";
    return { fault: `${where} in its ${blockLanguage} block is missing or has the wrong type` };
  }
  if (block.round !== round)
    return { fault: `it names round ${block.round}, and this is round ${round}` };
  if (new Set(block.questions.map(({ id }) => id)).size < block.questions.length) {
    return { fault: "two of its questions have the same id" };
  }

  // What follows the block is talk, not part of the last section.
  const lines = text.split("\n");
  const above = lines.slice(0, fence.lines[0]).join("\n");
  const below = lines.slice(fence.lines[1]).join("\n");
  const parts = [splitSections(above), splitSections(below)];
  const written = parts
    .flatMap(({ sections }) => sections)
    .map(({ heading, body }) => ({ heading, text: body }));
  if (written.some((section) => unclosedBlock(section.text) !== undefined)) {
    return { fault: "one of its sections has a code block that is never closed" };
  }
  const sections = [...block.remove.map((heading) => ({ heading })), ...written].filter(
    ({ heading }) => keyOf(heading) !== "" && !isHistory(heading),
  );
  return {
    note: parts
      .map(({ lead }) => lead.trim())
      .join("\n\n")
      .trim(),
    sections: [...new Map(sections.map((section) => [keyOf(section.heading), section])).values()],
    questions: block.questions,
  };
}
