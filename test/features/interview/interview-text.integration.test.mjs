// No text of the user's or the agent's is dropped or written over.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  utimes,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call, INTERVIEW, roundReply } from "../../../scripts/sandbox/model.mjs";
import { labelRound } from "../../../src/features/interview/round-label";
import { held } from "../../support/service.mjs";
import { memoryStorage } from "../../support/storage.mjs";
import { begin, handle, kinds, replies, when, who, windowWithEditor } from "./interviewing.mjs";
import { sharedService } from "../../support/window.mjs";

const s = sharedService({ config: { default_agent: "build" } });
const chat = kinds[1];
const lastRequest = () => s.box.model.requests.at(-1);
const block = (label = "agency-round", round = 2) =>
  `\`\`\`${label}\n{"round":${round},"questions":[]}\n\`\`\``;

async function started(options) {
  const window = await s.open(options);
  return { window, interview: await begin(s.box, window) };
}

test("sections before a tool call and a block in a json fence after it need no repair", async () => {
  const { interview } = await started({ files: { "a.txt": "code" } });
  s.script(
    INTERVIEW,
    { text: "### Goal\n\nEarly.", tools: [call.read("a.txt")] },
    { text: block("json") },
  );
  await interview.submit(chat);
  await interview.reaches({ phase: "open", round: 2 });
  expect(interview.read()).toContain("## Goal\n\nEarly.");
  expect(await s.truth.prompts(interview.id)).toHaveLength(2);
});

