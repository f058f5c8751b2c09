// For the goals that are missed: the least that the job can cost, measured with none of our code.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, constants } from "node:zlib";
import { projectRoot } from "../tools/command.mjs";
import { atMost, excess, medians, ratio } from "./figures.mjs";
import { activate, connectHost } from "./host.mjs";
import { atRest, rawLaunch } from "./launch.mjs";
import { panelFloors, switchFloors } from "./page-floors.mjs";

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

/** A VSIX compresses each file by itself, with a weaker method. */
function packageSize() {
  const cwd = join(projectRoot, "dist");
  const code = globSync("**/*.{js,css}", { cwd }).map((path) => readFileSync(join(cwd, path)));
  const params = { [constants.BROTLI_PARAM_LGWIN]: constants.BROTLI_MAX_WINDOW_BITS };
  const { length } = brotliCompressSync(Buffer.concat(code), { params });
  return atMost("Floor: the VSIX's code alone, as one Brotli stream", length / 1000, 500, "kB");
}

export async function floors(stage) {
  const first = await activation(stage);
  await connectHost(stage);
  return [
    ...first,
    await plainLaunch(stage),
    ...(await panelFloors(stage)),
    ...(await switchFloors(stage)),
    packageSize(),
  ];
}
