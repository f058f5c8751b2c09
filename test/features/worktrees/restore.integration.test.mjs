import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { call } from "../../../scripts/sandbox/model.mjs";
import { goneNotes } from "../../../src/features/worktrees/gone-notes";
import { reviewContent } from "../../../src/features/review/review-content";
import { ageLocks, interruptionsIn, startDoomed } from "../../support/kill.mjs";
import { openWindow, ownSandbox, sharedService } from "../../support/window.mjs";

const s = sharedService();
const sh = async (cwd, command) => (await s.box.run("sh", ["-ec", command], { cwd })).trim();
const read = (...path) => readFileSync(join(...path), "utf8");
const committed = {
  "a.txt": "one\n",
  "gone.txt": "bye\n",
  "local.ini": "",
  ".gitignore": ".env\nbuild/\nnode_modules\n*.log\n",
};

let repositories = 0;
async function open({ prepare = ":", ...options } = {}) {
  const folder = await s.box.repository(`repo-${++repositories}`, committed);
  await sh(folder, prepare);
  const window = await s.open({ folder, ...options });
  const { directory } = await window.worktrees.add(folder, "work", async () => {});
  const act = async (kind) => window.removals[kind](await window.worktrees.at(directory));
  return { ...window, directory, act, restore: () => window.removals.restore(directory) };
}

const everyKindOfWork = `
  echo committed > c.txt; git add c.txt; git commit -qm Own
  echo staged > a.txt; git add a.txt; echo disk > a.txt; rm gone.txt
  echo run > '-odd "név".sh'; chmod +x ./-odd*; ln -s a.txt link
  git update-index --assume-unchanged local.ini; echo mine > local.ini
  mkdir -p build; echo built > build/out; echo edited > .env`;

/** The branch, the commits, the index and every file. */
const stateOf = (directory) =>
  sh(
    directory,
    `git status --porcelain --branch --ignored; git log --format=%H; git ls-files -v --stage
     git diff HEAD; find . -type f ! -name .git -exec ls -l {} + | cut -c1-10
     find . -type f ! -name .git -exec cksum {} + | sort`,
  );

test.each(["discard", "remove"])("%s and restore give back every kind of work", async (kind) => {
  const setup = "echo $AGENCY_MAIN_CHECKOUT > ../set-up; exit 3";
  const w = await open({ prepare: "echo KEY=1 > .env", settings: { worktree: { setup } } });
  const { folder, directory } = w;
  await sh(directory, everyKindOfWork);
  const before = await stateOf(directory);
  const dependencies = ["build/deep/node_modules/", "node_modules/", "pkg/node_modules/"];
  writeFiles(directory, Object.fromEntries(dependencies.map((it) => [`${it}x/x.js`, ""])));
  const worktree = await w.worktrees.at(directory);
  expect((await w.removals.plan(worktree, kind)).dependencies.sort()).toEqual(dependencies);

  const [message, again] = await Promise.all([1, 2].map(() => w.removals[kind](worktree)));
  expect(again).toBe(message);
  expect(message).toContain(kind === "discard" ? "refs/agency/discarded/work." : "agency/work.");
  expect(await sh(`${folder}.worktrees`, "find . -type f | sort")).toBe(
    "./work.ignored/.env\n./work.ignored/build/out\n./work.ignored/local.ini",
  );
  expect(await sh(folder, "git branch --list agency/work")).toBe(
    kind === "discard" ? "" : "agency/work",
  );
  await sh(folder, "git reflog expire --expire=now --all; git gc -q --prune=now; git switch -qc x");

  expect(await w.restore()).toMatch(/is back, .* agency\/work\. It is not set up\. .*3/s);
  expect(await stateOf(directory)).toBe(before);
  expect(await w.worktrees.at(directory)).toEqual(worktree);
  expect(read(`${folder}.worktrees/set-up`)).toBe(`${folder}\n`);
  expect(readdirSync(`${folder}.worktrees`)).toEqual(["set-up", "work"]);
  expect(await sh(folder, "git for-each-ref refs/agency")).toBe("");
  expect(await w.restore()).toMatch(/already there/);
});

test("a merge with conflicts is restored, on a new branch if its name was taken", async () => {
  const w = await open();
  await sh(w.folder, "echo theirs | tee a.txt > gone.txt; git commit -qam Theirs");
  await sh(w.directory, "echo ours > a.txt; git commit -qam Ours; git merge main || :");
  const before = await stateOf(w.directory);
  await w.act("discard");
  await sh(w.folder, "git branch agency/work");
  writeFiles(w.directory, { "stray.txt": "saved later" });

  expect(await w.restore()).toMatch(/work\.leftover\. The branch agency\/work is in other use/);
  expect(await stateOf(w.directory)).toBe(before.replace("agency/work", "agency/work-2"));
  expect(read(`${w.directory}.leftover/stray.txt`)).toBe("saved later");
  await sh(w.directory, "git merge --abort");
  expect(await sh(w.folder, "git log -1 --format=%s agency/work")).toBe("Theirs");
});

