import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { namesOf } from "../../../src/features/compare/names";
import { answerOf } from "../../../src/features/compare/outcome";
import { currentSession } from "../../../src/shell/current-session";
import { processesOf } from "../../support/server.mjs";
import { held } from "../../support/service.mjs";
import { openWindow, ownSandbox, sharedService } from "../../support/window.mjs";

const s = sharedService();

let repositories = 0;
async function open(settings, box = s.box) {
  const folder = await box.repository(`repo ${++repositories}`, { "a.txt": "one\n" });
  const window = await openWindow(box, { folder, settings });
  return {
    ...window,
    git: async (cwd, ...args) => (await box.run("git", args, { cwd })).trim(),
    folderOf: (id) => window.summaries.get(id).directory,
    compare: (prompt, candidates, { base, ...progress } = {}) =>
      window.comparisonStarter.start(
        { directory: folder, prompt, candidates, base },
        { signal: new AbortController().signal, report() {}, ...progress },
      ),
    keep: (sessionId, more) =>
      window.comparisons.keep(sessionId, {
        land: () => window.landings.land({ sessionId, message: "Keep the best" }),
        ...more,
      }),
  };
}

const namesIn = ({ summaries }) =>
  summaries
    .list()
    .flatMap(({ candidate }) => candidate?.name ?? [])
    .sort();

test("a provider is in a candidate's name only if it tells two models apart", () => {
  const models = ["a/one", "b/one", "a/two"];
  expect(namesOf(models.map((model) => ({ agent: "build", model })))).toEqual([
    "1. build · a/one",
    "2. build · b/one",
    "3. build · two",
  ]);
});

test("one wrong candidate, count or base creates nothing", async () => {
  const w = await open();
  for (const [candidates, message, more] of [
    [[{}], /two to five candidates, and this one has 1/],
    [Array(6).fill({}), /has 6/],
    [[{}, { agent: "nobody" }], /Candidate 2: OpenCode has no agent named "nobody"/],
    [[{}, { agent: "careful" }], /Candidate 2: "careful" is a sub-agent/],
    [[{}, {}, { model: "scripted/none" }], /Candidate 3: OpenCode has no model/],
    [[{}, { variant: "vast" }], /Candidate 2: scripted\/m has no effort "vast"/],
    [[{}, {}], /no branch or commit "nowhere"/, { base: "nowhere" }],
  ]) {
    const result = await w.compare("Refused", candidates, more);
    expect(result).toMatchObject({ status: "failed", message: expect.stringMatching(message) });
  }
  expect(await w.git(w.folder, "branch", "--format=%(refname:short)")).toBe("main");
  expect(w.summaries.list()).toEqual([]);
});

