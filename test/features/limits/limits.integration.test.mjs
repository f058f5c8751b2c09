import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { costNotes, modeNotes } from "../../../src/features/limits/notes";
import { concernOf, countWork } from "../../../src/sessions/attention";
import { formatStatus } from "../../../src/sessions/session-status";
import { newWorkKey } from "../../../src/sessions/drafts/drafts";
import { held } from "../../support/service.mjs";
import { sharedService } from "../../support/window.mjs";
import { isStoppedAt, never, spend } from "./limited.mjs";

const asks = {
  bash: { "*": "ask", "touch denied": "deny" },
  edit: "ask",
  task: "ask",
  question: "allow",
};
const service = sharedService({
  config: {
    agent: {
      asker: { mode: "primary", permission: asks },
      careful: { mode: "subagent", permission: asks },
    },
  },
});
const { open, script } = service;

const notesOf = (w, id) => [
  ...costNotes(w.costLimits, w.summaries.get(id)),
  ...modeNotes(w.permissionModes, w.summaries.get(id)),
];
const send = (w, sessionId, text) => w.outbox.sendText({ sessionId, text });

describe("a cost limit", () => {
  test("stops the whole family once, is the same in every window, and goes on with one prompt", async () => {
    const step = held(spend(2));
    script("Spend below", step, never);
    script(
      "Delegate it",
      { tools: [call.subagent("general", "Spend", "Spend below", { background: true })] },
      never,
    );
    script("You were stopped at a cost limit", { text: "Finished." });
    const w = await open({ settings: { costLimit: 2 } });
    const twin = await w.another({ storage: undefined });
    const lax = await w.another({ storage: undefined, settings: {} });
    const id = await w.start("Delegate it");
    await lax.reaches(id, "running");
    step.release();
    for (const each of [w, twin, lax]) await isStoppedAt(each, id, 2);
    const reloaded = await w.another({ settings: {} });
    await isStoppedAt(reloaded, id, 2);
    expect(notesOf(reloaded, id)).toMatchObject([
      { kind: "warning", text: expect.stringMatching(/^Stopped at its cost limit of \$2.00/) },
    ]);

    // Putting it aside waits for the stop to end.
    expect(await lax.costLimits.putAside(id)).toMatchObject({ status: "done" });
    expect(await service.truth.running()).toEqual([]);
    await expect.poll(() => concernOf(w.summaries.get(id))).toBeUndefined();
    expect(await send(lax, id, "Kept words")).toMatchObject({
      status: "blocked",
      message: expect.stringMatching(/limit is \$2.00. Raise/),
      remedy: "raise-limit",
    });
    expect(lax.drafts.get(id).text).toBe("Kept words");

    const { cost } = w.summaries.get(id);
    const results = await Promise.all([w, w, twin].map((each) => each.costLimits.goOn(id)));
    expect(new Set(results.map(({ status }) => status))).toEqual(new Set(["admitted", "blocked"]));
    await lax.reaches(id, "done");
    expect(await service.truth.prompts(id)).toEqual([
      "Delegate it",
      expect.stringMatching(/^You were stopped/),
    ]);
    expect(lax.summaries.get(id).costLimit).toEqual({
      dollars: expect.closeTo(cost + 2),
      reached: false,
    });
  });

  test("that is raised leaves the work marked as cut short, until it goes on under that limit", async () => {
    script("Spend it all", spend(2), never);
    script("You were stopped at a cost limit", never);
    const settings = { costLimit: 2 };
    const w = await open({ settings });
    const id = await w.start("Spend it all");
    await isStoppedAt(w, id, 2);
    settings.costLimit = 9;
    await w.reconfigure();
    await expect.poll(() => notesOf(w, id)).toMatchObject([{ brief: "limit raised, can go on" }]);
    expect(concernOf(w.summaries.get(id))).toBe("limit");
    expect(countWork([w.summaries.get(id)])).toMatchObject({ limit: 0, raised: 1 });
    await w.costLimits.putAside(id);
    expect(concernOf(w.summaries.get(id))).toBeUndefined();
    expect(await w.costLimits.goOn(id)).toMatchObject({ status: "admitted" });
    expect(await w.costLimits.goOn(id)).toMatchObject({ status: "blocked" });
    await w.reaches(id, "running");
    await w.sessionActions.stop(id);
    await w.reaches(id, "stopped");
    expect(notesOf(w, id)).toEqual([]);
    expect(w.summaries.get(id).costLimit.dollars).toBe(9);
  });

  test("that is raised stays marked although a window that is cut off still has the session running", async () => {
    const step = held(spend(2));
    script("Spend unseen", step, never);
    const w = await open();
    const id = await w.start("Spend unseen");
    await w.costLimits.set(id, 1);
    const { proxy, window: cutOff } = await service.proxied({ folder: w.folder });
    await cutOff.reaches(id, "running");
    proxy.cutEvents();
    await expect.poll(() => cutOff.store.health.state).toBe("disconnected");
    step.release();
    await isStoppedAt(w, id, 1);
    await w.costLimits.set(id, 9);
    await expect.poll(() => cutOff.costLimits.limitOf(id)).toBe(9);
    // This waits for whatever that window is writing.
    await cutOff.costLimits.putAside(id);
    expect(await w.costLimits.goOn(id)).toMatchObject({ status: "admitted" });
  });

  test.each([
    ["on another project", () => open(), ""],
    ["on the folder above", (first) => open({ folder: dirname(first.folder) }), ""],
    ["that was reloaded", (first) => first.another(), "And then this"],
  ])(
    "a window %s stops the session, and queued text returns only where it was typed",
    async (where, opened, text) => {
      const step = held(spend(2));
      script("Spend watched", step, never);
      script("You were stopped at a cost limit", { text: "Finished." });
      const first = await open({ folder: service.box.folder(`${where}/shop`) });
      const sessionId = await first.start("Spend watched");
      await first.reaches(sessionId, "running");
      await first.costLimits.set(sessionId, 1);
      await first.outbox.sendDraft(sessionId, "queue", { text: "And then this", attachments: [] });
      await first.dispose();
      const watcher = await opened(first);
      await watcher.connection.sync.watchOtherProjects(true);
      await watcher.reaches(sessionId, "running");
      step.release();
      await isStoppedAt(watcher, sessionId, 1);
      expect(watcher.drafts.get(sessionId).text).toBe(text);

      const w = await first.another();
      expect(await w.costLimits.goOn(sessionId)).toMatchObject({ status: "admitted" });
      expect(w.drafts.get(sessionId).text).toBe("And then this");
    },
  );

  test.each(["Go On", "the user"])(
    "stops a background sub-agent and a command after their root's turn, and goes on once %s has raised the limit",
    async (raiser) => {
      const step = held(spend(2));
      script("Spend alone", step, never);
      script(
        "Leave it running",
        {
          tools: [
            call.subagent("general", "Spend", "Spend alone", { background: true }),
            call.background("sleep 600"),
          ],
        },
        { text: "It runs." },
      );
      script("You were stopped at a cost limit", { text: "Finished." });
      const w = await open({ settings: { costLimit: 2 } });
      const id = await w.start("Leave it running");
      await expect.poll(() => w.store.get(id).session.idleAt).toBeDefined();
      await expect.poll(() => w.summaries.get(id).shells).toHaveLength(1);
      step.release();
      await isStoppedAt(w, id, 2);
      expect(w.costLimits.canGoOn(w.summaries.get(id))).toBe(true);
      if (raiser === "the user") {
        await w.costLimits.set(id, 9);
        await expect
          .poll(() => notesOf(w, id))
          .toMatchObject([{ brief: "limit raised, can go on" }]);
      }
      expect(await w.costLimits.goOn(id)).toMatchObject({ status: "admitted" });
      await w.reaches(id, "done");
    },
  );

  test("that a turn passes by itself says that the message behind it was not sent", async () => {
    const reply = held({ text: "Here.", tokens: 30_000 });
    script("Dear, with a queue", reply);
    const w = await open({ settings: { costLimit: 2 } });
    const sessionId = await w.start("Dear, with a queue");
    await w.reaches(sessionId, "running");
    await w.outbox.sendText({ sessionId, text: "Next", model: "scripted/other" });
    reply.release();
    await expect.poll(() => w.summaries.get(sessionId).unsent).toMatch(/its limit is \$2.00/);
    expect(formatStatus(w.summaries.get(sessionId), Date.now(), true)).toMatchObject({
      state: "failed",
      word: "message not sent",
    });
  });

  test("does not claim a turn that ended by itself, and holds back all input after it", async () => {
    script("One dear reply", { text: "Here.", tokens: 30_000 });
    const settings = { costLimit: 2 };
    const w = await open({ settings });
    const id = await w.start("One dear reply");
    await w.reaches(id, "done");
    expect(w.summaries.get(id).costLimit).toEqual({ dollars: 2, reached: false });
    expect(notesOf(w, id)).toMatchObject([
      { kind: "plain", text: expect.stringMatching(/takes no more prompts/) },
    ]);
    expect(await w.costLimits.goOn(id)).toMatchObject({ status: "blocked" });
    const follows = w.store.get(id).outline.findLast(({ kind }) => kind === "assistant").id;
    const reminder = {
      sessionId: id,
      agent: "build",
      origin: "continuation",
      follows,
      text: "Go",
    };
    expect(await w.admission.admit(reminder)).toMatchObject({
      status: "blocked",
      remedy: "raise-limit",
    });

    const fork = (await w.sessionActions.fork(id)).sessionId;
    expect(await send(w, fork, "A fork starts at nothing")).toMatchObject({ status: "admitted" });
    await w.costLimits.set(id, 0);
    expect(w.summaries.get(id).costLimit).toBeUndefined();
    expect(await send(w, id, "No limit now")).toMatchObject({ status: "admitted" });
  });

  test("stops what passed it with no window open, spares other clients' sessions, and follows the setting", async () => {
    script("Spend unseen", spend(3), never);
    const first = await open();
    const id = await first.start("Spend unseen");
    await first.dispose();
    const { session } = service.client;
    const { id: theirs } = await session.create({ location: { directory: first.folder } });
    await session.prompt({ sessionID: theirs, text: "Spend unseen" });
    for (const each of [id, theirs])
      await expect.poll(async () => (await service.truth.session(each)).cost).toBeGreaterThan(2);

    const settings = { costLimit: 2 };
    const w = await first.another({ settings });
    await isStoppedAt(w, id, 2);
    await w.reaches(theirs, "running");
    expect(w.summaries.get(theirs).costLimit).toBeUndefined();
    const watcher = await open({ settings: { costLimit: 1 } });
    await watcher.connection.sync.watchOtherProjects(true);
    await isStoppedAt(watcher, id, 2);
    expect(watcher.costLimits.defaultFor(id)).toBe(0);
    await w.costLimits.set(theirs, 1);
    await isStoppedAt(w, theirs, 1);

    settings.costLimit = 10;
    await w.reconfigure();
    expect(w.summaries.get(id)).toMatchObject({
      state: "stopped",
      costLimit: { dollars: 10, reached: false },
    });
    await isStoppedAt(w, theirs, 1);
  });
});

