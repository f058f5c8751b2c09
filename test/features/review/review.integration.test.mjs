import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { truncateMiddle } from "../../../src/platform/opencode/data/sizes";
import { held } from "../../support/service.mjs";
import { sharedService } from "../../support/window.mjs";

const s = sharedService();
let turns = 0;

async function open(files = {}, opener = s.open) {
  const all = { "a.txt": "one\n", ".gitignore": ".env\n", ...files };
  const opened = await opener({ folder: await s.box.repository(`repo-${++turns}`, all) });
  const window = opened.window ?? opened;
  const it = {
    ...window,
    proxy: opened.proxy,
    path: (name) => join(window.folder, name),
    /** Runs a turn that makes these calls, in the test's one session. */
    async turn(...tools) {
      const text = `turn ${++turns}.`;
      s.script(text, { tools }, { text: `End of ${text}` });
      if (it.id) await window.outbox.sendText({ sessionId: it.id, text });
      else it.id = await window.start(text);
      await expect.poll(async () => (await s.truth.replies(it.id)).at(-1)).toContain(text);
      await window.reaches(it.id, "done");
      return text;
    },
    async changed(span) {
      span ??= await window.changes.wholeSpan(window.store.get(it.id).session);
      const { changes } = await window.changes.recorded(span);
      return Object.fromEntries(
        changes.map((change) => [relative(window.folder, change.path), change]),
      );
    },
  };
  return it;
}

test("a session's changes are its own, of every kind, and one turn's are that turn's", async () => {
  const w = await open({
    "gone.txt": "bye\n",
    "old.txt": "same\n",
    "crlf.txt": "\ufeffa\r\nb",
    "mine.txt": "",
  });
  await w.turn(
    call.shell(
      `echo two >> a.txt; rm gone.txt; mv old.txt '新 name.txt'; printf 'a\\0' > b.bin; printf c >> crlf.txt; touch empty`,
    ),
  );
  writeFileSync(w.path("mine.txt"), "the user's\n");
  await w.turn(call.edit("a.txt", "one", "-- uno"));

  const all = await w.changed();
  expect(all).toMatchObject({
    "a.txt": {
      status: "modified",
      additions: 2,
      deletions: 1,
      texts: { before: "one\n", after: "-- uno\ntwo\n" },
    },
    "b.bin": { status: "added", texts: undefined },
    "crlf.txt": { texts: { before: "\ufeffa\r\nb", after: "\ufeffa\r\nbc" } },
    empty: { status: "added", texts: { before: "", after: "" } },
    "gone.txt": { status: "deleted", texts: { before: "bye\n", after: "" } },
    "新 name.txt": { status: "renamed", oldPath: w.path("old.txt") },
  });
  expect(Object.keys(all)).toHaveLength(6);
  const { to } = await w.changes.wholeSpan(w.store.get(w.id).session);
  expect(Object.values(await w.changed({ sessionId: w.id, from: to, to }))).toMatchObject([
    { texts: { before: "one\ntwo\n", after: "-- uno\ntwo\n" } },
  ]);

  const diffStat = { files: 6, additions: 3, deletions: 3 };
  await expect.poll(() => w.diffStats.of(w.id).diffStat).toEqual(diffStat);
  const fresh = await w.stranger();
  await expect.poll(() => fresh.diffStats.of(w.id).diffStat).toEqual(diffStat);
});

test("nothing is undone while the session runs, or where there are no snapshots", async () => {
  const window = await s.open();
  const turn = held();
  s.script("No Git here", { tools: [call.write("a.txt", "x")] }, turn);
  const id = await window.start("No Git here");
  await expect(window.undo.plan(id, "undo")).rejects.toThrow(/still at work/);
  turn.release();
  await window.reaches(id, "done");
  await expect(window.undo.plan(id, "undo")).rejects.toThrow(/only in a Git repository/);
  const span = await window.changes.wholeSpan(window.store.get(id).session);
  await expect(window.changes.recorded(span)).rejects.toThrow(/only in a Git repository/);
});

function comment(w, more) {
  const place = { uri: "file:///a.txt", path: w.path("a.txt"), old: false, line: 1, endLine: 1 };
  w.comments.add({ sessionId: w.id, ...place, quote: "one", text: "Rename it.", ...more });
}

test("comments outlast a reload and a refusal, and go as one prompt under the pinned agent", async () => {
  const w = await open();
  s.script("Ask first", { tools: [call.question("Which?", ["This"])] });
  w.id = await w.start("Ask first");
  await w.reaches(w.id, "waiting");
  comment(w, { line: 7, endLine: 8, old: true, quote: "x\ny", text: "Keep these." });
  comment(w);
  expect(await w.comments.send(w.id)).toMatchObject({ status: "blocked" });
  await w.sessionActions.stop(w.id);

  const { comments } = await w.another({ folder: w.folder });
  const results = await Promise.all([comments.send(w.id), comments.send(w.id)]);
  expect([results[0].status, comments.list()]).toEqual(["admitted", []]);
  await expect.poll(() => s.truth.replies(w.id)).toEqual(["orchestrator: Scripted reply."]);
  expect(await s.truth.prompts(w.id)).toEqual([
    "Ask first",
    `I reviewed your changes and have 2 comments. Address each one.\n\n1. ${w.path("a.txt")}:1\n> one\nRename it.\n\n2. ${w.path("a.txt")}:7-8 (as it was before your changes)\n> x\n> y\nKeep these.`,
  ]);
});

