// Twenty sessions get prompts that answer, ask, delegate, patch and run commands, while requests,
// streams, windows and the service fail. What must never happen is counted.
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../../scripts/sandbox/model.mjs";
import { isLive } from "../../src/sessions/cards/card";
import { namedAgents, ranAs } from "../support/heard.mjs";
import { Client } from "./client.mjs";
import { randomFrom } from "./random.mjs";
import { pictureOfService, pictureOfWindow, promptsOf, requestsIn, workOf } from "./truth.mjs";
import { until } from "./until.mjs";

const SESSIONS = 20;
const AT_ONCE = 5;
const ROUND = 100;
/** Longer than a background command takes. */
const REST_AFTER_STOP = 4000;
const JOBS = [
  "Say it",
  "Say it",
  "Ask me",
  "Ask me",
  "Ask me",
  "Delegate",
  "Fail",
  "Patch",
  "Serve",
  "Serve",
];

/** Only a model with such an id is offered the patch tool. */
const gpt = {
  provider: { scripted: { models: { "gpt-5": { limit: { context: 200_000, output: 8000 } } } } },
};

export const config = namedAgents;

function scriptModel({ model }) {
  const delegate = (prompt) => call.subagent("careful", "Look", prompt);
  model.script("Ask me", { tools: [call.question("Which?", ["This"])] });
  model.script("Delegate", {
    tools: [delegate("a child that reads"), delegate("a child that asks")],
  });
  model.script("a child that reads", { tools: [call.read("a.txt")] });
  model.script("a child that asks", { tools: [call.shell("true")] });
  model.script("Fail", { tools: [call.shell("no-such-command"), call.shell("exit 3")] });
  model.script("Patch", ({ prompt }) => ({
    tools: [call.patch(`*** Add File: ${parseInt(prompt.slice(1))}.txt`, "+x")],
  }));
  model.script("Serve", { tools: [call.background("sleep 3")] });
  model.script("<shell id=", { tools: [call.shell("echo woken")] });
}

