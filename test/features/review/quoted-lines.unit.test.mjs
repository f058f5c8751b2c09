import { expect, test } from "vitest";
import { findQuote, landmarksOf } from "../../../src/features/review/quoted-lines";

const block = (name) => `function ${name}() {\n  if (ready) {\n    run(${name});\n  }\n}\n\n`;
const textOf = (...names) => names.map(block).join("");
const text = textOf("a", "b", "c");
const commentOn = (line) => {
  const place = { line, endLine: line, quote: text.split("\n")[line - 1] };
  return { ...place, landmarks: landmarksOf(text, place) };
};
const endOfB = commentOn(11);

test.each([
  ["a block is added above", textOf("new", "a", "b", "c"), 17],
  ["a line is added just above", text.replace("(b);\n  }\n", "$&  more();\n"), 12],
  ["the blocks change places", textOf("b", "c", "a"), 5],
  ["its block is deleted", textOf("a", "c"), undefined],
])("a comment on a line that has twins stays with its own when %s", (_, changed, line) => {
  expect(findQuote(changed, endOfB)?.line).toBe(line);
});

test("a line that has no twin is found whatever is above it", () => {
  expect(findQuote("x\n    run(b);\nz", commentOn(9)).line).toBe(2);
});

test.each([
  ["nothing tells from its twins", "a\n\na\n\n", "a\nb\na\n\n"],
  ["has no twin", "a\n\nb", "a\nb\n1\n2\n3\n4\n5\n6\n\nc"],
])("a comment on a blank line that %s never moves to another", (_, before, changed) => {
  const place = { line: 2, endLine: 2, quote: "" };
  const comment = { ...place, landmarks: landmarksOf(before, place) };
  expect([findQuote(before, comment)?.line, findQuote(changed, comment)]).toEqual([2, undefined]);
});

test.each([
  ["one\n\ntwo\n", 8],
  ["one\ntwo\n", 7],
])("a blank line that has twins close below is followed when %j is added above", (added, line) => {
  const before = "alpha\n\nbeta\ngamma\n\ndelta\n\nomega\n";
  const place = { line: 5, endLine: 5, quote: "" };
  const comment = { ...place, landmarks: landmarksOf(before, place) };
  expect(findQuote(added + before, comment)?.line).toBe(line);
});
