import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../scripts/sandbox/model.mjs";
import { createSandbox } from "../../scripts/sandbox/sandbox.mjs";
import { customTextKey } from "../../src/platform/opencode/data/request";
import { hasDrifted } from "../../src/sessions/drift";
import { processesOf } from "../support/server.mjs";
import { held } from "../support/service.mjs";
import { namedAgents, ranAs } from "../support/heard.mjs";
import { createWindow } from "../support/window.mjs";

let box, w;
beforeAll(async () => {
  box = await createSandbox({ version: "1.19.5", config: namedAgents });
  w = await createWindow(box, { settings: { continueOnIdle: true } });
});
afterAll(() => {
  w.dispose();
  return box.dispose();
});

function address() {
  const { args, env } = w.connection.requireBackend().terminal({ id: "", directory: "" });
  return { url: args[1], password: env.OPENCODE_SERVER_PASSWORD };
}

/** A request as another client would make it. */
function raw(method, path, body) {
  const { url, password } = address();
  const headers = {
    authorization: `Basic ${btoa(`opencode:${password}`)}`,
    "content-type": "application/json",
  };
  return fetch(`${url}${path}?directory=${w.folder}`, {
    method,
    headers,
    body: body && JSON.stringify(body),
  });
}

test("the server starts with the first work, on loopback, behind a password that is in no argument", async () => {
  expect([w.store.health.state, await processesOf(box, "serve")]).toEqual(["stopped", []]);
  await Promise.all([w.start("one"), w.start("two")]);
  const { url, password } = address();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect([
    (await fetch(`${url}/global/health`)).status,
    (await raw("GET", "/global/health")).status,
  ]).toEqual([401, 200]);
  const commands = (await processesOf(box, "serve")).map(({ command }) => command);
  expect(commands).toEqual([
    expect.stringContaining("supervisor"),
    expect.stringMatching(/^\S+opencode serve/),
  ]);
  expect(commands.join()).not.toContain(password);
  expect([readdirSync(w.folder), w.store.health.unsupported.lifetime]).toEqual([
    [],
    expect.stringContaining("Closing"),
  ]);
});

test("a raw prompt with no agent does flip the session, and our next one restores it", async () => {
  const id = await w.start("As pinned");
  await w.reaches(id, "done");
  const stored = async () => (await (await raw("GET", `/session/${id}`)).json()).agent;
  const flip = async (text) => {
    await raw("POST", `/session/${id}/message`, { parts: [{ type: "text", text }] });
    expect([ranAs(box, text), await stored()]).toEqual([["build"], "build"]);
    await expect
      .poll(() => w.summaries.get(id))
      .toMatchObject({ state: "done", agent: "build", pinned: "orchestrator" });
  };
  await flip("With no agent");
  await w.outbox.sendText({ sessionId: id, text: "Ours again" });
  await w.reaches(id, "done");
  expect([ranAs(box, "Ours again"), await stored()]).toEqual([["orchestrator"], "orchestrator"]);

  await flip("Once more");
  await w.sessionActions.settleDrift(w.summaries.get(id), "restore");
  await expect.poll(() => hasDrifted(w.summaries.get(id))).toBe(false);
});

test("a fork that another client makes is not ours", async () => {
  const id = await w.start("To be forked");
  await w.reaches(id, "done");
  const fork = await (await raw("POST", `/session/${id}/fork`, {})).json();
  await w.sessionActions.load(fork.id);
  expect([fork.metadata.agency.agent, w.summaries.get(fork.id).pinned]).toEqual([
    "orchestrator",
    undefined,
  ]);
});

test("a message cannot be queued, and is kept", async () => {
  const turn = held();
  box.model.script("Busy a while", turn);
  const id = await w.start("Busy a while");
  const result = await w.outbox.sendText({ sessionId: id, text: "For later", delivery: "queue" });
  expect([result.status, result.message, w.drafts.get(id).text]).toEqual([
    "blocked",
    expect.stringContaining("cannot queue"),
    "For later",
  ]);
  turn.release();
});

test("a compaction is not taken for another agent", async () => {
  const id = await w.start("To be compacted");
  await w.reaches(id, "done");
  await raw("POST", `/session/${id}/summarize`, { providerID: "scripted", modelID: "m" });
  await expect
    .poll(() => w.store.get(id).outline.map(({ title }) => title))
    .toContain("Conversation compacted");
  await expect
    .poll(() => w.summaries.get(id))
    .toMatchObject({ state: "done", agent: "orchestrator" });
});