test("a comment is sent with the line that its quote is on now, or says that it may have changed", async () => {
  const w = await open();
  w.id = "ses_commented";
  const long = Array.from({ length: 20_000 }, (_, n) => `row ${n}`).join("\n");
  writeFileSync(w.path("a.txt"), `\uFEFFtop\r\nnew\r\none\r\n${long}\n`);
  comment(w);
  comment(w, { line: 2, endLine: 2, quote: "top" });
  comment(w, { line: 3, endLine: 20_002, quote: truncateMiddle(long) });
  comment(w, { line: 4, endLine: 4, quote: "rewritten" });
  comment(w, { path: w.path("moved.txt") });
  const doubt = " (as it was when I read it; it may have changed or moved since)";
  expect((await w.comments.prompt(w.id)).match(/\w+\.txt:.*/g)).toEqual([
    "a.txt:3",
    "a.txt:1",
    "a.txt:4-20003",
    `a.txt:4${doubt}`,
    `moved.txt:1${doubt}`,
  ]);
});

test("a comment on a blank line says so in place of a quote", async () => {
  const w = await open();
  w.id = "ses_blank";
  comment(w, { old: true, quote: "" });
  expect(await w.comments.prompt(w.id)).toMatch(/changes\)\n\(blank\)\nRename it\.$/);
});

test("comments that two windows send at once are one prompt", async () => {
  const w = await open();
  await w.turn(call.shell("true"));
  comment(w);
  const other = await w.another({ folder: w.folder });
  const results = await Promise.all([w, other].map(({ comments }) => comments.send(w.id)));
  expect(results).toMatchObject([{ status: "admitted" }, { status: "admitted" }]);
  await w.reaches(w.id, "done");
  await expect.poll(() => s.truth.running()).toEqual([]);
  expect((await s.truth.prompts(w.id)).filter((it) => it.includes("Rename it."))).toHaveLength(1);
});

test("comments that two windows queue at once behind another model's message are one prompt", async () => {
  const w = await open();
  const reply = held();
  s.script("Take your time", reply);
  w.id = await w.start("Take your time");
  await w.reaches(w.id, "running");
  await w.outbox.sendText({ sessionId: w.id, text: "Then this", model: "scripted/other" });
  comment(w);
  const other = await w.another({ folder: w.folder });
  await Promise.all([w, other].map(({ comments }) => comments.send(w.id)));
  expect(w.heldMessages.read(w.id).length + (await s.truth.inbox(w.id)).length).toBe(2);
  reply.release();
});

test("input with a shared key can be sent again after it was taken back", async () => {
  const w = await open();
  const reply = Promise.withResolvers();
  s.script("Take your time", () => reply.promise.then(() => ({ text: "Done." })));
  const sessionId = await w.start("Take your time");
  await w.reaches(sessionId, "running");
  const send = () =>
    w.sessionActions.send({ sessionId, text: "Again", origin: "review", sharedKey: "same" });
  await send();
  const backend = w.connection.requireBackend();
  const [{ message }] = await backend.inbox(sessionId);
  expect(await backend.takeBack(sessionId, message.id)).toMatchObject({ text: "Again" });
  expect(await send()).toMatchObject({ status: "admitted" });
  reply.resolve();
  await expect.poll(() => s.truth.prompts(sessionId)).toEqual(["Take your time", "Again"]);
});

test("comments whose prompt is unconfirmed are kept until it turns up", async () => {
  const w = await open({}, s.proxied);
  await w.turn(call.shell("true"));
  comment(w);
  const arrival = Promise.withResolvers();
  w.proxy.deliverLate(/POST .*prompt/, arrival.promise);
  expect(await w.comments.send(w.id)).toMatchObject({ status: "unconfirmed" });
  expect(w.comments.list()).toHaveLength(1);
  arrival.resolve();
  await expect.poll(() => w.comments.list()).toEqual([]);
});

test("a later window counts from one read of the history, and after a reload from none", async () => {
  const w = await open();
  await w.turn(call.write("b.txt", "b\n"), call.subagent("general", "Helper", "Only talk"));
  await w.dispose();
  async function count() {
    const { proxy, window } = await s.proxied({ folder: w.folder });
    // The Tasks view asks as soon as the root is listed, which is before its sub-agents are.
    window.store.watchSessions(({ rootId }) => window.diffStats.of(rootId));
    await window.connection.refresh();
    const isCounted = () => window.diffStats.of(w.id).counted && !window.diffStats.counting;
    await expect.poll(isCounted).toBe(true);
    const { files } = window.diffStats.of(w.id).diffStat;
    await window.dispose();
    const reads = proxy.seen.filter((it) => it.includes(`${w.id}/message?limit=200`));
    return { files, reads: reads.length };
  }
  expect(await count()).toEqual({ files: 1, reads: 1 });
  expect(await count()).toEqual({ files: 1, reads: 0 });
});

test("outside Git no history is read for a count", async () => {
  const window = await s.open();
  const id = await window.start("Only talk");
  await window.reaches(id, "done");
  await window.dispose();
  const { proxy, window: later } = await s.proxied({ folder: window.folder });
  await expect.poll(() => later.diffStats.of(id).counted).toBe(true);
  expect(proxy.seen.filter((it) => it.includes("/message?limit=200"))).toEqual([]);
  expect(later.diffStats.of(id).diffStat).toBeUndefined();
});
