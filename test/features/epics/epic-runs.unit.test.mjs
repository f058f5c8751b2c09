// A run while the user changes its epic. The workbase is a list, and a launch is only noted.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { EpicRuns } from "../../../src/features/epics";

vi.mock("../../../src/features/launch", () => ({
  readTips: async () => undefined,
  missingCommits: async (git, model, { dependsOn }) =>
    dependsOn.length > 0 ? { message: "Merge it.", isFetched: true } : undefined,
}));

const root = "/workbase";
const epicOf = (key) => ({ id: `epic:${key}`, kind: "epic", key, finished: false });
const taskOf = (key, more) => ({
  ...{ id: `task:${key}`, key, parentId: "epic:e", directory: join(root, key), unit: true },
  ...{ status: "open", ready: true, blockers: [], dependsOn: [] },
  checkout: { repo: "shop", branch: `task/${key}`, base: "main" },
  ...more,
});

function setUp(outcome = () => "admitted") {
  const dataFolder = mkdtempSync(join(tmpdir(), "epic-runs-"));
  const closed = new AbortController();
  const ignore = () => {};
  const model = { workbase: { root }, items: [epicOf("e"), taskOf("a")], refresh: ignore };
  model.current = () => model;
  const launches = [];
  const queue = new Map();
  const agents = ["build", "plan"].map((id) => ({ id, primary: true, mode: "primary" }));
  const runs = new EpicRuns({
    dataFolder,
    shuttingDown: closed.signal,
    onError: (error) => expect.soft(error).toBeUndefined(),
    addRefresher: ignore,
    preferredAgent: () => "build",
    folders: () => [root],
    git: ignore,
    store: { health: { state: "connected" }, onDidChangeHealth: ignore, roots: () => [] },
    connection: { connectOrStart: () => ({ agents: () => agents }) },
    workbases: { shown: [model], at: () => model, onChange: ignore },
    launchQueue: {
      entries: {
        onChange: ignore,
        get: ignore,
        find: (id) => queue.has(id) && { item: { permit: queue.get(id) } },
      },
      itemIn: () => (queue.has("a") ? { sessionId: "a" } : undefined),
      withdraw: async (id) => queue.delete(id),
      advance: () => queue.forEach((permit, id) => existsSync(permit) || queue.delete(id)),
    },
    launcher: {
      async launch({ target, agent, permit }) {
        launches.push(`${target} as ${agent}`);
        const status = await outcome();
        if (status === "queued") queue.set(target, permit);
        else model.items.find(({ key }) => key === target).status = "working";
        return { status, sessionId: target };
      },
    },
  });
  onTestFinished(async () => {
    await runs.advance();
    closed.abort();
    await runs.advance();
    rmSync(dataFolder, { recursive: true });
  });
  const become = (...items) => ((model.items = items), runs.advance());
  return {
    ...{ launches, queue, become },
    run: (agent) => runs.run(model, model.items[0], agent),
    pause: () => runs.pause(model, model.items[0]),
    release: () => runs.release(model, model.items[1]),
    state: () => runs.of(model, model.items[0]),
  };
}

test("a queued unit starts as the agent that the epic was last run as", async () => {
  const { run, launches } = setUp(() => "queued");
  await run("build");
  await run("build");
  await run("plan");
  expect(launches).toEqual(["a as build", "a as plan"]);
});

test("Start Anyway outlasts a pause, but not a further dependency", async () => {
  const { run, pause, release, become, launches, state } = setUp(() => "queued");
  const others = ["x", "y"].map((key) => taskOf(key, { id: key, parentId: undefined }));
  const needing = (...dependsOn) => become(epicOf("e"), taskOf("a", { dependsOn }), ...others);
  await needing("x");
  await run();
  await release();
  await pause();
  await run();
  expect([launches.length, state().holds.size]).toEqual([2, 0]);
  await pause();
  await needing("x", "y");
  await run();
  expect([launches.length, state().holds.size]).toEqual([2, 1]);
});

test("a queued unit that gains a dependency leaves the queue, and waits for it and its commits", async () => {
  const { run, become, launches, queue, state } = setUp(() => "queued");
  const other = taskOf("x", { parentId: undefined });
  const needing = (more) => become(epicOf("e"), taskOf("a", more), other);
  await run();
  await needing({ dependsOn: [other.id], ready: false });
  expect([queue.size, state().holds.size]).toEqual([0, 0]);
  await needing({});
  expect([launches.length, queue.size]).toEqual([2, 1]);
  await needing({ dependsOn: [other.id] });
  expect([launches.length, queue.size]).toEqual([2, 0]);
  expect(state().holds.get("task:a")).toMatchObject({ kind: "commits" });
});

test("a run that is paused while it starts its units does not say that it is running", async () => {
  const { run, pause } = setUp(() => pause().then(() => "admitted"));
  expect((await run()).message).toBe("e is paused. Started a.");
});

test.each([
  ["reopened", "admitted", "b was reopened"],
  ["cancelled", "queued", "b was taken out"],
])("a %s unit stays held under a new id", async (kind, status, reason) => {
  const { run, launches, queue, become, state } = setUp(() => status);
  await run();
  queue.clear();
  await become(epicOf("e"), taskOf("a"));
  await become(epicOf("e"), taskOf("b", { checkout: taskOf("a").checkout }));
  expect(launches).toEqual(["a as build"]);
  expect([...state().holds]).toMatchObject([
    ["task:b", { kind, reason: expect.stringContaining(reason) }],
  ]);
});

test("a unit that the user has queued again is followed and not launched, so that a second Cancel holds", async () => {
  const { run, launches, queue, become, state } = setUp(() => "queued");
  const holds = async () => {
    await become(epicOf("e"), taskOf("a"));
    return [...state().holds.values()].map(({ kind }) => kind);
  };
  await run();
  queue.clear();
  expect(await holds()).toEqual(["cancelled"]);
  queue.set("a", undefined);
  expect(await holds()).toEqual([]);
  queue.clear();
  expect([await holds(), launches]).toEqual([["cancelled"], ["a as build"]]);
});

test("a paused epic that got another task is followed when it is renamed", async () => {
  const { run, pause, become, state } = setUp();
  await run();
  await pause();
  await become(epicOf("e"), taskOf("a"), taskOf("b"));
  await become(epicOf("f"), ...["a", "b"].map((key) => taskOf(key, { parentId: "epic:f" })));
  expect(state()).toMatchObject({ epic: "f", state: "paused" });
});

test("an empty epic does not take over the run of one that was emptied and deleted", async () => {
  const { run, launches, become } = setUp();
  await run();
  await become(epicOf("e"), epicOf("other"));
  await become(epicOf("other"));
  await become(epicOf("other"), taskOf("b", { parentId: "epic:other" }));
  expect(launches).toEqual(["a as build"]);
});
