import { dirname, relative } from "node:path";
import * as vscode from "vscode";
import { canonicalDirectory } from "../../../base/files/paths";
import type { WorkItem } from "../../../platform/agency/graph";
import { whyBlocked } from "../../../platform/agency/plan";
import { itemLocationOf, type Workbase } from "../../../platform/agency/workbase";
import type { SessionServices } from "../../../sessions/services";
import { pickOne } from "../../../shell/dialogs/pick";
import { pickFolder } from "../../../shell/editor/folders";
import type { WorkbaseServices } from "../../workbase";
import { itemRow } from "../../workbase/vscode";

type Services = Pick<SessionServices, "agency"> & Pick<WorkbaseServices, "workbases">;

/** Where work is to happen. */
export interface Place {
  /** The workspace folder. */
  readonly directory: string;
  readonly target?: string;
  readonly item?: WorkItem;
}

/** Asks for the folder if there are several, and in a workbase for the epic, task or phase. */
export async function pickPlace(services: Services): Promise<Place | undefined> {
  const activeFile = vscode.window.activeTextEditor?.document.uri.fsPath;
  const directory = await pickFolder();
  if (directory === undefined) return undefined;
  const real = (await canonicalDirectory(directory)) ?? directory;
  const model = await services.workbases.at(real);
  if (!model) return { directory };

  const { workbase } = model;
  await services.agency.locate();
  const around = activeFile && (await canonicalDirectory(dirname(activeFile)));
  const nearest = (around && itemLocationOf(workbase, around)) || itemLocationOf(workbase, real);
  const items = model.current().then(() => rows(model.items, nearest?.directory));
  const picked = await pickOne(items, {
    title: "Start Agency Work",
    placeHolder: "Pick an epic, task or phase",
    matchOnDescription: true,
    matchOnDetail: true,
  });
  return picked && placeFor(workbase, directory, picked.item);
}

export function placeFor({ root }: Workbase, directory: string, item: WorkItem | undefined): Place {
  if (!item) return { directory };
  const problem = whyBlocked(item);
  if (problem) throw problem;
  return { directory, item, target: relative(root, item.directory) };
}

type Row = vscode.QuickPickItem & { readonly item?: WorkItem };

function rows(all: readonly WorkItem[], nearest: string | undefined): Row[] {
  const rank = ({ directory, status, blockers, unit }: WorkItem): number =>
    directory === nearest ? 0 : blockers.length > 0 ? 4 : !unit ? 3 : status === "working" ? 1 : 2;
  const open = all.filter(({ finished, directory }) => !finished || directory === nearest);
  const items = open.sort((a, b) => rank(a) - rank(b)).map(itemRow);
  const loose = {
    label: "Something else",
    detail: "Work in this folder, outside any task",
    iconPath: new vscode.ThemeIcon("comment"),
  };
  return [...items, loose];
}
