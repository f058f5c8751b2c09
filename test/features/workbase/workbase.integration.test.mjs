import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { call } from "../../../scripts/sandbox/model.mjs";
import { createWorkbase } from "../../../scripts/sandbox/workbase.mjs";
import { describeSync } from "../../../src/platform/agency/actions";
import { readReady } from "../../../src/platform/agency/graph";
import { held } from "../../support/service.mjs";
import { sharedService } from "../../support/window.mjs";

const s = sharedService();
let base;
beforeAll(async () => (base = await createWorkbase(s.box)));

async function open(more) {
  const window = await s.open({ folder: base.root, ...more });
  await window.workbases.refresh();
  const [model] = window.workbases.shown;
  const item = (key) => model.items.find((it) => it.key === key);
  const perform = (key, actionId, options) =>
    window.workbaseActions.perform(model, item(key), actionId, options);
  const preview = (key, actionId) => window.workbaseActions.preview(model, item(key), actionId);
  return { ...window, model, item, perform, preview };
}

/** A folder with one program, which is a shell script. */
function program(name, script) {
  const folder = s.box.folder(`.${name}`, { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, name), 0o755);
  return folder;
}

const git = (task, ...args) => s.box.run("git", args, { cwd: base.checkout(task) });
const document = (task) => join(base.root, "tasks", task, "TASK.md");

test("the workbase model follows the disk, also in folders that were just made, one read at a time", async () => {
  const log = join(s.box.home, "reads");
  const real = join(s.box.home, ".programs/agency");
  const logged = program(
    "agency",
    `[ "$1" = graph ] || exec ${real} "$@"\necho in >>${log}; ${real} "$@"; echo out >>${log}`,
  );
  const { item, model } = await open({ settings: { agencyPath: join(logged, "agency") } });
  const front =
    "ticketUrl: null\nrepo: shop\nbranch: task/hand\nbase: main\npr: null\nstatus: open";
  for (let edit = 1; edit <= 30; edit++) {
    s.box.folder("workbase/tasks/hand", {
      "TASK.md": `---\n${front}\ndescription: v${edit}\n---\n`,
    });
    if (edit % 10 === 0) await expect.poll(() => item("hand")?.description).toBe(`v${edit}`);
    else if (edit < 10) void model.refresh();
  }
  rmSync(join(base.root, "tasks/hand"), { recursive: true });
  await expect.poll(() => item("hand")).toBeUndefined();
  await model.current();
  expect(readFileSync(log, "utf8")).toMatch(/^(in\nout\n){2,10}$/);
});

test("validation issues are listed, and a workbase with no graph keeps its last one", async () => {
  const { model, item } = await open();
  const text = readFileSync(document("fix-copy"), "utf8");
  writeFileSync(document("fix-copy"), text.replace("repo: shop", "repo: nope"));
  await expect
    .poll(() => model.issues)
    .toEqual([{ path: "tasks/fix-copy/TASK.md", message: "Unknown repository alias 'nope'" }]);
  writeFileSync(document("fix-copy"), text.replace("repo: shop", "repo: ["));
  await expect.poll(() => model.failure?.message).toMatch(/Flow sequence.*Correct the workbase/s);
  expect(model.issues.map(({ path }) => path)).toContain("tasks/fix-copy/TASK.md");
  expect(item("fix-copy")).toBeDefined();
  writeFileSync(document("fix-copy"), text);
  await expect.poll(() => [model.failure, model.issues]).toEqual([undefined, []]);
});

test("a wrong field of a document is named in one sentence, whichever form the document has", async () => {
  const { model } = await open();
  const slips = [
    ["tasks/fix-copy/TASK.md", /status: .*/, "status: in progress"],
    ["tasks/backend-api/TASK.md", /^(branch|base|pr|status): .*\n/gm, ""],
    ["tasks/payment-ui/TASK.md", "pr: null", "pr: 12\nrepos: [{ repo: shop }]"],
    ["tasks/gift-cards/TASK.md", "id: ui", "id: 3"],
    ["epics/checkout/EPIC.md", "dependsOn", "dependson"],
  ];
  for (const [name, right, wrong] of slips) {
    const path = join(base.root, name);
    const text = readFileSync(path, "utf8");
    writeFileSync(path, text.replace(right, wrong));
    onTestFinished(() => writeFileSync(path, text));
  }
  await model.refresh();
  expect(slips.map(([name]) => model.issues.find(({ path }) => path === name).message)).toEqual([
    '"status" is "in progress". Expected: "open", "working", "delegated", "done", "dropped".',
    '"branch" is missing. "base" is missing. "pr" is missing.',
    expect.stringMatching(
      /^"repos\[0\]\.ref" is missing\. "pr" is 12\. Expected: string, an object, null\.$/,
    ),
    '"phases[1].id" is 3. Expected: string.',
    '"tasks[2].dependson" is not a known field. Expected: "id", "dependsOn".',
  ]);
  expect(model.failure.message).toMatch(/EPIC\.md: "tasks\[2\]\.dependson" is not a known field/);
});

