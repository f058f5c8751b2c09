import { join } from "node:path";
import { expect, test } from "vitest";
import { call, INTERVIEW, roundReply } from "../../../scripts/sandbox/model.mjs";
import { createWorkbase } from "../../../scripts/sandbox/workbase.mjs";
import { held } from "../../support/service.mjs";
import { memoryStorage } from "../../support/storage.mjs";
import { sharedService } from "../../support/window.mjs";

const s = sharedService({ config: { default_agent: "build" } });
const settings = { continueOnIdle: true };
const checklist = { text: "Progress:\n\n- [x] Fix the banner\n- [ ] Update the tests" };
const reminder = expect.stringMatching(/^Automatic reminder: your checklist has 1 open item\./);

async function rested(window, ...steps) {
  s.script("some work", ...steps);
  const id = await window.start("some work");
  await expect.poll(() => s.truth.prompts(id)).toHaveLength(1);
  await expect.poll(s.truth.running).not.toContain(id);
  return id;
}

/** The decision that the timer would take, taken now, sends nothing. */
async function expectNoReminder(window, id) {
  const before = await s.truth.prompts(id);
  expect((await window.continuation.consider(id))?.status).not.toBe("admitted");
  expect([await s.truth.prompts(id), await s.truth.inbox(id)]).toEqual([before, []]);
}

test("one reminder follows each real message, under the pin, whichever windows are open", async () => {
  const window = await s.open({ settings });
  const other = await window.another({ storage: memoryStorage() });
  s.script("Automatic reminder", checklist);
  const id = await rested(window, checklist);
  await s.client.session.switchAgent({ sessionID: id, agent: "build" });
  await expect
    .poll(() => s.truth.replies(id))
    .toEqual(Array(2).fill(`orchestrator: ${checklist.text}`));
  await window.reaches(id, "done");
  for (const each of [window, other, await window.another({ storage: memoryStorage() })])
    await expectNoReminder(each, id);
  expect(await s.truth.prompts(id)).toEqual(["some work", reminder]);

  await window.outbox.sendText({ sessionId: id, text: "some work again" });
  await expect
    .poll(() => s.truth.prompts(id))
    .toEqual(["some work", reminder, "some work again", reminder]);
});

test("two windows that decide at the same moment send it once", async () => {
  const id = await rested(await s.open(), checklist);
  const folder = (await s.truth.session(id)).location.directory;
  const { proxy, window } = await s.proxied({ folder, settings });
  const other = await window.another({ storage: memoryStorage() });
  const both = Promise.withResolvers();
  let arrived = 0;
  // Both pass every check before either has marked the reminder as used up.
  proxy.before(/PUT .*environment/, () => (++arrived === 2 ? both.resolve() : both.promise));
  await Promise.all([window, other].map(({ continuation }) => continuation.consider(id)));
  await expect.poll(() => s.truth.replies(id)).toHaveLength(2);
  expect(proxy.seen.filter((line) => line.endsWith("/prompt"))).toHaveLength(2);
  expect([await s.truth.prompts(id), await s.truth.inbox(id)]).toEqual([
    ["some work", reminder],
    [],
  ]);
});

test("a send that fails uses up the reminder, for other windows too", async () => {
  const id = await rested(await s.open(), checklist);
  const folder = (await s.truth.session(id)).location.directory;
  const { proxy, window } = await s.proxied({ folder, settings });
  proxy.refuse(/POST .*\/prompt/);
  expect(await window.continuation.consider(id)).toMatchObject({ status: "unconfirmed" });
  proxy.heal();
  await expectNoReminder(window, id);
  await expectNoReminder(await window.another({ storage: memoryStorage() }), id);
});

test("a Stop in one window prevents the reminder of another", async () => {
  const id = await rested(await s.open(), checklist);
  const window = await s.open({ folder: (await s.truth.session(id)).location.directory, settings });
  await window.sessionActions.load(id);
  await window.sessionActions.stop(id);
  await expect.poll(() => window.store.get(id).session.ourMetadata.nudged).toBeDefined();
  await expectNoReminder(await window.another({ storage: memoryStorage() }), id);
});

