import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { queueNotes } from "../../../src/features/launch/queue/queue-notes";
import { costNotes } from "../../../src/features/limits/notes";
import { Batches } from "../../../src/features/overview/batches";
import { Broadcast } from "../../../src/features/overview/broadcast";
import { matches, sectionsOf, totalsOf } from "../../../src/features/overview/groups";
import { OverviewRows } from "../../../src/features/overview/rows";
import { countWork } from "../../../src/sessions/attention";
import { SessionNotes } from "../../../src/shell/session-notes";
import { held } from "../../support/service.mjs";
import { sharedService } from "../../support/window.mjs";
import { openProject } from "../landing/project.mjs";
import { isStoppedAt, never, spend } from "../limits/limited.mjs";

const s = sharedService();

function overviewOf(w, { others = false, confirm } = {}) {
  const sessionNotes = new SessionNotes();
  const onChange = () => {};
  sessionNotes.addSource(w.landingNotes);
  sessionNotes.addSource({ onChange, of: (id) => queueNotes(w.launchQueue.entries.get(id)) });
  sessionNotes.addSource({
    onChange,
    anyProject: true,
    of: (id) => costNotes(w.costLimits, w.summaries.get(id)),
  });
  const rows = new OverviewRows({ ...w, sessionDiffs: w.diffStats, sessionNotes });
  const broadcast = new Broadcast(w);
  const batches = new Batches({
    ...w,
    broadcast,
    confirm,
    landing: async () => w,
    refuseIfUnsaved() {},
    confirmCheck: async () => true,
  });
  const all = () => {
    rows.invalidate();
    return rows.update(others).roots.map(({ id }) => rows.get(id));
  };
  const groups = () => Object.fromEntries(sectionsOf(all()).map(({ group, ids }) => [group, ids]));
  const run = (action, ...ids) => batches.run(action, all() && ids.map((id) => rows.get(id)));
  return { rows, broadcast, all, groups, run };
}

test("work is grouped by what to do, and a batch acts once on the sessions that it fits", async () => {
  const w = await openProject(s);
  const confirm = vi.fn().mockResolvedValueOnce(undefined).mockResolvedValue("Land");
  const overview = overviewOf(w, { confirm });
  s.script("Ask", { tools: [call.question("Which?", ["A", "B"])] });
  s.script("Hold", held());
  s.script("Fail", { status: 400, message: "No." });
  const [asks, runs, fails] = [await w.start("Ask"), await w.start("Hold"), await w.start("Fail")];
  const good = await w.work("Good", { "new.txt": "new\n" });
  const bad = await w.work("Bad", { broken: "" });
  await w.checkSession(bad.id);
  await expect.poll(overview.groups).toEqual({
    needsYou: [asks],
    ready: [good.id],
    failed: expect.toSatisfy((ids) => ids.length === 2 && ids.includes(bad.id)),
    running: [runs],
  });
  expect(totalsOf(overview.all(), countWork(w.summaries.list())).work).toBe(
    "1 waiting · 1 ready to land · 2 failed (1 unseen) · 1 running",
  );
  expect(overview.all().filter((row) => matches(row, "FAIL checks"))).toMatchObject([
    { id: bad.id },
  ]);
  expect(overview.rows.get(fails).actions).toMatchObject([{ command: "agency.retry" }]);

  await w.sessionActions.update(fails, { title: "Renamed" });
  await expect.poll(() => w.summaries.get(fails).title).toBe("Renamed");
  const changed = overview.rows.update(false).changed.map(({ id }) => id);
  expect([changed.includes(fails), changed.includes(good.id)]).toEqual([true, false]);
  expect(overview.rows.update(false).changed).toEqual([]);

  const land = () => overview.run("land", good.id, bad.id, fails);
  expect(await land()).toEqual({ status: "cancelled", sessionIds: [] });
  expect(await w.subjects()).not.toContain("Good");
  const [landed, again] = await Promise.all([land(), land()]);
  expect(again).toBe(landed);
  expect(confirm).toHaveBeenCalledTimes(2);
  expect(confirm.mock.lastCall[1]).toMatch(/^“Good”\nLands on main .*Not checked yet/);
  expect(landed.message.split("\n")).toEqual([
    "Landed 1 of 3 sessions.",
    expect.stringMatching(/^“Good” landed on main/),
    "Skipped “Bad”: checks fail.",
    "Skipped “Renamed”: nothing to land.",
  ]);
  expect((await w.subjects()).filter((it) => it === "Good")).toHaveLength(1);

  expect(await overview.run("stop", asks, runs, fails)).toMatchObject({ sessionIds: [asks, runs] });
  expect(await s.truth.running()).toEqual([]);
  expect(await overview.run("archive", good.id)).toMatchObject({ status: "done" });
  await expect.poll(() => overview.rows.update(false).removed).toEqual([good.id]);
  expect(existsSync(good.directory)).toBe(true);
});

