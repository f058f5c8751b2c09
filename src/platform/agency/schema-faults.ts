// Agency reports a wrong field of a document as a tree of up to fifty lines, with a branch for each form
// that such a document may have.

interface Fault {
  /** The branch of the tree's top that it is in. */
  readonly form: number;
  /** As in `tasks[2].id`. Empty for a rule about the whole document. */
  readonly field: string;
  readonly text: string;
}

const isField = (step: string): boolean => /^\[(".*"|\d+)\]$/.test(step);
const isUnknown = ({ text }: Fault): boolean => text.startsWith("is unexpected");

/** The tree's leaves. */
function faultsIn(lines: readonly string[]): Fault[] {
  const nodes = lines.flatMap((line) => {
    const [, indent = "", text] = /^([│ ]*)[├└]─ (.*)/.exec(line) ?? [];
    return text ? { depth: indent.length / 3, text } : [];
  });
  const path: string[] = [];
  let form = 0;
  return nodes.flatMap(({ depth, text }, index) => {
    path.splice(depth, Infinity, text);
    if (depth === 0 && !isField(text)) form++;
    if ((nodes[index + 1]?.depth ?? 0) > depth) return [];
    const steps = path.filter(isField).map((step) => step.replace(/^\["(.*)"\]$/, ".$1"));
    return { form, field: steps.join("").slice(1), text };
  });
}

/** A field that has a wrong part is also reported for not being, say, `null`. */
function withoutOuter(faults: readonly Fault[]): Fault[] {
  const isInside = ({ field }: Fault, outer: Fault): boolean =>
    field.startsWith(`${outer.field}.`) || field.startsWith(`${outer.field}[`);
  return faults.filter((outer) => !faults.some((it) => isInside(it, outer)));
}

function describe([field, faults]: [string, Fault[]]): string {
  const text = faults[0]?.text ?? "";
  if (text === "is missing") return `"${field}" is missing.`;
  const known = /^is unexpected, expected: (.*)/.exec(text)?.[1];
  if (known) return `"${field}" is not a known field. Expected: ${known.replaceAll(" | ", ", ")}.`;
  const wrong = faults.map((it) => /^Expected (.*?), actual (.*)/.exec(it.text) ?? []);
  const actual = wrong[0]?.[2];
  if (actual === undefined || !field) return `${field && `"${field}": `}${text}.`;
  const allowed = wrong.flatMap(([, type]) =>
    type && type !== "undefined" ? type.replace(/^\{ readonly .*/, "an object") : [],
  );
  return `"${field}" is ${actual}. Expected: ${[...new Set(allowed)].join(", ")}.`;
}

/** Says such a tree in a sentence for each field, of the form that fits best. Other messages stay as they are. */
export function explainSchemaFaults(message: string): string {
  const [first = "", ...lines] = message.split("\n");
  const unknown = (faults: readonly Fault[]): number => faults.filter(isUnknown).length;
  const [best] = [...Map.groupBy(faultsIn(lines), ({ form }) => form).values()]
    .map(withoutOuter)
    .sort((a, b) => unknown(a) - unknown(b) || a.length - b.length);
  if (!best) return message;
  const sentences = [...Map.groupBy(best, ({ field }) => field)].map(describe);
  // Such a line names the document.
  return (first.endsWith(":") ? [first, ...sentences] : sentences).join(" ");
}
