import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { createWorkbase } from "../../../scripts/sandbox/workbase.mjs";
import { queueNotes } from "../../../src/features/launch/queue/queue-notes";
import { launchBatch } from "../../../src/features/launch/ready-work";
import { countWork, inOrderOfNeed } from "../../../src/sessions/attention";
import { newWorkKey } from "../../../src/sessions/drafts/drafts";
import { namedAgents, ranAs, resultsOf } from "../../support/heard.mjs";
import { ageLocks, interruptionsIn, startDoomed } from "../../support/kill.mjs";
import { held } from "../../support/service.mjs";
import { openWindow, ownSandbox, sharedService } from "../../support/window.mjs";

const s = sharedService({ config: namedAgents });
const unwatched = { signal: new AbortController().signal, report() {} };
const capped = (maxRunning, more) => ({ settings: { maxRunning, ...more } });
const atRest = () => expect.poll(s.truth.running).toEqual([]);
const turns = [];
afterEach(async () => {
  for (const turn of turns.splice(0)) turn.release();
  await atRest();
});

/** Takes a slot until `release()`. */
async function occupy(window, box = s.box) {
  const [turn, cue] = [held(), `Busy ${Math.random()}`];
  turns.push(turn);
  box.model.script(cue, turn);
  await window.reaches(await window.start(cue), "running");
  return turn;
}

async function queue(window, prompt, more) {
  const result = await window.launch({ prompt, ...more });
  expect(result, result.message).toEqual({ status: "queued", sessionId: expect.any(String) });
  return result.sessionId;
}

const heard = (cue, box = s.box) =>
  box.model.requests
    .filter(({ prompt, results }) => prompt.includes(cue) && results.length === 0)
    .map(({ prompt }) => prompt);
const noteOf = (window, id) => queueNotes(window.launchQueue.entries.get(id))[0];
const places = (window, ids) => ids.map((id) => window.summaries.get(id)?.queuePosition);

test("twenty launches at once from two folders never pass the cap, and each starts once, in order, with its own environment", async () => {
  const windows = await Promise.all(
    ["a", "b"].map((WHO) => s.open(capped(2, { environment: { WHO } }))),
  );
  const twin = await windows[0].another();
  const gate = held({});
  turns.push(gate);
  let [atWork, most] = [0, 0];
  s.script(
    "Crowd",
    async ({ prompt }) => {
      most = Math.max(most, ++atWork);
      await gate();
      return /1[89]/.test(prompt) ? { tools: [call.shell("echo $WHO")] } : void atWork--;
    },
    () => void atWork--,
  );
  const prompts = Array.from({ length: 20 }, (_, n) => `Crowd ${n}.`);
  const results = await Promise.all(prompts.map((prompt, n) => windows[n % 2].launch({ prompt })));
  const queued = results.flatMap(({ status, sessionId }, n) =>
    status === "queued" ? { n, sessionId } : [],
  );
  expect([queued.length, results.filter(({ status }) => status === "admitted").length]).toEqual([
    18, 2,
  ]);
  const own = queued.filter(({ n }) => n % 2 === 0).map(({ sessionId }) => sessionId);
  await expect.poll(() => places(twin, own)).toEqual(own.map((_, index) => index + 1));

  await expect.poll(() => atWork).toBe(2);
  gate.release();
  await expect.poll(() => [heard("Crowd").length, atWork], { timeout: 60_000 }).toEqual([20, 0]);
  expect([heard("Crowd").sort(), most]).toEqual([prompts.toSorted(), 2]);
  expect(prompts.slice(-2).map((it) => resultsOf(s.box, it))).toEqual([["a"], ["b"]]);
  const began = await Promise.all(own.map(async (id) => (await s.truth.session(id)).time.busy));
  expect(began).toEqual(began.toSorted());
  await expect.poll(() => own.map((id) => twin.drafts.get(id).text).join("")).toBe("");
});

