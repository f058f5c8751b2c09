import { join } from "node:path";
import * as esbuild from "esbuild";
import { ESLint } from "eslint";
import ts from "typescript-eslint";
import { expect, test } from "vitest";
import { importRules } from "../../scripts/import-rules.mjs";
import { projectRoot } from "../../scripts/tools/command.mjs";

const eslint = new ESLint({
  cwd: projectRoot,
  overrideConfigFile: true,
  overrideConfig: [{ languageOptions: { parser: ts.parser } }, ...importRules],
});

test.each([
  ["base/json.ts", "../sessions/result", /one way/],
  ["sessions/result.ts", "../features/launch/journal-name", /one way/],
  ["shell/tree-row.ts", "../features/review", /one way/],
  ["features/launch/journal-name.ts", "../worktrees/worktrees", /through its index/],
  ["features/worktrees/journal-name.ts", "../launch", /may not use launch/],
  ["features/launch/journal-name.ts", "vscode", /talk to the editor/],
  ["features/launch/journal-name.ts", "../../shell/tree-row", /needs the editor/],
  ["features/launch/vscode/progress.ts", "@opencode/client", /Backend interface/],
  ["shell/webview/controls.tsx", "node:fs", /runs in the page/],
  ["base/problem.ts", "./storage/journal", /cycle/],
])("ESLint refuses that %s imports %s", async (file, imported, reason) => {
  const filePath = join(projectRoot, "src", file);
  const [{ messages }] = await eslint.lintText(`export * from "${imported}";`, { filePath });
  expect(messages.map(({ message }) => message).join()).toMatch(reason);
});

/** The source files that are imported statically from extension.ts, with their sizes. */
async function runAtActivation() {
  const { metafile } = await esbuild.build({
    absWorkingDir: projectRoot,
    entryPoints: ["src/extension.ts"],
    bundle: true,
    platform: "node",
    packages: "external",
    metafile: true,
    write: false,
  });
  const reached = new Set(["src/extension.ts"]);
  for (const file of reached)
    for (const { path, kind } of metafile.inputs[file]?.imports ?? [])
      if (kind === "import-statement") reached.add(path);
  return new Map([...reached].map((path) => [path, metafile.inputs[path]?.bytes]));
}

test("activation loads neither the webview host nor the schemas of its messages", async () => {
  const paths = [...(await runAtActivation()).keys()];
  expect(paths.filter((path) => /shell\/(panels|webview)\//.test(path)).sort()).toEqual(
    [
      "chat-view",
      "docked-chat",
      "open-panels",
      "panels",
      "session-tab",
      "subject",
      "tab-names",
      "tab-places",
    ].map((name) => `src/shell/panels/${name}.ts`),
  );
});

test("activation loads neither the code that makes a worktree nor the diff library", async () => {
  const paths = [...(await runAtActivation()).keys()];
  expect(paths).toContain("src/platform/git/worktrees.ts");
  expect(paths.filter((path) => /^diff$|git\/(add-worktree|furnish)/.test(path))).toEqual([]);
});

test("activation runs nothing of a feature but its register.ts and the few lines that it needs", async () => {
  const sizes = await runAtActivation();
  const ofFeatures = [...sizes.keys()].filter((path) => path.startsWith("src/features/"));
  const others = ofFeatures.filter((path) => !path.endsWith("/vscode/register.ts"));
  expect(others.filter((path) => sizes.get(path) > 500)).toEqual([]);
  expect(ofFeatures).toContain("src/features/review/vscode/register.ts");
});
