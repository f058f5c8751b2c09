import type { Backend, Service } from "../model/backend";
import { coalesce } from "../model/coalesce";
import { messageOf, Problem } from "../model/problem";
import type { Source, Unavailable } from "./installation";
import { Sync, type SyncOptions } from "./sync";

export interface ConnectionOptions extends Pick<SyncOptions, "store" | "inScope" | "isNeighbour"> {
  readonly source: Source;
  readonly log: (message: string) => void;
}

const firstRetry = 200;
const slowestRetry = 5000;
const reconcileEvery = 15_000;

/** Keeps one event stream open, comes back when it is cut, and has the store reconciled. */
export class Connection implements Service {
  readonly sync: Sync;

  private link?: { readonly backend: Backend; readonly abort: AbortController };
  private starting?: Promise<Backend>;
  private retry?: NodeJS.Timeout;
  private poll?: NodeJS.Timeout;
  private failures = 0;
  private everConnected = false;
  private disposed = false;

  /** Attaches now if a service runs. Starts none. */
  readonly connect = coalesce(() => this.attach());

  constructor(private readonly options: ConnectionOptions) {
    const { store } = options;
    this.sync = new Sync({
      ...options,
      backend: () => this.current(),
      onError: (error) => this.readFailed(error),
    });
    store.subscribe((notification) => {
      if (notification.kind === "session" && store.get(notification.sessionId)?.running) {
        this.schedulePoll();
      }
    });
  }

  current(): Backend {
    if (this.link) return this.link.backend;
    const { health } = this.options.store;
    if (health.state === "missing" || health.state === "unsupported") {
      throw new Problem(health.reason, { remedy: "install-opencode" });
    }
    const reason = "reason" in health ? health.reason : 'Run "Agency: Connect to OpenCode".';
    throw new Problem(`OpenCode is not connected. ${reason}`);
  }

  async ensure(): Promise<Backend> {
    if (this.link) return this.link.backend;
    return (this.starting ??= this.start().finally(() => (this.starting = undefined)));
  }

  track(sessionId: string): Promise<void> {
    return this.sync.track(sessionId);
  }

  /** For moments when the picture may be out of date, such as the window regaining focus. */
  async refresh(thorough = false): Promise<void> {
    if (!this.link) return this.connect();
    await this.sync.reconcile(thorough).catch((error: unknown) => this.readFailed(error));
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.retry);
    clearTimeout(this.poll);
    this.link?.abort.abort();
  }

  private async start(): Promise<Backend> {
    await this.connect();
    if (this.link) return this.link.backend;
    try {
      await this.options.source.start();
    } finally {
      await this.connect();
    }
    return this.current();
  }

  private async attach(): Promise<void> {
    clearTimeout(this.retry);
    if (this.link || this.disposed) return;
    const found = await this.options.source.attach();
    if ("state" in found) return this.down(found);
    await new Promise<void>((opened) => void this.listen(found, opened).finally(opened));
  }

  private async listen(backend: Backend, opened: () => void): Promise<void> {
    const abort = new AbortController();
    const onOpen = (): void => {
      if (this.disposed) return abort.abort();
      this.link = { backend, abort };
      this.failures = 0;
      this.everConnected = true;
      this.options.log(`Connected to OpenCode ${backend.version}.`);
      this.options.store.setHealth({ state: "connected", version: backend.version });
      void this.refresh(true);
      opened();
    };
    try {
      for await (const change of backend.events(abort.signal, onOpen)) this.sync.receive(change);
    } catch (error) {
      this.options.log(`The event stream failed: ${messageOf(error)}`);
    }
    this.link = undefined;
    this.down({ state: "disconnected", reason: "The connection was lost. Trying again…" });
  }

  private down(health: Unavailable): void {
    if (this.disposed) return;
    const stoppedUnderUs = health.state === "stopped" && this.everConnected;
    const reason = 'The service has stopped. Run "Agency: Connect to OpenCode" to start it.';
    this.options.store.setHealth(stoppedUnderUs ? { state: "disconnected", reason } : health);
    const delay = Math.min(firstRetry * 2 ** this.failures++, slowestRetry);
    this.retry = setTimeout(() => void this.connect(), delay);
  }

  private readFailed(error: unknown): void {
    if (!this.link) return;
    this.options.log(messageOf(error));
    this.schedulePoll();
  }

  /** A reconcile reads the running sessions, which schedules the next. At rest there is no timer. */
  private schedulePoll(): void {
    if (this.disposed) return;
    this.poll ??= setTimeout(() => {
      this.poll = undefined;
      if (this.link) void this.refresh();
    }, reconcileEvery);
  }
}
