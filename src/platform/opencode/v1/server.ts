// OpenCode 1 has no shared service, so each window runs a server of its own.
import { spawn, type ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { rename, writeFile } from "node:fs/promises";
import { connect, createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Problem } from "../../../base/problem";
import { commandLine } from "../../process/command-line";
import type { Environment } from "../../process/environment";
import { fitToShow } from "../../process/run";
import { makeServerFolder } from "../server-folders";
import type { Owner } from "./owner";
import { ownPlugins } from "./plugins";

/** The first start after an upgrade migrates the database. */
const startsWithin = 120_000;

export class OwnServer {
  private constructor(
    readonly url: string,
    readonly password: string,
    private readonly supervisor: ChildProcess,
    private readonly scratch: string,
    private readonly env: Environment,
  ) {}

  /** `media` is the path of the extension's `media` folder. */
  static async start(executable: string, base: Environment, media: string): Promise<OwnServer> {
    const helper = (name: string): string => join(media, "opencode-v1", name);
    const config = withPlugins(base.OPENCODE_CONFIG_CONTENT, ownPlugins.map(helper));
    const scratch = await makeServerFolder();
    const password = randomBytes(24).toString("base64url");
    const env: Environment = {
      // With a plugin and no registry, the first request would otherwise stall for over a minute.
      npm_config_fetch_retries: "0",
      ...base,
      OPENCODE_SERVER_USERNAME: "opencode",
      OPENCODE_SERVER_PASSWORD: password,
      // Some values of OPENCODE_CLIENT take the question tool away.
      OPENCODE_ENABLE_QUESTION_TOOL: "1",
      OPENCODE_CONFIG_CONTENT: config,
      AGENCY_OPENCODE_ENVIRONMENTS: scratch,
    };
    await writeDifferences(scratch, "default", env, base);
    // Given port 0, OpenCode takes its default port if that is free, and the user's own server
    // needs that port.
    const serve = ["serve", "--hostname", "127.0.0.1", "--port", String(await freePort())];
    const { words, verbatim } = commandLine(executable, serve);
    const supervisor = spawn(process.execPath, [helper("supervisor.mjs"), scratch, ...words], {
      env: { ...env, ELECTRON_RUN_AS_NODE: "1", AGENCY_VERBATIM: verbatim ? "1" : "" },
      // The supervisor must outlive the extension host, so that it can stop the server.
      detached: true,
      windowsHide: true,
    });
    try {
      return new OwnServer(await listening(supervisor, env), password, supervisor, scratch, env);
    } catch (error) {
      supervisor.stdin.destroy();
      throw error;
    }
  }

  /** The supervisor outlives a killed server by a moment, so the port is checked too. */
  async isRunning(): Promise<boolean> {
    if (this.supervisor.exitCode !== null || this.supervisor.signalCode !== null) return false;
    const socket = connect(Number(new URL(this.url).port), "127.0.0.1");
    const listens = await once(socket, "connect").then(Boolean, () => false);
    socket.destroy();
    return listens;
  }

  get owner(): Owner {
    return { pid: this.supervisor.pid ?? 0, folder: this.scratch };
  }

  setEnvironment(sessionId: string, variables: Environment): Promise<void> {
    return writeDifferences(this.scratch, encodeURIComponent(sessionId), this.env, variables);
  }

  stop(): void {
    this.supervisor.stdin?.destroy();
  }
}

/**
 * OpenCode adds the plugins in OPENCODE_CONFIG_CONTENT to the user's own, so no file of the user's
 * is changed.
 */
function withPlugins(content: string | undefined, files: readonly string[]): string {
  try {
    const config = JSON.parse(content || "{}") as { plugin?: unknown[] };
    const plugin = [...(config.plugin ?? []), ...files.map((file) => pathToFileURL(file).href)];
    return JSON.stringify({ ...config, plugin });
  } catch {
    throw new Problem("OPENCODE_CONFIG_CONTENT is not plain JSON. Correct it, or unset it.");
  }
}

async function writeDifferences(
  folder: string,
  name: string,
  from: Environment,
  to: Environment,
): Promise<void> {
  const differences = Object.keys({ ...from, ...to })
    .filter((key) => from[key] !== to[key])
    .map((key) => [key, to[key] ?? null]);
  // A shell can start at any moment, and must not find half a file.
  const draft = join(folder, randomBytes(8).toString("hex"));
  await writeFile(draft, JSON.stringify(Object.fromEntries(differences)), { mode: 0o600 });
  await rename(draft, join(folder, `${name}.json`));
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function listening(supervisor: ChildProcess, env: Environment): Promise<string> {
  let timer: NodeJS.Timeout;
  return new Promise<string>((resolve, reject) => {
    let output = "";
    const fail = (what: string): void => {
      const hint = 'Run "opencode serve" in a terminal to see more.';
      reject(new Problem(`OpenCode's server ${what}. ${fitToShow(output, env)} ${hint}`));
    };
    for (const stream of [supervisor.stdout, supervisor.stderr]) {
      stream?.setEncoding("utf8").on("data", (chunk: string) => {
        output = (output + chunk).slice(-2000);
        const url = /listening on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(output)?.[1];
        if (url) resolve(url);
      });
    }
    supervisor.on("error", ({ message }) => fail(`could not be started: ${message}`));
    supervisor.on("close", () => fail("ended before it was ready"));
    timer = setTimeout(() => fail("did not become ready"), startsWithin);
  }).finally(() => clearTimeout(timer));
}
