import { call } from "../../../scripts/sandbox/model.mjs";
import { chooseModel } from "../../support/editor/models.mjs";
import { expect, patience, s, test } from "../../support/editor/session.mjs";

const asked = async () =>
  (await s.client.permission.request.list({ location: { directory: s.folder } })).data;

async function askPermissions(title, ...commands) {
  s.script(title, { tools: commands.map((command) => call.shell(command)) });
  const id = await s.create(title, title, { agent: "careful" });
  await expect.poll(asked).toHaveLength(commands.length);
  await s.open(title);
  await s.editor.clearNotifications();
  return id;
}

async function paste(text) {
  const { page } = s.editor;
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("ControlOrMeta+v");
}

async function openLaunchPicker() {
  await s.editor.command("Start Agency Work");
  await expect(s.editor.quickRows.first()).toContainText("as orchestrator");
}

test("a double click or a held Enter approves one of several stacked permissions", async () => {
  const { mouse, keyboard } = s.editor.page;
  const id = await askPermissions("Stacked", "printf a", "printf b", "printf c");
  const allow = s.button("Allow once");
  await expect(allow).toHaveCount(3);
  await allow.last().click();
  await expect(allow).toHaveCount(2);
  await expect(allow.last()).toBeEnabled();
  // The second press of the double click finds another request's button under the pointer.
  await allow.last().hover();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
  await s.editor.command("Answer");
  await expect(s.editor.quickRows).toHaveText([/^Allow shell/, /^Allow shell/]);
  // Here the second press would find "Always allow", in the next quick pick.
  await s.editor.quickRows.last().dblclick({ delay: 60 });
  // A row's tooltip would cover the row below it.
  await mouse.move(0, 0);
  await expect(s.editor.quickRows.first()).toContainText("Allow once");
  expect(await asked()).toHaveLength(2);

  // In the quick pick, Enter answers nothing until a row is chosen.
  await s.editor.quickInput.press("Enter");
  await s.editor.screenshot("permission-pick");
  await s.editor.pick("Reject");
  await expect(s.editor.quickMessage).toContainText("Why?");
  await s.editor.quickInput.press("Escape");

  await allow.last().focus();
  await keyboard.down("Enter");
  await expect(allow).toHaveCount(1);
  await allow.focus();
  await keyboard.down("Enter");
  await keyboard.up("Enter");
  await s.button("Reject").click();
  await expect(s.editor.row(/^Stacked, careful, (?!waiting|running)/)).toBeVisible();
  expect(await s.truth.shellOutputs(id)).toHaveLength(2);
});

test("a held Enter does not submit a form whose later questions are open", async () => {
  const { keyboard } = s.editor.page;
  const sessionID = await s.create("Two fields");
  await s.open("Two fields");
  const fields = ["First", "Second"].map((title) => ({ key: title, title, type: "string" }));
  const form = await s.client.session.form.create({ sessionID, title: "Both", fields });
  await s.panel.getByRole("textbox", { name: "First" }).fill("one");
  for (let repeat = 0; repeat < 3; repeat++) await keyboard.down("Enter");
  await keyboard.up("Enter");
  await keyboard.type("two\n");
  await expect
    .poll(
      async () => (await s.client.session.form.get({ sessionID, formID: form.id })).state.answer,
    )
    .toEqual({ First: "one", Second: "two" });
});

test("a reason typed in the quick pick outlasts Escape and a reply that fails", async () => {
  const { editor } = s;
  const sessionID = await askPermissions("Reasoned", "printf a");
  const reject = async () => {
    await s.menu(editor.row(/^Allow shell/), "Answer…");
    await editor.pick("Reject");
    await expect(editor.quickMessage).toContainText("Why?");
  };
  await reject();
  await editor.quickInput.fill("Not on main");
  await editor.quickInput.press("Escape");
  await expect(s.panel.getByRole("textbox", { name: /^Reason/ })).toHaveValue("Not on main");
  await reject();
  await s.client.session.interrupt({ sessionID });
  await expect(s.button("Allow once")).toHaveCount(0);
  await editor.quickInput.press("End");
  await editor.quickInput.pressSequentially(", please");
  await editor.quickInput.press("Enter");
  await expect(editor.toasts.filter({ hasText: "no longer open" })).toBeVisible();
  await expect(s.prompt).toHaveValue("Not on main, please");
});

test("words beside a clicked option move to the composer, and a held message says that it stays", async () => {
  s.script("ask the tone", { tools: [call.question("Which tone?", ["Warm", "Plain"])] });
  await s.create("Own words", "ask the tone");
  await s.open("Own words");
  await s.editor.clearNotifications();
  await s.prompt.fill("Never mind");
  await s.button("Send after I answer").click();
  await expect(s.panel.getByText("will be sent once you have answered")).toBeVisible();
  await s.prompt.fill("");
  await expect(s.panel.getByText("You deleted the message")).toBeVisible();
  await s.prompt.fill("Held");
  await s.button("Send after I answer").click();
  await s.panel.getByRole("textbox", { name: "Your own answer" }).fill("but not cute");
  await s.panel.getByRole("radio", { name: "Warm" }).click();
  await expect.soft(s.panel.getByText("moves to the composer")).toBeVisible();
  await s.editor.screenshot("own-words");
  await s.button("Answer").click();
  await expect(s.prompt).toHaveValue("Held\n\nbut not cute");
  await expect.poll(() => s.box.model.requests.at(-1).results.join()).toContain('="Warm"');
  await expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  await expect(s.panel.getByRole("alert")).toContainText(/Other text was added.*nothing was sent/);
  await s.editor.screenshot("hold-cancelled");
});