test("a session of another project that waits for an answer holds the slot, and the earlier launch of two folders gets it", async () => {
  const [other, first, second] = await Promise.all([{}, capped(1), capped(1)].map(s.open));
  s.script("Ask first", { tools: [call.question("Which?", ["This"])] });
  const asking = await other.start("Ask first");
  await other.reaches(asking, "waiting");
  await queue(first, "Turn 1");
  await queue(second, "Turn 2");
  await queue(second, "Turn 3");
  await queue(first, "Turn 4");
  // A dismissed run has no end, so just after a connect it would be given 3 s to resume.
  for (const { launchQueue } of [first, second]) launchQueue.slots.connectedAt = 0;
  await other.sessionActions.reply(other.summaries.get(asking).requests[0], { kind: "dismiss" });
  await expect.poll(() => heard("Turn ")).toEqual([1, 2, 3, 4].map((n) => `Turn ${n}`));
});

test("the queue is reordered, started past the cap, cancelled and edited, and outlasts a reload", async () => {
  const options = capped(1);
  let window = await s.open(options);
  const idle = await window.start("Earlier");
  await window.reaches(idle, "done");
  await occupy(window);
  const attachments = [{ name: "note", uri: "data:text/plain;base64,aGk=" }];
  const ids = [];
  for (const name of "ABCDEFGH")
    ids.push(await queue(window, `Job ${name}\nin full`, { attachments, agent: "build" }));
  const [a, b, c, d, e, f, g, h] = ids;
  expect(window.summaries.get(a).title).toBe("Job A in full");
  window.launchQueue.move(c, "first");
  window.launchQueue.move(a, "down");
  window.launchQueue.move(h, "up");
  window.launchQueue.move(c, "up");
  await window.dispose();
  window = await window.another();
  await expect
    .poll(() => places(window, [c, b, a, d, e, f, h, g]))
    .toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  const { launchQueue, drafts, sessionActions } = window;

  const followUp = await window.outbox.sendText({ sessionId: idle, text: "Follow up" });
  expect(followUp.status).toBe("admitted");
  const clicks = await Promise.allSettled([launchQueue.startNow(d), launchQueue.startNow(d)]);
  expect(clicks.map(({ value }) => value.status).sort()).toEqual(["admitted", "done"]);
  await launchQueue.cancel(e);
  await sessionActions.stop(f);
  await sessionActions.update(g, { archived: true });
  await sessionActions.remove(h);
  for (const [id, name] of Object.entries({ [e]: "E", [f]: "F", [g]: "G" }))
    expect(drafts.get(id)).toMatchObject({
      text: `Job ${name}\nin full`,
      attachments,
      agent: "build",
    });
  expect(drafts.history()).toContain("Job H\nin full");
  drafts.save(b, { text: "Job B, half ty" });
  expect(noteOf(window, b).brief).toBe("edited, on hold");

  options.settings.maxRunning = 2;
  await window.reconfigure();
  await window.reaches(a, "done");
  const names = () => heard("Job ").map((prompt) => /Job (\w)/.exec(prompt)[1]);
  expect(names()).toEqual(["D", "C", "A"]);
  expect(ranAs(s.box, "Job C")).toEqual(["build"]);
  expect((await s.truth.messages(c)).find(({ type }) => type === "user").files).toHaveLength(1);

  options.settings.maxRunning = 1;
  drafts.save(b, { text: "/greet Job B" });
  expect(await launchQueue.requeue(b)).toMatchObject({ status: "queued" });
  options.settings.maxRunning = 0;
  await window.reconfigure();
  await expect.poll(() => heard("Job B")).toEqual([expect.stringMatching(/^Greet Job B/)]);
  await expect.poll(() => [launchQueue.entries.read(), drafts.get(b).text]).toEqual([[], ""]);
});

test("Continue says so if unsent text in the session puts it on hold", async () => {
  const window = await s.open(capped(1));
  const { sessionId } = await window.launch({ promptless: true });
  window.drafts.save(sessionId, { text: "Half a thou" });
  await occupy(await s.open());
  expect(await window.launch({ prompt: "Once more", continue: true })).toEqual({
    status: "queued",
    sessionId,
    message: expect.stringContaining("on hold"),
  });
  expect(window.drafts.get(sessionId).text).toBe("Half a thou\n\nOnce more");
});

