// On every version of OpenCode, the model gets the agent, model, effort and files that the composer shows.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call, INTERVIEW, roundReply } from "../../../scripts/sandbox/model.mjs";
import { createSandbox } from "../../../scripts/sandbox/sandbox.mjs";
import { OPENCODE_VERSIONS } from "../../../scripts/tools/opencode.mjs";
import { sessionInComposer } from "../../../src/features/chat/composer-data";
import { mentionedFiles } from "../../../src/features/chat/mentioned-files";
import { readCatalog } from "../../../src/features/chat/vscode/catalog";
import { describeModel } from "../../../src/platform/opencode/data/backend";
import { recipientOf } from "../../../src/sessions/admission/recipient";
import { concernOf } from "../../../src/sessions/attention";
import { newWorkKey } from "../../../src/sessions/drafts/drafts";
import { namedAgents } from "../../support/heard.mjs";
import { held, observe } from "../../support/service.mjs";
import { createWindow, openWindow } from "../../support/window.mjs";
import { retryFailed, retryTurn } from "../../../src/features/chat/retry";
import { rowsIn } from "../../support/rows.mjs";

const limit = { context: 200_000, output: 8000 };
const variants = { low: { reasoningEffort: "low" }, high: { reasoningEffort: "high" } };
const taking = (...input) => ({ limit, modalities: { input, output: ["text"] } });
const project = {
  provider: {
    scripted: {
      models: {
        think: { limit, variants },
        blind: taking("text"),
        eyes: taking("text", "image", "pdf"),
      },
    },
  },
  agent: {
    deep: { mode: "primary", prompt: "You are <deep>.", model: "scripted/think", variant: "high" },
  },
};
const pixel = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const files = {
  "latin.txt": Buffer.from("Un café au lait", "latin1"),
  "unknown.txt": Buffer.from("Un café noir", "latin1"),
  "wide.txt": Buffer.from("\ufeffWide wörds", "utf16le"),
  "long.txt": `${"line\n".repeat(3000)}The last line`,
  "my notes.md": "Plain notes",
  "program.exe": Buffer.from([0x4d, 0x5a, 0x90, 0, 3, 0]),
  "shot.png": pixel,
  "spec.pdf": "%PDF-1.4\n%%EOF",
};

