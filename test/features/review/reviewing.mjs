// Repositories in which sessions and a user change files, on one sandbox for all the tests of a file.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect } from "vitest";
import { clockLag } from "../../../src/features/review/attribution/command-author";
import { reviewContent } from "../../../src/features/review/review-content";
import { formatUndoDialog } from "../../../src/features/review/undo/dialog-text";
import { createLeanSandbox, createWindow } from "../../support/window.mjs";

/** A step that the model gives on `release()`. `reached` resolves once OpenCode waits for it. */
export function paused(step = { text: "Released." }) {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  async function answer() {
    reached.resolve();
    await released.promise;
    // A command that starts within a tick of someone's write cannot be told from that write.
    if (step.tools) await sleep(2 * clockLag);
    return step;
  }
  return Object.assign(answer, { reached: reached.promise, release: released.resolve });
}

export function projects(version) {
  const s = { count: 0 };
  beforeAll(async () => {
    s.box = await createLeanSandbox({ version });
    s.w = await createWindow(s.box, { folder: s.box.folder("projects") });
    await s.w.connection.connectOrStart();
  });
  afterAll(() => {
    s.w.dispose();
    return s.box.dispose();
  });
  s.script = (...steps) => s.box.model.script(...steps);
  s.open = async (files) => {
    const all = { "a.txt": "one\n", ".gitignore": ".env\n", ...files };
    return project(s, await s.box.repository(`projects/${++s.count}`, all));
  };
  return s;
}

function project(s, folder) {
  const p = {
    folder,
    path: (name) => join(folder, name),
    has: (name) => existsSync(p.path(name)),
    read: (name) => readFileSync(p.path(name), "utf8"),
    sh: (command) => s.box.run("sh", ["-c", command], { cwd: folder }),
    /** Changes a file as a save in the editor does. */
    async save(name, change) {
      await s.w.activityRecorder.beforeUserWrite(p.path(name));
      if (typeof change === "string") appendFileSync(p.path(name), change);
      else change(p.path(name));
      await s.w.activityRecorder.afterUserWrite(p.path(name));
    },
    session: () => session(s, p),
  };
  return p;
}

function session(s, { folder }) {
  const { w } = s;
  const byName = (changes) =>
    Object.fromEntries(changes.map((change) => [relative(folder, change.path), change]));
  const it = {
    /** Starts a turn of those steps. A list stands for a step with those calls. */
    async begin(...steps) {
      const text = `turn ${++s.count}.`;
      const end = paused({ text: `End of ${text}` });
      end.release();
      s.script(text, ...steps.map((step) => (Array.isArray(step) ? { tools: step } : step)), end);
      if (it.id) await w.outbox.sendText({ sessionId: it.id, text });
      else it.id = await w.start(text, { directory: folder });
      it.end = () => end.reached.then(it.rests);
      return text;
    },
    rests: () => expect.poll(() => w.summaries.get(it.id)?.state, { interval: 20 }).toBe("done"),
    /** Runs a turn whose one step makes these calls. */
    async turn(...tools) {
      const text = await it.begin(tools);
      await it.end();
      return text;
    },
    async review(selection = {}, window = w) {
      const { changes, ...rest } = await reviewContent(
        window.changes,
        await window.sessionActions.load(it.id),
        selection,
      );
      return { ...rest, files: byName(changes), names: Object.keys(byName(changes)) };
    },
    plan: (action, unsaved) =>
      action === "restore" ? w.undo.planRestore(it.id) : w.undo.plan(it.id, action, unsaved),
    /** Resolves to the lines of the dialog, except the line about the backup. */
    async move(action, overwrite) {
      const plan = await it.plan(action);
      await w.undo.apply(plan, overwrite);
      if (action !== "undo") await it.rests();
      return linesOf(plan);
    },
  };
  return it;
}

export function linesOf(plan, unsaved) {
  const lines = formatUndoDialog(plan, unsaved).detail.split("\n");
  return lines.filter((line) => line && !line.startsWith("A copy is kept"));
}
