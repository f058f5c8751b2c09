import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../sandbox/model.mjs";
import { atMost, excess, quantile } from "./figures.mjs";
import { heap, longestStall } from "./host.mjs";
import { eventually } from "./stage.mjs";

const WORDS = 100;
const PACE = 100;

/** Twenty sessions of three children stream. Gives when a raw reader got each word of the watched one. */
async function stream(stage, words) {
  const { box, folder: directory } = stage;
  const client = await box.client();
  const { promise: go, resolve: start } = Promise.withResolvers();
  let waiting = 0;
  const speak = (word) => async () => {
    waiting++;
    await go;
    const text = Array.from(
      { length: words },
      (_, n) => `${word}${n} ${n % 10 === 9 ? "\n\n" : ""}`,
    ).join("");
    return { text, pace: PACE };
  };
  const children = (first) =>
    [first, "a quiet child", "a quiet child"].map((it) => call.subagent("general", "Stream", it));
  box.model.script("a quiet child", speak("word"));
  box.model.script("the watched child", speak("MARK-"));
  box.model.script("Fan out", { tools: children("a quiet child") });
  box.model.script("Fan out, watched", { tools: children("the watched child") });

  const roots = [];
  for (let n = 0; n < 20; n++) {
    const { id } = await client.session.create({
      agent: "orchestrator",
      title: `Load ${n}`,
      location: { directory },
    });
    await client.session.prompt({ sessionID: id, text: n === 0 ? "Fan out, watched" : "Fan out" });
    roots.push(id);
  }
  await eventually(() => waiting === 60, "sixty children");
  for (const { id } of (await client.session.list({ parentID: roots[0] })).data) {
    const { data } = await client.message.list({ sessionID: id });
    if (JSON.stringify(data).includes("the watched child"))
      await stage.run("agency.openSession", { sessionId: id });
  }
  await sleep(8000);

  const arrivals = new Map();
  const abort = new AbortController();
  const reading = (async () => {
    for await (const { type, data } of client.event.subscribe({ signal: abort.signal })) {
      if (type === "server.connected") start();
      for (const [mark] of data?.delta?.matchAll(/MARK-\d+/g) ?? []) arrivals.set(mark, Date.now());
    }
  })();
  const stall = await longestStall(stage, () => sleep(words * PACE * 0.9));
  const used = await heap(stage);
  const measured = new Map([...arrivals].slice(0, words * 0.8));
  await eventually(
    async () => (await sleep(500), Object.keys(await client.session.active()).length === 0),
    "rest",
  );
  abort.abort();
  await reading;
  for (const sessionID of roots) await client.session.remove({ sessionID });
  return { arrivals: measured, stall, used };
}

export async function load(stage) {
  async function measure(words) {
    await stage.rest();
    const { arrivals, ...rest } = await stream(stage, words);
    const delays = [...arrivals].map(([mark, at]) => (stage.sightings.get(mark) ?? Infinity) - at);
    return { ...rest, p95: quantile(delays, 0.95) };
  }
  await stage.openSidebar();
  // OpenCode and the editor both compile their streaming code during the first load.
  await measure(WORDS * 2);
  const { p95, stall, used } = await measure(WORDS);
  const longer = await measure(WORDS * 10);
  await stage.run("workbench.action.closeSidebar");
  const alone = await measure(WORDS);
  return [
    atMost("Event to pixels under load, p95 behind a raw reader", p95, 100, "ms"),
    atMost("The same, with the side bar closed", alone.p95, 100, "ms"),
    atMost("Longest host stall under that load", stall, 50, "ms"),
    excess("Heap under that load", used, stage.emptyHeap, 30, "MB"),
    excess("Heap after ten times the events", longer.used, used, 3, "MB"),
  ];
}
