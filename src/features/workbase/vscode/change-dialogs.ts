// Changing how work is arranged. Each function asks only for what its last parameter leaves out.
import * as vscode from "vscode";
import { joinPresent, oneLine } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { documentOf, placeAt } from "../../../platform/agency/workbase";
import { cancelled, type Result } from "../../../sessions/result";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { askForm, type Choice } from "../../../shell/dialogs/form";
import { pickOne } from "../../../shell/dialogs/pick";
import { confirm, report, withStatus } from "../../../shell/dialogs/report";
import { refuseIfUnsaved } from "../../../shell/editor/unsaved";
import { idProblem } from "../ids";
import { confirmNewWarnings } from "../new-warnings";
import { checkedOutIn, nameOf, possibleDependencies } from "../shape-rules";
import type { WorkbaseModel } from "../workbase-model";
import { refuseIfEpicUnsaved, type ShapeContext } from "./create-dialogs";
import { followMove } from "./follow-move";
import { kindIcons } from "./item-node";
import type { SelectedItem } from "./item-picker";
import { choiceOf, epicChoices, runningEpic } from "./shape-questions";

function done(...sentences: (string | false | undefined)[]): Result {
  return report({ status: "done", message: joinPresent(sentences, " ") });
}

async function pick(title: string, placeHolder: string, choices: Choice[], ifNone: string) {
  if (choices.length === 0) throw blocked(ifNone);
  const options = { title, placeHolder, matchOnDetail: true };
  return (await pickOne(choices, options))?.value;
}

/** An item's dependencies and its name are written in its parent's document. */
function parentDocuments({ model, item }: SelectedItem): string[] {
  return model.items.filter(({ id }) => id === item.parentId).map(documentOf);
}

export async function addDependency(context: ShapeContext, selected: SelectedItem, name?: string) {
  const { model, item } = selected;
  const title = `Add Dependency: ${item.key}`;
  await context.workbaseActions.check(model, item, "dependency-add");
  name ??= await pick(
    title,
    "What must be done before it can start?",
    possibleDependencies(model.items, item).map((it) => choiceOf(it, nameOf(it.id))),
    `${item.key} can depend on nothing more in ${nameOf(item.parentId ?? "")} without making a cycle.`,
  );
  if (!name) return cancelled;
  const dependency = name;
  refuseIfUnsaved(parentDocuments(selected));
  const isQueued = context.workbaseActions.queuedIn(model, item).length > 0;
  await withStatus(title, () => context.workbaseShaping.addDependency(model, item, dependency));
  const started = item.status === "working" && "Its work has started already, and is not stopped.";
  const queued = isQueued && "It was queued, and cannot start unless that is done.";
  return done(`${item.key} depends on ${dependency}.`, started, queued);
}

export async function removeDependency(
  context: ShapeContext,
  selected: SelectedItem,
  name?: string,
) {
  const { model, item } = selected;
  const title = `Remove Dependency: ${item.key}`;
  await context.workbaseActions.check(model, item, "dependency-remove");
  const current = model.items.filter(({ id }) => item.dependsOn.includes(id));
  const choices = current.map((it) => choiceOf(it, nameOf(it.id)));
  const dependency =
    name ??
    (await pick(title, "What should it no longer wait for?", choices, "It has no dependencies."));
  if (!dependency) return cancelled;
  refuseIfUnsaved(parentDocuments(selected));
  await withStatus(title, () => context.workbaseShaping.removeDependency(model, item, dependency));
  return done(`${item.key} no longer depends on ${dependency}.`);
}

/** An empty `to` means no epic. */
export async function moveTask(context: ShapeContext, selected: SelectedItem, to?: string) {
  const { model, item } = selected;
  const title = `Move Task: ${item.key}`;
  await context.workbaseActions.check(model, item, "move-to-epic");
  const choices = epicChoices(model).filter(({ value }) => value !== nameOf(item.parentId ?? ""));
  const ifNone = 'The workbase has no epic. Run "Agency: Create Epic" first.';
  const epic = to ?? (await pick(title, "Where does it belong?", choices, ifNone));
  if (epic === undefined) return cancelled;
  if (to === undefined && !item.finished && runningEpic(context, model, `epic:${epic}`)) {
    const detail = `The epic ${epic} is running, and will start whatever is ready in ${item.key}. To add dependencies first, pause the epic.`;
    if (!(await confirm(title, detail, ["Move"]))) return cancelled;
  }
  refuseIfUnsaved([documentOf(item), ...parentDocuments(selected)]);
  refuseIfEpicUnsaved(model, epic);
  await withStatus(title, () => context.workbaseShaping.move(model, item, epic));
  const kept = item.status !== "open" && "Its folder, branch and sessions are unchanged.";
  return done(`${item.key} is in ${epic || "no epic"}.`, kept);
}