test("each candidate gets one prompt at the same commit, and keeping one discards the rest only once it has landed", async () => {
  const w = await open({ worktree: { check: "test ! -e broken" } });
  const start = await w.git(w.folder, "rev-parse", "HEAD");
  const slow = held();
  s.script(
    "Pick a word",
    { tools: [call.shell("git branch --show-current > a.txt")] },
    (request) => (request.body.model === "other" ? slow() : { text: "I **picked** one." }),
  );
  const candidates = [{}, {}, { agent: "build", model: "scripted/other", variant: "high" }];
  let moved;
  // The base moves after the commit was chosen, and before any worktree is made.
  const report = () => (moved ??= w.git(w.folder, "commit", "--allow-empty", "-m", "Meanwhile"));
  const [result, again] = await Promise.all([
    w.compare("Pick a word", candidates, { report }),
    w.compare("Pick a word", candidates),
  ]);
  await moved;
  expect(result, result.message).toMatchObject({ status: "admitted" });
  expect(again).toBe(result);
  const ids = result.sessionIds;
  const [first, second, third] = ids;
  const names = ["1. orchestrator · m", "2. orchestrator · m", "3. build · other (high)"];
  expect(ids.map((id) => w.summaries.get(id).candidate.name)).toEqual(names);
  await Promise.all([w.reaches(first, "done"), w.reaches(second, "done")]);
  for (const id of ids) {
    expect(await s.truth.prompts(id)).toEqual(["Pick a word"]);
    expect(await w.git(w.folderOf(id), "rev-parse", "HEAD")).toBe(start);
  }
  expect(new Set(ids.map(w.folderOf)).size).toBe(3);
  const efforts = () =>
    s.box.model.requests.flatMap(({ body }) =>
      body.model === "other" ? body.reasoning_effort : [],
    );
  await expect.poll(efforts).toEqual(["high", "high"]);

  const other = await w.stranger();
  await expect.poll(() => namesIn(other)).toEqual(names);
  await other.transcripts.hold(first).load();
  expect(answerOf(other.store.get(first))).toBe("I **picked** one.");
  const { sessionId: fork } = await w.sessionActions.fork(first);
  await expect(w.comparisons.candidateOf(fork)).rejects.toThrow(/not part of a comparison/);
  // All have written the same line, and only the fork is no rival.
  const collidesWith = () => {
    for (const id of [...ids, fork]) w.landingNotes.of(id);
    return w.collisions.of(second).map(({ otherId }) => otherId);
  };
  await expect.poll(collidesWith).toEqual([fork]);
  const [a, b] = await Promise.all([first, second].map((id) => w.comparisons.filesOf(id)));
  expect(await w.git(w.folder, "diff", "--name-only", a.tree, b.tree)).toBe("a.txt");

  await expect(w.keep(third)).rejects.toThrow(/still at work/);
  writeFileSync(join(w.folderOf(first), "broken"), "");
  expect(await w.keep(first)).toMatchObject({
    status: "blocked",
    message: expect.stringMatching(/Candidate \d was not kept. No candidate was discarded./),
  });
  expect(ids.map((id) => existsSync(w.folderOf(id)))).toEqual([true, true, true]);
  expect(w.summaries.get(third).state).toBe("running");

  // An archived candidate is not in a new window's list, and is discarded all the same.
  await w.sessionActions.update(first, { archived: true });
  const word = readFileSync(join(w.folderOf(second), "a.txt"), "utf8");
  const later = await w.another();
  const kept = await later.comparisons.keep(second, {
    async confirm() {
      await expect(w.keep(first)).rejects.toThrow(/being kept already/);
      return true;
    },
    land: () => later.landings.land({ sessionId: second, message: "Keep the best" }),
  });
  expect(kept, kept.message).toMatchObject({ status: "done", sessionId: second });
  expect(await w.git(w.folder, "show", "main:a.txt")).toBe(word.trim());
  expect([first, third].map((id) => existsSync(w.folderOf(id)))).toEqual([false, false]);
  expect(await s.truth.running()).toEqual([]);
  expect(ids.map((id) => later.summaries.get(id).state)).toEqual(["done", "done", "stopped"]);
  await expect.poll(() => currentSession(later, {})).toBeUndefined();
  await expect(w.keep(first)).rejects.toThrow(/Candidate 1 has no worktree any more/);
  expect(await w.keep(second)).toMatchObject({ status: "done" });
});

test("a candidate whose setup fails or is cancelled keeps the prompt, and the result says what became of each", async () => {
  const setup = 'case "$PWD" in *-[12]) exit 1;; *-3) sleep 60;; esac';
  const w = await open({ worktree: { setup } });
  const cancel = new AbortController();
  const comparing = w.compare("Try it", [{}, {}, {}], { signal: cancel.signal });
  const states = () =>
    w.summaries.list().map(({ id, state }) => w.firstPrompts.of(id)[0]?.brief ?? state);
  await expect.poll(() => states().sort()).toEqual(["setting up", "setup failed", "setup failed"]);
  const { id: first } = w.summaries.list().find(({ candidate }) => candidate.number === 1);
  await w.firstPrompts.startAnyway(first);
  await w.reaches(first, "done");
  cancel.abort();
  const { status, message, sessionIds } = await comparing;
  expect(status).toBe("failed");
  expect(message).toMatch(
    /^Candidate 1: Started\. Candidate 2: The setup .*composer\. Candidate 3: Cancelled .*composer\.$/,
  );
  const whereIsIt = async (id) => `${await s.truth.prompts(id)}|${w.drafts.get(id).text}`;
  expect(await Promise.all(sessionIds.map(whereIsIt))).toEqual(["Try it|", "|Try it", "|Try it"]);
});

test("on OpenCode 1, candidates are still candidates after a reload", async () => {
  const box = await ownSandbox({ version: "1.19.5" });
  const w = await open({}, box);
  const { sessionIds, message } = await w.compare("Hello", [{}, { model: "scripted/other" }]);
  expect(sessionIds, message).toHaveLength(2);
  await Promise.all(sessionIds.map((id) => w.reaches(id, "done")));
  await w.dispose();
  const reloaded = await w.another();
  await reloaded.connection.connectOrStart();
  await expect
    .poll(() => namesIn(reloaded))
    .toEqual(["1. orchestrator · m", "2. orchestrator · other"]);
  await reloaded.dispose();
  await expect.poll(() => processesOf(box, "serve")).toEqual([]);
});
