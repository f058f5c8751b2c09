import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { textAttachment } from "../../../src/platform/opencode/data/attachment";
import {
  commentsOn,
  handOverComments,
  nameComments,
} from "../../../src/features/review/unsent-comments";
import { held } from "../../support/service.mjs";
import { sharedService } from "../../support/window.mjs";

const s = sharedService();
const git = async (cwd, ...args) => (await s.box.run("git", args, { cwd })).trim();
const lines = (word, count) => Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join("");

let repositories = 0;
async function open(files = {}) {
  const all = { "a.txt": "one\n", ".gitignore": ".env\nbuild/\n", ...files };
  const window = await s.open({ folder: await s.box.repository(`repo ${++repositories}`, all) });
  return {
    ...window,
    /** Starts in a worktree, and gives the session's id and directory once it is done. */
    async branchOff(prompt, more) {
      const id = await window.start(prompt, { worktree: true, ...more });
      await window.reaches(id, "done");
      return { id, directory: window.summaries.get(id).directory };
    },
  };
}

test("two agents in worktrees share no file, and stay in the window after a reload", async () => {
  const window = await open();
  s.script("Same words", { tools: [call.shell("git branch --show-current >> a.txt")] });
  const started = await Promise.all(
    ["Same words", "Same words!"].map((text) => window.branchOff(text)),
  );
  expect(
    started.map(({ directory }) => readFileSync(join(directory, "a.txt"), "utf8")).sort(),
  ).toEqual(["one\nagency/same-words\n", "one\nagency/same-words-2\n"]);
  expect(await git(window.folder, "status", "--porcelain")).toBe("");
  const reloaded = await window.another({ folder: window.folder, storage: undefined });
  await expect.poll(() => reloaded.summaries.list().length).toBe(2);
});

test("deleting a worktree's last session warns of the worktree, and deleting any other does not", async () => {
  const window = await open();
  const { id, directory } = await window.branchOff("Left behind");
  const plain = await window.start("In the main checkout");
  expect(await window.warnOfWorktreeLeft([plain])).toBeUndefined();
  expect(await window.warnOfWorktreeLeft([id])).toContain(
    `${directory} and the branch agency/left-behind`,
  );
  await window.sessionActions.fork(id);
  expect(await window.warnOfWorktreeLeft([id])).toBeUndefined();
});

test("a window on a linked worktree keeps the sessions of worktrees made from it", async () => {
  const { directory } = await (await open()).branchOff("First");
  const inner = await s.open({ folder: directory });
  await inner.start("Second", { worktree: true });
  const reloaded = await inner.another({ storage: undefined });
  await expect.poll(() => reloaded.summaries.list().length).toBe(2);
});

test("an attached file, also through a symlink, and a selection name the worktree's copy", async () => {
  const window = await open();
  symlinkSync(window.folder, `${window.folder}-link`);
  const uri = pathToFileURL(join(`${window.folder}-link`, "a.txt")).href;
  const selection = textAttachment("a.txt:1", `${join(window.folder, "a.txt")}, whole:\none`);
  const { id, directory } = await window.branchOff("Look", {
    attachments: [{ name: "a.txt", uri }, selection],
  });
  const [{ files }] = await s.truth.messages(id);
  expect(files[0].source.uri).toBe(pathToFileURL(join(directory, "a.txt")).href);
  expect(atob(files[1].data)).toBe(`${join(directory, "a.txt")}, whole:\none`);
});

test("a launch in a worktree names the attached files whose uncommitted edits it leaves out", async () => {
  const window = await open();
  const attachments = ["a.txt", "untracked.txt"].map((name) => {
    writeFileSync(join(window.folder, name), "edited\n");
    return { name, uri: pathToFileURL(join(window.folder, name)).href };
  });
  expect(await window.launch({ prompt: "Look", worktree: true, attachments })).toMatchObject({
    status: "admitted",
    message: expect.stringMatching(/last commit.* uncommitted edits to a\.txt\.$/),
  });
});

