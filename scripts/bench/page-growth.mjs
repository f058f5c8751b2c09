// What one word, one tool call and one key cost while a panel is open, at a usual size and at ten times that.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../sandbox/model.mjs";
import { growth, quantile } from "./figures.mjs";
import { hostTime, importSession, storedPrompt, storedStep, untilHostRests } from "./panel.mjs";
import { eventually } from "./stage.mjs";

const promptBox = (stage) => stage.panel().getByRole("textbox", { name: "Prompt" });

async function openNew(stage) {
  const client = await stage.box.client();
  const location = { directory: stage.folder };
  const { id } = await client.session.create({ agent: "build", title: "Growth", location });
  await stage.rest(0);
  await stage.run("agency.openSession", { sessionId: id });
  await promptBox(stage).waitFor();
  return { client, sessionID: id };
}

/** Counts the messages that the page gets from now on. Resolves to a function that reads the counts. */
async function countMessages(stage) {
  const body = stage.panel().locator("body");
  await body.evaluate(() => {
    const counts = (globalThis.benchCounts = { bytes: 0, redraws: 0 });
    globalThis.addEventListener("message", ({ data }) => {
      const text = JSON.stringify(data);
      // The news that the run has ended comes with the last word, or just after it.
      if (text.includes("lastword"))
        globalThis.benchSaw("the last word", (counts.ended = Date.now()));
      if (!counts.ended) counts.bytes += text.length;
      if (data.events?.some(({ event }) => event?.type === "chat.rows")) counts.redraws++;
    });
  });
  return () => body.evaluate(() => globalThis.benchCounts);
}

const shapes = {
  "a reply": {
    line: (n) =>
      n % 4 === 3
        ? `- The first point of ${n}\n- The second, with a [link](https://example.com)\n\n`
        : `Paragraph ${n} has **bold** words, \`code\` and a path, src/cart.ts, and goes on for a while as prose does, until it has filled a line or two.\n\n`,
  },
  "one code block": {
    start: "```ts\n",
    line: (n) =>
      `function total${n}(items: Item[]): number {\n  return sum(items, "price"); // ${n}\n}\n`,
  },
  "one list": { line: (n) => `- Item ${n} has **bold** words, \`code\` and some more prose\n` },
};

/** The page's processor time for each redraw, and its bytes for each word, in a reply of that many characters. */
async function streamInto(stage, meter, { start = "", line }, size) {
  let [text, n] = [start, 0];
  // The words that are measured stay under the size at which a reply loses its middle.
  while (text.length < size - 2000) text += line(n++);
  const more = Array.from({ length: 20 }, () => line(n++))
    .join("")
    .split(" ", 80);
  const { promise: midway, resolve: goOn } = Promise.withResolvers();
  // The model sends a word at a time and waits halfway. With tabs for spaces, the bulk is one word.
  const halfway = 38;
  more.splice(halfway, 0, "halfway");
  text = `${text.replaceAll(" ", "\t")}${more.join(" ")} lastword `;
  stage.box.model.script("Stream", { text, pace: 50, midway });
  const { client, sessionID } = await openNew(stage);
  await client.session.prompt({ sessionID, text: "Stream" });
  // The first half of the words warms up. What the bulk set off, such as colouring, must be over too.
  await stage.panel().locator(".markdown", { hasText: "halfway" }).waitFor();
  await eventually(async () => {
    const before = await meter();
    await sleep(500);
    return (await meter()) - before < 250;
  }, "the page to settle");
  const counts = await countMessages(stage);
  const before = await meter();
  goOn();
  await stage.seen("the last word");
  const time = (await meter()) - before;
  const { bytes, redraws } = await counts();
  await client.session.remove({ sessionID });
  return { time: time / redraws, bytes: bytes / (more.length - halfway) };
}

