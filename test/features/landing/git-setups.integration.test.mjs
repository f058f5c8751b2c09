// Landing in repositories that are set up, or have been changed, in less usual ways.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { sharedService } from "../../support/window.mjs";
import { blockedBy, done, edited, lines, openProject, read, script } from "./project.mjs";

const s = sharedService();

test("a conflict that has no markers stays open until its file is staged", async () => {
  const p = await openProject(s);
  await p.commit("Never merge it", { ".gitattributes": "a.txt -merge\n" });
  const work = await p.work("Mine", { "a.txt": edited(2, "agent") });
  await p.commit("Theirs", { "a.txt": edited(15, "user") });
  expect(await p.sessionWork.beginMerge(work.id)).toMatchObject({ files: ["a.txt"] });
  expect(await work.land()).toMatchObject(blockedBy(/a.txt still has conflicts/));
  await work.git("add", "a.txt");
  expect(await work.land()).toMatchObject(done);
});

test("a file whose markers the merge view has removed is not resolved by that", async () => {
  const p = await openProject(s);
  const work = await p.work("Mine", { "a.txt": edited(2, "agent") });
  await p.commit("Theirs", { "a.txt": edited(2, "user") });
  await p.sessionWork.beginMerge(work.id);
  await p.workRecords.update(work.directory, { inMergeView: true });
  writeFiles(work.directory, { "a.txt": edited(2, "neither") });
  expect(await work.land()).toMatchObject(blockedBy(/a.txt still has conflicts/));
  await p.says(work.id, "unresolved conflicts");
  await work.git("add", "a.txt");
  await p.says(work.id, "not checked");
});

test("a file that was staged with its markers, or that one side deleted, is kept from the merge view", async () => {
  const p = await openProject(s);
  const changes = (word) => ({ "a.txt": edited(2, word), "mine.txt": edited(2, word) });
  const work = await p.work("Mine", changes("agent"));
  await work.git("rm", ".gitignore");
  await p.commit("Theirs", { ...changes("user"), ".gitignore": "dist\n" });
  const files = [".gitignore", "a.txt", "mine.txt"];
  const begin = () => p.sessionWork.beginMerge(work.id);
  expect(await begin()).toMatchObject({ files, twoSided: ["a.txt", "mine.txt"] });
  await work.git("add", "a.txt");
  expect(await begin()).toMatchObject({
    files: expect.arrayContaining(files),
    twoSided: ["mine.txt"],
  });
});

test("a staged conflict that keeps neither side is refused once, and other resolutions are not", async () => {
  const p = await openProject(s);
  const both = (first, second) => edited(2, first).replace("line 15\n", `${second}\n`);
  const resolutions = {
    "half.txt": both("agent", "line 15"),
    "mixed.txt": both("agent", "user"),
    "new.txt": "",
    "rewritten.txt": both("agent\nuser", "other"),
    "untouched.txt": lines,
  };
  const all = (text) => Object.fromEntries(Object.keys(resolutions).map((name) => [name, text]));
  await p.commit(
    "More",
    Object.fromEntries(Object.entries(all(lines)).filter(([name]) => name !== "new.txt")),
  );
  const work = await p.work("Mine", all(both("agent", "agent")));
  await p.commit("Theirs", all(both("user", "user")));
  await p.sessionWork.beginMerge(work.id);
  writeFiles(work.directory, resolutions);
  await work.git("add", ".");
  await p.workRecords.update(work.directory, { inMergeView: true });
  await p.says(work.id, "a conflict lost both sides", "not checked");
  expect(await work.land()).toMatchObject(
    blockedBy(/in half.txt, new.txt, untouched.txt has neither side/),
  );
  expect(await p.subjects()).toEqual(["Theirs", "More", "Begin"]);
  await p.workStates.read(work.directory);
  await p.says(work.id, "a conflict lost both sides", "not checked");

  writeFiles(work.directory, { "later.txt": "agent\n" });
  await p.commit("Later", { "later.txt": "user\n" });
  await p.sessionWork.beginMerge(work.id);
  writeFiles(work.directory, { "later.txt": "both\n" });
  await work.git("add", ".");
  await p.workStates.read(work.directory);
  expect(p.text(work.id)).toMatch(/in half.txt, new.txt, untouched.txt has neither side/);
  expect(await work.land()).toMatchObject(done);
});

