import { expect, onTestFinished, test, vi } from "vitest";
import { untilTypingPauses } from "../../src/sessions/drafts/typing-pause";

test.each([
  { keys: [], ends: 500 },
  { keys: [100, 1000, 1900], ends: 2900 },
])("with keys at $keys ms, a dialog waits until $ends ms", async ({ keys, ends }) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const askedAt = performance.now();
  const drafts = { typedAt: askedAt - 1 };
  for (const at of keys) setTimeout(() => (drafts.typedAt = performance.now()), at);
  const waited = untilTypingPauses(drafts, askedAt).then(() => performance.now() - askedAt);
  await vi.runAllTimersAsync();
  expect(await waited).toBe(ends);
});