test("the launch picker keeps its choice while typing, and the line breaks of a paste", async () => {
  const { editor } = s;
  const { keyboard } = editor.page;
  const id = await s.create("Earlier");
  await openLaunchPicker();
  await keyboard.type("Fi");
  await keyboard.press("Escape");
  await openLaunchPicker();
  await keyboard.type("x");
  await expect(editor.quickInput).toHaveValue("Fix");
  const row = editor.offer("Continue");
  await expect(async () => {
    await keyboard.press("ArrowDown");
    await expect(row).toContainClass("focused", { timeout: 500 });
  }).toPass({ timeout: patience });
  await keyboard.type(" these: ");
  await paste("one\r\n  two\n");
  await expect.soft(editor.quickMessage).toContainText("2 lines");
  await expect.soft(row).toContainClass("focused");
  await editor.screenshot("pasted-lines");
  await keyboard.type("!");
  await keyboard.press("Enter");
  await expect.poll(() => s.truth.prompts(id)).toEqual(["Fix these: one\n  two!"]);
});

test("the launch picker names a model left in the composer, and runs a command", async () => {
  const { editor } = s;
  await openLaunchPicker();
  await editor.pick("Write in the composer");
  await chooseModel(s, "Other scripted model");
  await editor.closeEverything();
  await openLaunchPicker();
  await expect.soft(editor.quickRows.first()).toContainText("with scripted/other");
  await editor.quickInput.fill("/greet the team");
  await editor.screenshot("left-model");
  await editor.quickInput.press("Enter");
  await expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  const [{ id, model }] = await s.truth.roots(s.folder);
  expect([await s.truth.prompts(id), model.id]).toEqual([["Greet the team"], "other"]);
});

test("Send Prompt keeps its text after Escape", async () => {
  const { editor } = s;
  const id = await s.create("Escaped");
  const open = async () => {
    await editor.command("Send Prompt");
    await editor.pick("Escaped");
    await expect(editor.quickMessage).toContainText("Sent as");
  };
  await expect(editor.row(/^Escaped,/)).toBeVisible();
  await open();
  await editor.quickInput.fill("/greet yo");
  await editor.quickInput.press("Escape");
  await open();
  await editor.page.keyboard.type("u");
  await expect(editor.quickInput).toHaveValue("/greet you");
  await editor.quickInput.press("Enter");
  await expect.poll(() => s.truth.prompts(id)).toEqual(["Greet you"]);
});

test("keys typed through a launch reach the session's composer in order, and no other", async () => {
  const { editor } = s;
  const { keyboard } = editor.page;
  await openLaunchPicker();
  await editor.pick("Write in the composer");
  await s.panel.getByRole("combobox", { name: "Session" }).selectOption("worktree");
  await expect.soft(s.panel.getByText("starts from your last commit")).toBeVisible();
  await s.prompt.fill("Keep typing");
  await editor.screenshot("worktree-choice");
  await s.panel.getByRole("combobox", { name: "Session" }).selectOption("new");
  await s.prompt.press("Enter");
  let launched = false;
  const reply = expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  const watched = reply.finally(() => (launched = true));
  let typed = "";
  for (let count = 0; !launched; count++) {
    typed += `${count} `;
    await keyboard.type(`${count} `, { delay: 10 });
  }
  await watched;
  await expect(s.prompt).toHaveValue(typed);
  await openLaunchPicker();
  await expect(editor.quickInput).toHaveValue("");
  await editor.quickInput.press("Escape");
});

test("a page that loads after the user has opened the palette leaves it the keyboard", async () => {
  const { page, quickInput, quickRows } = s.editor;
  await s.create("Slow");
  const pages = [
    [() => s.editor.select(s.editor.row(/^Slow,/)), () => s.prompt],
    [() => s.editor.command("Open Overview"), () => s.panel.locator(".list")],
  ];
  for (const [open, first] of pages) {
    const asked = Promise.withResolvers();
    // The editor loads this into the frame that then gets our page.
    await page.route(/webview\/browser\/pre\/fake\.html/, asked.resolve, { times: 1 });
    await open();
    const frame = await asked.promise;
    // The editor itself can still focus the frame, which closes the list.
    await expect(async () => {
      if (!(await quickInput.isVisible()))
        await page.locator(".command-center-center").click({ timeout: 3000 });
      await quickInput.fill("mine", { timeout: 3000 });
      await expect(quickRows.first()).toContainText("No matching results", { timeout: 3000 });
      await expect(quickInput).toBeFocused({ timeout: 1000 });
    }).toPass({ timeout: patience });
    await frame.continue();
    await expect(first()).toBeVisible();
    await page.keyboard.type(" too");
    await expect(quickInput).toHaveValue("mine too");
    await page.keyboard.press("Escape");
    await expect(first()).toBeFocused();
    await s.editor.closeEverything();
  }
});
