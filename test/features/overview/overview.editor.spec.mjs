import { existsSync } from "node:fs";
import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { call } from "../../../scripts/sandbox/model.mjs";
import { expect, s, test } from "../../support/editor/session.mjs";
import { held } from "../../support/service.mjs";

const row = (title) => s.panel.getByRole("listitem", { name: new RegExp(`^${title},`) });
const titlesIn = (group) => s.panel.getByRole("region", { name: group }).locator(".name");

test("the overview holds still under the pointer, and acts on several sessions by keyboard", async () => {
  const { editor } = s;
  const { keyboard, mouse } = editor.page;
  const [ends, asks] = [held(), held({ tools: [call.question("Which?", ["A", "B"])] })];
  s.script("End", ends);
  s.script("Ask", asks);
  s.script("Hold", held());
  s.script("Fail", { status: 400, message: "No." });
  s.script("Write", { tools: [call.write("new.txt", "new\n")] });
  const directory = `${s.folder}.worktrees/spare`;
  await s.box.run("git", ["worktree", "add", "-b", "agency/spare", directory], { cwd: s.folder });
  await s.create("First", "End");
  const second = await s.create("Second", "Ask");
  const third = await s.create("Third", "Hold");
  const broken = await s.create("Broken", "Fail");
  await s.create("Spare", "Write", { location: { directory } });
  await s.create("Abroad", "Hold", { location: { directory: s.box.folder("abroad") } });
  await editor.command("Open Overview");
  await mouse.move(0, 0);
  await expect(titlesIn("Running")).toHaveText(["First", "Second", "Third"]);
  await expect(row("Spare")).toContainText(
    /agency\/spare · orchestrator · m.*1 file \+1 −0.*Land…/,
  );

  // One row above ends, and another fills the inbox.
  const stop = row("Third").getByRole("button", { name: "Stop" });
  await row("Third").hover();
  const box = await stop.boundingBox();
  await mouse.move(box.x + 5, box.y + 5);
  for (const step of [ends, asks]) step.release();
  await expect(row("First")).toContainText("done · now in Done");
  await expect(row("Second")).toContainText("waiting · now in Needs you");
  await expect(s.panel.getByRole("radio", { name: /A/ })).toBeInViewport();
  await expect.poll(async () => Math.round((await stop.boundingBox())?.y - box.y)).toBe(0);
  await expect(titlesIn("Running")).toHaveText(["First", "Second", "Third"]);
  await mouse.move(0, 0);
  await expect(titlesIn("Running")).toHaveText(["Third"]);

  s.script("Fail", { text: "Mended." });
  await row("Broken").getByRole("button", { name: "Retry" }).dblclick();
  await expect(row("Broken")).toContainText("done");
  expect(await s.truth.prompts(broken)).toEqual(["Fail", "Fail"]);
  await s.panel.getByRole("switch", { name: "Other projects" }).click();
  await expect(row("Abroad")).toContainText("abroad · orchestrator");

  await s.panel.getByRole("searchbox", { name: "Filter" }).fill("abroad");
  await expect(s.panel.locator(".name")).toHaveText(["Abroad"]);
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  await expect(s.panel.getByRole("heading", { level: 1 })).toHaveText("Abroad");
  await expect(editor.row(/^Abroad/)).toHaveCount(0);
  await expect(editor.status).toContainText("1 running");
  await keyboard.press("Control+Shift+Alt+D");
  const filter = s.panel.getByRole("searchbox", { name: "Filter" });
  await expect(filter).toHaveValue("abroad");
  await expect(s.panel.locator(".request")).toBeFocused();
  await filter.fill("");
  await expect(titlesIn("Running")).toHaveText(["Third", "Abroad"]);
  for (const key of ["ArrowDown", "Home", "Space", "Shift+ArrowDown", "Shift+ArrowDown"])
    await keyboard.press(key);
  await expect(row("Third")).toBeFocused();
  await expect(s.panel.getByText("3 selected")).toBeVisible();
  await s.client.session.interrupt({ sessionID: third });
  await expect(row("Third")).toContainText("stopped · now in Done");
  await expect(titlesIn("Running")).toHaveText(["Third", "Abroad"]);
  for (const key of ["r", "ArrowRight"]) await keyboard.press(key);
  await expect(titlesIn("Running")).toHaveText(["Abroad"]);
  await expect(row("Third")).toBeFocused();

  const size = editor.page.viewportSize();
  await editor.page.setViewportSize({ width: 948, height: 768 });
  for (const theme of ["light", "contrast", "dark"]) {
    await editor.setTheme(theme);
    await expect.poll(s.violations).toEqual([]);
  }
  const overflow = (list) => [innerWidth <= 600, list.scrollWidth - list.clientWidth];
  expect(await s.panel.locator(".list").evaluate(overflow)).toEqual([true, 0]);
  await editor.page.setViewportSize(size);
  await mouse.move(0, 0);

  const outcome = s.panel.getByRole("group", { name: "Outcome" });
  await s.button("Discard 1…").press("Enter");
  await expect(editor.dialog).toContainText(
    /Discard 1 worktree\?.*agency\/spare.*uncommitted changes to 1 file.*Skips “Second”: still at work/s,
  );
  await editor.dialog.getByRole("button", { name: "Discard" }).press("Enter");
  await expect(outcome).toContainText("Discarded the worktrees of 1 of 3 sessions.");
  expect(existsSync(directory)).toBe(false);
  await s.button("Stop 1").press("Enter");
  await expect(outcome).toContainText(/Stopped 1 of 2 sessions.*“Third”: not running/s);
  expect(await s.truth.running()).not.toContain(second);
  await s.button("Message…").press("Enter");
  await s.panel.getByRole("textbox", { name: "Message" }).fill("Use tabs");
  await keyboard.press("Enter");
  await expect(outcome).toContainText("Sent the message to 1 session.");
  await expect.poll(() => s.truth.prompts(third)).toEqual(["Hold", "Use tabs"]);
  await s.panel.getByRole("switch", { name: "Other projects" }).click();
  await expect(row("Abroad")).toHaveCount(0);
});

