import { expect, test } from "vitest";
import { unitsOf } from "../../../src/features/overview/epics/unit-graph";
import { unitStatusOf } from "../../../src/features/overview/epics/unit-status";

const action = (title, command) => ({ title, command: `agency.${command}` });
const checks = (kind, brief, ...actions) => ({ notes: [{ kind, brief, actions }] });
const noted = (flags, ...actions) => [{ flags, text: "Why.", actions }];
const output = action("Output", "showCheckOutput");
const open = { status: "open", ready: true };
const pr = (state) => ({ item: { pullRequest: { url: "u", state } }, refused: ["pr", "complete"] });
const live = (state, more) => ({ row: { state, flags: ["live"], ...more }, work: null });
const holds = new Map([
  ["task:a", { brief: "waits", reason: "Why.", actions: [action("Retry", "x")] }],
]);
const running = { state: "running", holds: new Map(), starting: [] };

/** By default, a unit whose one commit has been reviewed and pushed. */
function status({ item, row, work, refused = [], ...more }) {
  const pushed = { exists: true, uncommitted: 0, commits: 1, unpushed: 0, reviewed: true };
  return unitStatusOf({
    item: { id: "task:a", key: "a", unit: true, status: "working", blockers: [], ...item },
    can: (id) => !refused.includes(id),
    row: row === null ? undefined : { state: "done", notes: [], flags: [], actions: [], ...row },
    work: work === null ? undefined : { ...pushed, canPropose: true, ...work },
    connected: true,
    isStale: false,
    ...more,
  });
}

test("a conflict is shown in place of checks that pass, but not of checks that fail", () => {
  const conflict = { kind: "warning", brief: "conflicts with main", isConflict: true };
  const shown = (...check) =>
    status({ row: { notes: [conflict, ...checks(...check, output).notes] } }).checks.brief;
  expect([shown("good", "checks pass"), shown("bad", "checks fail")]).toEqual([
    "conflicts with main",
    "checks fail",
  ]);
});

