import { basename } from "node:path";
import * as vscode from "vscode";
import type { Core } from "../../core";
import type { InterviewStart } from "../../interview/start";
import { chooseAgent, listAgents } from "../../work/agents";
import { pickAgent } from "../start/launch-picker";
import { pickFolder } from "../start/place-picker";
import { noIcons } from "../text";
import { looksLikeSpec } from "./lenses";

type Action = "idea" | "active" | "browse" | "agent";

/** The draft key of an idea that has no interview yet. */
export function ideaKey(directory: string): string {
  return `idea:${directory}`;
}

/** Takes an idea or a file, and shows the agent that will interview. */
export async function pickInterview({
  service,
  drafts,
  launcher,
}: Core): Promise<InterviewStart | undefined> {
  const open = vscode.window.activeTextEditor?.document;
  const active = open?.languageId === "markdown" && open.uri.scheme === "file" ? open : undefined;
  const directory = await pickFolder();
  if (directory === undefined) return undefined;
  const key = ideaKey(directory);
  const agents = service.ensure().then((backend) => listAgents(backend, directory));
  const agentName = async (): Promise<string> =>
    launcher.agentName(drafts.get(key).agent, undefined) ?? chooseAgent(await agents, undefined).id;

  function rows(agent?: string) {
    const as = agent && noIcons(`as ${agent}`);
    const row = (action: Action, label: string, description?: string) => ({
      action,
      label,
      description,
      alwaysShow: true,
    });
    const resumes = active && looksLikeSpec(active);
    const name = active && noIcons(basename(active.fileName));
    return [
      row("idea", "$(comment-discussion) Interview me about this idea", as),
      ...(active
        ? [
            row(
              "active",
              `$(markdown) ${resumes ? "Resume" : "Refine"} ${name}`,
              resumes ? undefined : as,
            ),
          ]
        : []),
      row("browse", "$(folder-opened) Refine or resume a Markdown file…"),
      row("agent", "$(hubot) Change agent…", agent && noIcons(agent)),
    ];
  }

  function ask(): Promise<Action | undefined> {
    const picker = vscode.window.createQuickPick<ReturnType<typeof rows>[number]>();
    picker.title = "Start Interview";
    picker.placeholder = "What is the idea?";
    picker.value = drafts.get(key).text;
    picker.items = rows();
    picker.busy = picker.ignoreFocusOut = true;
    picker.onDidChangeValue((text) => {
      drafts.save(key, { text });
      // The editor activates the row that best matches the text, which is an idea and no search.
      picker.activeItems = picker.items.slice(0, 1);
    });
    picker.show();
    return new Promise<Action | undefined>((resolve, reject) => {
      const shown = agents.then(agentName).then((agent) => {
        const current = picker.activeItems[0]?.action ?? "idea";
        picker.items = rows(agent);
        picker.activeItems = picker.items.filter(({ action }) => action === current);
        picker.busy = false;
      });
      shown.catch(reject);
      picker.onDidAccept(() => {
        const action = picker.selectedItems[0]?.action ?? "idea";
        shown.then(() => resolve(action), reject);
      });
      picker.onDidHide(() => resolve(undefined));
    }).finally(() => picker.dispose());
  }

  for (;;) {
    const action = await ask();
    if (action === undefined) return undefined;
    if (action === "agent") {
      const agent = await pickAgent(await agents, await agentName());
      if (agent) drafts.save(key, { agent });
      continue;
    }
    const { text: idea, agent } = drafts.get(key);
    if (action === "idea") return { directory, idea, agent };
    const options = {
      defaultUri: vscode.Uri.file(directory),
      filters: { Markdown: ["md", "markdown"] },
    };
    const uri =
      action === "active" ? active?.uri : (await vscode.window.showOpenDialog(options))?.[0];
    if (uri) return { directory, idea, agent, file: uri.fsPath };
  }
}
