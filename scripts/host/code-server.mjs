// Runs the in-host suite in code-server.
import { startBrowser } from "../sandbox/browser.mjs";
import { startEditor } from "../sandbox/editor.mjs";
import { main, projectRoot } from "../tools/command.mjs";
import { prepareSuite, SUITE_LOADED } from "./prepare.mjs";

const TIME_LIMIT_MINUTES = 3;

await main(async () => {
  const { suite, box, folder } = await prepareSuite();
  // Newer versions ignore the payload without this option.
  const env = { VSCODE_OPTIONS: "enable-smoke-test-driver" };
  const { url } = await startEditor(box, { env, vsix: null });
  const remote = (path) => `vscode-remote://${new URL(url).host}${encodeURI(path)}`;
  const payload = JSON.stringify([
    ["extensionDevelopmentPath", remote(projectRoot)],
    ["extensionTestsPath", remote(suite)],
  ]);

  const { page, stop } = await startBrowser();
  const { promise: exitCode, resolve, reject } = Promise.withResolvers();
  let loaded = false;
  await page.exposeFunction("codeAutomationLog", (level, parts) => {
    loaded ||= parts.includes(SUITE_LOADED);
    if (loaded || level === "error") console.log(...parts);
  });
  await page.exposeFunction("codeAutomationExit", resolve);
  await page.goto(`${url}/?${new URLSearchParams({ folder, payload })}`);
  const late = new Error(`The in-host suite did not end within ${TIME_LIMIT_MINUTES} minutes.`);
  setTimeout(reject, TIME_LIMIT_MINUTES * 60_000, late).unref();

  if ((await exitCode) !== 0) throw new Error("The in-host suite failed.");
  await stop();
  await box.dispose();
});
