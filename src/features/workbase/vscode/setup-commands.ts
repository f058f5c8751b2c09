import * as vscode from "vscode";
import * as z from "zod/mini";
import { Problem } from "../../../base/problem";
import { cancelled, resultOf, type Result } from "../../../sessions/result";
import { nonEmpty } from "../../../shell/commands/arguments";
import { commandsWith } from "../../../shell/commands/command";
import { inViewTitle } from "../../../shell/commands/menus";
import { runCommand } from "../../../shell/commands/run-command";
import { pickOne } from "../../../shell/dialogs/pick";
import { report } from "../../../shell/dialogs/report";
import { folderPaths } from "../../../shell/editor/folders";
import type { WorkbaseModel } from "../workbase-model";
import { whichWorkbase, workbaseNamed } from "./item-picker";
import { add, askAndAdd, askAndCreate, create, type SetupContext } from "./setup-dialogs";

const text = z.optional(nonEmpty);

function reportWithNextStep(result: Result, { available }: WorkbaseModel): Result {
  return report(
    result,
    available.repositories.length === 0 || result.status === "failed"
      ? { "Add Repository": () => runCommand("agency.addRepository") }
      : { "Create Task": () => runCommand("agency.createTask") },
  );
}

async function createByDialogs(context: SetupContext): Promise<Result> {
  const created = await askAndCreate(context).catch(resultOf);
  if (!created) return cancelled;
  if ("status" in created)
    return report(created, { "Try Again": () => runCommand("agency.createWorkbase") });
  const { model, result } = created;
  if (folderPaths().length > 0) return reportWithNextStep(result, model);
  // Only a folder can remember a workbase.
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(model.workbase.root));
  return result;
}

const command = commandsWith<SetupContext>();

export const setupCommands = [
  command({
    id: "agency.createWorkbase",
    title: "Create Workbase…",
    description:
      "Creates an Agency workbase, or uses one that exists, and links the open repository to it.",
    menus: [inViewTitle("tasks", "more@0", "!agency.workbase")],
    argument: z.strictObject({ path: text, repository: text, alias: text, url: text }),
    async run(context, { argument }) {
      if (!argument) return createByDialogs(context);
      const { workbaseSetup: setup } = context;
      const { path, repository, ...rest } = argument;
      await setup.checkCli();
      const open = repository ? [setup.resolvePath(repository)] : await setup.openRepositories();
      if (open.length > 1)
        throw new Problem('Several repositories are open. Name one in "repository".');
      const folder = open[0] && (await setup.inspect(open[0])).folder;
      const root = setup.resolvePath(path ?? (await setup.suggestPlace(folder)));
      const { result } = await create(context, root, folder, (model, local) =>
        add(context, model, { local, ...rest }),
      );
      return report(result);
    },
  }),
  command({
    id: "agency.addRepository",
    title: "Add Repository…",
    description: "Links a local repository to the workbase, or clones one into it from a URL.",
    palette: "agency.workbase",
    menus: [inViewTitle("workbase", "setup@1")],
    argument: z.strictObject({ path: text, url: text, alias: text, directory: text }),
    async run(context, { argument, clicked }) {
      const { workbaseSetup: setup } = context;
      if (argument) {
        const { path, directory, ...rest } = argument;
        if (path?.includes("://")) throw new Problem('"path" names a folder. Give a URL in "url".');
        const model = await workbaseNamed(context, directory);
        const local = path ? await setup.inspect(setup.resolvePath(path)) : undefined;
        return report(await add(context, model, { local, ...rest }));
      }
      const model = await whichWorkbase(context, clicked);
      return model ? reportWithNextStep(await askAndAdd(context, model), model) : cancelled;
    },
  }),
  command({
    id: "agency.forgetWorkbase",
    title: "Forget Workbase",
    description: "Stops showing a workbase that is outside the open folders. It deletes nothing.",
    palette: "agency.rememberedWorkbase",
    menus: [inViewTitle("workbase", "setup@2", "agency.rememberedWorkbase")],
    argument: z.strictObject({ directory: text }),
    async run({ workbaseSetup: setup }, { argument }) {
      const roots = argument?.directory
        ? [setup.resolvePath(argument.directory)]
        : setup.remembered;
      if (argument && roots.length > 1) throw new Problem('Name the workbase in "directory".');
      const options = { title: "Forget Workbase" };
      const rows = roots.map((label) => ({ label }));
      const root = roots.length > 1 ? (await pickOne(rows, options))?.label : roots[0];
      if (!root && roots.length > 1) return cancelled;
      if (!root || !setup.remembered.includes(root))
        throw new Problem(
          "No such workbase is remembered here. To hide one that is open, close its folder.",
        );
      await setup.forget(root);
      const message = `Forgot ${root}. Its files and its running work are untouched. To see it again, give its path to "Create Workbase…".`;
      return report({ status: "done", message });
    },
  }),
];
