// The least that opening a panel and switching its session can cost, with none of our code running.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { projectRoot } from "../tools/command.mjs";
import { pageAliases } from "../tools/page-aliases.mjs";
import { medians, ratio } from "./figures.mjs";
import { importSession, openEmpty, untilTyped } from "./panel.mjs";

const built = (ending) => readFileSync(join(projectRoot, `dist/webview/main.${ending}`), "utf8");

/** The styles of our page, and the HTML that it has made of a session. */
async function copyOfPage(stage, command, sessionId) {
  await importSession(stage, sessionId, 20);
  await stage.rest();
  await stage.run(command, { sessionId });
  await stage.seen("MARK-last");
  const body = await stage.panel().locator("body").innerHTML();
  await stage.run("workbench.action.closeAuxiliaryBar");
  return { style: `<style>${built("css")}</style>`, body };
}

async function bareChat(style) {
  const { outputFiles } = await build({
    absWorkingDir: projectRoot,
    entryPoints: ["scripts/bench/bare-chat.mjs"],
    alias: pageAliases,
    bundle: true,
    minify: true,
    write: false,
  });
  const script = outputFiles[0].text.replaceAll("<!--", "\\x3C!--");
  return `<!doctype html>${style}<script type="module">${script}</script>`;
}

/**
 * Runs in the host. Reads a session, and sends the open webview its texts, or else `html`. With `page`
 * it first opens a webview with that. `mark` takes the place of the session's own.
 */
async function readAndShow({ vscode }, { sessionID, page, html, mark = "MARK-last" }) {
  const began = Date.now();
  if (page) {
    const options = { enableScripts: true };
    globalThis.benchPanel = vscode.window.createWebviewPanel("empty", "Bare", -1, options);
    globalThis.benchPanel.webview.html = page;
  }
  const { data } = await globalThis.benchClient.message.list({ sessionID });
  const marked = (text) => text.replace("MARK-last", mark);
  const texts = data.toReversed().map((it) => marked(it.text ?? it.content[0].text));
  void globalThis.benchPanel.webview.postMessage(html ? marked(html) : texts);
  return { began };
}

export async function panelFloors(stage) {
  const sessionID = "ses_floorTab";
  const { style, body } = await copyOfPage(stage, "agency.openSession", sessionID);
  const unrun = `${style}<script type="text/plain">${built("js")}</script>`;
  const page = await bareChat(style);
  const { showing, drawing, empty } = await medians(7, {
    showing: untilTyped(stage, () => openEmpty(stage, unrun + body)),
    drawing: untilTyped(stage, () => stage.inHost(readAndShow, { sessionID, page })),
    empty: untilTyped(stage, () => openEmpty(stage)),
  });
  return [
    ratio("Floor: a panel with our script unrun, and ready-made HTML", showing, empty, 1.5),
    ratio("Floor: a panel in which only our libraries draw the session", drawing, empty, 1.5),
  ];
}

export async function switchFloors(stage) {
  const sessionID = "ses_floorDocked";
  const { style, body } = await copyOfPage(stage, "agency.openInSideBar", sessionID);
  const replace = "<script>onmessage = ({ data }) => (document.body.innerHTML = data)</script>";
  const page = await bareChat(style);
  const switching = (open, html) => async () => {
    await stage.rest();
    await open();
    await sleep(1200);
    // The first switches of a page are slower, and most are not among those.
    let took;
    for (const mark of ["MARK-first", "MARK-second", "MARK-third"]) {
      const { began } = await stage.inHost(readAndShow, { sessionID, html, mark });
      took = (await stage.seen(mark)) - began;
      await sleep(300);
    }
    return took;
  };
  const { empty, showing, drawing } = await medians(7, {
    async empty() {
      await stage.rest();
      const { began } = await openEmpty(stage);
      return (await stage.seen("MARK-last")) - began;
    },
    showing: switching(() => openEmpty(stage, style + replace + body), body),
    drawing: switching(() => stage.inHost(readAndShow, { sessionID, page })),
  });
  return [
    ratio("Floor: read 20 messages, and put ready-made HTML in an open page", showing, empty, 0.3),
    ratio("Floor: read them, and have only our libraries draw them", drawing, empty, 0.3),
  ];
}
