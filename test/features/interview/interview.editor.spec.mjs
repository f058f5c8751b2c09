import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, INTERVIEW, roundReply } from "../../../scripts/sandbox/model.mjs";
import { expect, s, test } from "../../support/editor/session.mjs";

const questions = [
  {
    id: "who",
    text: "Who can buy a gift card?",
    options: ["Any shopper", "Signed-in shoppers"],
    suggested: "Any shopper",
  },
  {
    id: "expiry",
    text: "When does a card expire?",
    options: ["Never", "After two years"],
    suggested: "Never",
  },
];
const firstRound = {
  note: "The cart in `src/cart.ts` has no discounts yet, so this is new ground.",
  sections: { Goal: "Shoppers can buy and redeem gift cards.", Scope: "The web shop only." },
  questions,
};
const replies = (content) => s.script(INTERVIEW, (request) => roundReply(request, content));
const heading = () => s.panel.getByRole("heading", { level: 2 }).first();
const specLine = (text) =>
  s.editor.page.locator(".editor-group-container").first().locator(".view-line", { hasText: text });

async function typeAtEndOf(line, text) {
  await specLine(line).click();
  await s.editor.page.keyboard.press("End");
  await s.editor.page.keyboard.insertText(text);
  // A full stop opens the list of suggestions, which would cover the panel. Moving closes it.
  for (const key of ["Home", "End"]) await s.editor.page.keyboard.press(key);
}

async function begin(idea) {
  // A round that ended before its panel was open would bring a notification, which covers the composer.
  const opened = Promise.withResolvers();
  s.script(INTERVIEW, (request) => opened.promise.then(() => roundReply(request, firstRound)));
  await s.editor.command("Start Interview");
  await expect(s.editor.quickRows.first()).toContainText("as orchestrator");
  await s.editor.quickInput.fill(idea);
  await s.editor.quickInput.press("Enter");
  await expect(s.prompt).toBeVisible();
  opened.resolve();
  await expect(heading()).toHaveText("Round 1");
  return (await s.truth.roots(s.folder))[0].id;
}

test("an interview goes from an idea to started work, around the user's unsaved edits", async () => {
  const { editor } = s;
  const { page } = editor;
  const file = join(s.folder, "specs/gift-cards.md");
  const id = await begin("Gift cards");
  await expect(specLine("Shoppers can buy")).toBeVisible();
  await expect(editor.row(/^Spec: Gift cards, orchestrator, round 1, waiting/)).toContainText(
    "2 questions",
  );
  await expect(editor.status).toContainText("1 waiting");
  await expect(
    editor.page.getByRole("tab", { name: /^Agency.*2 interview questions waiting/ }),
  ).toBeVisible();
  await s.prompt.press("Escape");
  await expect(s.panel.getByRole("radio").first()).toBeFocused();
  await s.panel.getByRole("radio", { name: "Signed-in shoppers" }).check();
  await s.panel.getByRole("textbox", { name: /When does a card expire/ }).fill("After five years");
  expect(await s.violations()).toEqual([]);
  await editor.screenshot("interview");

  await editor.reload();
  await expect(s.panel.getByRole("radio", { name: "Signed-in shoppers" })).toBeChecked();
  await typeAtEndOf("The web shop only", " No tills.");
  const turn = Promise.withResolvers();
  s.script(INTERVIEW, async (request) => {
    await turn.promise;
    return roundReply(request, {
      sections: { Goal: "Signed-in shoppers buy cards.", Expiry: "Five years." },
    });
  });
  await s.button("Send answers").click();
  await expect
    .poll(() => s.box.model.requests.at(-1).prompt)
    .toMatch(/→ Signed-in shoppers.*→ After five years.*No tills\./s);
  await typeAtEndOf("Shoppers can buy", " By Easter.");
  turn.resolve();

  await expect(s.panel.getByText("both changed “Goal”")).toBeVisible();
  await expect(specLine("Five years.").first()).toBeVisible();
  await expect(specLine("Easter.")).toBeVisible();
  expect(readFileSync(file, "utf8")).not.toContain("No tills.");
  await editor.setTheme("light");
  await editor.screenshot("interview-proposal");
  await editor.setTheme("dark");
  await s.button("Compare").click();
  await expect(page.locator(".monaco-diff-editor .editor.modified")).toContainText(
    "Signed-in shoppers buy",
  );
  await s.button("Keep mine").click();
  await page.getByRole("tab", { name: /^gift-cards\.md(,|$)/ }).click();
  await s.button("Undo round 2").click();
  await expect(specLine("## Expiry")).toHaveCount(0);

  replies({ sections: { Scope: "The web shop and the app. No tills." } });
  await page
    .locator('.codelens-decoration a:above(.view-line:has-text("Scope"), 12)')
    .first()
    .click();
  await expect(s.panel.getByRole("combobox", { name: "About" })).toHaveValue("Scope");
  await s.prompt.fill("Add the app");
  await s.prompt.press("Enter");
  await expect(heading()).toHaveText("Round 3");
  await s.button("Finish the spec").click();
  await expect(heading()).toHaveText("The spec is finished");
  await s.button("Start Agency Work").click();
  await expect
    .poll(() => readFileSync(file, "utf8"))
    .toMatch(
      /status: finished.*By Easter\..*and the app\..*Answers to round 1.*Comment on Scope.*Asked to finish/s,
    );

  await expect(s.prompt).toHaveValue("Implement gift-cards.");
  await s.prompt.press("Enter");
  await expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  const work = (await s.truth.roots(s.folder)).find((root) => root.id !== id);
  expect(await s.truth.prompts(work.id)).toEqual(["Implement gift-cards."]);
  expect(await s.truth.replies(work.id)).toEqual([expect.stringMatching(/^orchestrator/)]);
  expect(
    s.box.model.requests.findLast(({ prompt }) => prompt.includes("Implement gift")).prompt,
  ).toContain("By Easter.");
  expect((await s.truth.replies(id)).map((reply) => reply.split(":")[0])).toEqual(
    Array(4).fill("orchestrator"),
  );
});

