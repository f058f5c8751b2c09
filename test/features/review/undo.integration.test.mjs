import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { call, INTERVIEW, roundReply } from "../../../scripts/sandbox/model.mjs";
import { formatUndoDialog } from "../../../src/features/review/undo/dialog-text";
import { linesOf, paused, projects } from "./reviewing.mjs";
import { undoContract } from "./undo.mjs";
import { openWindow } from "../../support/window.mjs";

const s = projects();

undoContract(s);

test("an edit to the agent's own lines is left or overwritten as asked, and the backup restores it", async () => {
  const p = await s.open();
  const a = p.session();
  await a.turn(
    call.shell("echo two >> a.txt; echo c > c.txt; echo d > d.txt"),
    call.write(".env", "K=1"),
  );
  const unaware = await a.plan("undo");
  await p.sh("sed -i s/two/dos/ a.txt; echo mine >> c.txt");
  await expect(s.w.undo.apply(unaware)).rejects.toThrow(/changed meanwhile/);
  expect(await a.move("undo")).toEqual([
    "Deletes: d.txt",
    "Leaves, because the same part was edited since: a.txt, c.txt",
    "Leaves, because it is in no snapshot: .env",
    "“Overwrite and Undo” also deletes: c.txt",
    "“Overwrite and Undo” also overwrites: a.txt",
  ]);
  const state = () => ["a.txt", "c.txt", "d.txt"].map((name) => p.has(name) && p.read(name));
  expect(state()).toEqual(["one\ndos\n", "c\nmine\n", false]);
  expect(await a.move("restore")).toEqual(["Brings back: d.txt"]);
  expect(s.w.summaries.get(a.id).undone).toBe(false);

  await a.move("undo", true);
  expect(state()).toEqual(["one\n", false, false]);
  const last = await a.turn(call.shell("echo next > next.txt"));
  const reloaded = await openWindow(s.box, { folder: p.folder });
  const plan = await reloaded.undo.planRestore();
  expect(linesOf(plan)).toContain("The conversation stays as it is.");
  await reloaded.undo.apply(plan);
  expect([...state(), p.read("next.txt")]).toEqual(["one\ndos\n", "c\nmine\n", "d\n", "next\n"]);
  expect((await a.plan("undo")).operation.prompt).toBe(last);
});

test("unsaved changes count, and the dialog says that it saves them", async () => {
  const p = await s.open();
  const a = p.session();
  await a.turn(call.shell("echo two >> a.txt; echo c > c.txt"));
  const unsaved = new Map([
    [p.path("a.txt"), Buffer.from("typed\none\ntwo\n")],
    [p.path("c.txt"), Buffer.from("c, typed\n")],
  ]);
  const plan = await a.plan("undo", unsaved);
  expect(formatUndoDialog(plan, [...unsaved.keys()]).confirmLabel).toBe("Save and Undo");
  expect(linesOf(plan, [...unsaved.keys()])).toEqual([
    "Changes back, and keeps the other edits: a.txt",
    "Leaves, because the same part was edited since: c.txt",
    "“Overwrite and Undo” also deletes: c.txt",
    "Saves your unsaved changes first: a.txt, c.txt",
  ]);
  for (const [path, bytes] of unsaved) writeFileSync(path, bytes);
  await s.w.undo.apply(plan);
  expect([p.read("a.txt"), p.read("c.txt")]).toEqual(["typed\none\n", "c, typed\n"]);
});

test("a save is separated from the agent's command and tool in the same step and the same file", async () => {
  const p = await s.open({
    "w.txt": "old\n",
    "wait.sh": "echo two >> a.txt; until [ -f .env ]; do sleep 0.05; done",
  });
  const a = p.session();
  const work = paused({ tools: [call.write("w.txt", "agent\n"), call.shell("sh wait.sh")] });
  await a.begin(work);
  await work.reached;
  await p.save("a.txt", (path) => writeFileSync(path, "before\none\n"));
  await p.save("w.txt", "saved\n");
  work.release();
  await expect.poll(() => p.read("a.txt")).toContain("two");
  await expect.poll(() => s.w.store.get(a.id).outline.at(-1).parts?.length).toBe(2);
  await p.save("a.txt", "during\n");
  await p.save("new.txt", "during\n");
  await p.sh("touch .env");
  await a.end();
  expect((await a.review()).names).toEqual(["a.txt", "w.txt"]);
  await a.move("undo");
  expect(["a.txt", "w.txt", "new.txt"].map(p.read)).toEqual([
    "before\none\nduring\n",
    "old\nsaved\n",
    "during\n",
  ]);
});