test("a launch that cannot have a worktree says why, and leaves nothing", async () => {
  const plain = await s.open();
  expect((await plain.launch({ prompt: "x", worktree: true })).message).toMatch(
    /not in a Git repository/,
  );

  const folder = await s.box.repository("refusing", { "a.txt": "" });
  const result = await (
    await s.open({ folder })
  ).launch({ prompt: "x", agent: "mine", worktree: true });
  expect(result).toMatchObject({
    status: "failed",
    message: expect.stringContaining('no agent named "mine"'),
  });
  expect(await git(folder, "branch", "--format=%(refname:short)")).toBe("main");
  expect(existsSync(`${folder}.worktrees/x`)).toBe(false);
});

test("the changes are all since the base, of every kind, and looking leaves the index alone", async () => {
  const window = await open({
    "gone.txt": "bye\n",
    "old name.txt": lines("moved", 20),
    "staged.txt": lines("kept", 20),
    "large.txt": lines("large", 500_000),
  });
  const { id, directory } = await window.branchOff("Change things");
  await git(directory, "switch", "--create", "the-agents-own");
  await git(directory, "mv", "staged.txt", "переименован.txt");
  writeFiles(directory, { "a.txt": "one\ntwo\n" });
  await git(directory, "commit", "--all", "--message", "Committed");
  rmSync(join(directory, "gone.txt"));
  rmSync(join(directory, "old name.txt"));
  symlinkSync("a.txt", join(directory, "link"));
  writeFiles(directory, {
    "a.txt": "one\ntwo\nthree\n",
    "新しい/name\twith tab.txt": lines("moved", 20),
    "-untracked.txt": "new\n",
    "image.png": Buffer.from([137, 80, 0, 1]),
    "large.txt": lines("larger", 500_000),
    ".env": "ignored",
  });
  // What the base gains meanwhile is not this work's.
  writeFiles(window.folder, { "later.txt": "later\n" });
  await git(window.folder, "add", ".");
  await git(window.folder, "commit", "--message", "Later");
  await git(window.folder, "switch", "--orphan", "unrelated");

  const status = await git(directory, "status", "--porcelain");
  const changes = await window.changes.inCheckout(await window.changes.checkoutAt(directory));
  const name = (path) => path && relative(directory, path);
  expect(
    changes.map((it) => [
      it.status,
      name(it.path),
      name(it.oldPath),
      it.additions,
      it.deletions,
      it.opaque,
    ]),
  ).toEqual([
    ["added", "-untracked.txt", undefined, 1, 0, undefined],
    ["modified", "a.txt", undefined, 2, 0, undefined],
    ["deleted", "gone.txt", undefined, 0, 1, undefined],
    ["added", "image.png", undefined, 0, 0, "binary or very large"],
    ["modified", "large.txt", undefined, 0, 0, "binary or very large"],
    ["added", "link", undefined, 1, 0, "a link"],
    ["renamed", "переименован.txt", "staged.txt", 0, 0, undefined],
    ["renamed", "新しい/name\twith tab.txt", "old name.txt", 0, 0, undefined],
  ]);
  expect(await window.changes.readBlob(directory, changes[1].blob)).toBe("one\n");
  expect(await git(directory, "status", "--porcelain")).toBe(status);
  window.diffStats.recheck();
  await expect
    .poll(() => window.diffStats.of(id).diffStat)
    .toEqual({ files: 8, additions: 4, deletions: 1 });
});

