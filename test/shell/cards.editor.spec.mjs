import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../../scripts/sandbox/model.mjs";
import { held } from "../support/service.mjs";
import { expect, patience, s, test } from "../support/editor/session.mjs";

const read = { tools: [call.read("src/cart.ts")] };

test("cards tick, open their child, stop alone, and are the same after a reload", async () => {
  const end = held();
  s.script("two jobs", {
    tools: [
      call.subagent("general", "Update the tests", "slow job"),
      call.subagent("careful", "Look around", "outer job"),
    ],
  });
  s.script("slow job", read, { tools: [call.shell("sleep 600")] });
  s.script("outer job", { tools: [call.subagent("explore", "Find banner strings", "inner job")] });
  s.script("inner job", read, end);
  await s.create("Fix copy", "two jobs");

  const slow = s.editor.row(/^General Task — Update the tests/);
  const inner = s.editor.row(/^Explore Task — Find banner strings/);
  await expect(slow).toHaveAccessibleName(
    /running, 2 tool calls, \d+s, Shell sleep 600, scripted\/m · 1k tokens · \$0\.10/,
  );
  await expect(inner).toHaveAttribute("aria-level", "3");
  const seconds = async () => Number(/(\d+)s/.exec(await slow.getAttribute("aria-label"))[1]);
  await expect.poll(seconds).toBeGreaterThan((await seconds()) + 1);

  await s.editor.select(inner);
  await expect(s.panel.getByRole("heading", { level: 1 })).toHaveText(
    "Explore Task — Find banner strings",
  );
  await expect(s.button(/Read src\/cart.ts/)).toBeVisible();
  await s.editor.screenshot("child");
  await s.button("Back to Fix copy").click();
  await expect(
    s.button(/^General Task — Update the tests running · 2 tool calls · \d+s/),
  ).toBeVisible();
  await s.editor.screenshot("cards");

  await s.button("Stop General Task — Update the tests").click();
  await expect(slow).toHaveAccessibleName(/stopped, 2 tool calls/);
  await expect(inner).toHaveAccessibleName(/running, 1 tool call/);
  await expect(inner).toHaveAttribute("aria-selected", "true");
  const frozen = await slow.getAttribute("aria-label");

  const failure = held({ status: 400, message: "Bad request" });
  s.script("fail unseen", failure);
  await s.create("Unseen", "fail unseen");
  s.editor.page.once("domcontentloaded", failure.release);
  await s.editor.reload();
  await expect(s.editor.status).toHaveText(/1 running · 1 failed/);
  await expect(s.editor.page.getByRole("tab", { name: /^Agency.*1 failed/ })).toBeVisible();
  await expect(s.editor.page.locator(".tab.active .codicon-play-circle")).toBeVisible();
  await expect(slow).toHaveAttribute("aria-label", frozen);
  await expect(
    s.button(new RegExp(`Update the tests stopped · 2 tool calls · ${await seconds()}s`)),
  ).toBeVisible();
  await expect(inner).toHaveAccessibleName(/running, 1 tool call/);
  end.release();
  await s.button(/^Explore Task — Find banner strings done/).click();
  await expect(s.panel.getByText("Released.")).toBeVisible();
});

test("a click opens a live row that is just being redrawn", async () => {
  s.script("tick on", held());
  await s.create("Ticking", "tick on");
  await s.editor.row(/^Ticking, .*running, \d+s/).evaluate((row) => {
    // The host redraws the row twice meanwhile, and the page hears of neither before the click.
    for (const until = Date.now() + 2500; Date.now() < until;);
    row.querySelector(".label-name").click();
  });
  await expect(s.panel.getByRole("heading", { level: 1 })).toHaveText("Ticking");
});