test("a stop at the limit that fails is shown, and is tried again after the next step", async () => {
  const [first, second] = [held(spend(3)), held(spend(1))];
  script("Resist the stop", first, second, never);
  const { proxy, window: w } = await service.proxied({ settings: { costLimit: 2 } });
  const id = await w.start("Resist the stop");
  proxy.refuse(/^POST .*interrupt/);
  first.release();
  await expect.poll(() => notesOf(w, id)[0]?.text).toMatch(/stopping it failed/);
  expect(w.summaries.get(id)).toMatchObject({ state: "running", costLimit: { reached: false } });
  proxy.heal();
  second.release();
  await isStoppedAt(w, id, 2);
});

describe("a permission mode", () => {
  const start = (w, prompt) => w.start(prompt, { agent: "asker" });
  const pending = (w, id) => w.summaries.get(id)?.requests ?? [];
  async function nextRequest(w, id, pattern) {
    await expect.poll(() => JSON.stringify(pending(w, id))).toMatch(pattern);
    return pending(w, id)[0];
  }
  const reject = (w, request) => w.sessionActions.reply(request, { kind: "reject", reason: "No." });

  test("allow all answers once across windows and unseen, for later sub-agents too, but no deny, push or question", async () => {
    const first = held({ tools: [call.shell("touch denied")] });
    script("Work below", { tools: [call.shell("touch below")] });
    script(
      "Do it all",
      first,
      { tools: [call.subagent("careful", "Below", "Work below")] },
      { tools: [call.write("a.txt", "a")] },
      { tools: [call.shell("git -C . push nowhere")] },
      { tools: [call.question("Which?", ["This", "That"])] },
    );
    const { proxy, window: w } = await service.proxied();
    const twin = await w.another({ storage: undefined });
    const id = await start(w, "Do it all");
    await twin.reaches(id, "running");
    await w.permissionModes.set(id, "all");
    await expect.poll(() => twin.summaries.get(id).permissionMode).toBe("all");
    const shown = new Set();
    for (const { store, summaries } of [w, twin])
      store.onDidChangeSession(() => {
        const { requests, cards } = summaries.get(id);
        for (const { resources = ["question"] } of requests) shown.add(resources.join());
        if (cards.some(({ state }) => state === "waiting")) shown.add("card");
      });
    first.release();

    const push = await nextRequest(twin, id, /push/);
    expect(notesOf(twin, id)).toMatchObject([
      { text: expect.stringMatching(/The command publishes/) },
    ]);
    expect(proxy.seen.filter((line) => /^POST .*permission/.test(line))).toHaveLength(3);
    await reject(w, push);
    await nextRequest(w, id, /Which/);
    expect([...shown]).toEqual(["git -C . push nowhere", "question"]);
    expect(["denied", "below", "a.txt"].map((name) => existsSync(join(w.folder, name)))).toEqual([
      false,
      true,
      true,
    ]);
    expect(twin.permissionModes.of(id).allowed).toMatchObject([
      { text: expect.stringMatching(/careful/), sent: true },
      { text: "Allow shell: touch below", sent: true },
      { text: expect.stringMatching(/^Allow edit: .*a.txt/), sent: true },
    ]);
    await w.sessionActions.stop(id);

    const fork = (await w.sessionActions.fork(id)).sessionId;
    await w.connection.track(fork);
    expect(w.summaries.get(fork).permissionMode).toBeUndefined();
    const reloaded = await w.another();
    await expect.poll(() => reloaded.summaries.get(id)?.permissionMode).toBe("all");
  });

  test("allow edits settles what is pending, and leaves commands, settings, other folders and stale edits", async () => {
    script(
      "Edit some",
      { tools: [call.write("kept.txt", "agent")] },
      { tools: [call.write("new.txt", "new")] },
      { tools: [call.write(".opencode/agent/x.md", "x")] },
      { tools: [call.write("link/out.txt", "x")] },
      { tools: [call.shell("touch ran")] },
    );
    const w = await open({ files: { "kept.txt": "old" } });
    const outside = service.box.folder("outside");
    symlinkSync(outside, join(w.folder, "link"));
    const id = await start(w, "Edit some");
    const stale = await nextRequest(w, id, /kept.txt/);
    await expect.poll(() => Date.now() - w.store.get(id).askedAt.get(stale.id)).toBeGreaterThan(20);
    writeFileSync(join(w.folder, "kept.txt"), "mine");
    await w.permissionModes.set(id, "edits");
    expect(notesOf(w, id)).toMatchObject([
      { text: expect.stringMatching(/kept.txt has changed since the agent asked/) },
    ]);
    const allow = { kind: "allow", scope: "once" };
    expect(await w.sessionActions.reply(stale, allow)).toMatchObject({ status: "blocked" });
    await w.permissionModes.set(id, "ask");
    await reject(w, stale);

    await nextRequest(w, id, /new.txt/);
    await w.permissionModes.set(id, "edits");
    const settings = await nextRequest(w, id, /x.md/);
    expect(notesOf(w, id)).toMatchObject([
      { text: expect.stringMatching(/can change what the agent may do/) },
    ]);
    await reject(w, settings);
    const leaving = await nextRequest(w, id, /outside|link/);
    if (leaving.action !== "edit") await w.sessionActions.reply(leaving, allow);
    const edit = await nextRequest(w, id, /"action":"edit"/);
    expect(notesOf(w, id)).toMatchObject([
      { text: expect.stringMatching(/outside the session's folder/) },
    ]);
    await reject(w, edit);
    await reject(w, await nextRequest(w, id, /touch ran/));
    await w.reaches(id, "done");
    expect(
      ["kept.txt", "new.txt"].map((name) => readFileSync(join(w.folder, name), "utf8")),
    ).toEqual(["mine", "new"]);
    expect(w.permissionModes.of(id).count).toBe(1);
  });

  test("a launch that is refused does not give its mode to the session that was in its way", async () => {
    script("Wait for me", { tools: [call.shell("touch unasked")] });
    const w = await open();
    const id = await start(w, "Wait for me");
    const request = await nextRequest(w, id, /touch unasked/);
    const key = newWorkKey({ directory: w.folder });
    w.drafts.save(key, { text: "More", continue: true });
    w.permissionModes.picked.set(key, "all");
    expect(await w.launchDraft()).toMatchObject({ status: "blocked", sessionId: id });
    // Changes of a mode take turns, so this one comes after any that the launch has made.
    await w.permissionModes.set(id, "ask");
    expect(w.permissionModes.of(id).confirmed).toBeUndefined();
    expect(await reject(w, request)).toMatchObject({ status: "done" });
  });

  test("a request shows again if the mode's reply fails", async () => {
    const first = held({ tools: [call.shell("touch once")] });
    script("Lose the reply", first);
    const { proxy, window: w } = await service.proxied();
    // This mode is picked in the composer, before there is a session.
    const key = newWorkKey({ directory: w.folder });
    w.drafts.save(key, { text: "Lose the reply", agent: "asker" });
    w.permissionModes.picked.set(key, "all");
    const { sessionId: id } = await w.launchDraft();
    await expect.poll(() => w.summaries.get(id).permissionMode).toBe("all");
    expect(w.permissionModes.picked.size).toBe(0);
    proxy.refuse(/^POST .*permission/);
    first.release();
    const request = await nextRequest(w, id, /touch once/);
    expect(w.summaries.get(id).state).toBe("waiting");
    expect(w.permissionModes.of(id).allowed).toMatchObject([{ sent: false }]);
    proxy.heal();
    await reject(w, request);
    await w.reaches(id, "done");
  });
});