test("a launch that is cancelled as it gets its slot gives the slot back", async () => {
  const { proxy, window } = await s.proxied(capped(1));
  const cancel = new AbortController();
  proxy.before(/POST .*\/session$/, () => cancel.abort());
  expect(await window.launch({ prompt: "Never mind" }, { signal: cancel.signal })).toMatchObject({
    status: "cancelled",
    sessionId: expect.any(String),
  });
  await window.reaches(await window.start("This instead"), "done");
});

test("an entry that cannot start says why, keeps its prompt and lets the rest go, and a setup comes first", async () => {
  const folder = await s.box.repository("repo", { "a.txt": "one\n" });
  const window = await s.open({ folder, ...capped(1, { worktree: { setup: "touch ready" } }) });
  const turn = await occupy(window);
  const discarded = await queue(window, "Fate 1", { worktree: true });
  const directory = s.box.folder("brief");
  const homeless = await queue(window, "Fate 2", { directory });
  const agentless = await queue(window, "Fate 3");
  const overtaken = await queue(window, "Fate 4");
  const request = { directory: folder, prompt: "Fate 5", candidates: [{}, { agent: "build" }] };
  const compared = await window.comparisonStarter.start(request, unwatched);
  expect(compared).toMatchObject({ status: "queued", message: expect.stringContaining("Queued") });
  const directoryOf = (id) => window.summaries.get(id).directory;
  expect(existsSync(join(directoryOf(compared.sessionIds[0]), "ready"))).toBe(true);
  expect(window.firstPrompts.of(discarded)).toEqual([]);

  await window.removals.discard(await window.worktrees.at(directoryOf(discarded)));
  await expect.poll(() => noteOf(window, discarded).text).toContain("worktree was discarded");
  rmSync(directory, { recursive: true });
  window.drafts.save(agentless, { agent: "retired" });
  const message = { sessionId: overtaken, text: "Something else", origin: "command" };
  expect(await window.sessionActions.send(message)).toMatchObject({ status: "blocked" });
  await s.client.session.prompt({ sessionID: overtaken, text: "From the TUI" });
  turn.release();
  for (const id of compared.sessionIds) await window.reaches(id, "done");
  expect(heard("Fate")).toEqual(["Fate 5", "Fate 5"]);
  expect(noteOf(window, homeless).text).toContain("no longer exists");
  expect(noteOf(window, agentless).text).toContain("retired");
  const left = [discarded, homeless, agentless, overtaken];
  expect(left.map((id) => window.drafts.get(id).text)).toEqual(
    [1, 2, 3, 4].map((n) => `Fate ${n}`),
  );
  expect(places(window, left)).toEqual(left.map(() => undefined));

  window.drafts.save(agentless, { agent: "build" });
  await window.launchQueue.requeue(agentless);
  await expect.poll(() => ranAs(s.box, "Fate 3")).toEqual(["build"]);
});

test("an Agency task is queued once, and gets its status and identity only when it starts", async () => {
  const { root } = await createWorkbase(s.box);
  const window = await s.open({ folder: root, ...capped(1) });
  const model = await (await window.workbases.at(root)).current();
  const turn = await occupy(await s.open());
  const targets = ["tasks/fix-copy", "tasks/backend-api"];
  expect(await launchBatch(window.newWork, { model, targets }, unwatched)).toMatchObject({
    status: "queued",
    message: "Queued until a slot is free: fix-copy, backend-api.",
  });
  const [dropped, kept] = window.launchQueue.entries.read().map(({ sessionId }) => sessionId);
  expect(await queue(window, "Be brief", { target: targets[1] })).toBe(kept);
  await queue(window, "Mind the tone", { target: targets[0] });
  const statusOf = (target) => /status: (\w+)/.exec(readFileSync(join(root, target, "TASK.md")))[1];
  expect(statusOf(targets[1])).toBe("open");
  await s.box.run("agency", ["task", "status", "fix-copy", "dropped"], { cwd: root });

  s.script("Be brief", { tools: [call.shell("echo $AGENCY_TASK_ID")] });
  turn.release();
  await expect
    .poll(() => resultsOf(s.box, "Be brief"), { timeout: 60_000 })
    .toEqual(["backend-api"]);
  expect(heard("Be brief")).toEqual([expect.stringMatching(/task\/backend-api.*\n\nBe brief$/s)]);
  expect(statusOf(targets[1])).toBe("working");
  expect(noteOf(window, dropped).text).toContain("fix-copy is dropped");
  const composer = await window.launchQueue.cancel(dropped);
  expect(window.drafts.get(newWorkKey(composer))).toMatchObject({ text: "Mind the tone" });
}, 180_000);

