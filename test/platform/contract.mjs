// What the product does on every version of OpenCode.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { call, INTERVIEW, roundReply } from "../../scripts/sandbox/model.mjs";
import { createSandbox } from "../../scripts/sandbox/sandbox.mjs";
import { textAttachment } from "../../src/platform/opencode/data/attachment";
import { rowsOf } from "../../src/features/chat/rows";
import { listSavedRules, removeSavedRules } from "../../src/features/limits/saved-rules";
import { isStoppedAt, never, spend } from "../features/limits/limited.mjs";
import { pendingInOrder } from "../../src/sessions/pending-order";
import { turnsOf } from "../../src/sessions/turns";
import { namedAgents, ranAs, resultsOf } from "../support/heard.mjs";
import { held } from "../support/service.mjs";
import { createWindow } from "../support/window.mjs";

export function contract(version) {
  let box, w;
  const script = (...steps) => box.model.script(...steps);
  const send = (sessionId, text, more) => w.outbox.sendText({ sessionId, text, ...more });
  const asked = async (id) => {
    await w.reaches(id, "waiting");
    return w.summaries.get(id).requests[0];
  };

  beforeAll(async () => {
    box = await createSandbox({ version, config: namedAgents });
    const folder = await box.repository("shop", { "a.txt": "one\n" });
    const settings = { environment: { EXTRA: "added", GONE: null } };
    w = await createWindow(box, { folder, settings, env: { GONE: "inherited" } });
    await w.connection.connectOrStart();
  });
  afterAll(() => {
    w.dispose();
    return box.dispose();
  });

  test("a launch runs once as its agent, and its transcript, cost and end are shown", async () => {
    script(
      "First words",
      { reasoning: "Hm.", tools: [call.shell("echo $EXTRA ${GONE-unset}")] },
      { text: "All done." },
    );
    const attachments = [textAttachment("note", "An attached nöte.")];
    const id = await w.start("First words", { attachments });
    const transcript = w.transcripts.hold(id);
    await transcript.load();
    await w.reaches(id, "done");
    expect(w.store.health.version).toBe(version);
    expect([ranAs(box, "First words"), resultsOf(box, "First words")]).toEqual([
      ["orchestrator"],
      ["added unset"],
    ]);
    expect(JSON.stringify(box.model.requests.at(-1).body)).toContain("An attached nöte.");
    await expect
      .poll(() => rowsOf(w.store.get(id).transcript, []))
      .toMatchObject([
        { kind: "user", text: "First words", attachments: ["note"], tag: { origin: "launch" } },
        { kind: "speaker", agent: "orchestrator" },
        { kind: "reasoning", text: "Hm." },
        { kind: "tool", name: "shell", outcome: "done" },
        { kind: "text", text: "All done." },
      ]);
    transcript.dispose();
    await expect
      .poll(() => w.summaries.get(id))
      .toMatchObject({ title: "Scripted title", pinned: "orchestrator", unread: true });
    await w.sessionActions.markViewed(id);
    await expect.poll(() => w.summaries.get(id).unread).toBe(false);
  });

  test("an unknown agent is refused, another is pinned, and a model pick and a command keep both", async () => {
    expect(await w.launch({ prompt: "Never sent", agent: "nobody" })).toMatchObject({
      status: "failed",
    });
    const id = await w.start("Begin here", { model: "scripted/other" });
    await w.reaches(id, "done");
    const { ended } = w.summaries.get(id);
    expect(await send(id, "Now as build", { agent: "build" })).toMatchObject({
      status: "admitted",
    });
    await expect.poll(() => w.summaries.get(id).ended ?? 0).toBeGreaterThan(ended);
    await expect
      .poll(() => w.summaries.get(id))
      .toMatchObject({ state: "done", agent: "build", pinned: "build" });
    expect(ranAs(box, "Now as build")).toEqual(["build"]);
    w.drafts.save(id, { text: "/greet the world" });
    expect(await w.outbox.sendDraft(id, "steer")).toMatchObject({ status: "admitted" });
    await expect.poll(() => ranAs(box, "Greet the world")).toEqual(["build"]);
    expect([ranAs(box, "Never sent"), box.model.requests.at(-1).body.model]).toEqual([[], "other"]);
  });

  test("a question blocks input until it is answered", async () => {
    script("Ask me", { tools: [call.question("Which?", ["This", "That"], { multiple: true })] });
    const before = Date.now();
    const id = await w.start("Ask me");
    const question = await asked(id);
    const [{ since }] = pendingInOrder([w.summaries.get(id)]);
    expect(since).toSatisfy((time) => time >= before && time <= Date.now());
    expect(await send(id, "Over the question")).toMatchObject({ status: "blocked" });
    const answer = { [question.fields[0].key]: ["That", "my own"] };
    expect(await w.sessionActions.reply(question, { kind: "answer", answer })).toMatchObject({
      status: "done",
    });
    await w.reaches(id, "done");
    expect([resultsOf(box, "Ask me")[0], ranAs(box, "Over the question")]).toEqual([
      expect.stringContaining("That, my own"),
      [],
    ]);
    expect(await w.sessionActions.reply(question, { kind: "answer", answer })).toMatchObject({
      status: "blocked",
    });
  });

  test("a question that a stop has left behind blocks nothing, also during the next turn", async () => {
    script("Ask and be stopped", { tools: [call.question("Left behind?", ["Yes"])] });
    const id = await w.start("Ask and be stopped");
    await asked(id);
    await w.sessionActions.stop(id);
    await w.reaches(id, "stopped");
    const turn = held();
    script("After the stop", turn);
    expect(await send(id, "After the stop")).toMatchObject({ status: "admitted" });
    await expect.poll(() => ranAs(box, "After the stop")).toEqual(["orchestrator"]);
    expect(await send(id, "Steer it")).toMatchObject({ status: "admitted" });
    await w.connection.refresh(true);
    expect(w.summaries.get(id)).toMatchObject({ state: "running", requests: [] });
    turn.release();
    await expect.poll(() => ranAs(box, "Steer it")).toEqual(["orchestrator"]);
    await w.reaches(id, "done");
  });

  test("a dismissed question and a failed model end the run, each as what it is", async () => {
    script("Ask in vain", { tools: [call.question("Well?", ["Yes"])] });
    const id = await w.start("Ask in vain");
    await w.sessionActions.reply(await asked(id), { kind: "dismiss" });
    await w.reaches(id, "stopped");
    script("Break down", { status: 400, message: "No such luck" });
    await send(id, "Break down");
    await expect
      .poll(() => w.summaries.get(id))
      .toMatchObject({ state: "failed", reason: expect.stringContaining("No such luck") });
  });

  test("a provider's failure shows as retrying until the next attempt is under way", async () => {
    const next = held();
    let attempts = 0;
    script("Try twice", () =>
      attempts++ ? next() : { status: 429, message: "Slow down", retryAfter: 2 },
    );
    const id = await w.start("Try twice");
    await expect
      .poll(() => w.summaries.get(id))
      .toMatchObject({ state: "retrying", retry: { reason: expect.any(String) } });
    next.release();
    await w.reaches(id, "done");
  });

  test("sub-agents have cards and their root's environment, and a permission shows on the root", async () => {
    const end = held();
    script("Delegate twice", {
      tools: [
        call.subagent("careful", "Look", "the careful child"),
        call.subagent("general", "Look", "the general child"),
      ],
    });
    // A child's environment can be set only once the child exists. Only a scripted model answers sooner.
    const set = vi.spyOn(w.connection.requireBackend(), "setEnvironment");
    onTestFinished(() => set.mockRestore());
    const isChild = ([id], call) =>
      w.store.get(id)?.session.parentId && set.mock.settledResults[call].type === "fulfilled";
    const afterSetting = (step) => () =>
      vi.waitUntil(() => set.mock.calls.filter(isChild).length >= 2, 20_000).then(() => step);
    script("the careful child", afterSetting({ tools: [call.shell("echo careful $EXTRA")] }));
    script(
      "the general child",
      afterSetting({ tools: [call.shell("true"), call.shell("echo $EXTRA")] }),
      end,
    );
    const id = await w.start("Delegate twice");
    const permission = await asked(id);
    const cards = () =>
      w.summaries
        .get(id)
        .cards.map(({ agent, description, state, toolCalls }) => [
          agent,
          description,
          state,
          toolCalls,
        ]);
    await expect.poll(cards).toEqual([
      ["careful", "Look", "waiting", 1],
      ["general", "Look", "running", 2],
    ]);
    await w.sessionActions.reply(permission, { kind: "allow", scope: "once" });
    end.release();
    await w.reaches(id, "done");
    expect(cards()).toEqual([
      ["careful", "Look", "done", 1],
      ["general", "Look", "done", 2],
    ]);
    expect([resultsOf(box, "the careful child"), resultsOf(box, "the general child")[1]]).toEqual([
      ["careful added"],
      "added",
    ]);
  });

  test("two sessions at once each have their own identity", async () => {
    script("Who am I", {
      tools: [call.shell("echo [$AGENCY_TASK_ID] [$OPENCODE_SERVER_PASSWORD]")],
    });
    await Promise.all(
      ["north", "south", undefined].map(async (name) => {
        const { sessionId } = await w.launch({ promptless: true, prompt: name });
        const makeOurs = { identity: name && { AGENCY_TASK_ID: name } };
        await w.admission.admit({
          sessionId,
          agent: "build",
          makeOurs,
          origin: "launch",
          text: `Who am I, ${name}?`,
        });
        await expect
          .poll(() => resultsOf(box, `Who am I, ${name}?`))
          .toEqual([`[${name ?? ""}] []`]);
      }),
    );
  });

  test("a session is renamed, forked, archived, found and deleted", async () => {
    const id = await w.start("Keep house");
    await expect
      .poll(() => w.summaries.get(id))
      .toMatchObject({ state: "done", title: "Scripted title" });
    const listed = () => w.summaries.list().map((summary) => summary.id);
    await w.sessionActions.update(id, { title: "Spring cleaning" });
    const { sessionId: fork } = await w.sessionActions.fork(id);
    await expect.poll(() => w.summaries.get(fork)?.pinned).toBe("orchestrator");
    const { sessionId: second } = await w.sessionActions.fork(id);
    await Promise.all([fork, second].map((it) => w.connection.track(it)));
    await expect
      .poll(() => [fork, second].map((it) => w.summaries.get(it)))
      .toMatchObject([
        { title: "Spring cleaning (fork #1)", state: "idle" },
        { title: "Spring cleaning (fork #2)", state: "idle" },
      ]);
    await w.sessionActions.remove(second);
    await w.sessionActions.remove(fork);
    await w.sessionActions.update(id, { archived: true });
    await expect.poll(listed).toSatisfy((ids) => !ids.includes(id) && !ids.includes(fork));
    expect(await w.connection.sync.roots.search("Spring")).toMatchObject([{ id, archived: true }]);
    await w.sessionActions.update(id, { archived: false });
    expect(await w.start("And on", { continue: true })).toBe(id);
    await w.reaches(id, "done");
  });

  test("the first prompt of a fork that was made during a turn is a turn of its own", async () => {
    const turn = held();
    script("Keep at it", { tools: [call.shell("true")] }, turn);
    const id = await w.start("Keep at it");
    await expect.poll(() => resultsOf(box, "Keep at it")).toHaveLength(1);
    const { sessionId: fork } = await w.sessionActions.fork(id);
    turn.release();
    await w.connection.track(fork);
    expect(w.summaries.get(fork).state).toBe("idle");
    await send(fork, "The fork's own");
    await Promise.all([id, fork].map((it) => w.reaches(it, "done")));
    await expect
      .poll(() => turnsOf(w.store.get(fork).outline).applied.map(({ prompt }) => prompt.text))
      .toEqual(["Keep at it", "The fork's own"]);
  });

  test("a turn's changes are reviewed, undone and redone, or that is said to be lacking", async () => {
    const path = join(w.folder, "a.txt");
    script("Change it", { tools: [call.read(path)] }, { tools: [call.edit(path, "one", "two")] });
    const id = await w.start("Change it");
    await w.reaches(id, "done");
    if (version === "1.3.2")
      return expect(w.undo.plan(id, "undo")).rejects.toThrow(/no usable record/);
    await expect
      .poll(() => w.diffStats.of(id).diffStat)
      .toEqual({ files: 1, additions: 1, deletions: 1 });
    const plan = await w.undo.plan(id, "undo");
    expect(plan.files).toMatchObject([{ path, conflict: undefined, merged: false }]);
    await w.undo.apply(plan);
    expect(readFileSync(path, "utf8")).toBe("one\n");
    await w.undo.apply(await w.undo.plan(id, "redo"));
    expect(readFileSync(path, "utf8")).toBe("two\n");
  });

  test("an interview writes its rounds, and a pending question blocks its submissions", async () => {
    const round = (text) => (request) =>
      roundReply(request, {
        sections: { Goal: text },
        questions: [{ id: "who", text: "Who?", options: [] }],
      });
    script(INTERVIEW, round("First goal."));
    const { sessionId: id } = await w.interviewStarter.start({
      directory: w.folder,
      idea: "Gift cards",
    });
    const spec = () => readFileSync(join(w.folder, "specs/gift-cards.md"), "utf8");
    await expect.poll(spec).toContain("First goal.");
    script(INTERVIEW, { tools: [call.question("Sure?", ["Yes"])] }, round("Second goal."));
    expect(await w.interviews.submit(id, { kind: "chat", text: "Go on" })).toMatchObject({
      status: "admitted",
    });
    const question = await asked(id);
    expect(await w.interviews.submit(id, { kind: "chat", text: "Too early" })).toMatchObject({
      status: "blocked",
    });
    await w.sessionActions.reply(question, {
      kind: "answer",
      answer: { [question.fields[0].key]: "Yes" },
    });
    await expect.poll(spec).toContain("Second goal.");
    expect([ranAs(box, "Go on"), ranAs(box, "Too early")]).toEqual([["orchestrator"], []]);
  });

  test("a mode answers a sub-agent, whose cost then stops the family until it may go on", async () => {
    const first = held({ tools: [call.subagent("careful", "Spend", "Spend a lot")] });
    script("Mind the limit", first, never);
    script(
      "Spend a lot",
      { tools: [call.write(join(w.folder, "asked.txt"), "x")], tokens: 30_000 },
      never,
    );
    script("You were stopped at a cost limit", spend(3), never);
    const id = await w.start("Mind the limit");
    await w.costLimits.set(id, 2);
    await w.permissionModes.set(id, "edits");
    first.release();
    await isStoppedAt(w, id, 2);
    expect(w.permissionModes.of(id).count).toBe(1);
    expect(await send(id, "Over the limit")).toMatchObject({ status: "blocked" });
    expect(await w.costLimits.goOn(id)).toMatchObject({ status: "admitted" });
    await isStoppedAt(
      w,
      id,
      expect.toSatisfy((dollars) => dollars >= 5),
    );
    expect(ranAs(box, "You were stopped")).toEqual(["orchestrator"]);

    const fork = (await w.sessionActions.fork(id)).sessionId;
    await w.connection.track(fork);
    expect(w.summaries.get(fork).cost).toBe(0);
  });

  test("a saved rule that is removed asks again, or the back end says why it cannot be", async () => {
    const backend = w.connection.requireBackend();
    const list = () => listSavedRules(backend, [w.folder]);
    if (version.startsWith("1.")) return expect(list()).rejects.toThrow(/OpenCode 1 cannot list/);
    const touch = { tools: [call.shell("touch saved")] };
    const third = held(touch);
    script("Touch thrice", touch, touch, third);
    script("Save a rule", { tools: [call.subagent("careful", "Touch", "Touch thrice")] });
    const id = await w.start("Save a rule");
    await w.sessionActions.reply(await asked(id), { kind: "allow", scope: "always" });
    await expect.poll(() => resultsOf(box, "Touch thrice")).toHaveLength(2);
    const rules = (await list()).filter(({ name }) => name === "shell: touch *");
    expect(await removeSavedRules(backend, rules)).toMatchObject({
      message: "Removed 1 rule: shell: touch *",
    });
    third.release();
    await w.sessionActions.reply(await asked(id), { kind: "allow", scope: "once" });
    await w.reaches(id, "done");
  });

  test("a reloaded window shows the same sessions, states and cards", async () => {
    await expect
      .poll(() => w.summaries.list().filter(({ state }) => state === "running"))
      .toEqual([]);
    const reloaded = await w.another();
    await reloaded.connection.connectOrStart();
    const picture = ({ summaries }) =>
      summaries
        .list()
        .map(({ id, state, agent, pinned, unread, cards }) => [
          id,
          state,
          agent,
          pinned,
          unread,
          cards.map((it) => [it.sessionId, it.state, it.toolCalls]),
        ])
        .sort();
    const atLimit = ({ summaries }) =>
      summaries
        .list()
        .filter((it) => it.costLimit?.reached)
        .map(({ id }) => id);
    await expect.poll(() => atLimit(reloaded)).toEqual(atLimit(w));
    for (const { id } of w.summaries.list()) await reloaded.connection.track(id);
    await expect.poll(() => picture(reloaded)).toEqual(picture(w));
  });
}
