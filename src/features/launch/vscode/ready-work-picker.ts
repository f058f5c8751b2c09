import { relative } from "node:path";
import * as vscode from "vscode";
import { plural } from "../../../base/format";
import { chooseAgent } from "../../../sessions/admission/agents";
import type { SessionServices } from "../../../sessions/services";
import { pickAgent } from "../../../shell/dialogs/agent-picker";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import type { WorkbaseServices } from "../../workbase";
import { itemRow, whichWorkbase, type ItemRow } from "../../workbase/vscode";
import { readyTargets, type Batch } from "../ready-work";
import { askAboutCommits } from "./commits-warning";

type Services = Pick<WorkbaseServices, "workbases"> &
  Pick<SessionServices, "preferredAgent" | "agency" | "connection" | "git" | "onError">;

/** With more tasks than this, none is ticked at first: each one costs a worktree and a paid agent. */
const tickedAtMost = 5;

/** Asks which of the ready tasks and phases to start, and as which agent. */
export async function pickReadyWork(services: Services, row: unknown): Promise<Batch | undefined> {
  const model = await whichWorkbase(services, row);
  if (!model) return undefined;
  const { root } = model.workbase;
  const picker = vscode.window.createQuickPick<ItemRow>();
  picker.title = "Start Ready Work";
  picker.canSelectMany = picker.ignoreFocusOut = picker.matchOnDetail = picker.busy = true;
  let pickingAgent = false;
  const left = new Promise<boolean>((resolve) => {
    picker.onDidAccept(() => picker.selectedItems.length > 0 && resolve(true));
    picker.onDidHide(() => pickingAgent || resolve(false));
  });
  picker.show();
  try {
    const [ready, agents] = await Promise.all([
      readyTargets(services.agency, model),
      services.connection.connectOrStart().then((backend) => backend.agents(root)),
    ]);
    let agent = services.preferredAgent() ?? chooseAgent(agents, undefined).id;
    const show = (ticked: readonly ItemRow[]): void => {
      picker.title = noIcons(`Start Ready Work as ${agent}`);
      picker.selectedItems = ticked;
    };
    picker.items = ready.flatMap((target) => model.itemAt(target) ?? []).map(itemRow);
    picker.placeholder = `${plural(ready.length, "unit")} ready, most pressing first. Tick those to start.`;
    picker.buttons = [{ iconPath: new vscode.ThemeIcon("hubot"), tooltip: "Change agent" }];
    picker.busy = false;
    show(picker.items.length <= tickedAtMost ? picker.items : []);
    picker.onDidTriggerButton(async () => {
      const ticked = picker.selectedItems;
      pickingAgent = true;
      agent = (await pickAgent(agents, agent)) ?? agent;
      pickingAgent = false;
      picker.items = [...picker.items];
      picker.show();
      show(ticked);
    });
    if (!(await left)) return undefined;
    const picked = picker.selectedItems.map(({ item }) => item);
    picker.hide();
    const units = await askAboutCommits(services, model, picked);
    const targets = units.map(({ directory }) => relative(root, directory));
    return targets.length > 0 ? { model, agent, targets, onlyUnstarted: true } : undefined;
  } finally {
    picker.dispose();
  }
}
