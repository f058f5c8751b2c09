import { call, INTERVIEW, roundReply } from "../../scripts/sandbox/model.mjs";
import { createSandbox } from "../../scripts/sandbox/sandbox.mjs";
import { createWorkbase } from "../../scripts/sandbox/workbase.mjs";
import { namedAgents, ranAs, resultsOf } from "../support/heard.mjs";
import { processesOf, serve } from "../support/server.mjs";
import { held } from "../support/service.mjs";
import { expect, launch, test } from "../support/editor/fixtures.mjs";

test.describe.configure({ mode: "serial" });

let box, editor;
test.beforeAll(async () => {
  box = await createSandbox({ version: "1.19.5", config: namedAgents });
  const { root } = await createWorkbase(box);
  const settings = { "agency.notifyWhenFinished": false };
  editor = await launch(box, { folder: root, settings, env: { HERDR_ENV: "1" } });
  await editor.openSidebar();
});
test.afterAll(async () => {
  await editor?.close();
  await box.dispose();
});

const servers = () => processesOf(box, "supervisor");

test("on OpenCode 1 a task runs under its agent with its identity, a card and its todos", async () => {
  const probe = call.shell(
    'echo "$AGENCY_AGENT $AGENCY_TASK_ID [$HERDR_ENV$OPENCODE_SERVER_PASSWORD]"',
  );
  const childEnd = held({ text: "Child done." });
  box.model.script(
    "task/fix-copy. Start",
    {
      tools: [
        probe,
        call.todos({ "Find the banner": "completed", "Check the identity": "in_progress" }),
      ],
    },
    { tools: [call.subagent("general", "Check the identity", "probe the child")] },
    { text: "MARKER-V1" },
  );
  box.model.script("probe the child", { tools: [probe] }, childEnd);
  await editor.command("Start Agency Work");
  await editor.pick("fix-copy");
  await expect(editor.quickRows.first()).toContainText(/Start.*as orchestrator/);
  await editor.quickInput.press("Enter");
  await expect(
    editor.toasts.filter({ hasText: "reloading the window stops running work" }),
  ).toBeVisible();
  await expect(
    editor.row(/General Task — Check the identity, running, 1 tool call, \d+s/),
  ).toBeVisible();
  await editor.clearNotifications();
  await editor
    .panel()
    .getByRole("button", { name: /^1\/2 todos/ })
    .click();
  await expect(editor.panel().getByRole("list", { name: "Todos" })).toContainText(
    "Find the banner",
  );
  await expect(editor.panel().getByRole("button", { name: /^Queue/ })).toHaveCount(0);
  await editor.screenshot("v1");
  childEnd.release();
  await expect(editor.panel().getByText("MARKER-V1")).toBeVisible();
  expect(ranAs(box, "task/fix-copy. Start")).toEqual(["orchestrator"]);
  for (const prompt of ["task/fix-copy. Start", "probe the child"]) {
    expect(resultsOf(box, prompt)[0]).toBe("opencode fix-copy []");
  }
});

test("the TUI attaches to the window's server", async () => {
  await editor.command("Open in OpenCode TUI");
  await expect(editor.terminal).toContainText("MARKER-V1");
  expect(await processesOf(box, "opencode attach http://127.0.0.1")).toHaveLength(1);
  await editor.command("Terminal: Kill All Terminals");
});

test("an interview's submission is blocked while a question is pending, and goes afterwards", async () => {
  const round = (request) =>
    roundReply(request, {
      sections: { Goal: "Cards." },
      questions: [{ id: "who", text: "Who buys?", options: [] }],
    });
  box.model.script(INTERVIEW, { tools: [call.question("May I read the cart?", ["Yes"])] }, round);
  await editor.command("View: Close All Editor Groups");
  await editor.command("Start Interview");
  await expect(editor.quickRows.first()).toContainText("as orchestrator");
  await editor.quickInput.fill("Gift cards");
  await editor.quickInput.press("Enter");
  const panel = editor.panel();
  await panel.getByRole("radio", { name: "Yes" }).check();
  await editor.clearNotifications();
  const prompt = panel.getByRole("textbox", { name: "Prompt" });
  await prompt.fill("Only digital ones");
  await prompt.press("Enter");
  await expect(panel.getByText(/waiting for you/).first()).toBeVisible();
  await expect(prompt).toHaveValue("Only digital ones");
  box.model.script(INTERVIEW, round, round);
  await panel.getByRole("button", { name: "Answer", exact: true }).click();
  await expect(panel.getByRole("heading", { name: "Round 1" })).toBeVisible();
  expect(ranAs(box, "Only digital ones")).toEqual([]);
  await prompt.press("Enter");
  await expect(panel.getByRole("heading", { name: "Round 2" })).toBeVisible();
  expect(ranAs(box, "Only digital ones")).toEqual(["orchestrator"]);
});

test("a reload piles up no server, and a killed extension host takes its server along", async () => {
  await editor.command("View: Close All Editor Groups");
  const [before] = await servers();
  await editor.reload();
  await editor.command("Connect to OpenCode");
  await expect(editor.row(/^fix-copy, orchestrator, done/)).toBeVisible();
  await expect.poll(servers).toEqual([expect.not.objectContaining({ pid: before.pid })]);
  const [{ parent: host }] = await servers();
  process.kill(host, "SIGKILL");
  await expect.poll(() => processesOf(box, "serve --hostname")).toEqual([]);
});

test("a server named in the settings is attached to with no reload, after a warning and one password", async () => {
  const { port } = await serve(box, { password: "open sesame" });
  await editor.reload();
  await expect(editor.sidebar.getByText("OpenCode is not running.")).toBeVisible();
  editor.configure({ "agency.serverUrl": "htp://localhost" });
  await expect(editor.status).toHaveText(/Check agency.serverUrl/);
  await editor.screenshot("mistyped-url");
  // Loopback too, in a spelling that the extension takes for another host.
  editor.configure({ "agency.serverUrl": `http://[::ffff:127.0.0.1]:${port}` });
  await expect(editor.dialog).toContainText("without encryption");
  await editor.screenshot("plain-http");
  await editor.dialog.getByRole("button", { name: "Send over HTTP" }).click();
  await expect(editor.quickInput).toHaveAttribute("type", "password");
  await editor.quickInput.fill("open sesame");
  await editor.quickInput.press("Enter");
  await expect(editor.row(/^fix-copy, orchestrator, done/)).toBeVisible();
  expect(await servers()).toEqual([]);
});
