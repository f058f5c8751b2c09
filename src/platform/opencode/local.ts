import { setTimeout as sleep } from "node:timers/promises";
import { watchPath } from "../../base/files/watch-path";
import { messageOf } from "../../base/problem";
import { appendToPath, type Environment } from "../process/environment";
import { run } from "../process/run";
import { generationOf, versionComplaint, type Address } from "./address";
import { openV1, openV2 } from "./backends";
import type { Backend } from "./data/backend";
import { howToInstall, type Installation } from "./installation";
import { hasServerFolders } from "./server-folders";
import type { Source, Unavailable } from "./source";
import type { V1Notes } from "./v1/notes";
import type { OwnServer } from "./v1/server";
import { discoverService, registrationPath, startService } from "./v2/service";

export interface LocalOptions {
  readonly installation: Installation;
  readonly environment: () => Environment;
  /** Folders to add to the PATH of a server that we start, for the programs that its plugins run. */
  readonly morePath: () => Promise<readonly string[]>;
  readonly notes: V1Notes;
  readonly media: string;
}

const lifetime =
  "On OpenCode 1 the server belongs to this window. Closing or reloading the window stops running work.";
const otherProjects =
  "On OpenCode 1 each window has its own server, so this window cannot watch, answer or stop other projects' work. Use their windows, or OpenCode 2.";

/** OpenCode on this machine: V2's shared service, or a V1 server of this window's own. */
export class LocalSource implements Source {
  private own?: { readonly server: OwnServer; readonly version: string; readonly env: Environment };
  private service?: Address;
  private disposed = false;

  constructor(private readonly options: LocalOptions) {}

  async attach(): Promise<Backend | Unavailable> {
    const { installation, environment, notes } = this.options;
    this.service = undefined;
    if (this.own && (await this.own.server.isRunning())) {
      const { server, version } = this.own;
      return openV1(
        { url: server.url, password: server.password, version },
        {
          notes,
          unsupported: { lifetime, otherProjects },
          server,
        },
      );
    }
    const found = (await this.isSetToV1()) ? undefined : await discoverService(environment());
    if (found?.kind === "unresponsive") return { state: "disconnected", reason: found.reason };
    if (found?.kind === "ready") {
      const { address } = found;
      if (generationOf(address.version) === 2) return openV2((this.service = address));
      return {
        state: "unsupported",
        reason: `${versionComplaint(address.version)} ${howToInstall}`,
      };
    }
    const inspected = await installation.inspect();
    if (!("path" in inspected)) return inspected;
    const runsElsewhere = generationOf(inspected.version) === 1 && (await hasServerFolders());
    return { state: "stopped", ...(runsElsewhere && { runsElsewhere }) };
  }

  async start(): Promise<void> {
    const { installation, environment, morePath, media } = this.options;
    if (await this.own?.server.isRunning()) return;
    this.own?.server.stop();
    // A service that is slow, or of another version, may be in use elsewhere and is left as it is.
    if (!(await this.isSetToV1()) && (await discoverService(environment())).kind !== "absent")
      return;
    const [{ path, version }, folders] = await Promise.all([installation.program(), morePath()]);
    const env = appendToPath(environment(), folders);
    if (generationOf(version) === 2) return startService(path, env);
    const { OwnServer } = await import("./v1/server");
    const start = () => OwnServer.start(path, env, media);
    // If two servers open their shared database at the same moment, one of them can exit at once.
    const server = await start().catch(async (error: unknown) => {
      if (!/database is locked|already exists/.test(messageOf(error))) throw error;
      await sleep(1000);
      return start();
    });
    this.own = { server, version, env };
    if (this.disposed) this.own.server.stop();
  }

  async adviceIfUnableToRun(command: string, directory: string): Promise<string | undefined> {
    const { service, own } = this;
    if (service) {
      const { failsOnServer } = await import("./v2/try-command");
      return (await failsOnServer(service, command, directory))
        ? `When no session is running, run "opencode service restart" in a terminal in which "${command}" works.`
        : undefined;
    }
    const [program = "", ...args] = command.split(" ");
    return own && !(await run(program, args, { env: own.env, cwd: directory, timeout: 20_000 })).ok
      ? `Make "${command}" work in a terminal, and reload the window when no session is running.`
      : undefined;
  }

  watch(onChange: () => void): { dispose(): void } {
    return watchPath(registrationPath(this.options.environment()), onChange);
  }

  dispose(): void {
    this.disposed = true;
    this.own?.server.stop();
  }

  /** A running V2 service is used, unless the user has named a V1 executable. */
  private async isSetToV1(): Promise<boolean> {
    const { installation } = this.options;
    const named = installation.configuredPath() ? await installation.inspect() : undefined;
    return named !== undefined && "path" in named && generationOf(named.version) === 1;
  }
}
