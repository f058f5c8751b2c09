// OpenCode 1 does not record how a run ended, or whether it read a steer.
import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../scripts/sandbox/model.mjs";
import { createSandbox } from "../../scripts/sandbox/sandbox.mjs";
import { retryFailed } from "../../src/features/chat/retry";
import { rowsOf } from "../../src/features/chat/rows";
import { footersOf } from "../../src/features/chat/rows/footers";
import { held } from "../support/service.mjs";
import { createWindow } from "../support/window.mjs";

let box, w;
beforeAll(async () => {
  const config = { permission: { bash: { "rm *": "ask" }, task: { explore: "ask" } } };
  box = await createSandbox({ version: "1.19.5", config });
  w = await createWindow(box);
});
afterAll(() => {
  w.dispose();
  return box.dispose();
});

const unreached = expect.stringMatching(/^The turn ended before the agent got this message/);
const steer = (sessionId) => w.outbox.sendText({ sessionId, text: "And this" });

/** The prompts, notices and footers of the transcript. */
function shown(id) {
  const { outline } = w.store.get(id);
  return rowsOf(outline, [], undefined, footersOf(outline, [], w.folder))
    .filter(({ kind }) => /user|notice|footer/.test(kind))
    .map(({ text, title, state }) => title ?? text ?? state);
}

test("Retry does not send a steer again that the failed turn never read", async () => {
  const reply = held({ status: 400, message: "No." });
  box.model.script("Will fail", reply);
  const id = await w.start("Will fail");
  await expect.poll(() => box.model.requests.at(-1)?.prompt).toBe("Will fail");
  await steer(id);
  reply.release();
  const failed = ["Will fail", "No.", "And this", unreached, "failed"];
  await expect.poll(() => shown(id)).toEqual(failed);
  const other = await w.another();
  await expect
    .poll(async () => (await other.connection.connectOrStart()).session(id))
    .toMatchObject({ outcome: "failed", unreachable: undefined });

  expect(await retryFailed(w, id)).toMatchObject({ status: "admitted" });
  await expect.poll(() => shown(id)).toEqual([...failed, expect.stringMatching(/Go on/), "done"]);
  expect(JSON.stringify(box.model.requests.at(-1).body).match(/And this/g)).toHaveLength(1);
});

test("a turn that is stopped while it waits for a retry has an end", async () => {
  box.model.script("Overloaded", { status: 500, message: "Down", retryAfter: 60 });
  const id = await w.start("Overloaded");
  await w.reaches(id, "retrying");
  await steer(id);
  await w.sessionActions.stop(id);
  await expect
    .poll(() => shown(id))
    .toEqual(["Overloaded", "Stopped", "And this", unreached, "stopped"]);

  await w.outbox.compact(id);
  await expect.poll(() => shown(id)).toContain("Conversation compacted");
  const { items } = await w.connection.requireBackend().messages(id, 20);
  expect(items.find(({ kind }) => kind === "idle").outcome).toBe("interrupted");
});

test("a step that overflows the context is not taken for a stop", async () => {
  const id = await w.start("Short");
  await w.reaches(id, "done");
  const reply = held({
    status: 400,
    message: "This model's maximum context length is 1000 tokens",
  });
  box.model.script("Too long", reply);
  await w.outbox.sendText({ sessionId: id, text: "Too long" });
  await expect.poll(() => box.model.requests.at(-1).prompt).toBe("Too long");
  await steer(id);
  box.model.forget();
  reply.release();
  await expect.poll(() => shown(id)).toContain("Conversation compacted");
  await w.reaches(id, "done");
  expect(shown(id)).not.toContain("Stopped");
});

test.each([
  ["the agent's", call.shell("rm a"), ["Stopped", "And this", unreached, "stopped"]],
  [
    "a delegation's",
    call.subagent("explore", "Look", "Look"),
    ["Stopped", "And this", unreached, "stopped"],
  ],
  ["a sub-agent's", call.subagent("general", "Tidy", "Remove it"), ["And this", "done"]],
])("rejecting %s permission after a steer", async (whose, tool, rest) => {
  const prompt = `Clean up with ${whose} tools`;
  const reply = held({ tools: [tool] });
  box.model.script("Remove it", { tools: [call.shell("rm a")] });
  box.model.script(prompt, reply);
  const asked = box.model.requests.length;
  const id = await w.start(prompt);
  await expect.poll(() => box.model.requests.length).toBeGreaterThan(asked);
  await steer(id);
  reply.release();
  await w.reaches(id, "waiting");
  await w.replies.send(w.summaries.get(id).requests[0], { kind: "reject" });
  await expect.poll(() => shown(id)).toEqual([prompt, ...rest]);
});