test("a menu's command that loses its row in a redraw says so, and acts on no other session", async () => {
  const { page, lostRow, quickInput } = s.editor;
  await s.create("In view");
  await s.open("In view");
  await s.create("Clicked");
  const rename = page.getByRole("menuitem", { name: "Rename Session…" });
  await expect(async () => {
    await page.keyboard.press("Escape");
    await s.editor.row(/^Clicked,/).click({ button: "right" });
    await rename.hover({ timeout: 3000 });
    const pressed = rename.evaluate((item) => {
      // The host redraws the whole tree meanwhile, and the page hears of it only after the key.
      for (const until = Date.now() + 2000; Date.now() < until;);
      item.dispatchEvent(new KeyboardEvent("keydown", { keyCode: 13, bubbles: true }));
    });
    await Promise.all([pressed, sleep(500).then(() => s.create("Newcomer"))]);
    await expect(quickInput).toBeVisible();
    await expect(lostRow).toBeVisible({ timeout: 1000 });
  }).toPass({ timeout: patience });
  await s.editor.pick("Clicked");
  await expect(quickInput).toHaveValue("Clicked");
  await quickInput.press("Escape");
});

test("a row that got its first card at rest opens when that card starts work", async () => {
  const parentID = await s.create("Late");
  const root = s.editor.row(/^Late,/);
  await expect(root).toBeVisible();
  const child = await s.client.session.create({ parentID, title: "Idle", agent: "explore" });
  await expect(root).toHaveAttribute("aria-expanded", "false");
  s.script("late work", held());
  await s.client.session.prompt({ sessionID: child.id, text: "late work" });
  await expect(s.editor.row(/Idle, running/)).toBeVisible();
});

test("a row that the user collapsed stays collapsed while it updates", async () => {
  const [first, second] = [held(read), held()];
  s.script("collapse me", { tools: [call.subagent("general", "Busy", "busy job")] });
  s.script("busy job", first, second);
  await s.create("Folded", "collapse me");
  const root = s.editor.row(/^Folded,/);
  await expect(root).toHaveAttribute("aria-expanded", "true");
  await root.locator(".monaco-tl-twistie").click();
  first.release();
  await s.create("Another");
  await expect(root).toHaveAccessibleName(/\$0\.10/);
  await expect(s.editor.rows).toHaveCount(2);
  second.release();
});

test("a turn that ends out of sight notifies once, and is unread until it is viewed", async () => {
  const end = held();
  s.script("hidden turn", end);
  const id = await s.create("Hidden", "hidden turn");
  await s.open("Hidden");
  await s.editor.openFile("src/cart.ts");
  end.release();
  await expect(s.editor.row(/^Hidden, orchestrator, done, unread/)).toBeVisible();
  await expect(s.editor.toasts).toHaveText([/Hidden has finished/]);
  await s.editor.page.keyboard.press("Control+Alt+a");
  await expect(s.editor.row(/^Hidden, orchestrator, done, \d/)).toBeVisible();
  const { time } = await s.truth.session(id);
  expect(time.viewed).toBe(time.idle);
  await expect(s.editor.toasts).toHaveCount(1);
});

