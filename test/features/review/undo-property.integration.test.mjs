// Two sessions and a user change one folder in a random order, between undos and redos. Every line
// that is written names its author, so the disk alone tells whose bytes an operation has taken.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { paused, projects } from "./reviewing.mjs";

const s = projects(process.env.VERSION);

const seed = Number(process.env.SEED ?? 12);
const numRuns = Number(process.env.RUNS ?? 3);

const texts = ["a.txt", "b.txt"];
const committed = {
  "a.txt": "top\n<U-a>\n",
  "b.txt": "top\r\n<U-b>\r\n",
  "image.bin": "\0<U-image>\n",
  "add.sh": 'echo "$1" >> "$2"\n',
};

/** Each gives a session's call, from a fresh line and a file that the others write too. */
const calls = {
  edit: (line, file) => call.edit(file, "top", `top\n${line}`),
  append: (line, file) => call.shell(`echo '${line}' >> ${file}`),
  script: (line, file) => call.shell(`sh add.sh '${line}' ${file}`),
  create: (line) => call.write(`${line.slice(1, -1)}.txt`, `${line}\n`),
  binary: (line) => call.shell(`echo '${line}' >> image.bin`),
  ignored: (line) => call.shell(`sh add.sh '${line}' .env`),
  unignore: (line) => call.shell(`sed -i /env/d .gitignore; sh add.sh '${line}' .env`),
  ignore: (_, file) => call.shell(`echo ${file} >> .gitignore`),
  shorten: () => call.shell("sed -i 1q large.txt"),
};

const who = fc.constantFrom("A", "B");
const file = fc.constantFrom(...texts);
const action = fc.record({ call: fc.constantFrom(...Object.keys(calls), "edit", "script"), file });
const event = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      do: fc.constant("step"),
      who,
      actions: fc.array(action, { minLength: 1, maxLength: 2 }),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      do: fc.constantFrom("save", "write"),
      file: fc.constantFrom(
        ...texts,
        ...texts,
        "image.bin",
        ".env",
        "large.txt",
        "mine.txt",
        ".gitignore",
      ),
    }),
  },
  {
    weight: 3,
    arbitrary: fc.record({ do: fc.constantFrom("undo", "undo", "redo", "restore"), who }),
  },
);

async function play(events, counts) {
  const p = await s.open(committed);
  writeFileSync(p.path(".env"), "<U-env>\n");
  writeFileSync(p.path("large.txt"), `<U-large>\n${"filler\n".repeat(400_000)}`);
  const sessions = { A: p.session(), B: p.session() };
  /** For each session, the step that its model has yet to give. */
  const waiting = {};
  let lines = 0;
  const disk = () =>
    Object.fromEntries(
      readdirSync(p.folder)
        .filter((name) => name !== ".git")
        .map((name) => [name, readFileSync(p.path(name), "latin1")]),
    );
  const linesOn = (files) =>
    Object.entries(files).flatMap(([name, text]) =>
      (text.match(/<[ABU]-\w+>/g) ?? []).map((it) => `${name} ${it}`),
    );

  async function open(name) {
    const steps = events.map(() => {
      const step = {};
      return Object.assign(paused(step), { step });
    });
    await sessions[name].begin(...steps);
    await steps[0].reached;
    waiting[name] = steps;
  }

  async function answer(name, reply) {
    const next = waiting[name].shift();
    Object.assign(next.step, reply);
    next.release();
    if (reply.tools) return waiting[name][0].reached;
    waiting[name] = undefined;
    await sessions[name].rests();
  }

  async function move(name, action) {
    if (waiting[name]) await answer(name, { text: "Done." });
    const session = sessions[name];
    const before = disk();
    const plan = await session
      .plan(action)
      .catch((error) => void expect(error.message).toMatch(/^There is no/));
    if (!plan) return;
    await s.w.undo.apply(plan);
    await session.rests();
    const after = disk();
    const kept = new Set(linesOn(after));
    const gone = linesOn(before).filter((line) => !kept.has(line));
    expect(
      gone.filter((line) => !line.includes(`<${name}-`)),
      `${action} of ${name}`,
    ).toEqual([]);
    expect(
      Object.keys(before).filter((it) => !(it in after) && !it.startsWith(`${name}-`)),
    ).toEqual([]);
    const theirs = (files) => linesOn(files).filter((line) => !line.includes(`<${name}-`));
    expect(theirs(after).toSorted()).toEqual(theirs(before).toSorted());
    counts.operations++;
    counts.linesTakenBack += gone.length;
  }

  await Promise.all(["A", "B"].map(open));
  for (const it of [...events, { do: "undo", who: "A" }, { do: "undo", who: "B" }]) {
    if (it.do === "step") {
      if (!waiting[it.who]) await open(it.who);
      // Calls of one step run at once, and two that rewrite one file would race.
      const [first, second] = it.actions;
      const tools = [
        first,
        ...(second && second.file !== first.file && second.call !== first.call ? [second] : []),
      ].map(({ call, file }) => calls[call](`<${it.who}-${++lines}>`, file));
      await answer(it.who, { tools });
    } else if (it.do === "save") await p.save(it.file, `<U-${++lines}>\n`);
    else if (it.do === "write") {
      appendFileSync(p.path(it.file), `<U-${++lines}>\n`);
      await s.w.activityRecorder.fileChanged(p.path(it.file));
    } else await move(it.who, it.do);
  }
}

test(
  "no undo, redo or restore takes a line or a file that its session did not write",
  async () => {
    const counts = { operations: 0, linesTakenBack: 0 };
    const events = fc.array(event, { minLength: 12, maxLength: 18 });
    await fc.assert(
      fc.asyncProperty(events, (list) => play(list, counts)),
      { seed, numRuns, endOnFailure: true },
    );
    console.log(counts);
    expect(counts.linesTakenBack).toBeGreaterThanOrEqual(numRuns);
  },
  numRuns * 60_000,
);
