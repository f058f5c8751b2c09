import * as vscode from "vscode";
import { joinPresent, oneLine, plural } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { distinctTitle, distinctTitleOf } from "../../../sessions/candidates";
import { cancelled, resultOf, type Result } from "../../../sessions/result";
import { noteIcon } from "../../../sessions/session-note";
import { warnIfUnfinished } from "../../../sessions/unfinished";
import { runCommand } from "../../../shell/commands/run-command";
import { sessionItem } from "../../../shell/commands/session-picker";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickSeveral } from "../../../shell/dialogs/pick";
import { notify, report, withStatus, type Buttons } from "../../../shell/dialogs/report";
import { askText } from "../../../shell/dialogs/text-box";
import { refuseIfUnsaved } from "../../../shell/editor/unsaved";
import { SessionButton } from "../../../shell/tree-row";
import { confirmCommands } from "../../worktrees/vscode";
import { baseBranchOf } from "../work";
import { messageKeyOf } from "../session-work";
import { describeTaken, droppedNote } from "../work-notes";
import { hasFlag, type Context } from "./context";

/** Reports a result with the next steps that the session's panel offers, as buttons. */
export function reportWithSteps({ landingNotes, panels }: Context, result: Result): Result {
  const { sessionId = "" } = result;
  const note = landingNotes.of(sessionId).find(({ actions }) => actions?.length);
  const isRelevant = note && (result.status === "done" || ["bad", "warning"].includes(note.kind));
  const buttons: Buttons = {};
  for (const { title, command } of (isRelevant && note.actions?.slice(0, 2)) || [])
    buttons[title] = () => vscode.commands.executeCommand(command, new SessionButton(sessionId));
  // A notification with no button shows only its first few words.
  if (result.status !== "done" && result.status !== "cancelled")
    buttons["Open Session"] = () => panels.open({ sessionId });
  return report(result, buttons);
}

export async function askMessage(
  context: Context,
  sessionId: string,
  title: string,
): Promise<string | undefined> {
  const { drafts, sessionWork, summaries, comments, workStates } = context;
  const summary = summaries.get(sessionId);
  const suggestion = await sessionWork.messageFor(sessionId);
  const draftKey = messageKeyOf(sessionId);
  const typed = drafts.get(draftKey).text;
  const unsent = comments.list(sessionId).length;
  const state = workStates.of(summary?.directory ?? "");
  const warnings = [
    warnIfUnfinished(summary),
    state && droppedNote(state)?.text,
    state?.takenAs && describeTaken(state),
    state?.record.check?.failure && "Its last check failed.",
    unsent > 0 && `You have not sent ${plural(unsent, "review comment")}.`,
  ];
  const prompt = joinPresent([...warnings, "The commit's message"], " ");
  const question = { draftKey, title, prompt, multiline: true };
  return askText(drafts, { ...question, suggestion: typed ? "" : suggestion });
}

/** Sessions of one title are told apart by their branches. */
function sharesTitle({ summaries }: Context, sessionId: string, title: string): boolean {
  return summaries.list().some((it) => it.id !== sessionId && distinctTitle(it) === title);
}

/** Throws if the work cannot land for a reason that needs no queue to find. */
async function describeLanding(context: Context, sessionId: string): Promise<string> {
  const { sessionWork } = context;
  const session = await sessionWork.restingRoot(sessionId);
  const work = await sessionWork.workOf(session);
  refuseIfUnsaved([work.worktree.folder]);
  const title = distinctTitleOf(session);
  const hasTwin = sharesTitle(context, session.id, title);
  const from = hasTwin && work.worktree.branch ? ` (${work.worktree.branch})` : "";
  return `Land “${oneLine(title, 40)}”${from} on ${(await baseBranchOf(work)).base}`;
}

