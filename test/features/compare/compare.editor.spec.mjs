import { call } from "../../../scripts/sandbox/model.mjs";
import { expect, s, test } from "../../support/editor/session.mjs";

test("candidates are picked, grouped and shown side by side, and one is kept", async () => {
  const { editor } = s;
  const git = (...args) => s.box.run("git", args, { cwd: s.folder });
  const start = (await git("rev-parse", "HEAD")).trim();
  const isOther = ({ body }) => body.model === "other";
  s.script(
    "Name the discount",
    (request) => ({ tools: [call.write("name.txt", isOther(request) ? "rebate\n" : "coupon\n")] }),
    (request) =>
      isOther(request)
        ? { tools: [call.question("Is rebate fine?", ["Yes", "No"])] }
        : { text: "I chose **coupon**, in `name.txt`." },
  );
  await editor.command("Compare Agents and Models");
  await expect(editor.quickTitle).toContainText("Compare Agents");
  await editor.quickInput.fill("Name the discount");
  await editor.quickInput.press("Enter");
  // The list of candidates names the agent too.
  for (const row of [
    "Add a candidate",
    /^\s*orchestrator(?! ·)/,
    "Other scripted",
    "high",
    "Start 2",
  ])
    await editor.pick(row);

  const group = editor.row(/^Compare: Name the discount, 1 waiting, 1 done/);
  await expect(group).toBeVisible();
  await expect(editor.row(/^Is rebate fine.*waiting for you/)).toHaveAttribute("aria-level", "3");
  const column = (name) => s.panel.getByRole("region", { name, exact: true });
  const [first, second] = [column("1. orchestrator · m"), column("2. orchestrator · other (high)")];
  await expect(second).toContainText(/waiting for you/);
  await editor.reload();
  await expect(first.locator("strong")).toHaveText("coupon");
  await expect(first).toContainText(/Changes1 file \+1 −0Time\d+sCost\$0\.[23]0/);
  await expect(first.locator("[data-path]")).toHaveText("name.txt");
  expect(await s.violations()).toEqual([]);
  await editor.screenshot("comparison");

  await s.button("Open Diff").click();
  await expect(editor.codeLine("rebate")).toBeVisible();
  await editor.closeEverything();
  await editor.select(group);
  await first.getByRole("button", { name: "Keep…" }).click();
  await expect(editor.dialog).toContainText("(high): still at work, and is stopped first");
  await editor.dialog.getByRole("button", { name: "Land and Discard the Rest" }).click();
  await expect(editor.quickTitle).toContainText(/^Land .* on main/);
  await editor.quickInput.press("Enter");
  await expect(second).toContainText(/stopped.*no worktree/);
  await expect(first).toContainText(/Landed/);
  await expect(s.button("Keep…")).toHaveCount(0);
  await expect(editor.row(/^2\. orchestrator.*stopped.*discarded/)).toBeVisible();
  await expect(editor.row(/^Compare: Name the discount, #1 landed/)).toBeVisible();
  await editor.screenshot("comparison-kept");

  // With the other worktree back, this is a Keep that was cut short after its landing.
  await editor.menu(editor.row(/^2\. orchestrator/), "Restore Worktree");
  await s.button("Discard the Rest…").click();
  await expect(editor.dialog).toContainText("Its work has landed on main.");
  await editor.screenshot("comparison-rest");
  await editor.dialog.getByRole("button", { name: "Discard the Rest" }).click();
  await expect(second).toContainText(/stopped.*no worktree/);
  expect(await git("show", "main:name.txt")).toBe("coupon\n");
  await git("reset", "--hard", start);
});
