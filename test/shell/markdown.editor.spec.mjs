import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { call, INTERVIEW, roundReply } from "../../scripts/sandbox/model.mjs";
import { expect, s, test } from "../support/editor/session.mjs";

function write(path) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "line\n".repeat(20));
}

/** Where a piece of an element's text is drawn. */
const leftOf = (locator, text) =>
  locator.evaluate((element, text) => {
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode() && !nodes.currentNode.data.includes(text));
    const range = new Range();
    const start = nodes.currentNode.data.indexOf(text);
    range.setStart(nodes.currentNode, start);
    range.setEnd(nodes.currentNode, start + text.length);
    return range.getBoundingClientRect().left;
  }, text);

async function inNarrowPanel(run) {
  const size = s.editor.page.viewportSize();
  await s.editor.command("View: Close Primary Side Bar");
  await s.editor.page.setViewportSize({ width: 368, height: 900 });
  await expect
    .poll(() => s.panel.locator("body").evaluate((it) => it.clientWidth))
    .toBeLessThanOrEqual(320);
  await run();
  await s.editor.page.setViewportSize(size);
  await s.editor.openSidebar();
}

test("every path that is a file opens at its line, and nothing else is a link", async () => {
  const { page } = s.editor;
  const route = "app/(shop)/@modal/[...slug]/+page.svelte";
  const files = ["src/app/[id]/page.tsx", route, "routes/$id.tsx", "docs/my file.md", "Dockerfile"];
  for (const file of [...files, ".env", "文档/说明.md", "a/twin.ts", "b/twin.ts", "a/{x},[y].ts"])
    write(join(s.folder, file));
  write(join(s.box.home, "notes.txt"));
  const cart = pathToFileURL(join(s.folder, "src/cart.ts"));
  const links = [
    ["src/app/[id]/page.tsx:12", "page.tsx", 12],
    [`${route}:2`, "+page.svelte", 2],
    ["$id.tsx(4,3)", "$id.tsx", 4],
    ["the guide", "my file.md", 5, "[the guide](docs/my%20file.md#L5)"],
    ["my file.md:6", "my file.md", 6, "`my file.md:6`"],
    ["Dockerfile:3", "Dockerfile", 3],
    [".env", ".env", 1],
    ["说明.md#L7", "说明.md", 7],
    ["{x},[y].ts:8", "{x},[y].ts", 8],
    ["~/notes.txt:9", "notes.txt", 9],
    [`${cart}#L2`, "cart.ts", 2],
  ];
  const written = links.map(([name, , , markup]) => markup ?? name).join(", ");
  const others = "user.name, `user.name`, and/or, example.com/a.html, [gone](gone.ts), later.ts";
  s.script("list paths", { text: `See ${written} and twin.ts:3.\n\nNot ${others}.` });
  s.script("make it", { tools: [call.shell("touch later.ts")] });
  await s.create("Paths", "list paths");
  await s.open("Paths");
  const shown = s.panel.locator(".markdown").getByRole("link");
  await expect(shown).toHaveText([...links.map(([name]) => name), "twin.ts:3"]);
  await expect(s.panel.getByText("[gone](gone.ts)")).toBeVisible();

  // The editor hears late that a panel had the focus, so the file's group may not be the active one.
  const beside = page.locator(".editor-group-container").nth(1);
  const expectOpen = async (file, line) => {
    await expect(beside.locator(".tab.active")).toContainText(file);
    await expect(beside.locator(".active-line-number")).toHaveText(String(line));
  };
  for (const [index, [, file, line]] of links.entries()) {
    await shown.nth(index).press("Enter");
    await expectOpen(file, line);
  }
  await shown.last().click();
  await s.editor.pick("b/twin.ts");
  await expectOpen("twin.ts", 3);

  await s.prompt.fill("make it");
  await s.prompt.press("Enter");
  await expect(shown.last()).toHaveText("later.ts");
});

