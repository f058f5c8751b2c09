import { spawn } from "node:child_process";
import { defer, killGroup } from "../../scripts/sandbox/cleanup.mjs";
import { freePort } from "../../scripts/sandbox/sandbox.mjs";

/** The sandbox's OpenCode as a user would serve it, to be attached by URL. */
export async function serve(box, { password, port } = {}) {
  port ??= await freePort();
  const env = { ...box.env, OPENCODE_SERVER_PASSWORD: password, WHO: "server" };
  const args = ["serve", "--hostname", "127.0.0.1", "--port", String(port)];
  const server = spawn("opencode", args, { env, cwd: box.home, detached: true });
  const stop = defer(box.home, () => killGroup(server));
  await new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => String(chunk).includes("listening") && resolve());
    }
    server.on("exit", () => reject(new Error("The server ended before it listened.")));
  });
  return { url: `http://127.0.0.1:${port}`, port, stop };
}

/** The processes of the machine that were started in a sandbox and whose command has that text. */
export async function processesOf(box, text) {
  const listing = await box.run("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="]);
  return listing
    .split("\n")
    .filter((line) => line.includes(box.home) && line.includes(text))
    .map((line) => {
      const [, pid, parent, command] = /(\d+) +(\d+) (.*)/.exec(line);
      return { pid: Number(pid), parent: Number(parent), command };
    });
}
