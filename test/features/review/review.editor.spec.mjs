import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { call } from "../../../scripts/sandbox/model.mjs";
import { held } from "../../support/service.mjs";
import { expect, patience, s, test } from "../../support/editor/session.mjs";

const read = (name) => readFileSync(join(s.folder, name), "utf8");

/** From top to bottom. A review that replaces another reuses its elements, in any order. */
const filesShown = () =>
  s.editor.reviewed.evaluateAll((headers) =>
    headers
      .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
      .map((header) => header.querySelector(".label-name").textContent),
  );

async function typeInBanner(text) {
  const { page } = s.editor;
  await s.editor.openFile("src/banner.ts");
  await page.locator(".editor-instance > .monaco-editor .view-line", { hasText: "import" }).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type(text);
  await expect(page.locator(".tab.active.dirty", { hasText: "banner.ts" })).toBeVisible();
}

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
    /logo\.png/,
    /package\.json/,
    /READ\.md.*R.*README\.md/,
    /banner\.ts/,
    /заметка one\.md/,
  ]);
  for (const name of ["logo.png, added", "package.json, deleted", "заметка one.md, added"])
    await expect(s.editor.row(name)).toBeVisible();

  await typeInBanner("// mine");
  appendFileSync(join(s.folder, "заметка one.md"), "mine\n");
  await s.button("Undo turn").dblclick();
  const { dialog } = s.editor;
  await expect(dialog).toContainText("Deletes: READ.md, logo.png");
  await expect(dialog).toContainText("Changes back, and keeps the other edits: src/banner.ts");
  await expect(dialog).toContainText("“Overwrite and Undo” also deletes: заметка one.md");
  await s.editor.screenshot("undo");
  await dialog.getByRole("button", { name: "Save and Undo" }).click();
  await expect(s.panel.getByText("Tidied.")).toBeHidden();
  const status = () => s.box.run("git", ["status", "--porcelain", "-z"], { cwd: s.folder });
  await expect.poll(status).toBe(" M src/banner.ts\0?? заметка one.md\0");
  await expect.poll(() => read("src/banner.ts")).toMatch(/Procede[^]*\/\/ mine/);
  await expect(s.editor.page.locator(".tab.dirty")).toHaveCount(0);
  await s.editor.command("Restore Files from Before Undo or Redo");
  await dialog.getByRole("button", { name: "Restore", exact: true }).click();
  await expect(s.panel.getByText("Tidied.")).toBeVisible();
  await expect.poll(() => read("src/banner.ts")).toMatch(/Proceed[^]*\/\/ mine/);
});

test("a review leaves out the user's save, says when it is out of date, and lists every comment", async () => {
  const wait = "until [ -f go ]; do sleep 0.1; done; rm go";
  const later = held({ tools: [call.write("late.txt", "Late\n")] });
  s.script("Build it", { tools: [call.shell(`sh -c 'echo Made > made.txt; ${wait}'`)] }, later);
  await s.create("Build", "Build it");
  await expect.poll(() => existsSync(join(s.folder, "made.txt"))).toBe(true);
  await expect(s.editor.row(/^Build, .*running/)).toBeVisible();
  await typeInBanner("// mine");
  await s.editor.page.keyboard.press("Control+s");
  await expect.poll(() => read("src/banner.ts")).toContain("// mine");
  writeFileSync(join(s.folder, "go"), "");
  await s.menu(s.editor.row(/^Build, .*1 file \+1/), "Review Changes");
  await expect(s.editor.reviewed).toHaveText([/made\.txt/]);
  await s.editor.screenshot("review-left-out");
  await s.editor.toasts.getByRole("button", { name: "Show What Is Left Out" }).click();
  await expect(s.editor.reviewed).toHaveText([/banner\.ts/]);
  await s.editor.command("View: Close Editor");

  later.release();
  const outdated = s.editor.page.getByRole("button", { name: /^Review is out of date/ });
  await expect(outdated).toBeVisible();
  await s.editor.screenshot("review-outdated");
  await s.editor.clearNotifications();
  await outdated.click();
  await expect.poll(filesShown).toEqual(["late.txt", "made.txt"]);
  await expect(outdated).toBeHidden();

  await s.editor.commentOn("Made", "First remark");
  await s.editor.command("Focus on Comments View");
  await s.editor.commentOn("Late", "Second remark");
  const listed = s.editor.page.locator(".comments-panel .comment-metadata .text");
  await expect(listed).toHaveText(["Second remark", "First remark"]);
  await s.editor.command("View: Toggle Panel Visibility");
  await s.editor.command("Discard Review Comments");
  await s.editor.dialog.getByRole("button", { name: "Discard" }).click();
});