test("todos are shown, and open ones get one reminder unless the agent asks something", async () => {
  const todos = call.todos({ Read: "completed", Write: "in_progress", Test: "pending" });
  box.model.script("Work with todos", { tools: [todos] }, { text: "The reading is done." });
  box.model.script(
    "Ask with todos",
    { tools: [todos] },
    { text: "The reading is done. Shall I write?" },
  );
  const asking = await w.start("Ask with todos");
  await w.reaches(asking, "done");
  const id = await w.start("Work with todos");
  await expect.poll(() => ranAs(box, "has 2 open items")).toEqual(["orchestrator"]);
  expect(w.summaries.get(id).todos.map(({ text, status }) => `${text} ${status}`)).toEqual([
    "Read done",
    "Write active",
    "Test open",
  ]);
  await w.reaches(id, "done");
  expect([await w.continuation.consider(id), await w.continuation.consider(asking)]).toEqual([
    undefined,
    undefined,
  ]);
});

test("sessions in two directories stay running through a refresh", async () => {
  const turn = held();
  box.model.script("Side by side", turn);
  const directories = [w.folder, box.folder(`${basename(w.folder)}/below`)];
  const ids = await Promise.all(
    directories.map((directory) => w.start("Side by side", { directory })),
  );
  for (const id of ids) await w.reaches(id, "running");
  await w.connection.refresh();
  expect(ids.map((id) => w.summaries.get(id).state)).toEqual(["running", "running"]);
  turn.release();
});

test("a session that another window's server runs shows as running, and takes no input here", async () => {
  box.model.script("Asked over there", { tools: [call.question("Where?", ["There"])] });
  const id = await w.start("Asked over there");
  await w.reaches(id, "waiting");
  const [request] = w.store.get(id).forUser;
  const entries = { [customTextKey(request.fields[0])]: "Half an answer" };
  w.drafts.saveEntries(request, entries);
  const other = await w.another();
  await other.connection.connectOrStart();
  await other.sessionActions.load(id);
  await other.reaches(id, "running");
  expect(other.summaries.get(id).activity).toBe("in another window");
  expect([other.drafts.entries(request.id), other.drafts.get(id).text]).toEqual([entries, ""]);
  const refusal = { status: "blocked", message: expect.stringContaining("another window") };
  expect([
    await other.outbox.sendText({ sessionId: id, text: "Over it" }),
    await other.sessionActions.stop(id),
  ]).toMatchObject([refusal, refusal]);
  await w.sessionActions.stop(id);
  await other.connection.refresh();
  await other.reaches(id, "stopped");
  other.dispose();
  await expect.poll(() => processesOf(box, "supervisor")).toHaveLength(1);
});

test("a fork of a running turn, and a turn that failed before its first step, are not running in another window", async () => {
  const turn = held();
  box.model.script("Under way", turn);
  const running = await w.start("Under way");
  const { sessionId: fork } = await w.sessionActions.fork(running);
  const failed = await w.start("Fine so far");
  await w.reaches(failed, "done");
  const [{ parts }] = await (await raw("GET", `/session/${failed}/message`)).json();
  await raw("POST", `/session/${failed}/prompt_async`, {
    agent: "orchestrator",
    model: { providerID: "scripted", modelID: "gone" },
    parts: [{ type: "text", text: "To no model", metadata: parts[0].metadata }],
  });
  await w.reaches(failed, "failed");

  const other = await w.another({ storage: undefined });
  await other.connection.connectOrStart();
  const ids = [running, fork, failed];
  for (const id of ids) await other.sessionActions.load(id);
  await expect
    .poll(() => ids.map((id) => other.summaries.get(id).state))
    .toEqual(["running", "idle", "stopped"]);

  box.model.script("Once again", turn);
  await w.outbox.sendText({ sessionId: failed, text: "Once again", model: "scripted/m" });
  await other.connection.refresh();
  await other.reaches(failed, "running");
  other.dispose();
  turn.release();
  await expect.poll(() => processesOf(box, "supervisor")).toHaveLength(1);
});

test("a killed server leaves its work stopped, the next work starts another, and that ends with the window", async () => {
  box.model.script("Cut short", { tools: [call.question("Still there?", ["Yes"])] });
  const id = await w.start("Cut short");
  await w.reaches(id, "waiting");
  const [supervisor, server] = await processesOf(box, "serve");
  const scratch = /supervisor\.mjs (\S+)/.exec(supervisor.command)[1];
  process.kill(server.pid, "SIGKILL");
  await expect.poll(() => w.store.health.state).toBe("disconnected");
  box.model.script("Anew", { tools: [call.shell(`sh -c "sleep 600; echo ${box.home}"`)] });
  await w.start("Anew");
  await expect.poll(() => processesOf(box, "sleep 600")).not.toEqual([]);
  await w.reaches(id, "stopped");
  w.dispose();
  await expect.poll(() => processesOf(box, "serve")).toEqual([]);
  await expect.poll(() => processesOf(box, "sleep 600")).toEqual([]);
  expect(() => readdirSync(scratch)).toThrow(/ENOENT/);
});
