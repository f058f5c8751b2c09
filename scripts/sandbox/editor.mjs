import { execFile, spawn } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { usualEditor } from "../tools/code-server.mjs";
import { vsixPath } from "../tools/vsix.mjs";
import { defer, killGroup } from "./cleanup.mjs";
import { writeFiles } from "./home.mjs";
import { createProfile } from "./profile.mjs";

const SERVER_ARGS = [
  "--bind-addr=127.0.0.1:0",
  "--disable-getting-started-override",
  "--disable-proxy",
  "--disable-update-check",
  "--ignore-last-opened",
];

const SERVER_ENV = {
  EXTENSIONS_GALLERY: "{}",
  // Inherited, these would override the address and the password.
  CODE_SERVER_HOST: undefined,
  PORT: undefined,
  HASHED_PASSWORD: undefined,
  // With these code-server believes that it is a child of itself, or run from an editor's terminal.
  CODE_SERVER_PARENT_PID: undefined,
  VSCODE_IPC_HOOK_CLI: undefined,
};

/**
 * Starts code-server on loopback, with the packaged extension unless `vsix` is another or null.
 * Without a password it asks for none, which is for tests only. `builtIns` names the only ones of the
 * editor's own extensions that it gets.
 */
export async function startEditor(
  box,
  {
    env,
    settings,
    password,
    trusted,
    builtIns,
    extensions = {},
    vsix = vsixPath,
    editor = usualEditor,
  } = {},
) {
  const profile = createProfile(box.home, settings, { trusted });
  const args = [editor.entry, ...profile.args, `--config=${join(profile.folder, "config.yaml")}`];
  if (builtIns) args.push(`--builtin-extensions-dir=${linkBuiltIns(editor, profile, builtIns)}`);
  const options = {
    cwd: box.home,
    env: { ...box.env, ...(env?.PATH && { SANDBOX_PATH: env.PATH }), ...env, ...SERVER_ENV },
  };
  // The editor takes in such folders only before it has installed anything itself.
  for (const [name, files] of Object.entries(extensions))
    writeFiles(join(profile.folder, "extensions", name), files);
  if (vsix) await promisify(execFile)(editor.node, [...args, "--install-extension", vsix], options);

  const auth = `--auth=${password ? "password" : "none"}`;
  const server = spawn(editor.node, [...args, ...SERVER_ARGS, auth], {
    ...options,
    // code-server takes the password out of its environment before it starts anything else.
    env: { ...options.env, PASSWORD: password },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  const kill = defer(box.home, () => killGroup(server));
  const exited = new Promise((resolve) => server.once("exit", resolve));
  const url = await listening(server).catch((error) => {
    kill();
    throw error;
  });
  return {
    url,
    pid: server.pid,
    configure: profile.configure,
    async stop() {
      kill();
      await exited;
    },
  };
}

function linkBuiltIns(editor, profile, names) {
  const all = join(editor.entry, "../../../lib/vscode/extensions");
  const folder = writeFiles(join(profile.folder, "built-in"), {});
  for (const name of names) symlinkSync(join(all, name), join(folder, name), "junction");
  return folder;
}

function listening(server) {
  return new Promise((resolve, reject) => {
    let log = "";
    const fail = (reason) => reject(new Error(`code-server ${reason}:\n${log}`));
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        log = (log + chunk).slice(-4000);
        const url = /HTTP server listening on (http:\/\/[\d.:]+)\//.exec(log)?.[1];
        if (url) resolve(url);
      });
    }
    server.once("error", reject);
    server.once("exit", () => fail("ended before it was ready"));
    setTimeout(fail, 60_000, "was not ready after a minute").unref();
  });
}
