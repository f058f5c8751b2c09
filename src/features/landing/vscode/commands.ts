import * as vscode from "vscode";
import * as z from "zod/mini";
import { distinctTitleOf } from "../../../sessions/candidates";
import { cancelled, type Result } from "../../../sessions/result";
import { nonEmpty } from "../../../shell/commands/arguments";
import { commandsWith } from "../../../shell/commands/command";
import { inViewTitle, onSessionRow } from "../../../shell/commands/menus";
import { sessionCommandsWith } from "../../../shell/commands/session-command";
import { whichSession } from "../../../shell/commands/session-picker";
import { askText } from "../../../shell/dialogs/text-box";
import { refuseIfUnsaved } from "../../../shell/editor/unsaved";
import { confirmCommands } from "../../worktrees/vscode";
import { hasFlag, type Context } from "./context";
import { commitSession, proposeWork, resolveInEditor } from "./delivery-dialogs";
import { landAll, pickSessionsToLand, reportWithSteps } from "./land-dialogs";

/** Resolves to whether there is a check that may run. */
async function prepareCheck({ projectCommands, drafts }: Context): Promise<boolean> {
  if (projectCommands.text("check")) return confirmCommands(projectCommands, ["check"]);
  const text = await askText(drafts, {
    draftKey: "check command",
    title: "Set a Check",
    prompt:
      "A command that succeeds if the work is good, such as: npm test. It is saved in the workspace's settings.",
  });
  if (!text) return false;
  projectCommands.confirm("check", text);
  await vscode.workspace.getConfiguration("agency").update("worktree.check", text, false);
  drafts.save("check command", { text: "" });
  return true;
}

function summarize(results: readonly Result[]): Result {
  const message = results.flatMap((result) => result.message ?? []).join("\n");
  return { status: results.find(({ status }) => status !== "done")?.status ?? "done", message };
}

const command = commandsWith<Context>();
const sessionCommand = sessionCommandsWith<Context>();
const palette = "agency.hasSessions";

