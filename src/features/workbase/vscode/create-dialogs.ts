// Creating an epic, a task, a phased task or a phase: from a form, or from a command's argument.
import { join, relative } from "node:path";
import * as vscode from "vscode";
import { joinPresent } from "../../../base/format";
import type { WorkItem } from "../../../platform/agency/graph";
import { documentOf } from "../../../platform/agency/workbase";
import { cancelled, type Result } from "../../../sessions/result";
import type { CommandId } from "../../../shell/commands/command-ids";
import { runCommand } from "../../../shell/commands/run-command";
import { askForm, type Form } from "../../../shell/dialogs/form";
import { confirm, report, withStatus } from "../../../shell/dialogs/report";
import { refuseIfUnsaved } from "../../../shell/editor/unsaved";
import type { Shell } from "../../../shell/shell";
import { idProblem } from "../ids";
import type { WorkbaseServices } from "../services";
import { nameOf } from "../shape-rules";
import type { WorkbaseModel } from "../workbase-model";
import {
  defaultFirstPhase,
  repoOf,
  urlProblem,
  type NewItemFields,
  type PhaseFields,
} from "../workbase-shaping";
import { followMove } from "./follow-move";
import { ItemNode } from "./item-node";
import { selectedItemOf, type SelectedItem } from "./item-picker";
import { ensureRepository, ensureWorkbase, type SetupContext } from "./setup-dialogs";
import { choiceOf, readQuestions } from "./shape-questions";

export type ShapeContext = SetupContext & WorkbaseServices & Pick<Shell, "deletionGuards">;
type Services = Omit<ShapeContext, "deletionGuards">;

const startWork = { "Start Agency Work": "agency.startWork" } as const;

/** A spec that a task is made from. */
export interface TaskSource {
  readonly fileName: string;
  readonly title?: string;
  readonly content: string;
}

/** Agency rewrites the epic's document, and saving an older text over it would undo that. */
export function refuseIfEpicUnsaved({ items }: WorkbaseModel, epic: string | undefined): void {
  refuseIfUnsaved(items.filter(({ id }) => id === `epic:${epic}`).map(documentOf));
}

export function addTask(
  { workbaseShaping: shaping }: Services,
  model: WorkbaseModel,
  fields: NewItemFields & { epic?: string },
  { phased = false } = {},
): Promise<string> {
  refuseIfEpicUnsaved(model, fields.epic);
  return phased ? shaping.createPhasedTask(model, fields) : shaping.createTask(model, fields);
}

export async function addPhase(
  { workbaseShaping, deletionGuards }: ShapeContext,
  { model, item }: SelectedItem,
  fields: PhaseFields,
): Promise<string> {
  const checkout = item.checkout?.folder;
  const folders = checkout ? [checkout] : [];
  refuseIfUnsaved([documentOf(item), ...folders]);
  const unsent = await deletionGuards.check({ folders });
  const document = await workbaseShaping.createPhase(model, item, fields);
  await unsent.rescue();
  const moved = model.items.find(({ parentId }) => parentId === item.id)?.checkout?.folder;
  if (checkout && moved) await followMove(checkout, moved);
  return document;
}

/** `row` is the row of the Workbase view that was clicked. An epic's row puts the task in that epic. */
export async function createTask(
  services: Services,
  { row, source }: { row?: unknown; source?: TaskSource },
): Promise<Result> {
  const around = source && (await services.workbases.at(source.fileName));
  const model = around ? await around.current() : await workbaseFor(services, row);
  if (!model || !(await ensureRepository(services, model))) return cancelled;
  const title = "Create Task";
  const ask = await readQuestions(services, model, title);
  // The task's agent works in the task's folder.
  const bodyOf = (id: string): string | undefined => {
    const origin = source && relative(join(model.workbase.root, "tasks", id), source.fileName);
    return source && `${source.content.trim()}\n\nFrom the spec \`${origin}\`.`;
  };
  const form: Form<"description" | "id" | "epic" | "repo" | "base" | "running"> = {
    title,
    draftKey: (name) => `task:${name}:${source?.fileName ?? model.workbase.root}`,
    questions: {
      description: () => ask.description(source?.title),
      id: ({ description }) => ask.id({ kind: "task" }, description),
      epic: () => epicOf(row) ?? ask.epic(),
      repo: ({ epic }) =>
        ask.repo(model.items.findLast((it) => it.parentId === `epic:${epic}`)?.checkout?.repo),
      base: ({ repo }) => ask.base(repo),
      running: ({ epic }) => ask.ifRunning(`epic:${epic}`),
    },
  };
  return createWith(
    services,
    model,
    form,
    (fields) => addTask(services, model, { ...fields, body: bodyOf(fields.id) }),
    startWork,
  );
}

export async function createPhasedTask(services: Services, row: unknown): Promise<Result> {
  const model = await workbaseFor(services, row);
  if (!model) return cancelled;
  const title = "Create Phased Task";
  const ask = await readQuestions(services, model, title);
  const form: Form<"description" | "id" | "epic"> = {
    title,
    draftKey: (name) => `phased-task:${name}:${model.workbase.root}`,
    questions: {
      description: () => ask.description(),
      id: ({ description }) => ask.id({ kind: "task", noBranch: true }, description),
      epic: () => epicOf(row) ?? ask.epic(),
    },
  };
  return createWith(
    services,
    model,
    form,
    (fields) => addTask(services, model, fields, { phased: true }),
    { "Create Phase": "agency.createPhase" },
  );
}

