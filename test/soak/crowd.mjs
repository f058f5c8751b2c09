// Three windows on two folders launch more work than the cap allows, and some of that work would spend
// without end, while requests, streams, windows and the service fail. What must never happen is counted.
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../../scripts/sandbox/model.mjs";
import { Client } from "./client.mjs";
import { randomFrom } from "./random.mjs";
import { promptsOf, rootsAtWork } from "./truth.mjs";
import { until } from "./until.mjs";

/** A scripted step costs 0.10, so the fifth passes the limit. */
const settings = { maxRunning: 3, costLimit: 0.45 };
const STEPS_TO_LIMIT = 5;
/** A window may be cut off when the limit is passed, so this many slow steps more are not yet an error. */
const STEPS_OF_GRACE = 8;
const SLOW_STEP = 2000;
const ROUND = 20;
const JOBS = ["Work", "Spend", "Ask", "Work", "Delegate", "Hire a spender", "Work", "Work"];

export async function crowd(box, { seed, launches }) {
  const happened = {};
  const countEvent = (what) => (happened[what] = (happened[what] ?? 0) + 1);
  const found = { startedTwice: [], neverStarted: [], overCap: [], pastLimit: [] };
  const random = randomFrom(seed);
  const dataFolder = box.folder("editor-data");
  const [a, b] = ["a", "b"].map((name) => box.folder(name, { "a.txt": "one\n" }));
  const clients = [a, a, b].map(
    (folder, n) =>
      new Client(box, folder, randomFrom(seed * 10 + n), countEvent, { dataFolder, settings }),
  );
  const launched = [];
  const startedNow = new Set();
  /** By launch, how many steps the model has answered since the limit was passed. */
  const beyondLimit = new Map();
  let serviceUp = Promise.resolve();
  /** The model waits while a burst is launched, so that there is a queue on any machine. */
  let gate = Promise.resolve();
  function closeGate() {
    const { promise, resolve } = Promise.withResolvers();
    gate = promise;
    return resolve;
  }

  /** Resolves to `undefined` if the service was killed meanwhile. */
  const askService = (question) =>
    serviceUp
      .then(() => box.client())
      .then(question)
      .catch(() => undefined);

  /** Each time that the model is asked for a step, the service is asked who is at work. */
  const counted = (step) => async (request) => {
    const roots = (await askService(rootsAtWork))?.filter((id) => !startedNow.has(id)) ?? [];
    if (roots.length === settings.maxRunning) countEvent("step with every slot taken");
    if (roots.length > settings.maxRunning) found.overCap.push(roots.join());
    await gate.then(() => sleep(random.upTo(300)));
    return typeof step === "function" ? step(request) : step;
  };
  const script = (cue, ...steps) => box.model.script(cue, ...steps.map(counted));
  const read = { tools: [call.read("a.txt")] };
  const spending = (stepsToLimit) =>
    Array.from({ length: stepsToLimit + STEPS_OF_GRACE + 1 }, (_, index) => async ({ prompt }) => {
      if (index < stepsToLimit) return read;
      beyondLimit.set(/<\d+>/.exec(prompt)[0], index - stepsToLimit);
      await sleep(SLOW_STEP);
      // OpenCode asks for permission when one call is repeated.
      return { tools: [call.shell(`echo ${index}`)] };
    });
  const delegating = (job) => (request) => ({
    tools: [call.subagent("general", "Help", `${/<\d+>/.exec(request.prompt)[0]} ${job}`)],
  });
  script("Work", read, { text: "Done." });
  script("Ask", { tools: [call.question("Which?", ["This"])] }, { text: "Done." });
  script("Delegate", delegating("a child"), { text: "Done." });
  script("a child", { text: "Done." });
  script("Spend", ...spending(STEPS_TO_LIMIT));
  script("Hire a spender", delegating("a costly helper"));
  // The step that has hired it is charged only when that step ends.
  script("a costly helper", ...spending(STEPS_TO_LIMIT));

  await box.startService();
  await Promise.all(clients.map((client) => client.open()));
  const connected = (client) =>
    until(() => !client.life.over && client.window.store.health.state === "connected", 20);

  async function launch(client, job = JOBS[launched.length % JOBS.length]) {
    const entry = { text: `<${launched.length}> ${job}` };
    launched.push(entry);
    await connected(client);
    const { window, life } = client;
    const { status, sessionId } = await window.launch({ prompt: entry.text });
    countEvent(`launch: ${life.over ? "cut off by a crash" : status}`);
    Object.assign(entry, { sessionId, promised: status === "queued" && !life.over });
  }

  /** What the user does meanwhile. Questions are answered, and a start that failed is tried again. */
  async function tend(meddles) {
    const { window, life } = random.pick(clients);
    if (life.over || window.store.health.state !== "connected") return;
    const { launchQueue, summaries, sessionActions } = window;
    for (const request of summaries.list().flatMap(({ requests }) => requests)) {
      const answer = { kind: "answer", answer: { q0: "This" } };
      const allow = { kind: "allow", scope: "once" };
      await sessionActions.reply(request, request.kind === "question" ? answer : allow);
    }
    const entries = launchQueue.entries.read();
    for (const { sessionId, sending } of entries.filter(({ fault }) => fault)) {
      countEvent(`tried again: ${sending ? "unconfirmed" : "could not start"}`);
      await launchQueue.requeue(sessionId);
    }
    const { sessionId } = random.pick(entries) ?? {};
    if (!sessionId || !meddles) return;
    if (random.chance(0.2)) {
      launchQueue.move(sessionId, random.pick(["up", "down", "first"]));
      countEvent("moved");
    } else if (random.chance(0.03)) {
      startedNow.add(sessionId);
      countEvent(`start now: ${(await launchQueue.startNow(sessionId)).status}`);
    }
  }

  const upsets = {
    async "window crashed"(client) {
      client.close();
      await client.open();
    },
    async "every window crashed"() {
      for (const client of clients) client.close();
      await Promise.all(clients.map((client) => client.open()));
    },
    async "stream cut"({ proxy }) {
      proxy.cutEvents();
      await sleep(700);
      proxy.heal();
    },
    async "stream stalled"({ proxy }) {
      proxy.stallEvents();
      await sleep(2500);
      proxy.heal();
    },
    "service killed"() {
      process.kill(box.servicePid(), "SIGKILL");
      return (serviceUp = sleep(300).then(() => box.startService()));
    },
  };
  async function upset(name) {
    countEvent(name);
    await upsets[name](random.pick(clients));
  }

  const queued = () => clients.flatMap(({ window }) => window.launchQueue.entries.read()).length;
  let isOver = false;
  const user = (async () => {
    // A button fails if its entry has just started, or if its request is one of those that fail.
    for (; !isOver; await sleep(200)) await tend(clients[0].faulty).catch(() => undefined);
  })();
  for (let round = 0; launched.length < launches; round++) {
    const count = Math.min(ROUND, launches - launched.length);
    for (const client of clients) client.faulty = true;
    const openGate = closeGate();
    const burst = Array.from({ length: count }, (_, n) => launch(clients[n % clients.length]));
    if (round % 2) await sleep(random.upTo(1500)).then(() => upset("window crashed"));
    await Promise.all(burst);
    await upset("every window crashed");
    openGate();
    if (round % 2) await sleep(random.upTo(2000)).then(() => upset("service killed"));
    for (let turns = 0; queued() > 0 && turns < count; turns++) {
      await sleep(500 + random.upTo(1500));
      await upset(random.pick(["window crashed", "stream cut", "stream stalled"]));
    }
  }
  for (const client of clients) client.faulty = false;
  // Faults can spoil every costly launch of a short run.
  if (!launched.some(({ text, promised }) => promised && text.endsWith("Spend")))
    await launch(clients[0], "Spend");
  const allDone = () =>
    until(async () => queued() === 0 && (await askService(rootsAtWork))?.length === 0, 120);
  await allDone();

  // Faults can also keep a short run below the cap. Without them, every slot must be free again.
  const fullSteps = () => happened["step with every slot taken"] ?? 0;
  const [before, openGate] = [fullSteps(), closeGate()];
  for (let n = 0; n <= settings.maxRunning; n++) await launch(clients[n % clients.length], "Work");
  if (await until(() => fullSteps() > before, 90)) countEvent("every slot taken after the faults");
  openGate();
  await allDone();
  isOver = true;
  await user;

  const client = await box.client();
  const prompts = [];
  for (let cursor, more = true; more; more = Boolean(cursor)) {
    const page = await client.session.list(cursor ? { cursor } : { parentID: null, limit: 100 });
    for (const { id } of page.data) prompts.push(...(await promptsOf(client, id)));
    cursor = page.data.length > 0 && page.cursor.next;
  }
  for (const { text, promised } of launched) {
    const times = prompts.filter((prompt) => prompt === text).length;
    if (times > 1) found.startedTwice.push(text);
    if (times === 0 && promised) found.neverStarted.push(text);
    if (times > 0 && promised) countEvent("started from the queue");
    if (times > 0 && /spend/i.test(text)) countEvent("started to spend without end");
  }
  for (const [name, steps] of beyondLimit) {
    countEvent(`steps past the limit: ${steps}`);
    if (steps >= STEPS_OF_GRACE) found.pastLimit.push(name);
  }
  for (const each of clients) each.close();
  return { found, happened };
}
