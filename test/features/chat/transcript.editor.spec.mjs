import { call, COMPACTION } from "../../../scripts/sandbox/model.mjs";
import { held } from "../../support/service.mjs";
import { expect, s, test } from "../../support/editor/session.mjs";

const answer = `## The banner

The typo is in \`src/banner.ts:3\`, and the total comes from src/cart.ts:5.

\`\`\`ts
// Shown above the cart
export const HEADLINE: string = "Proceed to checkout";
\`\`\`

| File | Change |
|---|--:|
| banner.ts | 1 line |

<img src="x" onerror="alert(1)"> ![remote](https://example.invalid/a.png) [run](command:workbench.action.quit)`;

test("Markdown is highlighted and copyable, files open at their line, and markup stays text", async () => {
  s.script("explain", { reasoning: "The word is misspelt.", text: answer });
  await s.create("Markdown", "explain");
  await s.open("Markdown");
  await expect(s.panel.locator(".hljs-keyword").first()).toHaveText("export");
  await expect(s.panel.getByText('<img src="x" onerror="alert(1)">')).toBeVisible();
  await expect(s.panel.locator('img, a[href^="command:"]')).toHaveCount(0);
  await s.button("Reasoning").click();
  await expect(s.panel.getByText("The word is misspelt.")).toBeVisible();

  await s.editor.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await s.button("Copy code").click();
  await expect
    .poll(() => s.editor.page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^\/\/ Shown.*checkout";$/s);
  await s.panel.getByRole("link", { name: "src/cart.ts:5" }).click();
  await expect(s.editor.inFront("cart.ts").locator(".active-line-number")).toHaveText("5");
});

test("a shell's output shows while it runs, also after a reload, and a long one is folded", async () => {
  const wait = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;
  s.script("run it", {
    tools: [
      call.shell(
        `echo step $((0+1)); ${wait("a")}; echo step $((1+1)); ${wait("b")}; seq 1000 | sed 's/$/ is a fairly long line/'`,
      ),
    ],
  });
  await s.create("Shell", "run it");
  await s.open("Shell");
  await expect(s.panel.getByText("step 1", { exact: true })).toBeVisible();
  await s.editor.reload();
  await s.box.run("touch", ["a"], { cwd: s.folder });
  await expect(s.panel.getByText(/step 1\s+step 2/)).toBeVisible();
  await s.box.run("touch", ["b"], { cwd: s.folder });
  await s.button(/^Shell.*, done$/).click();
  await expect(s.panel.getByText(/more characters/)).toBeVisible();
  await s.button("Open the whole output").click();
  await expect(s.editor.page.locator(".editor-group-container .view-lines")).toContainText(
    "step 2",
  );
});

test("errors, compaction, agent switches and synthetic messages show as what they are", async () => {
  s.script("break", { status: 400, message: "The provider refused" });
  const sessionID = await s.create("Notices", "break");
  await s.open("Notices");
  await expect(s.panel.getByText("The provider refused")).toHaveCount(1);
  await s.client.session.switchAgent({ sessionID, agent: "build" });
  await s.client.session.synthetic({ sessionID, text: "From a plugin", description: "Reminder" });
  await expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  s.script(COMPACTION, { status: 400, message: "No summary" });
  await s.client.session.compact({ sessionID });
  await expect(s.panel.locator('[data-kind="notice"]')).toHaveText([
    /provider refused/,
    /Agent changed to build/,
    /Added by OpenCode: Reminder/,
    /Compaction failed/,
  ]);
});

test("a long session opens at its end, draws little, pages back, and follows only at the end", async () => {
  const seed = await s.create("Seed");
  const info = { ...(await s.truth.session(seed)), id: "ses_long", title: "Long" };
  const messages = Array.from({ length: 2000 }, (_, n) => ({
    id: `msg_long${n}`,
    type: "user",
    text: `Message ${n}`,
    time: { created: 1000 + n },
  }));
  await s.client.experimental.session.import({ info, messages, location: info.location });
  await s.editor.command("Agency: Refresh");
  await s.open("Long");
  const text = (words) => s.panel.getByText(words, { exact: true });
  await expect(text("Message 1999")).toBeInViewport();
  expect(await s.panel.locator(".row").count()).toBeLessThan(30);

  const scroller = s.panel.getByRole("region", { name: "Transcript" });
  const firstShown = async () =>
    Number(/\d+$/.exec(await s.panel.locator(".row").first().getAttribute("data-id"))[0]);
  await scroller.hover();
  await expect(async () => {
    await s.editor.page.mouse.wheel(0, -1500);
    expect(await firstShown()).toBeLessThan(1880);
  }).toPass({ intervals: [100] });
  expect(await s.panel.locator(".row").count()).toBeLessThan(30);

  // A hidden tab loses its page, and comes back at the same place.
  const atTop = () =>
    scroller.evaluate((box) => {
      const { top } = box.getBoundingClientRect();
      const rows = [...box.querySelectorAll(".row")];
      return rows.find((row) => row.getBoundingClientRect().bottom > top + 2)?.dataset.id;
    });
  let place;
  await expect(async () => {
    const before = place;
    expect((place = await atTop())).toBe(before ?? "a second look");
  }).toPass({ intervals: [500] });
  await s.open("Seed");
  await s.open("Long");
  await expect.poll(atTop).toBe(place);

  const rest = Promise.withResolvers();
  s.script("stream on", {
    text: Array.from({ length: 60 }, (_, n) => `Line ${n}.\n\n`).join(" "),
    pace: 20,
    midway: rest.promise,
  });
  await s.client.session.prompt({ sessionID: info.id, text: "stream on" });
  await expect(s.button("Stop")).toBeVisible();
  expect(await firstShown()).toBeLessThan(1900);
  await s.button("Go to the end").click();
  await expect(text("Line 28.")).toBeInViewport();
  // As the list does when it measures its rows: the content grows, and the position is corrected.
  await scroller.evaluate((box) => {
    box.firstElementChild.style.paddingBottom = "40px";
    box.scrollTop -= 20;
  });
  rest.resolve();
  await expect(text("Line 59.")).toBeInViewport();

  await scroller.press("Home");
  await expect(s.button("Go to the end")).toBeVisible();
  await s.editor.command("Agency: Send Prompt");
  await expect(s.editor.quickMessage).toContainText("Sent as");
  await s.editor.quickInput.fill("From the box");
  await s.editor.quickInput.press("Enter");
  await expect(text("Scripted reply.")).toBeInViewport();
});

test("with an output of 1 MB, typing and resizing while a reply streams lose no key and draw little", async () => {
  const seed = await s.create("Seed");
  const info = { ...(await s.truth.session(seed)), id: "ses_large", title: "Large" };
  const time = { created: 1000, completed: 1001 };
  const content = [{ type: "text", text: "A fairly long line.\n".repeat(52_500) }];
  const state = { status: "completed", input: { command: "cat log" }, content };
  const step = {
    id: "msg_large",
    type: "assistant",
    agent: "build",
    time,
    model: { providerID: "scripted", id: "m" },
  };
  const messages = [
    { ...step, content: [{ type: "tool", id: "call_large", name: "shell", time, state }] },
  ];
  await s.client.experimental.session.import({ info, messages, location: info.location });
  await s.editor.command("Agency: Refresh");
  await s.open("Large");
  await s.button(/^Shell cat log/).click();
  await expect(s.panel.getByText(/1,037,999 more characters/)).toBeVisible();

  const rest = Promise.withResolvers();
  s.script("stream beside", { text: `${"word ".repeat(199)}END`, pace: 15, midway: rest.promise });
  await s.client.session.prompt({ sessionID: info.id, text: "stream beside" });
  for (const [width, words] of [
    [1000, "typed while "],
    [1400, "it streams"],
  ]) {
    await s.editor.page.setViewportSize({ width, height: 900 });
    await s.prompt.pressSequentially(words);
  }
  rest.resolve();
  await expect(s.panel.getByText(/END$/)).toBeInViewport();
  await expect(s.prompt).toHaveValue("typed while it streams");
  expect((await s.panel.locator("body").innerText()).length).toBeLessThan(20_000);
});

test("it has no accessibility violations and does not overflow, in each theme and at 320 px", async () => {
  const { editor } = s;
  s.script(
    "show everything",
    {
      reasoning: "Plan.",
      text: answer,
      tools: [call.edit("src/banner.ts", "Procede", "Proceed"), call.read("missing.ts")],
    },
    {
      tools: [
        call.subagent("general", "Update the tests", "busy child"),
        call.question("Which tone should the banner use?", ["Warm", "Plain"]),
      ],
    },
  );
  s.script("busy child", { tools: [call.read("src/cart.ts")] }, held());
  await s.create("Fix checkout copy", "show everything");
  await s.open("Fix checkout copy");
  await s.prompt.fill("Keep it short");
  await s.button(/^Edit src\/banner.ts/).click();
  await expect(s.panel.getByRole("radio", { name: "Warm" })).toBeVisible();
  await editor.clearNotifications();
  await editor.page.setViewportSize({ width: 1400, height: 1200 });
  for (const theme of ["light", "contrast", "dark"]) {
    await editor.setTheme(theme);
    await expect(s.panel.locator("body")).toContainClass(
      `vscode-${theme === "contrast" ? "high-contrast" : theme}`,
    );
    expect(await s.violations()).toEqual([]);
    await editor.screenshot(`theme-${theme}`);
  }

  const width = () => s.panel.locator("body").evaluate((body) => body.clientWidth);
  await editor.command("View: Close Primary Side Bar");
  await editor.page.setViewportSize({ width: 368, height: 900 });
  await expect.poll(width).toBeLessThanOrEqual(320);
  await editor.screenshot("narrow");
  const overflowing = await s.panel
    .locator("body")
    .evaluate((body) =>
      [...body.querySelectorAll("button, input, select, textarea, .row")]
        .filter((element) => element.getBoundingClientRect().right > body.clientWidth)
        .map((element) => element.outerHTML),
    );
  expect(overflowing).toEqual([]);
  await editor.page.setViewportSize({ width: 1400, height: 900 });
  await editor.openSidebar();
});
