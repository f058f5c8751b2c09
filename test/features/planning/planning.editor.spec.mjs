import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, patience, s, test } from "../../support/editor/session.mjs";
import { diamond, emptyWorkbase, finishedSpec, PLANNING, planReply } from "./plans.mjs";

const task = (id) => s.panel.getByRole("group", { name: `Task ${id}`, exact: true });
const field = (id, name) => task(id).getByRole("textbox", { name, exact: true });

test("a plan is edited, keeps its edits through a reload and a new proposal, and is created", async () => {
  const { box, editor } = s;
  // The workbase is below the window's folder, so the other tests of this editor do not get its view.
  const root = await emptyWorkbase(box, "shop/planned", { "gift-cards.md": finishedSpec });
  const plan = diamond();
  plan.tasks[0].dependsOn = ["sell"];
  s.script(PLANNING, planReply(plan));
  await editor.openFile("planned/gift-cards.md");
  await editor.page.locator(".codelens-decoration a", { hasText: "Plan an Epic" }).click();

  // This wait covers the first reads of the workbase and of the folder's agents, and a whole turn.
  await expect(task("store")).toBeVisible({ timeout: 2 * patience });
  await expect(task("store")).toContainText("These wait for each other: store → sell → store.");
  await expect(
    s.panel.getByRole("list", { name: "Dependency graph" }).getByRole("listitem"),
  ).toHaveCount(4);
  await editor.screenshot("plan");
  await s.button("Remove the dependency on sell").first().click();
  await field("sell", "Outcome").fill("Cards are sold");
  await field("sell", "Outcome").pressSequentially(" online.");
  await s.button("Remove redeem").click();
  await s.button("Undo").press("Enter");
  await expect(task("launch").getByRole("listitem")).toContainText(["sell", "redeem"]);
  await s.button("Add task").click();
  await expect(field("task 5", "Id")).toBeFocused();
  await editor.page.keyboard.type("store!");
  await expect(field("store!", "Id")).toHaveAccessibleDescription(/An id has only/);
  await task("store!").getByRole("button", { name: "Add dependency" }).click();
  await task("store!").getByRole("checkbox", { name: "launch" }).check();
  expect(await s.violations()).toEqual([]);
  await editor.screenshot("plan-problems");
  await s.button("Remove store!").click();
  const changes = () => s.panel.getByRole("textbox", { name: "What should change" });
  await changes().fill("Only sell cards");
  await expect(s.button(/problem/)).toBeHidden();

  await editor.reload();
  await expect(field("sell", "Outcome")).toHaveValue("Cards are sold online.");
  await expect(changes()).toHaveValue("Only sell cards");
  s.script(PLANNING, planReply({ ...diamond(), tasks: diamond().tasks.slice(0, 2) }));
  await changes().press("Enter");
  await expect(
    s.panel.getByRole("heading", { name: "A new proposal would undo 1 of your edits" }),
  ).toBeVisible();
  await expect(s.button("Use it with my edits")).toBeInViewport();
  await s.button("Add task").focus();
  await s.button(/needs your choice/).press("Enter");
  await expect(s.button("Use it with my edits")).toBeFocused();
  await expect(changes()).toHaveValue("");
  await editor.screenshot("plan-proposal");
  await editor.clearNotifications();
  await s.button("Use it with my edits").click();
  await expect(task("launch")).toBeHidden();
  await expect(s.button("Create Epic")).toBeEnabled();
  await changes().fill("And refunds");
  await s.button("Create Epic").click();
  await expect(editor.dialog).toContainText("And refunds");
  await editor.screenshot("plan-unsent-changes");
  await editor.dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(changes()).toHaveValue("And refunds");
  await changes().clear();
  await s.button("Create Epic").dblclick();
  await expect(s.button("Run Epic")).toBeVisible();
  await s.button("Run Epic").click();
  await expect(editor.quickRows.first()).toContainText("Ready now: store");
  await editor.quickInput.press("Escape");
  await editor.screenshot("plan-created");
  expect(readFileSync(join(root, "tasks/sell/TASK.md"), "utf8")).toMatch(
    /Cards are sold online\.[^]*\[Gift cards\]\(\.\.\/\.\.\/gift-cards\.md\)/,
  );
});
