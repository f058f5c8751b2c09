// For the goals that are missed: the least that the job can cost, measured with none of our code.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectRoot } from "../tools/command.mjs";
import { excess, medians, ratio } from "./figures.mjs";
import { activate, connectHost } from "./host.mjs";
import { atRest, rawLaunch } from "./launch.mjs";
import { importSession, openEmpty, untilTyped } from "./panel.mjs";

async function activation(stage) {
  const timed = (id) =>
    stage.inHost(async ({ vscode }, id) => {
      const began = performance.now();
      await vscode.extensions.getExtension(id).activate();
      return performance.now() - began;
    }, id);
  const { empty, bare, compiled } = await medians(3, {
    async empty() {
      await stage.reload();
      await stage.driven();
      await sleep(3000);
      return timed("bench.empty");
    },
    bare: () => timed("bench.bare"),
    compiled: () =>
      stage.inHost(
        ({ require }, path) => {
          const began = performance.now();
          require("node:vm").compileFunction(require("node:fs").readFileSync(path, "utf8"));
          return performance.now() - began;
        },
        join(projectRoot, "dist/extension.js"),
      ),
  });
  await activate(stage);
  return [
    excess("Floor: an extension that only registers as much as ours", bare, empty, 15),
    excess("The same, and compiling our file without running it", bare + compiled, empty, 15),
  ];
}

async function plainLaunch(stage) {
  async function checkedLaunch(_, { location, variables }) {
    const { agent, model, session } = globalThis.benchClient;
    const began = performance.now();
    await agent.list({ location });
    await Promise.all([model.list({ location }), model.default({ location })]);
    const { id: sessionID } = await session.create({ agent: "orchestrator", location });
    await session.environment({ sessionID, variables });
    await session.prompt({ sessionID, text: "Checked" });
    return performance.now() - began;
  }
  const argument = { location: { directory: stage.folder }, variables: stage.box.env };
  const { checked, raw } = await medians(7, {
    checked: () => atRest(stage).then(() => stage.inHost(checkedLaunch, argument)),
    raw: () => rawLaunch(stage),
  });
  return ratio("Floor: the raw calls from the host, with agent and model read", checked, raw, 1.5);
}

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

async function panel(stage) {
  const { style, body } = await copyOfPage(stage, "agency.openSession", "ses_floorTab");
  const unrun = `${style}<script type="text/plain">${built("js")}</script>`;
  const { carrying, showing, empty } = await medians(7, {
    carrying: untilTyped(stage, () => openEmpty(stage, unrun)),
    showing: untilTyped(stage, () => openEmpty(stage, unrun + body)),
    empty: untilTyped(stage, () => openEmpty(stage)),
  });
  return [
    ratio("Floor: a webview that carries our script, and does not run it", carrying, empty, 1.5),
    ratio("The same, with the session as ready-made HTML", showing, empty, 1.5),
  ];
}

async function dockedSwitch(stage) {
  const sessionID = "ses_floorDocked";
  const { style, body } = await copyOfPage(stage, "agency.openInSideBar", sessionID);
  const replace = "<script>onmessage = ({ data }) => (document.body.innerHTML = data)</script>";
  const { empty, switched } = await medians(7, {
    async empty() {
      await stage.rest();
      const { began } = await openEmpty(stage);
      return (await stage.seen("MARK-last")) - began;
    },
    async switched() {
      await stage.rest();
      await openEmpty(stage, style + replace + body);
      await sleep(1200);
      const began = await stage.inHost(
        async (_, { sessionID, html }) => {
          const began = Date.now();
          await globalThis.benchClient.message.list({ sessionID });
          void globalThis.benchPanel.webview.postMessage(html);
          return began;
        },
        { sessionID, html: body.replace("MARK-last", "MARK-read") },
      );
      return (await stage.seen("MARK-read")) - began;
    },
  });
  const what = "Floor: read 20 messages, and put ready-made HTML in an open page";
  return ratio(what, switched, empty, 0.3);
}

export async function floors(stage) {
  const first = await activation(stage);
  await connectHost(stage);
  return [...first, await plainLaunch(stage), ...(await panel(stage)), await dockedSwitch(stage)];
}
