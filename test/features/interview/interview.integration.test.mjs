import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, INTERVIEW, roundReply } from "../../../scripts/sandbox/model.mjs";
import { createWorkbase } from "../../../scripts/sandbox/workbase.mjs";
import { countWork } from "../../../src/sessions/attention";
import { held } from "../../support/service.mjs";
import { memoryStorage } from "../../support/storage.mjs";
import { begin, firstRound, handle, kinds, replies, when, who } from "./interviewing.mjs";
import { sharedService } from "../../support/window.mjs";

const s = sharedService({ config: { default_agent: "build" } });
const lastPrompt = () => s.box.model.requests.at(-1).prompt;
const count = (text, part) => text.split(part).length - 1;
const [answers, chat] = kinds;

test("an idea becomes a finished spec, each submission is recorded once, and no turn runs as build", async () => {
  const window = await s.open({ files: { "specs/gift-cards.md": "Someone else's" } });
  const interview = await begin(s.box, window);
  expect(interview.view()).toMatchObject({
    file: join(window.folder, "specs/gift-cards-2.md"),
    questions: [who, when],
  });
  expect(readFileSync(join(window.folder, "specs/gift-cards.md"), "utf8")).toBe("Someone else's");

  for (const [index, submission] of [...kinds, { kind: "nudge", action: "finish" }].entries()) {
    replies(s.box, { sections: { goal: `Draft ${index}.` } });
    await s.client.session.switchAgent({ sessionID: interview.id, agent: "build" });
    expect(await interview.submit(submission)).toMatchObject({ status: "admitted" });
    await interview.reaches({ round: index + 2 });
  }
  expect(interview.view().phase).toBe("finished");
  expect(interview.read()).toBe(`---
agency:
  version: 1
  status: finished
  round: 6
  sent: 6
  agent: orchestrator
  session: ${interview.id}
---

# Gift cards

## Idea

> Gift cards

## Goal

Draft 4.

## Scope

Online only.

## Interview history

### Idea

> Gift cards

### Answers to round 1

**Q:** Who is it for?

> Staff

**Q:** When must it ship?

_Skipped._

### Chat

> Keep it small

### Comment on Goal

> Say why

### Asked for more questions

### Asked to finish
`);
  const agents = (await s.truth.messages(interview.id))
    .filter(({ type }) => type === "assistant")
    .map(({ agent }) => agent);
  expect(agents).toEqual(Array(6).fill("orchestrator"));

  const finished = interview.read();
  const reloaded = await window.another();
  await reloaded.interviewStarter.start({ directory: window.folder, file: interview.view().file });
  expect([reloaded.interviews.view(interview.id).phase, interview.read()]).toEqual([
    "finished",
    finished,
  ]);
});

test("a read-only agent that first reads the code can interview, within the question limit", async () => {
  const config = {
    agent: { reader: { mode: "primary", permission: { edit: "deny", bash: "deny" } } },
  };
  const files = { "opencode.json": JSON.stringify(config), "a.txt": "code" };
  const window = await s.open({
    files,
    settings: { interview: { questions: 1, folder: "docs/plans" } },
  });
  s.script(INTERVIEW, { tools: [call.read("a.txt")] }, (request) =>
    roundReply(request, firstRound),
  );
  const { sessionId } = await window.interviewStarter.start({
    directory: window.folder,
    idea: "Größe / ../ändern",
    agent: "reader",
  });
  await handle(window, sessionId).reaches({
    round: 1,
    questions: [who],
    file: join(window.folder, "docs/plans/größe-ändern.md"),
  });
  expect(lastPrompt()).toContain("at most 1 question,");
});