test("what the user took off the base stays off, and a base that has gone is not replaced", async () => {
  const p = await openProject(s);
  await p.git("switch", "--create", "trial");
  await p.commit("Oops", { secret: "key", "c.txt": "c" });
  const work = await p.work("Later", { "b.txt": "b" });
  await p.git("rm", "secret");
  await p.git("commit", "--amend", "--message", "Fine");
  await p.git("switch", "main");
  await expect.poll(() => p.diffStats.of(work.id).diffStat?.files).toBe(1);
  await p.git("branch", "--move", "trial", "renamed");
  expect(await work.land()).toMatchObject(blockedBy(/trial, which no longer exists/));
  await p.git("branch", "--move", "renamed", "trial");
  expect(await work.land()).toMatchObject(done);
  expect(await p.git("log", "--format=%s", "--name-only", "main..trial")).toBe(
    "Later\n\nb.txt\nFine\n\nc.txt",
  );
});

test("work that the base has got from elsewhere says so, and a worktree with no work does not", async () => {
  const p = await openProject(s);
  const [same, empty] = [await p.work("Same", { "b.txt": "b" }), await p.work("Empty")];
  await p.says(same.id, "not checked");
  await p.commit("By hand", { "b.txt": "b" });
  for (const { directory } of [empty, same]) p.workStates.invalidate(directory);
  await p.says(same.id, "already in main");
  await expect.poll(() => p.workStates.of(empty.directory)?.isRedundant).toBe(false);
});

test("work that was squashed onto the base does not conflict with what the base did next", async () => {
  const p = await openProject(s);
  const work = await p.work("Squashed", { "a.txt": edited(2, "agent"), "b.txt": "b" });
  await work.git("add", ".");
  await work.git("commit", "--message", "Work");
  const briefsNow = async () => (await p.workStates.read(work.directory)) && p.briefs(work.id);
  await p.commit("Half of it", { "a.txt": edited(2, "agent") });
  await p.commit("Reword", { "a.txt": edited(2, "other") });
  expect(await briefsNow()).toContain("conflicts with main");

  await p.commit("Squash", { "a.txt": edited(2, "agent").replace("15", "x"), "b.txt": "b" });
  const squash = await p.git("rev-parse", "--short=7", "HEAD");
  await p.commit("Later", { "a.txt": edited(2, "later") });
  expect(await briefsNow()).toEqual(["already in main"]);
  expect(p.text(work.id)).toContain(squash);

  writeFiles(work.directory, { "c.txt": "more" });
  expect(await briefsNow()).toContain("conflicts with main");
  await work.git("add", ".");
  await work.git("commit", "--message", "More");
  expect(await briefsNow()).toContain("conflicts with main");
});

test("work that was squashed onto the base and reverted there is not already in it", async () => {
  const p = await openProject(s);
  const work = await p.work("Reverted", { "a.txt": edited(2, "agent") });
  await work.git("commit", "--all", "--message", "Work");
  await p.commit("Squash", { "a.txt": edited(2, "agent") });
  await p.git("revert", "--no-edit", "HEAD");
  await p.commit("Another way", { "a.txt": edited(2, "other") });
  await p.workStates.read(work.directory);
  expect(p.briefs(work.id)).toContain("conflicts with main");
});

test("each landing of a worktree clears its change count", async () => {
  const p = await openProject(s);
  const work = await p.work("Twice");
  const counted = () => p.diffStats.of(work.id).diffStat?.files;
  for (const name of ["b.txt", "c.txt"]) {
    writeFiles(work.directory, { [name]: name });
    await p.workStates.read(work.directory);
    p.diffStats.recheck(work.directory);
    await expect.poll(counted).toBe(1);
    expect(await work.land()).toMatchObject(done);
    await expect.poll(counted).toBe(0);
  }
});

test("changes that were brought along land, and Undo leaves them uncommitted again", async () => {
  const p = await openProject(s);
  const mine = { "mine.txt": "edited", "notes.txt": "new" };
  const work = await p.work("Brought", { ...mine, "b.txt": "b" });
  writeFiles(p.folder, { ...mine, "notes.txt": "newer" });
  expect(await work.land()).toMatchObject(blockedBy(/changes to notes.txt in/));
  await p.says(work.id, "did not land", "not checked");
  writeFiles(p.folder, mine);
  const before = await p.uncommitted();
  expect(await work.land()).toMatchObject(done);
  expect(await p.git("status", "--porcelain")).toBe("");

  await p.removals.discard(await p.worktrees.at(work.directory));
  const fate = () => p.goneWorktrees.known(work.directory)?.record.how;
  await expect.poll(fate).toBe("cleaned");
  await p.landings.undo(work.id);
  expect([await p.uncommitted(), read(p.folder, "notes.txt")]).toEqual([before, "new"]);
  await expect.poll(fate).toBe("discarded");
});

