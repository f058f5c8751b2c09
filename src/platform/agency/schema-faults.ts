// Agency reports a wrong field of a document as a tree of up to fifty lines, with a branch for each form
// that such a document may have.

interface Fault {
  /** The branch of the tree's top that it is in. */
  readonly form: string;
  /** As in `tasks[2].id`. */
  readonly field: string;
  readonly text: string;
}

const nameOf = (step: string): string | undefined => /^\["(.*)"\]$/.exec(step)?.[1];
const isField = (step: string): boolean => /^\[(".*"|\d+)\]$/.test(step);

function faultsIn(lines: readonly string[]): Fault[] {
  const path: string[] = [];
  let forms = 0;
  return lines.flatMap((line) => {
    const [, indent, text] = /^([│ ]*)[├└]─ (.*)/.exec(line) ?? [];
    if (indent === undefined || text === undefined) return [];
    path.splice(indent.length / 3, Infinity, text);
    if (!indent && !isField(text)) forms++;
    const steps = path.filter(isField).map((step) => (nameOf(step) ? `.${nameOf(step)}` : step));
    const field = steps.join("").slice(1);
    const isFault = /^(Expected |is missing$|is unexpected)/.test(text);
    return field && isFault ? { form: String(forms), field, text } : [];
  });
}

function describe(field: string, texts: readonly string[]): string {
  const wrong = texts.map((text) => /^Expected (.*?), actual (.*)/.exec(text));
  const actual = wrong[0]?.[2];
  if (actual === undefined) {
    const known = /^is unexpected, expected: (.*)/.exec(texts[0] ?? "")?.[1];
    return known
      ? `"${field}" is not a known field. Those are ${known.replaceAll(" | ", ", ")}.`
      : `"${field}" is missing.`;
  }
  const allowed = new Set(wrong.flatMap((it) => (it && it[1] !== "undefined" ? [it[1]] : [])));
  return `"${field}" is ${actual}. Expected: ${[...allowed].join(", ")}.`;
}

/** Says such a tree in a sentence for each field, of the form that fits best. Other messages stay as they are. */
export function explainSchemaFaults(message: string): string {
  const [first = "", ...lines] = message.split("\n");
  const [fields] = [...Map.groupBy(faultsIn(lines), ({ form }) => form).values()]
    .map((faults) => [...Map.groupBy(faults, ({ field }) => field)])
    .sort((a, b) => a.length - b.length);
  if (!fields) return message;
  const document = first.endsWith(".md:") ? [first] : [];
  const sentences = fields.map(([field, faults]) =>
    describe(
      field,
      faults.map(({ text }) => text),
    ),
  );
  return [...document, ...sentences].join(" ");
}
