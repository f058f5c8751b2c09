import { expect, test } from "vitest";
import { call } from "../../scripts/sandbox/model.mjs";
import { ancestorsOf, sessionVia } from "../../src/sessions/store/ancestry";
import { planDeletion } from "../../src/features/session-actions/deletion";
import { childIdIn, held } from "../support/service.mjs";
import { sharedService } from "../support/window.mjs";

const s = sharedService();
const files = { "cart.ts": "export {};\n" };
const read = { tools: [call.read("cart.ts")] };

/**
 * The cards are right live, and the very same in a reloaded window and in one that attaches now and
 * remembers nothing.
 */
async function expectCards(window, id, expected) {
  const cardsIn = ({ summaries }) => summaries.get(id)?.cards;
  await expect.poll(() => cardsIn(window)).toMatchObject(expected);
  for (const later of [await window.another(), await window.stranger()]) {
    await later.connection.track(id);
    await expect.poll(() => cardsIn(later)).toMatchObject(expected);
    expect(cardsIn(later)).toEqual(cardsIn(window));
    later.connection.dispose();
  }
  return cardsIn(window);
}

test("a card shows its child's agent, count, current tool and usage, and freezes at the true duration", async () => {
  const window = await s.open({ files });
  s.script("plain root", { tools: [call.subagent("general", "Find strings", "plain child")] });
  s.script("plain child", read, { tools: [call.shell("until [ -e go ]; do sleep 0.05; done")] });
  const id = await window.start("plain root");
  const card = { agent: "general", description: "Find strings", model: "scripted/m", toolCalls: 2 };
  await expectCards(window, id, [
    {
      ...card,
      state: "running",
      activity: expect.stringMatching(/^Shell until/),
      tokens: 1000,
      cost: 0.1,
    },
  ]);

  await s.box.run("touch", ["go"], { cwd: window.folder });
  await window.reaches(id, "done");
  const [{ id: sessionId, time }] = await s.truth.children(id);
  await expectCards(window, id, [
    { ...card, sessionId, state: "done", started: time.created, ended: time.idle, tokens: 3000 },
  ]);
});

test("a background child runs on after its call has completed and its parent is idle", async () => {
  const window = await s.open({ files });
  const end = held();
  s.script("background root", {
    tools: [call.subagent("general", "Later", "background child", { background: true })],
  });
  s.script("background child", read, end);
  const id = await window.start("background root");
  await expect.poll(() => s.truth.replies(id)).toHaveLength(1);
  await expect.poll(s.truth.running).not.toContain(id);
  await expectCards(window, id, [{ state: "running", toolCalls: 1 }]);
  expect(window.summaries.get(id)).toMatchObject({ state: "running", unread: false });

  end.release();
  await expect.poll(() => s.truth.replies(id)).toHaveLength(2);
  await expectCards(window, id, [{ state: "done", toolCalls: 1 }]);
});

test("parallel calls with one description each get their own child, and one stops alone", async () => {
  const window = await s.open({ files });
  const end = held();
  const names = ["twin a", "twin b", "twin c"];
  s.script("parallel root", { tools: names.map((name) => call.subagent("general", "Same", name)) });
  names.forEach((name, index) => s.script(name, ...Array(index + 1).fill(read), end));
  const id = await window.start("parallel root");
  const running = [1, 2, 3].map((toolCalls) => ({
    description: "Same",
    state: "running",
    toolCalls,
  }));
  await expect
    .poll(() => s.box.model.requests.filter(({ prompt }) => prompt.includes("twin")))
    .toHaveLength(9);
  const cards = await expectCards(window, id, running);

  await window.sessionActions.stop(cards[1].sessionId);
  await expectCards(window, id, [{ state: "running" }, { state: "stopped" }, { state: "running" }]);
  end.release();
  await expectCards(window, id, [{ state: "done" }, { state: "stopped" }, { state: "done" }]);
});

