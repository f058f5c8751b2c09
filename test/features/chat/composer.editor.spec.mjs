import { call } from "../../../scripts/sandbox/model.mjs";
import { held } from "../../support/service.mjs";
import { chooseModel } from "../../support/editor/models.mjs";
import { expect, s, test } from "../../support/editor/session.mjs";

const lastRequest = () => JSON.stringify(s.box.model.requests.at(-1)?.body.messages.at(-1));

async function openComposer() {
  await s.editor.command("Start Agency Work");
  await expect(s.editor.quickRows.first()).toContainText("as orchestrator");
  await s.editor.pick("Write in the composer");
  await expect(s.prompt).toBeFocused();
}

test("the full composer starts work with a picked agent and model, a mention and an image", async () => {
  await openComposer();
  expect(await s.truth.roots(s.folder)).toEqual([]);
  await s.panel.getByRole("combobox", { name: "Agent" }).selectOption("build");
  await chooseModel(s, "Other scripted model");
  await s.prompt.pressSequentially("Look at @bann");
  await expect(s.panel.getByRole("option", { name: "@src/banner.ts" })).toBeVisible();
  expect(await s.violations()).toEqual([]);
  await s.editor.screenshot("mention");
  await s.prompt.press("Enter");
  await s.pasteImage();
  await expect(s.panel.getByRole("list", { name: "Attachments" }).getByRole("listitem")).toHaveText(
    ["src/banner.ts", "shot.png"],
  );
  await s.prompt.press("Enter");
  await s.prompt.press("Enter");

  await expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  const [{ id, agent, model }, ...others] = await s.truth.roots(s.folder);
  expect([agent, model.id, others]).toEqual(["build", "other", []]);
  expect(await s.truth.prompts(id)).toEqual(["Look at @src/banner.ts "]);
  expect(lastRequest()).toMatch(/Procede to check out.*data:image\/png/);
  await expect(s.prompt).toHaveValue("");
  await expect(s.panel.locator(".meter")).toHaveText("1% · $0.20");
});

test("the picked effort is sent, and a message for another model waits in the queue", async () => {
  const turn = held();
  s.script("think hard", turn);
  const asked = () =>
    s.box.model.requests.map(({ body }) => [body.model, body.reasoning_effort]).at(-1);
  const effort = s.panel.getByRole("combobox", { name: "Effort" });
  await openComposer();
  await expect(effort).toHaveValue("default");
  await effort.selectOption("high");
  await s.prompt.fill("think hard");
  await s.prompt.press("Enter");
  await expect.poll(asked).toEqual(["m", "high"]);
  await expect(s.prompt).toHaveAttribute("placeholder", /^Steer/);
  await expect(effort).toHaveValue("high");

  await chooseModel(s, "Other scripted model");
  await expect(effort).toHaveValue("default");
  await effort.selectOption("low");
  await s.prompt.fill("Then check @src/banner.ts for typos");
  await expect(s.panel.getByText("This turn keeps its model")).toBeVisible();
  await s.prompt.fill("/greet the team");
  await expect(s.panel.getByText("This turn keeps its model")).toBeHidden();
  await s.prompt.fill("Then check @src/banner.ts for typos");
  await expect(s.panel.getByRole("list", { name: "Attachments" })).toBeVisible();
  await s.prompt.press("Enter");
  await expect(s.panel.getByRole("list", { name: "Queued messages" })).toContainText(
    /Other scripted model \(low\)\s*src\/banner\.ts/,
  );
  await s.prompt.fill("And then @src/banner.ts again");
  await expect(s.panel.getByRole("list", { name: "Attachments" })).toBeVisible();
  expect(await s.violations()).toEqual([]);
  await s.editor.screenshot("effort");
  const { page } = s.editor;
  const size = page.viewportSize();
  await page.setViewportSize({ ...size, width: 680 });
  await expect.poll(() => s.prompt.evaluate(() => innerWidth)).toBeLessThan(450);
  await expect(s.button("Send")).toBeInViewport({ ratio: 1 });
  await s.editor.screenshot("effort-narrow");
  await page.setViewportSize(size);

  turn.release();
  await expect.poll(asked).toEqual(["other", "low"]);
  expect(lastRequest()).toMatch(/for typos.*Procede to check out/);
  await expect(s.panel.getByText("Model changed to scripted/other (low)")).toBeVisible();
  await expect(effort).toHaveValue("low");
});

test("a file is attached for as long as the text mentions it, typed by hand or recalled", async () => {
  const chips = s.panel.getByRole("list", { name: "Attachments" }).getByRole("listitem");
  await s.create("Mentions");
  await s.open("Mentions");
  await s.prompt.pressSequentially("See @src/banner.ts");
  await expect(chips).toHaveText(["src/banner.ts"]);
  await s.prompt.press("Backspace");
  await expect(chips).toHaveCount(0);
  await s.prompt.pressSequentially("s, please");
  await s.prompt.press("Enter");
  await expect.poll(lastRequest).toMatch(/please.*Procede to check out/);
  await expect(chips).toHaveCount(0);
  await s.prompt.press("ArrowUp");
  await expect(chips).toHaveText(["src/banner.ts"]);
  await s.button("Remove src/banner.ts").click();
  await expect(s.prompt).toHaveValue("See src/banner.ts, please");
  await expect(chips).toHaveCount(0);

  s.box.folder("shop", {
    "wide.txt": Buffer.from("\ufeffWide wörds", "utf16le"),
    "latin.txt": Buffer.from("Un café", "latin1"),
  });
  await s.prompt.fill("Read @wide.txt");
  await s.prompt.press("Enter");
  await expect.poll(lastRequest).toContain("Wide wörds");
  await expect(s.prompt).toHaveValue("");
  await s.prompt.fill("Read @latin.txt");
  await s.prompt.press("Enter");
  await expect(s.panel.getByRole("alert")).toContainText("latin.txt is not UTF-8");
  await expect(s.prompt).toHaveValue("Read @latin.txt");
});

