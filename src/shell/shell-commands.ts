// The commands of the Tasks view, the side bar's chat and the status bar.
import * as vscode from "vscode";
import type { SessionServices } from "../sessions/services";
import { commandsWith } from "./commands/command";
import { inViewTitle } from "./commands/menus";
import { currentSession } from "./current-session";
import type { Documents } from "./editor/documents";
import { chatCommands } from "./panels/chat-commands";
import type { Panels } from "./panels/panels";
import { showMenu } from "./status-menu";
import type { TasksTree } from "./tasks-tree/tasks-tree";

interface Context extends Pick<
  SessionServices,
  "store" | "summaries" | "connection" | "reconfigure" | "sessionActions"
> {
  readonly panels: Panels;
  readonly tasksTree: TasksTree;
  readonly documents: Documents;
  readonly log: vscode.LogOutputChannel;
}

const command = commandsWith<Context>();

export const commands = [
  ...chatCommands,
  command({
    id: "agency.filter",
    title: "Filter Sessions…",
    description:
      "Shows only the sessions whose title, agent, state or task cards have the words that you type.",
    icon: "filter",
    palette: "agency.hasSessions",
    menus: [inViewTitle("tasks", "navigation@3", "!agency.filtered && agency.hasSessions")],
    async run({ tasksTree }) {
      const text = await vscode.window.showInputBox({
        title: "Filter Sessions",
        ignoreFocusOut: true,
        prompt: "Show sessions whose title, agent, state or cards hold all these words",
        value: tasksTree.filter,
      });
      tasksTree.filter = text ?? tasksTree.filter;
    },
  }),
  command({
    id: "agency.clearFilter",
    title: "Clear Session Filter",
    description: "Removes the filter from the Tasks view.",
    icon: "filter-filled",
    palette: "agency.filtered",
    menus: [inViewTitle("tasks", "navigation@3", "agency.filtered")],
    run: ({ tasksTree }) => void (tasksTree.filter = ""),
  }),
  command({
    id: "agency.loadOlder",
    title: "Load Older Sessions",
    description: "Adds the next 50 older sessions to the Tasks view.",
    palette: "agency.hasOlder",
    run: ({ connection }) => connection.sync.loadOlder(),
  }),
  command({
    id: "agency.refresh",
    title: "Refresh",
    description: "Looks for OpenCode and the Agency CLI again, and reloads everything.",
    icon: "refresh",
    menus: [inViewTitle("tasks", "more@1"), inViewTitle("workbase", "navigation@3")],
    run: ({ reconfigure }) => reconfigure(),
  }),
  command({
    id: "agency.showMenu",
    title: "Show Menu",
    description: "Opens the menu of the Agency item in the status bar.",
    run: (context) => showMenu(context, currentSession(context, context.panels)),
  }),
  command({
    id: "agency.showLog",
    title: "Show Log",
    description: "Shows the extension's log.",
    menus: [inViewTitle("tasks", "more@2")],
    run: ({ log }) => log.show(),
  }),
  command({
    id: "agency.showText",
    description: "Takes a name and a text, and shows the text in a read-only editor.",
    run: ({ documents }, { clicked: name, secondArgument: text }) =>
      documents.showText(String(name), String(text)),
  }),
];
