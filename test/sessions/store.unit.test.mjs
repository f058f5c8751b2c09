import { expect, test } from "vitest";
import { rememberLinks } from "../../src/sessions/cards/link-memory";
import { Store } from "../../src/sessions/store/store";
import { SessionSummaries } from "../../src/sessions/summaries";
import { memoryStorage } from "../support/storage.mjs";

const session = (id, more) => ({
  id,
  directory: "/p",
  cost: 0,
  tokens: 0,
  created: 10,
  updated: 10,
  archived: false,
  ...more,
});
const step = (id, agent, parts = [], more) => ({
  kind: "assistant",
  id,
  created: 10,
  agent,
  model: "p/m",
  parts,
  ...more,
});
const subagent = {
  kind: "tool",
  id: "call",
  name: "subagent",
  status: "running",
  input: { agent: "general", description: "Job", prompt: "asked" },
  metadata: {},
  started: 10,
};

function open(storage = memoryStorage()) {
  const store = new Store();
  const read = (snapshot) => store.applyRead({ asOf: store.now(), ...snapshot });
  return { store, read, summaries: new SessionSummaries(store, rememberLinks(store, storage)) };
}

test("a slow read does not overwrite a newer event", () => {
  const { store, read, summaries } = open();
  read({ sessions: [session("a", { title: "Old" })] });
  const asOf = store.now();
  const request = { kind: "question", id: "q", sessionId: "a", title: "", fields: [] };
  store.apply({ type: "facts", sessionId: "a", facts: { title: "New" }, running: true });
  store.apply({ type: "asked", sessionId: "a", request });
  store.applyRead({
    asOf,
    sessions: [session("a", { title: "Old" })],
    running: new Set(),
    requests: new Map([["a", []]]),
  });
  expect([summaries.get("a").title, summaries.get("a").requests, store.get("a").running]).toEqual([
    "New",
    [request],
    true,
  ]);
});

test("a child's id survives metadata being replaced, and a reload", () => {
  const storage = memoryStorage();
  const family = (call) => ({
    sessions: [session("root"), session("child", { parentId: "root" })],
    // The child's prompt was rewritten, so only the id can link it.
    histories: new Map([
      ["root", [step("m", "build", [call])]],
      ["child", [{ kind: "user", id: "u", created: 11, text: "rewritten" }]],
    ]),
  });
  const live = open(storage);
  live.read(family(subagent));
  const update = (tool) =>
    live.store.apply({ type: "tool", sessionId: "root", messageId: "m", callId: "call", tool });
  update({ metadata: { sessionID: "child" } });
  update({ status: "completed", metadata: { truncated: false } });
  const linked = [{ description: "Job", sessionId: "child" }];
  expect(live.summaries.get("root").cards).toMatchObject(linked);

  const stripped = family({ ...subagent, status: "completed", metadata: { truncated: false } });
  const [reloaded, stranger] = [open(storage), open()];
  for (const window of [reloaded, stranger]) window.read(stripped);
  expect(reloaded.summaries.get("root").cards).toMatchObject(linked);
  expect(stranger.summaries.get("root").cards).toHaveLength(2);
});

test("a step that runs as another agent than the session names is what shows", () => {
  const { read, summaries } = open();
  const root = session("a", {
    agent: "orchestrator",
    ourMetadata: { version: 1, agent: "orchestrator" },
  });
  read({
    sessions: [root],
    running: new Set(["a"]),
    histories: new Map([["a", [step("m", "build")]]]),
  });
  expect(summaries.get("a")).toMatchObject({ agent: "build", pinned: "orchestrator" });
});

test("a text that streams unwatched is whole when a panel opens, but for what was not heard", () => {
  const { store, read } = open();
  read({ sessions: [session("a")], running: new Set(["a"]) });
  const text = (type, text, progress = "streaming") =>
    store.apply({
      type,
      sessionId: "a",
      messageId: "m",
      part: { kind: "text", id: "t", text, progress },
    });
  const opened = () => {
    store.setTranscriptPage("a", undefined);
    store.setTranscriptPage("a", [step("m", "build")]);
    return store.get("a").transcript[0].parts[0]?.text;
  };
  const words = Array.from({ length: 200 }, (_, n) => `w${n} `);
  text("part", "");
  for (const word of words) text("delta", word);
  expect(opened()).toBe(words.join(""));
  store.setHealth({ state: "disconnected", reason: "Cut" });
  text("delta", "later");
  expect(opened()).toBe(`${words.join("")}… later`);
  text("part", "All of it", "ended");
  text("delta", "repeated");
  expect(opened()).toBeUndefined();
  store.apply({ type: "facts", sessionId: "a", facts: {}, running: false });
  expect(store.get("a").streamed).toBeUndefined();
});