test("a wide table scrolls by keyboard, a checklist has state, and Arabic runs right to left", async () => {
  const arabic = "افتح cart.ts الآن";
  const text = String.raw`Area: \[ a*b*c \] in __init__.py
and src/**/*.ts

- [x] Read the cart
- [ ] Fix the total

1. First
5. Fifth

| Component | Responsibility | Dependencies | Configuration | Owner |
|---|---|---|---|--:|
| Authentication | Authorization | ${"`a || b`"} | Environment | Payments | extra |

## ${arabic}

cart.ts هو الملف، مع ${"`./src/cart.ts`"} و .env أيضا.

- ${arabic}
- [x] שלום עולם
- An English item.

> ${arabic}

| الملف | الحالة |
|---|---|
| ${arabic} | تم |

[A query](https://example.com/?a&amp;b&copyright;)`;
  s.script(arabic, { text });
  await s.create("Layout", arabic);
  await s.open("Layout");
  await expect(s.panel.getByRole("checkbox", { name: "Read the cart" })).toBeChecked();
  await expect(s.panel.getByRole("checkbox", { name: "Fix the total" })).not.toBeChecked();
  await expect(s.panel.getByRole("link", { name: "A query" })).toHaveAttribute(
    "href",
    "https://example.com/?a&b&copyright;",
  );
  for (const block of [".verbatim", ".markdown h2", "li", "blockquote", "td"]) {
    const element = s.panel.locator(block, { hasText: arabic });
    expect(await leftOf(element, "افتح"), block).toBeGreaterThan(await leftOf(element, "الآن"));
  }
  const mixed = s.panel.locator("p", { hasText: "هو الملف" });
  expect(await leftOf(mixed, "cart.ts")).toBeGreaterThan(await leftOf(mixed, "الملف"));
  expect(await leftOf(mixed, "./")).toBeLessThan(await leftOf(mixed, "src"));
  const dotfile = mixed.getByText(".env");
  expect(await leftOf(dotfile, ".")).toBeLessThan(await leftOf(dotfile, "env"));
  await s.prompt.fill(arabic);
  await expect(s.prompt).toHaveCSS("unicode-bidi", "plaintext");
  expect(await s.violations()).toEqual([]);
  await s.editor.screenshot("markdown");

  await s.editor.setTheme("light");
  await inNarrowPanel(async () => {
    const table = s.panel.getByRole("group", { name: "Table" }).first();
    const word = await table.getByRole("cell", { name: "Authentication" }).boundingBox();
    expect(word.width).toBeGreaterThan(word.height * 3);
    await table.press("ArrowRight");
    await expect.poll(() => table.evaluate((it) => it.scrollLeft)).toBeGreaterThan(0);
    await s.editor.screenshot("markdown-narrow");
  });
  await s.editor.setTheme("dark");
});

test("text that the user has selected stays selected while its reply streams on", async () => {
  const rest = Promise.withResolvers();
  const code = (name) =>
    Array.from({ length: 80 }, (_, n) => `let\t${name}${n}="text";\n`).join("");
  // The model waits after half of its words, which here is inside the code block.
  const text = `First **words**\n\n${"1.\titem\n".repeat(70)}\n\`\`\`ts\n${code("a")} ${code("b")}\`\`\`\n\nThe end.`;
  s.script("stream", { text, midway: rest.promise });
  await s.create("Streamed");
  await s.open("Streamed");
  await s.prompt.fill("stream");
  await s.prompt.press("Enter");
  const reply = s.panel.locator(".markdown");
  await expect(reply.locator(".hljs-string")).toHaveCount(80);
  // As a drag does. With the focus, the composer would take the selection when it is emptied.
  await s.panel.getByRole("region", { name: "Transcript" }).focus();
  const selected = () => reply.evaluate(() => String(window.getSelection()));
  await reply.evaluate((element) => {
    const end = [...element.querySelectorAll(".hljs-string")].at(-1).firstChild;
    window.getSelection().setBaseAndExtent(element.querySelector("strong").firstChild, 1, end, 3);
  });
  const before = await selected();
  expect(before).toMatch(/^ords(\s+item){70}\s+let/);
  expect(before).toContain(code("a").slice(0, -5));

  rest.resolve();
  await expect(reply).toContainText("The end.");
  expect(await selected()).toBe(before);
  expect(await reply.locator("pre").textContent()).toBe(`${code("a")} ${code("b")}`);
  await expect(reply.getByRole("list").getByRole("listitem")).toHaveCount(70);

  // The list drops a row that is far from the screen.
  s.script("more", { text: `${"Line\n\n".repeat(150)}Far below.` });
  const [{ id: sessionID }] = await s.truth.roots(s.folder);
  await s.client.session.prompt({ sessionID, text: "more" });
  await expect(s.panel.getByText("Far below.")).toBeInViewport();
  expect(await s.panel.locator("body").evaluate(() => String(window.getSelection()))).toBe(before);
  expect(await s.violations()).toEqual([]);
});

