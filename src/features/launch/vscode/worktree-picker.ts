import * as vscode from "vscode";
import { slugOf } from "../../../base/format";
import { whyNotBranch } from "../../../platform/git/starting-point";
import { newWorkKey } from "../../../sessions/drafts/drafts";
import type { SessionServices } from "../../../sessions/services";
import { noIcons, noLinks } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import type { WorktreeServices } from "../../worktrees";

type Services = Pick<SessionServices, "drafts" | "git"> & Pick<WorktreeServices, "worktrees">;

const shared = { title: "Worktree Options", ignoreFocusOut: true };

/** Edits what the draft of new work says about its worktree, until the user is done. */
export async function pickWorktreeOptions(services: Services, directory: string): Promise<void> {
  const { drafts, git, worktrees } = services;
  const key = newWorkKey({ directory });
  const { current = "the last commit", others } = await worktrees.bases(directory);
  drafts.add(key, { worktree: true, continue: false });
  for (;;) {
    const { text, base, branch, includeChanges } = drafts.get(key);
    const usualBranch = `agency/${slugOf(text) || "…"}`;
    const row = (label: string, value: string, edit?: () => unknown) => ({
      label,
      description: noIcons(value),
      edit,
    });
    const picked = await pickOne(
      [
        row("$(check) Done", "back to the prompt"),
        row("$(git-commit) Base…", base || current, async () =>
          drafts.add(key, { base: await pickBase(current, others) }),
        ),
        row("$(git-branch) Branch…", branch || usualBranch, async () => {
          const name = await vscode.window.showInputBox({
            ...shared,
            prompt: "The new branch's name. Leave it empty to name it after the prompt.",
            placeHolder: usualBranch,
            value: branch,
            async validateInput(typed) {
              const refusal = typed.trim() && (await whyNotBranch(git(directory), typed.trim()));
              return refusal && noLinks(refusal);
            },
          });
          drafts.add(key, { branch: name?.trim() });
        }),
        row("$(diff) Uncommitted changes", includeChanges ? "brought along" : "left out", () =>
          drafts.add(key, { includeChanges: !includeChanges }),
        ),
      ],
      shared,
    );
    if (!picked?.edit) return;
    await picked.edit();
  }
}

/** Resolves to an empty name for the default. */
async function pickBase(current: string, others: readonly string[]): Promise<string | undefined> {
  const picked = await pickOne<vscode.QuickPickItem & { base?: string }>(
    [
      { label: noIcons(current), description: "checked out", base: "" },
      ...others.map((base) => ({ label: noIcons(base), base })),
      { label: "A commit or tag…", alwaysShow: true },
    ],
    { ...shared, placeHolder: "What should the worktree start from?" },
  );
  if (!picked || picked.base !== undefined) return picked?.base;
  const prompt = "The commit or tag to start from";
  return (await vscode.window.showInputBox({ ...shared, prompt }))?.trim();
}
