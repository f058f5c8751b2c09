import { expect, test, vi } from "vitest";
import { call } from "../../scripts/sandbox/model.mjs";
import { held } from "../support/service.mjs";
import { sharedService } from "../support/window.mjs";

const s = sharedService();
const probe = call.shell(
  'echo "$WHO|$EXTRA|$HERDR_ENV|$AGENCY_TARGET|$VSCODE_PID|$ELECTRON_RUN_AS_NODE|$HOME"',
);
const editor = {
  env: {
    WHO: "editor",
    HERDR_ENV: "1",
    AGENCY_TARGET: "inherited",
    VSCODE_PID: "1",
    ELECTRON_RUN_AS_NODE: "1",
  },
  settings: { environment: { EXTRA: "added" } },
};
const ours = () => `editor|added|||||${s.box.home}`;

/**
 * Gives a wait for the window to have set the environment that many times from now. A scripted model
 * answers within milliseconds, and would race with it.
 */
function whenSet(window, times) {
  const { mock } = vi.spyOn(window.environments, "set");
  const count = () => mock.settledResults.filter(({ type }) => type === "fulfilled").length;
  return () => vi.waitUntil(() => count() >= times, 20_000);
}

test("the root and its child both get the editor's cleaned environment", async () => {
  const window = await s.open(editor);
  s.script("probe root", { tools: [probe, call.subagent("general", "Child", "probe child")] });
  const bothSet = whenSet(window, 2);
  s.script("probe child", () => bothSet().then(() => ({ tools: [probe] })));
  const root = await window.start("probe root");
  await window.reaches(root, "done");
  const [child] = await s.truth.children(root);
  expect([await s.truth.shellOutputs(root), await s.truth.shellOutputs(child.id)]).toEqual([
    [ours()],
    [ours()],
  ]);
});

test("it is set again before each admission, after another client replaced it", async () => {
  const window = await s.open(editor);
  const sessionId = await window.start("first");
  await window.reaches(sessionId, "done");
  await s.client.session.environment({ sessionID: sessionId, variables: { WHO: "tui" } });
  s.script("probe again", { tools: [probe] });
  await window.outbox.sendText({ sessionId, text: "probe again" });
  await expect.poll(() => s.truth.shellOutputs(sessionId)).toEqual([ours()]);
});

test("a session that is not ours keeps its environment, and so does another client's fork of ours", async () => {
  const window = await s.open(editor);
  s.script("probe theirs", { tools: [call.shell("echo $WHO")] });
  const origin = await window.start("first");
  await window.reaches(origin, "done");
  const theirs = await s.client.session.create({ location: { directory: window.folder } });
  const fork = await s.client.session.fork({ sessionID: origin });
  for (const { id: sessionId } of [theirs, fork]) {
    await window.outbox.sendText({ sessionId, text: "probe theirs" });
    await expect.poll(() => s.truth.shellOutputs(sessionId)).toEqual(["service"]);
  }
});

test("a window on another workspace neither takes away our additions nor brings its own", async () => {
  const outer = s.box.folder("outer");
  const settings = { environment: { EXTRA: "theirs" } };
  const { proxy, window: other } = await s.proxied({ ...editor, settings, folder: outer });
  const adding = await s.open({ ...editor, folder: s.box.folder("outer/adding") });
  const plain = await s.open({ env: editor.env, folder: s.box.folder("outer/plain") });
  const step = held({ tools: [call.shell('echo "[$EXTRA]"')] });
  s.script("probe beside", step);
  const ids = [await adding.start("probe beside"), await plain.start("probe beside")];
  for (const id of ids) await other.reaches(id, "running");
  const sets = () => proxy.seen.filter((line) => line.endsWith("/environment"));
  await expect.poll(sets).toEqual([expect.stringContaining(ids[1])]);
  step.release();
  await expect
    .poll(() => Promise.all(ids.map(s.truth.shellOutputs)))
    .toEqual([["[added]"], ["[]"]]);
});

