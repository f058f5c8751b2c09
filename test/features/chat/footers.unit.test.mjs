import { expect, test } from "vitest";
import { footersOf } from "../../../src/features/chat/rows/footers";

test("the prompt after a run that was cut off is timed from itself, and not from that run's steer", () => {
  const prompt = (id, created) => ({ kind: "user", id, created, text: id, attachments: [] });
  const step = { kind: "assistant", model: "p/m", parts: [] };
  const outline = [
    prompt("first", 0),
    { ...step, id: "cut", created: 10 },
    prompt("steer", 1000),
    prompt("next", 50_000),
    { ...step, id: "reply", created: 50_010, completed: 52_000 },
    { kind: "idle", id: "end", created: 52_000, outcome: "succeeded" },
  ];
  expect(footersOf(outline, [], "").get("end").facts).toBe("p/m · 2s");
});
