import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { createWorkbase } from "../../../scripts/sandbox/workbase.mjs";
import { EpicViews } from "../../../src/features/overview/epics/epic-views";
import { OverviewRows } from "../../../src/features/overview/rows";
import { SessionNotes } from "../../../src/shell/session-notes";
import { sharedService } from "../../support/window.mjs";

const s = sharedService();
let base;
beforeAll(async () => (base = await createWorkbase(s.box)));

/** As the page has it: worked out again only when something says that it has changed. */
function epicsOf(w) {
  const sessionNotes = new SessionNotes();
  sessionNotes.addSource(w.landingNotes);
  const readIn = [];
  const git = (folder) => readIn.push(folder) && w.git(folder);
  const sources = { ...w, git, sessionNotes, sessionDiffs: w.diffStats };
  const page = { readIn, rows: new OverviewRows(sources), epics: [] };
  const draw = () => queueMicrotask(() => (page.epics = page.views.list()));
  page.views = new EpicViews(sources, draw);
  for (const it of [page.views.watch(), w.store.onDidChange(draw), sessionNotes.onChange(draw)])
    onTestFinished(it.dispose);
  page.unit = (key) => page.epics[0]?.units.find((it) => it.key === key);
  page.shows = (key, ...facts) =>
    expect
      .poll(() => {
        const { state, detail, checks, next } = page.unit(key) ?? {};
        return [state, detail, checks?.brief, next?.title].filter(Boolean);
      })
      .toEqual(facts);
  draw();
  return page;
}

test("a unit's state, checks, cost and next action follow Git and Agency from its start to its end", async () => {
  const folder = base.checkout("backend-api");
  const git = (...args) => s.box.run("git", args, { cwd: folder });
  // Whether this machine has gh must not matter, so the workbase names a program of its own.
  const program = join(s.box.home, "propose");
  const config = join(base.root, "agency.json");
  const delivery = { provider: "own", createCommand: [program], queryCommand: [program] };
  writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config)), delivery }));
  const settings = { worktree: { check: "grep -q good api.txt" } };
  const w = await s.open({ folder: base.root, settings });
  await w.workbases.refresh();
  const [model] = w.workbases.shown;
  const perform = (id, options) =>
    w.workbaseActions.perform(model, model.itemAt("tasks/backend-api"), id, options);
  const page = epicsOf(w);
  const shows = (...facts) => page.shows("backend-api", "finished its run", ...facts);
  await page.shows("backend-api", "ready", "Start");
  await page.shows("payment-ui", "blocked", "by backend-api");
  expect(page.unit("payment-ui").dependsOn).toEqual([page.unit("backend-api").id]);
  expect(page.epics).toMatchObject([{ progress: "0 of 3 done", next: { title: "Run" } }]);

  const write = call.shell('echo bad > "$AGENCY_WRITABLE_CHECKOUT/api.txt"');
  s.script("task/backend-api. Start", { tools: [write] });
  const id = await w.start(undefined, { target: "tasks/backend-api" });
  const failing = ["checks fail", "1 uncommitted file", "checks fail", "Hand to the Agent"];
  await page.shows("backend-api", ...failing);
  writeFileSync(join(folder, "api.txt"), "good\n");
  await shows("1 uncommitted file", "checks out of date", "Review");
  expect(await w.checkSession(id)).toMatchObject({ status: "done" });
  const files = await w.changes.filesOf({ folder, base: "main" });
  w.looks.record(id, { at: Date.now(), files });
  await shows("1 uncommitted file", "checks pass", "Ask to Commit");

  await git("add", ".");
  await git("commit", "--message", "Add the endpoint");
  await shows("1 commit to push", "checks pass", "Push…");
  page.rows.update(false);
  const { group, flags, actions } = page.rows.get(id);
  expect([group, flags]).toEqual(["done", ["checked"]]);
  expect(actions.map(({ title }) => title).join()).not.toMatch(/Land|Clean|Pull/);
  await perform("push");
  await shows("pushed", "checks pass", "Mark Done…");
  writeFileSync(program, "#!/bin/sh\n");
  chmodSync(program, 0o755);
  await git("commit", "--allow-empty", "--message", "Once more");
  await shows("1 commit to push", "checks pass", "Push…");
  await git("push");
  await shows("pushed", "checks pass", "Create Pull Request…");

  expect(new Set(page.readIn)).toEqual(new Set([folder]));
  page.readIn.length = 0;
  await model.refresh();
  expect(page.readIn).toEqual([]);

  const document = join(base.root, "tasks/fix-copy/TASK.md");
  const text = readFileSync(document, "utf8");
  writeFileSync(document, text.replace("repo: shop", "repo: ["));
  await shows("pushed", "checks pass");
  expect(page.epics[0].notice).toMatch(
    /^This is out of date\. Problems shows .*TASK\.md\. Agency could not/,
  );
  writeFileSync(document, text);
  await perform("complete", { inputs: { summary: "It answers." } });
  await page.shows("payment-ui", "ready", "Start");
  expect(page.unit("backend-api")).toMatchObject({ state: "done", next: undefined });

  // A window that opens later does not load an archived session, and still counts its cost.
  const { cost } = w.summaries.get(id);
  expect([cost > 0, page.epics[0].cost]).toEqual([true, cost]);
  await w.sessionActions.update(id, { archived: true });
  const later = await w.another();
  await later.workbases.refresh();
  const laterPage = epicsOf(later);
  await expect.poll(() => laterPage.epics[0]?.cost).toBeCloseTo(cost);
  expect(later.store.get(id)).toBeUndefined();
  // The Agency CLI is run some twenty times.
}, 180_000);