test("what Agency does not allow is refused with Agency's reason", async () => {
  const { perform } = await open();
  await expect(perform("fix-copy", "push")).rejects.toMatchObject({
    blocked: true,
    message: "Agency cannot push fix-copy: Item must be working before publication.",
  });
  await expect(perform("checkout", "archive")).rejects.toThrow(/all children must be terminal/);
});

const published = () => s.box.run("git", ["branch", "--list", "task/*"], { cwd: base.remote });

test("a pull request for a task that was never started is refused, and makes nothing", async () => {
  await expect((await open()).perform("fix-copy", "pr")).rejects.toThrow(
    "Nothing was published. fix-copy has no checkout.",
  );
  expect([await published(), existsSync(base.checkout("fix-copy"))]).toEqual(["", false]);
});

test("ready units start side by side, and one that fails does not stop the others", async () => {
  const window = await open();
  const ready = (await readReady(window.agency, base)).map(({ key }) => key);
  expect(ready).toEqual(["backend-api", "gift-cards/schema", "gift-cards/ui", "fix-copy"]);
  const lock = join(
    base.root,
    `.agency-worktree-${Buffer.from("gift-cards:ui").toString("hex")}.lock`,
  );
  writeFileSync(lock, "");
  s.script("Start the task", {
    tools: [call.shell('echo "$AGENCY_TARGET $AGENCY_WRITABLE_CHECKOUT"')],
  });
  const targets = ready.map((key) => `tasks/${key.replace("/", "/phases/")}`);
  const results = await Promise.all(targets.map((target) => window.launch({ target })));
  rmSync(lock);

  expect(
    results.map(({ status }) => status),
    JSON.stringify(results),
  ).toEqual(["admitted", "admitted", "failed", "admitted"]);
  expect(results[2].message).toContain(`rm '${lock}'`);
  for (const [index, task] of [
    [0, "backend-api"],
    [3, "fix-copy"],
  ]) {
    await expect
      .poll(() => s.truth.shellOutputs(results[index].sessionId))
      .toEqual([`execution-unit:task/${task} ${base.checkout(task)}`]);
  }
});

test("a unit's changes come from its checkout, and its turns are not offered for undoing", async () => {
  const window = await open();
  s.script("Edit the checkout", {
    tools: [call.shell('echo more >> "$AGENCY_WRITABLE_CHECKOUT/README.md"')],
  });
  const id = await window.start("Edit the checkout", { target: "tasks/fix-copy" });
  await expect
    .poll(() => window.diffStats.of(id).diffStat)
    .toEqual({ files: 1, additions: 1, deletions: 0 });
  await window.reaches(id, "done");
  await expect(window.undo.plan(id, "undo")).rejects.toThrow(/do not cover an Agency checkout/);
});