test("what does not fit is refused, and a question that was asked does not come back", async () => {
  const interview = await begin(s.box, await s.open());
  for (const [submission, message] of [
    [{ ...answers, answers: { nope: "x" } }, /no question "nope". It has who, when/],
    [
      { kind: "comment", section: "Pricing", text: "x" },
      /no section "Pricing". Its sections: Idea, Goal, Scope/,
    ],
    [{ kind: "chat", text: " " }, /message is empty/],
  ]) {
    expect(await interview.submit(submission)).toMatchObject({
      status: "failed",
      message: expect.stringMatching(message),
    });
  }
  const fresh = { id: "how", text: "How are they paid for?", options: [] };
  replies(s.box, { questions: [{ ...who, id: "again", text: "who is it for" }, when, fresh] });
  await interview.submit(answers);
  await interview.reaches({ round: 2, questions: [fresh] });
  expect((await interview.submit(answers)).message).toMatch(/Round 1 cannot be answered now/);
  expect(await s.truth.prompts(interview.id)).toHaveLength(2);
});

test("a malformed reply gets one repair, even with two windows, and then an error with Retry", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  const other = await window.another({ storage: memoryStorage() });
  await other.connection.track(interview.id);
  s.script(INTERVIEW, { text: "## Goal\n\nNo block here." });
  await interview.submit(answers);
  await expect.poll(() => s.truth.replies(interview.id)).toHaveLength(3);
  await interview.reaches({
    phase: "stalled",
    problem: expect.stringContaining("no agency-round block"),
    questions: [],
  });
  await Promise.all([window, other].map(({ interviews }) => interviews.refresh(interview.id)));
  expect(window.summaries.get(interview.id)).toMatchObject({
    state: "failed",
    reason: expect.stringContaining("no agency-round block"),
  });
  await window.sessionActions.markViewed(interview.id);
  await (await window.another({ storage: memoryStorage() })).reaches(interview.id, "failed");
  const origins = async () =>
    (await s.truth.messages(interview.id)).flatMap(({ metadata }) => metadata?.agency.origin ?? []);
  expect(await origins()).toEqual(["interview", "interview", "repair"]);
  expect(interview.read()).toContain("Sell gift cards.");

  replies(s.box, { sections: { Goal: "Mended." } });
  await window.interviewDrafts.send(interview.id, "retry", []);
  await interview.reaches({ phase: "open", round: 2 });
  expect([
    count(interview.read(), "Mended."),
    count(interview.read(), "Answers to round 1"),
  ]).toEqual([1, 1]);
});

test("a reply that names an earlier round is repaired", async () => {
  const interview = await begin(s.box, await s.open());
  s.script(INTERVIEW, roundReply({ prompt: `${INTERVIEW}1` }, firstRound));
  s.script("names round 1, and this is round 2", (request) =>
    roundReply(request, { sections: { Goal: "Repaired." } }),
  );
  await interview.submit(answers);
  await interview.reaches({ phase: "open", round: 2, questions: [] });
  expect(interview.read()).toContain("Repaired.");
});

test("a round that fails or is stopped is not repaired by itself", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  s.script(INTERVIEW, { status: 400, message: "No credit" });
  await interview.submit(chat);
  await interview.reaches({
    phase: "stalled",
    problem: "The round failed: No credit",
    questions: [who, when],
  });
  replies(s.box, {}, new Promise(() => {}));
  await window.interviewDrafts.send(interview.id, "retry", []);
  await interview.reaches({ phase: "working" });
  await window.sessionActions.stop(interview.id);
  await interview.reaches({ phase: "stalled", problem: expect.stringContaining("stopped") });
  expect(await s.truth.prompts(interview.id)).toHaveLength(3);
});

test("the user's edits reach the agent and stay, and a clash becomes a proposal", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  interview.edit("Online only.", "Online and in shops.");
  const turn = Promise.withResolvers();
  replies(s.box, { sections: { Goal: "The agent's goal.", Risks: "Fraud." } }, turn.promise);
  await interview.submit(chat);
  await expect.poll(lastPrompt).toContain("Online and in shops.");
  interview.edit("Sell gift cards.", "My own goal.");
  turn.resolve();
  await interview.reaches({ round: 2, proposedHeadings: ["Goal"] });
  expect(interview.read()).toMatch(
    /My own goal\..*Online and in shops\..*## Risks\n\nFraud\.\n\n## Interview history/s,
  );
  expect((await window.revisions.ofProposal(interview.id, "Goal")).after).toContain(
    "The agent's goal.",
  );
  await window.revisions.settleProposal(interview.id, "Goal", true);
  expect([interview.view().proposedHeadings, count(interview.read(), "The agent's goal.")]).toEqual(
    [[], 1],
  );
});