test("a review of many new files keeps showing their text, and past 500 files opens in parts", async () => {
  const { page, codeLine } = s.editor;
  const directory = `${s.folder}.worktrees/many`;
  await s.box.run("git", ["worktree", "add", directory], { cwd: s.folder });
  const names = Array.from({ length: 60 }, (_, n) => `new${n + 10}.txt`);
  writeFiles(directory, Object.fromEntries(names.map((name) => [name, `In ${name}\n`.repeat(40)])));
  await s.create("Many", undefined, { location: { directory } });
  await s.menu(s.editor.row(/^Many, .*60 files/), "Review Changes");
  await expect(page.locator(".tab.active .monaco-icon-label:not(.italic)")).toContainText("Review");
  await page.getByRole("button", { name: "Collapse All Diffs" }).click();
  await page.getByRole("button", { name: "Expand All Diffs" }).click();
  await expect(codeLine("In new10.txt").first()).toBeVisible();

  const more = Array.from({ length: 441 }, (_, n) => [`other${n + 100}.txt`, `Number ${n + 61}\n`]);
  writeFiles(directory, Object.fromEntries(more));
  await s.menu(s.editor.row(/^Many,/), "Review Changes");
  await expect(s.editor.toasts.filter({ hasText: /501 files.*part 1 of 2/ })).toBeVisible();
  await s.editor.command("Review Another Part");
  await s.editor.pick("part 2 of 2");
  await expect(codeLine(/Number\s501/)).toBeVisible();
  await expect(s.editor.reviewed).toHaveText([/other540\.txt/]);
});

