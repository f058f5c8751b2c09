import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { call, COMPACTION, summary } from "../../../scripts/sandbox/model.mjs";
import { createSandbox } from "../../../scripts/sandbox/sandbox.mjs";
import { applicableBuiltIns } from "../../../src/features/chat/built-ins";
import { sessionInComposer } from "../../../src/features/chat/composer-data";
import { retryFailed } from "../../../src/features/chat/retry";
import { rowsOf } from "../../../src/features/chat/rows";
import { newWorkKey } from "../../../src/sessions/drafts/drafts";
import { turnsOf } from "../../../src/sessions/turns";
import { startProxy } from "../../support/proxy.mjs";
import { held } from "../../support/service.mjs";
import { createWindow, openWindow } from "../../support/window.mjs";

const limit = { context: 200_000, output: 8000 };
const files = {
  ".opencode/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies\n---\nTIDY RULES\n",
  ".opencode/skills/fix/SKILL.md": "---\nname: fix\ndescription: Fixes\n---\nFix #$ARGUMENTS.\n",
  "opencode.json": JSON.stringify({
    command: { export: { template: "Ship $ARGUMENTS" } },
    provider: { scripted: { models: { think: { limit, variants: { high: {} } } } } },
  }),
};
const attachments = [{ name: "note.txt", uri: "data:text/plain;base64,aGk=" }];

