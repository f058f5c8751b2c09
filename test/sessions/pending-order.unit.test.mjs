import { expect, test } from "vitest";
import { describeWaiting, pendingInOrder } from "../../src/sessions/pending-order";

const wrap = 26 * 2 ** 36;
const idAt = (prefix, time) =>
  `${prefix}_${(time % 2 ** 36).toString(16).padStart(9, "0")}001stJzrIP2IaWFoV`;
const root = (id, ...requests) => ({ id, created: wrap - 5000, requests });
const listed = (...roots) =>
  pendingInOrder(roots, wrap + 9000).map(({ root, since }) => [root.id, since && since - wrap]);

test("requests are in the order of their asking, also when the time in an id starts again at zero", () => {
  const late = root("late", { kind: "question", id: idAt("frm", wrap + 20) });
  const early = root("early", { kind: "permission", id: idAt("per", wrap - 10) });
  expect(listed(late, early)).toEqual([
    ["early", -10],
    ["late", 20],
  ]);
});

test("an id with no believable time gives no age, and comes last", () => {
  const ids = [
    "frm_mine",
    idAt("frm", wrap - 6000),
    idAt("frm", wrap + 1e9),
    idAt("per", wrap + 1),
  ];
  const ages = listed(root("a", ...ids.map((id) => ({ kind: "question", id })))).map(
    ([, at]) => at,
  );
  expect(ages).toEqual([1, undefined, undefined, undefined]);
});

test("an MCP server's question is listed once, under the same session in any order", () => {
  const question = { kind: "question", id: idAt("frm", wrap - 6000), server: { name: "tracker" } };
  const [a, b] = [root("a", question), root("b", question)];
  expect([listed(a, b), listed(b, a)]).toEqual([[["a", -6000]], [["a", -6000]]]);
});

test("a session with several requests names the oldest, and says how many there are", () => {
  const asking = (action, id) => ({ kind: "permission", id, action, resources: [] });
  const [newer, older] = [asking("edit", "per_b"), asking("shell", "per_a")];
  expect(describeWaiting(root("a", newer, older))).toMatch(/^\(1 of 2\) .*shell/i);
  expect(describeWaiting(root("a", newer))).toMatch(/^[^(]*edit/i);
});
