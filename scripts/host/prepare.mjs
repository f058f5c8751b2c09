import { join } from "node:path";
import { build } from "esbuild";
import { createSandbox } from "../sandbox/sandbox.mjs";
import { projectRoot } from "../tools/command.mjs";
import { buildExtension } from "../tools/vsix.mjs";

/** The line that parts the editor's start-up log from the suite's own output. */
export const SUITE_LOADED = "Running the in-host suite";

/** Builds the extension and the in-host suite, and makes the sandbox and the folder they run in. */
export async function prepareSuite() {
  buildExtension();
  // The suite shares the extension's instance of the API only if it lies in the extension's folder.
  const suite = join(projectRoot, ".cache/host/suite.cjs");
  await build({
    entryPoints: [join(projectRoot, "test/host/suite.mjs")],
    outfile: suite,
    bundle: true,
    platform: "node",
    format: "cjs",
    external: ["vscode"],
    footer: { js: `console.log(${JSON.stringify(SUITE_LOADED)});` },
  });
  const box = await createSandbox();
  return { suite, box, folder: box.folder("project", { "README.md": "# Project\n" }) };
}
