import type { Document } from "yaml";
import * as z from "zod/mini";
import { questionSchema } from "../model/interview";
import { yaml } from "./parsers";

const stateSchema = z.looseObject({
  version: z.literal(1),
  status: z.enum(["open", "finished"]),
  /** The last round whose reply is in the file. */
  round: z.number(),
  /** The last round whose submission is in the file's history. */
  sent: z.number(),
  agent: z.string(),
  session: z.optional(z.string()),
  questions: z._default(z.array(questionSchema), []),
});

/** Where an interview stands, kept under `agency` in its file's front matter. */
export type SpecState = z.infer<typeof stateSchema>;

/** Something wrong with a spec file. */
export class SpecError extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

export interface FrontMatter {
  /** As it is written, fences included. Empty if there is none. */
  readonly text: string;
  readonly state?: SpecState;
}

/** Blank lines above it, and spaces after its fences, are what editors and pasting leave. */
const fenced = /^(\s*---[ \t]*\n)(.*?)^((?:---|\.\.\.)[ \t]*(?:\n|$))/ms;

function linesIn(text: string): number {
  return text.split("\n").length - 1;
}

export function readFrontMatter(file: string): FrontMatter {
  const opening = /^\s*---[ \t]*\n/.exec(file)?.[0];
  if (!opening) return { text: "" };
  const [text, , source] = fenced.exec(file) ?? [];
  if (text === undefined || source === undefined) {
    throw new SpecError(linesIn(opening), "the front matter that starts here has no closing ---");
  }
  const { isMap, LineCounter, parseDocument } = yaml();
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false });
  const fail = (offset: number, message: string): SpecError =>
    new SpecError(linesIn(opening) + lineCounter.linePos(offset).line, message);
  const [error] = document.errors;
  if (error) throw fail(error.pos[0], `the front matter is not valid YAML (${error.message})`);
  if (document.contents !== null && !isMap(document.contents)) {
    throw fail(0, "the front matter is not a list of keys and values");
  }
  if (!document.has("agency")) return { text };

  const values = (document.toJS() as { agency: { version?: unknown } | null }).agency;
  const parsed = stateSchema.safeParse(values);
  if (parsed.success) return { text, state: parsed.data };
  const path = ["agency", ...(parsed.error.issues[0]?.path ?? [])];
  if (typeof values?.version === "number" && values.version > 1) {
    throw fail(
      offsetOf(document, path),
      `format version ${values.version} needs a newer release of this extension`,
    );
  }
  throw fail(
    offsetOf(document, path),
    `"${path.join(".")}" is missing or has the wrong kind of value`,
  );
}

/** Where a value is, or else the nearest thing that holds it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  const node = document.getIn(path, true) as { range?: number[] } | undefined;
  return node?.range?.[0] ?? (path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0);
}

/** Keeps the user's own keys and comments. */
export function withState({ text }: FrontMatter, state: SpecState): FrontMatter {
  const document: Document = yaml().parseDocument(fenced.exec(text)?.[2] ?? "");
  const { questions, ...rest } = state;
  // A line for each question, so that the spec itself starts on the first screen.
  const lines = questions.map((question) => document.createNode(question, { flow: true }));
  document.set(
    "agency",
    document.createNode(lines.length > 0 ? { ...rest, questions: lines } : rest),
  );
  return { text: `---\n${document.toString({ lineWidth: 0 })}---\n`, state };
}
