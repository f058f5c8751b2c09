import { basename } from "node:path";
import * as vscode from "vscode";
import { oneLine } from "../../../base/format";
import { Problem } from "../../../base/problem";
import { documentOf } from "../../../platform/agency/workbase";
import { resultOf, type Result } from "../../../sessions/result";
import { runCommand } from "../../../shell/commands/run-command";
import { confirm, report } from "../../../shell/dialogs/report";
import type {
  RequestHandler,
  WebviewContent,
  WebviewHost,
} from "../../../shell/panels/webview-host";
import type { Shell } from "../../../shell/shell";
import { SessionButton } from "../../../shell/tree-row";
import type { ParamsOf } from "../../../shell/webview/protocol";
import { ItemNode } from "../../workbase/vscode";
import { createdItems } from "../created-items";
import { epicKey } from "../draft";
import { planRequests, type PlanData } from "../messages";
import { PlanPresenter, type PresenterServices } from "../plan-presenter";
import { modelAt } from "../workbase-facts";

export type ViewServices = PresenterServices & Pick<Shell, "panels">;

type Requests = typeof planRequests;
type Handlers = {
  [Name in keyof Requests]: (params: ParamsOf<Requests[Name]>) => Promise<Result | void>;
};

async function showFile(path: string): Promise<void> {
  await vscode.window.showTextDocument(vscode.Uri.file(path), {
    viewColumn: vscode.ViewColumn.Beside,
  });
}

/** Connects one plan to its page. */
export class PlanView implements WebviewContent {
  readonly handlers = new Map<string, RequestHandler>();

  private presenter?: PlanPresenter;
  private subscriptions?: vscode.Disposable;
  /** Settles once every edit so far is stored. */
  private edits: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly services: ViewServices,
    private readonly host: WebviewHost<PlanData>,
    private readonly spec: string,
    private readonly tab: vscode.Disposable,
  ) {
    for (const [name, handle] of Object.entries(this.ownHandlers()))
      this.handlers.set(name, {
        params: planRequests[name as keyof Requests].params,
        run: async (params: never) => {
          const result: Result = (await handle(params).catch(resultOf)) ?? { status: "done" };
          // The page goes back to our copy of the plan once it has the reply.
          await this.presenter?.update();
          // A remedy's buttons are in a notification.
          return result.remedy ? report(result) : result;
        },
      });
  }

  start(): void {
    const presenter = new PlanPresenter(this.services, this.spec, (data) => this.host.post(data));
    this.presenter = presenter;
    this.subscriptions = vscode.Disposable.from(
      presenter,
      vscode.window.onDidChangeWindowState(({ focused }) => focused && presenter.refresh()),
      // The reply then counts as read, and no notification covers the page's buttons.
      this.services.panels.addVisible(() => presenter.repliedSession),
    );
  }

  resend(): void {
    this.stop();
    this.start();
  }

  stop(): void {
    this.subscriptions?.dispose();
  }

  private ownHandlers(): Handlers {
    const { spec } = this;
    const { plans, planner, epicCreation, panels } = this.services;
    return {
      "plan.edit": ({ edit }) => this.keep(planner.edit(spec, edit)),
      "plan.typeChanges": ({ text }) => this.keep(planner.typeChanges(spec, text)),
      "plan.ask": ({ changes }) => this.edits.then(() => planner.ask(spec, { changes })),
      "plan.settle": ({ choice }) => planner.settle(spec, choice),
      "plan.create": async ({ shown }) => {
        await this.edits;
        if (!(await this.mayLeaveOutChanges())) return { status: "cancelled" };
        const result = await epicCreation.create(spec, shown);
        await this.presenter?.refresh();
        return result;
      },
      "plan.discard": async () => {
        const detail =
          "This deletes the plan and your edits to it. The spec, the agent's session and anything that was created stay.";
        if (!(await confirm(`Discard the plan for ${basename(spec)}?`, detail, ["Discard"])))
          return;
        await planner.discard(spec);
        this.tab.dispose();
      },
      "plan.stop": async () => {
        const { sessionId } = await plans.require(spec);
        if (sessionId) await runCommand("agency.stop", new SessionButton(sessionId));
      },
      "plan.connect": async () => {
        await runCommand("agency.connect");
        await this.presenter?.refresh();
      },
      "plan.refresh": async () => this.presenter?.refresh(),
      "plan.runEpic": async () => {
        const { model, item } = await this.created(epicKey);
        // As for a row of that view, the command first shows what will start, and as which agent.
        await runCommand("agency.runEpic", new ItemNode(item.id, model, item));
      },
      "plan.open": async ({ what }) => {
        if (what === "spec") return showFile(spec);
        if (what === "overview") return void (await runCommand("agency.openOverview"));
        const { sessionId } = await plans.require(spec);
        if (sessionId) panels.open({ sessionId }, { viewColumn: vscode.ViewColumn.Beside });
      },
      "plan.openDocument": async ({ key }) => showFile(documentOf((await this.created(key)).item)),
    };
  }

  private keep<T>(stored: Promise<T>): Promise<T> {
    this.edits = stored.catch(() => undefined);
    return stored;
  }

  /** Once the creation has begun, the agent can no longer be asked. */
  private async mayLeaveOutChanges(): Promise<boolean> {
    const { changes = "", progress } = await this.services.plans.require(this.spec);
    if (progress || !changes.trim()) return true;
    const detail = `You have typed this, but not sent it with Ask for changes:\n\n${oneLine(changes, 300)}`;
    return !!(await confirm("Create the epic without your changes?", detail, ["Create Epic"]));
  }

  private async created(key: string) {
    const plan = await this.services.plans.require(this.spec);
    const model = await modelAt(this.services, plan.root);
    // While the plan is being created, the workbase has not been read again.
    if (!createdItems(plan, model.items).has(key)) await model.refresh();
    const item = createdItems(plan, model.items).get(key);
    if (item) return { model, item };
    throw new Problem("That has been renamed or archived. Look for it in the Workbase view.");
  }
}