test("a child that a second call reuses is counted in two parts", async () => {
  const window = await s.open({ files });
  const end = held();
  s.script(
    "reuse root",
    { tools: [call.subagent("general", "First", "first job")] },
    (request) => ({
      tools: [call.subagent("general", "Second", "second job", { sessionID: childIdIn(request) })],
    }),
  );
  s.script("first job", read, read);
  s.script("second job", read, end);
  const id = await window.start("reuse root");
  const first = { description: "First", state: "done", toolCalls: 2, tokens: 3000 };
  await expectCards(window, id, [
    first,
    { description: "Second", state: "running", toolCalls: 1, tokens: 1000 },
  ]);
  end.release();
  const [one, two] = await expectCards(window, id, [
    first,
    { state: "done", toolCalls: 1, tokens: 2000 },
  ]);
  expect(two.sessionId).toBe(one.sessionId);
  expect(two.started).toBeGreaterThanOrEqual(one.ended);
});

test("a child that waits to retry says when and why", async () => {
  const window = await s.open();
  s.script("retry root", { tools: [call.subagent("general", "Limited", "retry child")] });
  s.script("retry child", { status: 429, message: "Slow down", retryAfter: 50 });
  const id = await window.start("retry root");
  await expect.poll(() => window.summaries.get(id).cards[0]?.state).toBe("retrying");
  const { attempt, at, reason } = window.summaries.get(id).cards[0].retry;
  expect([attempt, reason]).toEqual([2, "Slow down"]);
  expect(at).toBeGreaterThan(Date.now());

  const reloaded = await window.another();
  await expect
    .poll(() => reloaded.summaries.get(id)?.cards)
    .toMatchObject([{ state: "retrying", retry: { attempt, at, reason } }]);
  await window.sessionActions.stop(id);
  await expectCards(window, id, [{ state: "stopped" }]);
});

test("a retry that gets through is running again", async () => {
  const window = await s.open();
  let attempts = 0;
  const rest = Promise.withResolvers();
  s.script("second try root", { tools: [call.subagent("general", "Lucky", "second try child")] });
  s.script("second try child", () =>
    attempts++
      ? { text: "half and half", midway: rest.promise }
      : { status: 429, message: "Slow down", retryAfter: 1 },
  );
  const id = await window.start("second try root");
  await expect.poll(() => attempts).toBe(2);
  await expectCards(window, id, [{ state: "running" }]);
  rest.resolve();
});

test("a failed child gives its reason, and so does a call that never got a child", async () => {
  const window = await s.open();
  s.script("failing root", {
    tools: [
      call.subagent("general", "Doomed", "failing child"),
      call.subagent("nobody", "Stillborn", "never"),
    ],
  });
  s.script("failing child", { status: 400, message: "Context is too long" });
  const id = await window.start("failing root");
  await window.reaches(id, "done");
  const [, stillborn] = await expectCards(window, id, [
    { state: "failed", reason: "Context is too long", toolCalls: 0 },
    { state: "failed", reason: expect.stringContaining("nobody") },
  ]);
  expect([stillborn.sessionId, stillborn.toolCalls]).toEqual([undefined, undefined]);
});

test("cards nest, and waiting and cost roll up to the root", async () => {
  const window = await s.open();
  s.script("nested root", { tools: [call.subagent("careful", "Middle", "nested child")] });
  s.script("nested child", { tools: [call.subagent("careful", "Inner", "nested grandchild")] });
  s.script("nested grandchild", { tools: [call.shell("echo hello")] });
  const id = await window.start("nested root");
  await expectCards(window, id, [
    { state: "waiting", cards: [{ description: "Inner", state: "waiting" }] },
  ]);
  const { state, requests } = window.summaries.get(id);
  expect([state, requests]).toMatchObject([
    "waiting",
    [{ kind: "permission", resources: ["echo hello"], saves: ["echo *"] }],
  ]);

  await window.sessionActions.reply(requests[0], { kind: "allow", scope: "once" });
  await window.reaches(id, "done");
  await expectCards(window, id, [
    { state: "done", cost: 0.4, cards: [{ state: "done", cost: 0.2 }] },
  ]);
  // Two steps at each of three levels, and the root's title.
  expect(window.summaries.get(id).cost).toBeCloseTo(0.7);
});

