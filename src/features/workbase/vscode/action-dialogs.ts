// The dialogs and messages around each of Agency's actions on an epic, task or phase.
import * as vscode from "vscode";
import { joinPresent } from "../../../base/format";
import { describeSync, type ActionOutcome } from "../../../platform/agency/actions";
import type { WorkItem } from "../../../platform/agency/graph";
import { itemLocationOf } from "../../../platform/agency/workbase";
import { cancelled, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { runCommand } from "../../../shell/commands/run-command";
import { confirm, notify, report, withStatus, type Buttons } from "../../../shell/dialogs/report";
import { askText } from "../../../shell/dialogs/text-box";
import { refuseIfUnsaved } from "../../../shell/editor/unsaved";
import type { Shell } from "../../../shell/shell";
import { SessionButton } from "../../../shell/tree-row";
import { confirmNewWarnings } from "../new-warnings";
import type { WorkbaseServices } from "../services";
import { unitsIn } from "../unit-loose-work";
import { failedChecks } from "../unit-trouble";
import type { WorkbaseAction, ActionResult } from "../workbase-actions";
import type { SelectedItem } from "./item-picker";

type Services = Pick<SessionServices, "drafts" | "summaries" | "sessionActions"> &
  Pick<Shell, "deletionGuards" | "sessionNotes"> &
  Pick<WorkbaseServices, "workbaseActions">;

interface ActionDescriptor {
  readonly title: string;
  /** The confirmation, for an action that publishes, destroys or leaves unpushed work behind. */
  readonly ask?: (
    item: WorkItem,
    loose: boolean,
    failing: boolean,
  ) => { detail: string; buttons: string[] } | false;
  readonly done?: (item: WorkItem, outcome: ActionResult) => string;
}

const asDraft = "Create as Draft";

export const actionDescriptors = {
  complete: {
    title: "Mark Done",
    ask: (_, loose, failing) =>
      (loose || failing) && {
        detail: loose
          ? "That work stays on this machine. A task that is done cannot be pushed until you reopen it, so commit and push first if others need it."
          : "What depends on this task can start once it is done.",
        buttons: ["Mark Done Anyway"],
      },
    done: ({ key }) => `${key} is done.`,
  },
  push: {
    title: "Push",
    ask: ({ checkout }) => ({
      detail: `The commits of ${checkout?.branch} will be published to the repository's remote.`,
      buttons: ["Push"],
    }),
    done: ({ checkout }, { remote }) => `Pushed ${checkout?.branch} to ${remote ?? "its remote"}.`,
  },
  pr: {
    title: "Create Pull Request",
    ask: ({ checkout }) => ({
      detail: `${checkout?.branch} will be published, with a pull request into ${checkout?.base}.`,
      buttons: ["Create", asDraft],
    }),
    done: ({ key }, { url }) => joinPresent([`${key} has a pull request`, url], ": "),
  },
  sync: { title: "Sync" },
  drop: {
    title: "Drop",
    ask: (_, loose) => ({
      detail: `It is given up, and what depends on it stays blocked. ${loose ? "Its checkout and branch stay, and you" : "You"} can reopen it.`,
      buttons: ["Drop"],
    }),
    done: ({ key }) => `${key} is dropped.`,
  },
  reopen: { title: "Reopen", done: ({ key }) => `${key} is open again.` },
  archive: {
    title: "Archive",
    ask: () => ({
      detail: `It moves to the workbase's archive. Its checkouts are deleted, with the files in them that Git ignores. Branches stay, and "Restore from Archive" brings it back.`,
      buttons: ["Archive"],
    }),
    done: ({ key }, { backup }) =>
      joinPresent([`${key} is archived.`, backup && `Its ignored files are in ${backup}.`], " "),
  },
} satisfies Partial<Record<WorkbaseAction, ActionDescriptor>>;

export type ItemAction = keyof typeof actionDescriptors;

export function reportSync(name: string, outcome: ActionOutcome): Result {
  const { message, isWhole } = describeSync(name, outcome);
  const [lead, first, ...rest] = message.split("\n");
  const more = rest.length > 0 && `(and ${rest.length} more)`;
  const showAll = () => runCommand("agency.showText", "Agency.txt", message);
  const buttons: Buttons = first ? { "Show in Full": showAll } : {};
  notify(isWhole ? "info" : "warning", joinPresent([lead, first, more], " "), buttons);
  return { status: "done", message };
}

export async function performAction(
  services: Services,
  { model, item }: SelectedItem,
  actionId: ItemAction,
): Promise<Result> {
  const { workbaseActions, drafts, summaries, sessionNotes } = services;
  const { title, ask, done }: ActionDescriptor = actionDescriptors[actionId];
  const heading = `${title}: ${item.key}`;
  const preview = () => withStatus(heading, () => workbaseActions.preview(model, item, actionId));
  const loose = await preview();
  const sayIfBusy = () =>
    workbaseActions.atWork(model, item).length > 0 && "A session is still at work in it.";
  const busy = sayIfBusy();
  const isEnding = actionId === "drop" || actionId === "complete";
  const units = actionId === "archive" ? unitsIn(model.items, item) : [];
  const folders = units.map(({ directory }) => directory);
  refuseIfUnsaved(folders);
  const unsent = await services.deletionGuards.check({ folders });

  const delivered = ["complete", "push", "pr"].includes(actionId) ? summaries.all() : [];
  const failed = failedChecks(
    delivered
      .filter((it) => itemLocationOf(model.workbase, it.directory)?.directory === item.directory)
      .flatMap(({ id }) => sessionNotes.of(id)),
  );
  const question = ask?.(item, loose.length > 0, failed.length > 0);
  const queued = () => (isEnding ? workbaseActions.queuedIn(model, item) : []);
  const inQueue = queued().length > 0 && "Its queued start will be cancelled.";
  const warnings = [busy, inQueue, unsent.warning];
  const detail = [...failed, loose.join("\n"), question && question.detail, ...warnings];
  const choice =
    question && (await confirm(heading, joinPresent(detail, "\n\n"), question.buttons));
  if (question && !choice) return cancelled;

  const draftKey = `summary:${item.directory}`;
  const lead = "What was the outcome? Agency keeps it in the document.";
  const prompt = joinPresent([lead, busy, inQueue], " ");
  const summary =
    actionId === "complete" ? await askText(drafts, { draftKey, title: heading, prompt }) : "";
  if (summary === undefined) return cancelled;

  const again = ask?.(item, true, false);
  const askAgain = async (news: readonly string[]) =>
    again && confirm(heading, `${news.join("\n")}\n\n${again.detail}`, again.buttons);
  if (actionId === "archive" && !(await confirmNewWarnings(loose, preview, askAgain)))
    return cancelled;
  // Asked once only, since an agent at work keeps changing the list.
  const now = actionId === "complete" ? await preview() : [];
  const late = now.filter((warning) => !loose.includes(warning));
  if (late.length > 0 && !(await askAgain(late))) return cancelled;

  const options = { inputs: { summary }, draft: choice === asDraft };
  const outcome = await withStatus(heading, () =>
    workbaseActions.perform(model, item, actionId, options),
  );
  if (summary) drafts.save(draftKey, { text: "" });
  await unsent.rescue();
  for (const { id } of queued())
    services.sessionActions.cancelAutomaticSends(id, "The launch was cancelled");
  if (actionId === "sync") return reportSync(item.key, outcome);
  const { url, backup } = outcome;
  const open = url && { Open: () => vscode.env.openExternal(vscode.Uri.parse(url)) };
  const copy = backup && { "Copy Path": () => vscode.env.clipboard.writeText(backup) };
  // A queued session may have started while the dialog was open.
  const running = isEnding ? workbaseActions.atWork(model, item) : [];
  const stop = running.length > 0 && {
    async Stop() {
      for (const { id } of running) await runCommand("agency.stop", new SessionButton(id));
    },
  };
  const message = joinPresent([done?.(item, outcome), isEnding && sayIfBusy()], " ");
  return report({ status: "done", message }, { ...open, ...copy, ...stop });
}
