import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "../../../scripts/sandbox/model.mjs";
import { createSandbox } from "../../../scripts/sandbox/sandbox.mjs";
import { createWorkbase } from "../../../scripts/sandbox/workbase.mjs";
import { held, observe } from "../../support/service.mjs";
import { addTasks } from "../../support/workbase.mjs";
import { expect, launch, patience, test } from "../../support/editor/fixtures.mjs";

test.describe.configure({ mode: "serial" });

let box, base, truth, editor;
test.beforeAll(async () => {
  box = await createSandbox();
  base = await createWorkbase(box);
  truth = observe(box);
  await box.startService();
  editor = await launch(box, { folder: base.root, settings: { "files.autoSave": "off" } });
  await editor.openSidebar();
});
test.afterAll(async () => {
  await editor?.close();
  await box.dispose();
});

const item = (name) =>
  editor.page.getByRole("tree", { name: "Workbase" }).getByRole("treeitem", { name });
const sessionOf = async (task) => (await truth.roots(join(base.root, "tasks", task)))[0].id;
const inCheckout = (command) => call.shell(`cd "$AGENCY_WRITABLE_CHECKOUT" && ${command}`);
const identity = inCheckout('echo "$AGENCY_TASK_ID $(git branch --show-current)"');
const backendEnd = held();

test("the ready tasks of an epic start together, each as itself", async () => {
  await expect(item(/^checkout, epic 0\/3/)).toBeVisible();
  await expect(item(/^payment-ui, task, blocked by backend-api, task\/payment-ui/)).toBeVisible();
  box.model.script("task/backend-api. Start", { tools: [identity] }, backendEnd);
  box.model.script(
    "task/fix-copy. Start",
    { tools: [identity] },
    { tools: [call.question("Which tone should the banner use?", ["Plain", "Playful"])] },
    {
      tools: [
        inCheckout(
          "sed -i s/Procede/Proceed/ src/banner.ts && git commit -qam 'Mend the banner' && echo Plain. > 'tone notes.md'",
        ),
      ],
    },
    { text: "The banner is mended." },
  );

  await editor.command("Start Ready Work");
  await expect(editor.quickTitle).toHaveText("Start Ready Work as orchestrator");
  await expect(editor.quickRows).toHaveCount(4);
  await editor.pick("gift-cards/schema");
  await editor.pick("gift-cards/ui");
  await editor.screenshot("ready-work");
  await editor.pressOk();
  await expect(editor.toasts.filter({ hasText: "Started backend-api, fix-copy." })).toBeVisible();
  await expect(item(/^checkout, epic 0\/3, 1 waiting, 1 running/)).toBeVisible();
  for (const task of ["backend-api", "fix-copy"]) {
    await expect
      .poll(async () => truth.shellOutputs(await sessionOf(task)))
      .toEqual([`${task} task/${task}`]);
  }
  await editor.screenshot("workbase");
});

test("the overview's graph of the epic works by keyboard, folds, and obeys the filter", async () => {
  await editor.clearNotifications();
  await editor.command("Open Overview");
  const { keyboard } = editor.page;
  const panel = editor.panel();
  const units = panel.getByRole("list", { name: "Tasks of checkout" }).getByRole("listitem");
  const unit = (key) => units.filter({ has: panel.getByText(key, { exact: true }) });
  await expect(panel.locator(".request")).toBeFocused();
  await expect(unit("payment-ui")).toContainText(/blocked by backend-api.*Depends on backend-api/);
  await unit("payment-ui").press("ArrowLeft");
  await expect(units.and(panel.locator(":focus"))).toContainText("Depends on nothing");
  await keyboard.press("Home");
  await keyboard.press("Tab");
  await expect(unit("fix-copy").getByRole("button", { name: "Answer" })).toBeEnabled();
  await keyboard.press("Enter");
  await expect(panel.locator(".request")).toBeFocused();

  await panel.getByRole("searchbox", { name: "Filter" }).fill("blocked");
  await expect(units).toHaveText([/^payment-ui/]);
  await panel.getByRole("button", { name: /^checkout/, expanded: true }).press("Enter");
  await expect(units).toHaveCount(0);
  await editor.command("View: Close All Editor Groups");
});

