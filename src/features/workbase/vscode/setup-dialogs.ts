// The dialogs that lead from a plain repository to a workbase that has it.
import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { joinPresent } from "../../../base/format";
import { messageOf } from "../../../base/problem";
import { urlProblem, withoutCredentials } from "../../../platform/agency/remote-url";
import { aliasProblem, suggestAlias } from "../../../platform/agency/repositories";
import { cancelled, resultOf, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { noIcons, noLinks } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { report, withStatus } from "../../../shell/dialogs/report";
import type { WorkbaseServices } from "../services";
import type { WorkbaseModel } from "../workbase-model";
import { matchIn, type LocalRepository, type NewRepository } from "../workbase-setup";
import { askChecked } from "./checked-box";
import { whichWorkbase } from "./item-picker";

export type SetupContext = Pick<SessionServices, "drafts"> &
  Pick<WorkbaseServices, "workbases" | "workbaseSetup">;

/** `alias` is there if the workbase has the repository afterwards. */
type Added = Result & { readonly alias?: string };

const createTitle = "Create Workbase";
const addTitle = "Add Repository";

/** A notification would cover the buttons of what the user is on the way to, so success goes to the status bar. */
function reportStep(result: Result): void {
  if (result.status !== "done") report(result);
  else if (result.message) vscode.window.setStatusBarMessage(noIcons(result.message), 15_000);
}

/**
 * The window's workbase. If it has none, the user is led through creating it. Resolves to `undefined` if
 * they give up. The workbase may have no repository yet.
 */
export async function ensureWorkbase(context: SetupContext): Promise<WorkbaseModel | undefined> {
  if (context.workbases.shown.length === 0) await context.workbases.refresh();
  if (context.workbases.shown.length > 0) return whichWorkbase(context, undefined);
  const created = await askAndCreate(context);
  if (created) reportStep(created.result);
  return created?.model;
}

/** The alias of the workbase's first repository. If it has none, the user is led through adding one. */
export async function ensureRepository(
  context: SetupContext,
  model: WorkbaseModel,
): Promise<string | undefined> {
  const [first] = (await model.current()).available.repositories;
  if (first) return first;
  const added = await askAndAdd(context, model);
  reportStep(added);
  return added.alias;
}

export async function askAndCreate(context: SetupContext) {
  const { workbaseSetup: setup, drafts } = context;
  await withStatus(createTitle, () => setup.checkCli());
  const open = await setup.openRepositories();
  const placeHolder = "Which repository is it for? You can add the others afterwards.";
  const options = { title: createTitle, placeHolder };
  const repository =
    open.length > 1 ? (await pickOne(open.map(folderRow), options))?.folder : open[0];
  if (open.length > 1 && !repository) return undefined;

  const draftKey = "workbase:place";
  const linked = repository && `${basename(repository)} is linked to it, and stays where it is.`;
  const path = await askChecked(drafts, {
    draftKey,
    title: createTitle,
    prompt: joinPresent(["A workbase is a folder for tasks and their checkouts.", linked], " "),
    suggestion: await setup.suggestPlace(repository),
    check: (text) =>
      setup
        .checkPlace(setup.resolvePath(text), open)
        .then(
          (exists) => (exists ? { note: "This is a workbase already. Enter uses it." } : undefined),
          messageOf,
        ),
  });
  if (!path) return undefined;
  const created = await create(
    context,
    setup.resolvePath(path),
    repository,
    async (model, local) => {
      const url = local.url ?? (await knownOrAskedUrl(context, model, local));
      return url ? add(context, model, { local, url }) : cancelled;
    },
  );
  drafts.save(draftKey, { text: "" });
  return created;
}

/** Creates the workbase, and has `link` add the repository. The result tells of both, also if only the first worked. */
export async function create(
  { workbaseSetup: setup }: SetupContext,
  root: string,
  repository: string | undefined,
  link: (model: WorkbaseModel, local: LocalRepository) => Promise<Added>,
): Promise<{ model: WorkbaseModel; result: Result }> {
  const local = repository === undefined ? undefined : await setup.inspect(repository);
  const { model, existed } = await withStatus(createTitle, () => setup.create(root, local?.folder));
  const added: Added | undefined = local && (await link(model, local).catch(resultOf));
  const message = joinPresent(
    [
      existed ? `Using the workbase ${root}.` : `Created the workbase ${root}.`,
      local && !added?.alias && `${basename(local.folder)} is not linked yet.`,
      added?.status !== "cancelled" && added?.message,
    ],
    " ",
  );
  return { model, result: { status: added?.status === "failed" ? "failed" : "done", message } };
}

export async function askAndAdd(context: SetupContext, model: WorkbaseModel): Promise<Added> {
  const { workbaseSetup: setup, drafts } = context;
  const [open, all] = await withStatus(addTitle, () =>
    Promise.all([setup.openRepositories(), setup.repositoriesOf(model)]),
  );
  const unlinked = open.filter((it) => !all.some(({ folder }) => folder === it));
  const other = { label: "Link a local folder…", iconPath: new vscode.ThemeIcon("folder") };
  const clone = { label: "Clone from a URL…", iconPath: new vscode.ThemeIcon("repo-clone") };
  const rows: (vscode.QuickPickItem & { folder?: string })[] = unlinked.map(folderRow);
  const placeHolder = "Which repository should the workbase's tasks change?";
  const options = { title: addTitle, placeHolder };
  const picked = await pickOne(rows.concat(other, clone), options);
  const path = picked === other ? await browse("Link Repository") : picked?.folder;
  if (!path && picked !== clone) return cancelled;

  const local = path ? await setup.inspect(path) : undefined;
  const url = local?.url ?? (await knownOrAskedUrl(context, model, local));
  if (!url) return cancelled;
  if (matchIn(all, { local, url })) return add(context, model, { local, url });
  const taken = all.map(({ alias }) => alias);
  const draftKey = `workbase:alias:${local?.folder ?? url}`;
  const alias = await askChecked(drafts, {
    draftKey,
    title: addTitle,
    prompt: "Its alias: the short name by which tasks refer to it.",
    suggestion: suggestAlias(local?.folder ?? url, taken),
    check: (text) => aliasProblem(text, taken),
  });
  if (!alias) return cancelled;
  const added = await add(context, model, { local, url, alias });
  if (added.alias) drafts.save(draftKey, { text: "" });
  return added;
}

/** Adds a repository, with a notification whose Cancel button ends a clone. */
export async function add(
  { workbaseSetup: setup, drafts }: SetupContext,
  model: WorkbaseModel,
  wanted: NewRepository,
): Promise<Added> {
  const { local, url = "" } = wanted;
  const what = local ? `Linking ${basename(local.folder)}` : `Cloning ${withoutCredentials(url)}`;
  const location = vscode.ProgressLocation.Notification;
  const options = { location, title: noLinks(`${what}…`), cancellable: true };
  const abort = new AbortController();
  try {
    const added = await vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => abort.abort());
      return setup.add(model, wanted, abort.signal);
    });
    drafts.save(urlKey(local), { text: "" });
    return { status: "done", ...added };
  } catch (error) {
    if (abort.signal.aborted) return cancelled;
    throw error;
  }
}

