// One epic, from Run Epic to its end. Each test goes on where the one before it stopped.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { createWorkbase } from "../../../scripts/sandbox/workbase.mjs";
import { bringCommits } from "../../../src/features/launch";
import { ageLocks, startDoomed } from "../../support/kill.mjs";
import { startProxy } from "../../support/proxy.mjs";
import { held } from "../../support/service.mjs";
import { createWindow, sharedService } from "../../support/window.mjs";

// One step here is up to ten runs of the Agency CLI in a row. The limits only end a hang.
vi.setConfig({ testTimeout: 180_000, hookTimeout: 180_000 });
const eventually = (read) => expect.poll(read, { timeout: 90_000 });

const s = sharedService();
const settings = {};
/** The turn that takes the only slot. */
const busy = held();
let base, root, host, main, other, model;
let key = "checkout";

const agency = (words) => s.box.run("agency", [...words.split(" "), "--json"], { cwd: root });
const git = (cwd, ...args) => s.box.run("git", args, { cwd });
const epic = () => model.itemAt(`epics/${key}`);
const runIn = ({ epicRuns }) => epicRuns.of(model, epic());
const runEpic = (agent) => main.epicRuns.run(model, epic(), agent);
const folderOf = (unit) => join(root, "tasks", unit.replace("/", "/phases/"));
const item = (unit) => model.itemAt(folderOf(unit));
const holdOf = (unit, window = main) => runIn(window).holds.get(item(unit).id);
const queued = () => main.launchQueue.entries.read().map((entry) => entry.item.target);
const finish = (words) => agency(`${words} done --no-pull-request --summary Finished`);

/** For each session of the unit, the number of its prompts. */
async function promptsOf(unit) {
  const sessions = await s.truth.roots(folderOf(unit));
  const count = async ({ id }) =>
    (await s.truth.inbox(id)).length + (await s.truth.prompts(id)).length;
  return Promise.all(sessions.map(count));
}

async function open(folder, more) {
  const window = await createWindow(s.box, { folder, settings, ...more });
  await window.refresh();
  return window;
}

beforeAll(async () => {
  ({ root } = base = await createWorkbase(s.box));
  await agency("task move gift-cards --epic checkout");
  await agency("task dependency add gift-cards fix-copy");
  // The host of pull requests is a file with its next answer. Without one it fails.
  host = s.box.folder("host");
  const script = `cd '${host}'; echo "$0" >> asked; sed "s|REPO|$1|" answer && rm answer`;
  const query = ["sh", "-c", script, "{branch}", "{repository}"];
  const delivery = { provider: "test", createCommand: ["false"], queryCommand: query };
  const config = join(root, "agency.json");
  writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, "utf8")), delivery }));
});
afterAll(() => Promise.all([main?.dispose(), other?.dispose()]));

test("the ready units start once each, as themselves, though a window is killed while it sends", async () => {
  const proxy = await startProxy(s.box);
  const job = { folder: root, epic: "epics/checkout", waits: true, env: proxy.env };
  const doomed = await startDoomed(s.box, job);
  const inFlight = held();
  proxy.before(/POST .*\/prompt$/, () => {
    doomed.kill();
    return inFlight();
  });
  await doomed.killed;
  expect(await promptsOf("fix-copy")).toEqual([0]);
  ageLocks(s.box, root);

  [main, other] = await Promise.all([open(root), open(folderOf("payment-ui"))]);
  model = await main.workbases.at(root);
  await eventually(() => promptsOf("fix-copy")).toEqual([1]);
  inFlight.release();
  await eventually(() => promptsOf("backend-api")).toEqual([1]);
  await Promise.all([main.epicRuns.advance(), other.epicRuns.advance()]);
  await proxy.close();

  for (const task of ["fix-copy", "backend-api"]) {
    expect(await promptsOf(task)).toEqual([1]);
    const [{ agent, metadata }] = await s.truth.roots(folderOf(task));
    expect([agent, metadata.agency.identity.AGENCY_TASK_ID]).toEqual(["build", task]);
  }
  expect(await promptsOf("payment-ui")).toEqual([]);
  expect(runIn(other)).toMatchObject({ state: "running", agent: "build", starting: [] });
  expect(await runEpic()).toMatchObject({
    status: "done",
    message: expect.stringContaining("only while a window is open"),
  });
  await expect(runEpic("nobody")).rejects.toThrow(/no agent named "nobody"/);
});

test("an editor that shares no record, and has not seen the start, sends nothing", async () => {
  const result = await other.launch({ target: "tasks/fix-copy", permit: root });
  expect([result.status, await promptsOf("fix-copy")]).toEqual(["done", [1]]);
});

