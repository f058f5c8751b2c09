// The commands that say where the chat is, and what it shows.
import * as vscode from "vscode";
import { cancelled, type Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import { sessionArgument } from "../commands/arguments";
import { commandsWith, type CommandInput } from "../commands/command";
import { inViewTitle, onSessionRow } from "../commands/menus";
import { whichSession } from "../commands/session-picker";
import { pickFolder } from "../editor/folders";
import { TreeRow } from "../tree-row";
import type { PanelTarget } from "./open-panels";
import type { Panels } from "./panels";
import { SessionTab } from "./session-tab";

export type ChatCommandContext = Pick<SessionServices, "store" | "summaries" | "sessionActions"> & {
  readonly panels: Panels;
};
type Input = CommandInput<{ sessionId: string }>;

async function newWork(): Promise<PanelTarget | undefined> {
  const directory = await pickFolder();
  return directory === undefined ? undefined : { directory };
}

/** The session that the argument or a row names, or else one that is picked. */
async function chosenSession(context: ChatCommandContext, input: Input, ask: string) {
  const sessionId = await whichSession(context, input, { ask, alwaysAsk: true });
  if (sessionId === undefined) return undefined;
  if (!context.store.get(sessionId)) await context.sessionActions.load(sessionId);
  return { sessionId };
}

const namesSession = ({ argument, clicked }: Input): boolean =>
  argument !== undefined || clicked instanceof TreeRow || clicked === null;

async function focusComposer({ panels }: ChatCommandContext): Promise<Result | void> {
  const target = panels.composerTarget ?? (await newWork());
  if (!target) return cancelled;
  panels.openComposer(target);
}

async function openInSideBar(context: ChatCommandContext, input: Input): Promise<Result | void> {
  const { panels } = context;
  if (namesSession(input)) {
    const target = await chosenSession(context, input, "Open in Side Bar");
    return target ? done(panels.openInSideBar(target)) : cancelled;
  }
  const view = input.clicked instanceof vscode.Uri ? panels.focusedTab : panels.focused;
  if (!view) return panels.revealSideBar();
  // The tab closes first, or the editor would then take the keyboard back from the side bar.
  if (view instanceof SessionTab) view.tab.dispose();
  return done(panels.openInSideBar(view.subject));
}

async function openInTab(context: ChatCommandContext, input: Input): Promise<Result> {
  const { panels } = context;
  const shown = namesSession(input) ? undefined : (panels.inSideBar ?? panels.focused)?.subject;
  const target = shown ?? (await chosenSession(context, input, "Open in Tab"));
  return target ? done(panels.openInTab(target)) : cancelled;
}

const done = ({ sessionId }: { sessionId?: string }): Result => ({ status: "done", sessionId });

const command = commandsWith<ChatCommandContext>();

export const chatCommands = [
  command({
    id: "agency.focusComposer",
    title: "Focus Composer",
    description: "Puts the keyboard in the composer that you were last in, or in one for new work.",
    keybinding: {
      key: "ctrl+shift+alt+a",
      mac: "cmd+shift+alt+a",
      win: "shift+alt+q",
      // Keys that follow at once would otherwise go into the open file.
      first: { command: "agency.chat.focus", when: "agency.sideBarInUse" },
    },
    run: focusComposer,
  }),
  command({
    id: "agency.newChat",
    title: "New Chat",
    description: "Opens a composer for new work.",
    icon: "add",
    menus: [inViewTitle("chat", "navigation@1")],
    async run({ panels }) {
      const target = await newWork();
      if (!target) return cancelled;
      return done(panels.openNewChat(target));
    },
  }),
  command({
    id: "agency.switchSession",
    title: "Switch Session in Side Bar…",
    description: "Shows a session that you pick in the side bar.",
    icon: "history",
    palette: "agency.hasSessions",
    menus: [inViewTitle("chat", "navigation@2", "agency.hasSessions")],
    async run(context) {
      const target = await chosenSession(context, {}, "Switch Session");
      return target ? done(context.panels.openInSideBar(target)) : cancelled;
    },
  }),
  command({
    id: "agency.openInSideBar",
    title: "Move Chat to Side Bar",
    description: "Shows a session in the side bar. With no argument, moves the tab in view there.",
    icon: "layout-sidebar-right",
    menus: [
      { menu: "editor/title", group: "navigation", when: "activeWebviewPanelId == agency.session" },
      inViewTitle("tasks", "more@0"),
      onSessionRow("root", "1_act@5"),
    ],
    argument: sessionArgument,
    run: openInSideBar,
  }),
  command({
    id: "agency.openInTab",
    title: "Open Chat in Tab",
    description: "Shows a session in a tab. With no argument, the one in the side bar.",
    icon: "link-external",
    menus: [inViewTitle("chat", "navigation@3"), onSessionRow("root", "1_act@6")],
    argument: sessionArgument,
    run: openInTab,
  }),
];
