import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { call } from "../../../scripts/sandbox/model.mjs";
import { expect, s, test } from "../../support/editor/session.mjs";

test("a worktree's session is offered the worktree's files, and its unsent comments outlast it", async () => {
  const { editor } = s;
  const directory = `${s.folder}.worktrees/own-files`;
  await s.box.run("git", ["worktree", "add", directory], { cwd: s.folder });
  s.script("Add a coupon", { tools: [call.write("src/cart-coupon.ts", "const rate = 10;\n")] });
  await s.create("Coupon", "Add a coupon", { location: { directory } });
  const row = editor.row(/^Coupon, .*done.*1 file/);
  await expect(row).toBeVisible();
  await s.open("Coupon");
  await s.prompt.fill("@cart");
  await expect(s.panel.getByRole("option", { name: /^@src/ })).toHaveText([
    "@src/cart.ts",
    "@src/cart-coupon.ts",
  ]);
  await editor.screenshot("worktree-mentions");

  await s.menu(row, "Review Changes");
  await editor.codeLine("const rate").click();
  await editor.command("Add Review Comment");
  await expect(editor.quickTitle).toHaveText("Comment on cart-coupon.ts:1");
  await editor.quickInput.fill("Name the unit.");
  await editor.screenshot("comment-at-cursor");
  await editor.quickInput.press("Enter");
  await expect(editor.comments).toContainText("Name the unit.");
  const filesLeft = editor.page.getByRole("button", { name: "Review: 1 of 1 left to view" });
  await expect(filesLeft).toBeVisible();
  await s.menu(row, "Remove Worktree");
  await expect(editor.dialog).toContainText(/1 unsent review comment.*coupon.ts:1 Name the unit/s);
  await editor.screenshot("remove-worktree");
  await editor.dialog.getByRole("button", { name: "Commit and Remove" }).click();
  await expect(editor.page.locator(".view-line", { hasText: "Name the unit." })).toBeVisible();
  await expect(editor.page.getByRole("button", { name: "Send 1 review comment" })).toHaveCount(0);
  await expect(filesLeft).toHaveCount(0);
  await editor.screenshot("rescued-comments");
  await editor.command("View: Revert and Close Editor");

  await s.menu(editor.row(/^Coupon, .*worktree removed/), "Review Changes");
  const refusal = editor.toasts.filter({ hasText: /on the branch own-files. Restore the/ });
  await refusal.getByRole("button", { name: "Restore" }).click();
  await expect(row).toBeVisible();
  writeFiles(directory, { "node_modules/x/x.js": "", ".gitignore": "node_modules\n" });
  await s.create("Second look", undefined, { location: { directory } });
  await expect(editor.row(/^Second look,.*shares a worktree with “Coupon”/)).toBeVisible();
  await s.menu(editor.row(/^Coupon, /), "Discard Worktree");
  await expect(editor.dialog).toContainText("It also has the work of “Second look”.");
  await expect(editor.dialog).toContainText(
    /branch own-files are deleted.*not kept: node_modules/s,
  );
  await editor.screenshot("discard-worktree");
  await editor.dialog.getByRole("button", { name: "Discard" }).click();
  await expect(editor.row(/^Coupon, .*discarded/)).toBeVisible();
  const discarded = editor.toasts.filter({ hasText: /discarded/i });
  await expect(discarded.getByRole("button", { name: "Restore" })).toBeVisible();
  await editor.screenshot("discard-notice");
  await s.open("Coupon");
  await s.prompt.fill("Go on");
  await s.prompt.press("Enter");
  await expect(s.panel.getByText("Restore the worktree to go on")).toBeVisible();
  await editor.screenshot("discarded-worktree");
  await s.menu(editor.row(/^Coupon, /), "Restore Worktree");
  await expect(editor.row(/^Coupon, .*done.*2 files/)).toBeVisible();
  await expect(s.panel.getByText("was discarded")).toHaveCount(0);
  await expect(s.prompt).toHaveValue("Go on");
  await editor.screenshot("restored-worktree");
});