test("Discard leaves a base and a branch that is checked out elsewhere, and calls landed work cleaned up", async () => {
  const w = await open({ prepare: "git switch -qc develop" });
  const branches = () => sh(w.folder, "git branch --format='%(refname:short)'");
  await sh(w.directory, "git commit -q --allow-empty -m Own");
  await sh(w.folder, "git switch -q --ignore-other-worktrees agency/work");
  expect(await w.act("discard")).toMatch(/was discarded/);
  expect(await w.restore()).toMatch(/on the branch agency\/work-2/);
  await sh(w.directory, "git switch -q develop");
  expect(await w.act("discard")).toBe("The worktree was cleaned up. All its work is in develop.");
  expect(await branches()).toBe("agency/work\nagency/work-2\ndevelop\nmain");
  await sh(w.folder, "git branch -m develop renamed");
  expect((await w.goneWorktrees.find(w.directory)).record.how).toBe("discarded");
});

test("a folder that was deleted by hand, or removed by the last release, is restored", async () => {
  const w = await open();
  await sh(w.directory, "echo staged > a.txt; git add a.txt");
  const reloads = vi.spyOn(w.connection.requireBackend(), "unloadDirectory");
  for (const time of [1, 2]) {
    rmSync(w.directory, { recursive: true });
    expect(await w.restore()).toMatch(/committed or staged/);
    expect(reloads).toHaveBeenCalledTimes(time);
  }
  expect(await sh(w.directory, "git status --porcelain")).toBe("M  a.txt");

  await sh(w.directory, "git commit -qm 'Keep the changes of a removed worktree'");
  await sh(w.folder, `git worktree remove ${w.directory}`);
  writeFiles(`${w.directory}.ignored`, { ".env": "kept" });
  expect(await w.restore()).toMatch(/base was not recorded, so it is now main/);
  expect(await sh(w.directory, "git status --porcelain --ignored")).toBe("M a.txt\n!! .env");

  await sh(w.folder, `git worktree remove -f ${w.directory}; git branch -qD agency/work`);
  await expect(w.restore()).rejects.toThrow(/nothing to restore/);
});

test("the session of a discarded worktree that the user made stays in the window", async () => {
  const w = await open({ prepare: 'git worktree add -q --detach "$PWD my..own.lock"' });
  const directory = `${w.folder} my..own.lock`;
  writeFiles(directory, { "new.txt": "new" });
  await w.removals.discard(await w.worktrees.at(directory));
  expect(await w.scope.includes(directory)).toBe(true);
  await w.removals.restore(directory);
  expect(await sh(directory, "git status -sb")).toBe("## HEAD (no branch)\n?? new.txt");
});

test("a restore that Git cannot finish leaves the work where it was", async () => {
  const w = await open();
  writeFiles(w.directory, { "new.txt": "new", ".env": "mine" });
  await w.act("discard");
  await sh(w.folder, "echo '* filter=x' > .git/info/attributes; git config filter.x.required true");
  await expect(w.restore()).rejects.toThrow(/^Nothing was restored.*filter 'x' failed$/s);
  expect(await w.removals.isGone(w.directory)).toBe(true);
  rmSync(join(w.folder, ".git/info/attributes"));
  expect(await w.restore()).toBe("The worktree is back, on the branch agency/work.");
  expect([read(w.directory, "new.txt"), read(w.directory, ".env")]).toEqual(["new", "mine"]);
});

test("a submodule blocks a removal only while it has work of its own", async () => {
  const library = await s.box.repository("library", { "l.txt": "", ".gitignore": "*.log\n" });
  const add = `git -c protocol.file.allow=always submodule -q add ${library} lib`;
  const w = await open({ prepare: `${add}; git commit -qm Library` });
  const lib = join(w.directory, "lib");
  writeFiles(lib, { "l.txt": "edited", "my.log": "kept" });
  await expect(w.act("discard")).rejects.toThrow(/submodule lib has uncommitted changes/);
  await sh(lib, "git commit -qam Mine");
  await expect(w.act("remove")).rejects.toThrow(/submodule lib has commits that are on no remote/);
  await sh(lib, "git reset -q --hard HEAD~");
  await w.act("remove");
  expect(existsSync(w.directory)).toBe(false);
  await w.restore();
  expect([read(lib, "l.txt"), read(lib, "my.log")]).toEqual(["", "kept"]);
});