test("a save that the editor reports only after the turn has ended is the user's, also in the count", async () => {
  const p = await s.open({
    "wait.sh": "echo made > made.txt; until [ -f .env ]; do sleep 0.05; done",
  });
  const a = p.session();
  const counted = () => s.w.diffStats.of(a.id).diffStat?.files;
  await a.begin([call.shell("sh wait.sh")]);
  await expect.poll(() => p.has("made.txt")).toBe(true);
  await s.w.activityRecorder.beforeUserWrite(p.path("a.txt"));
  await p.sh("echo mine >> a.txt; touch .env");
  await a.end();
  await expect.poll(counted).toBe(2);

  await s.w.activityRecorder.afterUserWrite(p.path("a.txt"));
  await expect.poll(counted).toBe(1);
  await a.move("undo");
  expect([p.read("a.txt"), p.has("made.txt")]).toEqual(["one\nmine\n", false]);
});

test("what changes while a command waits for its permission is not the command's", async () => {
  const permission = { bash: "ask" };
  const p = await s.open({
    "opencode.json": JSON.stringify({ permission }),
    "gen.sh": "echo g > made.txt",
  });
  const a = p.session();
  await a.begin([call.shell("sh gen.sh")]);
  await s.w.reaches(a.id, "waiting");
  await p.sh("echo mine > mine.txt; sleep 0.02");
  await s.w.sessionActions.reply(s.w.summaries.get(a.id).requests[0], {
    kind: "allow",
    scope: "once",
  });
  await a.end();
  expect(await a.move("undo")).toEqual(["Deletes: made.txt"]);
});

test("a change that either of two sessions' commands may have made is left alone, and reported as unclear", async () => {
  const p = await s.open({
    "wait.sh": "mkdir -p .omo; touch .omo/$1; until [ -f .env ]; do sleep 0.05; done",
  });
  const [a, b] = [p.session(), p.session()];
  await a.begin([call.shell("sh wait.sh a; echo a > own.txt")]);
  await b.begin([call.shell("sh wait.sh b")]);
  await expect.poll(() => p.has(".omo/a") && p.has(".omo/b")).toBe(true);
  await p.sh("echo who > who.txt; touch .env");
  await Promise.all([a.end(), b.end()]);
  expect(await a.review()).toMatchObject({
    names: ["own.txt"],
    caveat: expect.stringContaining("not known who made them: changes to who.txt."),
  });
  expect((await b.review()).names).toEqual([]);
  expect(await a.move("undo")).toEqual([
    "Deletes: own.txt",
    "Leaves what may be someone else's change: who.txt",
    "“Overwrite and Undo” also deletes: who.txt",
  ]);
  expect(p.read("who.txt")).toBe("who\n");
});

test("background work, and the run that its end starts, belong to the turn", async () => {
  const p = await s.open({ "shell.txt": "" });
  const a = p.session();
  const child = paused({ tools: [call.shell("echo child >> a.txt; echo child > c.txt")] });
  const command = "until [ -f .env ]; do sleep 0.05; done; echo s >> shell.txt";
  s.script("Edit later", child, { text: "The child has finished." });
  s.script("The child has finished.", { tools: [call.write("woken.txt", "w\n")] });
  s.script("<shell id=", { tools: [call.write("again.txt", "w\n")] });
  await a.begin(
    [call.shell("echo parent >> a.txt")],
    [
      call.subagent("general", "Later", "Edit later", { background: true }),
      { name: "shell", input: { command, background: true } },
    ],
  );
  await child.reached;
  await expect.poll(() => s.w.store.get(a.id).outline.at(-1).kind).toBe("idle");
  child.release();
  await expect.poll(() => p.has("woken.txt")).toBe(true);
  await s.w.reaches(a.id, "background");
  await p.save("shell.txt", "mine\n");
  await p.sh("touch .env");
  await expect.poll(() => p.has("again.txt")).toBe(true);
  await a.rests();
  expect(await a.review()).toMatchObject({
    names: ["a.txt", "again.txt", "c.txt", "shell.txt", "woken.txt"],
    files: { "a.txt": { additions: 2, texts: { before: "one\n", after: "one\nparent\nchild\n" } } },
  });
  await a.move("undo");
  expect([await p.sh("git status --porcelain"), p.read("shell.txt")]).toEqual([
    " M shell.txt\n",
    "mine\n",
  ]);
  await a.turn(call.shell("true"));
  expect((await a.review()).names).toEqual([]);
});

