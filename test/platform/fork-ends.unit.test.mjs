import { expect, test } from "vitest";
import { withForkEnds } from "../../src/platform/opencode/fork-ends";

const sessions = {
  original: { id: "original", created: 0 },
  fork: { id: "fork", forkOf: "original", created: 1000 },
  second: { id: "second", forkOf: "fork", created: 2000 },
};
const history = [
  { kind: "user", id: "first", created: 10 },
  { kind: "assistant", id: "cut", created: 20, completed: 30 },
  { kind: "user", id: "own", created: 1010 },
  { kind: "assistant", id: "reply", created: 1020, completed: 1030 },
  { kind: "idle", id: "end", created: 1030, outcome: "succeeded" },
];

async function readAll(sessionId, limit) {
  const backend = withForkEnds({
    session: async (id) => sessions[id],
    async messages(_, limit, cursor) {
      const to = Number(cursor ?? history.length);
      const from = Math.max(0, to - limit);
      return { items: history.slice(from, to), next: from > 0 ? String(from) : undefined };
    },
  });
  await backend.session(sessionId);
  const all = [];
  let page;
  do {
    page = await backend.messages(sessionId, limit, page?.next);
    all.unshift(...page.items);
  } while (page.next);
  return all;
}

test.each(["fork", "second"].flatMap((id) => [1, 2, 3, 4, 5].map((limit) => [id, limit])))(
  "the turn that was cut short ends once, with its last step, in the %s with pages of %i",
  async (id, limit) => {
    const end = { kind: "idle", id: "cut/fork", created: 30, outcome: "interrupted" };
    expect(await readAll(id, limit)).toEqual(history.toSpliced(2, 0, end));
  },
);
