import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { call } from "../../../scripts/sandbox/model.mjs";
import { findOnPath } from "../../../scripts/tools/command.mjs";
import { openPullRequest, planPullRequest } from "../../../src/features/landing/pull-request";
import { commitFiles, planSessionCommit } from "../../../src/features/landing/session-commit";
import { Git } from "../../../src/platform/git/git";
import { held } from "../../support/service.mjs";
import { sharedService } from "../../support/window.mjs";
import { blockedBy, done, edited, lines, openProject, read, script } from "./project.mjs";

const s = sharedService();
const open = (options) => openProject(s, options);

describe("checks", () => {
  test("a run's end is checked once by two windows, and the result belongs to those files", async () => {
    const p = await open({ worktree: { check: 'echo run >> "$HOME/runs"; sh check.sh' } });
    const other = await p.another();
    s.script("Break it", { tools: [call.write("broken", "")] });
    s.script("1 test failed", { tools: [call.shell("mv broken mended")] });
    const id = await p.start("Break it", { worktree: true });
    await p.says(id, "checks fail");
    await expect.poll(() => p.briefs(id, other)).toEqual(["checks fail"]);
    expect(read(s.box.home, "runs")).toBe("run\n");

    await Promise.allSettled([p, p, other].map(({ handOvers }) => handOvers.handOver(id)));
    await p.says(id, "checks pass");
    expect(await s.truth.prompts(id)).toEqual([
      "Break it",
      expect.stringMatching(/exit code 1.*1 test failed/s),
    ]);
    // A window that is late to learn of the run's end would rightly check the changed file.
    const { directory, ended } = p.summaries.get(id);
    await expect.poll(() => other.summaries.get(id).ended).toBe(ended);
    await other.workStates.read(directory);
    await expect.poll(() => other.activities.in(directory)).toEqual([]);
    writeFiles(directory, { "a.txt": "changed by another program" });
    await p.says(id, "checks out of date");
    expect(await p.checkSession(id)).toMatchObject(done);
    await p.says(id, "checks pass");

    p.duringCheck('touch "$HOME/slow"; sleep 60');
    const interrupted = p.checkSession(id);
    await expect.poll(() => existsSync(join(s.box.home, "slow"))).toBe(true);
    await Promise.all([other.dispose(), p.dispose(), interrupted]);
    const runs = read(s.box.home, "runs");
    await p.another();
    await expect.poll(() => read(s.box.home, "runs")).toBe(`${runs}run\n`);
  });

  test("a failing check goes back to the agent by itself only as often as the setting says", async () => {
    const p = await open({ worktree: { fixAttempts: 2 } });
    await p.another();
    s.script("Stay broken", { tools: [call.write("broken", "")] });
    s.script("1 test failed", { text: "I cannot." });
    const id = await p.start("Stay broken", { worktree: true });
    const { directory } = p.summaries.get(id);
    await expect.poll(() => s.truth.replies(id)).toHaveLength(3);
    await p.reaches(id, "done");
    await expect
      .poll(async () => (await p.workRecords.read(directory)).check.began)
      .toBeGreaterThanOrEqual(p.summaries.get(id).ended);
    await p.says(id, "checks fail");
    const prompts = await s.truth.prompts(id);
    expect(prompts.map((text) => /attempt \d of 2/.exec(text)?.[0])).toEqual([
      undefined,
      "attempt 1 of 2",
      "attempt 2 of 2",
    ]);
  });

  test("a workspace's check waits for each text to be confirmed, and ends at its deadline or on Cancel", async () => {
    const worktree = { check: "echo begun; sleep 60", checkTimeout: 0.2 };
    const p = await open({ worktree, fromWorkspace: ["worktree.check"] });
    const { id, directory, land } = await p.work("Slow", { "b.txt": "" });
    for (const result of [await p.checkSession(id), await land()])
      expect(result).toMatchObject({ status: "blocked", remedy: "confirm-commands" });
    p.projectCommands.confirm("check", worktree.check);
    expect(await p.checkSession(id)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("did not finish within 0.2 s"),
    });
    expect(await p.workRecords.output(directory)).toBe("begun");

    p.settings.worktree.checkTimeout = 60;
    const landing = land();
    await p.says(id, "landing: checking");
    const other = await p.another();
    await expect.poll(() => p.briefs(id, other)).toEqual(["landing: in another window"]);
    await expect(other.sessionWork.refuseIfLanding([directory])).rejects.toThrow(/is landing/);
    await other.landings.cancel(id);
    expect(await landing).toMatchObject({ status: "cancelled" });
    expect(await p.subjects()).toEqual(["Begin"]);
    p.settings.worktree.check = "true";
    expect(await p.checkSession(id)).toMatchObject({ status: "blocked" });
  });
});

