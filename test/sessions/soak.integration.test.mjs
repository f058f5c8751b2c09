import { expect, test } from "vitest";
import { createSandbox } from "../../scripts/sandbox/sandbox.mjs";
import { crowd } from "../soak/crowd.mjs";
import { config, soak } from "../soak/scenario.mjs";

const seed = Number(process.env.SEED ?? 1);
const submissions = Number(process.env.SUBMISSIONS ?? 80);
const launches = Number(process.env.LAUNCHES ?? Math.ceil(submissions / 5));

/** The two parts mostly wait, so they run side by side, each on a service of its own. */
async function run(part, size, { onTestFinished }) {
  const box = await createSandbox({ config });
  onTestFinished(box.dispose);
  const { found, happened } = await part(box, { seed, ...size });
  const counts = Object.entries(found).map(([name, list]) => [name, list.length]);
  console.table(Object.fromEntries([...Object.entries(happened).sort(), ...counts]));
  return { found, happened };
}

test.concurrent(
  `${submissions} submissions under faults: none twice, as another agent, over a question or lost, and no work after Stop`,
  { timeout: 120_000 + submissions * 2000 },
  async (context) => {
    const { found, happened } = await run(soak, { submissions }, context);
    expect(found).toEqual({ twice: [], agent: [], pending: [], lost: [], differ: [], stopped: [] });
    // A run in which nothing was tried would also count nothing.
    expect(Object.keys(happened)).toEqual(
      expect.arrayContaining([
        "submission: admitted",
        "submission over a pending question",
        "service killed",
        "rest after a stop",
        "stop with a background command: done",
        "shell: failed",
        "patch: completed",
      ]),
    );
  },
);

test.concurrent(
  `${launches} launches under faults: none started twice, never started, over the cap or past its cost limit`,
  { timeout: 240_000 + launches * 10_000 },
  async (context) => {
    const { found, happened } = await run(crowd, { launches }, context);
    expect(found).toEqual({ startedTwice: [], neverStarted: [], overCap: [], pastLimit: [] });
    expect(Object.keys(happened)).toEqual(
      expect.arrayContaining([
        "started from the queue",
        "every slot taken after the faults",
        "started to spend without end",
      ]),
    );
  },
);