export async function soak(box, { seed, submissions }) {
  const happened = {};
  const countEvent = (what) => (happened[what] = (happened[what] ?? 0) + 1);
  const found = { twice: [], agent: [], pending: [], lost: [], differ: [], stopped: [] };
  const folder = box.folder("project", { "a.txt": "one\n", "opencode.json": JSON.stringify(gpt) });
  const [user, watcher] = [1, 2].map(
    (n) => new Client(box, folder, randomFrom(seed * 10 + n), countEvent),
  );
  const service = { kills: 0, up: Promise.resolve() };
  const sent = [];
  /** Stretches of time after a Stop, in which nobody prompted the session. */
  const rests = [];
  const unconfirmedReplies = new Set();

  scriptModel(box);
  await box.startService();
  await Promise.all([user.open(), watcher.open()]);
  const sessions = [];
  async function open(n) {
    const [agent, other] = n % 2 ? ["build", "orchestrator"] : ["orchestrator", "build"];
    const launch = { promptless: true, agent, model: "scripted/gpt-5", prompt: String(n) };
    const { sessionId: id } = await user.window.launch(launch);
    if (!id) throw new Error("A session could not be opened.");
    sessions.push({ id, agent, other, random: randomFrom(seed * 100 + n) });
    return sessions.at(-1);
  }
  for (let n = 0; n < SESSIONS; n++) await open(n);

  /** Resolves to `undefined` if the service was killed meanwhile. */
  async function askService(question) {
    await service.up;
    return question(await box.client()).catch(() => undefined);
  }

  async function answerSome({ id, random }) {
    for (const request of user.window.summaries.get(id)?.requests ?? []) {
      const answer = { kind: "answer", answer: { q0: "This" } };
      const reply = request.kind === "question" ? answer : { kind: "allow", scope: "once" };
      if (!random.chance(0.5)) continue;
      const { status } = await user.window.sessionActions.reply(request, reply);
      countEvent(`reply: ${status}`);
      if (status === "failed") unconfirmedReplies.add(request.id);
    }
  }

  /** As another client would, and only where no prompt of ours could still be on its way. */
  async function switchAgent({ id: sessionID, other, unconfirmedUntil = 0 }) {
    await askService(async ({ session }) => {
      const busy =
        (await session.inbox.list({ sessionID })).length > 0 ||
        sessionID in (await session.active());
      if (busy || Date.now() < unconfirmedUntil) return;
      await session.switchAgent({ sessionID, agent: other });
      countEvent("agent switched by another client");
    });
  }

  /** Stop moves the queued messages into the draft. If a crash cuts it off, the next window does. */
  function noteDraft(id) {
    const draft = user.storedDraft(id);
    for (const entry of sent) entry.kept ||= entry.id === id && draft.includes(entry.text);
  }

  async function submit(
    session,
    job = session.random.pick(JOBS),
    stops = job === "Serve" ? 0.7 : 0.05,
  ) {
    const { id, agent, random } = session;
    const text = `<${sent.length}> ${job}`;
    const entry = { id, agent, text };
    sent.push(entry);
    await answerSome(session);
    if (random.chance(0.2)) await switchAgent(session);
    await until(() => user.window.store.health.state === "connected", 5);
    const { kills } = service;
    const forms = () => askService((client) => client.session.form.list({ sessionID: id }));
    const [question] = (await forms()) ?? [];
    while (user.life.over) await sleep(50);
    const { window, life } = user;

    noteDraft(id);
    window.drafts.save(id, { text });
    const { status } = await window.outbox.sendDraft(id, random.pick(["steer", "queue"]));
    countEvent(`submission: ${life.over ? "cut off by a crash" : status}`);
    entry.kept = user.storedDraft(id) === text;
    // A question ends only by a kill or by this loop's reply, which a proxy can deliver seconds late.
    const answeredLate =
      unconfirmedReplies.has(question?.id) &&
      !(await forms())?.some(({ id }) => id === question.id);
    if (answeredLate) countEvent(`submission crossed by a late reply: ${status}`);
    entry.overQuestion = question && !answeredLate && kills === service.kills;
    if (status !== "blocked" && status !== "admitted") session.unconfirmedUntil = Date.now() + 8000;
    if (random.chance(stops)) await stop(session, job === "Serve");
  }

  async function stop(session, expectsShell) {
    const { id } = session;
    const hasShell = () => user.window.summaries.get(id)?.shells.length > 0;
    if (expectsShell) await until(hasShell, user.faulty ? 1 : 20);
    const { window, life } = user;
    const hadShell = hasShell();
    const { kills } = service;
    const { status } = await window.sessionActions.stop(id);
    const from = Date.now();
    countEvent(
      `stop${hadShell ? " with a background command" : ""}: ${life.over ? "cut off by a crash" : status}`,
    );
    noteDraft(id);
    if (status !== "done") session.unconfirmedUntil = from + 8000;
    if (status !== "done" || life.over) return;
    await sleep(REST_AFTER_STOP);
    // A prompt that was delayed may arrive after the Stop, and starts work rightly.
    if (kills === service.kills && from > (session.unconfirmedUntil ?? 0))
      rests.push({ id, from, to: Date.now() });
  }

  const upsets = {
    async "stream cut"(client) {
      client.proxy.cutEvents();
      await sleep(700);
      client.proxy.heal();
    },
    async "stream stalled"(client) {
      client.proxy.stallEvents();
      await sleep(2500);
      client.proxy.heal();
    },
    async "window crashed"(client) {
      client.close();
      await client.open();
    },
    "service killed"() {
      service.kills++;
      // A prompt that was delayed, or that a resumed session holds, can run a while later.
      for (const session of sessions) session.unconfirmedUntil = Date.now() + 15_000;
      process.kill(box.servicePid(), "SIGKILL");
      return (service.up = sleep(300).then(() => box.startService()));
    },
    "stream gone silent": (client) => client.proxy.silenceStreams(),
  };

  async function upset(random, isOver, slowOnes) {
    const usual = ["stream cut", "stream stalled", "window crashed"];
    const plan = [random.pick(usual), "service killed", ...usual, ...slowOnes];
    while (!isOver()) {
      await sleep(500 + random.upTo(2000));
      const name = plan.shift() ?? random.pick(usual);
      countEvent(name);
      await upsets[name](random.pick([user, watcher]));
    }
  }

  /** With the faults over, each window has to come to the service's picture by itself. */
  async function compare(seconds) {
    let differences = [];
    const roots = sessions.map(({ id }) => id);
    await until(async () => {
      // The tree reads a family that it has only listed when its row is opened. Nothing else is asked for.
      for (const { window } of [user, watcher]) {
        const unread = roots.filter((id) =>
          window.store.family(id).some((it) => !it.outlineComplete),
        );
        await Promise.allSettled(unread.map((id) => window.connection.track(id)));
      }
      const truth = await askService((client) => pictureOfService(client, folder, roots));
      differences = [user, watcher].flatMap(({ window }) => {
        const shown = pictureOfWindow(window);
        return [
          ...(truth ?? ["no answer"])
            .filter((line) => !shown.includes(line))
            .map((line) => `not shown: ${line}`),
          ...shown.filter((line) => !truth?.includes(line)).map((line) => `not so: ${line}`),
        ];
      });
      return differences.length === 0;
    }, seconds);
    found.differ.push(...differences);
    countEvent("quiet comparison");
  }

  const fate = randomFrom(seed);
  for (let round = 0; sent.length < submissions; round++) {
    const goal = Math.min(submissions, sent.length + ROUND);
    const isOver = () => sent.length >= goal;
    // Noticing a silent stream takes 40 s, so it happens once in a long run.
    const silent = round === 1;
    user.faulty = watcher.faulty = true;
    const workers = Array.from({ length: AT_ONCE }, async (_, worker) => {
      const own = sessions.filter((_, index) => index % AT_ONCE === worker);
      for (let turn = 0; !isOver(); turn++) await submit(own[turn % own.length]);
    });
    await Promise.all([...workers, upset(fate, isOver, silent ? ["stream gone silent"] : [])]);
    user.faulty = watcher.faulty = false;
    await compare(silent ? 70 : 30);
  }

  // Faults can spoil every Stop of a short run, so one session plays the commands without them. Its rest
  // also outlasts the latest that a delayed prompt arrives.
  const calm = await open(SESSIONS);
  for (const job of ["Fail", "Patch", "Serve"]) {
    await until(() => !isLive(user.window.summaries.get(calm.id).state), 20);
    await submit(calm, job, job === "Serve" ? 1 : 0);
    await until(() => ranAs(box, sent.at(-1).text).length > 0, 20);
  }
  const client = await box.client();
  for (const { id } of sessions) {
    noteDraft(id);
    const prompts = await promptsOf(client, id);
    const { calls, afterKill } = await workOf(client, id);
    for (const { name, outcome } of calls) if (outcome) countEvent(`${name}: ${outcome}`);
    found.stopped.push(
      ...afterKill.map((it) => `${it.name} in ${id}, woken by the end of a stopped command`),
    );
    for (const { from, to } of rests.filter((rest) => rest.id === id)) {
      countEvent("rest after a stop");
      const late = calls.filter(({ at }) => from < at && at < to);
      found.stopped.push(
        ...late.map(({ name, at }) => `${name} in ${id}, ${at - from} ms after Stop`),
      );
    }
    for (const { text, agent, kept, overQuestion } of sent.filter((entry) => entry.id === id)) {
      const times = prompts.filter((prompt) => prompt === text).length;
      if (times > 1) found.twice.push(text);
      if (times === 0 && !kept) found.lost.push(text);
      if (times > 0 && overQuestion) found.pending.push(text);
      if (overQuestion) countEvent("submission over a pending question");
      if (ranAs(box, text).some((name) => name !== agent)) found.agent.push(text);
    }
  }
  happened["requests left waiting"] = (await requestsIn(client, folder)).length;
  for (const each of [user, watcher]) each.close();
  return { found, happened };
}