describe("collisions", () => {
  test("a conflict is flagged while both agents work, and distant edits of one file are not", async () => {
    const p = await open();
    const wait = held();
    const start = (word, line) => {
      s.script(`Say ${word}`, { tools: [call.edit("a.txt", `line ${line}\n`, `${word}\n`)] }, wait);
      return p.start(`Say ${word}`, { worktree: true });
    };
    const [far, one, two] = [await start("far", 15), await start("one", 2), await start("two", 2)];
    await expect
      .poll(() => p.collisions.of(one))
      .toEqual([{ kind: "conflict", otherId: two, files: ["a.txt"] }]);
    await expect.poll(() => p.workStates.of(p.summaries.get(far).directory).outgoing).toBeDefined();
    expect([p.summaries.get(two).state, p.text(two), p.briefs(far)]).toEqual([
      "running",
      expect.stringMatching(/^Conflicts with “.+” in a.txt/),
      [],
    ]);
    await p.commit("Change the base", { "a.txt": edited(15, "base") });
    await p.says(far, "conflicts with main");
    await vi.waitUntil(() => !p.workStates.draining, 20_000);
    expect(p.collisions.of(far)).toEqual([]);
    wait.release();
  });

  test("a conflict with work that lands becomes one with the base, and is never missing", async () => {
    const p = await open({ worktree: { check: "" } });
    const first = await p.work("First", { "a.txt": edited(1, "first") });
    const second = await p.work("Second", { "a.txt": edited(1, "second") });
    await p.says(second.id, "conflicts with “First”");
    const shown = new Set();
    p.landingNotes.onChange(() => shown.add(p.briefs(second.id)[0]));
    // The watcher that notices a moved base takes up to a second.
    const { invalidate } = Object.getPrototypeOf(p.workStates);
    p.workStates.invalidate = () => invalidate.call(p.workStates, first.directory);
    expect(await first.land("First")).toMatchObject(done);
    await p.says(second.id, "conflicts with main");
    expect(shown).not.toContain(undefined);
  });

  test("two sessions that write one file in a folder are flagged until it is committed", async () => {
    const p = await open();
    const { id: apart } = await p.work("Apart", { "a.txt": edited(1, "apart") });
    s.script("By tool", { tools: [call.edit("a.txt", "line 1\n", "tool\n")] });
    s.script("By command", { tools: [call.shell("echo more >> a.txt")] });
    const tool = await p.start("By tool");
    await p.reaches(tool, "done");
    const command = await p.start("By command");
    await expect
      .poll(() => p.collisions.of(tool))
      .toEqual(
        expect.arrayContaining([
          { kind: "shared", otherId: command, files: ["a.txt"] },
          { kind: "conflict", otherId: apart, files: ["a.txt"] },
        ]),
      );
    await p.reaches(command, "done");
    const env = { GIT_COMMITTER_DATE: new Date(Date.now() + 2000).toISOString() };
    await s.box.run("git", ["commit", "--all", "--message", "Both"], { cwd: p.folder, env });
    await expect.poll(() => p.collisions.of(tool)).toEqual([]);
  });
});

