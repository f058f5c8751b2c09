import { expect, test } from "vitest";
import { findQuote, linesAround } from "../../../src/features/review/quoted-lines";

const block = (name) => `function ${name}() {\n  start(${name});\n  end(${name});\n}\n`;
const text = ["a", "b", "c"].map(block).join("");
const brace = { line: 8, endLine: 8, quote: "}" };
const comment = { ...brace, around: linesAround(text, brace) };

test("a comment on a line that has twins follows its own line, and not the nearest twin", () => {
  expect(findQuote(block("new") + text, comment).line).toBe(12);
});

test("a twin does not stand in for a line that was deleted", () => {
  expect(findQuote(["a", "d", "e"].map(block).join(""), comment)).toBeUndefined();
});

test("a line that has no twin is found whatever is around it", () => {
  const only = { line: 2, endLine: 2, quote: "  start(a);" };
  const around = linesAround(text, only);
  expect(findQuote("x\ny\n  start(a);\nz", { ...only, around }).line).toBe(3);
});