test("a call that is waiting for its child is starting, or waiting if it needs permission", async () => {
  const config = { agent: { orchestrator: { permission: { task: "ask" } } } };
  const window = await s.open({ files: { "opencode.json": JSON.stringify(config) } });
  s.script("asking root", { tools: [call.subagent("general", "Not yet", "work")] });
  const states = new Set();
  window.store.onDidChangeSession(({ rootId }) =>
    states.add(window.summaries.get(rootId)?.cards[0]?.state),
  );
  const id = await window.start("asking root");
  const [card] = await expectCards(window, id, [{ description: "Not yet", state: "waiting" }]);
  expect(card.sessionId).toBeUndefined();
  await window.sessionActions.reply(window.summaries.get(id).requests[0], {
    kind: "allow",
    scope: "once",
  });
  await window.reaches(id, "done");
  expect([...states].filter(Boolean).sort()).toEqual(["done", "running", "starting", "waiting"]);
});

test("a child that matches no call still gets a card", async () => {
  const window = await s.open({ files });
  const { sessionId: id } = await window.launch({ promptless: true });
  const child = await s.client.session.create({
    parentID: id,
    title: "By a plugin",
    agent: "explore",
  });
  s.script("stray work", read);
  await s.client.session.prompt({ sessionID: child.id, text: "stray work" });
  await expectCards(window, id, [
    { agent: "explore", description: "By a plugin", state: "done", toolCalls: 1 },
  ]);
});

test("a deleted child leaves a card that says so, with no count and nothing to open", async () => {
  const window = await s.open({ files });
  s.script("deleting root", { tools: [call.subagent("general", "Gone", "deleted child")] });
  s.script("deleted child", read);
  const id = await window.start("deleting root");
  await window.reaches(id, "done");
  await s.client.session.remove({ sessionID: window.summaries.get(id).cards[0].sessionId });
  const [card] = await expectCards(window, id, [
    { description: "Gone", state: "done", deleted: true },
  ]);
  expect([card.sessionId, card.toolCalls]).toEqual([undefined, undefined]);
  const reloaded = await window.another();
  await expect.poll(() => reloaded.summaries.get(id)?.delegates).toBe(true);
});

test("a sub-agent that goes on for the original is not at work in a fork, and does not end there", async () => {
  const window = await s.open({ files });
  const child = held();
  const background = call.subagent("general", "Busy", "busy child", { background: true });
  s.script("root of the busy", { tools: [background] }, { text: "It runs." });
  s.script("busy child", child);
  const id = await window.start("root of the busy");
  await expect.poll(() => s.truth.replies(id)).toHaveLength(1);
  await expectCards(window, id, [{ state: "running" }]);
  const { sessionId: fork } = await window.sessionActions.fork(id);
  await window.connection.track(fork);
  await expectCards(window, fork, [{ sessionId: expect.any(String), state: "stopped" }]);
  child.release();
  await expect.poll(() => window.summaries.get(id).cards).toMatchObject([{ state: "done" }]);
  expect(window.summaries.get(fork).cards).toMatchObject([{ state: "stopped" }]);
});