test("an open pull request is synced by one window, and its merge is awaited in the base", async () => {
  const answer = (state) => {
    const pr = { provider: "test", repository: "REPO", identifier: "7", draft: false };
    const url = "https://git.example.invalid/workbase/shop/pull/7";
    writeFiles(host, { answer: JSON.stringify({ ...pr, url, state, merged: state === "merged" }) });
  };
  const asked = () => readFileSync(join(host, "asked"), "utf8").trim().split("\n");
  const checkout = base.checkout("backend-api");
  writeFiles(checkout, { "api.ts": "export {};\n" });
  await git(checkout, "add", "api.ts");
  await git(checkout, "commit", "--message", "Add the endpoint");
  expect(existsSync(join(host, "asked"))).toBe(false);

  answer("open");
  await agency("sync backend-api");
  await eventually(() => runIn(other).syncFault).toMatch(/could not sync backend-api/);
  await Promise.all([main.epicRuns.advance(), other.epicRuns.advance()]);
  expect(asked()).toEqual(["task/backend-api", "task/backend-api"]);

  // The host squashes the branch, with a reviewer's change.
  const clone = join(host, "clone");
  await git(host, "clone", base.remote, clone);
  writeFiles(clone, { "api.ts": "export const reviewed = true;\n" });
  await git(clone, "add", ".");
  await git(clone, "commit", "--message", "Add the endpoint (#7)");
  await git(clone, "push");
  answer("merged");
  await runEpic();
  await eventually(() => holdOf("payment-ui", other)).toMatchObject({
    reason: expect.stringMatching(/^backend-api is done.*not in main.*in origin\/main\.$/),
    actions: [{ title: "Update main" }, { title: "Start Anyway" }],
  });
  expect(existsSync(base.checkout("payment-ui"))).toBe(false);

  // A window that has no connection leaves the hold as it is.
  const changes = [];
  const listener = other.epicRuns.onChange(({ after }) => changes.push(after.holds.size));
  other.store.setHealth({ state: "connecting" });
  await other.epicRuns.advance();
  listener.dispose();
  other.store.setHealth(main.store.health);
  expect(changes).not.toContain(0);
});

test("a launch that fails is held with its reason, until Retry", async () => {
  writeFiles(base.checkout("payment-ui"), { "in-the-way": "" });
  await bringCommits(main.git, model, item("payment-ui"));
  await main.epicRuns.advance();
  expect(holdOf("payment-ui")).toMatchObject({
    reason: expect.stringMatching(/^payment-ui could not start.*not registered/s),
    actions: [{ title: "Retry" }],
  });
  expect(runIn(main).syncFault).toBeUndefined();

  rmSync(base.checkout("payment-ui"), { recursive: true });
  await Promise.all([main.epicRuns.advance(), other.epicRuns.advance()]);
  expect(await promptsOf("payment-ui")).toEqual([]);
  await other.dispose();
  s.script("task/payment-ui. Start", busy);
  expect(await main.epicRuns.release(model, item("payment-ui"))).toMatchObject({
    status: "admitted",
  });
  expect(readFileSync(join(base.checkout("payment-ui"), "api.ts"), "utf8")).toContain("reviewed");
});

