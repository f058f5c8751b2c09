import { expect, test } from "vitest";
import { call } from "../../scripts/sandbox/model.mjs";
import { rowsOf } from "../../src/features/chat/rows";
import { held } from "../support/service.mjs";
import { memoryStorage } from "../support/storage.mjs";
import { sharedService } from "../support/window.mjs";

const s = sharedService();
const question = { tools: [call.question("Which tone?", ["Warm", "Plain"])] };
const typed = (text) => ({ text, attachments: [] });

async function waitingSession(window) {
  s.script("ask me", question);
  const id = await window.start("ask me");
  await window.reaches(id, "waiting");
  return [id, window.summaries.get(id).requests[0]];
}

test("roots are ordered waiting, unread, running, then the rest", async () => {
  const window = await s.open();
  const [waiting] = await waitingSession(window);
  const unread = await window.start("quick one");
  const turn = held();
  s.script("slow one", turn);
  const running = await window.start("slow one");
  const seen = await window.start("seen one");
  await window.reaches(seen, "done");
  await window.sessionActions.markViewed(seen);
  for (const each of [window, await window.another()]) {
    await expect
      .poll(() => each.summaries.list().map(({ id }) => id))
      .toEqual([waiting, unread, running, seen]);
  }
  turn.release();
});

test("a session can be renamed, archived, found again and deleted", async () => {
  const window = await s.open();
  const { sessionId: id } = await window.launch({ promptless: true });
  await window.sessionActions.update(id, { title: "Gift cards" });
  await expect.poll(() => window.summaries.get(id).title).toBe("Gift cards");
  await window.sessionActions.update(id, { archived: true });
  await expect.poll(() => window.summaries.list()).toEqual([]);
  await s.client.session.create({
    title: "Gift wrap",
    location: { directory: s.box.folder("foreign") },
  });
  expect(await window.connection.sync.roots.search("gift")).toMatchObject([{ id, archived: true }]);
  await window.sessionActions.remove(id);
  expect(await s.truth.roots(window.folder)).toEqual([]);
});

test("older sessions are loaded on request, past those of other folders", async () => {
  const folder = s.box.folder("many");
  const create = (directory, title) => s.client.session.create({ title, location: { directory } });
  for (let n = 0; n < 60; n++) await create(folder, `Mine ${n}`);
  for (let n = 0; n < 55; n++) await create(s.box.folder("noise"), "Noise");
  const window = await s.open({ folder });
  await expect
    .poll(() => [window.summaries.list().length, window.connection.sync.roots.hasOlder])
    .toEqual([50, true]);
  expect(window.summaries.list().at(-1).title).toBe("Mine 10");
  await window.connection.sync.loadOlder();
  expect([window.summaries.list().length, window.connection.sync.roots.hasOlder]).toEqual([
    60,
    false,
  ]);
});

test("a child that asks in another directory shows on the root, and the reply reaches it", async () => {
  const window = await s.open();
  const { sessionId: root } = await window.launch({ promptless: true });
  const child = await s.client.session.create({ parentID: root, agent: "careful" });
  const directory = s.box.folder("elsewhere");
  await s.client.session.move({ sessionID: child.id, directory });
  await expect
    .poll(async () => (await s.truth.session(child.id)).location.directory)
    .toBe(directory);
  s.script("far child", question, { text: "Thanks." });
  await s.client.session.prompt({ sessionID: child.id, text: "far child" });
  await window.reaches(root, "waiting");
  const reloaded = await window.another();
  await reloaded.reaches(root, "waiting");
  expect((await reloaded.outbox.sendText({ sessionId: root, text: "x" })).message).toMatch(
    /sub-agent still waits/,
  );
  await reloaded.sessionActions.reply(reloaded.summaries.get(root).requests[0], {
    kind: "answer",
    answer: { q0: "Warm" },
  });
  await expect.poll(() => s.truth.replies(child.id)).toContain("careful: Thanks.");
});