test("words typed while the spec is being saved reach the agent, and its round brings no conflict", async () => {
  const { page } = s.editor;
  const onDisk = () => readFileSync(join(s.folder, "specs/vouchers.md"), "utf8");
  await begin("Vouchers");
  await typeAtEndOf("The web shop only", " No tills.");
  await s.editor.withFilesStalled(async () => {
    await page.keyboard.press("Control+s");
    await expect(page.locator(".statusbar")).toContainText("Writing into file");
    await page.keyboard.insertText(" No phones.");
  });
  await expect(page.locator(".statusbar")).not.toContainText("Writing into file");

  replies({ sections: { Expiry: "Five years." } });
  await s.button("Ask me more").click();
  await expect(heading()).toHaveText("Round 2");
  expect(s.box.model.requests.at(-1).prompt).toContain("No tills. No phones.");
  expect(onDisk()).not.toContain("No phones.");
  await specLine("Five years.").click();
  await page.keyboard.press("Control+s");
  await expect.poll(onDisk).toMatch(/No tills\. No phones\..*Five years\./s);
});

test("the panel says what it waits for, takes the answer, and sends the draft only when asked", async () => {
  const id = await begin("Coupons");
  s.script(
    INTERVIEW,
    { tools: [call.question("May I read the payment code?", ["Yes", "No"])] },
    (request) => roundReply(request, { questions }),
  );
  await s.button("Ask me more").click();
  await expect(
    s.panel.getByText("Nothing is sent until the request above is answered"),
  ).toBeVisible();
  await s.prompt.fill("One coupon per order");
  await s.prompt.press("Enter");
  for (const name of ["Send answers", "Finish the spec"]) await s.button(name).click();
  await s.prompt.press("Enter");
  expect(await s.violations()).toEqual([]);
  await s.editor.screenshot("interview-pending");
  expect([(await s.truth.prompts(id)).length, await s.truth.inbox(id)]).toEqual([2, []]);

  await s.button("Send my message afterwards").click();
  s.script("One coupon per order", (request) => roundReply(request));
  await s.panel.getByRole("radio", { name: "Yes", exact: true }).check();
  await s.button("Answer").click();
  await expect(heading()).toHaveText("Round 3");
  await expect(s.prompt).toHaveValue("");
  expect((await s.truth.prompts(id)).slice(2)).toEqual([
    expect.stringContaining("One coupon per order"),
  ]);
});