test("a question is answered, the diff is reviewed, and a line comment gets its fix", async () => {
  await editor.clearNotifications();
  await editor.select(editor.row(/^Which tone/));
  await editor.panel().getByRole("radio", { name: "Plain" }).check();
  await editor.panel().getByRole("button", { name: "Answer" }).click();
  await expect(editor.row(/^fix-copy, orchestrator, done, 2 files \+2 −1/)).toBeVisible();
  await editor
    .panel()
    .getByRole("button", { name: /^Review changes/ })
    .click();
  await expect(editor.reviewed).toHaveText([/banner\.ts/, /tone notes\.md/]);

  await editor.commentOn("Proceed to check out", "Checkout is one word.");
  await editor.screenshot("review");
  await editor.reload();
  await expect(editor.comments).toContainText("Checkout is one word.");
  box.model.script("Checkout is one word.", {
    tools: [
      inCheckout(
        "sed -i 's/check out/checkout/' src/banner.ts && git add . && git commit -qm 'One word'",
      ),
    ],
  });
  await editor.page.getByRole("button", { name: "Send 1 review comment" }).click();
  await expect(editor.codeLine("Proceed to checkout")).toBeVisible();
  await expect(editor.comments).toHaveCount(0);
  expect((await truth.prompts(await sessionOf("fix-copy"))).slice(1)).toEqual([
    expect.stringContaining(
      'code/shop.\n\n1. src/banner.ts:3\n> export const HEADLINE = "Proceed to check out";\nCheckout is one word.',
    ),
  ]);
});

test("a push asks first, and then reaches the remote", async () => {
  const pushed = () => box.run("git", ["branch", "--list", "task/fix-copy"], { cwd: base.remote });
  await expect(item(/^fix-copy, task, working, task/)).toBeVisible();
  await editor.menu(item(/^fix-copy, task/), "Push Task");
  await editor.dialog.getByRole("button", { name: "Cancel" }).click();
  await editor.menu(item(/^fix-copy, task/), "Push Task");
  await expect(editor.dialog).toContainText("task/fix-copy will be published");
  expect(await pushed()).toBe("");
  await editor.dialog.getByRole("button", { name: "Push" }).click();
  await expect(editor.toasts.filter({ hasText: "Pushed task/fix-copy to origin." })).toBeVisible();
  expect(
    await box.run("git", ["show", "task/fix-copy:src/banner.ts"], { cwd: base.remote }),
  ).toContain("Proceed to checkout");

  await editor.clearNotifications();
  await editor.menu(item(/^fix-copy, task/), "Sync Task");
  const synced = editor.toasts.filter({ hasText: /fix-copy is not fully synced.*\(and \d more\)/ });
  await expect(synced).toBeVisible();
  await editor.screenshot("sync");
  await synced.getByRole("button", { name: "Show in Full" }).click();
  await expect(editor.page.locator(".view-line", { hasText: "not fully synced" })).toBeVisible();
});

test("the blocked task says why it cannot start, and is ready once its dependency is done", async () => {
  await editor.menu(item(/^payment-ui/), "Show Task Actions");
  await expect(editor.offer("Start or Continue")).toContainText("Task dependency is working");
  await editor.screenshot("task-actions");
  await editor.quickInput.press("Escape");

  backendEnd.release();
  await expect(item(/^backend-api, task, working, task/)).toBeVisible();
  await editor.menu(item(/^backend-api, task/), "Mark Done");
  await expect(editor.quickTitle).toHaveText("Mark Done: backend-api");
  await editor.quickInput.fill("It answers.");
  writeFileSync(join(base.checkout("backend-api"), "payments.ts"), "");
  await editor.quickInput.press("Enter");
  await expect(editor.dialog).toContainText("1 uncommitted file: payments.ts");
  await editor.dialog.getByRole("button", { name: "Cancel" }).click();
  await editor.menu(item(/^backend-api, task/), "Mark Done");
  await expect(editor.dialog).toContainText("1 uncommitted file: payments.ts");
  await editor.screenshot("mark-done");
  await editor.dialog.getByRole("button", { name: "Mark Done Anyway" }).click();
  await editor.quickInput.fill("The endpoint answers.");
  await editor.quickInput.press("Enter");
  await expect(item(/^payment-ui, task, ready/)).toBeVisible();
  await expect(item(/^checkout, epic 1\/3/)).toBeVisible();
});

test("a session that agency work starts in a terminal shows under its task", async () => {
  const turn = held();
  box.model.script("task/payment-ui. Start", turn);
  await editor.command("View: Close All Editor Groups");
  await editor.command("Terminal: Create New Terminal");
  await expect(editor.terminal).toContainText("workbase");
  await editor.page.keyboard.type("agency work tasks/payment-ui --auto --agent opencode\n");
  await expect(item(/^payment-ui, task, working, running/)).toBeVisible();
  await item(/^payment-ui, task/)
    .locator(".monaco-tl-twistie")
    .click();
  // The TUI marks a turn as read if it ends in its view.
  await editor.command("Terminal: Kill All Terminals");
  await expect(editor.terminal).toBeHidden();
  turn.release();
  await expect(item(/, done, unread/)).toBeVisible();
});

