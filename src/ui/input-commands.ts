import * as vscode from "vscode";
import type { Core } from "../core";
import { newWorkKey } from "../work/drafts";
import { cancelled, succeeded, type Result } from "../work/result";
import { isArgument, parseArgument, promptArgument } from "./arguments";
import type { Command } from "./commands";
import type { Documents } from "./documents";
import { pickFolder } from "./folders";
import type { Panels } from "./panel/panels";
import { commandOf } from "./panel/view";
import { report } from "./report";
import { pickAnswer, pickPermission, pickRequest } from "./request-picker";
import { selectionContext } from "./selection";
import { whichSession } from "./session-picker";
import { noLinks } from "./text";
import { TreeNode } from "./tree/nodes";

/** The commands that give a session a prompt, an answer or an attachment. */
export function inputCommands(
  core: Core,
  panels: Panels,
  documents: Documents,
): Record<string, Command> {
  const { store, tasks, sessions, drafts, outbox } = core;

  async function sendPrompt(argument: unknown): Promise<Result> {
    let input = isArgument(argument) ? parseArgument(promptArgument, argument) : undefined;
    if (!input) {
      const sessionId = await whichSession(core, panels, argument, { ask: "Send Prompt" });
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
  }

  return {
    "agency.sendPrompt": sendPrompt,
    "agency.answer": answer,
    "agency.addSelection": addSelection,
  };
}