test("a malformed reply shows its repair in the transcript, and then Retry", async () => {
  await begin("Wish lists");
  s.script(INTERVIEW, { text: "I forgot the format." });
  await s.button("Use suggestions").click();
  await s.button("Send answers").click();
  await expect(s.panel.getByRole("alert")).toContainText("could not be used");
  await s.button("Transcript").click();
  await expect(s.panel.getByText("Automatic repair → orchestrator")).toBeVisible();
  await s.button("Interview").click();
  replies({});
  await s.button("Retry").click();
  await expect(heading()).toHaveText("Round 2");
});

test("Undo, Redo and Don't Save work on a spec as on any file, and its rounds can be restored", async () => {
  const { editor } = s;
  const { page } = editor;
  const onDisk = () => readFileSync(join(s.folder, "specs/points.md"), "utf8");
  const size = page.viewportSize();
  await page.setViewportSize({ width: 1280, height: 720 });
  await begin("Points");
  await expect(specLine("Shoppers can buy")).toBeVisible();
  await expect(specLine("suggested")).toHaveCount(0);
  await expect(specLine("# Points")).toBeInViewport({ ratio: 0.5 });
  const turn = Promise.withResolvers();
  const sections = { Goal: "Shoppers earn points.", Expiry: "Five years." };
  s.script(INTERVIEW, (request) =>
    turn.promise.then(() => roundReply(request, { sections, questions })),
  );
  await s.button("Ask me more").click();
  await expect.poll(onDisk).toContain("Asked for more");
  await typeAtEndOf("Shoppers can buy", " By Easter.");
  turn.resolve();
  await expect(s.button("Keep mine")).toBeInViewport({ ratio: 1 });
  await expect(specLine("Five years.")).toBeVisible();
  await editor.screenshot("interview-small");

  const gone = s.panel.getByText("Round 2 is not in the file.");
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press("Control+z");
  await expect(s.panel.getByText(/not in the file/)).toBeVisible();
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press("Control+Shift+z");
  await expect(s.panel.getByText(/not in the file/)).toHaveCount(0);
  await expect(specLine("Five years.")).toBeVisible();
  await expect(specLine("Easter.")).toBeVisible();

  await page.keyboard.press("Control+z");
  await expect(gone).toBeVisible();
  await editor.screenshot("interview-undone");
  await s.button("Restore").click();
  await expect(specLine("Five years.")).toBeVisible();

  await specLine("Five years.").click();
  await editor.command("View: Close Editor");
  await editor.dialog.getByRole("button", { name: "Don't Save" }).click();
  await s.button("Add to the spec").click();
  await expect.poll(onDisk).toMatch(/round: 2.*Five years\./s);
  await page.setViewportSize(size);
});

test("a file in another encoding is left alone until the editor reads it right, and a moved spec goes on", async () => {
  const { editor } = s;
  const { page } = editor;
  const bytes = Buffer.from("# Café\n\nCrème.\n", "latin1");
  writeFileSync(join(s.folder, "menu.md"), bytes);
  async function refine() {
    await editor.command("Start Interview");
    await editor.pick("Refine menu.md");
  }
  await editor.openFile("menu.md");
  await refine();
  await expect(editor.toasts.filter({ hasText: "menu.md is not valid UTF-8 text" })).toBeVisible();
  expect([readFileSync(join(s.folder, "menu.md")), await s.truth.roots(s.folder)]).toEqual([
    bytes,
    [],
  ]);
  await editor.clearNotifications();

  await editor.command("Change File Encoding");
  await editor.pick("Reopen with Encoding");
  await editor.pick("Western (Windows 1252)");
  await expect(specLine("Crème.")).toBeVisible();
  replies(firstRound);
  await refine();
  await expect(heading()).toHaveText("Round 1");
  await expect
    .poll(() => readFileSync(join(s.folder, "menu.md"), "latin1"))
    .toMatch(/Crème\..*## Goal/s);

  await specLine("Crème.").click();
  await editor.command("File: Reveal Active File in Explorer View");
  await expect(page.getByRole("treeitem", { name: "menu.md" })).toHaveAttribute(
    "aria-selected",
    "true",
  );
  await page.keyboard.press("F2");
  await page.locator(".explorer-item input").fill("src/card.md");
  await page.keyboard.press("Enter");
  await expect(s.button("card.md")).toBeVisible();
  await editor.openSidebar();
});