test("a worktree with forks is ready to land once, with the session that worked last, and not while one works", async () => {
  const p = await open();
  s.script("Begin here", { tools: [call.write("b.txt", "b\n")] });
  const id = await p.start("Begin here", { worktree: true });
  await p.says(id, "checks pass");
  const { sessionId: fork } = await p.sessionActions.fork(id);
  await p.says(fork, expect.stringMatching(/^shares a worktree with/));
  const ready = () =>
    [id, fork].filter((it) => p.landingNotes.of(it).some((n) => n.flags?.includes("landable")));
  expect(ready()).toEqual([id]);

  const reply = held();
  s.script("Go on there", { tools: [call.write("c.txt", "c\n")] }, reply);
  const counts = () => [id, fork].map((it) => p.diffStats.of(it).diffStat?.files);
  await expect.poll(counts).toEqual([1, 1]);
  await p.outbox.sendText({ sessionId: fork, text: "Go on there" });
  await p.says(id, expect.stringMatching(/^shares a worktree with “Fork #1/));
  expect(ready()).toEqual([]);
  reply.release();
  await expect.poll(ready).toEqual([fork]);
  await expect.poll(counts).toEqual([2, 2]);

  await p.sessionActions.remove(fork);
  await p.says(id, "checks pass");
});

test("a second window sees a worktree come back", async () => {
  const p = await open();
  // Its branch keeps the folder of our branches, whose return would otherwise be noticed.
  await p.work("Stays");
  const { id, directory } = await p.work("Back", { "b.txt": "b\n" });
  await p.checkSession(id);
  const other = await p.another();
  await expect.poll(() => p.briefs(id, other)).toEqual(["checks pass"]);
  await p.removals.discard(await p.worktrees.at(directory));
  const tops = () => [p, other].map(({ workStates }) => workStates.of(directory).top);
  await expect.poll(tops).toEqual([undefined, undefined]);
  await expect.poll(() => other.goneWorktrees.known(directory)).toBeDefined();
  // A late read for the discard would see the restore by chance.
  let readAt = Date.now();
  other.workStates.onDidRead(() => (readAt = Date.now()));
  await expect.poll(() => Date.now() - readAt).toBeGreaterThan(1500);
  await p.removals.restore(directory, {});
  await expect.poll(() => other.goneWorktrees.known(directory)).toBeUndefined();
});

test("a save starts Git only in its own worktree", async () => {
  const p = await open({ worktree: { check: "" } });
  s.script("In the folder", { tools: [call.write("c.txt", "c\n")] });
  await p.reaches(await p.start("In the folder"), "done");
  const all = [await p.work("Saved", { "b.txt": "b\n" }), await p.work("Other", { "d.txt": "" })];
  const [{ id, directory }] = all;
  p.diffStats.onChange((sessionId) => p.diffStats.of(sessionId));
  for (const work of all) p.diffStats.of(work.id);
  const spawn = vi.spyOn(Git.prototype, "spawn");
  onTestFinished(() => spawn.mockRestore());
  const rest = () => vi.waitUntil(() => !p.diffStats.counting && !p.workStates.draining, 20_000);
  let lines = 1;
  async function foldersForSave() {
    await rest();
    spawn.mockClear();
    writeFiles(directory, { "b.txt": "b\n".repeat(++lines) });
    p.diffStats.recheck(join(directory, "b.txt"));
    p.workStates.invalidateAt(join(directory, "b.txt"));
    await rest();
    const folders = new Set(spawn.mock.contexts.map(({ folder }) => folder));
    return [...folders].filter((folder) => folder.startsWith(p.folder));
  }
  // The end of the session's run may still be read during the first save.
  await expect.poll(foldersForSave).toEqual([directory]);
  expect(p.diffStats.of(id).diffStat.additions).toBe(lines);
});

test("a landing on a base that has moved starts at most 50 Git processes", async () => {
  const p = await open({ worktree: { check: "" } });
  const work = await p.work("Counted", { "b.txt": "b\n" });
  await p.commit("Meanwhile", { "c.txt": "" });
  // Reads in the background would make the count differ from run to run.
  p.workStates.invalidate = () => {};
  await p.workStates.read(work.directory);
  await vi.waitUntil(() => !p.workStates.draining, 20_000);
  const spawn = vi.spyOn(Git.prototype, "spawn");
  onTestFinished(() => spawn.mockRestore());
  expect(await work.land("Counted")).toMatchObject(done);
  const own = spawn.mock.contexts.filter(({ folder }) =>
    [p.folder, work.directory].includes(folder),
  );
  expect(own.length).toBeLessThanOrEqual(50);
});

describe("landing", () => {
  test("work lands as one commit with its message and hooks, beside the user's own work, and can be undone", async () => {
    const p = await open();
    const work = await p.work("Add b", { "b.txt": "b\n" });
    await p.commit("Meanwhile", { "c.txt": "" });
    script(
      join(p.folder, ".git/hooks/commit-msg"),
      'grep -q bad "$1" && echo No >&2 && exit 1; printf "\\nHook: ran\\n" >> "$1"',
    );
    writeFiles(p.folder, { "mine.txt": "staged\n", "new.txt": "new\n" });
    await p.git("add", "mine.txt");
    writeFiles(p.folder, { "mine.txt": "unstaged\n" });
    const before = await p.uncommitted();

    expect(await work.land("bad")).toMatchObject(blockedBy(/hooks refused.*No/s));
    const message = '#1 "b" $(touch x)\n\n# Why';
    expect(await Promise.all([work.land(message), work.land(message)])).toMatchObject([done, done]);
    expect(await p.git("log", "-1", "--format=%B")).toBe(`${message}\n\nHook: ran`);
    expect(await p.git("rev-list", "--count", "main")).toBe("3");
    expect([read(p.folder, "b.txt"), await p.uncommitted()]).toEqual(["b\n", before]);
    await p.says(work.id, `landed ${(await p.git("rev-parse", "main")).slice(0, 7)}`);

    // The second click of a double click gets its answer from OpenCode only when the first has ended.
    const first = p.landings.undo(work.id);
    const load = p.sessionActions.load.bind(p.sessionActions);
    const slow = vi.spyOn(p.sessionActions, "load");
    slow.mockImplementation((id) => first.then(() => load(id)));
    const [undone, again] = await Promise.all([first, p.landings.undo(work.id)]);
    slow.mockRestore();
    expect(again).toBe(undone);
    expect([await p.subjects(), await p.uncommitted()]).toEqual([["Meanwhile", "Begin"], before]);
    await p.says(work.id, "checks pass");
    expect(await work.land("Again")).toMatchObject(done);
    await p.commit("Later", { "d.txt": "" });
    await expect(p.landings.undo(work.id)).rejects.toThrow(/main has moved/);
    expect(await p.subjects()).toEqual(["Later", "Again", "Meanwhile", "Begin"]);
  });

  test("the agent's own commits are kept, and an undone landing does not come back with other work", async () => {
    const p = await open();
    const [first, second] = [
      await p.work("First", { one: "1" }),
      await p.work("Second", { two: "2" }),
    ];
    await first.git("add", ".");
    await first.git("commit", "--message", "The agent's");
    writeFiles(first.directory, { more: "more" });
    expect(await Promise.all([first.land(), second.land()])).toMatchObject([done, done]);
    expect(await p.subjects()).toEqual(["Second", "First", "Begin"]);
    expect(await p.git("log", "--format=%s")).toContain("The agent's");
    await p.landings.undo(second.id);
    await p.landings.undo(first.id);
    await first.git("rm", "more");
    expect(await first.land("Mended")).toMatchObject(done);
    expect(await second.land()).toMatchObject(done);
    expect(await p.subjects()).toEqual(["Second", "Mended", "Begin"]);
    expect(await p.git("diff", "--name-only", "main~2", "main")).toBe("one\ntwo");
  });

  test("a conflict changes nothing, and the agent is told what each side meant", async () => {
    const p = await open();
    const start = async (word) => {
      s.script(`Line two says ${word}`, { tools: [call.edit("a.txt", "line 2\n", `${word}\n`)] });
      const sessionId = await p.start(`Line two says ${word}`, { worktree: true });
      await p.reaches(sessionId, "done");
      return sessionId;
    };
    const [red, blue] = [await start("red"), await start("blue")];
    await p.landings.land({ sessionId: red, message: "Make it red" });
    const land = () => p.landings.land({ sessionId: blue, message: "Make it purple" });
    expect(await land()).toMatchObject(blockedBy(/conflicts with main in a.txt/));
    const { folder } = await p.sessionWork.beginMerge(blue);
    await s.box.run("git", ["add", "."], { cwd: folder });
    expect(await land()).toMatchObject(blockedBy(/a.txt still has conflicts/));

    s.script("Your work conflicts", { tools: [call.write("a.txt", edited(2, "purple"))] });
    expect(await p.handOvers.handOver(blue)).toMatchObject({ status: "admitted" });
    await p.says(blue, "checks pass");
    expect((await s.truth.prompts(blue))[1]).toMatch(/a.txt.*says blue.*Make it red.*says red/s);
    expect(await land()).toMatchObject(done);
    expect(await p.git("log", "--format=%s")).toBe("Make it purple\nMake it red\nBegin");
    expect(read(p.folder, "a.txt")).toBe(edited(2, "purple"));
  });

  test("undoing a turn never takes out the base's side of a conflict that was resolved since", async () => {
    const p = await open();
    const edits = ["a.txt", "mine.txt"].map((name) => call.edit(name, "line 2\n", "ours\n"));
    s.script("Have it our way", { tools: edits });
    const id = await p.start("Have it our way", { worktree: true });
    await p.reaches(id, "done");
    await p.commit("Theirs", { "a.txt": edited(2, "theirs"), "mine.txt": edited(9, "theirs") });
    const { folder } = await p.sessionWork.beginMerge(id);
    writeFiles(folder, { "a.txt": edited(2, "ours") });
    await s.box.run("git", ["add", "."], { cwd: folder });
    const conflicts = ({ files }) => files.map(({ conflict }) => conflict);
    const undo = () => p.undo.plan(id, "undo");
    expect(conflicts(await undo()), "while merging").toEqual(["clash", undefined]);

    expect(await p.landings.land({ sessionId: id })).toMatchObject(done);
    expect(conflicts(await undo()), "once landed").toEqual(["clash", undefined]);
    await p.landings.undo(id);
    const revert = await p.undo.planRevert({ sessionId: id, paths: [join(folder, "a.txt")] });
    expect(conflicts(revert)).toEqual(["clash"]);
    await p.undo.apply(await undo());
    expect([read(folder, "a.txt"), read(folder, "mine.txt")]).toEqual([
      edited(2, "ours"),
      edited(9, "theirs"),
    ]);
  });

  test("the base stays if an ignored file is in the way, the check rewrites a file, or the user is rebasing", async () => {
    const p = await open({ worktree: { setup: 'echo setup >> "$HOME/setups"' } });
    const work = await p.work("Track it", { ".gitignore": "", ".env": "theirs" });
    writeFiles(p.folder, { ".env": "mine" });
    expect((await work.land()).message).toMatch(/did not land.*\.env/s);
    expect(read(p.folder, ".env")).toBe("mine");
    p.duringCheck("echo fixed >> a.txt");
    expect(await work.land()).toMatchObject(blockedBy(/a.txt changed around the check/));
    await p.commit("Lock", { "package-lock.json": "{}" });
    await p.git("rebase", "--exec", "false", "HEAD~").catch(() => undefined);
    expect(await work.land()).toMatchObject(blockedBy(/rebase is under way/));
    expect(await p.subjects()).toEqual(["Lock", "Begin"]);

    await p.git("rebase", "--abort");
    await p.git("switch", "--create", "elsewhere");
    expect(await work.land()).toMatchObject(done);
    expect([await p.subjects(), read(p.folder, ".env")]).toEqual([
      ["Track it", "Lock", "Begin"],
      "mine",
    ]);
    // Once for the new worktree, and once for the lock file that the base brought.
    expect(read(s.box.home, "setups")).toBe("setup\nsetup\n");
  });

  test("with a Git before 2.38 landing says what is missing, and checks still run", async () => {
    const old = s.box.folder("old-git");
    script(
      join(old, "git"),
      `[ "$3" = version ] && echo git version 2.34.1 || exec "${findOnPath("git")}" "$@"`,
    );
    const p = await open({ env: { PATH: `${old}:${s.box.env.PATH}` } });
    const { id, land } = await p.work("Old", { "b.txt": "" });
    expect(await land()).toMatchObject(blockedBy(/need Git 2.38 or later, and this is Git 2.34.1/));
    expect(await p.checkSession(id)).toMatchObject(done);
    expect(p.text(id)).toMatch(/Checks pass.*Git 2.38/);
  });
});

test("another window learns that work has landed, or that its worktree was discarded", async () => {
  const p = await open({ worktree: { check: "" } });
  const [kept, dropped] = [await p.work("Kept", { b: "b\n" }), await p.work("Dropped", { c: "" })];
  const other = await p.another();
  const counted = () => other.diffStats.of(kept.id).diffStat?.files ?? 0;
  await expect.poll(counted).toBe(1);
  await expect.poll(() => other.workStates.of(dropped.directory)?.outgoing).toBeDefined();
  expect(other.goneWorktrees.known(dropped.directory)).toBeUndefined();

  await p.removals.discard(await p.worktrees.at(dropped.directory));
  await kept.land("Kept");
  await expect
    .poll(() => other.goneWorktrees.known(dropped.directory)?.record.how)
    .toBe("discarded");
  await expect.poll(counted).toBe(0);
});

test("a title that OpenCode has cut is not proposed as a commit's message", async () => {
  const p = await open();
  const prompt = `Raise the tax ${"in every country, ".repeat(6)}from January`;
  const id = await p.start(prompt, { worktree: true });
  await p.reaches(id, "done");
  await p.sessionActions.update(id, { title: `${prompt.slice(0, 97)}...` });
  await expect.poll(() => p.summaries.get(id).title).toMatch(/\.\.\.$/);
  expect(await p.sessionWork.messageFor(id)).toBe(prompt);
});

describe("other ways to deliver", () => {
  test("work is applied around the user's edits, and taken out again", async () => {
    const p = await open();
    const binary = Buffer.from([0, 255, 1]);
    const work = await p.work("Try it", { "a.txt": edited(2, "agent"), "new/b.bin": binary });
    writeFiles(p.folder, { "a.txt": edited(2, "mine") });
    await expect(p.sessionWork.apply(work.id)).rejects.toThrow(/a.txt .* same lines/);
    writeFiles(p.folder, { "a.txt": edited(15, "mine") });
    await p.git("add", "a.txt");
    const before = await p.uncommitted();
    await p.sessionWork.apply(work.id);
    expect(read(p.folder, "a.txt")).toBe(edited(2, "agent").replace("line 15", "mine"));
    expect(readFileSync(join(p.folder, "new/b.bin"))).toEqual(binary);
    await p.says(work.id, "applied", "not checked");
    writeFiles(work.directory, { "a.txt": edited(2, "better") });
    await p.sessionWork.apply(work.id);
    expect(read(p.folder, "a.txt")).toBe(edited(2, "better").replace("line 15", "mine"));
    await p.landings.undo(work.id);
    expect([await p.uncommitted(), existsSync(join(p.folder, "new"))]).toEqual([before, false]);

    await p.sessionWork.apply(work.id);
    await s.box.run("sh", ["-c", "git reset --hard && git clean -fd"], { cwd: p.folder });
    await work.land();
    await p.landings.undo(work.id);
    expect([await p.subjects(), await p.git("status", "--porcelain")]).toEqual([["Begin"], ""]);

    await p.sessionWork.apply(work.id);
    await work.land();
    expect(await p.landings.undo(work.id)).toContain("still applied");
    await p.says(work.id, "applied", "checks pass");
    await p.landings.undo(work.id);
    expect([await p.subjects(), await p.git("status", "--porcelain")]).toEqual([["Begin"], ""]);

    await p.sessionWork.apply(work.id);
    await work.land();
    await p.git("switch", "--create", "elsewhere");
    expect(await p.landings.undo(work.id)).not.toContain("still applied");
    await expect(p.landings.undo(work.id)).rejects.toThrow("no landing to undo");
  });

  test("a pull request pushes nothing until it can be opened, and gets as far as gh", async () => {
    const p = await open();
    const { id } = await p.work("Propose", { "b.txt": "" });
    const work = await p.sessionWork.workOf(await p.sessionWork.restingRoot(id));
    const programs = s.box.folder("with-gh");
    await expect(planPullRequest(work, { PATH: programs })).rejects.toThrow(/gh is not on/);
    script(
      join(programs, "gh"),
      `[ $2 = view ] && { [ $1 = repo ] || cat "$HOME/pull-request"; exit; }
printf "%s\\n" "$@" > "$HOME/gh"; cat >> "$HOME/gh"; echo https://example.invalid/1`,
    );
    const env = { ...s.box.env, PATH: `${programs}:${s.box.env.PATH}` };
    await expect(planPullRequest(work, env)).rejects.toThrow(/no remote/);
    const remote = join(s.box.home, "remote.git");
    await p.git("init", "--bare", remote);
    await p.git("remote", "add", "origin", pathToFileURL(remote).href);
    await expect(planPullRequest(work, env)).rejects.toThrow(/origin has no branch main/);
    await p.git("push", "origin", "main");
    const outdated = await planPullRequest(work, env);
    writeFiles(work.directory, { "later.txt": "" });
    await expect(openPullRequest(work, outdated, "Add b", env)).rejects.toThrow(
      /changed meanwhile/,
    );
    expect(await p.git("ls-remote", "origin", "agency/propose")).toBe("");
    const plan = await planPullRequest(work, env);
    expect(plan).toMatchObject({ commits: 1, uncommitted: true });
    expect(await openPullRequest(work, plan, "--Add b\n\nBecause.", env)).toBe(
      "https://example.invalid/1",
    );
    expect(read(s.box.home, "gh")).toBe(
      "pr\ncreate\n--head=agency/propose\n--base=main\n--title=--Add b\n--body-file=-\nBecause.",
    );
    expect(await p.git("log", "--format=%s", "origin/agency/propose")).toBe("--Add b\nBegin");

    const briefsNow = async () => (await p.workStates.read(work.directory)) && p.briefs(id);
    expect(await briefsNow()).toContain("pushed");
    const onHost = {
      url: "https://example.invalid/1",
      baseRefName: "main",
      headRefName: "agency/propose",
      headRefOid: await p.git("rev-parse", "agency/propose"),
    };
    const planWhile = (state) => {
      writeFiles(s.box.home, { "pull-request": JSON.stringify({ ...onHost, state }), gh: "" });
      return planPullRequest(work, env);
    };
    const afterClosing = await planWhile("CLOSED");
    expect(afterClosing.open).toBeUndefined();
    expect(afterClosing.warnings).toEqual([expect.stringContaining(`${onHost.url} was closed`)]);
    expect((await planWhile("MERGED")).warnings).toEqual([
      expect.stringMatching(/^This work was merged/),
    ]);
    expect((await planWhile("OPEN")).open).toEqual({ address: onHost.url, hasAll: true });
    writeFiles(work.directory, { "b.txt": "more" });
    expect(await briefsNow()).toContain("changed since its push");
    expect(await openPullRequest(work, await planWhile("OPEN"), "More", env)).toBe(onHost.url);
    expect(await p.git("log", "-1", "--format=%s", "origin/agency/propose")).toBe("More");
    expect(read(s.box.home, "gh")).toBe("");
    expect(await briefsNow()).toContain("pushed");
    expect((await planWhile("MERGED")).warnings).toEqual([
      expect.stringMatching(/^Part of this work was merged/),
    ]);
    onHost.headRefOid = "1".repeat(40);
    await expect(planWhile("OPEN")).rejects.toThrow(/commits that agency\/propose lacks/);

    const first = await p.work("First", { "c.txt": "" });
    await first.land();
    const next = await p.work("Next", { "d.txt": "" });
    const workOfNext = async () => p.sessionWork.workOf(await p.sessionWork.restingRoot(next.id));
    const planNext = async () => planPullRequest(await workOfNext(), env);
    const openNext = async (plan) => openPullRequest(await workOfNext(), plan, "Next", env);
    const asked = await planNext();
    expect(asked.warnings).toEqual([expect.stringContaining("1 commit of main")]);
    await p.landings.undo(first.id);
    await expect(openNext(asked)).rejects.toThrow("main changed meanwhile");
    const { warnings } = await planNext();
    expect(warnings).toEqual([expect.stringMatching(/taken off main.*“First”/)]);
    await next.git(.../"git (rebase .*)"/.exec(warnings[0])[1].split(" "));
    expect(await planNext()).toMatchObject({ commits: 1, warnings: [] });
    script(join(p.folder, ".git/hooks/pre-commit"), "echo formatted > d.txt");
    await expect(openNext(await planNext())).rejects.toThrow(/in no commit: d.txt/);
    expect(await p.git("ls-remote", "origin", "agency/next")).toBe("");
  });

  /** Work with a `push` that commits and notes a push, as the pull request's command does. */
  async function pushedWork(p, title, changes) {
    const work = await p.work(title, changes);
    const { records } = await p.sessionWork.workOf(await p.sessionWork.restingRoot(work.id));
    const commits = [];
    async function push() {
      await work.git("add", "--all");
      await work.git("commit", "--message", "Pushed");
      commits.push(await work.git("rev-parse", "HEAD"));
      const tree = await work.git("rev-parse", "HEAD^{tree}");
      await records.update(work.directory, { proposed: { address: "", tree, commits } });
    }
    await push();
    return { ...work, push };
  }

  test("after a push is squashed onto the base, what changed since lands, a removal too", async () => {
    const p = await open();
    const first = { "a.txt": edited(2, "agent"), "debug.txt": "debug" };
    const work = await pushedWork(p, "Tidied", first);
    const briefsNow = async () => (await p.workStates.read(work.directory)) && p.briefs(work.id);
    await p.commit("Squash", first);
    expect(await briefsNow()).toEqual(["already in main"]);
    await work.git("rm", "debug.txt");
    await work.push();
    expect(await briefsNow()).not.toContain("already in main");
    const reviewed = await p.changes.inCheckout({ folder: work.directory, base: "main" });
    expect(reviewed).toMatchObject([
      { path: join(work.directory, "debug.txt"), status: "deleted" },
    ]);
    const reloaded = await p.another();
    expect(await reloaded.changes.inCheckout({ folder: work.directory, base: "main" })).toEqual(
      reviewed,
    );
    writeFiles(work.directory, { "a.txt": edited(2, "better") });
    expect(await work.land("Follow up")).toMatchObject(done);
    expect(await p.git("log", "--format=%s")).toBe("Follow up\nSquash\nBegin");
    expect(await p.git("show", "--format=", "--name-status")).toBe("M\ta.txt\nD\tdebug.txt");
  });

  test("what the base has taken back of a squashed push stays out", async () => {
    const p = await open();
    const first = { "a.txt": edited(2, "agent"), "b.txt": "b", "debug.txt": "debug" };
    const work = await pushedWork(p, "Partly", first);
    await p.commit("Squash", first);
    await p.commit("Take a line back", { "a.txt": lines });
    await work.git("rm", "debug.txt");
    await p.workStates.read(work.directory);
    expect(p.text(work.id)).toContain("has changed or taken back some since");
    expect(await work.land("Follow up")).toMatchObject(done);
    expect(await p.git("show", "--format=", "--name-status")).toBe("D\tdebug.txt");
  });

  test("a second squashed push is followed too: its removal, and its revert", async () => {
    const p = await open();
    const first = { "b.txt": "b", "debug.txt": "debug" };
    const work = await pushedWork(p, "Twice", first);
    const outgoing = async () => (await p.workStates.read(work.directory)).outgoing?.paths;
    await p.commit("Squash", first);
    await work.git("rm", "debug.txt");
    await work.push();
    await p.git("rm", "debug.txt");
    await p.git("commit", "--message", "Second squash");
    expect(await outgoing()).toBeUndefined();
    writeFiles(work.directory, { "debug.txt": "debug" });
    expect(await outgoing()).toEqual(["debug.txt"]);
    await work.push();
    await p.commit("Third squash", { "debug.txt": "debug" });
    await p.git("revert", "--no-edit", "HEAD");
    expect(await outgoing()).toEqual(["debug.txt"]);
  });

  test("a conflict with what the base did after a squash is resolved once", async () => {
    const p = await open();
    const work = await pushedWork(p, "Clash", { "a.txt": edited(2, "agent") });
    await p.commit("Squash", { "a.txt": edited(2, "agent") });
    await p.commit("Reword", { "a.txt": edited(2, "user") });
    writeFiles(work.directory, { "a.txt": edited(2, "better") });
    expect(await p.sessionWork.beginMerge(work.id)).toMatchObject({ files: ["a.txt"] });
    writeFiles(work.directory, { "a.txt": edited(2, "both") });
    await work.git("add", "a.txt");
    expect(await work.land("Follow up")).toMatchObject(done);
    expect(await p.git("log", "--format=%s")).toBe("Follow up\nReword\nSquash\nBegin");
    expect(read(p.folder, "a.txt")).toBe(edited(2, "both"));
  });

  test("a folder's session is committed without the user's edits, also in the same file", async () => {
    const p = await open();
    writeFiles(p.folder, { "a.txt": edited(15, "mine"), "mine.txt": "staged\n" });
    await p.git("add", "mine.txt");
    const tools = [call.edit("a.txt", "line 2\n", "agent\n"), call.write("[b].txt", "b\n")];
    s.script("Edit here", { tools }, { tools: [call.shell("rm check.sh")] });
    const id = await p.start("Edit here");
    await p.reaches(id, "done");
    const { git } = await p.another();
    const span = await p.changes.wholeSpan(await p.sessionActions.load(id));
    const plan = async () =>
      planSessionCommit(git(p.folder), (await p.changes.recorded(span)).changes);
    const [hook, before] = [join(p.folder, ".git/hooks/pre-commit"), await p.uncommitted()];
    script(hook, "git add a.txt");
    await expect(commitFiles(git(p.folder), await plan(), "All")).rejects.toThrow(
      /hook staged your edits.* a.txt/,
    );
    expect([await p.subjects(), await p.uncommitted()]).toEqual([["Begin"], before]);
    // As lint-staged does, this formats only what is staged.
    const format = "$(git show :a.txt | sed s/19/nineteen/ | git hash-object -w --stdin)";
    script(hook, `git update-index --cacheinfo 100644,${format},a.txt`);
    await commitFiles(git(p.folder), await plan(), "The session's");
    expect(await p.git("show", "--format=", "--name-status")).toBe(
      "A\t[b].txt\nM\ta.txt\nD\tcheck.sh",
    );
    expect(await p.git("show", "HEAD:a.txt")).toBe(
      edited(2, "agent").replace("19", "nineteen").trimEnd(),
    );
    expect(await p.git("status", "--porcelain")).toBe(" M a.txt\nM  mine.txt");
    await expect(plan()).rejects.toThrow(/no uncommitted changes/);
  });
});