/** Lands in the given order, after asking for each message if `ask` is set. One failure stops no other. */
export async function landAll(
  context: Context,
  sessionIds: readonly string[],
  { ask, message }: { ask: boolean; message?: string },
): Promise<Result[]> {
  const { landings, activities, summaries, projectCommands } = context;
  if (ask && !(await confirmCommands(projectCommands, ["check"]))) return [cancelled];
  const jobs: (() => Promise<Result>)[] = [];
  for (const [index, sessionId] of sessionIds.entries()) {
    const directory = summaries.get(sessionId)?.directory ?? "";
    const isLanding = activities.in(directory).some(({ kind }) => kind === "landing");
    try {
      const title = await describeLanding(context, sessionId);
      const place = sessionIds.length > 1 ? ` (${index + 1} of ${sessionIds.length})` : "";
      const seen = ask ? landings.lastRunBeside(sessionId) : undefined;
      const typed =
        ask && !isLanding ? await askMessage(context, sessionId, title + place) : message;
      if (ask && !isLanding && typed === undefined) return [cancelled];
      jobs.push(() => landings.land({ sessionId, message: typed, seen }));
    } catch (error) {
      jobs.push(() => Promise.resolve(resultOf(error, sessionId)));
    }
  }
  const landed: Result[] = [];
  const results = await Promise.all(
    jobs.map(async (job) => {
      const result = await job();
      if (reported.has(result)) return result;
      reported.add(result);
      if (result.status !== "done") return reportWithSteps(context, result);
      landed.push(result);
      void vscode.commands.executeCommand("setContext", "agency.landed", true);
      return result;
    }),
  );
  reportLanded(context, landed, ask);
  return results;
}

/** A double click gets the same result twice. */
const reported = new WeakSet<Result>();

/** One notification for all, since only the last of several landings can be undone. */
function reportLanded(context: Context, landed: readonly Result[], byUser: boolean): void {
  const [one, second] = landed;
  if (second) {
    const messages = landed.map(({ message }) => message);
    return notify("info", joinPresent(messages, " "), {
      async "Clean Up…"() {
        for (const { sessionId = "" } of landed) {
          const result = await runCommand("agency.discardWorktree", new SessionButton(sessionId));
          if (result.status === "cancelled") return;
        }
      },
    });
  }
  // The session's panel has the same words and buttons, which a notification would cover.
  const isOnScreen = byUser && context.panels.visible().includes(one?.sessionId ?? "");
  if (one && !(isOnScreen && context.projectCommands.text("check"))) reportWithSteps(context, one);
}

export async function pickSessionsToLand(context: Context): Promise<string[] | undefined> {
  const { summaries, workStates } = context;
  // After a reload, the worktrees are read one by one.
  await withStatus("Land Several", async () => {
    for (const { directory } of summaries.list())
      if (!workStates.of(directory)) await workStates.read(directory);
  });
  const ready = summaries
    .list()
    .filter((summary) => hasFlag("landable")(summary, context))
    .sort((a, b) => a.created - b.created);
  if (ready.length === 0)
    throw blocked("No session has work that is ready to land. Start one in a new worktree.");
  const items = ready.map((summary) => {
    const notes = context.landingNotes.of(summary.id);
    const state = context.workStates.of(summary.directory);
    const onto = `onto ${state?.base}`;
    const hasTwin = sharesTitle(context, summary.id, distinctTitle(summary));
    const branch = hasTwin && state?.checkout?.owner === "git" && state.checkout.branch;
    const description = noIcons(joinPresent([branch, ...notes.map(({ brief }) => brief), onto]));
    const warning = (state && droppedNote(state)?.text) ?? warnIfUnfinished(summary);
    const iconPath = new vscode.ThemeIcon(
      noteIcon[warning ? "warning" : (notes[0]?.kind ?? "plain")],
    );
    return {
      ...sessionItem(summary),
      ...(warning && { detail: noIcons(warning) }),
      description,
      iconPath,
      picked: !warning && !state?.record.proposed && notes.some(({ kind }) => kind === "good"),
    };
  });
  const picked = await pickSeveral(items, {
    title: "Land Several",
    placeHolder: "Pick the work to land. It lands in this order.",
  });
  const ids = items.filter((item) => picked?.includes(item)).map(({ sessionId }) => sessionId);
  return ids.length > 0 ? ids : undefined;
}
