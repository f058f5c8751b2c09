import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { newWorkKey } from "../../../src/sessions/drafts/drafts";
import { held } from "../../support/service.mjs";
import { createWindow, sharedService } from "../../support/window.mjs";

const s = sharedService();
const settings = {};
let root, w, model, shaping;

// The repository has no branch "main", and its name has a space.
beforeAll(async () => {
  root = s.box.folder("work bäse");
  const source = s.box.folder("my shop", { ".gitignore": ".env\n" });
  const git = (...args) => s.box.run("git", args, { cwd: source });
  await git("init", "--initial-branch=trunk");
  await git("add", ".");
  await git("commit", "--message=Begin");
  await git("branch", "task/left-over");
  const origin = "https://git.example.invalid/shape/shop.git";
  await git("remote", "add", "origin", origin);
  await s.box.run("agency", ["init"], { cwd: root });
  await s.box.run("agency", ["repo", "link", "shop", source], { cwd: root });
  await git("config", "--global", `url.${source}.insteadOf`, origin);
  await git("fetch", "origin");
  await git("remote", "set-head", "origin", "trunk");
  w = await createWindow(s.box, { folder: root, settings });
  await w.workbases.refresh();
  [model] = w.workbases.shown;
  shaping = w.workbaseShaping;
});
afterAll(() => w.dispose());

const item = (key) => model.items.find((it) => it.key === key);
const checkout = (key) => item(key).checkout.folder;
const textOf = (path) => readFileSync(join(root, path), "utf8");
const toSpec = (up) => `## Spec\n\nRead the spec first: [Gifts](${up}/specs/gifts.md).\n`;
const draftKey = (target) => newWorkKey({ directory: root, target });
const perform = (key, id) => w.workbaseActions.perform(model, item(key), id);

test("an epic and its tasks are created, on a branch that the repository has", async () => {
  await shaping.createEpic(model, { id: "gifts", description: "--sell gifts" });
  expect(textOf("epics/gifts/EPIC.md")).toContain("## Outcome\n\n--sell gifts\n");
  writeFileSync(join(root, "epics/gifts/EPIC.md"), `\n${toSpec("../..")}`, { flag: "a" });
  await shaping.createTask(model, { id: "wrap", description: "Wrap", epic: "gifts" });
  expect(textOf("tasks/wrap/TASK.md")).toContain(`## Outcome\n\nWrap\n\n${toSpec("../..")}`);
  await w.workbaseActions.write(model, (writer) =>
    writer.createTask({
      id: "card",
      description: "Card",
      epic: "gifts",
      repo: "shop",
      base: "trunk",
    }),
  );
  expect(model.items).toMatchObject([
    { id: "epic:gifts", description: "--sell gifts" },
    { id: "task:wrap", parentId: "epic:gifts", checkout: { base: "trunk" } },
    { id: "task:card", parentId: "epic:gifts" },
  ]);
  const create = (more) => shaping.createTask(model, { id: "new", description: "New", ...more });
  await expect(create({ id: "left-over" })).rejects.toThrow('"task/left-over" exists already');
  await expect(create({ base: "main" })).rejects.toThrow('shop has no branch "main"');
  await expect(create({ epic: "none" })).rejects.toThrow('no epic "none"');
});

test("a dependency blocks its task, a cycle and a move, until it is removed", async () => {
  await shaping.addDependency(model, item("card"), "wrap");
  expect(item("card")).toMatchObject({ dependsOn: ["task:wrap"], ready: false });
  await expect(shaping.addDependency(model, item("wrap"), "card")).rejects.toThrow("make a cycle");
  await expect(shaping.move(model, item("wrap"))).rejects.toThrow("card depends on wrap");
  await shaping.removeDependency(model, item("card"), "wrap");
  await shaping.move(model, item("card"));
  expect(item("card")).toMatchObject({ parentId: undefined, dependsOn: [], ready: true });
});

