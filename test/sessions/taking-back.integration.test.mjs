// A message that leaves OpenCode's queue again is never lost, whichever reply or event is late.
import { expect, test } from "vitest";
import { call } from "../../scripts/sandbox/model.mjs";
import { held } from "../support/service.mjs";
import { sharedService } from "../support/window.mjs";

const s = sharedService();
const cancel = /DELETE .*inbox/;

/** A session in the middle of a step, which asks a question when it is released. */
async function busy() {
  const { proxy, window } = await s.proxied();
  const step = held({ tools: [call.question("May I?", ["Yes"])] });
  s.script("stay busy", step);
  const id = await window.start("stay busy");
  await expect.poll(() => s.truth.prompts(id)).toHaveLength(1);
  await window.sessionActions.load(id);
  return {
    proxy,
    window,
    id,
    draft: () => window.drafts.get(id),
    shows: (count) => expect.poll(() => window.store.get(id).inbox.values()).toHaveLength(count),
    queue(text, more) {
      window.drafts.save(id, { text, attachments: [], ...more });
      return window.outbox.sendDraft(id, "queue");
    },
    asksDuringSend: () =>
      proxy.before(/POST .*\/prompt/, () => (step.release(), window.reaches(id, "waiting"))),
  };
}

test.each([
  ["taking back", (window, id, messageId) => window.outbox.takeBack(id, messageId)],
  ["Stop", (window, id) => window.sessionActions.stop(id)],
])(
  "a message whose %s got no reply is in the composer, although its event never came",
  async (_, take) => {
    const { proxy, window, id, queue, draft } = await busy();
    proxy.loseEvents();
    const attachments = [{ name: "a.txt", uri: "data:text/plain;base64,YQ==" }];
    await queue("second thoughts", { attachments });
    proxy.loseReply(cancel);
    const [queued] = await s.truth.inbox(id);
    expect((await take(window, id, queued.id)).message).toMatch(/is in the composer/);
    expect(draft()).toMatchObject({ text: "second thoughts", attachments });
    expect(await s.truth.inbox(id)).toEqual([]);
  },
);

test("a message that crosses a question stays in the composer if its taking back arrives late", async () => {
  const { proxy, id, queue, draft, shows, asksDuringSend } = await busy();
  asksDuringSend();
  const arrival = Promise.withResolvers();
  proxy.deliverLate(cancel, arrival.promise);
  expect(await queue("crossing")).toMatchObject({ status: "unconfirmed" });
  await shows(1);
  arrival.resolve();
  await expect.poll(() => s.truth.inbox(id)).toEqual([]);
  expect(draft().text).toBe("crossing");
});

test("if its taking back never arrives, it leaves the composer once the agent has it", async () => {
  const { proxy, window, id, queue, draft, asksDuringSend } = await busy();
  asksDuringSend();
  proxy.refuse(cancel);
  await queue("crossing");
  expect(window.drafts.isUnconfirmed(id)).toBe(true);
  const [request] = window.summaries.get(id).requests;
  await window.sessionActions.reply(request, { kind: "answer", answer: { q0: "Yes" } });
  await expect.poll(() => draft().text).toBe("");
  expect(await s.truth.prompts(id)).toEqual(["stay busy", "crossing"]);
});

test("a held message that crosses a question as it steers is in the composer", async () => {
  const { proxy, window, id, queue, draft, shows, asksDuringSend } = await busy();
  await queue("for the other", { model: "scripted/other" });
  await queue("behind it", { model: "scripted/m" });
  asksDuringSend();
  proxy.before(cancel, () => shows(1));
  const { key } = window.heldMessages.of(id)[1];
  expect(await window.sessionActions.steerWithQueued(id, key)).toMatchObject({ status: "blocked" });
  const stillHeld = window.heldMessages.of(id).map(({ text }) => text);
  expect([draft().text, stillHeld]).toEqual(["behind it", ["for the other"]]);
});

test("an unconfirmed message that is taken back stays in the composer when its event comes at last", async () => {
  const { proxy, window, id, queue, draft } = await busy();
  proxy.stallEvents();
  const arrival = Promise.withResolvers();
  proxy.deliverLate(/POST .*\/prompt/, arrival.promise);
  expect(await queue("in doubt")).toMatchObject({ status: "unconfirmed" });
  arrival.resolve();
  await expect.poll(() => s.truth.inbox(id)).toHaveLength(1);
  await window.outbox.takeBack(id, (await s.truth.inbox(id))[0].id);
  await s.client.session.update({ sessionID: id, title: "Caught up" });
  proxy.heal();
  await expect.poll(() => window.summaries.get(id).title).toBe("Caught up");
  expect([draft().text, window.drafts.isUnconfirmed(id)]).toEqual(["in doubt", false]);
});

test("the message behind one that is edited is in the composer if its taking out arrives late", async () => {
  const { proxy, window, id, queue, draft } = await busy();
  for (const text of ["first", "second"]) await queue(text);
  const arrival = Promise.withResolvers();
  proxy.deliverLate(cancel, arrival.promise);
  const [first] = await s.truth.inbox(id);
  const { message } = await window.sessionActions.editQueued(id, first.id, "edited");
  arrival.resolve();
  await expect.poll(() => s.truth.inbox(id)).toEqual([first]);
  expect([message, draft().text]).toEqual([expect.stringMatching(/in the composer/), "second"]);
});

test("the edit of a held message whose sending was unconfirmed is not lost when the old text arrives", async () => {
  const { proxy, window } = await s.proxied();
  const step = held({ text: "Done." });
  s.script("end when told", step);
  const id = await window.start("end when told");
  await expect.poll(() => s.truth.prompts(id)).toHaveLength(1);
  await window.sessionActions.load(id);
  window.drafts.save(id, { text: "old words", attachments: [], model: "scripted/other" });
  await window.outbox.sendDraft(id, "queue");
  const arrival = Promise.withResolvers();
  proxy.deliverLate(/POST .*\/prompt/, arrival.promise);
  step.release();
  await expect.poll(() => window.heldMessages.of(id)[0].fault).toMatch(/may still have arrived/);
  const [{ key }] = window.heldMessages.of(id);
  const { message } = await window.sessionActions.editQueued(id, key, "new words");
  arrival.resolve();
  await expect.poll(() => window.heldMessages.of(id)).toEqual([]);
  expect(await s.truth.prompts(id)).toEqual(["end when told", "old words"]);
  expect(window.drafts.get(id).text).toBe("new words");
  expect(message).toMatch(/your version is in the composer/);
});
