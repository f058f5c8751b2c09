import { call } from "../../scripts/sandbox/model.mjs";
import { expect, s, test } from "../support/editor/session.mjs";
import { held } from "../support/service.mjs";

const titles = {
  asking: "Add Set support to the deep clone helper",
  working: "Measure the new parser on large fixtures",
  failing: "Move the checkout to the new payment API",
  finished: "Document Tailwind's modes and the themes",
};
const row = (title) => s.editor.row(new RegExp(`^${title},`));

/** The start of a row's description that is drawn whole, before the editor's ellipsis. */
const readable = (locator) =>
  locator.evaluate((element) => {
    const text = element.querySelector(".label-description")?.firstChild;
    if (!text || !element.isConnected) return "";
    const clip = element.querySelector(".monaco-icon-label-container");
    const ellipsis = clip.scrollWidth > clip.clientWidth ? 13 : 0;
    const edge = clip.getBoundingClientRect().right - ellipsis;
    const range = document.createRange();
    range.selectNodeContents(text);
    while (range.endOffset > 0 && range.getBoundingClientRect().right > edge)
      range.setEnd(text, range.endOffset - 1);
    return range.toString();
  });
const reads = (locator, pattern) => expect.poll(() => readable(locator)).toMatch(pattern);

test("at 300 px a row's main fact can be read, and the tab, badge and bar follow the work", async () => {
  const { editor } = s;
  const { page } = editor;
  expect((await page.locator(".part.sidebar").boundingBox()).width).toBeCloseTo(300, -1);
  const [question, failure, end] = [
    held({ tools: [call.question("Map too?", ["Yes", "No"])] }),
    held({ status: 400, message: "Bad request" }),
    held(),
  ];
  const job = "Compare the timings with the last release";
  s.script("ask about Map", question);
  s.script("fail later", failure);
  s.script("finish later", end);
  s.script("hand over", { tools: [call.subagent("general", job, "run the bench")] });
  s.script("run the bench", {
    tools: [...Array(11).fill(call.shell("true")), call.shell("sleep 600")],
  });
  const [, , , finished] = await Promise.all([
    s.create(titles.asking, "ask about Map"),
    s.create(titles.working, "hand over"),
    s.create(titles.failing, "fail later"),
    s.create(titles.finished, "finish later"),
  ]);
  await s.open(titles.finished);
  await s.panel.getByRole("combobox", { name: /Permission/ }).selectOption("edits");
  // The rows are still changing places, so a click can have opened another session first.
  const tab = page.locator(".tabs-container .tab", { hasText: /^(Document|Renamed)/ });
  await expect(tab.locator(".codicon-play-circle")).toBeVisible();
  await editor.openFile("src/cart.ts");
  await page.mouse.move(700, 500);
  await reads(editor.row(new RegExp(job)), /^running \d+[sm] · 12 tools/);
  await reads(row(titles.working), /^Shell sleep 600/);

  for (const step of [question, failure, end]) step.release();
  await reads(row(titles.asking), /^asks: Map too\?/);
  await reads(row(titles.failing), /^failed \d\d.\d\d/);
  await reads(row(titles.finished), /^allow edits · done \d\d.\d\d/);
  await expect(editor.status).toHaveText(/^\s*orchestrator · 1 running · 1 waiting · 1 failed$/);
  const badge = page.locator(".activitybar").getByRole("tab", { name: /^Agency/ });
  await expect(badge).toHaveAccessibleName(/1 request waiting, 1 failed/);
  await expect(editor.toasts.first()).toBeVisible();

  await s.client.session.update({ sessionID: finished, title: "Renamed while hidden" });
  await expect(tab).toHaveText("Renamed while hidden");
  await expect(tab.locator(".codicon-circle-filled")).toBeVisible();
  await editor.screenshot("tasks-tree");
});

test("silence shows on the row and in the bar, covers no composer, and can be retried", async () => {
  const { editor } = s;
  await s.create("Elsewhere");
  await s.open("Elsewhere");
  await editor.page.mouse.move(700, 500);
  const title = titles.working;
  s.script("hang once", held());
  // This also asks for a redraw of the row eight times a second, which must not freeze the tree.
  editor.configure({ "agency.silentAfter": 0.5, "window.title": "Impatient" });
  try {
    await expect(editor.page).toHaveTitle("Impatient");
    const id = await s.create(title, "hang once");
    await reads(row(title), /^silent for \d+s/);
    await expect(editor.status).toHaveText(/1 silent/);
    await expect(editor.page.locator(".statusbar")).toContainText(
      new RegExp(`${title.slice(0, 20)}.{0,3}… has been silent`),
    );
    await expect(editor.toasts).toHaveCount(0);

    await editor.page.keyboard.press("Control+Alt+a");
    await expect(s.panel.getByText(/silent for \d+s\. It is waiting for the model/)).toBeVisible();
    await editor.screenshot("silent");
    s.script("hang once", { text: "Back again." });
    await expect(row(title).getByLabel(/Retry Silent Session/)).toBeAttached();
    await s.button("Retry").click();
    await expect(s.panel.getByText("Back again.")).toBeVisible();
    await expect(s.panel.getByText(/silent for/)).toHaveCount(0);
    expect(await s.truth.prompts(id)).toEqual(["hang once", "hang once"]);
  } finally {
    editor.configure({});
    await expect(editor.page).not.toHaveTitle("Impatient");
  }
});

test("sessions stay in line when the only row that opens comes and goes", async () => {
  const question = held({ tools: [call.question("Map too?", ["Yes", "No"])] });
  s.script("ask about Map", question);
  await s.create(titles.finished);
  const sessionID = await s.create(titles.asking, "ask about Map");
  const indents = () =>
    s.editor.rows
      .and(s.editor.page.locator('[aria-level="1"]'))
      .locator(".custom-view-tree-node-item-icon")
      .evaluateAll((icons) => new Set(icons.map((it) => it.getBoundingClientRect().x)).size);
  await expect(s.editor.rows).toHaveCount(2);
  await expect(row(titles.asking)).toHaveAccessibleName(/running/);
  question.release();
  await expect(row(titles.asking)).toHaveAttribute("aria-expanded", "true");
  await expect.poll(indents).toBe(1);
  await s.client.session.interrupt({ sessionID });
  await expect(s.editor.rows).toHaveCount(2);
  await expect.poll(indents).toBe(1);
});
