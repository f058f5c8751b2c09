import fc from "fast-check";
import { expect, test } from "vitest";
import { idProblem, suggestId } from "../../../src/features/workbase/ids";
import { confirmNewWarnings } from "../../../src/features/workbase/new-warnings";
import { possibleDependencies } from "../../../src/features/workbase/shape-rules";

const taken = {
  items: [
    { kind: "task", key: "wrap" },
    { kind: "task", key: "wrap-2" },
    { kind: "phase", key: "cards/schema" },
  ],
  archived: [{ kind: "task", key: "old" }],
  branches: [
    { repo: "shop", branch: "task/left" },
    { repo: "shop", branch: "task/deep/er" },
    { repo: "shop", branch: "task/cards-schema", owner: "cards/schema" },
  ],
};
const task = { kind: "task" };

test.each([
  ["", task, 'cannot be empty. Try "task".'],
  ["Größe ändern", task, 'only the letters a to z, digits, "-", "_" and ".". Try "grosse-andern".'],
  ["a/b", task, 'Try "a-b".'],
  ["-x", task, 'starts with a letter or a digit. Try "x".'],
  ["a..b", task, 'cannot contain ".."'],
  ["a.lock", task, 'Try "a-lock".'],
  ["x".repeat(101), task, "at most 100 characters"],
  ["wrap", task, 'The task "wrap" exists already. Try "wrap-3".'],
  ["Wrap", task, "ids must differ by more than case"],
  ["old", task, 'The task "old" is in the archive. Try "old-2".'],
  ["left", task, 'The branch "task/left" exists already in shop.'],
  ["deep", task, 'The branch "task/deep/er" exists already'],
  ["cards-schema", task, "belongs to cards/schema"],
  ["schema", { kind: "phase", task: "cards" }, 'The phase "cards/schema" exists already.'],
])("the id %j is refused", (id, use, why) => {
  expect(idProblem(id, use, taken)).toContain(why);
});

test.each([
  ["V2.1_x-y", task],
  ["wrap", { kind: "epic" }],
  ["left", { kind: "epic" }],
  ["left", { kind: "task", repo: "docs" }],
  ["left", { kind: "task", noBranch: true }],
  ["schema", { kind: "phase", task: "wrap" }],
])("the id %j is fine for %j", (id, use) => {
  expect(idProblem(id, use, taken)).toBeUndefined();
});

test("the id that is suggested for any text is fine", () => {
  const texts = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("Wrap", "old", "left"));
  fc.assert(
    fc.property(texts, (text) => {
      expect(idProblem(suggestId(text, task, taken), task, taken)).toBeUndefined();
    }),
  );
});

test("a warning that is new since the dialog is asked about, until none is", async () => {
  const reads = [["old", "big"], ["big", "bigger"], ["bigger"]];
  const asked = [];
  const ask = async (news) => asked.push(news);
  expect(await confirmNewWarnings(["old"], async () => reads.shift(), ask)).toBe(true);
  expect(asked).toEqual([["big"], ["bigger"]]);
  const [read, cancel] = [async () => ["big"], async () => undefined];
  expect(await confirmNewWarnings([], read, cancel)).toBe(false);
});

test("a dependency is offered only within the epic, once, and if it makes no cycle", () => {
  const graph = { top: [], left: ["top"], right: ["top"], end: ["left", "right"] };
  const items = [
    ...Object.entries(graph).map(([id, dependsOn]) => ({ id, dependsOn, parentId: "epic:a" })),
    { id: "other", dependsOn: [], parentId: "epic:b" },
    { id: "alone", dependsOn: [] },
    { id: "epic:a", dependsOn: [] },
  ];
  const offered = items.map((item) => possibleDependencies(items, item).map(({ id }) => id));
  expect(offered).toEqual([[], ["right"], ["left"], ["top"], [], [], []]);
});
