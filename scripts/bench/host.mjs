// What is measured inside the extension host.
import { setTimeout as sleep } from "node:timers/promises";
import { quantile, atMost, excess } from "./figures.mjs";
import { eventually } from "./stage.mjs";

export async function longestStall(stage, during) {
  await stage.inHost(({ require }) => {
    globalThis.benchDelay = require("node:perf_hooks").monitorEventLoopDelay({ resolution: 5 });
    globalThis.benchDelay.enable();
  });
  await during();
  return stage.inHost(() => (globalThis.benchDelay.disable(), globalThis.benchDelay.max / 1e6));
}

/** In megabytes, after a forced collection. */
export function heap(stage) {
  return stage.inHost(async ({ require }) => {
    require("node:v8").setFlagsFromString("--expose-gc");
    const collect = require("node:vm").runInNewContext("gc");
    for (let pass = 0; pass < 3; pass++) {
      collect();
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return process.memoryUsage().heapUsed / 2 ** 20;
  });
}

export async function activation(stage) {
  const samples = { "agency-opencode": [], empty: [] };
  for (let round = 0; round < 5; round++) {
    await stage.rest(0);
    await stage.reload();
    await stage.status.waitFor();
    await sleep(2000);
    await stage.driven();
    await stage.run("perfview.show");
    const read = ({ vscode }) => vscode.window.activeTextEditor?.document.getText();
    const table = await eventually(
      async () => /.*bench\.empty.*/s.exec((await stage.inHost(read)) ?? "")?.[0],
      "the timings",
    );
    for (const [name, all] of Object.entries(samples)) {
      // Load, call activate, finish activate.
      const times = new RegExp(`\\.${name} *\\| *\\w+ *\\| *(\\d+) *\\| *(\\d+) *\\| *(\\d+)`).exec(
        table,
      );
      all.push(times.slice(1).reduce((total, time) => total + Number(time), 0));
    }
  }
  const [ours, empty] = Object.values(samples).map((all) => quantile(all, 0.5));
  return [excess("Load and activate", ours, empty, 25)];
}

/** Longer than the reconcile interval, so that a poll would show. */
export async function idleness(stage) {
  await stage.rest(17_000);
  const calls = await stage.inHost(async () => {
    const { setTimeout: wait, setInterval: repeat, fetch: request } = globalThis;
    const found = [];
    const counted = (real) =>
      Object.assign((...args) => {
        if (new Error().stack.includes("agency-opencode")) found.push(real.name);
        return real(...args);
      }, real);
    Object.assign(globalThis, {
      setTimeout: counted(wait),
      setInterval: counted(repeat),
      fetch: counted(request),
    });
    await new Promise((resolve) => wait(resolve, 20_000));
    Object.assign(globalThis, { setTimeout: wait, setInterval: repeat, fetch: request });
    return found.length;
  });
  return [atMost("Requests and new timers in 20 s at rest", calls, 0, "")];
}