test("the editor's selection and its problems are added from its context menu", async () => {
  const { page } = s.editor;
  await s.create("Context");
  await s.open("Context");
  await s.editor.openFile("broken.json");
  await expect(page.locator(".squiggly-error").first()).toBeAttached();
  const line = page.locator(".view-line", { hasText: '"b"' });
  await line.getByText('"b"').click({ clickCount: 3 });
  await s.menu(line.getByText('"b"'), "Add Selection to Agency Prompt");
  await expect(s.panel.getByRole("list", { name: "Attachments" }).getByRole("listitem")).toHaveText(
    ["broken.json:3", "1 problem in broken.json:3"],
  );
  await s.prompt.fill("Fix this");
  await s.prompt.press("Enter");
  await expect
    .poll(lastRequest)
    .toMatch(/Fix this.*lines 3 to 3.*\\"b\\": 2.*error: Expected comma/);
});

test("a launch from the composer that is refused keeps its prompt in the session that it names", async () => {
  s.script("ask first", { tools: [call.question("Which?", ["This"])] });
  await s.create("Asking", "ask first");
  await expect(s.editor.toasts).toHaveText([/is waiting for you/]);
  await s.editor.closeEverything();
  await openComposer();
  await s.panel.getByRole("combobox", { name: "Session" }).selectOption("continue");
  await s.prompt.fill("Not lost");
  await s.prompt.press("Enter");
  await expect(s.panel.getByRole("radio", { name: "This" })).toBeVisible();
  await s.editor.closeEverything();
  await s.open("Asking");
  await expect(s.prompt).toHaveValue("Not lost");
});

test("a slash command is offered and run, and Up recalls it", async () => {
  const id = await s.create("Commands");
  await s.open("Commands");
  await s.prompt.pressSequentially("/gre");
  await expect(s.panel.getByRole("option", { name: "/greet Says hello" })).toBeVisible();
  await s.prompt.press("Tab");
  await s.prompt.pressSequentially("the team");
  await s.prompt.press("Enter");
  await expect.poll(() => s.truth.prompts(id)).toEqual(["Greet the team"]);
  await expect(s.prompt).toHaveValue("");
  await s.prompt.press("ArrowUp");
  await expect(s.prompt).toHaveValue("/greet the team");
  await s.prompt.press("ArrowDown");
  await expect(s.prompt).toHaveValue("");
});

test("Enter that confirms an input method's word sends nothing", async () => {
  const id = await s.create("Input method");
  await s.open("Input method");
  await s.prompt.fill("にほん");
  await s.prompt.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await s.prompt.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await s.prompt.pressSequentially("ご");
  await s.prompt.press("Enter");
  await expect.poll(() => s.truth.prompts(id)).toEqual(["にほんご"]);
});

test("a queued message can be taken back, and goes to its own session while another is shown", async () => {
  const turn = held();
  s.script("keep busy", turn);
  const id = await s.create("Queueing", "keep busy");
  const other = await s.create("Other");
  await s.open("Queueing");
  await s.prompt.fill("Second thoughts");
  await s.prompt.press("Alt+Enter");
  await expect(s.panel.getByRole("list", { name: "Queued messages" })).toHaveText(
    /Queued\s*Second thoughts/,
  );
  await expect(s.prompt).toHaveValue("");
  await s.button("Take back into the composer").click();
  await expect(s.prompt).toHaveValue("Second thoughts");
  expect(await s.truth.inbox(id)).toEqual([]);

  await s.button("Queue for after this turn").click();
  await expect(s.prompt).toHaveValue("");
  await s.open("Other");
  turn.release();
  await expect.poll(() => s.truth.prompts(id)).toEqual(["keep busy", "Second thoughts"]);
  expect(await s.truth.prompts(other)).toEqual([]);
});

test("Stop ends the turn, and a draft survives its panel being closed", async () => {
  s.script("never ends", held());
  await s.create("Stopping", "never ends");
  await s.open("Stopping");
  await s.prompt.fill("Half written");
  await s.button("Stop").click();
  await expect(s.editor.row(/^Stopping, orchestrator, stopped/)).toBeVisible();
  await s.editor.command("View: Close All Editors");
  await s.open("Stopping");
  await expect(s.prompt).toHaveValue("Half written");
});

test("after another client switches the agent, the real one shows and the composer asks once", async () => {
  await openComposer();
  await s.prompt.fill("first");
  await s.prompt.press("Enter");
  await expect(s.panel.getByText("Scripted reply.")).toBeVisible();
  const [{ id: sessionID }] = await s.truth.roots(s.folder);
  await s.client.session.switchAgent({ sessionID, agent: "build" });
  await expect(s.editor.status).toHaveText(/build \(pinned: orchestrator\)/);

  await s.prompt.fill("second");
  await s.prompt.press("Enter");
  await expect(s.panel.getByRole("alert")).toContainText("choose which agent");
  await s.editor.screenshot("drift");
  await expect(s.button("Keep build")).toBeVisible();
  await s.button("Restore orchestrator").click();
  await expect(s.editor.status).toHaveText(/^\s*orchestrator$/);
  await s.prompt.press("Enter");
  await expect
    .poll(() => s.truth.replies(sessionID))
    .toEqual(Array(2).fill("orchestrator: Scripted reply."));
});
