import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { build } from "esbuild";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { projectRoot } from "../../scripts/tools/command.mjs";
import { sharedService } from "../support/window.mjs";

const s = sharedService();

// Node reads its proxy variables only when it starts, so this window has a process of its own.
const connectAndReport = `
  import { createSessionServices } from "./src/sessions/services";
  import { memoryStorage } from "./test/support/storage.mjs";
  const services = createSessionServices({
    env: process.env,
    storage: memoryStorage(),
    dataFolder: process.env.HOME + "/editor-data",
    secrets: { get: async () => process.env.PASSWORD },
    folders: () => [],
    configuration: () => ({ serverUrl: process.argv[2] }),
    log() {},
  });
  services.connection.connect().then(() => {
    console.log(services.store.health.state);
    process.exit();
  });`;
let script;
beforeAll(async () => {
  script = join(s.box.home, "connect.cjs");
  const stdin = { contents: connectAndReport, resolveDir: projectRoot };
  await build({ stdin, outfile: script, bundle: true, platform: "node", logLevel: "error" });
});

test.each([
  ["0.0.0.0", "the registration"],
  ["[::]", "the registration"],
  ["0.0.0.0", "agency.serverUrl"],
  ["[::]", "agency.serverUrl"],
])("%s in %s is reached on loopback, and not through HTTP_PROXY", async (host, where) => {
  let proxied = 0;
  const proxy = createServer().on("connection", (socket) => (proxied++, socket.destroy()));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const real = JSON.parse(readFileSync(join(s.box.env.XDG_STATE_HOME, "opencode/service.json")));
  const url = `http://${host}:${new URL(real.url).port}`;
  const env = {
    NODE_USE_ENV_PROXY: "1",
    HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    NO_PROXY: "localhost,127.0.0.1,::1",
    PASSWORD: real.password,
    XDG_STATE_HOME: s.box.folder("state", {
      "opencode/service.json": JSON.stringify({ ...real, url }),
    }),
  };
  const args = where === "agency.serverUrl" ? [script, url] : [script];
  const state = await s.box.run(process.execPath, args, { env });
  expect([state.trim(), proxied]).toEqual(["connected", 0]);
});

test("an address on this machine needs no http://", async () => {
  const { port } = new URL(s.box.clientOptions().baseUrl);
  const window = await s.open({ settings: { serverUrl: ` 127.0.0.1:${port} ` } });
  expect(window.store.health).toEqual({
    state: "locked",
    reason: `The OpenCode server at http://127.0.0.1:${port} needs a password.`,
  });
});

/** A window whose `agency.serverUrl` turns bad while the first matching request is on its way. */
async function turningBad(pattern) {
  const settings = {};
  const { proxy, window } = await s.proxied({ settings });
  await window.refresh(true);
  const arm = () =>
    proxy.before(pattern, () => {
      settings.serverUrl = "nowhere";
      return window.reconfigure();
    });
  return { proxy, window, arm };
}

test("a list that arrives from the old server leaves neither a session nor Load Older", async () => {
  const { window, arm } = await turningBad(/^GET \/api\/session\?.*parentID=null/);
  const location = { directory: window.folder };
  await Promise.all(Array.from({ length: 51 }, () => s.client.session.create({ location })));
  await window.refresh(true);
  const { roots } = window.connection.sync;
  expect(roots.hasOlder).toBe(true);
  arm();
  await window.refresh(true);
  expect(window.store.health.state).toBe("unsupported");
  expect([window.summaries.list(), roots.hasOlder, roots.listed]).toEqual([[], false, false]);
});

test("a session that the old server was still creating gets no row", async () => {
  const { window, arm } = await turningBad(/^POST \/api\/session(\?|$)/);
  arm();
  expect(await window.launch({ prompt: "Too late" })).toMatchObject({ unsent: "Too late" });
  expect(window.summaries.list()).toEqual([]);
});
