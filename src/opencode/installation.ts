import type { Backend, Health } from "../model/backend";
import { Problem } from "../model/problem";
import type { Environment } from "../process/environment";
import { locate } from "../process/locate";
import { run } from "../process/run";
import { createV2Backend } from "./v2/backend";
import { discoverService, startService } from "./v2/service";

export type Unavailable = Exclude<Health, { state: "connected" | "connecting" }>;

/** Where back ends come from. */
export interface Source {
  /** Attaches to the running service. Starts nothing. */
  attach(): Promise<Backend | Unavailable>;
  /** Starts the service, unless there is one. Throws a `Problem` if it cannot. */
  start(): Promise<void>;
}

const upgrade = 'Install it with "npm install -g @opencode/cli", or set agency.opencodePath.';

/** Why this version cannot be used, if it cannot. */
function versionComplaint(version: string): string | undefined {
  const [, major, minor] = /(\d+)\.(\d+)\.\d+/.exec(version) ?? [];
  if (major === "2" && Number(minor) >= 1) return undefined;
  const found = major ? `OpenCode ${version} is not supported` : "The program is not OpenCode";
  return `${found}: Agency needs OpenCode 2.1 or a later 2.x. ${upgrade}`;
}

/** The OpenCode on this machine. */
export class Installation implements Source {
  private inspection?: Promise<string | Unavailable>;

  constructor(
    private readonly environment: () => Environment,
    private readonly configuredPath: () => string,
  ) {}

  async attach(): Promise<Backend | Unavailable> {
    const found = await discoverService(this.environment());
    if (found.kind === "unresponsive") return { state: "disconnected", reason: found.reason };
    if (found.kind === "ready") {
      const reason = versionComplaint(found.address.version);
      return reason ? { state: "unsupported", reason } : createV2Backend(found.address);
    }
    const inspected = await (this.inspection ??= this.inspect());
    return typeof inspected === "string" ? { state: "stopped" } : inspected;
  }

  async start(): Promise<void> {
    // One that is slow, or of another version, may be in use elsewhere and is left as it is.
    if ((await discoverService(this.environment())).kind !== "absent") return;
    await startService(await this.executable(), this.environment());
  }

  /** The path of a supported executable. One that was not found is looked for again. */
  async executable(): Promise<string> {
    const known = await this.inspection;
    const found = typeof known === "string" ? known : await (this.inspection = this.inspect());
    if (typeof found === "string") return found;
    const reason = "reason" in found ? found.reason : upgrade;
    throw new Problem(reason, { remedy: "install-opencode" });
  }

  /** For when the settings have changed. */
  forget(): void {
    this.inspection = undefined;
  }

  private async inspect(): Promise<string | Unavailable> {
    const env = this.environment();
    const configured = this.configuredPath();
    const first = await this.check(await locate("opencode", env, configured));
    if (typeof first === "string" || configured) return first;
    // Beside a V1 installation, V2 is found under its second name.
    const second = await this.check(await locate("opencode2", env));
    return typeof second === "string" ? second : first;
  }

  private async check(path: string | undefined): Promise<string | Unavailable> {
    if (!path) {
      const configured = this.configuredPath();
      const reason = configured
        ? `OpenCode was not found at ${configured}. Correct agency.opencodePath, or clear it.`
        : `OpenCode was not found. ${upgrade}`;
      return { state: "missing", reason };
    }
    const output = await run(path, ["--version"], { env: this.environment(), timeout: 20_000 });
    if (!output.ok) {
      return { state: "missing", reason: `${path} does not run: ${output.complaint} ${upgrade}` };
    }
    const reason = versionComplaint(/\d+\.\d+\.\d+\S*/.exec(output.stdout)?.[0] ?? "");
    return reason ? { state: "unsupported", reason } : path;
  }
}