test("a finished spec becomes a task, and a broken document shows in Problems", async () => {
  const state =
    "agency: { version: 1, status: finished, round: 1, sent: 1, agent: build, questions: [] }";
  box.folder("workbase/specs", {
    "wrap.md": `---\n${state}\n---\n\n# Wrap gifts\n\n## Goal\n\nIn paper.\n`,
  });
  await editor.openFile("specs/wrap.md");
  await editor.page.locator(".codelens-decoration").getByText("Create Task").click();
  for (const value of ["Wrap gifts", "wrap-gifts"]) {
    await expect(editor.quickInput).toHaveValue(value);
    await editor.quickInput.press("Enter");
  }
  await editor.pick("checkout");
  await expect(editor.quickRows.locator(".label-name").first()).toHaveText("main");
  await editor.quickInput.press("Enter");
  await expect(item(/^checkout, epic 1\/4/)).toBeVisible();
  await expect(editor.toasts.filter({ hasText: "Created wrap-gifts." })).toBeVisible();
  const path = join(base.root, "tasks/wrap-gifts/TASK.md");
  const text = readFileSync(path, "utf8");
  expect(text).toMatch(
    /---\n\n# Wrap gifts\n\n## Goal\n\nIn paper\.\n\nFrom the spec `\.\.\/\.\.\/specs\/wrap.md`/,
  );

  writeFileSync(path, text.replace("repo: shop", "repo: nope"));
  await editor.command("View: Focus Problems (Errors, Warnings, Infos)");
  const problem = editor.page
    .locator(".markers-panel")
    .getByText("Unknown repository alias 'nope'");
  await expect(problem).toBeVisible();
  await editor.screenshot("problems");
  writeFileSync(path, text);
  await expect(problem).toBeHidden();
});

test("an id is checked as it is typed, a form keeps its text, and a rename spares an unsaved document", async () => {
  const message = editor.quickMessage;
  const enter = async (value) => {
    // A closed box keeps its last value.
    await expect(editor.quickInput).toBeVisible();
    await expect(editor.quickInput).toHaveValue(value);
    await editor.quickInput.press("Enter");
  };
  await editor.clearNotifications();
  await editor.menu(item(/^gift-cards, task/), "Create Phase");
  await editor.quickInput.fill("Send receipts");
  await enter("Send receipts");
  await expect(editor.quickInput).toHaveValue("send-receipts");
  await editor.quickInput.fill("UI");
  await expect(message).toContainText('"gift-cards/ui" exists already');
  await editor.screenshot("id-check");
  await editor.quickInput.fill("mail");
  await editor.page.locator(".quick-input-titlebar").getByRole("button", { name: "Back" }).click();
  await expect(editor.quickInput).toHaveValue("Send receipts");
  await editor.quickInput.press("Escape");
  await editor.menu(item(/^gift-cards, task/), "Create Phase");
  await enter("Send receipts");
  await enter("mail");
  await editor.pick("After ui");
  await editor.pick("main");
  await expect(item(/^mail, phase, blocked by gift-cards\/ui/)).toBeVisible();

  await editor.page.locator(".view-line", { hasText: "# Mail" }).click();
  await editor.page.keyboard.type("!");
  await editor.menu(item(/^mail, phase/), "Rename");
  await expect(editor.toasts.filter({ hasText: "PHASE.md has unsaved changes" })).toBeVisible();
  await editor.command("File: Save");
  await expect(editor.page.locator(".tab.dirty")).toHaveCount(0);
  await editor.menu(item(/^mail, phase/), "Rename");
  await editor.quickInput.fill("post");
  await enter("post");
  await expect(editor.toasts.filter({ hasText: "is now gift-cards/post." })).toBeVisible();
  const tabs = editor.page.getByRole("tab", { name: /^PHASE\.md/ });
  await expect(tabs.locator(".monaco-icon-label")).toHaveAttribute("aria-label", /phases\/post/);
});

test("with 500 tasks the last one can be reached and acted on, in a window on one checkout", async () => {
  // Agency takes long to list them, and the window that is left behind asks for them too.
  await addTasks(box, base.root, 500);
  await editor.openFolder(base.checkout("fix-copy"));
  await editor.openSidebar();
  await item(/^checkout, epic/).waitFor({ timeout: 2 * patience });
  await item(/^checkout, epic/).click();
  await editor.page.keyboard.press("End");
  await editor.menu(item(/^bulk-499, task, ready/), "Drop Task");
  await editor.dialog.getByRole("button", { name: "Drop" }).click();
  await expect(editor.toasts.filter({ hasText: "bulk-499 is dropped." })).toBeVisible({
    timeout: 2 * patience,
  });
  await expect(editor.page.getByRole("tree", { name: "Tasks" }).getByRole("treeitem")).toHaveText([
    /fix-copy/,
  ]);
});
