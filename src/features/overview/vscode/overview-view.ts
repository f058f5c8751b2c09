import * as vscode from "vscode";
import * as z from "zod/mini";
import { blocked } from "../../../base/problem";
import { SingleFlight } from "../../../base/single-flight";
import { StoredTable } from "../../../base/storage/stored-table";
import { throttle } from "../../../base/throttle";
import { whyUnsupported } from "../../../platform/opencode/data/backend";
import { countWork } from "../../../sessions/attention";
import { canStop } from "../../../sessions/cards/card";
import { resultOf, succeeded, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { runCommand } from "../../../shell/commands/run-command";
import { report } from "../../../shell/dialogs/report";
import { offlineReason } from "../../../shell/panels/session-data";
import type {
  RequestHandler,
  WebviewContent,
  WebviewHost,
} from "../../../shell/panels/webview-host";
import type { Shell } from "../../../shell/shell";
import { SessionButton } from "../../../shell/tree-row";
import type { BatchAction } from "../batch-actions";
import type { Batches } from "../batches";
import type { Broadcast } from "../broadcast";
import { overviewRequests, type OverviewEvent } from "../messages";
import { OverviewRows } from "../rows";
import type { OverviewPart } from "./overview-part";

type Services = Pick<
  SessionServices,
  "store" | "summaries" | "connection" | "sessionActions" | "storage" | "drafts"
> &
  Pick<Shell, "panels" | "sessionDiffs" | "sessionNotes"> & {
    readonly batches: Batches;
    readonly broadcast: Broadcast;
  };

const frame = 16;

/** Keeps the overview's page up to date, and answers its requests. */
export class OverviewView implements WebviewContent {
  readonly handlers = new Map<string, RequestHandler>();

  /** Present while the page is on screen. */
  private subscriptions?: vscode.Disposable;
  private readonly rows: OverviewRows;
  private readonly choices: StoredTable<true>;
  private readonly acting = new SingleFlight<Result>();
  private sentData = "";

  constructor(
    private readonly services: Services,
    private readonly host: WebviewHost<OverviewEvent>,
    private readonly parts: readonly OverviewPart[],
  ) {
    const { broadcast, sessionActions } = services;
    this.rows = new OverviewRows(services);
    this.choices = new StoredTable(services.storage, "agency.overview", z.literal(true));
    const own: Pick<OverviewPart<typeof overviewRequests>, "requests" | "handlers"> = {
      requests: overviewRequests,
      handlers: {
        "overview.connect": () => void runCommand("agency.connect"),
        "overview.startWork": () => void runCommand("agency.startWork"),
        "overview.loadOlder": () => void runCommand("agency.loadOlder"),
        "overview.open": ({ sessionId }) => this.open(sessionId),
        "overview.act": ({ sessionId, command }) => this.act(sessionId, command),
        "overview.batch": ({ action, sessionIds }) => this.runBatch(action, sessionIds),
        async "overview.unarchive"({ sessionIds }) {
          const all = sessionIds.map((id) => sessionActions.update(id, { archived: false }));
          return (await Promise.all(all)).find((result) => !succeeded(result));
        },
        "overview.watchOthers": ({ on }) => {
          this.choices.set("otherProjects", on || undefined);
          this.push(false);
        },
        "overview.readMessage": () => broadcast.text,
        "overview.saveMessage": ({ text }) => broadcast.save(text),
      },
    };
    for (const part of [own, ...parts]) this.addHandlers(part);
  }

  start(): void {
    const { store, connection, sessionDiffs, sessionNotes } = this.services;
    const update = throttle(frame, () => this.push(false));
    const redraw = (sessionId?: string): void => {
      this.rows.invalidate(sessionId);
      update();
    };
    this.subscriptions = vscode.Disposable.from(
      update,
      store.onDidChange(update),
      store.onDidChangeHealth(() => redraw()),
      connection.sync.roots.onListed(update),
      sessionDiffs.onChange(redraw),
      sessionNotes.onChange(redraw),
    );
    this.resend();
  }

  resend(): void {
    this.rows.clear();
    this.push(true);
  }

  stop(): void {
    this.subscriptions?.dispose();
    this.subscriptions = undefined;
    this.watchOthers(false);
    for (const part of this.parts) part.stop?.();
  }

  private addHandlers({ requests, handlers }: Pick<OverviewPart, "requests" | "handlers">): void {
    for (const [name, { kind, params }] of Object.entries(requests)) {
      const handle = async (params: unknown) => await handlers[name]?.(params);
      const act = async (params: unknown) =>
        (await handle(params).catch(resultOf)) ?? { status: "done" };
      this.handlers.set(name, { params, run: kind === "query" ? handle : act });
    }
  }

  private async open(sessionId: string): Promise<void> {
    const { store, sessionActions, panels } = this.services;
    if (!store.isOtherProject(sessionId))
      return void (await runCommand("agency.openSession", new SessionButton(sessionId)));
    // The panel may hide the overview, and other projects' sessions that are not loaded then go.
    await sessionActions.load(sessionId);
    panels.open({ sessionId });
  }

  /** The command shows its own messages. */
  private async act(sessionId: string, command: string): Promise<Result | undefined> {
    this.push(false);
    const row = this.rows.get(sessionId);
    if (!row?.actions.some((action) => action.command === command)) return undefined;
    // Run as a button, Cancel would open the session's composer over the overview.
    const cancels = command === "agency.cancelQueued";
    const result = await this.acting.run(`${command} ${sessionId}`, async () =>
      vscode.commands.executeCommand<Result>(
        command,
        cancels ? { sessionId } : new SessionButton(sessionId),
      ),
    );
    // An Agency item's prompt is written anew when it starts.
    const kept = this.services.drafts.get(sessionId).text && " Its prompt is kept in its composer.";
    const message = `“${row.title}” has left the queue.${kept}`;
    return cancels && succeeded(result) ? { ...result, message } : undefined;
  }

  private async runBatch(action: BatchAction, sessionIds: readonly string[]): Promise<Result> {
    const { connection, batches } = this.services;
    connection.requireBackend();
    this.push(false);
    const rows = sessionIds.flatMap((id) => this.rows.get(id) ?? []);
    if (rows.length === 0) throw blocked("The selected sessions are no longer listed.");
    const page = this.subscriptions;
    const result = await batches.run(action, rows);
    // A page that was hidden meanwhile no longer waits for the reply.
    return page === this.subscriptions ? result : report(result);
  }

  private watchOthers(on: boolean): void {
    const { sync } = this.services.connection;
    sync.inBackground(sync.watchOtherProjects(on));
  }

  private push(whole: boolean): void {
    if (!this.subscriptions) return;
    const { health } = this.services.store;
    const { listed, hasOlder } = this.services.connection.sync.roots;
    const offline = offlineReason(health);
    const whyNoOthers = whyUnsupported(health, "otherProjects");
    const otherProjects = !whyNoOthers && this.choices.get("otherProjects") === true;
    // Until it is connected, we do not know whether the service is shared.
    if (!offline || !otherProjects) this.watchOthers(otherProjects);
    const { roots, changed, removed } = this.rows.update(otherProjects);
    for (const part of this.parts) {
      const event = part.update(roots, whole);
      if (event !== undefined) this.host.post({ type: "part", name: part.name, event });
    }
    const counts = countWork(offline ? roots.filter((root) => !canStop(root)) : roots);
    const data = { offline, counts, loading: !listed, hasOlder, otherProjects, whyNoOthers };
    const text = JSON.stringify(data);
    if (whole || text !== this.sentData || changed.length + removed.length > 0)
      this.host.post({ type: "list", data, changed, removed, whole });
    this.sentData = text;
  }
}
