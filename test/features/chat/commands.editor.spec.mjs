import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, s, test } from "../../support/editor/session.mjs";

async function openAnswered(title) {
  const id = await s.create(title, "Begin");
  await s.open(title);
  await expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  return id;
}

test("commands are run by keyboard, and an unknown one is asked about", async () => {
  const id = await openAnswered("Commands");
  const { keyboard } = s.editor.page;
  await s.prompt.pressSequentially("/");
  await expect(s.panel.getByRole("option", { name: /^\/compact Summarize/ })).toBeVisible();
  await expect(s.panel.getByRole("option", { name: /^\/redo/ })).toHaveCount(0);
  await s.editor.screenshot("commands");

  await keyboard.type("compcat");
  await keyboard.press("Enter");
  const question = s.panel.getByRole("group", { name: /no command \/compcat/ });
  await expect(question).toBeFocused();
  await keyboard.press("Enter");
  expect(await s.violations()).toEqual([]);
  await s.editor.screenshot("unknown-command");
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await expect(s.prompt).toHaveValue("/compact");
  await keyboard.press("Enter");
  await expect(s.panel.getByText("Conversation compacted")).toBeVisible();
  await expect(s.prompt).toHaveValue("");

  await keyboard.type("!echo hello; exit 2");
  await expect(s.prompt).toHaveAccessibleDescription(/Runs as a shell command/);
  await s.editor.screenshot("shell-mode");
  await keyboard.press("Enter");
  await expect(s.panel.locator('[data-kind="tool"]')).toHaveText(/You ran: .*exit 2.*hello\s*$/);
  await expect(s.prompt).toHaveValue("");

  writeFileSync(join(s.folder, "careful"), "A file with a sub-agent's name");
  await keyboard.type("/report it to @careful now");
  const named = s.panel.getByRole("list", { name: "Skills and sub-agents" }).getByRole("listitem");
  await expect(named).toHaveText(["Skill: report", "Sub-agent: careful"]);
  await keyboard.press("Enter");
  await expect(s.prompt).toHaveValue("");
  await expect(named).toHaveText(["Skill: report", "Sub-agent: careful"]);
  await expect(s.panel.getByText("Scripted reply.")).toHaveCount(2);
  expect(JSON.stringify(s.box.model.requests.at(-1).body)).not.toContain("A file with");
  expect(await s.truth.prompts(id)).toEqual(["Begin", "/report it to @careful now"]);

  await s.button(/compact the conversation/).click();
  await s.editor.screenshot("compact-question");
  await s.button("Compact").click();
  await expect(s.panel.getByText("Conversation compacted")).toHaveCount(2);
  await expect(s.prompt).toBeFocused();

  await keyboard.type("One\nTwo\n\nThree\n");
  await expect(s.prompt).toHaveValue("");
  await expect
    .poll(async () => (await s.truth.prompts(id)).slice(2))
    .toEqual(["One", "Two", "Three"]);

  await keyboard.type("/new Another idea");
  await keyboard.press("Enter");
  await expect(s.panel.getByRole("heading", { level: 1 })).toHaveText(/New work/);
  await expect(s.prompt).toHaveValue("Another idea");
  await s.prompt.fill("");
});

test("Send Prompt's box asks about an unknown command, and Enter alone sends nothing", async () => {
  const id = await openAnswered("Box");
  const { editor } = s;
  const ask = async () => {
    await editor.command("Send Prompt");
    await expect(editor.quickMessage).toHaveText(/^Sent as /);
  };
  const enter = async () => {
    await editor.quickInput.press("Enter");
    await expect(editor.quickRows).toHaveText([/Send nothing/, /Send as text/]);
  };
  await ask();
  await editor.quickInput.fill("/tmp is full");
  await enter();
  await editor.quickInput.press("Enter");
  await ask();
  await expect(editor.quickInput).toHaveValue("/tmp is full");
  await enter();
  // As the editor does, a moment after the box has closed.
  await s.prompt.click();
  await editor.pick("Send as text");
  await expect.poll(() => s.truth.prompts(id)).toEqual(["Begin", " /tmp is full"]);
});
