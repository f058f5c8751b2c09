import { createCrowd, crowd } from "../../../scripts/demo/crowd.mjs";
import { expect, launch, patience, test } from "../../support/editor/fixtures.mjs";
import { observe } from "../../support/service.mjs";
import { gatherCrowd } from "./crowd.mjs";

/** For each part of the crowd: its group on the overview, and what both its rows say. */
const expected = {
  waiting: ["Needs you", /, waiting/],
  silent: ["Needs you", /silent for \d+/],
  limited: ["Needs you", /at its \$2\.00 limit/],
  ready: ["Ready to land", /checks pass/],
  failed: ["Failed", /, failed.*This model is not available/],
  running: ["Running", /, running/],
  queued: ["Queued", /queued #[12]/],
  done: ["Done", /, done/],
};

let box, editor;
test.afterEach(async () => {
  await editor?.close();
  await box?.dispose();
});

async function expectAgreement() {
  const page = editor.panel();
  const counts = ["3 waiting", "1 silent", "1 at", "1 failed", "8 running", "2 queued"];
  for (const count of counts) {
    await expect(editor.status).toContainText(new RegExp(`\\b${count}`));
    await expect(page.locator(".totals")).toContainText(new RegExp(`\\b${count}`));
  }
  const names = Object.entries(expected).flatMap(([part, [group, says]]) =>
    crowd[part].map((title) => ({ group, name: new RegExp(`^${title}(?=,).*${says.source}`) })),
  );
  for (const { group, name } of names) {
    const row = page.getByRole("region", { name: group }).getByRole("listitem", { name });
    await expect(row).toHaveCount(1);
  }
  // Only rows on screen can be read, and a row that loads after the click opens by itself.
  await expect(async () => {
    // In a list that has scrolled, a sticky row covers the first one.
    await editor.rows.first().hover({ force: true });
    await editor.page.getByRole("button", { name: "Collapse All" }).click();
    const labels = await editor.rows.evaluateAll((rows) => rows.map((it) => it.ariaLabel));
    expect(labels).toHaveLength(20);
    expect(labels).toEqual(
      expect.arrayContaining(names.map(({ name }) => expect.stringMatching(name))),
    );
  }).toPass({ timeout: patience });
  await expect(page.locator(".work")).toHaveCount(20);
}

test("twenty sessions are the same in every view, also after a reload, and three keys answer three", async () => {
  const { folder, ...options } = await createCrowd();
  ({ box } = options);
  const truth = observe(box);
  editor = await launch(box, { folder, ...options });
  await gatherCrowd(editor);
  await editor.screenshot("crowd");
  await expectAgreement();

  await editor.reload();
  await expectAgreement();
  await editor.screenshot("crowd-reloaded");
  const sessions = await truth.roots();
  const idOf = (title) => sessions.find((session) => session.title === title).id;
  const costs = await Promise.all(
    sessions.map(async (root) => [root, ...(await truth.children(root.id))]),
  );
  const total = costs.flat().reduce((sum, { cost }) => sum + cost, 0);
  const page = editor.panel();
  await expect(page.locator(".totals")).toContainText(`$${total.toFixed(2)} in all`);

  await editor.command("Open Overview");
  const keys = { "gift card pay": "2", "rm -rf dist": "y", FREE_SHIPPING_FROM: "n" };
  const requests = page.getByRole("region", { name: "Inbox" }).locator(".request");
  for (let left = 3; left > 0; left--) {
    await expect(requests).toHaveCount(left);
    await expect(requests.first()).toBeFocused();
    await expect(requests.first()).not.toContainClass("settling");
    const text = await requests.first().innerText();
    await editor.page.keyboard.press(Object.entries(keys).find(([it]) => text.includes(it))[1]);
  }
  await expect(editor.status).toContainText("10 running");
  await expect(editor.status).not.toContainText(/waiting|queued/);
  await editor.screenshot("crowd-answered");

  const [asked, ran, edited] = crowd.waiting.map(idOf);
  const lastCall = async (id) =>
    (await truth.messages(id)).flatMap(({ content = [] }) => content).findLast(({ name }) => name);
  const childOf = async (id) => (await truth.children(id))[0].id;
  expect(JSON.stringify((await lastCall(asked)).state.content)).toMatch(/shipping\?\\"=\\"No/);
  expect((await lastCall(await childOf(ran))).state.status).toBe("completed");
  expect((await lastCall(await childOf(edited))).state.status).toBe("error");
  for (const title of Object.values(crowd).flat()) {
    const { id } = (await truth.roots()).find((session) => session.title === title);
    expect(await truth.prompts(id)).toEqual([title]);
    await expect.poll(() => truth.children(id)).toHaveLength(1);
  }
  expect(await truth.running()).not.toContain(idOf(crowd.limited[0]));
});