test("removing a worktree keeps what was committed, staged, unsaved to Git and ignored", async () => {
  const window = await open({ "local.ini": "", "skipped.ini": "" });
  const { id, directory } = await window.branchOff("Keep it all");
  await git(directory, "update-index", "--assume-unchanged", "local.ini");
  await git(directory, "update-index", "--skip-worktree", "skipped.ini");
  writeFiles(directory, { "local.ini": "mine", "skipped.ini": "mine too" });
  await git(directory, "switch", "--detach");
  await git(directory, "commit", "--allow-empty", "--message", "On no branch");
  writeFiles(directory, { "a.txt": "staged\n" });
  await git(directory, "add", "a.txt");
  writeFiles(directory, {
    "a.txt": "on disk\n",
    "new/b.txt": "new\n",
    "new/.env": "KEY=1",
    "build/x/out": "built",
  });

  const message = await window.removals.remove(await window.worktrees.at(directory));
  const branch = /branch (\S+)\. /.exec(message)[1];
  const show = (object) => git(window.folder, "show", object);
  expect([
    await show(`${branch}:a.txt`),
    await show(`${branch}~:a.txt`),
    await show(`${branch}:new/b.txt`),
  ]).toEqual(["on disk", "staged", "new"]);
  expect(await show(`${branch}~2`)).toContain("On no branch");
  expect(
    ["new/.env", "build/x/out", "local.ini", "skipped.ini"].map((path) =>
      readFileSync(join(`${directory}.ignored`, path), "utf8"),
    ),
  ).toEqual(["KEY=1", "built", "mine", "mine too"]);
  expect(existsSync(directory)).toBe(false);

  const reloaded = await window.another({ folder: window.folder, storage: undefined });
  await expect.poll(() => reloaded.summaries.list().map((summary) => summary.id)).toEqual([id]);
  expect((await reloaded.outbox.sendText({ sessionId: id, text: "More" })).message).toMatch(
    /was removed. Its work is on the branch agency/,
  );
});

test("a worktree is left whole while it is in use, or holds another repository", async () => {
  const window = await open();
  const turn = held({ tools: [call.background("sleep 600")] });
  s.script("Stay busy", turn);
  const id = await window.start("Stay busy", { worktree: true });
  await window.reaches(id, "running");
  const worktree = await window.worktrees.at(window.summaries.get(id).directory);
  await expect(window.removals.remove(worktree)).rejects.toThrow(/still at work/);
  turn.release();
  await window.reaches(id, "background");
  await expect(window.removals.remove(worktree)).rejects.toThrow(/"sleep 600" is still running/);
  await window.sessionActions.stop(id);

  writeFiles(worktree.folder, { ".env": "KEY=1" });
  await s.box.repository(relative(s.box.home, join(worktree.folder, "inner")), { "c.txt": "mine" });
  await expect(window.removals.remove(worktree)).rejects.toThrow(/another repository, inner/);
  expect(await git(worktree.folder, "log", "--format=%s")).toBe("Begin");
  expect([".env", "inner/.git"].map((path) => existsSync(join(worktree.folder, path)))).toEqual([
    true,
    true,
  ]);
});

test("the unsent comments of every session in a worktree are named, and handed over whole", async () => {
  const window = await open();
  const { id, directory } = await window.branchOff("Review me");
  const { sessionId: fork } = await window.sessionActions.fork(id);
  const { sessionId: other } = await window.launch({ promptless: true });
  const comment = (sessionId, folder, line, text) => {
    const place = { uri: "", path: join(folder, "a.txt"), old: false, line, endLine: line };
    window.comments.add({ ...place, sessionId, quote: "one", text });
  };
  comment(id, directory, 1, "Why?\nSay more.");
  comment(fork, directory, 0, "Rename it.");
  comment(other, window.folder, 1, "Elsewhere.");
  expect(commentsOn(window, { sessionIds: [fork] })).toMatchObject([{ text: "Rename it." }]);
  const unsent = commentsOn(window, { folders: [directory] });
  expect(nameComments(unsent)).toMatch(/^2 unsent .*\na.txt Rename it.\na.txt:1 Why\? Say more.$/);

  const refuse = () => Promise.reject(new Error("No editor"));
  await expect(handOverComments(window.comments, unsent, refuse)).rejects.toThrow();
  expect(window.comments.list()).toHaveLength(3);
  let kept;
  await handOverComments(window.comments, unsent, async (text) => (kept = text));
  expect(kept).toContain(`${join(directory, "a.txt")}:1\n> one\nWhy?\nSay more.`);
  expect(window.comments.list()).toMatchObject([{ text: "Elsewhere." }]);
});