test("what could not be finished is refused before anything is published, and loose work is named", async () => {
  const { preview } = await open();
  const inCheckout = (...args) => git("backend-api", ...args);
  const refused = (actionId, reason) =>
    expect(preview("backend-api", actionId)).rejects.toThrow(reason);
  await refused("push", "has no commits that main lacks");
  await refused("pr", "has no commits that main lacks");
  expect(await preview("backend-api", "complete")).toEqual([]);
  expect(await preview("payment-ui", "drop")).toEqual([]);

  writeFileSync(join(base.checkout("backend-api"), "api.ts"), "");
  await refused("push", "1 uncommitted file: api.ts");
  expect(await preview("backend-api", "complete")).toEqual([
    "backend-api has 1 uncommitted file: api.ts.",
  ]);
  await inCheckout("add", ".");
  await inCheckout("commit", "--message", "Add the endpoint");
  for (const actionId of ["complete", "drop"]) {
    expect(await preview("backend-api", actionId)).toEqual(["backend-api has 1 unpushed commit."]);
  }
  await inCheckout("switch", "--detach");
  await refused("pr", "is not on its branch");
  await inCheckout("switch", "task/backend-api");

  const withoutGh = await open({ env: { PATH: join(s.box.home, ".programs") } });
  await expect(withoutGh.perform("backend-api", "pr")).rejects.toThrow(
    /gh is not on the editor's PATH/,
  );
  const gh = program("gh", "echo 'Please run: gh auth login' >&2; exit 4");
  const loggedOut = await open({ env: { PATH: `${gh}:${s.box.env.PATH}` } });
  await expect(loggedOut.perform("backend-api", "pr")).rejects.toThrow(/published.*gh auth login/);
  const rename = (...names) => s.box.run("git", ["branch", "-m", ...names], { cwd: base.remote });
  await rename("main", "trunk");
  await expect(loggedOut.perform("backend-api", "pr")).rejects.toThrow(/origin has no branch main/);
  await rename("trunk", "main");

  const file = join(base.root, "agency.json");
  const config = readFileSync(file, "utf8");
  const delivery = { provider: "lab", createCommand: ["glab"], queryCommand: ["glab"] };
  writeFileSync(file, JSON.stringify({ ...JSON.parse(config), delivery }));
  await refused("pr", "with glab, which was not found");
  writeFileSync(file, config);
  expect(await published()).toBe("");
});

test("a push is refused in Agency's words while the checkout is dirty, and then reaches the remote", async () => {
  const { perform, preview } = await open();
  await expect(perform("fix-copy", "push")).rejects.toThrow(
    /Agency could not push fix-copy: .*(dirty|clean).* retry/is,
  );
  await git("fix-copy", "commit", "--all", "--message", "Say more");
  expect(await perform("fix-copy", "push")).toMatchObject({ remote: "origin" });
  expect(await s.box.run("git", ["rev-parse", "task/fix-copy"], { cwd: base.remote })).toBe(
    await git("fix-copy", "rev-parse", "HEAD"),
  );
  expect(await preview("fix-copy", "complete")).toEqual([]);
});

test("a base that has moved is merged before a push, if the preview said so and nothing conflicts", async () => {
  const { perform, preview } = await open();
  const cwd = join(s.box.home, "colleague");
  await s.box.run("git", ["clone", base.remote, cwd]);
  async function deliver(file, force = []) {
    writeFileSync(join(cwd, file), "Theirs\n");
    for (const args of [
      ["add", "."],
      ["commit", "--message", file],
      ["push", ...force],
    ])
      await s.box.run("git", args, { cwd });
  }
  const tip = () => git("fix-copy", "rev-parse", "HEAD");
  const before = await tip();
  const [mine] = (await git("fix-copy", "show", "--format=", "--name-only")).split("\n");
  await deliver(mine);
  await expect(preview("fix-copy", "push")).rejects.toThrow(`they conflict in ${mine}. Choose`);

  await s.box.run("git", ["reset", "--hard", "HEAD~"], { cwd });
  await deliver("theirs.txt", ["--force"]);
  await expect(perform("fix-copy", "push")).rejects.toThrow(/not an ancestor/);
  expect(await preview("fix-copy", "push")).toEqual([expect.stringContaining("first merged")]);
  expect(await tip()).toBe(before);
  const hooks = program("pre-push", "exit 1");
  await git("fix-copy", "config", "core.hooksPath", hooks);
  await expect(perform("fix-copy", "push")).rejects.toThrow("The merge of origin/main stays");
  await git("fix-copy", "config", "--unset", "core.hooksPath");
  await perform("fix-copy", "push");
  expect(readFileSync(join(base.checkout("fix-copy"), "theirs.txt"), "utf8")).toBe("Theirs\n");
  expect(await git("fix-copy", "rev-parse", "HEAD~")).toBe(before);
  expect(await git("fix-copy", "rev-parse", "origin/task/fix-copy")).toBe(await tip());
});