export const commands = [
  command({
    id: "agency.runChecks",
    title: "Run Checks",
    description: "Runs the project's check on a session's files.",
    palette,
    menus: [onSessionRow("root", "1_work@1")],
    argument: z.strictObject({ sessionId: nonEmpty }),
    async run(context, input) {
      const sessionId = await whichSession(context, input, {
        ask: "Run Checks",
        assumeCurrent: true,
      });
      if (!sessionId || !(input.argument ?? (await prepareCheck(context)))) return cancelled;
      const result = await context.checkSession(sessionId);
      const isNoted = context.landingNotes
        .of(sessionId)
        .some(({ kind }) => kind === "good" || kind === "bad");
      // The session's panel says the same as the notification would, and is under it.
      const isOnScreen = isNoted && context.panels.visible().includes(sessionId);
      return isOnScreen && result.status === "done" ? result : reportWithSteps(context, result);
    },
  }),
  sessionCommand({
    id: "agency.showCheckOutput",
    title: "Show Check Output",
    description: "Opens the output of a session's latest check.",
    icon: "output",
    palette,
    menus: [onSessionRow("failing", "inline@1"), onSessionRow("checked|busy", "1_work@2")],
    assumeCurrent: true,
    async run({ sessionActions, checkOutput }, sessionId) {
      const session = await sessionActions.load(sessionId);
      await checkOutput.show(session.directory, distinctTitleOf(session));
      return { status: "done", sessionId };
    },
  }),
  sessionCommand({
    id: "agency.cancelChecks",
    title: "Cancel Check or Landing",
    description: "Ends a session's check, or takes it out of the landing queue.",
    palette,
    menus: [onSessionRow("busy", "1_work@3")],
    filter: hasFlag("busy"),
    async run({ landings }, sessionId) {
      await landings.cancel(sessionId);
      return { status: "done", sessionId };
    },
  }),
  sessionCommand({
    id: "agency.handOver",
    title: "Hand to the Agent",
    description: "Sends a session's conflict or failing check to its agent, as one prompt.",
    palette,
    menus: [onSessionRow("failing|conflicted", "1_work@4")],
    filter: hasFlag("failing", "conflicted"),
    run: ({ handOvers }, sessionId) => handOvers.handOver(sessionId),
  }),
  sessionCommand({
    id: "agency.resolveConflicts",
    title: "Resolve Conflicts in Editor",
    description: "Merges the base into a session's worktree, and opens the conflicts.",
    palette,
    menus: [onSessionRow("conflicted", "1_work@5")],
    filter: hasFlag("conflicted"),
    run: resolveInEditor,
  }),
  command({
    id: "agency.land",
    title: "Land…",
    description: "Commits a worktree's work, checks it together with its base, and moves the base.",
    icon: "git-merge",
    palette,
    menus: [onSessionRow("landable", "inline@2"), onSessionRow("worktree", "1_work@6")],
    argument: z.strictObject({ sessionId: nonEmpty, message: z.optional(nonEmpty) }),
    async run(context, input) {
      const filter = (summary: { id: string }) =>
        hasFlag("landable", "conflicted")(summary, context);
      const sessionId = await whichSession(context, input, { ask: "Land", filter });
      if (!sessionId) return cancelled;
      const how = { ask: !input.argument, message: input.argument?.message };
      return (await landAll(context, [sessionId], how))[0];
    },
  }),
  command({
    id: "agency.landSeveral",
    title: "Land Several…",
    description: "Lands the work of several sessions, one after the other.",
    palette,
    menus: [inViewTitle("tasks", "1_work@1", palette)],
    argument: z.strictObject({ sessionIds: z.array(nonEmpty).check(z.minLength(1)) }),
    async run(context, { argument }) {
      const sessionIds = argument?.sessionIds ?? (await pickSessionsToLand(context));
      if (!sessionIds) return cancelled;
      return summarize(await landAll(context, sessionIds, { ask: !argument }));
    },
  }),
  sessionCommand({
    id: "agency.undoLanding",
    title: "Undo Landing",
    description:
      "Takes a session's landing off its base, or its applied changes out of your checkout.",
    palette,
    menus: [onSessionRow("landed", "1_work@7")],
    filter: hasFlag("landed"),
    confirmWith: "Undo Landing",
    run: async ({ landings }, sessionId) => ({
      status: "done",
      sessionId,
      message: await landings.undo(sessionId),
    }),
  }),
  sessionCommand({
    id: "agency.applyWorktree",
    title: "Apply to Checkout",
    description: "Copies a worktree's work into your checkout, as uncommitted changes.",
    palette,
    menus: [onSessionRow("landable", "1_work@8")],
    filter: hasFlag("landable"),
    confirmWith: "Apply",
    async run({ sessionWork }, sessionId) {
      refuseIfUnsaved([
        (await sessionWork.workOf(await sessionWork.restingRoot(sessionId))).worktree.folder,
      ]);
      const message = `The changes are in ${await sessionWork.apply(sessionId)}, uncommitted.`;
      return { status: "done", sessionId, message };
    },
  }),
  sessionCommand({
    id: "agency.proposeWorktree",
    title: "Push and Open Pull Request…",
    description: "Commits and pushes a worktree's branch, and opens a pull request with gh.",
    mayAsk: true,
    palette,
    menus: [onSessionRow("landable|conflicted|proposable", "1_work@9")],
    filter: hasFlag("landable", "conflicted", "proposable"),
    run: proposeWork,
  }),
  sessionCommand({
    id: "agency.commitSession",
    title: "Commit Session's Changes…",
    description: "Commits what a session changed in an ordinary folder, and nothing else.",
    mayAsk: true,
    palette,
    menus: [onSessionRow("^(?!.*worktree).*changed.*turns", "1_work@10")],
    filter: ({ directory }, { workStates }) => !workStates.of(directory)?.checkout,
    run: commitSession,
  }),
];