test("unfinished work lands with a warning, and work that has landed or is discarded needs nobody", async () => {
  const w = await openProject(s);
  const confirm = vi.fn().mockResolvedValue("Land");
  const overview = overviewOf(w, { confirm });
  s.script("Break off", { status: 400, message: "No." });
  s.script("Spend", spend(2), never);
  const [fails, limited] = [await w.work("Half", { half: "" }), await w.work("Dear", { dear: "" })];
  await w.costLimits.set(limited.id, 1);
  await w.sessionActions.send({ sessionId: fails.id, text: "Break off", origin: "command" });
  await w.sessionActions.send({ sessionId: limited.id, text: "Spend", origin: "command" });
  await Promise.all([w.reaches(fails.id, "failed"), isStoppedAt(w, limited.id, 1)]);
  const counts = () => countWork(w.summaries.list());
  await expect.poll(counts).toMatchObject({ failed: 1, limit: 1 });
  await expect
    .poll(() => overview.all().every(({ flags }) => flags.includes("landable")))
    .toBe(true);

  confirm.mockImplementationOnce(async () => {
    s.script("Break off again", { status: 400, message: "No." });
    const { ended } = w.summaries.get(fails.id);
    await w.sessionActions.send({
      sessionId: fails.id,
      text: "Break off again",
      origin: "command",
    });
    await expect.poll(() => w.summaries.get(fails.id).ended).toBeGreaterThan(ended);
    await expect.poll(() => w.briefs(fails.id)).toEqual(["checks pass"]);
    return "Land";
  });
  expect((await overview.run("land", fails.id)).message).toMatch(/given more to do/);
  await w.says(fails.id, "did not land", "checks pass");
  expect(await overview.run("land", fails.id)).toMatchObject({ status: "done" });
  expect(confirm.mock.lastCall[1]).toMatch(/may be unfinished: its last run failed \(.*No\./);
  await w.removals.discard({ folder: limited.directory });
  await expect.poll(counts).toMatchObject({ failed: 0, limit: 0 });
  expect(Object.keys(overview.groups())).toEqual(["done"]);
  expect(w.summaries.get(limited.id).costLimit.reached).toBe(false);
  const watcher = await s.open();
  await watcher.sessionActions.load(limited.id);
  await expect
    .poll(() => watcher.summaries.get(limited.id).costLimit)
    .toEqual({ dollars: 1, reached: false });
});

test("Stop and Archive take launches out of the queue before a slot is free, and Message skips them then", async () => {
  const w = await s.open({ settings: { maxRunning: 1 } });
  const overview = overviewOf(w);
  s.script("Hold", held());
  const runs = await w.start("Hold");
  await w.reaches(runs, "running");
  const prompts = ["One", "Two", "Three"];
  const queued = [];
  for (const prompt of prompts) queued.push((await w.launch({ prompt })).sessionId);
  await expect.poll(() => overview.groups().queued).toEqual(queued);
  const [one, two, three] = queued;
  expect(await overview.run("archive", three)).toMatchObject({ status: "done" });
  expect((await overview.run("stop", runs, one, two)).message).toBe(
    "Stopped 3 sessions.\n2 left the queue, and each prompt is kept in its composer.",
  );
  await w.launchQueue.advance();
  overview.broadcast.save("Use tabs");
  expect((await overview.run("message", one, two)).message).toContain(
    "Skipped “One”, “Two”: not started, so this would be its first prompt.",
  );
  expect(await Promise.all(queued.map((id) => s.truth.prompts(id)))).toEqual([[], [], []]);
  expect(queued.map((id) => w.drafts.get(id).text)).toEqual(prompts);
  expect(w.launchQueue.entries.read()).toEqual([]);
});

test("a message that one session refuses is kept through a reload, and reaches each once", async () => {
  const first = await s.open();
  s.script("Ask", { tools: [call.question("Which?", ["A", "B"])] });
  const [asks, rests] = [await first.start("Ask"), await first.start("Rest")];
  await Promise.all([first.reaches(asks, "waiting"), first.reaches(rests, "done")]);
  const before = overviewOf(first);
  before.broadcast.save("Use tabs");
  const partly = await before.run("message", asks, rests);
  expect(partly).toMatchObject({ status: "failed", sessionIds: [rests] });
  expect(partly.message).toMatch(
    /^Sent the message to 1 of 2 sessions\.\n.*waiting for you.*\nYour/,
  );
  await first.dispose();

  const w = await first.another();
  await Promise.all([w.reaches(asks, "waiting"), w.reaches(rests, "done")]);
  await w.sessionActions.stop(asks);
  const after = overviewOf(w);
  expect(after.broadcast.text).toBe("Use tabs");
  expect(await after.run("message", asks, rests)).toMatchObject({ status: "done" });
  await expect.poll(() => s.truth.prompts(asks)).toEqual(["Ask", "Use tabs"]);
  expect(await s.truth.prompts(rests)).toEqual(["Rest", "Use tabs"]);
  expect(after.broadcast.text).toBe("");
});

test("another project's work can be watched, answered and stopped, and is never this window's", async () => {
  const theirs = await s.open();
  const hold = held();
  s.script("Ask", { tokens: 5000, tools: [call.question("Which?", ["A", "B"])] }, hold);
  const id = await theirs.start("Ask");
  await theirs.reaches(id, "waiting");
  const { sessionId: unstarted } = await theirs.launch({ prompt: "Later", promptless: true });
  await theirs.dispose();

  const w = await s.open({ settings: { costLimit: 0.01 } });
  const heard = vi.fn();
  w.store.watchSessions(heard);
  w.store.onDidEndRun(heard);
  const backend = w.connection.requireBackend();
  const [setEnvironment, interrupt] = ["setEnvironment", "interrupt"].map((it) =>
    vi.spyOn(backend, it),
  );
  const overview = overviewOf(w, { others: true });
  await w.connection.sync.watchOtherProjects(true);
  await w.reaches(id, "waiting");
  expect(overview.groups().needsYou).toEqual([id]);
  await expect.poll(() => overview.groups().unstarted).toContain(unstarted);
  expect(theirs.folder.endsWith(`/${overview.rows.get(id).project}`)).toBe(true);
  await w.connection.sync.watchOtherProjects(false);
  expect(w.store.roots()).toEqual([]);

  await w.connection.sync.watchOtherProjects(true);
  await w.reaches(id, "waiting");
  const [request] = w.summaries.get(id).requests;
  const answer = { [request.fields[0].key]: "A" };
  expect(await w.replies.send(request, { kind: "answer", answer })).toMatchObject({
    status: "done",
  });
  await expect.poll(() => w.summaries.get(id).cost).toBeGreaterThan(0.4);
  await w.reaches(id, "running");
  expect(w.summaries.get(id).costLimit).toBeUndefined();
  expect(interrupt).not.toHaveBeenCalled();
  const back = await theirs.another();
  await back.sessionActions.send({
    sessionId: id,
    text: "Next",
    origin: "command",
    delivery: "queue",
  });
  await back.dispose();
  expect(await overview.run("stop", id)).toMatchObject({
    status: "done",
    message: expect.stringContaining("queued messages still wait"),
  });
  await w.reaches(id, "stopped");
  expect(w.drafts.get(id).text).toBe("");
  expect(await backend.inbox(id)).toMatchObject([{ message: { text: "Next" } }]);
  expect([w.summaries.all(), heard.mock.calls, setEnvironment.mock.calls]).toEqual([[], [], []]);
  await w.dispose();

  // As when its tab comes back after a reload.
  const reloaded = await w.another();
  await reloaded.sessionActions.load(id);
  expect(reloaded.summaries.all()).toEqual([]);

  await reloaded.costLimits.set(id, 0.1);
  const watched = overviewOf(reloaded, { others: true }).all();
  expect(watched.find((row) => row.id === id).actions).toMatchObject([
    { command: "agency.setCostLimit" },
  ]);
});