test("a window that reads a session while another is launching it leaves that one's additions", async () => {
  const other = await s.proxied({ env: editor.env, folder: s.box.folder("racing") });
  const adding = await s.proxied({ ...editor, folder: s.box.folder("racing/adding") });
  const [hasRead, isPrepared, hasRun] = [1, 2, 3].map(() => Promise.withResolvers());
  const isKnown = () => other.window.store.roots().length > 0;
  // The other window reads the session as it was created, and next hears that it runs.
  adding.proxy.before(/api\/session\/ses_/, () => hasRead.promise);
  other.proxy.before(/\/message/, () => (hasRead.resolve(), isPrepared.promise));
  other.proxy.before(/^GET/, () => isKnown() && hasRun.promise);
  adding.proxy.before(/\/prompt/, () => (isPrepared.resolve(), vi.waitUntil(isKnown, 10_000)));
  const step = held({ tools: [call.shell('echo "[$EXTRA]"')] });
  s.script("probe the race", step);
  const id = await adding.window.start("probe the race");
  await expect.poll(() => other.window.store.get(id)?.running).toBe(true);
  hasRun.resolve();
  await other.window.connection.refresh();
  step.release();
  await expect.poll(() => s.truth.shellOutputs(id)).toEqual(["[added]"]);
  expect(other.proxy.seen.filter((line) => line.endsWith("/environment"))).toEqual([]);
});

test("a window that reconnects leaves the additions of a workspace that has sent since", async () => {
  const { proxy, window: first } = await s.proxied({ env: editor.env });
  const sessionId = await first.start("first");
  await first.reaches(sessionId, "done");
  proxy.cutEvents();
  await expect.poll(() => first.store.health.state).toBe("disconnected");
  const adding = await s.open({ ...editor, folder: first.folder });
  const step = held({ tools: [call.shell('echo "[$EXTRA]"')] });
  s.script("probe the return", step);
  await adding.outbox.sendText({ sessionId, text: "probe the return" });
  proxy.heal();
  await first.reaches(sessionId, "running");
  await first.connection.refresh();
  step.release();
  await expect.poll(() => s.truth.shellOutputs(sessionId)).toEqual(["[added]"]);
});

test("a session is still this workspace's after its additions are taken away", async () => {
  const settings = { ...editor.settings };
  const window = await s.open({ ...editor, settings });
  const step = held({ tools: [call.subagent("general", "Probe", "probe later")] });
  s.script("delegate later", step);
  const probing = held({ tools: [call.shell('echo "$WHO[$EXTRA]"')] });
  s.script("probe later", probing);
  const id = await window.start("delegate later");
  settings.environment = {};
  const childSet = whenSet(window, 1);
  step.release();
  await childSet();
  probing.release();
  const [child] = await s.truth.children(id);
  await expect.poll(() => s.truth.shellOutputs(child.id)).toEqual(["editor[]"]);
});

test("our own fork is ours", async () => {
  const window = await s.open(editor);
  const origin = await window.start("first");
  await window.reaches(origin, "done");
  const { sessionId } = await window.sessionActions.fork(origin);
  s.script("probe fork", { tools: [probe] });
  await s.client.session.prompt({ sessionID: sessionId, text: "probe fork" });
  await expect.poll(() => s.truth.shellOutputs(sessionId)).toEqual([ours()]);
  await expect.poll(() => window.summaries.get(sessionId)?.pinned).toBe("orchestrator");
});

test("after the service restarts the connection comes back, and so does the environment", async () => {
  const window = await s.open(editor);
  const interrupted = held();
  s.script("long turn", interrupted);
  const sessionId = await window.start("long turn");
  await window.reaches(sessionId, "running");
  const stoppedAt = Date.now();

  await s.box.stopService();
  await expect.poll(() => window.store.health.state).toBe("disconnected");
  // The session resumes by itself, with a message of OpenCode's own.
  const resumed = held({ tools: [probe] });
  s.script("", resumed);
  const setAgain = whenSet(window, 1);
  await s.box.startService({ WHO: "service" });
  await expect.poll(() => window.store.health.state).toBe("connected");
  await setAgain();
  resumed.release();
  await expect.poll(() => s.truth.shellOutputs(sessionId)).toEqual([ours()]);
  // The turn's duration includes its time before the restart.
  await expect.poll(() => window.summaries.get(sessionId).started).toBeLessThan(stoppedAt);
});

test("a message from a window that watches another project leaves that project's variables", async () => {
  const own = await s.open(editor);
  const id = await own.start("Hello");
  await own.reaches(id, "done");
  const watcher = await s.open({ settings: { environment: { EXTRA: "the watcher's" } } });
  await watcher.connection.sync.watchOtherProjects(true);
  s.script("probe from afar", { tools: [probe] });
  await watcher.sessionActions.send({ sessionId: id, text: "probe from afar", origin: "composer" });
  await expect.poll(() => s.truth.shellOutputs(id)).toEqual([ours()]);
});