describe.each(OPENCODE_VERSIONS)("OpenCode %s", (version) => {
  const isV1 = version.startsWith("1.");
  let box, w, catalog;
  let prompts = 0;

  beforeAll(async () => {
    // With no model configured, V1 prefers the model that was used last.
    box = await createSandbox({
      version,
      config: { ...namedAgents, ...(isV1 && { model: undefined }) },
    });
    if (isV1) {
      const recent = [{ providerID: "scripted", modelID: "blind" }];
      box.folder(".local/state/opencode", { "model.json": JSON.stringify({ recent }) });
    }
    const folder = box.folder("shop", { "opencode.json": JSON.stringify(project) });
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
    w = await createWindow(box, {
      encodings: { "latin.txt": "latin1", "wide.txt": "utf-16le" },
      folder,
    });
    await w.connection.connectOrStart();
    catalog = await readCatalog(w, folder);
  });
  afterAll(() => {
    w.dispose();
    return box.dispose();
  });

  const words = (recipient) =>
    `${recipient.agent} ${describeModel(recipient).replace("scripted/", "")}`;
  const requestsFor = (text) => box.model.requests.filter(({ prompt }) => prompt.includes(text));
  /** The recipient of each request that answered that prompt. */
  const heard = (text) =>
    requestsFor(text).map(({ body }) =>
      words({
        agent: /You are <(\w+)>/.exec(JSON.stringify(body))?.[1],
        model: body.model,
        variant: body.reasoning_effort,
      }),
    );
  const shown = (id) =>
    words(recipientOf(w.drafts.get(id), sessionInComposer(w, id).next, catalog));
  const queue = (id, window = w) =>
    sessionInComposer(window, id).queued.map(({ text, attachments, choice }) =>
      [text, ...attachments, choice?.model].filter(Boolean).join(", "),
    );
  const unique = (text = "Prompt") => `${text} #${++prompts}.`;
  const admitted = (result) => expect(result, result.message).toMatchObject({ status: "admitted" });

  async function answered(id, text) {
    await expect
      .poll(() => {
        const { outline, running } = w.store.get(id);
        const index = outline.findIndex((message) => message.text?.includes(text));
        return index >= 0 && !running && outline.slice(index).some(({ kind }) => kind === "idle");
      })
      .toBe(true);
    await w.connection.track(id);
  }

  function type(key, text, picks) {
    w.drafts.replace(key, { text, attachments: mentionedFiles(text, w.folder, []), ...picks });
  }

  /** Sends from a session's composer, which must show `expected` before and after. */
  async function say(id, picks, expected) {
    const text = unique();
    type(id, text, picks);
    await expect.poll(() => shown(id)).toBe(expected);
    admitted(await w.outbox.sendDraft(id, "steer"));
    await answered(id, text);
    expect(heard(text)).toEqual([expected]);
    await expect.poll(() => shown(id)).toBe(expected);
  }

  /** Launches from the composer of new work. Gives the session's id, and what the composer showed. */
  async function launch(picks, session = {}) {
    const text = unique();
    type(newWorkKey({ directory: w.folder }), text, picks);
    const before = words(recipientOf(picks, session, catalog));
    const result = await w.launchDraft();
    admitted(result);
    await answered(result.sessionId, text);
    expect(heard(text)).toEqual([before]);
    await expect.poll(() => shown(result.sessionId)).toBe(before);
    return [result.sessionId, before];
  }

  /** A session whose turn has two steps, and waits in the first. */
  async function busy() {
    const text = unique("Busy");
    const turn = held({ tools: [call.read(join(w.folder, "my notes.md"))] });
    box.model.script(text, turn);
    const id = await w.start(text, { model: "scripted/m" });
    await expect.poll(() => heard(text)).toHaveLength(1);
    await w.reaches(id, "running");
    return { id, text, turn };
  }

  async function enqueue(id, text, picks, delivery = isV1 ? "steer" : "queue") {
    type(id, text, picks);
    admitted(await w.outbox.sendDraft(id, delivery));
  }

  /** Stops the session as another client does, which knows nothing of our queue. */
  async function stopElsewhere(id) {
    await w.connection.requireBackend().interrupt(id);
    await expect.poll(() => w.store.get(id).running).toBe(false);
  }

  test("a launch runs with the default model, the agent's own or the picked one", async () => {
    expect((await launch({}))[1]).toBe(`orchestrator ${catalog.defaultModel.split("/")[1]}`);
    expect((await launch({ agent: "deep" }))[1]).toBe("deep think (high)");
    expect((await launch({ agent: "deep", model: "scripted/think" }))[1]).toBe("deep think (high)");
    expect((await launch({ agent: "deep", variant: "default" }))[1]).toBe("deep think");
    const [id, picked] = await launch({ model: "scripted/think", variant: "low" });
    expect(picked).toBe("orchestrator think (low)");
    const earlier = await w.launchRecipients.choiceToContinue(
      w.connection.requireBackend(),
      w.store.get(id).session,
    );
    expect(await launch({ continue: true }, earlier)).toEqual([id, picked]);
    expect(await launch({ continue: true, agent: "deep" }, earlier)).toEqual([
      id,
      "deep think (high)",
    ]);
  });

  test("a session keeps its model and effort until a pick or another agent's own replaces them", async () => {
    const { sessionId: id } = await w.launch({
      promptless: true,
      model: "scripted/think",
      variant: "low",
    });
    await w.connection.track(id);
    await say(id, {}, "orchestrator think (low)");
    await say(id, { model: "scripted/other" }, "orchestrator other");
    await say(id, { agent: "deep" }, "deep think (high)");
    await say(id, { variant: "default" }, "deep think");
    await say(id, {}, "deep think");
    await say(id, { model: "scripted/other" }, "deep other");
    await say(id, { model: "scripted/think" }, "deep think (high)");
    await say(id, { agent: "build" }, "build think (high)");
    admitted(
      await w.outbox.sendText(
        { sessionId: id, text: "/greet low", variant: "low" },
        { typed: true },
      ),
    );
    await expect.poll(() => heard("Greet low")).toEqual(["build think (low)"]);
  });

  test("an effort that another client chose is shown and kept", async () => {
    const [id] = await launch({ model: "scripted/think" });
    const backend = w.connection.requireBackend();
    const text = unique();
    const tag = { version: 1, key: text, origin: "command", agent: "orchestrator" };
    const choice = { model: "scripted/think", variant: "low" };
    if (!isV1) await backend.selectModel(id, choice.model, choice.variant);
    await backend.submit(id, { ...choice, text, tag, attachments: [], delivery: "steer" });
    await answered(id, text);
    await say(id, {}, "orchestrator think (low)");
    const step = w.store.get(id).outline.findLast(({ kind }) => kind === "assistant");
    expect([step.variant, w.store.get(id).session.variant]).toEqual(["low", "low"]);
  });

  // A V1 session has no agent and no model before its first prompt.
  if (!isV1)
    test("a session that another client made, with no model, runs as it is shown", async () => {
      const { session } = await box.client();
      const { id } = await session.create({ agent: "deep", location: { directory: w.folder } });
      await w.connection.track(id);
      await say(id, {}, "deep think (high)");
    });

  test("an unknown model or effort is refused with the choices", async () => {
    const model = "scripted/think";
    expect((await w.launch({ prompt: "Never", model: "x/y" })).message).toMatch(
      /"x\/y".*one of: .*scripted\/think/,
    );
    expect(await w.launch({ prompt: "Never", model, variant: "max" })).toMatchObject({
      sessionId: undefined,
      message: 'scripted/think has no effort "max". Choose one of: default, low, high.',
    });
    const { sessionId } = await w.launch({ promptless: true });
    for (const picks of [{ model: "x/y" }, { model, variant: "max" }])
      expect((await w.outbox.sendText({ sessionId, text: "Never", ...picks })).message).toMatch(
        /Choose one of/,
      );
    expect([heard("Never"), w.drafts.get(sessionId).text]).toEqual([[], "Never"]);
  });

  test("an interview starts with its agent's model, and every button sends the picks", async () => {
    box.model.script(INTERVIEW, (request) =>
      roundReply(request, { questions: [{ id: "a", text: "Why?" }] }),
    );
    const { sessionId: id } = await w.interviewStarter.start({
      directory: w.folder,
      idea: "Gifts",
      agent: "deep",
    });
    await expect.poll(() => w.interviews.view(id)?.round).toBe(1);
    expect([shown(id), ...heard(`${INTERVIEW}1`)]).toEqual(Array(2).fill("deep think (high)"));
    type(id, "", { variant: "low" });
    admitted(await w.interviewDrafts.send(id, "more", []));
    await expect.poll(() => w.interviews.view(id)?.round).toBe(2);
    expect([shown(id), ...heard(`${INTERVIEW}2`)]).toEqual(Array(2).fill("deep think (low)"));
  });

  test("a message for another model leaves the turn alone, and is sent once after it", async () => {
    const { id, text, turn } = await busy();
    const [first, second] = [unique(), unique()];
    await enqueue(id, `${first} @shot.png`, { model: "scripted/eyes" });
    expect(shown(id)).toBe("orchestrator eyes");
    await enqueue(id, second, {}, "steer");
    const other = await w.another();
    // V1's server belongs to the window that started it.
    if (!isV1) {
      await other.sessionActions.load(id);
      expect(queue(id, other)).toEqual(queue(id));
    }
    expect(queue(id)).toEqual([
      `${first} @shot.png, shot.png, scripted/eyes`,
      `${second}, scripted/eyes`,
    ]);
    turn.release();
    await answered(id, second);
    expect([text, first, second].map(heard)).toEqual([
      ["orchestrator m", "orchestrator m"],
      ["orchestrator eyes"],
      ["orchestrator eyes"],
    ]);
    expect([queue(id), shown(id)]).toEqual([[], "orchestrator eyes"]);
  });

  // V1's work ends with its window.
  if (!isV1)
    test("a held message outlasts a reload, and waits if no window saw the turn end", async () => {
      const folder = box.folder("reloaded");
      const [text, first, second] = [unique(), unique(), unique()];
      const turns = [held(), held()];
      box.model.script(text, turns[0]);
      box.model.script(first, turns[1]);
      const before = await openWindow(box, { folder });
      const sessionId = await before.start(text);
      await before.reaches(sessionId, "running");
      for (const each of [first, second])
        admitted(await before.outbox.sendText({ sessionId, text: each, model: "scripted/other" }));
      await before.dispose();

      const during = await before.another();
      await during.reaches(sessionId, "running");
      turns[0].release();
      await expect.poll(() => queue(sessionId, during)).toEqual([`${second}, scripted/other`]);
      await during.dispose();
      turns[1].release();
      await expect.poll(() => observe(box).running()).not.toContain(sessionId);

      const after = await before.another();
      await after.sessionActions.load(sessionId);
      expect([queue(sessionId, after), heard(second)]).toEqual([[`${second}, scripted/other`], []]);
      admitted(await after.sessionActions.sendQueued(sessionId));
      await expect
        .poll(() => [first, second].map(heard))
        .toEqual(Array(2).fill(["orchestrator other"]));
    });

  test("after Take back nothing has changed, and a steer goes to the turn's own model", async () => {
    const { id, turn } = await busy();
    await enqueue(id, "Taken back", { model: "scripted/think", variant: "high" });
    await w.outbox.takeBack(id, sessionInComposer(w, id).queued[0].id);
    expect([w.drafts.get(id).text, shown(id), queue(id)]).toEqual([
      "Taken back",
      "orchestrator think (high)",
      [],
    ]);
    expect(
      await w.launch({ prompt: "Taken back", continue: true, model: "scripted/other" }),
    ).toMatchObject({ status: "blocked" });
    const steer = unique();
    await enqueue(id, steer, {}, "steer");
    turn.release();
    await expect.poll(() => heard(steer)).toEqual(["orchestrator m"]);
    await w.reaches(id, "done");
    expect(heard("Taken back")).toEqual([]);
  });

  test("Stop puts the queue back in the composer, in order and with its files", async () => {
    const { id } = await busy();
    await enqueue(id, "One @latin.txt", isV1 ? { model: "scripted/other" } : {});
    await enqueue(id, "Two @my notes.md");
    await enqueue(id, "Three", { model: "scripted/other" });
    w.drafts.save(id, { text: "Four" });
    expect(await w.sessionActions.stop(id)).toMatchObject({ status: "done" });
    expect(w.drafts.get(id)).toMatchObject({
      text: "One @latin.txt\n\nTwo @my notes.md\n\nThree\n\nFour",
      attachments: [{ name: "latin.txt" }, { name: "my notes.md" }],
      model: "scripted/other",
    });
    await expect.poll(() => queue(id)).toEqual([]);
    admitted(await w.outbox.sendDraft(id, "steer"));
    await expect.poll(() => heard("One @latin.txt")).toEqual(["orchestrator other"]);
    expect(JSON.stringify(requestsFor("One @latin.txt")[0].body)).toMatch(/café.*Plain notes/);
  });

  test.each(["the button", "a new message"])(
    "after another client's stop, %s sends the queue in order",
    async (how) => {
      const { id } = await busy();
      const texts = [unique("Parked"), unique("Parked"), unique("Parked")];
      await enqueue(id, `${texts[0]} @my notes.md`, isV1 ? { model: "scripted/other" } : {});
      await enqueue(id, texts[1]);
      if (how === "the button") await enqueue(id, texts[2], { model: "scripted/think" });
      await stopElsewhere(id);
      expect(texts.flatMap(heard)).toEqual([]);
      if (how === "the button")
        expect((await w.sessionActions.sendQueued(id)).message).toBeUndefined();
      else await enqueue(id, texts[2], {}, "steer");
      await answered(id, texts[2]);
      const order = box.model.requests.flatMap(({ prompt }) =>
        texts.filter((it) => prompt.includes(it)),
      );
      expect(order).toEqual(texts);
      expect(requestsFor(texts[0])[0].prompt).toContain("Plain notes");
    },
  );

  test("a held message whose file has gone stays in the queue, with the cause", async () => {
    const { id, turn } = await busy();
    writeFileSync(join(w.folder, "brief.txt"), "Soon gone");
    await enqueue(id, "Read @brief.txt", { model: "scripted/other" });
    rmSync(join(w.folder, "brief.txt"));
    turn.release();
    await expect
      .poll(() => sessionInComposer(w, id).queued[0].fault)
      .toMatch(/brief.txt is no longer there/);
    await expect.poll(() => concernOf(w.summaries.get(id))).toBe("failed");
    await w.outbox.takeBack(id, sessionInComposer(w, id).queued[0].id);
    expect(concernOf(w.summaries.get(id))).toBeUndefined();
  });

  test("a held message waits if the turn before it fails, and follows a retry", async () => {
    const [text, next] = [unique(), unique()];
    const turn = held({ status: 400, message: "Refused" });
    box.model.script(text, turn);
    const id = await w.start(text, { model: "scripted/m" });
    await w.reaches(id, "running");
    await enqueue(id, next, { model: "scripted/other" });
    turn.release();
    await w.reaches(id, "failed");
    await w.sessionActions.queue.advance(id);
    expect([queue(id), heard(next)]).toEqual([[`${next}, scripted/other`], []]);
    box.model.script(text, { text: "Now it works." });
    admitted(await retryFailed(w, id));
    await answered(id, next);
    expect([heard(text), heard(next)]).toEqual([
      ["orchestrator m", "orchestrator m"],
      ["orchestrator other"],
    ]);
  });

  test("a file arrives whole, or is refused with the cause and stays in the draft", async () => {
    const { sessionId: id } = await w.launch({ promptless: true, model: "scripted/blind" });
    writeFileSync(join(w.folder, "huge.txt"), "x".repeat(13e6));
    for (const n of [1, 2, 3])
      writeFileSync(join(w.folder, `big${n}.png`), Buffer.concat([pixel, Buffer.alloc(9.9e6)]));
    for (const [text, cause] of [
      ["@program.exe", /program.exe is binary/],
      ["@unknown.txt", /unknown.txt is not UTF-8/],
      ["@shot.png", /blind cannot read images.*shot.png/],
      ["@spec.pdf", /blind cannot read PDFs.*spec.pdf/],
      ["@long.txt#4000-4001", /the file has 3001 lines/],
      ["@huge.txt", /10 MB together/],
      ["@big1.png @big2.png @big3.png", /10 MB together/],
    ]) {
      type(id, text);
      const draft = w.drafts.get(id);
      expect((await w.outbox.sendDraft(id, "steer")).message).toMatch(cause);
      expect(w.drafts.get(id)).toEqual(draft);
      const refused = await w.launch({ ...draft, prompt: text, model: "scripted/blind" });
      expect([refused.sessionId, refused.message]).toEqual([
        undefined,
        expect.stringMatching(cause),
      ]);
    }
    await enqueue(
      id,
      "See @latin.txt, @wide.txt and @long.txt (@shot.png).",
      { model: "scripted/eyes" },
      "steer",
    );
    await expect.poll(() => heard("See @latin.txt")).toEqual(["orchestrator eyes"]);
    expect(JSON.stringify(requestsFor("See @latin.txt")[0].body.messages.at(-1))).toMatch(
      /Un café au lait.*Wide wörds.*The last line.*data:image\/png/,
    );
  });

  test("a folder and a line range arrive as their chips show them", async () => {
    box.folder("shop/docs", { "über uns.md": "one\r\ntwo\r\nthree\r\nfour\r\n", "old/a.md": "" });
    const text = unique("Read @docs/ and @docs/über uns.md:2-3");
    await answered(await w.start(text, { attachments: mentionedFiles(text, w.folder, []) }), text);
    const [said, ...again] = requestsFor(text).map(({ prompt }) => prompt);
    expect(said).toContain(`${w.folder}/docs/, a folder with 2 entries:\nold/\nüber uns.md`);
    expect(said).toContain(`${w.folder}/docs/über uns.md, lines 2 to 3:\ntwo\nthree`);
    expect([said.includes("\nfour"), again]).toEqual([false, []]);
  });

  test("a PDF arrives, or is refused where OpenCode would fail on it", async () => {
    const prompt = unique("Read @spec.pdf");
    const attachments = mentionedFiles(prompt, w.folder, []);
    const { sessionId, message } = await w.launch({ prompt, attachments, model: "scripted/eyes" });
    if (version === "1.3.2") return expect(message).toMatch(/cannot read PDFs.*spec.pdf/);
    await answered(sessionId, prompt);
    expect(requestsFor(prompt)[0].body.messages.at(-1).content.at(-1).file.file_data).toBe(
      `data:application/pdf;base64,${btoa(files["spec.pdf"])}`,
    );
  });

  test("Retry is refused for a model that cannot read the prompt's image", async () => {
    const text = unique("Look");
    box.model.script(text, { status: 400, message: "Refused" });
    const attachments = mentionedFiles("@shot.png", w.folder, []);
    const id = await w.start(text, { model: "scripted/eyes", attachments });
    await w.reaches(id, "failed");
    const { promptId } = (await rowsIn(w, id)).at(-1);
    w.drafts.save(id, { model: "scripted/blind" });
    expect((await retryTurn(w, id, promptId)).message).toMatch(
      /blind cannot read images.*shot.png/,
    );
  });

  test("attachments of the largest size do not cut the event stream", async () => {
    writeFileSync(
      join(w.folder, "largest.png"),
      Buffer.concat([pixel, Buffer.alloc(10 * 2 ** 20 - pixel.length)]),
    );
    const states = [];
    const watch = w.store.onDidChangeHealth(({ state }) => states.push(state));
    const logged = w.log.length;
    const text = unique("@largest.png");
    const id = await w.start(text, {
      model: "scripted/eyes",
      attachments: mentionedFiles(text, w.folder, []),
    });
    await answered(id, text);
    watch.dispose();
    expect([states, w.log.slice(logged)]).toEqual([[], []]);
    expect(JSON.stringify(requestsFor(text)[0].body)).toContain("data:image/");
  });

  test("after a compaction the meter does not keep its old figure", async () => {
    const text = unique();
    box.model.script(text, { text: "Full.", tokens: 150_000 });
    const id = await w.start(text, { model: "scripted/m" });
    await answered(id, text);
    expect(sessionInComposer(w, id).contextTokens).toBe(150_000);
    await compact(id);
    await expect.poll(() => sessionInComposer(w, id).contextTokens).toBeUndefined();
    await w.reaches(id, "done");
    await say(id, {}, "orchestrator m");
    expect(sessionInComposer(w, id).contextTokens).toBe(1000);
  });

  async function compact(sessionID) {
    if (!isV1) return (await box.client()).session.compact({ sessionID });
    const { args, env } = w.connection.requireBackend().terminal(w.store.get(sessionID).session);
    const login = Buffer.from(`opencode:${env.OPENCODE_SERVER_PASSWORD}`).toString("base64");
    await fetch(new URL(`/session/${sessionID}/summarize?directory=${w.folder}`, args[1]), {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Basic ${login}` },
      body: JSON.stringify({ providerID: "scripted", modelID: "m" }),
    });
  }
});