test("a nested repository does not land as an empty link", async () => {
  const p = await openProject(s);
  const work = await p.work("Nested");
  await s.box.repository(relative(s.box.home, join(work.directory, "lib")), { code: "" });
  expect(await work.land()).toMatchObject(blockedBy(/lib is a Git repository of its own/));
});

test("a check's report does not land when the base moves, and a prompt meanwhile stops the landing", async () => {
  const p = await openProject(s, { worktree: { check: "date +%N > report; sh check.sh" } });
  const work = await p.work("Reported", { "b.txt": "b" });
  p.duringCheck(`git -C "${p.folder}" commit --allow-empty --message Meanwhile`);
  expect(await work.land()).toMatchObject(done);
  expect(await p.git("log", "-2", "--format=%s", "--name-only")).toBe(
    "Reported\n\nb.txt\nMeanwhile",
  );
  await p.says(work.id, expect.stringMatching(/^landed/));

  const next = await p.work("Prompted", { "c.txt": "c" });
  p.duringCheck('until [ -e "$HOME/go" ]; do sleep 0.05; done');
  const landing = next.land();
  await p.says(next.id, "landing: checking");
  await p.outbox.sendText({ sessionId: next.id, text: "One more thing" });
  await p.reaches(next.id, "done");
  writeFiles(s.box.home, { go: "" });
  expect(await landing).toMatchObject(blockedBy(/given more to do/));

  // As while the box for the message is open.
  const seen = p.landings.lastRunBeside(next.id);
  await p.outbox.sendText({ sessionId: next.id, text: "And another" });
  await expect.poll(() => s.truth.replies(next.id)).toHaveLength(2);
  await p.reaches(next.id, "done");
  expect(await p.landings.land({ sessionId: next.id, seen })).toMatchObject(
    blockedBy(/given more to do/),
  );
  // Reading the session again is no run.
  const other = await p.another();
  await other.sessionActions.load(next.id);
  expect(other.landings.lastRunBeside(next.id)).toBe(p.landings.lastRunBeside(next.id));
});

test("hooks in an ignored folder run, a hook's background job is not waited for, and Cancel ends a hook", async () => {
  const p = await openProject(s);
  await p.git("config", "core.hooksPath", ".hooks");
  const hooks = writeFiles(join(p.folder, ".hooks"), { ".gitignore": "*" });
  const work = await p.work("Hooked", { "b.txt": "b" });
  script(join(hooks, "pre-commit"), 'touch "$HOME/hook"; sleep 600');
  const landing = work.land();
  await expect.poll(() => existsSync(join(s.box.home, "hook"))).toBe(true);
  await p.landings.cancel(work.id);
  expect(await landing).toMatchObject({ status: "cancelled" });
  script(join(hooks, "pre-commit"), '(while [ -e "$HOME/hook" ]; do sleep 0.2; done) &');
  expect(await work.land()).toMatchObject(done);
});

test("a copied configuration that the base has since committed, and a sparse checkout, are no obstacle", async () => {
  const p = await openProject(s);
  await p.commit("Configure", { "opencode.json": "{}" });
  const local = {
    "opencode.json": "{ }",
    ".opencode/agents/mine.md": "---\nmode: primary\n---\nHi\n",
  };
  const work = await p.work("Sparse");
  writeFiles(p.folder, local);
  const configured = await p.work("Configured", { "c.txt": "c" });
  await work.git("sparse-checkout", "set", "near");
  writeFiles(work.directory, { "far/b.txt": "b" });
  await p.commit("Share it", local);
  for (const result of [await work.land(), await configured.land()])
    expect(result, result.message).toMatchObject(done);
  expect([read(p.folder, "far/b.txt"), read(p.folder, "opencode.json")]).toEqual(["b", "{ }"]);
});

test("a conflict in a file that one session has renamed is flagged", async () => {
  const p = await openProject(s);
  const editing = await p.work("Edit", { "a.txt": edited(1, "edit") });
  const renaming = await p.work("Rename", { "z.txt": edited(1, "rename") });
  await renaming.git("rm", "a.txt");
  p.workStates.invalidate();
  await expect
    .poll(() => p.collisions.of(editing.id))
    .toEqual([{ kind: "conflict", otherId: renaming.id, files: ["z.txt"] }]);
});