test("a conflict's two buttons fit an overview that shares a laptop's screen", async () => {
  const { page } = s.editor;
  const git = (...args) => s.box.run("git", args, { cwd: s.folder });
  const directory = `${s.folder}.worktrees/clash`;
  await git("worktree", "add", "-b", "agency/clash", directory);
  writeFiles(s.folder, { "clash.txt": "main\n" });
  await git("add", ".");
  await git("commit", "--message", "Clash");
  const size = page.viewportSize();
  try {
    await page.setViewportSize({ width: 860, height: 768 });
    s.script("Clash", { tools: [call.write("clash.txt", "agent\n")] });
    await s.create("Clash", "Clash", { location: { directory } });
    await s.editor.command("Open Overview");
    const resolve = row("Clash").getByRole("button", { name: "Resolve in Editor" });
    await expect(resolve).toBeVisible();
    await s.editor.screenshot("overview-narrow");
    expect(await row("Clash").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  } finally {
    await page.setViewportSize(size);
    await git("reset", "--hard", "HEAD~");
  }
});

test("the key for an overview that is open already leaves its list the keyboard", async () => {
  const { editor } = s;
  await s.create("Quiet", "Hello");
  await expect(editor.row(/^Quiet, .*done/)).toBeVisible();
  await editor.command("Open Overview");
  await expect(s.panel.locator(".list")).toBeFocused();
  await editor.page.keyboard.press("Control+Shift+Alt+d");
  await expect(async () => {
    await editor.page.keyboard.press("ArrowDown");
    await expect(row("Quiet")).toBeFocused({ timeout: 1000 });
  }).toPass({ timeout: 10_000 });
});