test("a session begun with /goal is reviewed and undone", async () => {
  const p = await s.open();
  const a = p.session();
  const rest = paused();
  s.script("Aim high", { tools: [call.write("g.txt", "g\n")] }, rest);
  a.id = await s.w.start("Aim high", { command: "goal", directory: p.folder });
  await rest.reached;
  await s.w.sessionActions.stop(a.id);
  await s.w.reaches(a.id, "stopped");
  expect((await a.review()).names).toEqual(["g.txt"]);
  const plan = await a.plan("undo");
  expect(formatUndoDialog(plan).question).toBe("Undo the turn “Goal: Aim high”?");
  expect(formatUndoDialog(plan).detail).not.toContain("later prompt");
  expect(formatUndoDialog({ ...plan, prompts: 3 }).detail).toContain("2 later prompts");
  await s.w.undo.apply(plan);
  expect([p.has("g.txt"), s.w.summaries.get(a.id).undone]).toEqual([false, true]);
});

test("a repository with no commit is listed with a note, in a session's folder and in a worktree", async () => {
  const p = await s.open();
  const a = p.session();
  await a.turn(call.shell("git init -q sub; echo s > sub/s.txt"));
  const listed = [{ path: p.path("sub"), opaque: "a repository with no commit" }];
  const { files, caveat } = await a.review();
  expect(Object.values(files)).toMatchObject(listed);
  expect(caveat).toContain("OpenCode records no changes while sub is a repository with no commit.");
  expect(linesOf(await a.plan("undo"))).toContain(
    "May miss changes, because of a repository with no commit: sub",
  );
  expect(await s.w.changes.inCheckout({ folder: p.folder, base: "main" })).toMatchObject(listed);
});

test("an undo that cannot make its backup, or write every file, changes nothing", async () => {
  const p = await s.open({ "dir/kept.txt": "k\n" });
  const a = p.session();
  await a.turn(call.shell("echo two >> a.txt; rm -r dir"));
  const dataFolder = s.box.folder("full-disk", { undo: "a file, where the folder should be" });
  const cramped = await openWindow(s.box, { folder: p.folder, dataFolder });
  const plan = await cramped.undo.plan(a.id, "undo");
  await expect(cramped.undo.apply(plan)).rejects.toThrow(/No copy of the files could be kept/);

  appendFileSync(p.path("dir"), "the user's\n");
  await expect(a.move("undo")).rejects.toThrow(/Nothing was changed/);
  await s.w.connection.track(a.id);
  await a.rests();
  expect([p.read("a.txt"), p.read("dir"), s.w.summaries.get(a.id).undone]).toEqual([
    "one\ntwo\n",
    "the user's\n",
    false,
  ]);
  rmSync(p.path("dir"));
  mkdirSync(p.path("dir/kept.txt"), { recursive: true });
  expect(await a.move("undo")).toContain(
    "Leaves, because a folder or a link is in its place: dir/kept.txt",
  );
});

