import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { addTasks } from "../../test/support/workbase.mjs";
import { createWorkbase } from "../sandbox/workbase.mjs";
import { atMost, growth, medians, ratio } from "./figures.mjs";
import { longestStall } from "./host.mjs";
import { hostTime, untilHostRests } from "./panel.mjs";
import { rawCalls } from "./raw-calls.mjs";
import { eventually } from "./stage.mjs";

/** Takes a good four seconds to type. */
const ADDITION = "Keep the banner to one line.";

async function admitted(stage, argument) {
  const { took, result } = await stage.run("agency.startWork", argument);
  if (result.status !== "admitted") throw new Error(`The launch was ${JSON.stringify(result)}.`);
  return took;
}

export async function atRest(stage, pause) {
  const client = await stage.box.client();
  await eventually(async () => Object.keys(await client.session.active()).length === 0, "rest");
  await stage.rest(pause);
}

export async function rawLaunch(stage) {
  await atRest(stage);
  const began = performance.now();
  await rawCalls(stage.box, stage.folder);
  return performance.now() - began;
}

export async function plainLaunch(stage) {
  const { ours, raw } = await medians(11, {
    async ours(round) {
      await atRest(stage);
      return admitted(stage, { prompt: `Launch ${round}` });
    },
    raw: () => rawLaunch(stage),
  });
  return [ratio("Plain folder: command to prompt admitted", ours, raw, 1.5)];
}

export async function agencyLaunch(stage) {
  const { box } = stage;
  const { root } = await createWorkbase(box);
  const directory = join(root, "tasks/fix-copy");
  await box.run("agency", ["work", "prepare", "tasks/fix-copy"], { cwd: root });
  async function openWorkbase() {
    await stage.openFolder(root);
    await stage.openSidebar();
    await stage.row(/^checkout, epic/).waitFor();
  }
  await openWorkbase();

  const reset = async (status) => {
    await box.run("agency", ["task", "status", "fix-copy", status], { cwd: root });
    await atRest(stage, 3500);
  };
  /** `begin` resolves to the time of the user's Enter. */
  async function untilAdmitted(status, begin) {
    await reset(status);
    const signal = AbortSignal.timeout(60_000);
    let began;
    for await (const { type } of (await box.client()).event.subscribe({ signal })) {
      if (type === "session.inbox.enqueued") break;
      if (type === "server.connected") began = await begin();
    }
    return Date.now() - began;
  }
  async function inTerminal(status) {
    const took = await untilAdmitted(status, () =>
      stage.inHost(async ({ vscode }, cwd) => {
        const terminal = vscode.window.createTerminal({ cwd });
        await terminal.processId;
        await new Promise((resolve) => setTimeout(resolve, 1000));
        terminal.sendText("agency work . --auto --agent opencode");
        return Date.now();
      }, directory),
    );
    await stage.run("workbench.action.terminal.killAll");
    return took;
  }
  const inPicker = (status) =>
    untilAdmitted(status, async () => {
      const { page } = stage;
      await stage.inHost(({ vscode }) => void vscode.commands.executeCommand("agency.startWork"));
      await page.locator(".quick-input-list .label-name", { hasText: /^fix-copy$/ }).click();
      await page.getByPlaceholder("Anything to add").pressSequentially(ADDITION, { delay: 150 });
      const began = Date.now();
      await page.keyboard.press("Enter");
      return began;
    });
  const client = await box.client();
  const ourSession = async () =>
    (await client.session.list({ directory })).data.find(({ metadata }) => metadata?.agency);
  /** With the plan in hand, an open task must still be marked, and its session needs Agency's identity and prompt. */
  const least = () =>
    untilAdmitted("open", async () => {
      const { identity } = (await ourSession()).metadata.agency;
      const began = Date.now();
      await box.run("agency", ["task", "status", "fix-copy", "working"], { cwd: root });
      await rawCalls(box, directory, identity);
      return began;
    });
  const times = await medians(3, {
    open: () => inPicker("open"),
    openBaseline: () => inTerminal("open"),
    working: () => inPicker("working"),
    workingBaseline: () => inTerminal("working"),
  });

  // A window on the workbase would read it again as soon as the task is marked, and slow the floor.
  await stage.openFolder(stage.folder);
  await sleep(3000);
  await stage.driven();
  const { floor } = await medians(3, { floor: least });
  await openWorkbase();

  const { id: sessionID } = await ourSession();
  async function withTasks(count) {
    const stall = await longestStall(stage, async () => {
      await addTasks(box, root, count);
      await stage.run("agency.refresh");
      await stage.row(/^bulk-001,/).waitFor({ state: "attached", timeout: 60_000 });
      await untilHostRests(stage);
    });
    const { time } = await medians(15, {
      async time(round) {
        const before = await hostTime(stage);
        await client.session.update({ sessionID, title: `Title ${round}` });
        await sleep(400);
        return (await hostTime(stage)) - before;
      },
    });
    return { stall, time };
  }
  await atRest(stage);
  const [few, many] = [await withTasks(50), await withTasks(500)];
  await stage.openFolder(stage.folder);
  await stage.driven();
  return [
    ratio(
      "Agency task, open: Enter in the picker to prompt admitted",
      times.open,
      times.openBaseline,
      0.5,
    ),
    ratio("Agency task, working: the same", times.working, times.workingBaseline, 0.35),
    ratio(
      "Floor, open: marking the task, and the raw calls with its identity and prompt",
      floor,
      times.openBaseline,
      0.5,
    ),
    atMost("Longest host stall while 500 tasks are read and drawn", many.stall, 100, "ms"),
    growth(
      "One change of a session in the Workbase view, 500 tasks against 50: host CPU",
      { usual: few.time, larger: many.time },
      "ms",
    ),
  ];
}