test("nothing moves under a running or a queued session, and a split keeps uncommitted work", async () => {
  const turn = held();
  s.script("task/wrap", turn);
  settings.maxRunning = 1;
  const id = await w.start(undefined, { target: "tasks/wrap" });
  await w.reaches(id, "running");
  const queued = await w.launch({ target: "tasks/card" });
  expect(queued.status).toBe("queued");
  const split = () =>
    shaping.createPhase(model, item("wrap"), {
      id: "bow",
      description: "Bow",
      dependsOn: ["initial"],
    });
  const rename = (key) => w.folderMoves.rename(model, item(key), "other", true);
  await expect(split()).rejects.toThrow("still at work in wrap");
  await expect(rename("wrap")).rejects.toThrow("still at work in wrap");
  await expect(rename("card")).rejects.toThrow("card is queued to start");
  await perform("card", "drop");
  await expect(perform("card", "archive")).rejects.toThrow("card is queued to start");
  await w.launchQueue.cancel(queued.sessionId);
  turn.release();
  await w.reaches(id, "done");

  writeFileSync(join(checkout("wrap"), "paper.txt"), "Red");
  w.drafts.save(draftKey("tasks/wrap"), { text: "Use red" });
  expect(await w.folderMoves.previewSplit(model, item("wrap"))).toEqual([
    expect.stringContaining("checkout moves"),
    expect.stringContaining("past sessions"),
  ]);
  await split();
  for (const [phase, outcome] of Object.entries({ initial: "Wrap", bow: "Bow" }))
    expect(textOf(`tasks/wrap/phases/${phase}/PHASE.md`)).toContain(
      `## Outcome\n\n${outcome}\n\n${toSpec("../../../..")}`,
    );
  expect(item("wrap/bow")).toMatchObject({ dependsOn: ["phase:wrap/initial"], ready: false });
  expect(readFileSync(join(checkout("wrap/initial"), "paper.txt"), "utf8")).toBe("Red");
  expect(w.drafts.get(draftKey("tasks/wrap/phases/initial")).text).toBe("Use red");
  expect(
    await w.sessionActions.send({ sessionId: id, text: "Go on", origin: "command" }),
  ).toMatchObject({
    status: "blocked",
    message: expect.stringMatching(/checkout .*wrap.code.shop no longer exists/),
  });
  expect(await s.truth.prompts(id)).toHaveLength(1);
});

test("a rename deletes only a clean checkout, and keeps its branch, ignored files and drafts", async () => {
  const rename = (mayRemove) => w.folderMoves.rename(model, item("wrap"), "paper", mayRemove);
  await expect(rename(true)).rejects.toThrow("wrap/initial is being worked on");
  await perform("wrap/initial", "drop");
  await expect(rename(true)).rejects.toThrow("uncommitted changes");
  rmSync(join(checkout("wrap/initial"), "paper.txt"));
  writeFileSync(join(checkout("wrap/initial"), ".env"), "KEY=1");
  await expect(rename(false)).rejects.toThrow("while it has a checkout");

  const notes = (await rename(true)).notes.join("\n");
  expect(notes).toContain("only if you rename it back to wrap");
  const [, backup] = /ignored files are in (.+)\./.exec(notes);
  expect(readFileSync(join(backup, "wrap/initial/.env"), "utf8")).toBe("KEY=1");
  expect(item("paper/initial").checkout.branch).toBe("task/wrap");
  expect(existsSync(join(root, "tasks/wrap"))).toBe(false);
  const drafts = ["wrap", "paper"].map((it) =>
    w.drafts.get(draftKey(`tasks/${it}/phases/initial`)),
  );
  expect(drafts.map(({ text }) => text)).toEqual(["", "Use red"]);

  const preview = async (id) => (await w.folderMoves.previewRename(model, item("card"), id)).join();
  expect(await preview("wrap")).toContain("Earlier work was called wrap.");
  expect(await preview("fresh")).not.toContain("Earlier work");

  const began = Date.now();
  await w.workbaseShaping.createPhasedTask(model, { id: "wrap", description: "Other work" });
  expect(w.folderMoves.hadSessions(item("wrap"), began)).toBe(true);
  expect(w.folderMoves.hadSessions(item("wrap"), 0)).toBe(false);
});

test("an archived phase keeps its id, and is restored with its dependency", async () => {
  await perform("paper/bow", "drop");
  await perform("paper/bow", "archive");
  await expect(w.folderMoves.rename(model, item("paper/initial"), "bow")).rejects.toThrow(
    '"paper/bow" is in the archive',
  );
  expect(await shaping.restorable(model)).toMatchObject([{ key: "paper/bow", status: "dropped" }]);
  await shaping.restore(model, "tasks/paper/phases/bow");
  expect(item("paper/bow").dependsOn).toEqual(["phase:paper/initial"]);
  expect(model.issues).toEqual([]);
});
