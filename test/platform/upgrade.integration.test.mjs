import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../../scripts/sandbox/model.mjs";
import { OPENCODE_VERSIONS, opencodePath } from "../../scripts/tools/opencode.mjs";
import { turnsOf } from "../../src/sessions/turns";
import { processesOf } from "../support/server.mjs";
import { held } from "../support/service.mjs";
import { openWindow, ownSandbox } from "../support/window.mjs";

test("the sessions that OpenCode 2 takes over from OpenCode 1 keep their states, turns, costs and agents", async () => {
  const box = await ownSandbox({ version: "1.19.5" });
  const before = await openWindow(box);
  box.model.script("Delegate", { tools: [call.subagent("general", "Look", "the child")] });
  box.model.script("Break", { status: 400, message: "No such luck" });
  box.model.script("Wait", held());
  box.model.script("Ask", { tools: [call.question("Well?", ["Yes"])] });
  const [done, failed, stopped, dismissed, cutOff] = await Promise.all(
    ["Delegate", "Break", "Wait", "Ask in vain", "Ask on"].map((prompt) => before.start(prompt)),
  );
  for (const id of [dismissed, cutOff]) await before.reaches(id, "waiting");
  await before.sessionActions.reply(before.summaries.get(dismissed).requests[0], {
    kind: "dismiss",
  });
  await before.reaches(dismissed, "stopped");
  await expect.poll(() => box.model.requests.some(({ prompt }) => prompt === "Wait")).toBe(true);
  await before.sessionActions.stop(stopped);
  await before.reaches(stopped, "stopped");
  await before.reaches(failed, "failed");
  await before.reaches(done, "done");
  const { sessionId: fork } = await before.sessionActions.fork(done);
  await before.outbox.sendText({ sessionId: done, text: "To be undone" });
  await before.sessionActions.load(done);
  const ends = () => before.store.get(done).outline.filter(({ kind }) => kind === "idle");
  await expect.poll(ends).toHaveLength(2);
  await before.reaches(done, "done");
  const [, { prompt }] = turnsOf(before.store.get(done).outline).applied;
  await before.connection.requireBackend().setUndone(done, prompt.id);
  const { sessionId: empty } = await before.launch({ promptless: true });
  before.dispose();
  await expect.poll(() => processesOf(box, "serve")).toEqual([]);

  const program = join(box.home, ".programs/opencode");
  rmSync(program);
  symlinkSync(opencodePath(OPENCODE_VERSIONS[0]), program);
  const w = await openWindow(box, { folder: before.folder });
  await w.connection.connectOrStart();
  const pinned = "orchestrator";
  await expect
    .poll(() =>
      [done, failed, stopped, dismissed, cutOff, fork, empty].map((id) => w.summaries.get(id)),
    )
    .toMatchObject([
      { state: "done", pinned, unread: false, undone: true },
      { state: "failed", pinned, reason: "No such luck" },
      ...Array(3).fill({ state: "stopped", pinned }),
      { state: "idle", pinned, cost: 0 },
      { state: "idle", pinned },
    ]);

  await w.sessionActions.load(done);
  expect(w.summaries.get(done).cards).toMatchObject([{ description: "Look", state: "done" }]);
  await w.outbox.sendText({ sessionId: done, text: "And on" });
  await expect.poll(() => w.summaries.get(done)).toMatchObject({ state: "done", unread: true });
  await expect
    .poll(() => turnsOf(w.store.get(done).outline).applied.map(({ prompt }) => prompt.text))
    .toEqual(["Delegate", "And on"]);
  const { body } = box.model.requests.find((it) => it.prompt === "And on");
  expect(JSON.stringify(body)).not.toContain("To be undone");

  await w.sessionActions.load(fork);
  const costs = [];
  w.store.onDidChange(() => costs.push(w.summaries.get(fork).cost));
  await w.outbox.sendText({ sessionId: fork, text: "The fork's own" });
  await w.reaches(fork, "done");
  expect(Math.max(...costs)).toBeCloseTo(0.1);
});