test("a failed round's sections are proposed, and a Retry that brings only the block writes them around the user's edit", async () => {
  const { window, interview } = await started();
  s.script(INTERVIEW, () => {
    interview.edit("Sell gift cards.", "My own goal.");
    return { text: "## Goal\n\nThe agent's goal.\n\n## Risks\n\nFraud." };
  });
  s.script("could not be used", { text: "Sorry." });
  await interview.submit(chat);
  await interview.reaches({ phase: "stalled", proposedHeadings: ["Goal", "Risks"] });
  s.script(INTERVIEW, { text: block() });
  await window.interviewDrafts.send(interview.id, "retry", []);
  await interview.reaches({ phase: "open", round: 2, proposedHeadings: ["Goal"] });
  expect(interview.read()).toMatch(/My own goal\..*## Risks\n\nFraud\./s);
});

test("an edit between rounds stays, every window proposes the agent's text, and taking it can be undone", async () => {
  const { window, interview } = await started();
  interview.edit("Sell gift cards.", "Sell gift cards. Never to minors.");
  replies(s.box, { sections: { Goal: "Sell many cards." } });
  await interview.submit(chat);
  await interview.reaches({ round: 2, proposedHeadings: ["Goal"] });
  expect(interview.read()).toContain("Never to minors.");

  const other = await window.another({ storage: memoryStorage() });
  await other.connection.track(interview.id);
  await handle(other, interview.id).reaches({ proposedHeadings: ["Goal"] });
  await other.revisions.settleProposal(interview.id, "Goal", true);
  expect(interview.read()).toContain("## Goal\n\nSell many cards.\n");
  await window.revisions.toggleRound(interview.id, 2);
  expect(interview.read()).toContain("Never to minors.");
});

test("the window that has the spec open writes a round, and not the one that sent it", async () => {
  const { window, interview } = await started();
  const open = await windowWithEditor(s.box, window, interview);
  replies(s.box, { sections: { Risks: "Fraud." } });
  await interview.submit(chat);
  for (const each of [interview, open.interview])
    await each.reaches({ round: 2, proposedHeadings: [] });
  expect(open.editor.writes).toBeGreaterThan(0);
  expect(interview.read().match(/Fraud\.|Keep it small/g)).toHaveLength(2);

  const writes = open.editor.writes;
  const focused = await windowWithEditor(s.box, window, interview);
  focused.editor.state = "focused";
  await focused.window.interviews.refresh(interview.id);
  await open.interview.submit(chat);
  await open.interview.reaches({ round: 3, missingRounds: [] });
  expect(open.editor.writes).toBe(writes);
});

test("no window writes under another's unsaved changes, until that window has died", async () => {
  const { window, interview } = await started();
  const saved = interview.read();
  const dirty = await windowWithEditor(s.box, window, interview, saved.replace("only.", "ONLY."));
  replies(s.box, { sections: { Risks: "Fraud." } });
  await interview.submit(chat);
  const written = {
    round: 2,
    missingRounds: [],
    proposedHeadings: [],
    changes: [{}, { undone: false }],
  };
  await interview.reaches({ ...written, unsavedElsewhere: true });
  await dirty.interview.reaches({ ...written, unsavedElsewhere: false });
  expect(lastRequest().prompt).toContain("Online ONLY.");
  const handedOn = window.specWork.read(window.interviews.fileOf(interview.id));
  await expect(handedOn).rejects.toThrow(/unsaved changes in another window/);
  expect(dirty.editor.unsaved).toMatch(/ONLY\..*Fraud\..*Keep it small/s);
  const { message } = await window.revisions.toggleRound(interview.id, 2);
  expect([message, interview.read()]).toEqual([expect.stringMatching(/another window/), saved]);

  dirty.editor.dead = true;
  const notes = join(s.box.home, "editor-data/open-specs");
  // The window may die while it has the spec's lock. Its process lives on here, and keeps that lock fresh.
  const ageLock = () => {
    for (const name of readdirSync(notes).filter((each) => each.endsWith(".lock")))
      utimes(join(notes, name), 0, 0, () => {});
  };
  const aging = setInterval(ageLock, 1000);
  onTestFinished(() => clearInterval(aging));
  await expect
    .poll(async () => {
      for (const name of readdirSync(notes).filter((each) => each.endsWith(".json")))
        utimesSync(join(notes, name), 0, 0);
      await window.interviews.refresh(interview.id);
      return interview.view();
    })
    .toMatchObject({ phase: "open", unsavedElsewhere: false, proposedHeadings: ["Risks"] });
});

test("an answer that one window sends does not come back in another", async () => {
  const { window, interview } = await started();
  const other = await window.another({ storage: memoryStorage() });
  await other.connection.track(interview.id);
  await handle(other, interview.id).reaches({ round: 1 });
  window.interviewDrafts.saveAnswer(interview.id, who.text, "Our regulars\nand staff");
  other.storage.refresh();
  // The other window sees the round before the sender has cleared its answers.
  const submit = window.interviews.submit.bind(window.interviews);
  window.interviews.submit = async (...given) => {
    const result = await submit(...given);
    await handle(other, interview.id).reaches({ round: 2 });
    return result;
  };
  await window.interviewDrafts.send(interview.id, "answers", [who.text, when.text]);
  for (const { storage, drafts, interviewDrafts } of [window, other]) {
    storage.refresh();
    expect([drafts.get(interview.id).text, interviewDrafts.answers(interview.id)]).toEqual([
      "",
      {},
    ]);
  }
});

test("a comment on the second of two sections with one heading changes the second", async () => {
  const text = "# Web\n\n## Notes\n\nFirst.\n\n# Server\n\n## Notes\n\nSecond.\n";
  const interview = await begin(s.box, await s.open({ files: { "a.md": text } }), { file: "a.md" });
  replies(s.box, { sections: { Notes: "Changed." } });
  await interview.submit({ kind: "comment", section: interview.view().sections[2], text: "More" });
  await interview.reaches({ round: 2 });
  expect(interview.read()).toContain(text.replace("Second.", "Changed."));
  expect(lastRequest().prompt).toContain('["Notes (Web)","Notes (Server)"]');
});

test("picked answers outlast reworded questions, and go with Finish", async () => {
  const { window, interview } = await started();
  window.interviewDrafts.saveAnswer(interview.id, who.text, "Staff");
  const reworded = { ...who, text: "Who will use it?" };
  replies(s.box, { questions: [reworded, when] });
  await interview.submit(chat);
  await interview.reaches({ round: 2 });
  expect(window.drafts.get(interview.id).text).toBe("Who is it for?\nStaff");

  window.interviewDrafts.saveAnswer(interview.id, reworded.text, "Shoppers");
  await window.interviewDrafts.send(interview.id, "finish", []);
  await interview.reaches({ phase: "finished", round: 3, unasked: [when.text] });
  expect(lastRequest().prompt).toMatch(/Who will use it\?\n→ Shoppers\n\nFinish the spec now/);
  expect(interview.read()).toMatch(/> Shoppers\n\n### Asked to finish/);
  expect(window.interviewDrafts.answers(interview.id)).toEqual({});
});

test("own words that an option replaces move to the composer", async () => {
  const { window, interview } = await started();
  window.interviewDrafts.saveAnswer(interview.id, who.text, "Only our regulars");
  for (const option of who.options)
    window.interviewDrafts.pickAnswer(interview.id, who.text, option);
  expect(window.interviewDrafts.answers(interview.id)).toEqual({ [who.text]: "Staff" });
  expect(window.drafts.get(interview.id).text).toBe("Who is it for?\nOnly our regulars");
});

test("a chat leaves a finished spec finished, and asking for more reopens it", async () => {
  const { interview } = await started();
  await interview.submit({ kind: "nudge", action: "finish" });
  await interview.reaches({ phase: "finished" });
  await interview.submit(chat);
  await interview.reaches({ phase: "finished", round: 3 });
  await interview.submit({ kind: "nudge", action: "more" });
  await interview.reaches({ phase: "open", round: 4 });
});

test("after a 401, Retry and Send answers run the model that was picked", async () => {
  const limit = { context: 200_000, output: 8000 };
  const config = { provider: { scripted: { models: { b: { limit }, c: { limit } } } } };
  const { window, interview } = await started({
    files: { "opencode.json": JSON.stringify(config) },
  });
  s.script(INTERVIEW, { status: 401, message: "Bad key" });
  await interview.submit(chat);
  await interview.reaches({ phase: "stalled" });
  replies(s.box, { questions: [who] });
  for (const [action, model, round] of [
    ["retry", "b", 2],
    ["answers", "c", 3],
  ]) {
    window.drafts.save(interview.id, { model: `scripted/${model}` });
    await window.interviewDrafts.send(interview.id, action, [who.text]);
    await interview.reaches({ phase: "open", round });
    expect(lastRequest().body.model).toBe(model);
  }
});

test("two questions with one text get an answer each", async () => {
  const { window, interview } = await started();
  replies(s.box, { questions: [who, { ...who, id: "other", options: ["Adults"] }] });
  await interview.submit(chat);
  await interview.reaches({ round: 2 });
  const asked = interview.view().questions.map(({ text }) => text);
  window.interviewDrafts.saveAnswer(interview.id, asked[0], "Staff");
  window.interviewDrafts.saveAnswer(interview.id, asked[1], "Adults");
  expect(await window.interviewDrafts.send(interview.id, "answers", asked)).toMatchObject({
    status: "admitted",
  });
  expect(interview.read()).toMatch(/> Staff.*> Adults/s);
});

test("rounds that have gone from a closed file are all proposed, and not listed as applied", async () => {
  const { window, interview } = await started();
  const saved = interview.read();
  for (const [round, sections] of [
    [2, { Risks: "Fraud." }],
    [3, { Goal: "Third." }],
  ]) {
    replies(s.box, { sections });
    await interview.submit(chat);
    await interview.reaches({ round });
  }
  writeFileSync(interview.view().file, saved);
  await window.interviews.refresh(interview.id);
  expect(interview.view()).toMatchObject({
    proposedHeadings: ["Risks", "Goal"],
    changes: [{ undone: false }, { undone: true }, { undone: true }],
  });
  await window.revisions.toggleRound(interview.id, 2);
  expect([interview.view().proposedHeadings, interview.view().sections.at(-1)]).toEqual([
    ["Goal"],
    "Risks",
  ]);
});

test("the labels stay true after unsaved rounds are discarded and taken back", async () => {
  const { window, interview } = await started();
  const saved = interview.read();
  interview.edit("Sell gift cards.", "My own goal.");
  for (const [round, content] of [
    [2, { sections: { Goal: "Theirs." }, remove: ["Scope", "Idea"] }],
    [3, { sections: { Rollout: "Slowly.", Fees: "None." } }],
  ]) {
    replies(s.box, content);
    await interview.submit(chat);
    await interview.reaches({ round });
  }
  const labels = () => interview.view().changes.slice(1).map(labelRound);
  const reason = () => interview.view().proposals.find(({ heading }) => heading === "Goal").reason;
  expect([labels()[0], reason()]).toEqual(["Round 2: Scope (deleted)", "clash"]);
  expect(interview.view().proposedHeadings).toEqual(["Idea", "Goal"]);

  writeFileSync(interview.view().file, saved);
  await window.interviews.refresh(interview.id);
  expect(reason()).toBe("unplaced");
  const take = (heading) => window.revisions.settleProposal(interview.id, heading, true);
  const results = await Promise.all(["Scope", "Rollout", "Rollout"].map((it) => take(it)));
  expect(results.map(({ status }) => status)).toEqual(["done", "done", "done"]);
  expect(labels()).toEqual(["Round 2: Scope (deleted)", "Round 3: Fees (undone), Rollout"]);
});

test("a long idea's title ends with a whole word", async () => {
  const idea = "Let customers pay their invoices in several monthly instalments by card";
  const interview = await begin(s.box, await s.open(), { idea });
  expect(interview.read()).toContain("# Let customers pay their invoices in several monthly…\n");
});

test("work on a spec in a new worktree is named after the spec, and gets its current text", async () => {
  const folder = await s.box.repository("from-spec", { "a.txt": "code" });
  const { drafts, launchDraft, specWork } = await s.open({ folder });
  const file = join(folder, "gift-cards.md");
  for (const goal of ["Old goal.", "New goal."]) {
    writeFileSync(file, `## Goal\n\n${goal}\n`);
    await specWork.draft(file, { directory: folder });
  }
  drafts.save(`new:${folder}`, { worktree: true });
  writeFileSync(file, "## Goal\n\nLate goal.\n");
  await specWork.update(file);
  const { sessionId } = await launchDraft();
  await expect.poll(() => s.truth.replies(sessionId)).toHaveLength(1);
  const { prompt } = s.box.model.requests.findLast((it) => it.prompt.includes("Implement gift"));
  expect(prompt.match(/\w+ goal\./g)).toEqual(["Late goal."]);
  await specWork.update(file);
  expect(drafts.get(`new:${folder}`).attachments).toEqual([]);
  expect(existsSync(join(folder, ".git/refs/heads/agency/implement-gift-cards"))).toBe(true);
});

test("a deferred message waits for the round's repair, and is sent once", async () => {
  const { window, interview } = await started();
  const malformed = held({ text: "No block." });
  s.script(INTERVIEW, malformed);
  await interview.submit(chat);
  await interview.reaches({ phase: "working" });
  window.drafts.save(interview.id, { text: "Held words" });
  const sent = window.interviewDrafts.sendWhenFree(interview.id, "message", []);
  // The repair takes until the deferred message could have been tried and refused.
  s.script("could not be used", async (request) => {
    await window.interviews.refresh(interview.id);
    return roundReply(request);
  });
  s.script("Held words", roundReply);
  malformed.release();
  expect(await sent).toMatchObject({ status: "admitted" });
  await interview.reaches({ phase: "open", round: 3 });
  expect((await s.truth.prompts(interview.id)).slice(2)).toEqual([
    expect.stringContaining("could not be used"),
    expect.stringContaining("Held words"),
  ]);
});

test("a deferred message that a reload ends is said to be cancelled", async () => {
  const { window, interview } = await started();
  const turn = Promise.withResolvers();
  replies(s.box, {}, turn.promise);
  await interview.submit(chat);
  await interview.reaches({ phase: "working" });
  window.drafts.save(interview.id, { text: "Held words" });
  void window.interviewDrafts.sendWhenFree(interview.id, "message", []);
  window.connection.dispose();
  const reloaded = await window.another();
  await reloaded.connection.track(interview.id);
  turn.resolve();
  await handle(reloaded, interview.id).reaches({ phase: "open", round: 2, deferredSendLost: true });
  expect(reloaded.drafts.get(interview.id).text).toBe("Held words");
  await reloaded.interviewDrafts.send(interview.id, "message", []);
  expect(reloaded.interviews.view(interview.id).deferredSendLost).toBeUndefined();
});

test("an interviewer that waits for a background child gets no repair", async () => {
  const { window, interview } = await started();
  const child = held({ text: "Child's findings." });
  const look = call.subagent("general", "Look", "background look", { background: true });
  s.script(INTERVIEW, { tools: [look] }, { text: "I will wait." });
  s.script("background look", child);
  s.script("Child's findings.", { text: `## Goal\n\nInformed.\n\n${block()}` });
  await interview.submit(chat);
  await expect.poll(() => s.truth.replies(interview.id)).toHaveLength(2);
  await expect.poll(s.truth.running).not.toContain(interview.id);
  await window.interviews.refresh(interview.id);
  expect(interview.view().phase).toBe("working");
  child.release();
  await interview.reaches({ phase: "open", round: 2 });
  expect(interview.read()).toContain("Informed.");
  expect(await s.truth.prompts(interview.id)).toHaveLength(2);
});

test("a second reply to a round, after a child's result, is proposed", async () => {
  const { interview } = await started();
  const child = held({ text: "Late findings." });
  const look = call.subagent("general", "Look", "late look", { background: true });
  s.script(INTERVIEW, { tools: [look] }, { text: `## Goal\n\nFirst.\n\n${block()}` });
  s.script("late look", child);
  s.script("Late findings.", { text: `## Risks\n\nFraud.\n\n${block()}` });
  await interview.submit(chat);
  await interview.reaches({ phase: "open", round: 2 });
  child.release();
  await interview.reaches({ phase: "open", proposedHeadings: ["Risks"] });
});

test("a file that is not UTF-8 is refused with the cause, and leaves no session", async () => {
  const window = await s.open();
  const [file, bytes] = [join(window.folder, "old.md"), Buffer.from("# Café\n", "latin1")];
  writeFileSync(file, bytes);
  const { message } = await window.interviewStarter.start({ directory: window.folder, file });
  expect([readFileSync(file), await s.truth.roots(window.folder)]).toEqual([bytes, []]);
  expect(message).toMatch(/old\.md is not valid UTF-8 text/);
});

test("a spec that is renamed, or moved with its folder, goes on", async () => {
  const { window, interview } = await started();
  const [renamed, moved] = ["specs/cards.md", "docs/plans/cards.md"].map((it) =>
    join(window.folder, it),
  );
  renameSync(interview.view().file, renamed);
  expect(await interview.submit(chat)).toMatchObject({ status: "admitted" });
  await interview.reaches({ round: 2, file: renamed });
  await expect.poll(() => window.interviews.fileOf(interview.id)).toBe(renamed);
  mkdirSync(join(window.folder, "docs"));
  renameSync(join(window.folder, "specs"), join(window.folder, "docs/plans"));
  await window.interviews.filesMoved((path) => (path === renamed ? moved : undefined));
  await interview.reaches({ phase: "open", file: moved });
  expect(existsSync(renamed)).toBe(false);
});

test("the questions outlast a failed read of the service, and the panel recovers by itself", async () => {
  const { proxy, window } = await s.proxied();
  const interview = await begin(s.box, window);
  proxy.refuse(/GET .*\/inbox/);
  await window.interviews.refresh(interview.id);
  expect(interview.view()).toMatchObject({ phase: "unreadable", questions: [who, when] });
  proxy.heal();
  await interview.reaches({ phase: "open", questions: [who, when] });
});

test("the rounds, proposals and answers that version 0.1 stored still work", async () => {
  const { window, interview } = await started();
  const stored = readFileSync(
    join(import.meta.dirname, "../../fixtures/interview-0.1.json"),
    "utf8",
  );
  const storage = memoryStorage();
  for (const [key, value] of Object.entries(JSON.parse(stored.replaceAll("SESSION", interview.id))))
    storage.update(key, value);
  window.connection.dispose();
  interview.edit("Online only.", "Online only. No tills.");

  const upgraded = await window.another({ storage, dataFolder: join(window.folder, ".data") });
  await upgraded.connection.track(interview.id);
  const resumed = handle(upgraded, interview.id);
  await resumed.reaches({
    proposedHeadings: ["Risks"],
    changes: [{ round: 1, headings: ["Goal", "Scope"] }],
  });
  expect(upgraded.interviewDrafts.answers(interview.id)).toEqual({ [who.text]: "Staff" });
  replies(s.box, { sections: { Goal: "New goal.", Scope: "Anywhere." } });
  await resumed.submit(chat);
  await resumed.reaches({ round: 2, proposedHeadings: ["Risks", "Scope"] });
  expect(resumed.read()).toMatch(/New goal\..*No tills\./s);
});
