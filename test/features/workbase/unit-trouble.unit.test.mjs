import { expect, test } from "vitest";
import {
  countTroubles,
  failedChecks,
  troubleOf,
} from "../../../src/features/workbase/unit-trouble";

const session = (state, more, notes = []) => ({ summary: { state, active: 1, ...more }, notes });
const failing = { kind: "bad", text: "Checks fail.", flags: ["checked", "failing"] };
const limited = session("stopped", { costLimit: { reached: true } });

test.each([
  ["failed", [session("failed")]],
  ["failed", [session("idle", { queuePosition: 1, startFailed: true })]],
  ["at its limit", [limited]],
  ["silent", [session("running", { silentSince: 1 })]],
  ["stopped", [session("cut off")]],
  ["failing checks", [session("done", {}, [failing])]],
  ["queued", [session("failed", { active: 2 }), session("idle", { queuePosition: 1 })]],
  [undefined, [session("failed"), session("done", { active: 2 })]],
  [undefined, [session("failed", { active: 2 }), session("running")]],
  [undefined, []],
])("a unit's sessions make its row say %s", (word, sessions) =>
  expect(troubleOf(sessions)?.word).toBe(word),
);

test("an epic counts its units' troubles, the most urgent first", () => {
  const troubles = [session("done", {}, [failing]), session("failed"), limited, limited].map((it) =>
    troubleOf([it]),
  );
  expect(countTroubles(troubles).map(({ text }) => text)).toEqual([
    "2 at their limits",
    "1 failed",
    "1 with failing checks",
  ]);
});

test("a failed check is named once before delivery, also if it is out of date", () => {
  const checked = (kind, text) => ({ kind, text, flags: ["checked"] });
  const others = [
    checked("good", "Pass."),
    checked("plain", "Passed."),
    { kind: "bad", text: "No." },
  ];
  expect(failedChecks([failing, failing, checked("warning", "Failed, but."), ...others])).toEqual([
    "Checks fail.",
    "Failed, but.",
  ]);
});
