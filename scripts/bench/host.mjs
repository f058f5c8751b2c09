// What is measured inside the extension host.
import { setTimeout as sleep } from "node:timers/promises";
import { quantile, atMost, excess } from "./figures.mjs";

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
      await new Promise((resolve) => setTimeout(resolve, 50));
      collect();
    }
    return process.memoryUsage().heapUsed / 2 ** 20;
  });
}

/** Activates the empty extension and then ours, in a host that has gone quiet. */
export async function activate(stage) {
  const timed = (name) =>
    stage.inHost(async ({ vscode }, id) => {
      const began = performance.now();
      await vscode.extensions.getExtension(id).activate();
      return performance.now() - began;
    }, name);
  await sleep(4000);
  const empty = await timed("bench.empty");
  const emptyHeap = (stage.emptyHeap = await heap(stage));
  const ours = await timed("agency-opencode.agency-opencode");
  await sleep(1500);
  return { empty, ours, emptyHeap, heap: await heap(stage) };
}

export async function activation(stage) {
  const samples = [];
  for (let round = 0; round < 5; round++) {
    await stage.reload();
    await stage.driven();
    samples.push(await activate(stage));
  }
  const median = (key) =>
    quantile(
      samples.map((sample) => sample[key]),
      0.5,
    );
  return [
    excess("Load and activate", median("ours"), median("empty"), 25),
    excess("Heap at rest", median("heap"), median("emptyHeap"), 3, "MB"),
  ];
}

/** Longer than the reconcile interval, so that a poll would show. */
export async function idleness(stage) {
  await stage.rest(17_000);
  const calls = await stage.inHost(async () => {
    const { setTimeout: wait, setInterval: repeat, fetch: request } = globalThis;
    const found = [];
    const counted = (real) =>
      Object.assign((...args) => {
        if (new Error().stack.includes("extensions/agency/")) found.push(real.name);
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