test("a round can be seen, undone and redone, but not over a later edit", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  replies(s.box, { sections: { Goal: "Second goal.", Risks: "Fraud." }, remove: ["Scope"] });
  await interview.submit(chat);
  await interview.reaches({ round: 2, sections: ["Idea", "Goal", "Risks"] });
  expect(window.revisions.ofRound(interview.id, 2)).toEqual({
    before: "## Scope\n\nOnline only.\n\n## Goal\n\nSell gift cards.\n",
    after: "## Goal\n\nSecond goal.\n\n## Risks\n\nFraud.\n",
  });
  const toggle = () => window.revisions.toggleRound(interview.id, 2);
  await toggle();
  expect(interview.view().sections).toEqual(["Idea", "Goal", "Scope"]);
  expect(interview.read()).toContain("Sell gift cards.");
  await toggle();
  interview.edit("Second goal.", "Edited goal.");
  expect((await toggle()).message).toMatch(/left as it is: Goal/);
  expect(interview.read()).toContain("Edited goal.");
});

test("a reply that came while no window was open is applied by the next one", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  const turn = Promise.withResolvers();
  replies(s.box, { sections: { Goal: "While away." } }, turn.promise);
  await interview.submit(chat);
  window.connection.dispose();
  turn.resolve();
  await expect.poll(() => s.truth.replies(interview.id)).toHaveLength(2);
  const reloaded = await window.another();
  await reloaded.connection.track(interview.id);
  await handle(reloaded, interview.id).reaches({ phase: "open", round: 2 });
  expect([
    count(interview.read(), "While away."),
    count(interview.read(), "Keep it small"),
  ]).toEqual([1, 1]);
});

test("it resumes from the file alone, saved as Windows would, and stays in that form", async () => {
  const first = await begin(s.box, await s.open());
  await first.submit(chat);
  replies(s.box, { questions: [who] });
  await first.reaches({ round: 2 });
  await first.submit(kinds[3]);
  await first.reaches({ round: 3, questions: [who] });
  const text = `\uFEFF${first.read().replace("## Goal", "## GOAL").replaceAll("\n", "\r\n")}`;
  await s.client.session.remove({ sessionID: first.id });

  const window = await s.open({ files: { "spec.md": text } });
  const { status, sessionId } = await window.interviewStarter.start({
    directory: window.folder,
    file: "spec.md",
  });
  expect([status, await s.truth.prompts(sessionId)]).toEqual(["done", []]);
  const interview = handle(window, sessionId);
  await interview.reaches({ phase: "open", round: 3, questions: [who] });
  replies(s.box, { sections: { Goal: "Resumed." } });
  await interview.submit({ ...answers, round: 3 });
  await interview.reaches({ round: 4, sections: ["Idea", "GOAL", "Scope"] });
  expect(lastPrompt()).toMatch(/Sell gift cards\..*Interview so far.*Keep it small/s);
  expect(interview.read()).toMatch(/^\uFEFF---\r\n.*## GOAL\r\n\r\nResumed\.\r\n/s);
  expect(interview.read()).not.toMatch(/[^\r]\n/);
});

test("a moved file keeps its session, and a copy gets its own", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  const start = (file) => window.interviewStarter.start({ directory: window.folder, file });
  writeFileSync(join(window.folder, "copy.md"), interview.read());
  expect((await start("copy.md")).sessionId).not.toBe(interview.id);
  renameSync(interview.view().file, join(window.folder, "moved.md"));
  expect((await interview.submit(chat)).message).toMatch(/is gone/);
  expect((await start("moved.md")).sessionId).toBe(interview.id);
  expect(await interview.submit(chat)).toMatchObject({ status: "admitted" });
});