test("a pull request gets as far as the gh command, whose failure is passed on", async () => {
  const log = join(s.box.home, "gh-calls");
  const gh = program(
    "gh",
    `echo "$@" >>${log}\n[ "$2" = list ] && echo [] && exit\necho no host here >&2; exit 1`,
  );
  const { perform } = await open({ env: { PATH: `${gh}:${s.box.env.PATH}` } });
  await git("fix-copy", "commit", "--allow-empty", "--message", "Not yet pushed");
  await git("fix-copy", "config", "core.hooksPath", program("pre-push", "exit 1"));
  await expect(perform("fix-copy", "pr")).rejects.toThrow(/^(?!.*on the remote).*push/s);
  await git("fix-copy", "config", "--unset", "core.hooksPath");
  await expect(perform("fix-copy", "pr", { draft: true })).rejects.toThrow(
    /no host here.*fix-copy is on the remote/s,
  );
  expect(readFileSync(log, "utf8")).toMatch(
    /^pr create .*--base main --head task\/fix-copy --draft$/m,
  );
});

test("a unit with a worktree starts while its remote is unreachable", async () => {
  const window = await open({ env: { GIT_ALLOW_PROTOCOL: "none" } });
  await expect(window.perform("fix-copy", "push")).rejects.toThrow(/not allowed/);
  await window.reaches(await window.start("Offline", { target: "tasks/fix-copy" }), "done");
});

test("done unblocks what depends on it, and reopening or dropping blocks that again", async () => {
  const { perform, item } = await open();
  const summary = "--all done; $(nothing) <id>";
  await perform("backend-api", "complete", { inputs: { summary } });
  expect(readFileSync(document("backend-api"), "utf8")).toContain(summary);
  expect([item("payment-ui").ready, item("checkout").progress]).toMatchObject([
    true,
    { done: 1, total: 3 },
  ]);
  await perform("backend-api", "reopen");
  await perform("backend-api", "drop");
  expect([item("backend-api").status, item("payment-ui").ready]).toEqual(["dropped", false]);
});

test("a task is created with a spec as its prose, synced, and archived once its session rests", async () => {
  const window = await open();
  const { model, item, workbaseActions, perform, preview } = window;
  const task = { id: "wrap", description: "- Wrap gifts", repo: "shop", base: "main" };
  const path = await workbaseActions.createTask(model, {
    ...task,
    epic: item("checkout"),
    body: "# Wrap\n\n---\n\nPaper.",
  });
  expect(item("wrap")).toMatchObject({
    parentId: "epic:checkout",
    description: "- Wrap gifts",
    ready: true,
  });
  expect(readFileSync(path, "utf8")).toMatch(/status: open\n---\n\n# Wrap\n\n---\n\nPaper\.\n$/);
  await expect(workbaseActions.createTask(model, task)).rejects.toThrow(/already exists/);

  const turn = held();
  s.script("task/wrap", turn);
  const id = await window.start(undefined, { target: "tasks/wrap" });
  await window.reaches(id, "running");
  expect(describeSync("wrap", await perform("wrap", "sync"))).toEqual({
    isWhole: false,
    message: expect.stringMatching(/^wrap is not fully synced:\n.*gh pr list/s),
  });
  writeFileSync(join(base.checkout("wrap"), "paper.txt"), "Red");
  const { warnings } = await perform("wrap", "sync");
  expect(describeSync("wrap", { warnings }).message.split("\n")[1]).toContain("gh pr list");
  const dirty = warnings.filter(({ message }) => message.includes("is dirty"));
  expect(describeSync("wrap", { warnings: dirty }).message).toMatch(/^wrap is synced:\n/);
  await perform("wrap", "drop");
  await expect(perform("wrap", "archive")).rejects.toThrow(/still at work/);
  turn.release();
  await window.reaches(id, "done");
  await expect(preview("wrap", "archive")).rejects.toThrow(/uncommitted file: paper.txt/);
  s.box.folder(".config/git", { ignore: "paper.txt\n*.bin\n" });
  writeFileSync(join(base.checkout("wrap"), "huge.bin"), Buffer.alloc(21 * 2 ** 20));
  expect(await preview("wrap", "archive")).toEqual([
    expect.stringMatching(/copied first.*: paper.txt.$/),
    expect.stringMatching(/deleted for good: huge.bin.$/),
  ]);
  const { backup } = await perform("wrap", "archive");
  expect(readFileSync(join(backup, "wrap/paper.txt"), "utf8")).toBe("Red");
  expect([item("wrap"), existsSync(path)]).toEqual([undefined, false]);
  const span = await window.changes.wholeSpan(await window.sessionActions.load(id));
  await expect(window.changes.recorded(span)).rejects.toThrow("archived or renamed");
});