test("a question is drawn as Markdown, and an answer of several lines reaches the model", async () => {
  const { keyboard } = s.editor.page;
  const options = [{ label: "Keep", description: "Leaves `src/cart.ts` **as is**" }];
  const questions = [
    { header: "Total", question: "Change **`total`**?\n\n```ts\nlet total = 0;\n```", options },
    {
      header: "الملف",
      question: "هل أعدل `cart.ts` الآن؟",
      options: [{ label: "نعم", description: "عدل cart.ts فقط" }],
    },
  ];
  s.script("ask twice", {
    tools: [call.question("", [], questions[0]), call.question("", [], questions[1])],
  });
  await s.create("Asked", "ask twice");
  await s.open("Asked");
  await s.editor.clearNotifications();
  const first = s.panel.getByRole("group", { name: "Total: Change total? let total = 0;" });
  const second = s.panel.getByRole("group", { name: "الملف: هل أعدل cart.ts الآن؟" });
  await expect(first.locator("strong code")).toHaveText("total");
  await expect(first.getByRole("radio", { name: "Keep Leaves src/cart.ts as is" })).toBeVisible();
  await expect(second).toHaveCSS("direction", "rtl");

  const box = first.getByRole("textbox", { name: "Your own answer" });
  const { height } = await box.boundingBox();
  await second.getByRole("textbox").fill("افتح cart.ts الآن");
  await box.focus();
  await keyboard.insertText("one\ntwo");
  await keyboard.press("Shift+Enter");
  await keyboard.type("three");
  expect((await box.boundingBox()).height).toBeGreaterThan(height * 2);
  expect(await s.violations()).toEqual([]);
  await s.editor.screenshot("question-markdown");
  await s.editor.setTheme("light");
  await inNarrowPanel(() => s.editor.screenshot("question-markdown-narrow"));
  await s.editor.setTheme("dark");

  await first.getByRole("link", { name: "src/cart.ts" }).click();
  await expect(s.editor.inFront("cart.ts")).toBeVisible();
  await expect(first.getByRole("radio")).not.toBeChecked();

  await box.click();
  await keyboard.down("Enter");
  await expect(first).toBeHidden();
  // The key is still held, and must neither answer the next question nor add a line.
  await second.getByRole("textbox").focus();
  await keyboard.down("Enter");
  await keyboard.up("Enter");
  await keyboard.type("!");
  await keyboard.press("Enter");
  await expect
    .poll(() => s.box.model.requests.at(-1).results.join())
    .toMatch(/one\ntwo\nthree.*افتح cart\.ts الآن!/s);
});

test("a form's long message is Markdown, and Enter in a text moves to the next open field", async () => {
  const sessionID = await s.create("Form");
  const form = await s.client.session.form.create({
    sessionID,
    title: `## Release\n\n${"- One **more** step\n".repeat(40)}`,
    fields: ["Notes", "Risks"].map((title) => ({ key: title, type: "string", title })),
  });
  await s.open("Form");
  await expect(s.panel.locator(".request li strong")).toHaveCount(40);
  await s.panel.getByRole("textbox", { name: "Notes" }).fill("a\nb");
  for (const key of ["Enter", "c", "Enter"]) await s.editor.page.keyboard.press(key);
  await expect
    .poll(
      async () => (await s.client.session.form.get({ sessionID, formID: form.id })).state.answer,
    )
    .toEqual({ Notes: "a\nb", Risks: "c" });
});

test("an interview's questions are Markdown, and a click on a path in an option chooses the option", async () => {
  const questions = [
    { id: "a", text: "Where does `total` go?\n\n- now\n- later", options: ["In `src/cart.ts`"] },
    { id: "b", text: "האם לשנות את cart.ts עכשיו?", options: ["כן, את `cart.ts` בלבד"] },
  ];
  s.script(INTERVIEW, (request) => roundReply(request, { sections: { Goal: "Sums." }, questions }));
  await s.editor.command("Start Interview");
  await expect(s.editor.quickRows.first()).toContainText("as orchestrator");
  await s.editor.quickInput.fill("Totals");
  await s.editor.quickInput.press("Enter");
  const question = s.panel.getByRole("group", { name: "Where does total go? now later" });
  await expect(question.getByRole("listitem")).toHaveText(["now", "later"]);
  await s.editor.clearNotifications();
  await question.locator("label code").click();
  await expect(question.getByRole("radio", { name: "In src/cart.ts" })).toBeChecked();
  await question.getByRole("textbox").fill("one\ntwo\nthree");
  expect(await s.violations()).toEqual([]);
  await s.editor.screenshot("interview-markdown");
  await s.button("Send answers").click();
  await expect.poll(() => s.box.model.requests.at(-1).prompt).toContain("→ one\ntwo\nthree");
  await expect
    .poll(() => readFileSync(join(s.folder, "specs/totals.md"), "utf8"))
    .toMatch(/round: 2\b/);
});