test("a fork shows the original's cards, leads back to itself, and is named when one is deleted", async () => {
  const window = await s.open({ files });
  s.script("forked root", { tools: [call.subagent("general", "Shared", "forked child")] });
  s.script("forked child", read);
  const id = await window.start("forked root");
  await window.reaches(id, "done");
  const { sessionId: fork } = await window.sessionActions.fork(id);
  await window.connection.track(fork);
  await expectCards(window, fork, [{ description: "Shared", state: "done", toolCalls: 1 }]);

  const { store } = window;
  const [{ sessionId: child }] = window.summaries.get(fork).cards;
  const { ended } = window.summaries.get(fork).cards[0];
  await s.client.session.prompt({ sessionID: child, text: "More for the original" });
  await expect.poll(() => window.summaries.get(id).cards[0].ended).toBeGreaterThan(ended);
  expect(window.summaries.get(fork).cards).toMatchObject([{ state: "done", toolCalls: 1, ended }]);
  const wayBack = (from) => ancestorsOf(store, sessionVia(store, child, from)).map((it) => it.id);
  expect([wayBack(fork), wayBack(id)]).toEqual([[fork], [id]]);

  await window.sessionActions.update(id, { title: "Original" });
  await window.sessionActions.update(fork, { title: "Copy" });
  const reloaded = await window.stranger();
  await expect.poll(() => reloaded.summaries.list()).toHaveLength(2);
  const detailFor = async (doomed) =>
    (await planDeletion(reloaded, await reloaded.sessionActions.load(doomed))).detail;
  expect(await detailFor(child)).toContain("sub-agent of “Original”, shared with the fork “Copy”");
  expect(await detailFor(id)).toContain("shared with the fork “Copy”");
  expect(await detailFor(fork)).not.toMatch(/sub-agent/);
});

test("stopping a root stops its background children, and it stays stopped", async () => {
  const window = await s.open();
  const never = held();
  const background = (name) =>
    call.subagent("general", name, "endless child", { background: true });
  s.script(
    "stopping root",
    { tools: [background("One"), background("Two")] },
    { tools: [call.subagent("general", "Three", "endless child")] },
  );
  s.script("endless child", never);
  // Were the root restarted by a child's end, it would take this step and stay running.
  s.script("<subagent", never);
  const id = await window.start("stopping root");
  await expect
    .poll(() => window.summaries.get(id).cards.map(({ state }) => state))
    .toEqual(Array(3).fill("running"));

  expect(await window.sessionActions.stop(id)).toMatchObject({ status: "done" });
  await expectCards(window, id, Array(3).fill({ state: "stopped" }));
  const family = [id, ...(await s.truth.children(id)).map((child) => child.id)];
  expect((await s.truth.running()).filter((running) => family.includes(running))).toEqual([]);
  expect(window.summaries.get(id).state).toBe("stopped");
});

test("an interrupt drops a pending permission, though no event says so", async () => {
  const window = await s.open();
  s.script("dropping root", { tools: [call.subagent("careful", "Asks", "dropping child")] });
  s.script("dropping child", { tools: [call.shell("echo no")] });
  const id = await window.start("dropping root");
  await window.reaches(id, "waiting");
  await s.client.session.interrupt({ sessionID: id });
  await window.reaches(id, "stopped");
  await expectCards(window, id, [{ state: "stopped" }]);
});

test("a call that history says is running is stopped, with no clock, if its child is idle", async () => {
  const window = await s.open();
  s.script("crashed root", { tools: [call.subagent("general", "Cut off", "crashed child")] });
  s.script("crashed child", { tools: [call.shell("sleep 600")] });
  const live = await window.start("crashed root");
  await expect.poll(() => window.summaries.get(live).cards[0]?.activity).toBe("Shell sleep 600");
  // A copy of both histories as they stand is what a service that died now would leave.
  const ids = [live, window.summaries.get(live).cards[0].sessionId];
  const copies = await Promise.all(
    ids.map(async (id) => ({
      info: await s.truth.session(id),
      messages: await s.truth.messages(id),
    })),
  );
  await window.sessionActions.stop(live);
  const renamed = JSON.parse(JSON.stringify(copies).replace(/"(ses|msg)_(\w+)"/g, '"$1_$2copy"'));
  for (const copy of renamed) await s.client.experimental.session.import(copy);

  await window.connection.track(`${live}copy`);
  const [card] = await expectCards(window, `${live}copy`, [
    { description: "Cut off", state: "stopped" },
  ]);
  expect(card.ended).toBeUndefined();
});