test("broken front matter is reported with its line, nothing is sent, and the file is left alone", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  interview.edit("round: 1", "round: one");
  const broken = interview.read();
  expect(await interview.submit(chat)).toMatchObject({
    status: "failed",
    message: expect.stringMatching(/gift-cards\.md, line 5: "agency\.round"/),
  });
  expect([interview.read(), interview.view().phase, window.drafts.get(interview.id).text]).toEqual([
    broken,
    "unreadable",
    chat.text,
  ]);
  expect(await s.truth.prompts(interview.id)).toHaveLength(1);
});

test("an existing file is refined in place, and keeps its own front matter", async () => {
  const window = await s.open({
    files: { "notes.md": "---\nowner: shop # ask first\n---\n# Notes\n\nLoose thoughts.\n" },
  });
  const interview = await begin(s.box, window, { file: "notes.md" });
  expect(interview.read()).toMatch(
    /^---\nowner: shop # ask first\nagency:.*# Notes\n\nLoose thoughts\.\n\n## Goal/s,
  );
});

test("an Agency document is copied, never rewritten, and the workbase stays valid", async () => {
  const { root } = await createWorkbase(s.box);
  const summary = join(root, "tasks/fix-copy/TASK.md");
  const before = readFileSync(summary, "utf8");
  const interview = await begin(s.box, await s.open({ folder: root }), { file: summary });
  expect([interview.view().file, readFileSync(summary, "utf8")]).toEqual([
    join(root, "specs/fix-copy.md"),
    before,
  ]);
  expect(interview.read()).not.toContain("branch:");
  expect(JSON.parse(await s.box.run("agency", ["validate", "--json"], { cwd: root })).ok).toBe(
    true,
  );
});

test.each([
  [{ idea: " " }, /idea is empty/],
  [{ idea: "x", agent: "nobody" }, /no agent named "nobody"/],
  [{ file: "none.md" }, /does not exist/],
  [{ file: "code.ts" }, /not a Markdown file/],
])("%j is refused, and leaves no file and no session", async (start, message) => {
  const window = await s.open();
  expect(
    (await window.interviewStarter.start({ directory: window.folder, ...start })).message,
  ).toMatch(message);
  expect([existsSync(join(window.folder, "specs")), await s.truth.roots(window.folder)]).toEqual([
    false,
    [],
  ]);
});

test("answers typed for a question that is no longer asked move to the composer", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  window.interviewDrafts.saveAnswer(interview.id, who.text, "Staff");
  window.interviewDrafts.saveAnswer(interview.id, when.text, "Before Easter");
  replies(s.box, { questions: [who] });
  await interview.submit(chat);
  await interview.reaches({ round: 2 });
  expect(window.interviewDrafts.answers(interview.id)).toEqual({ [who.text]: "Staff" });
  expect(window.drafts.get(interview.id).text).toBe("When must it ship?\nBefore Easter");
});

test("a repair that brings only the block keeps the sections of the reply that it repairs", async () => {
  const interview = await begin(s.box, await s.open());
  s.script(INTERVIEW, {
    text: '## Goal\n\nKept.\n\n```agency-round\n{"round": 2, "questions": [{"id": "a"}]}\n```',
  });
  s.script("could not be used", (request) => roundReply(request));
  await interview.submit(chat);
  await interview.reaches({ phase: "open", round: 2 });
  expect(await s.truth.prompts(interview.id)).toHaveLength(3);
  expect(interview.read()).toContain("## Goal\n\nKept.");
});

test("a file that fell behind gets its history back, and the round's text only as a proposal", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  const saved = interview.read();
  await interview.submit(answers);
  await interview.reaches({ round: 2 });
  replies(s.box, { sections: { Goal: "Third." }, questions: [who] });
  await interview.submit(chat);
  await interview.reaches({ round: 3 });
  writeFileSync(interview.view().file, saved);
  await window.interviews.refresh(interview.id);
  expect(interview.view()).toMatchObject({ round: 3, questions: [], proposedHeadings: ["Goal"] });
  expect(interview.read()).toMatch(/Sell gift cards\..*Answers to round 1.*Keep it small/s);
});