test("phases wait for a slot, and a pause takes them out of the queue", async () => {
  settings.maxRunning = 1;
  await finish("task status fix-copy");
  const phases = ["gift-cards/schema", "gift-cards/ui"];
  await eventually(queued).toEqual(["schema", "ui"].map((id) => `tasks/gift-cards/phases/${id}`));
  expect((await runEpic()).message).toContain("It has 2 units in the queue.");

  // A unit that is no longer ready gives up its place, and is queued again in the same session.
  const notices = [];
  main.launchQueue.onNotice(({ message }) => notices.push(message));
  main.drafts.add(main.launchQueue.entries.read()[0].sessionId, {
    text: "Mind the tax",
    attachments: [],
  });
  await agency("task dependency add gift-cards payment-ui");
  await eventually(queued).toEqual([]);
  expect(notices).toEqual([expect.stringMatching(/schema has left the queue.*“Mind the tax”/)]);
  await agency("task dependency remove gift-cards payment-ui");
  await eventually(queued).toHaveLength(2);

  await main.epicRuns.advance();
  await main.launchQueue.cancel(main.launchQueue.entries.read()[1].sessionId);
  await eventually(() => holdOf("gift-cards/ui")?.kind).toBe("cancelled");
  const byHand = await main.launch({ target: "tasks/gift-cards/phases/ui", continue: true });
  expect(byHand, byHand.message).toMatchObject({ status: "queued" });
  await eventually(() => holdOf("gift-cards/ui")).toBeUndefined();
  await main.launchQueue.cancel(byHand.sessionId);
  const [{ sessionId }] = main.launchQueue.entries.read();
  main.drafts.add(sessionId, { text: "And the fees", agent: "plan" });
  expect(main.summaries.get(sessionId)).toMatchObject({ agent: "plan", pinned: "plan" });
  await main.epicRuns.pause(model, epic());
  expect([runIn(main).state, queued()]).toEqual(["paused", []]);
  expect(notices.slice(1)).toEqual([
    expect.stringContaining("“And the fees” and your choice of plan"),
  ]);

  // Its empty session takes no plain message, which would leave the unit open for a second start.
  expect(await main.outbox.sendText({ sessionId, text: "Do it" })).toMatchObject({
    status: "blocked",
    message: expect.stringMatching(/schema has not been started/),
  });
  const composer = main.launchQueue.unstarted.handOver(sessionId);
  expect(main.newWork.composed(composer)).toMatchObject({
    prompt: expect.stringMatching(/And the fees\n\nDo it$/),
    continue: true,
  });

  // Text that waits there follows Agency's prompt, and a second pause leaves the user's pick alone.
  main.drafts.add(sessionId, { text: "Typed early" });
  await runEpic("orchestrator");
  expect(main.drafts.get(sessionId).text).toMatch(/^Agency worker launch.*\n\nTyped early$/s);
  await main.epicRuns.pause(model, epic());
  expect(main.newWork.composed(composer).agent).toBe("plan");
  busy.release();
  await eventually(() => s.truth.running()).toEqual([]);
  await Promise.all([main.launchQueue.advance(), main.epicRuns.advance()]);
  expect(await Promise.all(phases.map(promptsOf))).toEqual([[0], [0]]);

  await runEpic("orchestrator");
  await eventually(() => Promise.all(phases.map(promptsOf))).toEqual([[1], [1]]);
  const [{ agent, metadata }] = await s.truth.roots(folderOf("gift-cards/ui"));
  expect([agent, metadata.agency.identity.AGENCY_PHASE_ID]).toEqual(["orchestrator", "ui"]);
  expect(main.launchQueue.unstarted.notesOf(sessionId)).toEqual([]);
});

test("a dependency that gets a commit while a unit is queued holds that unit at its turn", async () => {
  const turn = held();
  s.script("Take the slot", turn);
  await eventually(() => s.truth.running()).toEqual([]);
  await main.reaches(
    await main.start("Take the slot", { directory: s.box.folder("slot") }),
    "running",
  );
  await agency("task create next --epic checkout --repo shop");
  await agency("task dependency add next fix-copy");
  const tips = () => main.launchQueue.entries.read()[0]?.item.tips.commits;
  await eventually(tips).toHaveProperty(["task/fix-copy"]);
  const checkout = base.checkout("fix-copy");
  writeFiles(checkout, { "late.txt": "late\n" });
  await git(checkout, "add", "late.txt");
  await git(checkout, "commit", "--message", "Late");
  turn.release();
  await eventually(() => holdOf("next")?.kind).toBe("commits");
  expect([queued(), await promptsOf("next")]).toEqual([[], [0]]);
  await agency("task status next dropped");
});

test("a renamed epic goes on, holds a reopened unit, and never starts a stopped service", async () => {
  await main.epicRuns.advance();
  await s.box.stopService();
  await eventually(() => main.store.health.state).not.toBe("connected");
  await agency(`epic rename checkout ${(key = "till")}`);
  await eventually(() => epic() && runIn(main)?.state).toBe("running");
  await agency("task create late --epic till --repo shop");
  await agency("task status fix-copy open");
  await eventually(() => holdOf("fix-copy")?.kind).toBe("reopened");
  await main.epicRuns.advance();
  const launched = await main.launch({ target: "tasks/late", permit: root });
  expect([launched.remedy, existsSync(base.checkout("late"))]).toEqual(["connect", false]);
  expect(holdOf("late")).toBeUndefined();
});

test("a dropped dependency is told, and the run ends with its epic and leaves nothing behind", async () => {
  const changes = [];
  main.epicRuns.onChange(({ before, after }) => after ?? changes.push(before.epic));
  await finish("task status payment-ui");
  await agency("task dependency add late fix-copy");
  await agency("task status fix-copy dropped");
  await eventually(() => holdOf("late")?.reason).toMatch(/depends on fix-copy, which was dropped/);
  await agency("task status late dropped");
  for (const phase of ["schema", "ui"]) await agency(`phase status gift-cards ${phase} dropped`);
  await eventually(() => changes).toEqual(["till"]);
  await eventually(() => readdirSync(join(s.box.home, "editor-data/epic-runs"))).toEqual([]);
  expect(await git(base.remote, "branch", "--format=%(refname:short)")).toMatch(/^main\s*$/);
});
