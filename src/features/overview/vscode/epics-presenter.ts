import * as vscode from "vscode";
import { SingleFlight } from "../../../base/single-flight";
import { throttle } from "../../../base/throttle";
import type { SessionServices } from "../../../sessions/services";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { diskPathOf } from "../../../shell/editor/checkout-uri";
import { SessionButton } from "../../../shell/tree-row";
import { ItemNode } from "../../workbase/vscode";
import { EpicViews, type EpicSources } from "../epics/epic-views";
import type { EpicView, UnitView } from "../epics/messages";

const commitPrompt =
  "Commit the uncommitted work in your checkout, with a message that says what it does. Do not push.";

/** Keeps the epics on the overview up to date while it is on screen, and runs their actions. */
export class EpicsPresenter {
  /** Working out the epics takes far longer than the sessions' rows, so it has a slower pace. */
  readonly updateSoon: () => void;

  private readonly views: EpicViews;
  private readonly acting = new SingleFlight<void>();
  private subscriptions?: vscode.Disposable;
  private sent?: string;

  constructor(
    private readonly services: EpicSources & Pick<SessionServices, "addRefresher">,
    onChange: () => void,
  ) {
    this.updateSoon = throttle(100, onChange);
    this.views = new EpicViews(services, this.updateSoon);
    services.addRefresher(() => this.views.works.reread());
  }

  /** Gives the epics, unless the page already has them as they are. */
  update(blank: boolean): EpicView[] | undefined {
    const { views } = this;
    this.subscriptions ??= vscode.Disposable.from(
      views.watch(),
      vscode.workspace.onDidSaveTextDocument(({ uri }) =>
        views.works.reread(diskPathOf(uri) ?? uri.fsPath),
      ),
    );
    const [epics, before] = [views.list(), this.sent];
    this.sent = JSON.stringify(epics);
    return blank || this.sent !== before ? epics : undefined;
  }

  stop(): void {
    this.subscriptions?.dispose();
    this.subscriptions = undefined;
  }

  /** Does nothing if the action is no longer offered. The command shows its own messages. */
  async act(directory: string, command: string): Promise<void> {
    const found = this.find(directory);
    const actions = found && ("actions" in found ? found.actions : [found.next]);
    if (found && actions?.some((action) => action?.command === command))
      await this.run(found, command);
  }

  async pickAction(directory: string): Promise<void> {
    const unit = this.find(directory);
    if (!unit || !("actions" in unit)) return;
    const rows = unit.actions.map(({ title, command }) => ({ label: title, command }));
    const picked = await pickOne(rows, {
      title: noIcons(unit.key),
      placeHolder: unit.detail,
    });
    if (picked) await this.act(directory, picked.command);
  }

  async open(directory: string): Promise<void> {
    const found = this.find(directory);
    const hasSession = found && "sessionId" in found && found.sessionId;
    if (found) await this.run(found, hasSession ? "agency.openSession" : "agency.openDocument");
  }

  private find(directory: string): EpicView | UnitView | undefined {
    const all = this.subscriptions ? this.views.list() : [];
    return all.flatMap((epic) => [epic, ...epic.units]).find((it) => it.directory === directory);
  }

  private run(view: EpicView | UnitView, command: string): Promise<void> {
    const { directory } = view;
    return this.acting.run(`${command} ${directory}`, async () => {
      await vscode.commands.executeCommand(command, await this.argumentOf(view, command));
      await this.views.works.reread(directory);
    });
  }

  /** As if a row had been clicked, so that the command asks what it would ask there. */
  private async argumentOf(view: EpicView | UnitView, command: string): Promise<unknown> {
    const { directory } = view;
    if ("actions" in view) {
      const { sessionId, actions } = view;
      if (command === "agency.sendPrompt") return { sessionId, text: commitPrompt };
      if (!actions.some((it) => it.command === command && it.isForItem))
        return new SessionButton(sessionId ?? "");
    }
    const model = await this.services.workbases.at(directory);
    const item = model?.itemAt(directory);
    return model && item && new ItemNode(item.id, model, item);
  }
}
