import { existsSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { createWorkbase } from "../../../scripts/sandbox/workbase.mjs";
import { tools } from "../../../scripts/tools/index.mjs";
import { readActions } from "../../../src/platform/agency/actions";
import { readGraph } from "../../../src/platform/agency/graph";
import { newWorkKey } from "../../../src/sessions/drafts/drafts";
import { mentionScopeOf } from "../../../src/features/context/mention-scope";
import { ageLocks, interruptionsIn, startDoomed } from "../../support/kill.mjs";
import { held } from "../../support/service.mjs";
import { addTasks } from "../../support/workbase.mjs";
import { openWindow, ownSandbox, sharedService } from "../../support/window.mjs";

const s = sharedService();
let base;
beforeAll(async () => (base = await createWorkbase(s.box)));

const open = (more) => s.open({ folder: base.root, ...more });
const statusOf = async (window, key) =>
  (await readGraph(window.agency, base)).items.find((item) => item.key === key).status;

test("the graph gives every epic, task and phase, with what blocks it", async () => {
  const { items } = await readGraph((await open()).agency, base);
  expect(
    items.map(({ kind, key, unit, blockers }) => [kind, key, unit, blockers.map((it) => it.key)]),
  ).toEqual([
    ["epic", "checkout", false, []],
    ["task", "fix-copy", true, []],
    ["task", "backend-api", true, []],
    ["task", "payment-ui", true, ["backend-api"]],
    ["task", "gift-cards", false, []],
    ["phase", "gift-cards/schema", true, []],
    ["phase", "gift-cards/ui", true, []],
  ]);
});

test("an unknown agent leaves no worktree, no status and no session", async () => {
  const window = await open();
  expect(await window.launch({ target: "tasks/fix-copy", agent: "nobody" })).toMatchObject({
    status: "failed",
  });
  expect(existsSync(base.checkout("fix-copy"))).toBe(false);
  expect(await statusOf(window, "fix-copy")).toBe("open");
  expect(await s.truth.roots(join(base.root, "tasks/fix-copy"))).toEqual([]);
});

test("a task starts, is only opened while it runs, and continues afterwards", async () => {
  // An inherited session id would turn Agency's "Start" into "Continue".
  const window = await open({ env: { AGENCY_SESSION_ID: "inherited" } });
  const target = "tasks/fix-copy";
  const turn = held();
  s.script("task/fix-copy. Start", turn);
  const id = await window.start("Be brief.", { target });
  await window.reaches(id, "running");
  const [prompt] = await s.truth.prompts(id);
  expect(prompt).toBe(
    `Agency worker launch target: execution-unit:task/fix-copy. Start the task. Read ${base.root}/${target}/TASK.md.\n\nBe brief.`,
  );
  expect((await s.truth.session(id)).location.directory).toBe(join(base.root, target));
  expect(await statusOf(window, "fix-copy")).toBe("working");
  await expect
    .poll(() => JSON.stringify(s.box.model.requests.at(-1).body))
    .toContain("Agency verified this OpenCode session");

  expect(await window.launch({ target })).toMatchObject({ status: "done", sessionId: id });
  await window.sessionActions.update(id, { archived: true });
  expect(await window.launch({ target, continue: false })).toMatchObject({
    status: "done",
    sessionId: id,
  });
  await window.sessionActions.update(id, { archived: false });
  expect(await s.truth.inbox(id)).toEqual([]);
  turn.release();
  await window.reaches(id, "done");

  expect(await window.start("More.", { target })).toBe(id);
  await expect
    .poll(() => s.truth.prompts(id))
    .toEqual([prompt, expect.stringMatching(/Continue the task.*More\.$/s)]);
  await window.reaches(id, "done");
  expect(await window.start("Anew.", { target, continue: false })).not.toBe(id);
});

test("reading the workbase leaves a checkout's index to its agent", async () => {
  const { agency } = await open();
  const cwd = base.checkout("fix-copy");
  const where = ["rev-parse", "--path-format=absolute", "--git-path", "index"];
  const index = (await s.box.run("git", where, { cwd })).trim();
  // A plain `git status` would now lock the index, and write it anew.
  utimesSync(join(cwd, "README.md"), 1000, 1000);
  const before = statSync(index).mtimeMs;
  await readGraph(agency, base);
  await readActions(agency, base);
  expect(statSync(index).mtimeMs).toBe(before);
});

test("a phase runs in its own folder with its identity, and shows in a window on its checkout", async () => {
  const window = await open();
  s.script("phase/gift-cards/schema", {
    tools: [call.shell('echo "$PWD $AGENCY_TASK_ID/$AGENCY_PHASE_ID $AGENCY_WRITABLE_CHECKOUT"')],
  });
  const target = "tasks/gift-cards/phases/schema";
  const id = await window.start(undefined, { target });
  const checkout = base.checkout("gift-cards", "schema");
  await expect
    .poll(() => s.truth.shellOutputs(id))
    .toEqual([`${join(base.root, target)} gift-cards/schema ${checkout}`]);
  expect(await statusOf(window, "gift-cards/schema")).toBe("working");

  const inCheckout = await s.open({ folder: checkout });
  await expect.poll(() => inCheckout.summaries.list().map((summary) => summary.id)).toEqual([id]);
  // The other units' sessions are there for the Workbase view.
  expect(inCheckout.summaries.all().map(({ title }) => title)).toContain("fix-copy");
});

test("an epic starts in its own folder", async () => {
  const id = await (await open()).start(undefined, { target: "epics/checkout" });
  expect((await s.truth.session(id)).location.directory).toBe(join(base.root, "epics/checkout"));
  await expect
    .poll(() => s.truth.prompts(id))
    .toEqual([expect.stringContaining("Work on the epic.")]);
});

test("a promptless launch works with both programs off PATH, and sends nothing", async () => {
  const window = await open({
    env: { PATH: "/usr/bin:/bin", SANDBOX_PATH: `${join(tools.bun, "..")}:/usr/bin:/bin` },
    settings: { agencyPath: tools.agency },
  });
  const { status, sessionId } = await window.launch({
    target: "tasks/backend-api",
    promptless: true,
  });
  expect(status).toBe("done");
  expect(await s.truth.messages(sessionId)).toEqual([]);
  expect(await statusOf(window, "backend-api")).toBe("working");
  s.script("run agency", { tools: [call.shell("agency --version")] });
  await window.outbox.sendText({ sessionId, text: "run agency" });
  await expect
    .poll(() => s.truth.shellOutputs(sessionId))
    .toEqual([expect.stringContaining("3.10.2")]);
});

test("a blocked task says what blocks it, and nothing is made", async () => {
  const window = await open();
  expect(await window.launch({ target: "tasks/payment-ui" })).toMatchObject({
    status: "blocked",
    message: expect.stringMatching(/payment-ui is blocked by backend-api/),
  });
  expect(existsSync(base.checkout("payment-ui"))).toBe(false);
  expect(await s.truth.roots(join(base.root, "tasks/payment-ui"))).toEqual([]);
});

test.each(["tasks/none", "../elsewhere", "repos/shop"])(
  "the target %s is refused",
  async (target) => {
    expect((await (await open()).launch({ target })).message).toMatch(/has no epic, task or phase/);
  },
);

test("a workbase without the Agency CLI says how to get it", async () => {
  const window = await open({ settings: { agencyPath: "/no/agency" } });
  expect(await window.launch({ target: "tasks/fix-copy" })).toMatchObject({
    status: "failed",
    remedy: "install-agency",
  });
});

test.each(["opencode", "opencode2"])(
  "a workbase's own %s runner means no submission",
  async (name) => {
    const file = join(base.root, "agency.json");
    const config = readFileSync(file, "utf8");
    writeFileSync(
      file,
      JSON.stringify({ ...JSON.parse(config), agents: { [name]: { command: ["mine"] } } }),
    );
    const target = "tasks/gift-cards/phases/ui";
    const result = await (await open()).launch({ target });
    writeFileSync(file, config);
    expect(result).toMatchObject({ status: "blocked", remedy: "run-in-terminal" });
    expect(await s.truth.roots(join(base.root, target))).toEqual([]);
  },
);

test("a unit's session is not offered the files of another unit's checkout", async () => {
  const { isForeign } = await mentionScopeOf(join(base.root, "tasks/fix-copy"), [base.root]);
  const folders = [base.checkout("fix-copy"), base.checkout("backend-api"), base.root];
  expect(folders.map((folder) => isForeign(join(folder, "README.md")))).toEqual([
    false,
    true,
    false,
  ]);
});

const rootsOf = (target) => s.truth.roots(join(base.root, target));
const statuses = (results) =>
  results.map(({ status, message }) => (status === "failed" ? message : status)).sort();

test("two windows that start or continue the same units give each one prompt", async () => {
  await addTasks(s.box, base.root, 3);
  // They share no storage, as with two profiles.
  const windows = [await open(), await open({ dataFolder: s.box.folder("other-profile") })];
  const targets = ["tasks/bulk", "tasks/bulk-001"];
  const turn = held();
  s.script("task/bulk. Start", turn);
  // The second window begins while the first is preparing. The turn of bulk-001 ends at once.
  const late = (target) => windows[1].launch({ target, continue: false });
  const results = await Promise.all(
    targets.map(async (target) => {
      let second;
      const report = (step) => step.startsWith("Preparing") && (second = late(target));
      return [await windows[0].launch({ target }, { report }), await second];
    }),
  );
  turn.release();
  for (const [index, pair] of results.entries()) {
    expect(statuses(pair)).toEqual(["admitted", "done"]);
    const ids = (await rootsOf(targets[index])).map(({ id }) => id);
    expect(pair.map(({ sessionId }) => [sessionId])).toEqual([ids, ids]);
  }

  const [[{ sessionId }]] = results;
  await windows[0].reaches(sessionId, "done");
  const again = await Promise.all(windows.map((window) => window.launch({ target: targets[0] })));
  expect(statuses(again)).toEqual(["admitted", "done"]);
  await expect.poll(() => s.truth.prompts(sessionId)).toHaveLength(2);
});

test("a window that dies while it starts a unit holds it up only until its lock is stale", async () => {
  const launch = { target: "tasks/bulk-002", prompt: "My words" };
  await (
    await startDoomed(s.box, { folder: base.root, launch, dieAt: "Sending" })
  ).killed;
  const window = await open();
  const cancel = new AbortController();
  const report = (step) => step.startsWith("Waiting for another launch") && cancel.abort();
  const waited = await window.launch(launch, { signal: cancel.signal, report });
  expect(waited.status).toBe("cancelled");

  expect(ageLocks(s.box, base.root)).toBe(2);
  const [{ composer }] = await interruptionsIn(window);
  const { text, continue: resumes } = window.drafts.get(newWorkKey(composer));
  const id = await window.start(text, { ...composer, continue: resumes });
  expect(await rootsOf(launch.target)).toMatchObject([{ id }]);
  await expect.poll(() => s.truth.prompts(id)).toEqual([expect.stringMatching(/My words$/)]);
});

test("on OpenCode 1, a window with no server does not archive a task under another window's session", async () => {
  const box = await ownSandbox({ version: "1.19.5" });
  const { root } = await createWorkbase(box);
  const first = await openWindow(box, { folder: root });
  const turn = held();
  onTestFinished(turn.release);
  box.model.script("task/fix-copy. Start", turn);
  const id = await first.start(undefined, { target: "tasks/fix-copy" });
  await first.reaches(id, "running");

  const second = await first.another();
  const model = await (await second.workbases.at(root)).current();
  const perform = (action) =>
    second.workbaseActions.perform(model, model.itemAt("tasks/fix-copy"), action);
  await perform("drop");
  await expect(perform("archive")).rejects.toThrow("Connect this window");
  expect(second.store.health.state).toBe("stopped");
  await second.connection.connectOrStart();
  await expect(perform("archive")).rejects.toThrow("still at work in fix-copy, in another window");
  expect(existsSync(join(root, "tasks/fix-copy"))).toBe(true);
});