// `VERSION=2.1.2,1.3.2` runs it on the older versions.
describe.each(process.env.VERSION?.split(",") ?? ["2.2.5", "1.19.5"])("OpenCode %s", (version) => {
  const isV1 = version.startsWith("1.");
  const ran = [];
  let box, w;

  beforeAll(async () => {
    box = await createSandbox({ version });
    w = await createWindow(box, {
      folder: await box.repository("shop", files),
      settings: { environment: { WHO: "ours" } },
      runBuiltIn: async (...what) => (ran.push(what), { status: "done" }),
    });
    await w.connection.connectOrStart();
  });
  afterAll(() => {
    w.dispose();
    return box.dispose();
  });

  const type = (id, text, more, delivery = "steer", window = w) => {
    window.drafts.replace(id, { text, attachments: [], ...more });
    return window.outbox.sendDraft(id, delivery);
  };
  const outline = (id) => w.store.get(id).outline;
  const rows = async (id) =>
    rowsOf((await w.connection.requireBackend().messages(id, 100)).items, []);
  const shellRows = async (id) =>
    (await rows(id))
      .filter(({ kind }) => kind === "tool")
      .map((it) => [it.label, it.outcome, it.detail, it.output?.[0]?.text.trim()]);
  const lastSeen = () => JSON.stringify(box.model.requests.at(-1).body.messages.slice(1));
  const count = (text, part) => text.split(part).length - 1;
  async function answered(id, text) {
    await expect.poll(() => box.model.requests.at(-1)?.prompt).toContain(text);
    await expect
      .poll(() => outline(id).findLast(({ kind }) => kind === "user")?.text)
      .toContain(text);
    await expect.poll(() => outline(id).at(-1).kind).toBe("idle");
    await w.reaches(id, "done");
  }
  async function begin(text, more) {
    const id = await w.start(text, more);
    await answered(id, text);
    return id;
  }

  test("a shell command and a compaction make no turn, wake no model, and keep the effort", async () => {
    const id = await begin("Begin", { model: "scripted/think", variant: "high" });
    const asked = box.model.requests.length;
    expect(await type(id, "!echo $WHO; exit 3", { attachments })).toMatchObject({
      status: "admitted",
    });
    expect(w.drafts.get(id)).toEqual({ text: "", attachments });
    const end = isV1 ? ["returned", "exit code unknown"] : ["failed", "exit 3"];
    await expect
      .poll(() => shellRows(id))
      .toEqual([["You ran: echo $WHO; exit 3", ...end, "ours"]]);
    await w.reaches(id, "done");
    expect(sessionInComposer(w, id).contextTokens).toBe(1000);
    const follows = outline(id).findLast(({ kind }) => kind === "assistant").id;
    const automatic = { origin: "automatic check", follows, agent: w.summaries.get(id).agent };
    expect(await w.admission.admit({ ...automatic, sessionId: id, text: "Mend" })).toMatchObject({
      status: "blocked",
      message: expect.stringContaining("the session has moved on"),
    });

    const writing = held(summary);
    box.model.script(COMPACTION, writing);
    expect(await type(id, "/compact")).toMatchObject({ status: "admitted" });
    await expect.poll(() => w.summaries.get(id).activity).toBe("Compacting the conversation…");
    for (const again of ["/compact", "!true"])
      expect(await type(id, again)).toMatchObject({ status: "blocked", passing: "turn" });
    writing.release();
    await w.reaches(id, "done");
    expect((await w.outbox.compact(id)).message).toMatch(/compacted already/);
    expect([box.model.requests.length, box.model.compactions.length]).toEqual([asked, 1]);
    expect(sessionInComposer(w, id).contextTokens).toBeUndefined();
    expect(applicableBuiltIns(w.store, id)).not.toContain("compact");
    expect(turnsOf(outline(id)).applied.map(({ steps }) => steps.length)).toEqual([1]);

    if (!isV1) await expect.poll(() => w.store.get(id).inbox.values().length).toBe(1);
    await type(id, "Next");
    await answered(id, "Next");
    expect(lastSeen()).toContain("Scripted summary");
    expect(outline(id).findLast(({ kind }) => kind === "assistant").variant).toBe("high");
    // V1's summary covers the command. On V2 its report has waited for this prompt.
    if (!isV1) expect(count(lastSeen(), "Exited with code 3")).toBe(1);
    expect(await shellRows(id)).toHaveLength(1);
  });

  test("Stop ends a shell command, and a compaction that fails or is stopped changes nothing", async () => {
    const id = await begin("Wait");
    const asked = box.model.requests.length;
    expect(await type(id, "!sleep 300")).toMatchObject({ status: "admitted" });
    await w.reaches(id, isV1 ? "running" : "background");
    expect(await w.sessionActions.stop(id)).toMatchObject({ status: "done" });
    await expect
      .poll(() => shellRows(id))
      .toEqual([["You ran: sleep 300", "stopped", undefined, undefined]]);
    await w.reaches(id, isV1 ? "stopped" : "done");

    box.model.script(COMPACTION, { status: 400, message: "No summary" });
    expect(await w.outbox.compact(id)).toMatchObject({ status: "admitted" });
    await expect.poll(() => outline(id).some(({ topic }) => topic === "error")).toBe(true);
    await expect.poll(() => w.store.get(id).running).toBe(false);
    expect([sessionInComposer(w, id).contextTokens, box.model.requests.length]).toEqual([
      1000,
      asked,
    ]);
    await expect(retryFailed(w, id)).rejects.toThrow(/no failed turn|a compaction did/);

    box.model.script(COMPACTION, held());
    await w.outbox.compact(id);
    await expect.poll(() => w.summaries.get(id).activity).toMatch(/Compacting/);
    await w.sessionActions.stop(id);
    await expect
      .poll(async () => (await rows(id)).slice(-2).map(({ title }) => title))
      .toEqual(["The conversation was not compacted", "Stopped"]);
    await type(id, "Go on");
    await answered(id, "Go on");
    expect(lastSeen()).toContain("Wait");
  });

  test("a skill and a sub-agent reach the model once, from new work and from a held message", async () => {
    const turn = held();
    box.model.script("first @careful", turn);
    const key = newWorkKey({ directory: w.folder });
    for (const text of ["/tdiy it", "!ls", "/undo"]) {
      w.drafts.save(key, { text });
      const { question, sessionId } = await w.launchDraft();
      expect([sessionId, w.drafts.get(key).text]).toEqual([undefined, text]);
      expect(question.slip?.nearest).toBe(text === "/tdiy it" ? "tidy" : undefined);
    }
    w.drafts.save(key, { text: "/tidy first @careful" });
    const { sessionId: id } = await w.launchDraft();
    await expect.poll(lastSeen).toContain("/tidy first @careful");
    expect(count(lastSeen(), "TIDY RULES")).toBe(1);
    await type(id, "/tidy second, @general.", { model: "scripted/other" }, "queue");
    expect(w.heldMessages.of(id)).toHaveLength(1);
    turn.release();
    await answered(id, "/tidy second");
    expect(count(lastSeen(), "TIDY RULES")).toBe(2);
    expect(
      lastSeen()
        .match(/tool with (sub)?agent: \w+/g)
        .join(),
    ).toMatch(/^[^,]*careful,[^,]*general$/);

    await w.outbox.sendText({ sessionId: id, text: "/tidy third @careful" });
    await answered(id, "/tidy third");
    expect(count(lastSeen(), "TIDY RULES")).toBe(2);
    const prompts = (await rows(id)).filter(({ kind }) => kind === "user");
    expect(prompts.map(({ text, skills, agents }) => [text, skills, agents])).toEqual([
      ["/tidy first @careful", ["tidy"], ["careful"]],
      ["/tidy second, @general.", ["tidy"], ["general"]],
      ["/tidy third @careful", undefined, undefined],
    ]);
    expect(prompts.flatMap((it) => it.attachments)).toEqual([]);
    if (!isV1) return;
    await type(id, "/fix 42");
    await answered(id, "Fix #42.");
  });

  // The rest does not depend on the version, or is about V2's inbox.
  if (isV1) return;

  test("what only looks like a command stays in the draft, and a project's command comes first", async () => {
    const id = await begin("Words");
    const asked = box.model.requests.length;
    for (const text of ["/compcat", "/compact the tests", "/undo that", "!"]) {
      expect((await type(id, text)).status).not.toMatch(/admitted|done/);
      expect(w.drafts.get(id).text).toBe(text);
    }
    await type(id, "/undo", { attachments });
    expect(w.drafts.get(id)).toEqual({ text: "", attachments });
    await type(id, "/fork try this", { attachments });
    expect(w.drafts.get(id)).toEqual({ text: "", attachments: [] });
    expect([box.model.requests.length, ...ran]).toEqual([
      asked,
      ["undo", id, { text: "", attachments: [] }],
      ["fork", id, { text: "try this", attachments }],
    ]);
    await type(id, "/export it");
    await answered(id, "Ship it");
    await w.outbox.sendText({ sessionId: id, text: "!echo no" });
    await answered(id, "!echo no");
    await w.outbox.sendText({ sessionId: id, text: "!echo no", agent: "nobody" });
    expect(w.drafts.get(id).text).toBe(" !echo no");
  });

  test("a request or an undone turn keeps a run back, and a redo does not hand over a command's output", async () => {
    const id = await begin("Undone");
    await type(id, "!true");
    await expect.poll(() => w.store.get(id).inbox.values().length).toBe(1);
    const backend = w.connection.requireBackend();
    const asked = box.model.requests.length;
    await backend.setUndone(id, turnsOf(outline(id)).applied[0].prompt.id);
    for (const text of ["/compact", "!true"])
      expect((await type(id, text)).message).toMatch(/while a turn is undone/);
    await backend.setUndone(id, undefined);
    await expect.poll(async () => (await backend.inbox(id)).length).toBe(1);
    expect(box.model.requests.length).toBe(asked);

    box.model.script("Ask me", { tools: [call.question("Which?", ["A", "B"])] });
    await type(id, "Ask me");
    await w.reaches(id, "waiting");
    for (const text of ["/compact", "!true"])
      expect((await type(id, text)).message).toMatch(/waiting for you/);
    await w.sessionActions.reply(w.summaries.get(id).requests[0], { kind: "dismiss" });
    await w.reaches(id, "stopped");
    box.model.script(COMPACTION, summary);
    await type(id, "/compact");
    await expect.poll(() => outline(id).at(-1).outcome).toBe("succeeded");
    await w.reaches(id, "stopped");
  });

  test("a command and a compaction whose replies are lost run once", async () => {
    const id = await begin("Lost");
    box.model.script(COMPACTION, summary);
    const proxy = await startProxy(box);
    onTestFinished(proxy.close);
    const other = await openWindow(box, { folder: w.folder, env: proxy.env });
    const before = box.model.compactions.length;
    proxy.loseReply(/POST .*\/(shell|compact)/);
    for (const text of ["!echo once >> ran.txt", "/compact"]) {
      expect(await type(id, text, {}, "steer", other)).toMatchObject({ status: "admitted" });
      await expect.poll(() => w.store.get(id).inbox.values().length).toBe(1);
    }
    await expect.poll(() => box.model.compactions.length).toBe(before + 1);
    expect(readFileSync(join(w.folder, "ran.txt"), "utf8")).toBe("once\n");
  });

  test("a command's output reaches the agent once, though the window that set it aside is gone", async () => {
    const id = await begin("Aside");
    await type(id, "!echo $((6 * 7))-printed");
    await expect.poll(() => w.store.get(id).inbox.values().length).toBe(1);
    const proxy = await startProxy(box);
    onTestFinished(proxy.close);
    const other = await openWindow(box, { folder: w.folder, env: proxy.env });
    proxy.refuse(/POST .*\/(wait|synthetic)/);
    await other.outbox.compact(id);
    await expect.poll(() => outline(id).filter(({ kind }) => kind === "idle")).toHaveLength(2);
    await w.reaches(id, "done");
    const asked = box.model.requests.length;
    await type(id, "What now");
    await answered(id, "What now");
    expect(lastSeen()).toMatch(/executed by the user.*42-printed.*What now/);
    expect([count(lastSeen(), "executed by the user"), box.model.requests.length]).toEqual([
      1,
      asked + 1,
    ]);
  });

  test("a session at its cost limit is neither compacted nor given a command", async () => {
    const id = await begin("Costly");
    const poor = await openWindow(box, { folder: w.folder, settings: { costLimit: 0.05 } });
    for (const text of ["/compact", "!true"])
      expect(await type(id, text, {}, "steer", poor)).toMatchObject({ remedy: "raise-limit" });
  });
});
