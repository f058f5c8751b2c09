import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startBrowser } from "../../../scripts/sandbox/browser.mjs";
import { startEditor } from "../../../scripts/sandbox/editor.mjs";
import { patience } from "./expect.mjs";
import { openWorkbench } from "./workbench.mjs";

export { test } from "@playwright/test";
export { expect, patience } from "./expect.mjs";

const SETTINGS = {
  "workbench.colorTheme": "Dark Modern",
  "workbench.reduceMotion": "on",
  // None of these is under test, and on two cores they slow everything that is.
  "git.enabled": false,
  "typescript.tsserver.useSyntaxServer": "always",
  "comments.openView": "never",
  "files.associations": { "*.ts": "plaintext" },
  "breadcrumbs.enabled": false,
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "remote.autoForwardPortsSource": "output",
  // The DOM renderer is the one whose text a test can read.
  "terminal.integrated.gpuAcceleration": "off",
};

/**
 * The editor's own extensions that a test needs. It reads the other eighty at each load of a window, and starts
 * some. A test that names its `editor`, as those of `release` do, gets them all.
 */
const BUILT_INS = [
  ...["theme-defaults", "theme-seti", "media-preview", "git", "git-base"],
  ...["json", "json-language-features", "markdown-basics", "markdown-language-features"],
];

/** With no graphics card, a spinning icon keeps the browser busy for as long as it spins. */
function spinOnce() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("*, ::before, ::after { animation-iteration-count: 1 !important }");
  document.adoptedStyleSheets = [sheet];
}

/** Opens the packaged extension in a real editor, on `folder`, on several `folders`, or on none. */
export async function launch(box, { folder, folders, settings, prepare, ...options } = {}) {
  const builtIns = box.thrifty && !options.editor ? BUILT_INS : undefined;
  const editor = await startEditor(box, {
    builtIns,
    ...options,
    settings: { ...SETTINGS, ...settings },
  });
  const browser = await startBrowser();
  browser.page.context().setDefaultTimeout(patience);
  if (box.thrifty) await browser.page.context().addInitScript(spinOnce);
  await prepare?.(browser.page);
  const query = new URLSearchParams(windowQuery(box, folder, folders));
  const url = `${editor.url}/?${query}`;
  const workbench = await openWorkbench(browser.page, url);
  async function host() {
    const listing = await box.run("ps", ["-A", "-ww", "-o", "pid=,ppid=,pgid=,args="]);
    const line = new RegExp(`(\\d+) +(\\d+) +${editor.pid} .*type=extensionHost`);
    const [, pid, parent] = line.exec(listing).map(Number);
    return { pid, parent };
  }
  return {
    ...workbench,
    configure: editor.configure,
    /** A second window on the same folder, with an extension host of its own. */
    openWindow: async () => openWorkbench(await browser.page.context().newPage(), url),
    hostPid: async () => (await host()).pid,
    /** The host's parent reads and writes the editor's files. */
    async withFilesStalled(act) {
      const { parent } = await host();
      process.kill(parent, "SIGSTOP");
      await act().finally(() => process.kill(parent, "SIGCONT"));
    },
    async close() {
      await browser.stop();
      await editor.stop();
    },
  };
}

function windowQuery(box, folder, folders) {
  if (folder) return { folder };
  if (!folders) return { ew: "true" };
  const workspace = join(box.home, "test.code-workspace");
  writeFileSync(workspace, JSON.stringify({ folders: folders.map((path) => ({ path })) }));
  return { workspace };
}
