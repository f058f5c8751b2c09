import { basename } from "node:path";
import * as vscode from "vscode";
import * as z from "zod/mini";
import { joinPresent, oneLine } from "../../../base/format";
import { blocked, Problem } from "../../../base/problem";
import type { WorkItem } from "../../../platform/agency/graph";
import { noSuchPlace } from "../../../platform/agency/workbase";
import { nonEmpty, whyAsked } from "../../../shell/commands/arguments";
import type { CommandInput } from "../../../shell/commands/command";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { resolveDirectory } from "../../../shell/editor/folders";
import type { WorkbaseServices } from "../services";
import type { WorkbaseModel } from "../workbase-model";
import { ItemNode, kindIcons, formatStatus } from "./item-node";

type Services = Pick<WorkbaseServices, "workbases">;

export const itemArgument = z.strictObject({ target: nonEmpty, directory: z.optional(nonEmpty) });

/** An epic, task or phase, with the workbase that it is in. */
export interface SelectedItem {
  readonly model: WorkbaseModel;
  readonly item: WorkItem;
}

export function selectedItemOf(row: unknown): SelectedItem | undefined {
  return row instanceof ItemNode && row.item ? { model: row.model, item: row.item } : undefined;
}

export type ItemRow = vscode.QuickPickItem & { readonly item: WorkItem };

export function itemRow(item: WorkItem): ItemRow {
  const locked = !item.finished && item.blockers.length > 0;
  return {
    item,
    label: noIcons(item.key),
    description: noIcons(joinPresent([item.kind, formatStatus(item)])),
    detail: item.description && noIcons(oneLine(item.description)),
    iconPath: new vscode.ThemeIcon(locked ? "lock" : kindIcons[item.kind]),
  };
}

function noWorkbase(): Problem {
  return new Problem("This is not an Agency workbase. Open one, or create one.", {
    remedy: "create-workbase",
  });
}

/** The workbase that a command's argument means. Never asks. */
export async function workbaseNamed(
  { workbases }: Services,
  directory: string | undefined,
): Promise<WorkbaseModel> {
  const only =
    directory === undefined && workbases.shown.length === 1 ? workbases.shown[0] : undefined;
  const model = only ?? (await workbases.meantBy(resolveDirectory(directory)));
  if (!model) throw noWorkbase();
  return model.current();
}

/** The workbase of the row that was clicked, or else the one that the user picks. */
export async function whichWorkbase(
  { workbases }: Services,
  row: unknown,
): Promise<WorkbaseModel | undefined> {
  if (row instanceof ItemNode) return row.model.current();
  if (workbases.shown.length === 0) await workbases.refresh();
  const [first, ...others] = workbases.shown;
  if (!first) throw noWorkbase();
  if (others.length === 0) return first.current();
  const rows = workbases.shown.map((model) => ({
    model,
    label: noIcons(basename(model.workbase.root)),
    description: noIcons(model.workbase.root),
  }));
  const options = { title: "In which workbase?" };
  return (await pickOne(rows, options))?.model.current();
}

/** The item that a command is for: the row that was clicked, the one named, or one that is picked. */
export async function whichItem(
  services: Services,
  { argument, clicked: row }: CommandInput<z.infer<typeof itemArgument>>,
  title: string,
  fits: (selected: SelectedItem) => boolean = () => true,
): Promise<SelectedItem | undefined> {
  const clicked = selectedItemOf(row);
  if (clicked) return clicked;
  if (argument) {
    const { directory, target } = argument;
    const model = await workbaseNamed(services, directory);
    const item = model.itemAt(target);
    if (!item) throw noSuchPlace(target);
    return { model, item };
  }
  const model = await whichWorkbase(services, row);
  if (!model) return undefined;
  const rows = model.items.filter((item) => fits({ model, item })).map(itemRow);
  if (rows.length === 0) {
    const hint = '"Agency: Show Task Actions" says why not, for any task.';
    throw blocked(`${title}: nothing in the workbase fits that now. ${hint}`);
  }
  const options = {
    title,
    placeHolder: whyAsked(row),
    matchOnDescription: true,
    matchOnDetail: true,
  };
  const picked = await pickOne(rows, options);
  return picked && { model, item: picked.item };
}