test("a request that is answered elsewhere goes, and words typed into it move to the composer", async () => {
  const window = await s.open();
  const [id, request] = await waitingSession(window);
  window.drafts.saveEntries(request, { q0: "Warm", own: "and a little playful" });
  await s.client.session.form.reply({ sessionID: id, formID: request.id, answer: { q0: "Plain" } });
  await window.reaches(id, "done");
  expect(window.drafts.get(id).text).toBe("and a little playful");
  for (const own of ["and a little playful t", "and a little playful too"])
    window.drafts.saveLateEntries(request.id, { q0: "Warm", own });
  expect(window.drafts.get(id).text).toBe("and a little playful too");
});

test("the first keys typed into a request are kept, also if they come after it has gone", async () => {
  const window = await s.open();
  const [id, request] = await waitingSession(window);
  await s.client.session.form.cancel({ sessionID: id, formID: request.id });
  await expect.poll(() => window.summaries.get(id).requests).toEqual([]);
  for (const own of ["C", "Cheer"]) window.drafts.saveLateEntries(request.id, { own });
  expect(window.drafts.get(id).text).toBe("Cheer");
});

test("a reply to a request that the service no longer has unblocks input, and its words are kept", async () => {
  const { proxy, window } = await s.proxied();
  const [id, request] = await waitingSession(window);
  window.drafts.saveEntries(request, { q0: "Cheerful" });
  proxy.loseEvents();
  await s.client.session.form.cancel({ sessionID: id, formID: request.id });
  expect(await window.sessionActions.reply(request, { kind: "dismiss" })).toMatchObject({
    status: "blocked",
  });
  // The end of its run has not been heard of, so it can still be stopped.
  expect(window.summaries.get(id)).toMatchObject({ state: "running", requests: [] });
  expect(window.drafts.get(id).text).toBe("Cheerful");
  expect(await window.outbox.sendDraft(id, "steer")).toMatchObject({ status: "admitted" });
});

test("a grandchild's permission is answered on the root, though neither it nor its parent was heard of", async () => {
  const { proxy, window } = await s.proxied();
  const turn = held({ tools: [call.subagent("careful", "Middle", "unheard child")] });
  s.script("unheard root", turn);
  s.script("unheard child", { tools: [call.subagent("careful", "Below", "unheard grandchild")] });
  s.script("unheard grandchild", { tools: [call.shell("true")] });
  const id = await window.start("unheard root");
  await window.reaches(id, "running");
  proxy.loseEvents();
  turn.release();
  const location = { directory: window.folder };
  const asked = async () => (await s.client.permission.request.list({ location })).data;
  await expect.poll(asked).toHaveLength(1);
  proxy.heal();
  proxy.addEvent({ id: "evt_x", created: 1, type: "permission.asked", data: (await asked())[0] });
  await expect.poll(() => window.summaries.get(id).requests, { timeout: 10_000 }).toHaveLength(1);
  await window.sessionActions.reply(window.summaries.get(id).requests[0], {
    kind: "allow",
    scope: "once",
  });
  await window.reaches(id, "done");
});

test("Enter while a deferred draft is on its way sends nothing more", async () => {
  const { proxy, window } = await s.proxied();
  const [id, request] = await waitingSession(window);
  window.drafts.save(id, typed("only once"));
  let second, other;
  proxy.before(/PUT .*environment/, () => {
    second ??= window.outbox.sendDraft(id, "steer");
    other ??= window.outbox.sendDraft(id, "steer", typed("other words"));
  });
  const first = window.outbox.sendAfterAnswer(id, "steer");
  await window.sessionActions.reply(request, { kind: "answer", answer: { q0: "Warm" } });
  expect(await first).toEqual(await second);
  expect((await other).message).toMatch(/still going out, so nothing was sent/);
  expect(proxy.seen.filter((line) => line.endsWith("/prompt"))).toHaveLength(2);
});

test("a draft that was on its way at a reload is unconfirmed, and goes once it turns up", async () => {
  const { proxy, window } = await s.proxied();
  const { sessionId: id } = await window.launch({ promptless: true });
  window.drafts.save(id, typed("in flight"));
  let reloaded;
  proxy.before(/POST .*\/prompt/, async () => {
    const later = await window.another({ storage: memoryStorage() });
    reloaded = {
      later,
      unconfirmed: [window, later].map(({ drafts }) => drafts.isUnconfirmed(id)),
    };
    // From here on the first window stores nothing, as if it had been closed.
    window.storage.dispose();
  });
  await window.outbox.sendDraft(id, "steer");
  expect(reloaded.unconfirmed).toEqual([false, true]);
  await reloaded.later.sessionActions.load(id);
  await expect.poll(() => reloaded.later.drafts.get(id).text).toBe("");
});

