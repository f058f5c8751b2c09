import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createPatch } from "diff";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { FolderActivity } from "../../../src/features/review/attribution/activity-log";
import { mergeLines } from "../../../src/base/merge-lines";
import { editedBy } from "../../../src/sessions/tool-effects";
import { pruneFolders } from "../../../src/base/files/prune";
import { authorOf } from "../../../src/features/review/attribution/command-author";
import { fileAccessOf } from "../../../src/features/review/attribution/file-access";
import { replay } from "../../../src/features/review/attribution/replay";
import { applyChange } from "../../../src/features/review/merge-files";

test.each([
  ["ls -la; git status && cat a | grep x 2>&1", [], false],
  ["echo 'a > b' >> 'my notes.md'", ["/p/my notes.md"], false],
  ["cd src && rm -rf old\nmv a b", ["/p/src/old", "/p/src/a", "/p/src/b"], false],
  ["cp a b", ["/p/b"], false],
  ["while [ ! -f go ]; do sleep 1; done; touch x", ["/p/x"], false],
  ["npm test > out.log", ["/p/out.log"], true],
  ["git checkout main", [], true],
  ["rm *.o", [], true],
  ["echo x > $OUT", [], true],
  ["cd $DIR; touch x", [], true],
  ["echo $(make)", [], true],
  ["# tidy up\nrm a", [], true],
])("the command %j writes %j, and anything else: %s", (command, targets, mayWriteAnything) => {
  expect(fileAccessOf(command, "/p")).toMatchObject({ targets, mayWriteAnything });
});

test("a command uses up only a file that it reads and then removes", () => {
  const command = "sed -i s/a/b/ kept; rm other; cat .env > new; echo x > t; cat t; rm .env t";
  expect(fileAccessOf(command, "/p").usedUp).toEqual(["/p/.env"]);
});

test("a patch names every file that it adds, changes, moves or deletes", () => {
  const patchText =
    "*** Begin Patch\n*** Add File: n\n+*** Delete File: no\n*** Update File: a b\n*** Move to: c\n*** Delete File: d\n*** End Patch";
  expect(editedBy({ name: "patch", status: "completed", input: { patchText } })).toEqual([
    "n",
    "a b",
    "c",
    "d",
  ]);
});

const edit = (oldString, newString, patch) => ({
  tool: { input: { oldString, newString } },
  patch,
});
const write = (content) => ({ tool: { input: { content } } });

test("a tool's change is separated from an edit before or after it, and includes its formatter's changes", () => {
  expect(replay("a\r\nb\r\n", "a\r\nx\r\ny\r\n", [edit("b\n", "x\ny\n")])).toBe("whole");
  expect(replay("a\nb\n", "a \nB\n", [edit("b", "B")])).toEqual({
    before: "a \nb\n",
    after: "a \nB\n",
  });
  expect(replay("a\n", "MINE\n", [edit("mine", "MINE")])).toEqual({
    before: "mine\n",
    after: "MINE\n",
  });
  expect(replay("", "f('x')\nmine\n", [write("f('x')\n")])).toEqual({
    before: "",
    after: "f('x')\n",
  });
  expect(replay("", 'f("x");\n', [write("f( 'x' )")])).toBe("whole");
  expect(replay("  a\n", "  b\n", [edit("a ", "b ", createPatch("f", "a\n", "b\n"))])).toBe(
    "whole",
  );
  expect(replay("a\n", "theirs\n", [edit("mine", "MINE")])).toBeUndefined();
});

test("a command that runs for minutes is not taken for the author of a file that it does not name", () => {
  const change = {
    path: "/p/a",
    root: "/p",
    since: 0,
    until: 900_001,
    at: 5001,
    byUser: false,
    deleted: false,
  };
  const by = (call, more) =>
    authorOf(
      { ...change, ...more },
      {
        own: [{ from: 1000, targets: [], mayWriteAnything: true, ...call }],
        siblings: [],
        unrelated: [],
      },
    );
  expect([
    by({ until: 9000 }),
    by({ until: 900_000 }),
    by({ until: 9000, background: true }),
    by({ until: 900_000, targets: ["/p/a"] }),
    by({ until: 9000 }, { at: undefined }),
    by({ until: 9000 }, { path: "/p/.omo/state.json" }),
  ]).toEqual(["session", "unclear", "unclear", "session", "unclear", "others"]);
});

test("a merge keeps both sides' lines, and refuses changes to the same line", () => {
  expect(mergeLines("a\nb\n", "a\nb\nmine\n", "a\n")).toBe("a\nmine\n");
  expect(mergeLines("a\nb\n", "a\nb\nmine\n", "a")).toBe("a\nmine\n");
  expect(mergeLines("a\nb\n", "a\nB\n", "a\n")).toBeUndefined();
  const fates = fc.array(fc.constantFrom("both", "agent", "user", "removed by the user"));
  fc.assert(
    fc.property(fates, (list) => {
      const text = (...kept) =>
        list.map((fate, index) => (kept.includes(fate) ? `${index}\n` : "")).join("");
      const merged = mergeLines(
        text("both", "agent", "removed by the user"),
        text("both", "agent", "user"),
        text("both", "removed by the user"),
      );
      expect([undefined, text("both", "user")]).toContain(merged);
    }),
  );
});

test("a change is taken out of a file in any encoding, with the file's own line ends", () => {
  const file = (text) => ({ kind: "file", bytes: Buffer.from(text, "latin1") });
  expect(
    applyChange(file("\xe9\r\nb\r\nmine\r\n"), file("\xe9\nb\n"), file("\xe9\nold\n")),
  ).toEqual(file("\xe9\r\nold\r\nmine\r\n"));
  expect(applyChange(file("\0a\nb\nmine\n"), file("\0a\nb\n"), file("\0a\n"))).toBe("clash");
});

test("backups are deleted once they are too old or too large in all, but never the newest for its size", async () => {
  const parent = mkdtempSync(join(tmpdir(), "agency-prune-"));
  onTestFinished(() => rmSync(parent, { recursive: true }));
  const names = [20, 2, 1, 0].map((days) =>
    new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10),
  );
  for (const name of names) {
    mkdirSync(join(parent, name));
    writeFileSync(join(parent, name, "file"), "x".repeat(10));
  }
  const left = (bytes) => pruneFolders(parent, { days: 14, bytes }).then(() => readdirSync(parent));
  expect([await left(100), await left(25), await left(1)]).toEqual(
    [1, 2, 3].map((it) => names.slice(it)),
  );
});

test.each([
  ["a kernel tick", 5_000_003, 5_000_000.9],
  ["whole seconds", 5_000_900, 5_000_000],
])("a new file whose timestamp lags by %s does not seem deleted again", (_, missingAt, changed) => {
  const path = "/project/new.md";
  const contents = (...observations) => {
    const activity = new FolderActivity();
    for (const it of observations) activity.add({ path, ...it });
    return activity.observationsOf(path).map(({ content }) => content);
  };
  const missing = { seen: missingAt, changed: missingAt, content: null };
  const file = { changed, born: changed, content: "text" };
  expect(contents(missing, { ...file, seen: missingAt + 7 })).toEqual([null, "text"]);
  expect(contents({ ...file, seen: missingAt - 1 }, missing)).toEqual(["text", null]);
});
