import { existsSync } from "node:fs";
import { join } from "node:path";
import { call } from "../../../scripts/sandbox/model.mjs";
import { expect, s, test } from "../../support/editor/session.mjs";
import { held } from "../../support/service.mjs";

test("by keyboard a queued message is edited, and an earlier prompt is rewound to, redone and forked from", async () => {
  const { keyboard } = s.editor.page;
  const turn = held({ tools: [call.write("made.txt", "m\n")] });
  const hasFile = () => existsSync(join(s.folder, "made.txt"));
  const bubbles = s.panel.locator(".bubble .prompt");
  s.script("Make a file", turn);
  const id = await s.create("Going back", "Make a file");
  await s.open("Going back");

  await s.prompt.fill("Then test");
  await s.pasteImage();
  await expect(s.button("Remove shot.png")).toBeVisible();
  await s.prompt.press("Alt+Enter");
  await s.button("Edit in the queue").press("Enter");
  await expect(s.panel.getByRole("textbox", { name: "Queued message" })).toBeFocused();
  await keyboard.press("End");
  await keyboard.type(" it");
  await s.editor.screenshot("queue-edit");
  expect(await s.violations()).toEqual([]);
  await keyboard.press("Enter");
  await expect(s.prompt).toBeFocused();
  await expect(s.panel.getByRole("list", { name: "Queued messages" })).toHaveText(
    /Then test it\s*shot.png/,
  );
  turn.release();
  await expect(bubbles).toHaveText(["Make a file", "Then test it"]);
  await expect(s.button("Stop")).toBeHidden();

  await s.button("Edit and resend").first().press("Enter");
  await s.editor.dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(s.prompt).toBeFocused();
  await s.button("Edit and resend").first().press("Enter");
  await expect(s.editor.dialog).toContainText(/Hides 2 prompts.*Deletes: made.txt/s);
  await s.editor.screenshot("rewind-dialog");
  await keyboard.press("Enter");
  await expect(s.prompt).toHaveValue("Make a file");
  await expect(s.prompt).toBeFocused();
  await expect(s.panel.getByText("2 prompts and their replies are hidden.")).toBeVisible();
  expect(hasFile()).toBe(false);
  await s.button("Redo").press("Enter");
  await expect(bubbles).toHaveCount(2);
  await expect(s.prompt).toHaveValue("");
  expect(hasFile()).toBe(true);

  await s.editor.command("Go Back to a Prompt");
  await expect(s.editor.quickRows).toHaveText([/2\. Then test it/, /1\. Make a file/]);
  // When the palette closes, the editor gives the keyboard to the chat, and can do so after this list has opened.
  await s.editor.quickInput.press("Enter");
  await expect(s.editor.quickRows).toHaveCount(4);
  await s.editor.screenshot("go-back-actions");
  await keyboard.type("Fork");
  await expect(s.editor.quickRows).toHaveCount(1);
  await keyboard.press("Enter");
  await expect(s.panel.getByText(/No file was changed/)).toBeVisible();
  await expect(s.prompt).toHaveValue("Then test it");
  await expect(s.button("Remove shot.png")).toBeVisible();
  await expect(bubbles).toHaveText(["Make a file"]);
  await bubbles.hover();
  await s.editor.screenshot("fork");
  expect(await s.violations()).toEqual([]);
  expect(await s.truth.prompts(id)).toEqual(["Make a file", "Then test it"]);
});

test("what is typed at once after Edit and resend follows the prompt, and after a fork leaves the original", async () => {
  const { keyboard } = s.editor.page;
  const bubble = s.panel.locator(".bubble");
  const id = await s.create("Typed on", "First");
  await s.open("Typed on");
  await expect(s.editor.row(/^Typed on, .*done/)).toBeVisible();
  await bubble.hover();
  await s.button("Edit and resend").click();
  await keyboard.type("and a second part", { delay: 30 });
  await expect(s.prompt).toHaveValue(/^First\s*and a second part$/);
  await s.button("Redo").click();
  await expect(bubble).toBeVisible();
  await s.prompt.fill("");

  await bubble.hover();
  // These keys go on from the click until the fork's tab has hidden this page.
  await s.prompt.evaluate(() => {
    const type = () => document.hasFocus() && document.execCommand("insertText", false, "x");
    addEventListener("click", () => type() && setInterval(type, 20));
  });
  await s.button("Fork from here").click();
  await expect(s.panel.getByText(/No file was changed/)).toBeVisible();
  await expect(s.prompt).toHaveValue(/^Firstx+$/);
  await s.open("Typed on");
  await expect(s.prompt).toHaveValue("");
  expect(await s.truth.prompts(id)).toEqual(["First"]);
});
