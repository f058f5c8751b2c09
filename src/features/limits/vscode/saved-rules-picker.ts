import { basename, resolve } from "node:path";
import { oneLine } from "../../../base/format";
import { Problem } from "../../../base/problem";
import { cancelled, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickSeveral } from "../../../shell/dialogs/pick";
import type { Shell } from "../../../shell/shell";
import { listSavedRules, removeSavedRules } from "../saved-rules";

type Context = Pick<SessionServices, "store" | "connection" | "folders"> & Pick<Shell, "panels">;

/** With an argument it asks nothing: it removes the rule that is named, or else lists them all. */
export async function manageSavedRules(
  { store, connection, folders, panels }: Context,
  argument: { directory?: string; remove?: string } | undefined,
): Promise<Result> {
  const onScreen = store.get(panels.focused?.sessionId ?? "")?.session.directory;
  const directories = argument?.directory
    ? [resolve(folders()[0] ?? "", argument.directory)]
    : [...folders(), ...(onScreen && !argument ? [onScreen] : [])];
  if (directories.length === 0)
    throw new Problem("Rules are saved for a project. Open its folder first.", {
      remedy: "open-folder",
    });
  const backend = await connection.connectIfRunning();
  const rules = await listSavedRules(backend, directories);
  if (argument?.remove) {
    const named = rules.filter(({ name }) => name === argument.remove);
    if (named.length > 0) return removeSavedRules(backend, named);
    throw new Problem(`No rule “${argument.remove}” is saved. Leave out "remove" to list them.`);
  }
  if (rules.length === 0)
    return { status: "done", message: "No “Always allow” rule is saved for this project." };
  if (argument) return { status: "done", message: rules.map(({ name }) => name).join("\n") };
  const items = rules.map((rule) => ({
    rule,
    label: noIcons(oneLine(rule.name, 300)),
    description: noIcons(basename(rule.directory)),
  }));
  const picked = await pickSeveral(items, {
    title: "Saved “Always Allow” Rules",
    placeHolder: "Tick the rules to remove. Agents then have to ask again.",
  });
  return picked?.length
    ? removeSavedRules(
        backend,
        picked.map(({ rule }) => rule),
      )
    : cancelled;
}
