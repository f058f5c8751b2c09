import * as vscode from "vscode";
import type { Core } from "../core";
import { messageOf } from "../model/problem";
import { newWorkKey } from "../work/drafts";
import { cancelled, resultOf, succeeded, type Result } from "../work/result";
import {
  isArgument,
  parseArgument,
  promptArgument,
  sessionArgument,
  startArgument,
} from "./arguments";
import type { Attention } from "./attention";
import type { Documents } from "./documents";
import { interviewCommands } from "./interview/interview-commands";
import type { Panels } from "./panel/panels";
import { commandOf } from "./panel/view";
import { report, withStatus } from "./report";
import { pickAnswer, pickPermission, pickRequest } from "./request-picker";
import { changeCommands } from "./review/change-commands";
import { commentCommands } from "./review/comment-commands";
import type { Reviews } from "./review/reviews";
import type { Threads } from "./review/threads";
import { selectionContext } from "./selection";
import type { ServerDialogs } from "./server";
import { sessionCommands, type SessionCommand } from "./session-commands";
import { findSession, pickSession } from "./session-picker";
import { pickFolder } from "./start/place-picker";
import type { StartWork } from "./start/start-work";
import { currentTask } from "./status-bar";
import { showMenu } from "./status-menu";
import { connectModel } from "./terminals";
import { noLinks } from "./text";
import { TreeNode } from "./tree/nodes";
import type { TasksTree } from "./tree/tasks-tree";
import { subjectOf } from "./workbase/item-picker";
import { workbaseCommands } from "./workbase/workbase-commands";

export interface Views {
  readonly panels: Panels;
  readonly tree: TasksTree;
  readonly attention: Attention;
  readonly documents: Documents;
  readonly startWork: StartWork;
  readonly reviews: Reviews;
  readonly threads: Threads;
  readonly server: ServerDialogs;
  /** The extension's own. */
  readonly version: string;
  readonly log: vscode.LogOutputChannel;
}

export type Command = (argument: unknown, more: unknown) => Promise<Result | void> | void;

