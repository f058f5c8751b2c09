import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "../../scripts/sandbox/model.mjs";
import { expect, s, test } from "./session.mjs";

const read = (name) => readFileSync(join(s.folder, name), "utf8");

test("a turn's edit, addition, deletion, rename and binary file each open in the diff", async () => {
  const changes =
    "sed -i s/Procede/Proceed/ src/banner.ts; echo new > 'заметка one.md'; rm package.json; mv README.md READ.md; printf 'a\\0' > logo.png";
  s.script("Tidy up", { tools: [call.shell(changes)] }, { text: "Tidied." });
  await s.create("Tidy", "Tidy up");
  await expect(s.editor.row(/^Tidy, .*5 files \+2 −6/)).toBeVisible();
  await expect(s.editor.page.getByRole("tree", { name: "Workbase" })).toHaveCount(0);
  await s.open("Tidy");
  await expect(s.button("Undo turn")).toBeVisible();
  expect(await s.violations()).toEqual([]);
  await s.button("Review turn").click();
  await expect(s.editor.codeLine("It was added. It is now 2 bytes.")).toBeVisible();
  await s.editor.screenshot("review-turn");
  await s.editor.page.getByRole("button", { name: "Collapse All Diffs" }).click();
  await expect(s.editor.reviewed).toHaveText([
    /logo\.png\s*A/,
    /package\.json\s*D/,
    /READ\.md.*R.*README\.md/,
    /banner\.ts/,
    /заметка one\.md\s*A/,
  ]);

  appendFileSync(join(s.folder, "src/banner.ts"), "// mine\n");
  await s.button("Undo turn").click();
  await expect(s.editor.dialog).toContainText("those edits will be overwritten: src/banner.ts.");
  await s.editor.screenshot("undo");
  await s.editor.dialog.getByRole("button", { name: "Overwrite and Undo" }).click();
  await expect(s.panel.getByText("Tidied.")).toBeHidden();
  expect(await s.box.run("git", ["status", "--porcelain"], { cwd: s.folder })).toBe("");
  await s.button("Redo").click();
  await expect(s.panel.getByText("Tidied.")).toBeVisible();
  expect(read("src/banner.ts")).toContain("// mine");
});

test("a session whose newest pages are all undone opens on what still stands", async () => {
  const steps = Array.from({ length: 26 }, () => ({ tools: [call.read("package.json")] }));
  s.script("Read a lot", ...steps);
  const sessionID = await s.create("Long", "First words");
  await s.client.session.wait({ sessionID });
  const { id: messageID } = await s.client.session.prompt({ sessionID, text: "Read a lot" });
  await s.client.session.wait({ sessionID });
  await s.client.session.revert.stage({ sessionID, messageID });
  await s.open("Long");
  await expect(s.panel.getByText("First words")).toBeVisible();
  await expect(s.panel.getByText("Read a lot")).toBeHidden();
});

test("a comment is edited, and follows its line when the file changes", async () => {
  s.script("Raise it", { tools: [call.edit("src/cart.ts", "495", "595")] });
  const id = await s.create("Shipping", "Raise it");
  await s.menu(s.editor.row(/^Shipping, .*1 file/), "Review Changes");
  await s.editor.commentOn("595", "Why?");
  await s.editor.comments.hover();
  await s.editor.commentButton("Edit Comment").click();
  await s.editor.comments.locator(".monaco-editor.focused").waitFor();
  await s.editor.page.keyboard.press("End");
  await s.editor.page.keyboard.type(" Name it.");
  await s.editor.commentButton("Save").click();
  await expect(s.editor.commentButton("Save")).toBeHidden();
  writeFileSync(join(s.folder, "src/cart.ts"), `// A new first line.\n${read("src/cart.ts")}`);
  await expect(s.editor.codeLine("A new first line.")).toBeVisible();
  await s.editor.command("Send Review Comments");
  await expect
    .poll(async () => (await s.truth.prompts(id))[1])
    .toMatch(/src\/cart\.ts:15\n> .*595;\nWhy\? Name it\.$/);
});

test("work starts in a new worktree, which is removed with its changes on its branch", async () => {
  s.script("Add a note", { tools: [call.write("note.md", "A note.\n")] });
  await s.editor.command("Start Agency Work");
  await expect(s.editor.quickRows.first()).toContainText("as orchestrator");
  await s.editor.quickInput.fill("Add a note");
  await s.editor.screenshot("pick-worktree");
  await s.editor.pick("new worktree");
  const row = s.editor.row(/done, 1 file \+1 −0.*agency\/add-a-note/);
  await s.menu(row, "Remove Worktree");
  await s.editor.dialog.getByRole("button", { name: "Commit and Remove" }).click();
  await expect(
    s.editor.toasts.filter({ hasText: "on the branch agency/add-a-note" }),
  ).toBeVisible();
  expect(await s.box.run("git", ["show", "agency/add-a-note:note.md"], { cwd: s.folder })).toBe(
    "A note.\n",
  );
  expect([
    existsSync(`${s.folder}.worktrees/add-a-note`),
    existsSync(join(s.folder, "note.md")),
  ]).toEqual([false, false]);
});