test("an old session does not write into a new interview at the same path", async () => {
  const window = await s.open();
  const old = await begin(s.box, window);
  await old.submit(chat);
  await old.reaches({ round: 2 });
  rmSync(old.view().file);
  const fresh = await begin(s.box, window);
  await window.interviews.refresh(old.id);
  expect(old.view().problem).toMatch(/belongs to another session/);
  expect([fresh.view().file, count(fresh.read(), chat.text)]).toEqual([old.view().file, 0]);
});

test("deferred answers go to the next round if it asks the same, and are kept if it does not", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  async function deferOverRound(questions) {
    const turn = Promise.withResolvers();
    replies(s.box, { questions }, turn.promise);
    await interview.submit(chat);
    await interview.reaches({ phase: "working" });
    const asked = interview.view().questions.map(({ text }) => text);
    window.interviewDrafts.saveAnswer(interview.id, who.text, "Resellers");
    const sent = window.interviewDrafts.sendWhenFree(interview.id, "answers", asked);
    turn.resolve();
    return sent;
  }
  expect((await deferOverRound([who])).message).toMatch(/questions have changed/);
  expect(await deferOverRound([who])).toMatchObject({ status: "admitted" });
  expect(count(interview.read(), "> Resellers")).toBe(1);
});

test("starting on the file with another agent pins that one", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  await window.interviewStarter.start({
    directory: window.folder,
    file: interview.view().file,
    agent: "build",
  });
  await interview.submit(chat);
  await interview.reaches({ round: 2 });
  expect([
    (await s.truth.replies(interview.id))[1].split(":")[0],
    count(interview.read(), "agent: build"),
  ]).toEqual(["build", 1]);
});

test("a round's questions count as waiting, also after a reload, until they are answered", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  const windows = [window, await window.another({ storage: undefined })];
  const shown = () =>
    windows.map(({ summaries }) => ({
      questions: summaries.get(interview.id)?.openQuestions,
      waiting: countWork(summaries.list()).waiting,
    }));
  await expect.poll(shown).toEqual(Array(2).fill({ questions: 2, waiting: 1 }));

  s.script("An aside", { status: 400, message: "No." });
  await window.outbox.sendText({ sessionId: interview.id, text: "An aside" });
  await window.reaches(interview.id, "failed");
  await window.interviews.refresh(interview.id);
  expect(countWork(window.summaries.list())).toMatchObject({ failed: 1, waiting: 0 });
  await window.sessionActions.markViewed(interview.id);
  await expect.poll(shown).toEqual(Array(2).fill({ questions: 2, waiting: 1 }));

  s.script("Never mind", held());
  await window.outbox.sendText({ sessionId: interview.id, text: "Never mind" });
  await window.reaches(interview.id, "running");
  await window.sessionActions.stop(interview.id);
  await window.reaches(interview.id, "stopped");
  await expect.poll(shown).toEqual(Array(2).fill({ questions: 2, waiting: 1 }));

  await interview.submit({ kind: "nudge", action: "finish" });
  await interview.reaches({ phase: "finished" });
  await windows[1].reaches(interview.id, "done");
  await expect.poll(shown).toEqual(Array(2).fill({ waiting: 0 }));
});

test("a round that arrives while no window is open counts as waiting before it is opened", async () => {
  const window = await s.open();
  const interview = await begin(s.box, window);
  const reply = Promise.withResolvers();
  replies(s.box, { questions: [{ id: "cost", text: "What does it cost?" }] }, reply.promise);
  await interview.submit({ kind: "answers", round: 1, answers: { who: "Staff", when: "May" } });
  await window.dispose();
  reply.resolve();
  await s.client.session.wait({ sessionID: interview.id });
  const next = await window.another();
  await expect.poll(() => next.summaries.get(interview.id)?.openQuestions).toBe(1);
});
