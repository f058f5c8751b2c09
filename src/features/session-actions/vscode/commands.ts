import * as vscode from "vscode";
import { joinPresent, oneLine } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { titleOf } from "../../../platform/opencode/data/session";
import { stopShell } from "../../../sessions/background-shells";
import { distinctTitle, distinctTitleOf } from "../../../sessions/candidates";
import { canStop } from "../../../sessions/cards/card";
import { hasDrifted } from "../../../sessions/drift";
import { attempt, cancelled, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { sessionVia } from "../../../sessions/store/ancestry";
import { whyAsked } from "../../../shell/commands/arguments";
import { commandsWith } from "../../../shell/commands/command";
import { onSessionRow } from "../../../shell/commands/menus";
import { sessionCommandsWith } from "../../../shell/commands/session-command";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { confirm, notify, report } from "../../../shell/dialogs/report";
import type { Shell } from "../../../shell/shell";
import { TreeNode } from "../../../shell/tasks-tree/nodes";
import { planDeletion } from "../deletion";
import { restoreAgent } from "../restore-agent";
import { openInTui } from "./tui";

type Context = Pick<
  SessionServices,
  | "store"
  | "summaries"
  | "connection"
  | "sessionActions"
  | "drafts"
  | "environments"
  | "installation"
  | "onError"
> &
  Pick<Shell, "panels" | "sessionOpeners" | "deletionGuards">;

function open(
  { store, sessionActions, panels, sessionOpeners }: Context,
  sessionId: string,
  { rootId, carry }: { rootId?: string; carry?: () => void } = {},
): Promise<Result> {
  return attempt(sessionId, async () => {
    if (!store.get(sessionId)) await sessionActions.load(sessionId);
    for (const opener of sessionOpeners) if (await opener(sessionId)) return carry?.();
    const target = sessionVia(store, sessionId, rootId);
    if (carry) await panels.openWhileTyping(target, carry);
    else panels.open(target);
  });
}

async function keepAgent(
  { sessionActions, summaries }: Context,
  sessionId: string,
): Promise<Result> {
  await sessionActions.load(sessionId);
  const summary = summaries.get(sessionId);
  return summary ? sessionActions.settleDrift(summary, "keep") : { status: "done", sessionId };
}

async function pickShell({ summaries }: Context, clicked: unknown): Promise<string | undefined> {
  const items = summaries.list().flatMap((summary) =>
    summary.shells.map(({ id, command }) => ({
      id,
      label: noIcons(oneLine(command)),
      description: noIcons(oneLine(distinctTitle(summary), 40)),
    })),
  );
  if (items.length === 0) throw blocked("No command is running in the background.");
  const options = { title: "Stop Background Command", placeHolder: whyAsked(clicked) };
  return (await pickOne(items, options))?.id;
}

async function rename({ sessionActions }: Context, sessionId: string): Promise<Result> {
  const title = await vscode.window.showInputBox({
    title: "Rename Session",
    ignoreFocusOut: true,
    value: titleOf(await sessionActions.load(sessionId)),
    validateInput: (text) => (text.trim() ? undefined : "A title cannot be empty."),
  });
  return title
    ? sessionActions.update(sessionId, { title: title.trim() })
    : { status: "cancelled", sessionId };
}

async function archive({ sessionActions }: Context, sessionId: string): Promise<Result> {
  const title = oneLine(distinctTitleOf(await sessionActions.load(sessionId)), 60);
  const result = await sessionActions.update(sessionId, { archived: true });
  if (result.status === "done") {
    notify("info", `Archived “${title}”. "Agency: Find Session" still finds it.`, {
      Undo: async () => report(await sessionActions.update(sessionId, { archived: false })),
    });
  }
  return result;
}

async function remove(context: Context, sessionId: string): Promise<Result> {
  const { sessionActions, deletionGuards, drafts } = context;
  const session = await sessionActions.load(sessionId);
  const { question, detail, sessionIds } = await planDeletion(context, session);
  const unsent = await deletionGuards.check({ sessionIds });
  const { text } = drafts.get(sessionId);
  const recall =
    text.trim() &&
    `You have not sent “${oneLine(text, 60)}”. The Up key in a composer recalls its text.`;
  const details = joinPresent([detail, recall, unsent.warning], "\n\n");
  if (!(await confirm(question, details, ["Delete"]))) return { status: "cancelled", sessionId };
  drafts.remember(text);
  context.panels.showUnsent();
  const result = await sessionActions.remove(sessionId);
  if (result.status === "done") await unsent.rescue();
  return result;
}

async function fork(context: Context, sessionId: string): Promise<Result> {
  const { sessionActions, drafts } = context;
  const kept = drafts.get(sessionId).text;
  const result = await sessionActions.fork(sessionId);
  const forkId = result.sessionId;
  if (result.status !== "done" || !forkId) return result;
  return open(context, forkId, { carry: () => drafts.carryTyping(sessionId, forkId, kept) });
}

const command = commandsWith<Context>();
const sessionCommand = sessionCommandsWith<Context>();

export const commands = [
  sessionCommand({
    id: "agency.openSession",
    title: "Open Session",
    description: "Opens a session's panel.",
    palette: "agency.hasSessions",
    alwaysAsk: true,
    run: open,
  }),
  sessionCommand({
    id: "agency.stop",
    title: "Stop",
    description:
      "Stops a root session or a sub-agent, and the sub-agents and background commands under it.",
    icon: "debug-stop",
    palette: "agency.running",
    menus: [onSessionRow("live", "inline"), onSessionRow("live", "1_act@1")],
    withSubAgents: true,
    filter: canStop,
    run: ({ sessionActions }, sessionId) => sessionActions.stop(sessionId),
  }),
  command({
    id: "agency.stopBackgroundCommand",
    title: "Stop Background Command",
    description: "Ends one command that an agent has left running.",
    icon: "debug-stop",
    palette: "agency.running",
    menus: [onSessionRow("shell", "inline"), onSessionRow("shell", "1_act@1")],
    async run(context, { clicked }) {
      const row = clicked instanceof TreeNode ? clicked.content : undefined;
      const shellId = row?.kind === "shell" ? row.shell.id : await pickShell(context, clicked);
      return shellId ? report(await stopShell(context, shellId)) : cancelled;
    },
  }),
  sessionCommand({
    id: "agency.openInTui",
    title: "Open in OpenCode TUI",
    description: "Opens a session in OpenCode's terminal interface.",
    icon: "terminal",
    palette: "agency.hasSessions",
    menus: [
      onSessionRow("root|card", "1_act@4"),
      { menu: "editor/title", group: "navigation", when: "activeWebviewPanelId == agency.session" },
    ],
    run: (context, sessionId) => attempt(sessionId, () => openInTui(context, sessionId)),
  }),
  sessionCommand({
    id: "agency.restoreAgent",
    title: "Restore Pinned Agent",
    description: "Stops any running turn, and switches a session back to its pinned agent.",
    palette: "agency.drifted",
    menus: [onSessionRow("drifted", "1_act@2")],
    filter: hasDrifted,
    run: restoreAgent,
  }),
  sessionCommand({
    id: "agency.keepAgent",
    title: "Keep Current Agent",
    description: "Pins the agent that a session is now using.",
    palette: "agency.drifted",
    menus: [onSessionRow("drifted", "1_act@3")],
    filter: hasDrifted,
    run: keepAgent,
  }),
  sessionCommand({
    id: "agency.rename",
    title: "Rename Session…",
    description: "Changes a session's title.",
    mayAsk: true,
    palette: "agency.hasSessions",
    menus: [onSessionRow("root", "2_edit@1")],
    run: rename,
  }),
  sessionCommand({
    id: "agency.fork",
    title: "Fork Session",
    description: "Copies the conversation into a new session, and opens that.",
    palette: "agency.hasSessions",
    menus: [onSessionRow("root", "2_edit@2")],
    run: fork,
  }),
  sessionCommand({
    id: "agency.archive",
    title: "Archive Session",
    description: "Hides a session from the Tasks view.",
    icon: "archive",
    palette: "agency.hasSessions",
    menus: [onSessionRow("root", "3_remove@1")],
    run: archive,
  }),
  sessionCommand({
    id: "agency.delete",
    title: "Delete Session…",
    description: "Deletes a session.",
    mayAsk: true,
    palette: "agency.hasSessions",
    menus: [onSessionRow("root|card", "3_remove@2")],
    run: remove,
  }),
];