test("a deferred draft is sent after the answer, once", async () => {
  const window = await s.open();
  const [id, request] = await waitingSession(window);
  window.drafts.save(id, typed("afterwards"));
  const sent = window.outbox.sendAfterAnswer(id, "steer");
  expect(window.deferredSends.has(id)).toBe(true);
  await window.sessionActions.reply(request, { kind: "answer", answer: { q0: "Warm" } });
  expect(await sent).toMatchObject({ status: "admitted" });
  await expect.poll(() => s.truth.prompts(id)).toEqual(["ask me", "afterwards"]);
});

test("a deferred draft is not sent when the user stops the session", async () => {
  const window = await s.open();
  const [id] = await waitingSession(window);
  window.drafts.save(id, typed("never mind"));
  const sent = window.outbox.sendAfterAnswer(id, "steer");
  await window.sessionActions.stop(id);
  expect(await sent).toMatchObject({ status: "cancelled" });
  expect([await s.truth.prompts(id), window.drafts.get(id).text]).toEqual([
    ["ask me"],
    "never mind",
  ]);
});

test("dismiss and send drops the question and runs the draft", async () => {
  const window = await s.open();
  const [id] = await waitingSession(window);
  window.drafts.save(id, typed("instead"));
  expect(await window.outbox.dismissAndSend(id)).toMatchObject({ status: "admitted" });
  await expect.poll(() => s.truth.replies(id)).toEqual(["orchestrator: Scripted reply."]);
  expect([await s.truth.forms(id), await s.truth.prompts(id)]).toEqual([[], ["ask me", "instead"]]);
});

test("a queued message can be taken back until the model has it", async () => {
  const window = await s.open();
  const turn = held();
  s.script("busy turn", turn);
  const sessionId = await window.start("busy turn");
  await expect.poll(() => s.truth.prompts(sessionId)).toHaveLength(1);
  for (const text of ["dropped", "kept"])
    await window.outbox.sendText({ sessionId, text, delivery: "queue" });
  const [dropped, kept] = await s.truth.inbox(sessionId);
  expect(await window.outbox.takeBack(sessionId, dropped.id)).toMatchObject({ status: "done" });
  turn.release();
  await expect.poll(() => s.truth.prompts(sessionId)).toEqual(["busy turn", "kept"]);
  expect(await window.outbox.takeBack(sessionId, kept.id)).toMatchObject({ status: "failed" });
});

test("a picked model stays picked when a background task returns", async () => {
  const window = await s.open();
  const end = held();
  s.script("with background", {
    tools: [call.subagent("general", "Later", "returns later", { background: true })],
  });
  s.script("returns later", end);
  const id = await window.start("with background");
  await expect.poll(() => s.truth.replies(id)).toHaveLength(1);
  window.drafts.save(id, { ...typed("next"), model: "scripted/other" });
  end.release();
  await expect.poll(() => s.truth.replies(id)).toHaveLength(2);
  await window.reaches(id, "done");
  await window.outbox.sendDraft(id, "steer");
  await expect.poll(() => s.truth.replies(id)).toHaveLength(3);
  expect((await s.truth.messages(id)).findLast(({ type }) => type === "assistant").model.id).toBe(
    "other",
  );
});

