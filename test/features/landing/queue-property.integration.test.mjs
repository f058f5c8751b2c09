// Lands random work through the real queue, in a window that is killed before a random call of Git.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { writeFiles } from "../../../scripts/sandbox/home.mjs";
import { ageLocks, startDoomed } from "../../support/kill.mjs";
import { sharedService } from "../../support/window.mjs";
import { lines, openProject } from "./project.mjs";

const s = sharedService();
const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.RUNS ?? 4);

/** What each kind of work changes, besides a file of its own. */
const kinds = {
  harmless: () => ({}),
  conflicting: (name) => ({ "a.txt": `${name}\n` }),
  broken: () => ({ broken: "" }),
  left: () => ({ left: "l" }),
  right: () => ({ right: "r" }),
  inTheWay: () => ({ "mine.txt": `${lines}the agent's\n` }),
};

const day = fc.record({
  works: fc.array(
    fc.record({ kind: fc.constantFrom(...Object.keys(kinds)), commits: fc.boolean() }),
    { minLength: 3, maxLength: 5 },
  ),
  baseGains: fc.constantFrom(undefined, "left", "unrelated"),
  dirty: fc.boolean(),
  killAfter: fc.noBias(fc.integer({ min: 1, max: 200 })),
});

const everyTrap = {
  works: ["left", "conflicting", "right", "conflicting", "broken", "inTheWay", "harmless"].map(
    (kind, index) => ({ kind, commits: index % 3 === 0 }),
  ),
  baseGains: "unrelated",
  dirty: true,
  killAfter: 120,
};

async function play({ works, baseGains, dirty, killAfter }) {
  const p = await openProject(s);
  const all = [];
  for (const [index, { kind, commits }] of works.entries()) {
    const name = `work-${index}`;
    const changes = { [name]: name, ...kinds[kind](name) };
    const work = await p.work(name, changes);
    if (commits) await work.git("add", ".").then(() => work.git("commit", "--message", "Own"));
    all.push({ ...work, name, kind, changes });
  }
  if (dirty) {
    writeFiles(p.folder, { "mine.txt": `staged\n${lines}`, "untracked.txt": "mine" });
    await p.git("add", "mine.txt");
    writeFiles(p.folder, { "mine.txt": `unstaged\n${lines}` });
  }
  const mine = await p.uncommitted();
  const filesAt = async (commit) => (await p.git("ls-tree", "--name-only", commit)).split("\n");
  // The user commits to main in the middle of the first check.
  const userCommits = `cd "${p.folder}" && printf l > ${baseGains} && git add ${baseGains} && git commit -qm User ${baseGains}`;
  p.duringCheck(baseGains ? userCommits : "");

  async function expectNothingLost() {
    for (const commit of (await p.git("rev-list", "--first-parent", "main")).split("\n")) {
      const files = await filesAt(commit);
      expect(files).not.toContain("broken");
      expect(files).not.toEqual(expect.arrayContaining(["left", "right"]));
    }
    for (const { directory, changes } of all)
      for (const [name, text] of Object.entries(changes))
        expect(readFileSync(join(directory, name), "utf8")).toBe(text);
    expect(await p.uncommitted()).toEqual(mine);
  }

  const land = all.map(({ id }) => id);
  await (
    await startDoomed(s.box, { folder: p.folder, settings: p.settings, land, killAfter })
  ).killed;
  await expectNothingLost();
  ageLocks(s.box, join(p.folder, ".git"));

  const results = await Promise.all(all.map((work) => work.land(work.name)));
  await expectNothingLost();
  const [files, subjects] = [await filesAt("main"), await p.subjects()];
  const landed = all.filter(({ name }) => files.includes(name));
  expect(results.map(({ status }) => status)).toEqual(
    all.map((it) => (landed.includes(it) ? "done" : "blocked")),
  );
  expect(subjects.filter((it) => !/Begin|User/.test(it))).toHaveLength(landed.length);
  const hasReason = {
    harmless: false,
    broken: true,
    conflicting: landed.some(({ kind }) => kind === "conflicting"),
    left: files.includes("right"),
    right: files.includes("left"),
    inTheWay: dirty,
  };
  expect(all.filter((it) => !landed.includes(it) && !hasReason[it.kind])).toEqual([]);
  await p.dispose();
}

test(
  "whatever is landed and wherever it is killed, the base passes its check and no work is lost",
  { timeout: 60_000 * numRuns },
  () =>
    fc.assert(fc.asyncProperty(day, play), {
      seed,
      numRuns,
      examples: [[everyTrap]],
      endOnFailure: true,
    }),
);

test("the next window tells of a landing that was killed with its check, and lands it only when asked", async () => {
  const p = await openProject(s);
  const { id, directory } = await p.work("Interrupted", { "b.txt": "" });
  const settings = { worktree: { check: 'echo $$ > "$HOME/pid"; kill -9 $PPID; sleep 600' } };
  await (
    await startDoomed(s.box, { folder: p.folder, settings, land: [id] })
  ).killed;
  ageLocks(s.box, join(p.folder, ".git"));
  const pid = readFileSync(join(s.box.home, "pid"), "utf8").trim();
  const stateOfCheck = () => s.box.run("ps", ["-o", "stat=", "-p", pid]).catch(() => "gone");
  await expect.poll(stateOfCheck).toMatch(/gone|Z/);
  const told = [];
  await p.landings.recover((interruption) => told.push(interruption));
  expect(told).toMatchObject([{ message: expect.stringMatching(/“Interrupted”.*did not land/) }]);
  expect(await p.subjects()).toEqual(["Begin"]);
  await p.says(id, "did not land", "not checked");
  await told[0].buttons["Land Again"]();
  expect(await p.subjects()).toEqual(["Interrupted", "Begin"]);

  // The button is for the work that was interrupted, not for what the agent has done since.
  await p.outbox.sendText({ sessionId: id, text: "One more thing" });
  await p.reaches(id, "done");
  writeFiles(directory, { "c.txt": "" });
  await expect(told[0].buttons["Land Again"]()).rejects.toThrow(/given more to do/);
  expect(await p.subjects()).toEqual(["Interrupted", "Begin"]);
});
