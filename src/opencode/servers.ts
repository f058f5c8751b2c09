import type { Secrets, Storage } from "../model/storage";
import type { Environment } from "../process/environment";
import type { Installation } from "./installation";
import { LocalSource } from "./local";
import { RemoteSource } from "./remote";
import type { Source } from "./source";
import { Notes } from "./v1/notes";

export interface ServerSettings {
  readonly opencodePath?: string;
  readonly serverUrl?: string;
  readonly sendEnvironment?: boolean;
}

export interface ServersOptions {
  readonly settings: () => ServerSettings;
  readonly installation: Installation;
  readonly environment: () => Environment;
  readonly storage: Storage;
  readonly secrets: Secrets;
  readonly media: string;
}

/** Which OpenCode the settings mean. */
export class Servers {
  source: Source;

  private readonly notes: Notes;
  private chosen: string;

  constructor(private readonly options: ServersOptions) {
    this.notes = new Notes(options.storage);
    this.chosen = this.choice();
    this.source = this.create();
  }

  /** The server at `agency.serverUrl`, if that is set. */
  get remote(): RemoteSource | undefined {
    return this.source instanceof RemoteSource ? this.source : undefined;
  }

  /** Returns true if the settings now mean another source. */
  update(): boolean {
    if (this.chosen === this.choice()) return false;
    this.chosen = this.choice();
    this.source = this.create();
    return true;
  }

  private choice(): string {
    const { serverUrl, sendEnvironment, opencodePath } = this.options.settings();
    return JSON.stringify(serverUrl?.trim() ? [serverUrl, !!sendEnvironment] : opencodePath || "");
  }

  private create(): Source {
    const { options, notes } = this;
    const { serverUrl = "", sendEnvironment = false } = options.settings();
    const url = serverUrl.trim();
    return url
      ? new RemoteSource({ ...options, notes, url, sendEnvironment })
      : new LocalSource({ ...options, notes });
  }
}
