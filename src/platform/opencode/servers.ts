import type { Secrets, Storage } from "../../base/storage/stored-table";
import { findAgency } from "../agency/find";
import type { Environment } from "../process/environment";
import type { Backend } from "./data/backend";
import type { Installation } from "./installation";
import { LocalSource } from "./local";
import { RemoteSource } from "./remote";
import type { Source } from "./source";
import { V1Notes } from "./v1/notes";

interface ServerSettings {
  readonly opencodePath?: string;
  readonly agencyPath?: string;
  readonly serverUrl?: string;
  readonly sendEnvironmentTo?: readonly string[];
}

export interface ServersOptions {
  readonly settings: () => ServerSettings;
  readonly installation: Installation;
  readonly environment: () => Environment;
  readonly storage: Storage;
  readonly secrets: Secrets;
  readonly media: string;
}

/** For another machine, `http` or `https` would be a guess. */
function withScheme(typed = ""): string {
  return typed
    .trim()
    .replace(/^(?=(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]):\d+(\/|$))/i, "http://");
}

/** Holds the `Source` that the settings select. */
export class Servers {
  source: Source;

  private readonly notes: V1Notes;
  private chosen: string;
  /** Has an entry for each connection on which the server was able to run the Agency CLI. */
  private readonly runsAgency = new WeakSet<Backend>();

  constructor(private readonly options: ServersOptions) {
    this.notes = new V1Notes(options.storage);
    this.chosen = this.choice();
    this.source = this.create();
  }

  /** The server at `agency.serverUrl`, if that is set. */
  get remote(): RemoteSource | undefined {
    return this.source instanceof RemoteSource ? this.source : undefined;
  }

  /** Returns true if the settings now select a different source. */
  update(): boolean {
    if (this.chosen === this.choice()) return false;
    this.chosen = this.choice();
    this.source = this.create();
    return true;
  }

  /** A warning if the server cannot run the Agency CLI. Agency's plugin hides that failure. Never rejects. */
  async agencyWarning(backend: Backend, directory: string): Promise<string | undefined> {
    if (this.runsAgency.has(backend)) return undefined;
    try {
      const advice = await this.source.adviceIfUnableToRun("agency --version", directory);
      if (advice)
        return `OpenCode cannot run "agency", so Agency cannot verify this session as its worker. ${advice}`;
      this.runsAgency.add(backend);
    } catch {
      // The server did not run the check, so the next launch tries again.
    }
    return undefined;
  }

  private choice(): string {
    const { serverUrl, opencodePath } = this.options.settings();
    return JSON.stringify(
      serverUrl?.trim() ? [serverUrl, this.sendsEnvironment()] : opencodePath || "",
    );
  }

  private sendsEnvironment(): boolean {
    const { serverUrl, sendEnvironmentTo = [] } = this.options.settings();
    const originOf = (url?: string) => URL.parse(withScheme(url))?.origin;
    return [sendEnvironmentTo].flat().some((url) => originOf(url) === originOf(serverUrl));
  }

  private create(): Source {
    const { options, notes } = this;
    const url = withScheme(options.settings().serverUrl);
    return url
      ? new RemoteSource({ ...options, notes, url, sendEnvironment: this.sendsEnvironment() })
      : new LocalSource({ ...options, notes, morePath: () => this.agencyFolders() });
  }

  /** Agency's OpenCode plugin runs `agency` by name. The service is shared, so any window adds it. */
  private async agencyFolders(): Promise<string[]> {
    const { environment, settings } = this.options;
    return (await findAgency(environment(), settings().agencyPath))?.folders ?? [];
  }
}
