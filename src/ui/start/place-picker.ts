import { dirname, relative, resolve } from "node:path";
import * as vscode from "vscode";
import { readWorkItems, type WorkItem } from "../../agency/graph";
import { obstacle } from "../../agency/plan";
import { findWorkbase, placeOf, type Workbase } from "../../agency/workbase";
import type { Core } from "../../core";
import { listFacts, oneLine } from "../../model/format";
import { Problem } from "../../model/problem";
import { canonicalDirectory } from "../../process/paths";
import { folderPaths } from "../files";
import { noIcons } from "../text";

/** Where work is to happen. */
export interface Choice {
  /** The workspace folder. */
  readonly directory: string;
  readonly target?: string;
  readonly item?: WorkItem;
}

function noFolder(): Problem {
  return new Problem("No folder is open. Open the folder that the agent should work in.", {
    remedy: "open-folder",
  });
}

/** The directory that a command's argument means. */
export function resolveDirectory(given: string | undefined): string {
  const [first, ...others] = folderPaths();
  if (given === undefined && first === undefined) throw noFolder();
  if (given === undefined && others.length > 0)
    throw new Problem('Several folders are open. Name one in "directory".');
  return resolve(first ?? "", given ?? "");
}

export async function pickFolder(): Promise<string | undefined> {
  const [first, ...others] = folderPaths();
  if (first === undefined) throw noFolder();
  if (others.length === 0) return first;
  return (await vscode.window.showWorkspaceFolderPick({ placeHolder: "Work in which folder?" }))
    ?.uri.fsPath;
}

/** Asks for the folder if there are several, and in a workbase for the epic, task or phase. */
export async function pickPlace(core: Core): Promise<Choice | undefined> {
  const activeFile = vscode.window.activeTextEditor?.document.uri.fsPath;
  const directory = await pickFolder();
  if (directory === undefined) return undefined;
  const real = (await canonicalDirectory(directory)) ?? directory;
  const workbase = await findWorkbase(real);
  if (!workbase) return { directory };

  await core.agency.locate();
  const around = activeFile && (await canonicalDirectory(dirname(activeFile)));
  const nearest = (around && placeOf(workbase, around)) || placeOf(workbase, real);
  const items = readWorkItems(core.agency, workbase).then((all) => rows(all, nearest?.directory));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Start Agency Work",
    placeHolder: "Pick an epic, task or phase",
    matchOnDescription: true,
    matchOnDetail: true,
    ignoreFocusOut: true,
  });
  return picked && choiceOf(workbase, directory, picked.item);
}

function choiceOf({ root }: Workbase, directory: string, item: WorkItem | undefined): Choice {
  if (!item) return { directory };
  const problem = obstacle(item);
  if (problem) throw problem;
  return { directory, item, target: relative(root, item.directory) };
}

const icons = { epic: "milestone", task: "checklist", phase: "list-ordered" };

function rows(all: readonly WorkItem[], nearest: string | undefined) {
  const rank = ({ directory, status, blockers, unit }: WorkItem): number =>
    directory === nearest ? 0 : blockers.length > 0 ? 4 : !unit ? 3 : status === "working" ? 1 : 2;
  const open = all.filter(({ finished, directory }) => !finished || directory === nearest);
  const items = open
    .sort((a, b) => rank(a) - rank(b))
    .map((item): vscode.QuickPickItem & { item?: WorkItem } => {
      const blockers = item.finished ? [] : item.blockers.map(({ key }) => key);
      const state = blockers.length > 0 ? `blocked by ${blockers.join(", ")}` : item.status;
      return {
        item,
        label: noIcons(item.key),
        description: noIcons(listFacts([item.kind, state])),
        detail: item.description && noIcons(oneLine(item.description)),
        iconPath: new vscode.ThemeIcon(blockers.length > 0 ? "lock" : icons[item.kind]),
      };
    });
  const loose = {
    label: "Something else",
    detail: "Work in this folder, outside any task",
    iconPath: new vscode.ThemeIcon("comment"),
  };
  return [...items, loose as (typeof items)[number]];
}