export async function createEpic(services: Services, row: unknown): Promise<Result> {
  const model = await workbaseFor(services, row);
  if (!model || !(await ensureRepository(services, model))) return cancelled;
  const title = "Create Epic";
  const ask = await readQuestions(services, model, title);
  const form: Form<"description" | "id" | "ticketUrl" | "repo" | "base"> = {
    title,
    draftKey: (name) => `epic:${name}:${model.workbase.root}`,
    questions: {
      description: () => ask.description(),
      id: ({ description }) => ask.id({ kind: "epic" }, description),
      ticketUrl: () => ({ prompt: "The URL of its ticket, if it has one", check: urlProblem }),
      repo: () => ask.repo(),
      base: ({ repo }) => ask.base(repo),
    },
  };
  return createWith(
    services,
    model,
    form,
    (fields) => services.workbaseShaping.createEpic(model, fields),
    { "Create Task": "agency.createTask" },
  );
}

export async function createPhase(services: ShapeContext, selected: SelectedItem): Promise<Result> {
  const { model, item } = selected;
  const title = `Create Phase: ${item.key}`;
  const warnings = await services.folderMoves.previewSplit(model, item);
  if (!(await ensureRepository(services, model))) return cancelled;
  if (warnings.length > 0) {
    const folders = item.checkout ? [item.checkout.folder] : [];
    const { warning } = await services.deletionGuards.check({ folders });
    const detail = joinPresent(
      ["Its work so far becomes the first phase.", ...warnings, warning],
      "\n\n",
    );
    if (!(await confirm(`Split ${item.key} into phases?`, detail, ["Split"]))) return cancelled;
  }
  const ask = await readQuestions(services, model, title);
  const use = { kind: "phase", task: item.key } as const;
  const phases = item.unit
    ? [item]
    : model.items.filter(({ parentId }) => parentId === item.id).reverse();
  const form: Form<"description" | "id" | "firstPhase" | "after" | "repo" | "base" | "running"> = {
    title,
    draftKey: (name) => `phase:${name}:${item.directory}`,
    questions: {
      description: () => ask.description(),
      id: ({ description }) => ask.id(use, description),
      firstPhase({ id }) {
        const taken = { ...ask.taken, items: [{ kind: use.kind, key: `${item.key}/${id}` }] };
        const prompt = `What ${item.key} is now becomes its first phase. That phase's id`;
        const check = (first: string) => idProblem(first, { ...use, noBranch: true }, taken);
        return item.unit ? { prompt, suggestion: defaultFirstPhase, check } : "";
      },
      after({ firstPhase }) {
        const named = (it: WorkItem) => firstPhase || nameOf(it.id);
        const earlier = phases.map((it) => ({
          ...choiceOf(it, named(it)),
          label: `After ${named(it)}`,
        }));
        const choices = [
          ...earlier,
          { label: "At any time", value: "", iconPath: new vscode.ThemeIcon("dash") },
        ];
        return phases.length > 0 ? { prompt: "When can it start?", choices } : "";
      },
      repo: () => ask.repo(repoOf(model, item)),
      base: ({ repo }) => ask.base(repo, phases),
      running: () => ask.ifRunning(item.parentId),
    },
  };
  return createWith(
    services,
    model,
    form,
    ({ after, ...fields }) =>
      addPhase(services, selected, { ...fields, dependsOn: after ? [after] : [] }),
    startWork,
  );
}

function workbaseFor(services: Services, row: unknown): Promise<WorkbaseModel | undefined> {
  return row instanceof ItemNode ? row.model.current() : ensureWorkbase(services);
}

function epicOf(row: unknown): string | undefined {
  const item = selectedItemOf(row)?.item;
  return item?.kind === "epic" ? item.key : undefined;
}

/** Asks, creates, and opens the new document. It offers the next step unless the new item has to wait. */
async function createWith<Name extends string>(
  { drafts, folderMoves }: Services,
  model: WorkbaseModel,
  form: Form<Name>,
  create: (answers: Record<Name, string>) => Promise<string>,
  next: Record<string, CommandId>,
): Promise<Result> {
  const began = Date.now();
  const document = await askForm(drafts, form, (answers) =>
    withStatus(form.title, () => create(answers)),
  );
  if (!document) return cancelled;
  await vscode.window.showTextDocument(vscode.Uri.file(document), { preview: false });
  const item = model.itemAt(document);
  const row = new ItemNode(document, model, item);
  const steps = item && !(item.unit && !item.ready) ? Object.entries(next) : [];
  const buttons = Object.fromEntries(
    steps.map(([title, id]) => [title, () => runCommand(id, row)]),
  );
  const inherited =
    item &&
    folderMoves.hadSessions(item, began) &&
    `Earlier work had that id, so its sessions and their cost now count for this ${item.kind}. To keep them apart, rename it.`;
  const message = joinPresent([`Created ${item?.key ?? document}.`, inherited], " ");
  return report({ status: "done", message }, buttons);
}