// prettier-ignore
test.each([
  ["blocked | by b, c |", { item: { status: "open", blockers: [{ key: "b" }, { key: "c" }] }, row: null }],
  ["ready | | Start", { item: open, row: null }],
  ["ready | |", { item: open, row: null, run: running }],
  ["started | |", { item: open, run: running }],
  ["starting | |", { item: open, row: null, run: { ...running, starting: ["task:a"] } }],
  ["held | waits: Why. | Retry", { item: open, row: null, run: { ...running, holds } }],
  ["queued | number 2 |", { item: open, row: { queuePosition: 2, notes: noted(["in-queue"]) } }],
  ["held | Why. | Try Again", { item: open, row: { notes: noted(["in-queue", "on-hold"], action("Try Again", "requeue")) } }],
  ["running | Shell: make |", live("running", { activity: "Shell: make" })],
  ["running | marked done |", { ...live("running"), item: { status: "done", finished: true } }],
  ["needs you | Which? | Answer", live("waiting", { concern: "waiting", asks: "Which?" })],
  ["needs you | | Answer", { ...live("waiting", { concern: "waiting" }), isStale: true }],
  ["silent | | Retry", live("running", { concern: "silent", notes: noted(["silent"], action("Stop", "stop"), action("Retry", "retrySilent")) })],
  ["at its limit | | Go on", { row: { state: "stopped", concern: "limit", notes: noted(["atLimit"], action("Go on", "goOn")) } }],
  ["failed | No key. | Retry", { row: { state: "failed", reason: "No key." } }],
  ["stopped | nothing to deliver | Continue…", { row: { state: "stopped" }, work: { commits: 0 } }],
  ["finished its run | |", { work: null }],
  ["finished its run | nothing to deliver | Mark Done…", { work: { commits: 0, reviewed: false } }],
  ["finished its run | nothing left to deliver | Mark Done…", { work: { commits: 0 }, row: { changes: "1 file" } }],
  ["finished its run | 1 commit to push | Review", { work: { unpushed: 1, reviewed: false } }],
  ["finished its run | 2 uncommitted files | Ask to Commit", { work: { uncommitted: 2, unpushed: 1 } }],
  ["started | 1 uncommitted file | Open Checkout", { row: null, work: { uncommitted: 1, reviewed: undefined } }],
  ["finished its run | 1 commit to push | Push…", { work: { unpushed: 1 } }],
  ["finished its run | 1 commit to push | Continue…", { work: { unpushed: 1 }, row: { flags: ["needs-merge"] } }],
  ["finished its run | 1 commit to push |", { work: { unpushed: 1 }, row: checks("busy", "checking", output) }],
  ["checks fail | pushed | Hand to the Agent", { row: checks("bad", "checks fail", action("Hand to the Agent", "handOver"), output) }],
  ["checks fail | pull request open | Output", { ...pr("open"), row: checks("bad", "checks fail", output) }],
  ["finished its run | pushed | Create Pull Request…", {}],
  ["finished its run | pushed | Mark Done…", { work: { canPropose: false } }],
  ["finished its run | pushed | Mark Done…", { refused: ["pr"] }],
  ["finished its run | pushed |", { isStale: true }],
  ["finished its run | gone | Continue…", { work: { exists: false, problem: "gone" } }],
  ["pull request open | | Open Pull Request", { ...pr("open"), work: { reviewed: false } }],
  ["pull request open | 1 commit to push | Push…", { ...pr("open"), work: { unpushed: 1 } }],
  ["pull request merged | | Sync", pr("merged")],
  ["pull request closed | | Open Pull Request", pr("closed")],
  ["unknown | not connected to OpenCode |", { ...live("running"), connected: false }],
  ["done | |", { item: { status: "done", finished: true }, row: { state: "failed" } }],
  ["dropped | |", { item: { status: "dropped", finished: true } }],
])("a unit's state, detail and next action: %s", (expected, facts) => {
  const { state, detail = "", next } = status(facts);
  expect([state, detail, next?.title ?? ""]).toEqual(expected.split("|").map((it) => it.trim()));
});

test("a hold that the user must mend shows its remedy, and keeps Start Anyway for the menu", () => {
  const hold = { remedy: "Merge b into main", actions: [action("Start Anyway", "x")] };
  const run = { ...running, holds: new Map([["task:a", hold]]) };
  const { remedy, next, actions } = status({ item: open, row: null, work: null, run });
  expect([remedy, next, actions[0].title]).toEqual([hold.remedy, undefined, "Start Anyway"]);
});

test("only what Git and Agency allow is offered besides", () => {
  const offered = (facts) =>
    status(facts)
      .actions.map(({ title }) => title)
      .filter((title) => /Push|Pull|Done/.test(title));
  const all = ["Push…", "Create Pull Request…", "Mark Done…"];
  expect(offered({ work: { unpushed: 1, reviewed: false } })).toEqual(all);
  expect(offered({})).toEqual(all.slice(1));
  expect(offered({ work: { unpushed: 1, uncommitted: 1 } })).toEqual(["Mark Done…"]);
  for (const facts of [live("running"), { isStale: true }, { connected: false }])
    expect(offered(facts)).toEqual([]);
});

test("the phases of a task take its place in the graph", () => {
  const item = (id, parentId, ...dependsOn) => ({ id, parentId, dependsOn });
  const items = [
    ...[item("a", "epic"), item("b", "epic", "a"), item("c", "epic", "b")],
    ...[item("b/1", "b"), item("b/2", "b", "b/1"), item("b/3", "b")],
  ];
  const members = Map.groupBy(items, ({ parentId }) => parentId);
  expect(unitsOf(members, { id: "epic" }).map((it) => `${it.item.id} < ${it.dependsOn}`)).toEqual([
    ...["a < ", "b/1 < a", "b/2 < b/1", "b/3 < a", "c < b/2,b/3"],
  ]);
});
