import { expect, test } from "vitest";
import { call } from "../../scripts/sandbox/model.mjs";
import { freePort } from "../../scripts/sandbox/sandbox.mjs";
import { isV1 } from "../../scripts/tools/opencode.mjs";
import { processesOf, serve } from "../support/server.mjs";
import { resultsOf } from "../support/heard.mjs";
import { openWindow, ownSandbox } from "../support/window.mjs";

test.each(["2.2.5", "1.19.5"])(
  "a %s server takes its password once, and gets the environment only if it can and may",
  async (version) => {
    const box = await ownSandbox({ version });
    const server = await serve(box, { password: "open sesame" });
    const settings = { serverUrl: `${server.url}/`, sendEnvironmentTo: ["http://127.0.0.1:1"] };
    const window = await openWindow(box, { settings, env: { WHO: "editor" } });
    expect(await window.launch({ prompt: "x" })).toMatchObject({
      status: "failed",
      remedy: "enter-password",
    });
    expect([await window.servers.remote.signIn("wrong"), window.secrets.values.size]).toEqual([
      false,
      0,
    ]);
    expect(await window.servers.remote.signIn("open sesame")).toBe(true);

    box.model.script("Whose shell", { tools: [call.shell("echo $WHO")] });
    const whichCommentedSession = async (prompt) => {
      await window.reaches(await window.start(prompt), "done");
      return resultsOf(box, prompt)[0];
    };
    expect(await whichCommentedSession("Whose shell, first?")).toBe("server");
    expect(window.store.health).toMatchObject({
      version,
      unsupported: { environment: expect.stringContaining("identity") },
    });
    settings.sendEnvironmentTo = [server.url];
    await window.reconfigure();
    expect(await whichCommentedSession("Whose shell, now?")).toBe(
      isV1(version) ? "server" : "editor",
    );
    await expect.poll(() => window.summaries.list().length).toBe(2);

    expect((await window.another()).store.health.state).toBe("connected");
    const elsewhere = await window.another({
      settings: { serverUrl: `http://localhost:${server.port}` },
    });
    expect(elsewhere.store.health).toEqual({
      state: "locked",
      reason: expect.stringContaining("needs a password"),
    });

    server.stop();
    await serve(box, { password: "changed", port: server.port });
    await expect
      .poll(() => window.store.health.reason)
      .toMatch(/no longer takes the saved password/);
    expect([box.servicePid(), await processesOf(box, "supervisor")]).toEqual([undefined, []]);
  },
);

test("an unreachable or malformed URL starts nothing, and clearing it turns to this machine", async () => {
  const box = await ownSandbox();
  const settings = {};
  const window = await openWindow(box, { settings });
  const port = await freePort();
  for (const [serverUrl, message] of [
    [`http://127.0.0.1:${port}`, /cannot be reached/],
    [new URL(box.model.url).origin, /is not an OpenCode server/],
    [`localhost:${port}`, /cannot be reached/],
    [`example.invalid:${port}`, /is not an http or https URL/],
    [`http://me:hunter2@127.0.0.1:${port}`, /^agency.serverUrl must not hold a user or a password/],
  ]) {
    settings.serverUrl = serverUrl;
    await window.reconfigure();
    expect((await window.launch({ prompt: "x" })).message).toMatch(message);
  }
  expect(box.servicePid()).toBeUndefined();

  settings.serverUrl = "";
  await window.reconfigure();
  const id = await window.start("Here after all");
  settings.serverUrl = `http://127.0.0.1:${port}`;
  await window.reconfigure();
  expect(window.summaries.list()).toEqual([]);
  settings.serverUrl = "";
  await window.reconfigure();
  await window.reaches(id, "done");
});