test("a transcript that was streamed equals one that is read, and attaching halfway shows the gap", async () => {
  const window = await s.open({ files: { "a.txt": "one\n" } });
  const { sessionId: id } = await window.launch({ promptless: true });
  const rows = ({ store }) => rowsOf(store.get(id).transcript, []);
  const shown = window.transcripts.hold(id);
  await shown.load();
  const rest = Promise.withResolvers();
  const words = Array.from({ length: 40 }, (_, n) => `w${n}`).join(" ");
  s.script(
    "stream it",
    { reasoning: "Thinking.", text: "Reading.", tools: [call.read("a.txt")] },
    { text: words, pace: 30, midway: rest.promise },
  );
  await window.outbox.sendText({ sessionId: id, text: "stream it" });
  await expect.poll(() => rows(window).at(-1)?.text).toMatch(/^w0 .* w19 $/);

  // A panel that opens now, or comes back, has the start too: the window has heard it.
  shown.dispose();
  await window.transcripts.hold(id).load();
  expect(rows(window).at(-1).text).toMatch(/^w0 .* w19 $/);

  const late = await window.another();
  await late.transcripts.hold(id).load();
  rest.resolve();
  await expect.poll(() => rows(late).at(-1).text, { interval: 10 }).toMatch(/^… w20 /);
  await window.reaches(id, "done");
  await s.client.session.switchAgent({ sessionID: id, agent: "build" });
  await expect
    .poll(() => rows(window).map(({ kind }) => kind))
    .toEqual(["user", "speaker", "reasoning", "text", "tool", "text", "notice"]);

  const fresh = await window.another();
  await fresh.transcripts.hold(id).load();
  expect(rows(window)).toEqual(rows(fresh));
  expect(rows(late)).toEqual(rows(fresh));
});

test("a message that is taken back returns with its attachments", async () => {
  const window = await s.open();
  const turn = held();
  s.script("long enough", turn);
  const id = await window.start("long enough");
  await expect.poll(() => s.truth.prompts(id)).toHaveLength(1);
  const draft = {
    text: "see this",
    attachments: [{ name: "note", uri: "data:text/plain;base64,aGk=" }],
  };
  window.drafts.save(id, draft);
  await window.outbox.sendDraft(id, "queue");
  await window.outbox.takeBack(id, (await s.truth.inbox(id))[0].id);
  expect(window.drafts.get(id)).toEqual(draft);
  turn.release();
});

test("a deferred draft is not sent when the question ends without an answer", async () => {
  const window = await s.open();
  const [id] = await waitingSession(window);
  window.drafts.save(id, typed("go ahead"));
  const sent = window.outbox.sendAfterAnswer(id, "steer");
  await s.client.session.interrupt({ sessionID: id });
  expect(await sent).toMatchObject({ status: "blocked" });
  expect([await s.truth.prompts(id), window.drafts.get(id).text]).toEqual([["ask me"], "go ahead"]);
});

test("dismiss and send leaves a half-typed answer in the composer, unsent", async () => {
  const window = await s.open();
  const [id, request] = await waitingSession(window);
  window.drafts.saveEntries(request, { own: "half typed" });
  window.drafts.save(id, typed("my message"));
  await window.outbox.dismissAndSend(id);
  await expect.poll(() => s.truth.prompts(id)).toEqual(["ask me", "my message"]);
  expect(window.drafts.get(id).text).toBe("half typed");
});

test("a form on an idle session is seen by a window that opens later", async () => {
  const window = await s.open();
  const { sessionId } = await window.launch({ promptless: true });
  await s.client.session.form.create({
    sessionID: sessionId,
    title: "Plugin",
    fields: [{ key: "a", type: "boolean" }],
  });
  await (await window.another()).reaches(sessionId, "waiting");
});

test("a turn that was reverted while the stream was cut is gone after reconnecting", async () => {
  const { proxy, window } = await s.proxied();
  const sessionID = await window.start("stays");
  await window.transcripts.hold(sessionID).load();
  await window.reaches(sessionID, "done");
  await window.outbox.sendText({ sessionId: sessionID, text: "goes" });
  const prompts = () => window.store.get(sessionID).transcript.flatMap(({ text }) => text ?? []);
  await expect.poll(prompts).toEqual(["stays", "goes"]);
  await window.reaches(sessionID, "done");
  proxy.cutEvents();
  const { id: messageID } = (await s.truth.messages(sessionID)).find(({ text }) => text === "goes");
  await s.client.session.revert.stage({ sessionID, messageID });
  await s.client.session.revert.commit({ sessionID });
  proxy.heal();
  await expect.poll(prompts).toEqual(["stays"]);
});