export function registerCommands(core: Core, views: Views): vscode.Disposable {
  const { service, store, tasks, sessions, drafts, outbox } = core;
  const { panels, tree, attention, documents, startWork, reviews, threads, server, log } = views;

  async function whichSession(
    argument: unknown,
    { ask, offers = () => true, liveCards }: Omit<SessionCommand, "run">,
  ) {
    if (argument instanceof TreeNode) return argument.sessionId;
    const current = panels.focused?.sessionId;
    if (argument instanceof vscode.Uri && current) return current;
    if (isArgument(argument)) return parseArgument(sessionArgument, argument).sessionId;
    return pickSession(ask, tasks.list().filter(offers), { current, liveCards });
  }

  async function sendPrompt(argument: unknown): Promise<Result> {
    let input = isArgument(argument) ? parseArgument(promptArgument, argument) : undefined;
    if (!input) {
      const sessionId = await whichSession(argument, { ask: "Send Prompt" });
      const task = sessionId === undefined ? undefined : tasks.get(sessionId);
      const prompt = noLinks(`Sent as ${task?.pinned ?? task?.agent ?? "the default agent"}`);
      const text =
        sessionId &&
        (await vscode.window.showInputBox({ title: "Send Prompt", prompt, ignoreFocusOut: true }));
      if (!sessionId || text === undefined) return cancelled;
      input = { sessionId, text };
    }
    const { sessionId } = input;
    const result = await outbox.sendText(input);
    const kept = !succeeded(result) && store.get(sessionId);
    return report(result, kept ? { "Open Session": () => panels.open({ sessionId }) } : {});
  }

  async function answer(node: unknown): Promise<Result> {
    const clicked =
      node instanceof TreeNode && node.content.kind === "request"
        ? node.content.request
        : undefined;
    const request = clicked ?? (await pickRequest(tasks.list()));
    if (!request) return cancelled;
    const picked = await (request.kind === "question"
      ? pickAnswer(request)
      : pickPermission(request, commandOf(store, request)));
    if (typeof picked === "object") return report(await sessions.reply(request, picked));
    if (picked === undefined) return cancelled;
    panels.open({ sessionId: store.rootId(request.sessionId) });
    const [edit] = picked === "diff" && request.kind === "permission" ? request.edits : [];
    const asker = store.get(request.sessionId)?.session;
    if (edit && asker) await documents.showEdit(asker.directory, edit);
    return { status: "done" };
  }

  /** To the root that the user was last in, or else to new work in the file's folder. */
  async function addSelection(): Promise<Result | void> {
    const attachments = await selectionContext();
    const uri = vscode.window.activeTextEditor?.document.uri;
    const { latest } = panels;
    if (latest && !store.isDeleted(latest.sessionId ?? "")) {
      const subject = latest.sessionId
        ? { sessionId: store.rootId(latest.sessionId) }
        : latest.subject;
      return drafts.add(panels.open(subject).draftKey, { attachments });
    }
    const directory =
      (uri && vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath) ?? (await pickFolder());
    if (!directory) return cancelled;
    drafts.add(newWorkKey({ directory }), { attachments });
    panels.open({ directory });
    await service.ensure();
  }

  async function find(): Promise<Result | void> {
    const sessionId = await findSession(core, (error) => log.warn(messageOf(error)));
    if (!sessionId) return cancelled;
    const { archived } = await sessions.load(sessionId);
    panels.open({ sessionId });
    if (!archived) return;
    const restore = async () => report(await sessions.update(sessionId, { archived: false }));
    report(
      { status: "done", message: "This session is archived, so the Tasks view leaves it out." },
      { Unarchive: restore },
    );
  }

  async function filter(): Promise<void> {
    const prompt = "Show sessions whose title, agent, state or cards hold all these words";
    tree.filter =
      (await vscode.window.showInputBox({
        title: "Filter Sessions",
        ignoreFocusOut: true,
        prompt,
        value: tree.filter,
      })) ?? tree.filter;
  }

  async function showDiagnostics(): Promise<void> {
    const { appName, remoteName = "local" } = vscode.env;
    const editor = {
      Extension: views.version,
      Editor: `${appName} ${vscode.version}, ${remoteName}`,
    };
    const text = await withStatus("Diagnostics", () => core.diagnose(editor));
    await documents.showText("Agency diagnostics.txt", text);
  }

  const commands: Record<string, Command> = {
    "agency.startWork"(argument) {
      if (isArgument(argument))
        return startWork.withArgument(parseArgument(startArgument, argument));
      const clicked = subjectOf(argument);
      return clicked ? startWork.onItem(clicked) : startWork.interactive();
    },
    "agency.sendPrompt": sendPrompt,
    ...interviewCommands(core, panels, startWork),
    ...workbaseCommands(core, startWork),
    ...commentCommands(core, threads, panels),
    "agency.showText": (name, text) => documents.showText(String(name), String(text)),
    "agency.answer": answer,
    "agency.addSelection": addSelection,
    "agency.nextWaiting": () => attention.goToNext(),
    "agency.findSession": find,
    "agency.filter": filter,
    "agency.clearFilter": () => void (tree.filter = ""),
    "agency.loadOlder": () => service.sync.loadOlder(),
    "agency.refresh": () => core.reconfigure(),
    "agency.connect": () => server.connect(),
    "agency.connectModel": () => connectModel(core),
    "agency.showMenu": () => showMenu(core, currentTask(core, panels)),
    "agency.showDiagnostics": showDiagnostics,
    "agency.showLog": () => log.show(),
  };
  const onSessions = { ...sessionCommands(core, panels), ...changeCommands(core, reviews) };
  for (const [id, { run, runOnItem, ...question }] of Object.entries(onSessions)) {
    commands[id] = async (argument) => {
      const clicked = subjectOf(argument);
      if (clicked && runOnItem) return report(await runOnItem(clicked));
      const sessionId = await whichSession(argument, question);
      return sessionId === undefined ? cancelled : report(await run(sessionId));
    };
  }

  return vscode.Disposable.from(
    ...Object.entries(commands).map(([id, command]) =>
      vscode.commands.registerCommand(id, async (argument: unknown, more: unknown) => {
        let result: Result;
        try {
          result = (await command(argument, more)) ?? { status: "done" };
        } catch (error) {
          result = report(resultOf(error));
        }
        const { status, sessionId, message } = result;
        if (message && !succeeded(result)) log.warn(`${id}: ${status}: ${message}`);
        return { status, ...(sessionId && { sessionId }), ...(message && { message }) };
      }),
    ),
  );
}
