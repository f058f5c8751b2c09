import { expect, onTestFinished, test } from "vitest";
import { createWorkbase } from "../../../scripts/sandbox/workbase.mjs";
import { launchBatch, readyTargets } from "../../../src/features/launch/ready-work";
import { held } from "../../support/service.mjs";
import { sharedService } from "../../support/window.mjs";

const s = sharedService();

test("a batch starts each target once, opens one that runs already, and names the one that fails", async () => {
  const { root } = await createWorkbase(s.box);
  const window = await s.open({ folder: root });
  const model = await (await window.workbases.at(root)).current();
  const ready = await readyTargets(window.agency, model);
  expect(ready).toEqual(expect.arrayContaining(["tasks/backend-api", "tasks/fix-copy"]));
  expect(ready).not.toContain("tasks/payment-ui");

  const turn = held();
  onTestFinished(turn.release);
  s.script("task/backend-api. Start", turn);
  const running = await window.start(undefined, { target: "tasks/backend-api" });
  await window.reaches(running, "running");

  const opened = [];
  const targets = ["backend-api", "fix-copy", "fix-copy", "payment-ui"].map((id) => `tasks/${id}`);
  const progress = {
    signal: new AbortController().signal,
    report() {},
    open: (id) => opened.push(id),
  };
  const { status, message } = await launchBatch(window.newWork, { model, targets }, progress);

  expect(status).toBe("blocked");
  expect(message.split("\n").slice(0, 3)).toEqual([
    "Started fix-copy.",
    "Already running, and opened: backend-api.",
    expect.stringMatching(/^payment-ui: .*backend-api/),
  ]);
  expect(opened).toEqual([running]);
  const sessions = await s.truth.roots(`${root}/tasks/fix-copy`);
  expect(await Promise.all(sessions.map(({ id }) => s.truth.prompts(id)))).toEqual([
    [expect.any(String)],
  ]);

  // As from a list that was opened before the task was started.
  await window.reaches(sessions[0].id, "done");
  const stale = { model, targets: ["tasks/fix-copy"], onlyUnstarted: true };
  expect(await launchBatch(window.newWork, stale, progress)).toMatchObject({
    status: "done",
    message: "Started meanwhile, so nothing was sent: fix-copy.",
  });
  expect(await s.truth.prompts(sessions[0].id)).toHaveLength(1);
});