test.each([
  ["with its prompt lost", false],
  ["as it is queued, and again with its prompt on the way", true],
])("an entry starts once after its window is killed %s", async (name, arrives) => {
  const { proxy, window } = await s.proxied(capped(1));
  const { folder } = window;
  const turn = await occupy(window);
  const launch = { prompt: `Killed ${name}` };
  if (!arrives) await queue(window, launch.prompt);
  await window.dispose();
  if (arrives)
    await (
      await startDoomed(s.box, { folder, launch, dieAt: "Queued", ...capped(1) })
    ).killed;
  ageLocks(s.box);
  const { id } = (await s.truth.roots(folder)).find(({ time }) => !time.busy);
  turn.release();
  let doomed;
  proxy.before(/POST .*\/prompt$/, async () => {
    (await doomed).kill();
    if (!arrives) throw new Error("The request goes no further.");
  });
  doomed = startDoomed(s.box, { folder, waits: true, env: proxy.env, ...capped(1) });
  await (
    await doomed
  ).killed;
  ageLocks(s.box);

  const next = await s.open({ folder, ...capped(1) });
  await next.reaches(id, "done");
  await expect.poll(() => next.launchQueue.entries.read()).toEqual([]);
  expect([await s.truth.prompts(id), next.drafts.get(id).text]).toEqual([[`Killed ${name}`], ""]);
  expect(await interruptionsIn(next)).toEqual([]);
});

test("an unconfirmed start is not sent again by itself, and nothing is asked of the service at rest", async () => {
  const options = { ...capped(1), dataFolder: s.box.folder("own-data") };
  const { proxy, window } = await s.proxied(options);
  const turn = await occupy(window);
  const id = await queue(window, "In doubt");
  proxy.refuse(/POST .*\/prompt$/);
  turn.release();
  await expect.poll(() => noteOf(window, id).brief).toBe("start unconfirmed");
  expect(countWork(window.summaries.list())).toMatchObject({ failed: 1, queued: 0 });
  expect(inOrderOfNeed(window.summaries.list())[0].id).toBe(id);
  proxy.heal();
  await window.launchQueue.advance();
  const asked = proxy.seen.length;
  await window.launchQueue.advance();
  expect([proxy.seen.length, heard("In doubt"), window.drafts.get(id).text]).toEqual([
    asked,
    [],
    "In doubt",
  ]);
  expect(await window.launchQueue.requeue(id)).toMatchObject({ status: "admitted" });
  await expect.poll(() => heard("In doubt")).toEqual(["In doubt"]);
});

test("on OpenCode 1 the queue waits for another window's server, and never starts a server itself", async () => {
  const box = await ownSandbox({ version: "1.19.5" });
  const first = await openWindow(box, capped(1));
  const second = await first.another();
  const turn = await occupy(first, box);
  const id = await queue(second, "Later");
  const third = await first.another({ settings: {} });
  await third.launchQueue.advance();
  expect([third.store.health.state, heard("Later", box)]).toEqual(["stopped", []]);
  turn.release();
  await expect.poll(() => heard("Later", box)).toEqual(["Later"]);
  await expect.poll(() => second.launchQueue.entries.get(id)).toBeUndefined();
});

test("a session that is about to be reminded keeps its slot", async () => {
  const window = await s.open(capped(1, { continueOnIdle: true }));
  const [first, second] = [held({ text: "Progress:\n\n- [x] One\n- [ ] Two" }), held()];
  turns.push(first, second);
  s.script("Half a job", first);
  s.script("Automatic reminder", second);
  const id = await window.start("Half a job");
  await window.reaches(id, "running");
  const next = await queue(window, "After the reminder");
  first.release();
  await expect.poll(() => heard("Automatic reminder")).toHaveLength(1);
  await window.launchQueue.advance();
  expect([heard("After the reminder"), places(window, [next])]).toEqual([[], [1]]);
  second.release();
  await window.reaches(next, "done");
});