test("without its snapshots a session is reviewed as OpenCode reports it, and not undone", async () => {
  const p = await s.open();
  const a = p.session();
  await a.turn(call.edit("a.txt", "one", "uno"));
  const env = { XDG_DATA_HOME: join(s.box.home, "elsewhere") };
  const window = await openWindow(s.box, { folder: p.folder, env });
  expect(await a.review({}, window)).toMatchObject({
    files: { "a.txt": { texts: { before: "one\n", after: "uno\n" } } },
    caveat: expect.stringContaining("may include other people's edits"),
  });
  await expect(window.undo.plan(a.id, "undo")).rejects.toThrow(/not on this machine/);
});

test("a spec that the extension writes while a command runs is not the session's", async () => {
  const p = await s.open({ "wait.sh": "touch made.txt; until [ -f .env ]; do sleep 0.05; done" });
  const a = p.session();
  await a.begin([call.shell("sh wait.sh")]);
  await expect.poll(() => s.w.store.get(a.id).outline.at(-1).parts?.length).toBe(1);
  s.script(INTERVIEW, (request) => roundReply(request, { sections: { Goal: "Sell cards." } }));
  const { sessionId } = await s.w.interviewStarter.start({ directory: p.folder, idea: "Cards" });
  await expect.poll(() => p.read("specs/cards.md")).toContain("Sell cards.");
  await p.sh("touch .env");
  await a.end();
  expect((await a.review()).names).toEqual(["made.txt"]);
  expect((await Object.assign(p.session(), { id: sessionId }).review()).names).toEqual([]);
});

test("the user's terminal commands are not the agent's, and a stray file among many is named", async () => {
  const build = "mkdir gen; for n in $(seq 40); do touch gen/$n; done; touch zz.md";
  const p = await s.open({ "build.sh": `${build}; until [ -f .env ]; do sleep 0.05; done` });
  const a = p.session();
  await a.begin([call.shell("sh build.sh")]);
  await expect.poll(() => p.has("zz.md")).toBe(true);
  const command = "echo dear > diary.txt; echo mine >> a.txt";
  const ended = s.w.activityRecorder.userCommand();
  await p.sh(command);
  await ended(command, p.folder);
  await p.sh("touch .env");
  await a.end();
  const plan = await a.plan("undo");
  expect(linesOf(plan)).toEqual(["Deletes: zz.md, gen/ (40 files)"]);
  expect(formatUndoDialog(plan).fullDetail).toContain("\n  gen/40\n");
});

test("an open file that is saved while a window starts, during a command, is not undone", async () => {
  const p = await s.open({ "edited.txt": "old\n" });
  const a = p.session();
  const build = call.shell("sh -c 'echo Made > made.txt; until [ -f .env ]; do sleep 0.1; done'");
  const openedAt = Date.now();
  await a.begin([call.edit(p.path("edited.txt"), "old", "new")], [build]);
  await expect.poll(() => p.has("made.txt")).toBe(true);
  await p.sh("echo mine >> a.txt");
  const openFiles = () => ["a.txt", "edited.txt"].map(p.path);
  s.w.recordStartupSaves({ openedAt, activatedAt: Date.now(), openFiles }).dispose();
  await p.sh("touch .env");
  await a.end();
  await a.move("undo");
  expect([p.read("a.txt"), p.read("edited.txt"), p.has("made.txt")]).toEqual([
    "one\nmine\n",
    "old\n",
    false,
  ]);
});

test("a commit of another branch of this checkout is someone else's, and the user's commit of the work is not", async () => {
  const p = await s.open({ "b.txt": "one\n" });
  await p.sh("echo theirs > a.txt; git commit -am Theirs");
  // The reflog cannot say whether a switch in the same second as the prompt came before it.
  await sleep(1020 - (Date.now() % 1000));
  await p.sh("git switch -c side HEAD^");
  const a = p.session();
  await a.turn(call.shell("echo ours > a.txt; echo two > b.txt"));
  await a.turn(call.shell("echo three > b.txt"));
  await p.sh("git commit -am Ours; git merge -X ours main");
  expect(await a.move("undo")).toEqual(["Changes back: b.txt"]);
  expect((await a.move("undo")).slice(0, 2)).toEqual([
    "Changes back: b.txt",
    "Leaves, because the same part was edited since: a.txt",
  ]);
  expect([p.read("a.txt"), p.read("b.txt")]).toEqual(["ours\n", "one\n"]);
});