export async function renameItem(
  { folderMoves, workbaseActions, deletionGuards, drafts }: ShapeContext,
  selected: SelectedItem,
  given?: { id: string; removeCheckout?: boolean },
): Promise<Result> {
  const { model, item } = selected;
  const title = `Rename: ${item.key}`;
  const members = model.items.filter(({ parentId }) => parentId === item.id).map(documentOf);
  const changing = [item.directory, ...parentDocuments(selected), ...members];
  const guard = () => deletionGuards.check({ folders: [item.directory] });

  async function rename(id: string, removeCheckout?: boolean): Promise<Result> {
    refuseIfUnsaved(changing);
    const unsent = await guard();
    const { place, notes } = await withStatus(title, () =>
      folderMoves.rename(model, item, id, removeCheckout),
    );
    await unsent.rescue();
    await followMove(item.directory, place.directory);
    const branch = item.checkout && `Its branch is still ${item.checkout.branch}.`;
    return done(`${item.key} is now ${place.key}.`, branch, ...notes);
  }
  if (given) return rename(given.id, given.removeCheckout);

  refuseIfUnsaved(changing);
  const [warnings, taken, unsent] = await withStatus(title, () =>
    Promise.all([
      folderMoves.previewRename(model, item),
      workbaseActions.takenNames(model),
      guard(),
    ]),
  );
  const detail = joinPresent([...warnings, unsent.warning], "\n\n");
  const removeCheckout = checkedOutIn(model.items, item).length > 0;
  const button = removeCheckout ? "Delete Checkout and Rename" : "Rename";
  if (detail && !(await confirm(`Rename ${item.key}?`, detail, [button]))) return cancelled;

  const old = nameOf(item.id);
  const task = item.kind === "phase" ? nameOf(item.parentId ?? "") : undefined;
  const use = { kind: item.kind, task, noBranch: true };
  const check = (id: string) => (id === old ? undefined : idProblem(id, use, taken));
  const questions = { id: () => ({ prompt: `The ${item.kind}'s new id`, suggestion: old, check }) };
  const form = { title, draftKey: () => `rename:${item.directory}`, questions };
  const isStillWanted = (id: string) =>
    confirmNewWarnings(
      warnings,
      () => withStatus(title, () => folderMoves.previewRename(model, item, id)),
      (news) => confirm(`Rename ${item.key} to ${id}?`, news.join("\n\n"), [button]),
    );
  const result = await askForm(drafts, form, async ({ id }) => {
    if (id === old) return cancelled;
    return (await isStillWanted(id)) ? rename(id, removeCheckout) : undefined;
  });
  return result ?? cancelled;
}

export async function restore(
  { workbaseShaping }: ShapeContext,
  model: WorkbaseModel,
  given?: string,
) {
  const title = "Restore from Archive";
  const archived = given ? [] : await withStatus(title, () => workbaseShaping.restorable(model));
  const choices = archived.map(({ kind, key, status, description }) => ({
    value: placeAt(model.workbase, kind, key).directory,
    label: noIcons(key),
    description: joinPresent([kind, status]),
    detail: description && noIcons(oneLine(description)),
    iconPath: new vscode.ThemeIcon(kindIcons[kind]),
  }));
  const placeHolder = "An epic comes back with its tasks, and a task with its phases";
  const target =
    given ?? (await pick(title, placeHolder, choices, "The workbase's archive is empty."));
  if (!target) return cancelled;
  refuseIfUnsaved(model.items.filter(({ unit }) => !unit).map(documentOf));
  const { key, status } = await withStatus(title, () => workbaseShaping.restore(model, target));
  return done(
    `${key} is back in the workbase.`,
    status && `It is still ${status}: reopen it to work on it.`,
  );
}
