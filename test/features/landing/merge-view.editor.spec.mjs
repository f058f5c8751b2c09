import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { createSandbox } from "../../../scripts/sandbox/sandbox.mjs";
import { expect, launch, test } from "../../support/editor/fixtures.mjs";

let box, editor;
test.afterEach(async () => {
  await editor?.close();
  await box.dispose();
});

test("a conflict stays open when the merge view removes its markers, and a staged one keeps them", async () => {
  box = await createSandbox();
  const folder = await box.repository("shop", { "viewed.txt": "500\n", "staged.txt": "500\n" });
  const directory = `${folder}.worktrees/clash`;
  const git = (cwd, ...args) => box.run("git", args, { cwd });
  const read = (name) => readFileSync(join(directory, name), "utf8");
  await git(folder, "worktree", "add", "-b", "agency/clash", directory);
  writeFiles(directory, { "viewed.txt": "0\n", "staged.txt": "0\n" });
  writeFiles(folder, { "viewed.txt": "1495\n", "staged.txt": "1495\n" });
  await git(folder, "commit", "--all", "--message", "Raise it");
  await box.startService();
  const { session } = await box.client();
  await session.create({ title: "Clash", agent: "build", location: { directory } });
  const settings = { "git.enabled": true, "git.openRepositoryInParentFolders": "always" };
  editor = await launch(box, { folder, settings });
  const { page } = editor;
  await editor.openSidebar();

  // The agent resolves nothing, and the user opens the merge view with the editor's own button.
  await editor.menu(editor.row(/^Clash,.*conflicts with main/), "Hand to the Agent");
  const unresolved = editor.row(/^Clash,.*done.*unresolved conflicts/);
  await editor.select(unresolved);
  await git(directory, "add", "staged.txt");
  await editor.openFile(join(directory, "viewed.txt"));
  await page.getByText("Resolve in Merge Editor").click();
  await expect.poll(() => read("viewed.txt")).toBe("500\n");
  await editor.menu(unresolved, "Land…");
  await expect(editor.quickTitle).toHaveText("Land “Clash” on main");
  await editor.quickInput.press("Enter");
  await expect(editor.toasts.filter({ hasText: "did not land" })).toContainText("viewed.txt");

  await editor.clearNotifications();
  await editor.menu(unresolved, "Resolve Conflicts in Editor");
  await expect(page.locator(".view-line", { hasText: "<<<<<<<" })).toBeVisible();
  expect(read("staged.txt")).toContain("<<<<<<<");

  writeFiles(directory, { "viewed.txt": "0\n1495\n", "staged.txt": "0\n" });
  await git(directory, "add", ".");
  const resolved = editor.toasts.filter({ hasText: "conflicts of “Clash” are resolved" });
  await expect(resolved).toBeVisible();
  await editor.screenshot("conflicts-resolved");
  await resolved.getByRole("button", { name: "Land…" }).click();
  await expect(editor.quickTitle).toHaveText("Land “Clash” on main");
});
