import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { blocked } from "../../../base/problem";
import type { ActionId } from "../../../platform/agency/actions";
import { documentOf } from "../../../platform/agency/workbase";
import { cancelled, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { commandsWith } from "../../../shell/commands/command";
import { inViewTitle, onWorkbaseRow } from "../../../shell/commands/menus";
import { runCommand } from "../../../shell/commands/run-command";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { withStatus } from "../../../shell/dialogs/report";
import { openWindow } from "../../../shell/editor/folders";
import type { Shell } from "../../../shell/shell";
import type { WorkbaseServices } from "../services";
import { whyNot } from "../shape-rules";
import { performAction, actionDescriptors, reportSync, type ItemAction } from "./action-dialogs";
import { itemCommandsWith } from "./item-command";
import { ItemNode } from "./item-node";
import { whichWorkbase, type SelectedItem } from "./item-picker";
import { setupCommands } from "./setup-commands";
import { shapeCommands, shapeRows, type ShapeAction } from "./shape-commands";

type Context = Pick<SessionServices, "drafts" | "summaries" | "sessionActions"> &
  Pick<Shell, "deletionGuards" | "sessionNotes"> &
  WorkbaseServices;

const actionIds = Object.keys(actionDescriptors) as ItemAction[];

/**
 * Lists every action on the item, with Agency's reason beside each one that it does not allow now.
 */
async function showActions(context: Context, selected: SelectedItem): Promise<Result> {
  const { model, item } = selected;
  const rowFor = (id: ActionId, label: string, run: () => Promise<Result>) => {
    const reason = whyNot(model, item, id);
    const iconPath = new vscode.ThemeIcon(reason ? "circle-slash" : "arrow-right");
    return { label, description: reason && noIcons(reason), iconPath, run };
  };
  const node = new ItemNode(item.id, model, item);
  const shapeIds = (Object.keys(shapeRows) as ShapeAction[]).filter(
    (id) => id !== "task-create-in-epic" || item.kind === "epic",
  );
  const rows = [
    rowFor("work", "Start or Continue", () => runCommand("agency.startWork", node)),
    ...actionIds.map((id) =>
      rowFor(id, actionDescriptors[id].title, () => performAction(context, selected, id)),
    ),
    ...shapeIds.map((id) =>
      rowFor(id, shapeRows[id].title, () => runCommand(shapeRows[id].command, node)),
    ),
  ];
  rows.sort((a, b) => Number(!!a.description) - Number(!!b.description));
  const options = { title: noIcons(item.key) };
  const picked = await pickOne(rows, options);
  return picked ? picked.run() : cancelled;
}

async function syncAll(context: Context, row: unknown): Promise<Result> {
  const model = await whichWorkbase(context, row);
  if (!model) return cancelled;
  const sync = () => context.workbaseActions.perform(model, undefined, "sync-all");
  return reportSync("The workbase", await withStatus("Sync Workbase", sync));
}

/** The part of a command that performs one of Agency's actions, on an item that allows it. */
function action(id: ItemAction) {
  return {
    ask: actionDescriptors[id].title,
    filter: ({ model, item }: SelectedItem) => model.action(item, id)?.blockedReason === null,
    run: (context: Context, selected: SelectedItem) => performAction(context, selected, id),
  };
}

const command = commandsWith<Context>();
const itemCommand = itemCommandsWith<Context>();

export const commands = [
  ...setupCommands,
  ...shapeCommands,
  command({
    id: "agency.syncWorkbase",
    title: "Sync Workbase",
    description: "Updates Agency's records of the whole workbase from Git and your Git host.",
    palette: "agency.workbase",
    menus: [inViewTitle("workbase", "more@1")],
    run: (context, { clicked }) => syncAll(context, clicked),
  }),
  itemCommand({
    id: "agency.showActions",
    title: "Show Task Actions…",
    description: "Lists the actions on an Agency task, and says why any are not allowed.",
    mayAsk: true,
    icon: "ellipsis",
    palette: "agency.workbase",
    menus: [onWorkbaseRow("item", "inline@9"), onWorkbaseRow("item", "4_all@1")],
    ask: "Show Task Actions",
    run: showActions,
  }),
  itemCommand({
    id: "agency.openDocument",
    title: "Open Task Document",
    description: "Opens the document of an Agency epic, task or phase.",
    icon: "go-to-file",
    palette: "agency.workbase",
    menus: [onWorkbaseRow("item", "1_open@1")],
    ask: "Open Document",
    async run(_, { item }) {
      await vscode.window.showTextDocument(vscode.Uri.file(documentOf(item)));
    },
  }),
  itemCommand({
    id: "agency.openCheckout",
    title: "Open Checkout in New Window",
    description: "Opens an Agency task's checkout in a new window.",
    palette: "agency.workbase",
    menus: [onWorkbaseRow("has-checkout", "1_open@2")],
    ask: "Open Checkout in New Window",
    filter: ({ item }) => existsSync(item.checkout?.folder ?? ""),
    run(_, { item: { key, checkout } }) {
      if (checkout && existsSync(checkout.folder)) return openWindow(checkout.folder);
      throw blocked(`${key} has no checkout. A task or phase gets one when its work starts.`);
    },
  }),
  itemCommand({
    id: "agency.openPullRequest",
    title: "Open Pull Request",
    description: "Opens an Agency task's pull request in your browser.",
    icon: "git-pull-request",
    palette: "agency.workbase",
    menus: [onWorkbaseRow("has-pr", "1_open@3")],
    ask: "Open Pull Request",
    filter: ({ item }) => item.pullRequest !== undefined,
    async run(_, { item: { key, pullRequest } }) {
      if (!pullRequest || !/^https?:/.test(pullRequest.url)) {
        throw blocked(`${key} has no pull request. Create one, or sync to find it.`);
      }
      await vscode.env.openExternal(vscode.Uri.parse(pullRequest.url));
    },
  }),
  itemCommand({
    id: "agency.markDone",
    title: "Mark Done…",
    description: "Completes an Agency task without a pull request.",
    mayAsk: true,
    palette: "agency.workbase",
    menus: [onWorkbaseRow("can-complete", "3_close@1")],
    ...action("complete"),
  }),
  itemCommand({
    id: "agency.drop",
    title: "Drop Task…",
    description: "Abandons an Agency task.",
    mayAsk: true,
    palette: "agency.workbase",
    menus: [onWorkbaseRow("can-drop", "3_close@3")],
    ...action("drop"),
  }),
  itemCommand({
    id: "agency.reopen",
    title: "Reopen Task",
    description: "Makes a done or dropped Agency task open again.",
    palette: "agency.workbase",
    menus: [onWorkbaseRow("can-reopen", "3_close@2")],
    ...action("reopen"),
  }),
  itemCommand({
    id: "agency.push",
    title: "Push Task…",
    description: "Pushes an Agency task's branch.",
    mayAsk: true,
    palette: "agency.workbase",
    menus: [onWorkbaseRow("can-push", "2_deliver@1")],
    ...action("push"),
  }),
  itemCommand({
    id: "agency.createPullRequest",
    title: "Create Pull Request…",
    description: "Pushes an Agency task's branch and opens a pull request.",
    mayAsk: true,
    palette: "agency.workbase",
    menus: [onWorkbaseRow("can-pr", "2_deliver@2")],
    ...action("pr"),
  }),
  itemCommand({
    id: "agency.sync",
    title: "Sync Task",
    description: "Updates Agency's record of a task from Git and your Git host.",
    palette: "agency.workbase",
    menus: [onWorkbaseRow("can-sync", "2_deliver@3")],
    ...action("sync"),
  }),
  itemCommand({
    id: "agency.archiveTask",
    title: "Archive Finished Work…",
    description: "Moves finished work to the workbase's archive, and deletes its checkouts.",
    mayAsk: true,
    palette: "agency.workbase",
    menus: [onWorkbaseRow("can-archive", "3_close@4")],
    ...action("archive"),
  }),
];