test("sessions can be renamed, forked, filtered, archived, found and deleted", async () => {
  const { editor } = s;
  const id = await s.create("First name", "hello");
  await s.menu(editor.row(/^First name.*done/), "Rename Session…");
  await expect(editor.quickInput).toHaveValue("First name");
  await editor.quickInput.fill("Gift $(zap) [cards](command:x)");
  await editor.quickInput.press("Enter");
  const renamed = editor.row(/^Gift \$\(zap\) \[cards\]\(command:x\),/);
  await expect(renamed).toContainText("Gift $(zap) [ca");

  await s.menu(renamed, "Fork Session");
  await expect(s.panel.getByRole("heading", { level: 1 })).toContainText("Fork #1: ");
  await editor.command("Filter Sessions");
  await expect(editor.quickTitle).toHaveText("Filter Sessions");
  await editor.quickInput.fill("fork");
  await editor.quickInput.press("Enter");
  await expect(editor.rows).toHaveText([/^Fork #1: Gift/]);
  await editor.command("Clear Session Filter");

  await s.menu(renamed, "Archive Session");
  await expect(editor.rows).toHaveText([/^Fork #1: Gift/]);
  const toast = editor.toasts.filter({ hasText: "Archived “Gift" });
  await expect(toast.locator(".notification-list-item-message")).toContainText("command:x");
  await expect(toast.locator(".notification-list-item-message a")).toHaveCount(0);
  await editor.command("Find Session");
  await editor.pick("archived");
  await editor.toasts.getByRole("button", { name: "Unarchive" }).click();

  await editor.select(renamed);
  await expect(s.panel.getByRole("heading", { level: 1 })).toHaveText(/^Gift/);
  await s.prompt.fill("Half a thought");
  await editor.select(editor.row(/^Fork #1: Gift/));
  await expect(s.panel.getByRole("heading", { level: 1 })).toContainText("Fork #1: ");
  await s.menu(editor.row(/^Fork #1: Gift/), "Delete Session…");
  await expect(editor.dialog).toContainText("Delete “Fork #1: Gift");
  await editor.dialog.getByRole("button", { name: "Cancel" }).click();

  const askToDelete = () => s.menu(renamed, "Delete Session…");
  await askToDelete();
  await expect(editor.dialog).toContainText("You have not sent “Half a thought”");
  await editor.screenshot("delete-with-draft");
  await editor.dialog.getByRole("button", { name: "Cancel" }).click();
  expect((await s.truth.session(id)).id).toBe(id);
  await askToDelete();
  await editor.dialog.getByRole("button", { name: "Delete" }).click();
  await expect(editor.rows).toHaveText([/^Fork #1: Gift/]);
  expect(await s.truth.roots(s.folder)).toHaveLength(1);
  await s.prompt.press("ArrowUp");
  await expect(s.prompt).toHaveValue("Half a thought");
});

test("the panel of a session that another client deleted says so after a reload, and keeps its draft", async () => {
  const sessionID = await s.create("Doomed", "hello");
  await s.open("Doomed");
  await s.prompt.fill("Not sent yet");
  await s.client.session.remove({ sessionID });
  const banner = () => s.panel.getByText("This session has been deleted.");
  await expect(banner()).toBeVisible();
  await s.editor.reload();
  await expect(s.panel.getByText("This session has been deleted, or is on another")).toBeVisible();
  await expect(s.prompt).toHaveValue("Not sent yet");
  await s.button("New chat").click();
  await expect(s.panel.getByText("Say what the agent should do")).toBeVisible();
  await expect(s.prompt).toHaveValue("Not sent yet");
  // The next test's launch would start from this draft.
  await s.prompt.fill("");
});

test("a fork's card opens in the fork and leads back to it, and deleting it names both", async () => {
  const { editor } = s;
  s.script("share a job", { tools: [call.subagent("general", "Shared", "shared job")] });
  const sessionID = await s.create("Original", "share a job");
  await s.client.session.wait({ sessionID });
  await s.menu(editor.row(/^Original,/), "Fork Session");
  const heading = s.panel.getByRole("heading", { level: 1 });
  await expect(heading).toContainText("Fork #1: ");
  await s.button(/^General Task — Shared/).click();
  await s.button(/^Back to Fork #1: Original/).click();
  await expect(heading).toContainText("Fork #1: ");

  const fork = editor.row(/^Fork #1: Original,/);
  await fork.locator(".monaco-tl-twistie").click();
  const below = `[data-index="${Number(await fork.getAttribute("data-index")) + 1}"]`;
  const card = editor.row(/^General Task — Shared/).and(editor.page.locator(below));
  await card.click();
  await expect(s.button(/^Back to Fork #1: Original/)).toBeVisible();
  await expect(editor.page.locator(".tabs-container .tab")).toHaveCount(1);
  await s.menu(card, "Delete Session…");
  await expect(editor.dialog).toContainText(
    /of “Original”, shared with the fork “Fork #1: Original”/,
  );
  await editor.screenshot("delete-shared-card");
  await editor.dialog.getByRole("button", { name: "Cancel" }).click();
});
