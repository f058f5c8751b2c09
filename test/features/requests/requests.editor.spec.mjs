import { readFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "../../../scripts/sandbox/model.mjs";
import { expect, s, test } from "../../support/editor/session.mjs";

const question = { tools: [call.question("Which tone should the banner use?", ["Warm", "Plain"])] };
const toolResults = () => s.box.model.requests.at(-1).results.join();

test("a grandchild's permission shows everywhere, and one notification leads to it", async () => {
  const { editor } = s;
  s.script("deep root", { tools: [call.subagent("careful", "Middle", "deep child")] });
  s.script("deep child", { tools: [call.subagent("careful", "Run the tests", "deep grandchild")] });
  s.script(
    "deep grandchild",
    { tools: [call.shell("echo one && echo two")] },
    { tools: [call.shell("echo three")] },
    { tools: [call.shell("ls")] },
  );
  await s.create("Deep", "deep root");

  await expect(editor.row(/^Deep, orchestrator, waiting/)).toBeVisible();
  await expect(editor.row(/^Allow shell: echo one/)).toHaveAttribute("aria-level", "2");
  await expect(editor.status).toHaveText(/1 waiting/);
  await expect(
    editor.page.locator(".activitybar").getByRole("tab", { name: /^Agency.*1 request waiting/ }),
  ).toBeVisible();
  await expect(editor.toasts).toHaveText([/Deep is waiting for you/]);
  await editor.toasts.getByRole("button", { name: "Answer" }).click();

  const request = s.panel.getByRole("group", {
    name: /Careful Task — Run the tests needs permission/,
  });
  await expect(request).toBeFocused();
  await expect(request).toContainText("echo one && echo two");
  await expect(request).toContainText("“Always” saves a rule for this project: shell for echo *");
  await editor.screenshot("permission");
  await s.button("Always allow").click();

  // The saved rule lets the second echo through.
  await expect(request.locator("pre")).toHaveText("ls");
  await request.getByRole("textbox", { name: "Reason for rejecting" }).fill("Not that folder");
  await editor.page.keyboard.press("Enter");
  await expect(editor.row(/^Deep, orchestrator, done/)).toBeVisible();
  expect(JSON.stringify(s.box.model.requests.map(({ results }) => results))).toContain(
    "Not that folder",
  );
});

test("a proposed edit opens in the diff view, and is allowed from the tree", async () => {
  const { editor } = s;
  const banner = () => readFileSync(join(s.folder, "src/banner.ts"), "utf8");
  s.script("edit root", { tools: [call.subagent("careful", "Fix the typo", "edit child")] });
  s.script("edit child", { tools: [call.edit("src/banner.ts", "Procede", "Proceed")] });
  await s.create("Edit", "edit root");
  await s.open("Edit");
  await s.button("Review src/banner.ts in the diff view").click();
  await expect(editor.page.locator(".monaco-diff-editor .editor.modified")).toContainText(
    "Proceed to",
  );
  await expect(editor.inFront("banner.ts (proposed: Fix the typo)")).toBeVisible();
  await editor.screenshot("proposed-edit");
  expect(banner()).toContain("Procede");

  await s.menu(editor.row(/^Allow edit/), "Answer…");
  await expect(editor.offer("Always allow")).toContainText("every edit");
  await editor.pick("Allow once");
  await expect.poll(banner).toContain("Proceed");
  await expect(editor.page.locator(".tabs-container .tab")).toHaveText([/Edit/]);
});

test("a pending question blocks Enter, the button and the command, and nothing typed is lost", async () => {
  const { editor } = s;
  s.script("ask the tone", question);
  const id = await s.create("Tone", "ask the tone");
  await s.open("Tone");
  await editor.clearNotifications();
  await s.prompt.fill("And shorten it");
  await s.prompt.press("Enter");
  await expect(s.button("Send")).toBeDisabled();
  await expect(s.panel.getByText("Sending is blocked until you answer")).toBeVisible();
  await editor.screenshot("question");

  await editor.command("Send Prompt");
  await expect(editor.quickTitle).toHaveText("Send Prompt to “Tone”");
  await expect(editor.quickMessage).toContainText("Sent as orchestrator");
  await editor.quickInput.fill("By command");
  await editor.quickInput.press("Enter");
  await expect(editor.toasts.filter({ hasText: "The agent is waiting for you" })).toBeVisible();
  await s.panel.getByRole("textbox", { name: "Your own answer" }).fill("Cheerful");
  expect([await s.truth.prompts(id), await s.truth.inbox(id)]).toEqual([["ask the tone"], []]);

  await s.pasteImage(2_000_000);
  await s.button("Send after I answer").click();
  await expect(s.panel.getByText("will be sent once you have answered")).toBeVisible();
  await editor.reload();
  await expect(s.panel.getByText("does not outlast a reload")).toBeVisible();
  await editor.screenshot("hold-lost");
  await s.button("Remove shot.png").click();
  await expect(s.prompt).toHaveValue("And shorten it\n\nBy command");
  await expect(s.panel.getByRole("textbox", { name: "Your own answer" })).toHaveValue("Cheerful");
  await s.button("Send after I answer").click();
  await expect(s.panel.getByText("will be sent once you have answered")).toBeVisible();
  await expect(s.panel.getByText("does not outlast a reload")).toBeHidden();
  await s.button("Answer").click();
  await expect
    .poll(() => s.truth.prompts(id))
    .toEqual(["ask the tone", "And shorten it\n\nBy command"]);
  expect(JSON.stringify(await s.truth.messages(id))).toContain("Cheerful");
  await expect(s.prompt).toHaveValue("");
});

test("Dismiss and send drops the question and sends the text", async () => {
  s.script("ask again", question);
  const id = await s.create("Dismissed", "ask again");
  await s.open("Dismissed");
  await s.editor.clearNotifications();
  await s.prompt.fill("Do it your way");
  await s.button("Dismiss and send").click();
  await expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  expect(await s.truth.prompts(id)).toEqual(["ask again", "Do it your way"]);
});

test("keys meant for a form that another client has answered send nothing", async () => {
  s.script("ask us both", question);
  const sessionID = await s.create("Both", "ask us both");
  await s.open("Both");
  await s.panel.getByRole("textbox", { name: "Your own answer" }).pressSequentially("Cheer");
  const [form] = await s.truth.forms(sessionID);
  const fields = [{ key: "go", type: "string", options: [{ value: "go", label: "Go" }] }];
  await s.client.session.form.create({ sessionID, title: "Another", fields });
  await expect(s.panel.getByRole("radio", { name: "Go" })).toBeVisible();
  await s.client.session.form.reply({ sessionID, formID: form.id, answer: { q0: "Warm" } });
  await expect(s.prompt).toHaveValue(/Cheer$/);
  await expect(s.panel.getByRole("main")).toBeFocused();
  await s.editor.page.keyboard.press("1");
  await expect(s.panel.getByText("Key ignored: no request has the focus")).toBeVisible();
  expect(await s.truth.forms(sessionID)).toHaveLength(1);
});

test("a simple choice is answered from the tree, and then leaves the panel", async () => {
  s.script("ask in the tree", question);
  await s.create("Tree", "ask in the tree");
  await s.open("Tree");
  await expect(s.panel.getByRole("radio", { name: "Plain" })).toBeVisible();
  await s.menu(s.editor.row(/^Which tone/), "Answer…");
  await s.editor.pick("Plain");
  await expect(s.panel.getByRole("radio")).toHaveCount(0);
  await expect.poll(toolResults).toContain('="Plain"');
});

test("every kind of field is answered by keyboard, and conditions hide what does not apply", async () => {
  const options = (...values) => values.map((value) => ({ value, label: value.toUpperCase() }));
  const sessionID = await s.create("Form");
  await expect(s.editor.row(/^Form,/)).toBeVisible();
  const form = await s.client.session.form.create({
    sessionID,
    title: "Release",
    fields: [
      { key: "name", type: "string", title: "Name", required: true },
      { key: "size", type: "string", title: "Size", options: options("s", "m") },
      { key: "tags", type: "multiselect", title: "Tags", options: options("a", "b"), custom: true },
      { key: "ratio", type: "number", title: "Ratio" },
      { key: "count", type: "integer", title: "Count", minimum: 1 },
      { key: "urgent", type: "boolean", title: "Urgent" },
      {
        key: "why",
        type: "string",
        title: "Why",
        when: [{ key: "urgent", op: "eq", value: true }],
      },
      {
        key: "never",
        type: "string",
        title: "Never",
        when: [{ key: "size", op: "neq", value: "m" }],
      },
      { key: "secret", type: "string", hidden: true, default: "kept" },
      { key: "login", type: "external", title: "Sign in", url: "https://example.invalid/login" },
    ],
  });
  const { keyboard } = s.editor.page;
  await expect(s.editor.status).toHaveText(/1 waiting/);
  await keyboard.press("Control+Alt+a");
  await expect(s.panel.getByRole("group", { name: "orchestrator asks" })).toBeFocused();
  expect(await s.violations()).toEqual([]);
  const keys =
    "Tab v1 Tab ArrowDown Tab Tab Space Tab c Tab 0.5 Tab 3 Tab Space Tab late Tab Tab Space Tab";
  for (const key of keys.split(" "))
    await (/^[A-Z]/.test(key) ? keyboard.press(key) : keyboard.type(key));
  await s.editor.screenshot("form");
  await keyboard.press("Enter");

  await expect
    .poll(async () => (await s.client.session.form.get({ sessionID, formID: form.id })).state)
    .toEqual({
      status: "answered",
      answer: {
        name: "v1",
        size: "m",
        tags: ["b", "c"],
        ratio: 0.5,
        count: 3,
        urgent: true,
        why: "late",
        secret: "kept",
        login: true,
      },
    });
});