test("a draft in one workspace prevents the reminder of another", async () => {
  const window = await s.open({ settings });
  const turn = held(checklist);
  s.script("typed over", turn);
  const id = await window.start("typed over");
  await window.reaches(id, "running");
  window.drafts.save(id, { ...window.drafts.get(id), text: "Wait, first" });
  turn.release();
  await expect.poll(() => window.store.get(id).session.ourMetadata.nudged).toBeDefined();
  await expectNoReminder(await window.stranger(), id);
});

test("a reminder from another workspace leaves the session's variables", async () => {
  const window = await s.open({ settings: { environment: { EXTRA: "added" } } });
  const id = await rested(window, checklist);
  s.script("Automatic reminder", { tools: [call.shell('echo "[$EXTRA]"')] });
  const other = await window.another({ storage: memoryStorage(), settings });
  expect(await other.continuation.consider(id)).toMatchObject({ status: "admitted" });
  await expect.poll(() => s.truth.shellOutputs(id)).toEqual(["[added]"]);
});

test("it is off by default", async () => {
  const window = await s.open();
  await expectNoReminder(window, await rested(window, checklist));
});

test("not when the agent asks for confirmation in plain prose", async () => {
  const window = await s.open({ settings });
  await expectNoReminder(
    window,
    await rested(window, { text: `${checklist.text}\n\nConfirm and the rest is next.` }),
  );
});

test("not when the service has a request that the window never heard of", async () => {
  const id = await rested(await s.open(), checklist);
  const folder = (await s.truth.session(id)).location.directory;
  const { proxy, window } = await s.proxied({ folder, settings });
  await window.connection.refresh(true);
  proxy.loseEvents();
  await s.client.session.form.create({
    sessionID: id,
    title: "Q",
    fields: [{ key: "a", type: "boolean" }],
  });
  await expectNoReminder(window, id);
});

test("not while a background child runs, nor after the user stopped it", async () => {
  const window = await s.open({ settings });
  s.script("background job", held());
  s.script("<subagent", checklist);
  const id = await rested(
    window,
    { tools: [call.subagent("general", "Job", "background job", { background: true })] },
    checklist,
  );
  await expectNoReminder(window, id);
  await s.client.session.interrupt({ sessionID: window.summaries.get(id).cards[0].sessionId });
  await expect.poll(() => s.truth.replies(id)).toHaveLength(2);
  await window.reaches(id, "done");
  await expectNoReminder(window, id);
});

test("not after a failure, or a Stop that came as the turn ended", async () => {
  const window = await s.open({ settings });
  await expectNoReminder(
    window,
    await rested(
      window,
      { ...checklist, tools: [call.shell("true")] },
      { status: 400, message: "No" },
    ),
  );
  const quiet = await s.open();
  const id = await rested(quiet, checklist);
  const watching = await quiet.another({ settings });
  await watching.connection.track(id);
  await watching.sessionActions.stop(id);
  await expectNoReminder(watching, id);
});

test("not in a session that is not ours, nor in an interview", async () => {
  const window = await s.open({ settings });
  s.script("their work", checklist);
  const { id } = await s.client.session.create({ location: { directory: window.folder } });
  await s.client.session.prompt({ sessionID: id, text: "their work" });
  await window.reaches(id, "done");
  await expectNoReminder(window, id);

  s.script(INTERVIEW, (request) => roundReply(request, { note: checklist.text }));
  const { sessionId } = await window.interviewStarter.start({
    directory: window.folder,
    idea: "Lists",
  });
  await window.reaches(sessionId, "done");
  await expectNoReminder(window, sessionId);
});

test("a task that was dropped during the turn is not told to go on, and another task's window does not take its session in", async () => {
  const { root } = await createWorkbase(s.box);
  const window = await s.open({ folder: root, settings });
  const neighbour = await s.open({ folder: join(root, "tasks/backend-api"), settings });
  const turn = held(checklist);
  s.script("soon dropped", turn);
  const id = await window.start("soon dropped", { target: "tasks/fix-copy", agent: "build" });
  for (const each of [window, neighbour]) await each.reaches(id, "running");
  await s.box.run("agency", ["task", "status", "fix-copy", "dropped"], { cwd: root });
  const model = await window.workbases.at(root);
  await expect
    .poll(async () => (await model.current()).itemAt("tasks/fix-copy").finished)
    .toBe(true);
  turn.release();
  for (const each of [window, neighbour]) await each.reaches(id, "done");
  for (const each of [window, neighbour]) await expectNoReminder(each, id);
  expect(neighbour.summaries.list()).toEqual([]);
});