const urlKey = (local?: LocalRepository): string => `workbase:url:${local?.folder ?? ""}`;

async function knownOrAskedUrl(
  { workbaseSetup: setup, drafts }: SetupContext,
  model: WorkbaseModel,
  local: LocalRepository | undefined,
): Promise<string | undefined> {
  const known =
    local?.origin === "indirect" && matchIn(await setup.repositoriesOf(model), { local })?.url;
  if (known) return known;
  const name = local && basename(local.folder);
  const prompt = !local
    ? "The URL to clone into the workbase."
    : local.origin === "none"
      ? `${name} has no origin, and Agency needs one. Create the repository on a Git host, and give its URL, which becomes the origin.`
      : `The origin of ${name} is not on a Git host. Give the repository's URL on a host, for Agency to record. The origin stays as it is.`;
  return askChecked(drafts, {
    draftKey: urlKey(local),
    title: addTitle,
    prompt,
    placeholder: "https://host/team/app.git",
    check: urlProblem,
    // Until its "@" is typed, a password cannot be told from a host, so only a whole URL is stored.
    mayKeep: (text) => !urlProblem(text) && /\w\.\w+(:\d+)?[/:].*\w/.test(text),
  });
}

function folderRow(folder: string) {
  const iconPath = new vscode.ThemeIcon("repo");
  return {
    folder,
    label: noIcons(basename(folder)),
    description: noIcons(dirname(folder)),
    iconPath,
  };
}

async function browse(title: string): Promise<string | undefined> {
  const options = { title, openLabel: title, canSelectFiles: false, canSelectFolders: true };
  return (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
}