test("a review that is restored while OpenCode is stopped loads once it runs again", async () => {
  s.script("Drop it", { tools: [call.shell("rm package.json")] });
  await s.create("Drop", "Drop it");
  await s.menu(s.editor.row(/^Drop, .*done.*1 file/), "Review Changes");
  const before = s.editor.page.locator(".multiDiffEntry:visible .editor.original .view-lines");
  await expect(before).toContainText('"name"');
  await s.box.stopService();
  await s.editor.reload();
  await expect(before).toContainText("This could not be read.");
  await s.box.startService();
  s.client = await s.box.client();
  await expect(before).toContainText('"name"');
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

test("a comment is edited, is shown once after a refresh, and follows its line when the file changes", async () => {
  s.script("Raise it", { tools: [call.edit("src/cart.ts", "495", "595")] });
  const id = await s.create("Shipping", "Raise it");
  await s.menu(s.editor.row(/^Shipping, .*1 file/), "Review Changes");
  await s.editor.commentOn("595", "Why?");
  await s.editor.comments.hover();
  await s.editor.commentButton("Edit Comment").click();
  await s.editor.comments.locator(".monaco-editor.focused").waitFor();
  await s.editor.page.keyboard.press("End");
  await s.editor.page.keyboard.type(" Name it.");
  await s.menu(s.editor.row(/^Shipping,/), "Review Changes");
  await expect(s.editor.toasts.filter({ hasText: "still being edited" })).toBeVisible();
  await s.editor.clearNotifications();
  await s.editor.commentButton("Save").click();
  await expect(s.editor.commentButton("Save")).toBeHidden();
  s.script("One more", { tools: [call.write("tail.txt", "Tail\n")] });
  await s.client.session.prompt({ sessionID: id, text: "One more" });
  await s.menu(s.editor.row(/^Shipping, .*done.*2 files/), "Review Changes");
  await expect.poll(filesShown).toEqual(["cart.ts", "tail.txt"]);
  writeFileSync(join(s.folder, "src/cart.ts"), `// A new first line.\n${read("src/cart.ts")}`);
  await expect(s.editor.codeLine("A new first line.")).toBeVisible();
  await expect(s.editor.comments).toHaveCount(1);
  await s.menu(s.editor.row(/^Shipping,/), "Review Changes");
  await expect(s.editor.codeLine("A new first line.")).toBeHidden();
  await expect(s.editor.comments).toHaveCount(1);
  await s.editor.screenshot("review-comment-kept");
  await s.editor.command("Send Review Comments");
  await expect
    .poll(async () => (await s.truth.prompts(id))[2])
    .toMatch(/src\/cart\.ts:15\n> .*595;\nWhy\? Name it\.$/);
  await expect(s.editor.comments).toHaveCount(0);
});

test("work starts in a new worktree, which is removed with its changes on its branch", async () => {
  s.script("Add a note", { tools: [call.write("note.md", "A note.\n")] });
  await s.editor.command("Start Agency Work");
  await expect(s.editor.quickRows.first()).toContainText("as orchestrator");
  await s.editor.quickInput.fill("Add a note");
  await s.editor.screenshot("pick-worktree");
  await s.editor.pick("new worktree");
  const row = s.editor.row(/done, 1 file \+1 −0.*agency\/add-a-note/);
  await s.menu(row, "Delete Session");
  await expect(s.editor.dialog).toContainText("the branch agency/add-a-note with no session");
  await s.editor.screenshot("delete-worktree-session");
  await s.editor.dialog.getByRole("button", { name: "Cancel" }).click();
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

test("a worktree's review opens beside its own chat, and its files are viewed, edited and reverted", async () => {
  const { page, dialog, reviewed, codeLine } = s.editor;
  const directory = `${s.folder}.worktrees/prices`;
  const inWorktree = (name) => readFileSync(join(directory, name), "utf8");
  await s.box.run("git", ["worktree", "add", "-b", "prices", directory], { cwd: s.folder });
  const tools = [call.edit("src/cart.ts", "495", "595"), call.write("docs/price.md", "Dearer\n")];
  s.script("Raise prices", { tools }, { text: "Raised." });
  await page.setViewportSize({ width: 1366, height: 768 });
  const id = await s.create("Prices", "Raise prices", { location: { directory } });
  await s.create("Other");
  await s.open("Other");
  await s.menu(s.editor.row(/^Prices, .*done.*2 files/), "Review Changes");
  const inFront = page.locator(".tab.active .label-name");
  await expect(inFront).toHaveText(["Prices", /^Review: Prices/]);
  await expect(reviewed).toHaveText([/^price\.mddocs$/, /^cart\.tssrc$/]);

  const left = page.locator('[id$="agency.filesLeft"]');
  await s.editor.row("docs/price.md, added").getByRole("checkbox").click();
  await expect(left).toHaveText("1 of 2 left to view");
  await s.editor.screenshot("review-worktree");
  appendFileSync(join(directory, "docs/price.md"), "Much dearer\n");
  await expect(codeLine("Much dearer")).toBeVisible();
  await expect(left).toHaveText("2 of 2 left to view");
  await s.editor.command("Toggle Changes Since Last Look");
  await expect(inFront).toHaveText(["Prices", /^Review: new in Prices/]);
  await expect(reviewed).toHaveText([/^price\.mddocs$/]);
  await s.editor.commentOn("Much dearer", "How much?");
  await s.editor.screenshot("review-since");
  await s.editor.command("Send Review Comments");
  await expect.poll(async () => (await s.truth.prompts(id))[1]).toContain("\n1. docs/price.md:2\n");
  await s.client.session.wait({ sessionID: id });
  await s.editor.command("Toggle Changes Since Last Look");

  await codeLine("595").click();
  await page.keyboard.press("End");
  await page.keyboard.type(" // mine");
  await s.editor.rowButton(s.editor.row("src/cart.ts, modified"), "Revert File");
  await expect(dialog).toContainText("Saves your unsaved changes first: src/cart.ts");
  await s.editor.screenshot("review-revert");
  await dialog.getByRole("button", { name: "Save and Revert" }).click();
  await expect(reviewed).toHaveText([/^price\.md/]);
  await expect(s.editor.row(/^Prices, .*1 file /)).toBeVisible();
  expect(inWorktree("src/cart.ts")).toBe(read("src/cart.ts"));
  await s.editor.toasts.getByRole("button", { name: "Restore" }).click();
  await dialog.getByRole("button", { name: "Restore", exact: true }).click();
  await expect(codeLine("595; // mine")).toBeVisible();
  expect(inWorktree("src/cart.ts")).toContain("595; // mine");

  await page.locator(".multiDiffEntry:visible").getByLabel("Open File").first().click();
  await expect(async () => {
    await page.mouse.move(0, 0);
    await page.locator(".tab", { hasText: "price.md" }).hover();
    await expect(page.getByText("prices/docs/price.md")).toBeVisible({ timeout: 3000 });
  }).toPass({ timeout: patience });
  await page.setViewportSize({ width: 1400, height: 900 });
});