export async function streamedReply(stage) {
  const browser = await stage.page.context().newCDPSession(stage.page);
  await browser.send("Performance.enable", { timeDomain: "threadTicks" });
  const meter = async () => {
    const { metrics } = await browser.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration").value * 1000;
  };
  const rows = [];
  for (const [name, shape] of Object.entries(shapes)) {
    const usual = await streamInto(stage, meter, shape, 10_000);
    const larger = await streamInto(stage, meter, shape, 100_000);
    const of = (key) => ({ usual: usual[key], larger: larger[key] });
    rows.push(growth(`One redraw of ${name}, 100 kB against 10: page CPU`, of("time"), "ms"));
    rows.push(growth("The same: bytes sent to the page for a word", of("bytes"), "B"));
  }
  await browser.detach();
  return rows;
}

/** The cost of each of 20 more calls in a turn that has made `count`, all of them in the panel. */
async function callsAfter(stage, sessionID, count) {
  const calls = 20;
  const messageAt = (n) => (n ? storedStep(n, { reply: false, output: "ok" }) : storedPrompt(n));
  await importSession(stage, sessionID, count, undefined, messageAt);
  await stage.rest(0);
  await stage.run("agency.openSession", { sessionId: sessionID });
  // A search reads the whole history into the panel, as if that had been open from the start.
  await promptBox(stage).press("Control+f");
  await stage.panel().getByRole("textbox", { name: "Find" }).fill("Prompt 0");
  await stage.panel().getByText("1 of 1").waitFor();
  await stage.page.keyboard.press("Escape");
  await untilHostRests(stage);

  const counts = await countMessages(stage);
  const { promise: done, resolve: finish } = Promise.withResolvers();
  const times = [];
  // OpenCode takes longer over a long history. The pause gives the panel as many updates at both sizes.
  const step = (n) => async () => {
    await sleep(100);
    times.push(await hostTime(stage));
    if (n < calls) return { tools: [call.read("a.txt")] };
    finish(await counts());
    return { text: "Done." };
  };
  stage.box.model.script("Go on", ...Array.from({ length: calls + 1 }, (_, n) => step(n)));
  const client = await stage.box.client();
  await client.session.prompt({ sessionID, text: "Go on" });
  const { bytes } = await done;
  await client.session.remove({ sessionID });
  const each = times.slice(1).map((time, n) => time - times[n]);
  return { time: quantile(each, 0.5), bytes: bytes / calls };
}

export async function longTurn(stage) {
  await callsAfter(stage, "ses_turnWarm", 300);
  const usual = await callsAfter(stage, "ses_turnUsual", 300);
  const larger = await callsAfter(stage, "ses_turnLarger", 3000);
  const of = (key) => ({ usual: usual[key], larger: larger[key] });
  return [
    growth("Call 3,000 of a turn against call 300: host CPU", of("time"), "ms"),
    growth("The same: bytes sent to the page", of("bytes"), "B"),
  ];
}

/** Counts all that the extension host writes, to files and to the editor. Only Linux tells that. */
export async function keystroke(stage) {
  if (!existsSync("/proc/self/io")) return [];
  const written = () =>
    stage.inHost(({ require }) =>
      Number(/wchar: (\d+)/.exec(require("node:fs").readFileSync("/proc/self/io", "utf8"))[1]),
    );
  async function perKey() {
    await openNew(stage);
    await untilHostRests(stage);
    const keys = "twenty keys are here";
    const before = await written();
    await promptBox(stage).pressSequentially(keys, { delay: 50 });
    await untilHostRests(stage);
    return ((await written()) - before) / keys.length;
  }
  // The first panel of a window writes more than its keys.
  await perKey();
  const usual = await perKey();
  for (let n = 0; n < 20; n++) {
    await promptBox(stage).fill(`${n} ${"long prompt ".repeat(4000)}`);
    await promptBox(stage).press("Enter");
    await eventually(async () => (await promptBox(stage).inputValue()) === "", "the send");
  }
  const larger = await perKey();
  return [growth("One key, after 20 prompts of 48 kB against none", { usual, larger }, "B")];
}
