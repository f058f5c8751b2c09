import { expect, patience, s, test } from "../../support/editor/session.mjs";

test("context from a covered file, the Explorer, Git and the terminal reaches the model", async () => {
  const { editor } = s;
  const { page } = editor;
  const chips = s.panel.getByRole("list", { name: "Attachments" }).getByRole("listitem");
  const names = [];
  const isAdded = async (...more) => {
    names.push(...more);
    await expect(chips).toHaveText(names);
    // The picker closes only once the chat has the keyboard, and until then looks like the next one.
    await expect(editor.quickRows).toHaveCount(0);
  };
  const choose = async (kind) => {
    await expect(editor.quickRows.first()).toContainText("Selection");
    await editor.pick(kind);
  };
  await s.create("Context");
  await s.open("Context");
  await s.button(/^Add context/).click();
  await choose("Current diff");
  await expect(s.panel.getByRole("alert")).toContainText("shop has no uncommitted changes");
  await expect(s.prompt).toBeFocused();

  await editor.openFile("src/banner.ts");
  await page.locator(".view-line", { hasText: "import" }).click();
  await page.keyboard.press("Control+Home");
  await page.keyboard.insertText("// Not saved\n");
  await page.keyboard.press("Shift+ArrowUp");
  await page.locator(".tab", { hasText: "Context" }).click();
  await s.button(/^Add context/).click();
  await choose("Selection");
  await isAdded("src/banner.ts:1 (unsaved)");
  await expect(s.prompt).toBeFocused();

  s.box.folder("shop", { "new.txt": "Brand new\n" });
  await page.keyboard.press("Control+Shift+Alt+K");
  await choose("Current diff");
  await isAdded("Diff of shop: 1 file");
  await expect(
    s.panel.getByText("does not have your unsaved edits to src/banner.ts"),
  ).toBeVisible();
  await expect(editor.toasts).toHaveCount(0);

  await editor.command("View: Show Explorer");
  await expect(editor.row("new.txt")).toBeVisible();
  await editor.row("README.md").click({ modifiers: ["Control"] });
  await editor.row(/^test$/).click({ modifiers: ["Control"] });
  await editor.row("README.md").hover();
  await page.mouse.down();
  await page.keyboard.down("Shift");
  const { x, y } = await s.prompt.boundingBox();
  await expect(async () => {
    await page.mouse.move(x + 20, y - 60, { steps: 3 });
    await page.mouse.move(x + 20, y + 5, { steps: 3 });
    await expect(s.panel.getByText("Drop to add to the prompt")).toBeVisible({ timeout: 1000 });
  }).toPass({ timeout: patience });
  await page.mouse.up();
  await page.keyboard.up("Shift");
  await expect(chips.filter({ hasText: /^(README.md|test\/)$/ })).toHaveCount(2);
  await editor.openSidebar();

  await editor.command("Terminal: Create New Terminal");
  await expect(editor.terminal).toContainText("shop");
  await editor.command("Terminal: Select All");
  await s.menu(page.locator(".terminal-wrapper.active .xterm-screen"), "Add Terminal Selection");
  await expect(chips.last()).toHaveText(/^Terminal \S+: \d+ lines?$/);
  await editor.command("Terminal: Kill All Terminals");
  expect(await s.violations()).toEqual([]);

  await s.prompt.fill("Use these");
  await s.button("Show test/").click();
  const listing = `${s.folder}/test/, a folder with 1 entry:`;
  await expect(page.locator(".view-line", { hasText: listing })).toBeVisible();
  await editor.screenshot("context");
  await s.prompt.press("Enter");
  await expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  const [said, ...again] = s.box.model.requests
    .map(({ prompt }) => prompt)
    .filter((prompt) => prompt.startsWith("Use these"));
  expect(again).toEqual([]);
  expect(said).toContain("banner.ts (with unsaved edits), lines 1 to 1:\n// Not saved");
  expect(said).toContain(`${listing}\ncart.test.ts`);
  expect(said).toMatch(/\+Brand new.*Attached file: README.md.*Selected in the terminal.*shop/s);
});
