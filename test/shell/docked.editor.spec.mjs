import { call } from "../../scripts/sandbox/model.mjs";
import { expect, s, test } from "../support/editor/session.mjs";
import { held } from "../support/service.mjs";

const title = (panel) => panel.getByRole("heading", { level: 1 });
const prompt = (panel) => panel.getByRole("textbox", { name: "Prompt" });

test("the docked chat follows the selection in one page, shares its draft with a tab, and is what commands act on", async () => {
  const { editor } = s;
  const { page } = editor;
  const [docked, tab] = [editor.dockedPanel(), editor.tabPanel()];
  const tabs = page.locator(".tabs-container .tab");
  const viewAction = (name) => editor.secondarySidebar.getByRole("button", { name }).click();
  const turn = held();
  s.script("Write it", { tools: [call.shell("echo one > one.txt")] }, turn);
  const [first, second] = [await s.create("First"), await s.create("Second")];
  await s.open("First");
  await s.prompt.fill("Write");
  await page.getByRole("button", { name: "Move Chat to Side Bar" }).click();
  await expect(tabs).toHaveCount(0);
  await expect(prompt(docked)).toBeFocused();
  await docked.locator("body").evaluate((body) => (body.dataset.loaded = "once"));

  await s.open("Second");
  await expect(prompt(docked)).toHaveValue("");
  await s.open("First");
  await expect(prompt(docked)).toHaveValue("Write");
  await expect(docked.locator("body")).toHaveAttribute("data-loaded", "once");
  expect(await s.violations()).toEqual([]);

  await viewAction("Open Chat in Tab");
  await expect(prompt(tab)).toHaveValue("Write");
  await prompt(tab).fill("Write it");
  await expect(prompt(docked)).toHaveValue("Write it");
  await Promise.all(
    [tab, docked].map((it) => prompt(it).dispatchEvent("keydown", { key: "Enter" })),
  );
  for (const it of [tab, docked]) await expect(prompt(it)).toHaveValue("");

  // The session that runs moves to the top.
  await expect(editor.rows.first()).toHaveAccessibleName(/^First, .*running/);
  await editor.select(editor.row(/^Second,/));
  await expect(title(docked)).toHaveText("Second");
  await editor.command("Agency: Stop");
  await expect(editor.quickInput).toHaveAttribute("placeholder", /does not apply to “Second”/);
  await editor.quickInput.press("Escape");
  // The editor gives the keyboard to the tab, where the user has done nothing.
  await prompt(docked).click();
  await page.keyboard.press("F1");
  // A page passes its keys on a moment later. Until then, Escape would go to the page.
  await expect(editor.quickInput).toBeFocused();
  await editor.quickInput.press("Escape");
  await expect.poll(() => tab.locator("body").evaluate(() => document.hasFocus())).toBe(true);
  await page.keyboard.press("F1");
  await editor.quickInput.fill(">Agency: Archive Session");
  await page.getByRole("option", { name: /^Agency: Archive Session/ }).click();
  await expect(editor.quickTitle).toHaveText("Archive Session");
  await expect(page.locator(".quick-input-list .monaco-list-row").first()).toContainText("Second");
  await editor.quickInput.press("Escape");
  await prompt(tab).click();
  await editor.command("Delete Session");
  await expect(editor.dialog).toContainText("Delete “First”?");
  await editor.dialog.getByRole("button", { name: "Cancel" }).click();
  turn.release();
  await expect(tab.getByText("Released.")).toBeVisible();
  expect([await s.truth.prompts(first), await s.truth.prompts(second)]).toEqual([["Write it"], []]);

  await page.getByRole("button", { name: "Move Chat to Side Bar" }).click();
  await docked.getByRole("button", { name: "Review turn" }).click();
  await expect(editor.codeLine("one")).toBeVisible();
  await expect(tabs).toHaveCount(1);
  await editor.codeLine("one").click();
  await page.keyboard.press("Control+Shift+Alt+A");
  await expect(prompt(docked)).toBeFocused();
  // The editor's own command tells the extension nothing, so the page passes the keyboard on by itself.
  await editor.codeLine("one").click();
  await editor.command("Focus on Agency Chat View");
  await expect(prompt(docked)).toBeFocused();

  await s.client.session.remove({ sessionID: first });
  await expect(docked.getByRole("button", { name: "New chat" })).toBeVisible();
  await editor.command("Agency: Choose Model");
  await expect(editor.quickTitle).toHaveText("Model for the next message");
  await editor.quickInput.press("Escape");
  await docked.getByRole("button", { name: "New chat" }).click();
  await expect(title(docked)).toHaveText("New work in shop");
  await prompt(docked).press("Control+F");
  await expect(docked.locator(".find")).toHaveCount(0);
  await prompt(docked).fill("Begin again");
  await prompt(docked).press("Enter");
  await expect(docked.getByText("Scripted reply.")).toBeVisible();
  await expect(docked.locator("body")).toHaveAttribute("data-loaded", "once");
  await expect(tabs).toHaveCount(1);

  const words = "try another way in the fork, and go on typing while it opens";
  await prompt(docked).fill("/fork ");
  await page.keyboard.type(`\n${words}`, { delay: 15 });
  await expect(title(docked)).toHaveText(/^Fork/);
  await expect(prompt(docked)).toHaveValue(words);
  await prompt(docked).fill("");

  // A waiting request gets the room before the queue and the draft.
  const size = page.viewportSize();
  await page.setViewportSize({ width: 1366, height: 768 });
  const wait = call.shell("until [ -f asking ]; do sleep 0.1; done");
  s.script("Ask me", { tools: [wait] }, { tools: [call.question("Which?", ["This", "That"])] });
  await prompt(docked).fill("Ask me");
  await prompt(docked).press("Enter");
  await expect(prompt(docked)).toHaveValue("");
  for (const text of ["One", "Two", "Three", "Four"]) {
    await prompt(docked).fill(text);
    await docked.getByRole("button", { name: "Queue for after this turn" }).click();
    await expect(prompt(docked)).toHaveValue("");
  }
  await prompt(docked).fill("A long draft\n".repeat(20));
  s.box.folder("shop", { asking: "" });
  await expect(docked.locator(".request button.primary")).toBeInViewport({ ratio: 1 });
  await editor.screenshot("docked-crowded");
  await page.setViewportSize(size);
});