test("a kill during Discard or Restore loses nothing", async () => {
  const w = await open();
  const { folder, directory } = w;
  await sh(directory, everyKindOfWork);
  const before = await stateOf(directory);
  /** Kills a window at that Git command, once `script` has run in Git's place. */
  async function kill(action, command, script) {
    const dying = s.box.folder(".dying", {
      git: `#!/bin/sh\ngit=${s.box.home}/.programs/git\n[ "$3 $4" = "${command}" ] || exec $git "$@"\n${script}\nkill -9 $PPID\n`,
    });
    chmodSync(join(dying, "git"), 0o755);
    const env = { PATH: `${dying}:${s.box.env.PATH}` };
    await (
      await startDoomed(s.box, { folder, [action]: directory, env })
    ).killed;
    ageLocks(s.box, join(folder, ".git"));
    return (await interruptionsIn(w))[0];
  }

  const { sessionId: id } = await w.launch({ directory, promptless: true });
  const [notes, other] = [goneNotes(w), await w.another()];
  async function expectHeldUp() {
    const refusal = { status: "blocked", message: expect.stringMatching(/may be missing/) };
    expect(await w.landings.land({ sessionId: id, message: "Nothing" })).toMatchObject(refusal);
    expect(
      await w.sessionActions.send({ sessionId: id, text: "Go", origin: "command" }),
    ).toMatchObject(refusal);
    await expect(w.undo.plan(id, "undo")).rejects.toThrow(/may be missing/);
    await expect(other.goneWorktrees.requireFiles({ id, directory })).rejects.toThrow(/may be/);
    expect(other.removals.isIncomplete(directory)).toBe(true);
    expect([notes.of(id), w.landingNotes.of(id)]).toMatchObject([[{ brief: "files missing" }], []]);
  }

  const halfDeleted = await kill("discard", "worktree remove", `cd ${directory}; rm a.txt ./-odd*`);
  await expectHeldUp();
  await halfDeleted.buttons["Put Files Back"]();
  expect(await stateOf(directory)).toBe(before);

  const unlinked = await kill("discard", "worktree remove", `cd ${directory}; rm a.txt .git`);
  expect(unlinked.message).toMatch(/during Discard Worktree. .* refs\/agency\/discarded\/work\./);

  const empty = await kill("restore", "worktree add", '$git "$@"');
  await expectHeldUp();
  expect(await empty.buttons["Finish Restoring"]()).toMatch(/is back/);
  expect([await stateOf(directory), notes.of(id)]).toEqual([before, []]);

  for (const kind of ["discard", "remove"]) {
    await w.act(kind);
    const indexed = await kill("restore", "worktree add", '$git "$@"');
    await sh(directory, "git read-tree --empty");
    await indexed.buttons["Finish Restoring"]();
    expect(await stateOf(directory)).toBe(before);
  }
});

const agent = { ".opencode/agents/mine.md": "---\nmode: primary\n---\nYou are mine." };

test.each(["2", "1"])(
  "on OpenCode %s a session says where its work went, and goes on once restored",
  async (major) => {
    const box = major === "2" ? s.box : await ownSandbox({ version: "1.19.5" });
    const folder = await box.repository(`used-on-${major}`, committed);
    writeFiles(folder, agent);
    const w = await openWindow(box, { folder });
    box.model.script("First", { tools: [call.write("b.txt", "first\n")] });
    box.model.script("Second", {
      tools: [call.shell("cat b.txt > c.txt"), call.write("d.txt", "")],
    });
    const id = await w.start("First", { worktree: true, agent: "mine" });
    await w.reaches(id, "done");
    const { session } = w.store.get(id);
    const { directory } = session;
    await w.removals.discard(await w.worktrees.at(directory));

    // OpenCode 1's server belongs to its window.
    if (major === "1") await w.dispose();
    const later = await w.another();
    await later.connection.connectOrStart();
    const notes = goneNotes(later);
    await expect.poll(() => notes.of(id)).toMatchObject([{ brief: "discarded" }]);
    const refusal = {
      message: expect.stringContaining("refs/agency/discarded/first"),
      remedy: "restore-worktree",
      sessionId: id,
    };
    const send = () => later.outbox.sendText({ sessionId: id, text: "Second" });
    expect(await send()).toMatchObject({ status: "blocked", ...refusal });
    await expect(reviewContent(later.changes, session, {})).rejects.toMatchObject(refusal);
    await expect(later.undo.plan(id, "undo")).rejects.toMatchObject(refusal);
    // An open panel asks for the agents, which makes OpenCode load the missing folder.
    await later.connection
      .requireBackend()
      .agents(directory)
      .catch(() => []);

    const windows = major === "2" ? [later, w] : [later];
    const reloads = windows.map((it) =>
      vi.spyOn(it.connection.requireBackend(), "unloadDirectory"),
    );
    await later.removals.restore(directory);
    // A second reload, by a window that notices late, would cut off the next prompt's tools.
    for (const it of windows) await it.goneWorktrees.find(directory);
    expect(reloads.flatMap((it) => it.mock.calls)).toEqual([[directory]]);
    await expect.poll(() => notes.of(id)).toEqual([]);
    expect(await send()).toMatchObject({ status: "admitted" });
    await expect.poll(() => existsSync(join(directory, "d.txt"))).toBe(true);
    await later.reaches(id, "done");
    expect(read(directory, "c.txt")).toBe("first\n");
    await later.undo.apply(await later.undo.plan(id, "undo"), false);
    await later.undo.apply(await later.undo.plan(id, "undo"), false);
    expect(await box.run("git", ["status", "--porcelain"], { cwd: directory })).toBe("");
  },
);
