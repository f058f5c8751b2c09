import * as z from "zod/mini";
import { cancelled, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { nonEmpty } from "../../../shell/commands/arguments";
import { commandsWith } from "../../../shell/commands/command";
import { inViewTitle, onSessionRow } from "../../../shell/commands/menus";
import { runCommand } from "../../../shell/commands/run-command";
import { sessionCommandsWith } from "../../../shell/commands/session-command";
import { whichSession } from "../../../shell/commands/session-picker";
import { report } from "../../../shell/dialogs/report";
import type { Shell } from "../../../shell/shell";
import { parseDollars } from "../dollars";
import { permissionModes } from "../mode";
import { askCostLimit, askMode, type DialogContext } from "./dialogs";
import { manageSavedRules } from "./saved-rules-picker";

type Context = DialogContext &
  Pick<SessionServices, "store" | "sessionActions" | "connection" | "folders"> &
  Pick<Shell, "panels">;

const command = commandsWith<Context>();
const sessionCommand = sessionCommandsWith<Context>();

/** A limit and a mode belong to the root, also if a sub-agent's row was clicked. */
async function askForRoot(
  context: Context,
  clicked: unknown,
  ask: string,
  dialog: (context: Context, rootId: string) => Promise<Result>,
): Promise<Result> {
  const sessionId = await whichSession(context, { clicked }, { ask, assumeCurrent: true });
  return sessionId ? dialog(context, context.store.rootId(sessionId)) : cancelled;
}

export const commands = [
  command({
    id: "agency.setCostLimit",
    title: "Set Cost Limit…",
    description: "Sets the most that one session may cost, with its sub-agents.",
    palette: "agency.hasSessions",
    menus: [onSessionRow("root", "2_edit@7")],
    argument: z.strictObject({
      sessionId: nonEmpty,
      dollars: z.union([z.number(), z.string(), z.null()]),
    }),
    async run(context, { argument, clicked }) {
      if (!argument)
        return report(await askForRoot(context, clicked, "Set Cost Limit", askCostLimit));
      const { sessionId, dollars } = argument;
      const limit = dollars === null ? undefined : parseDollars(dollars);
      return report(await context.costLimits.set(sessionId, limit));
    },
  }),
  sessionCommand({
    id: "agency.goOn",
    title: "Go On Past Cost Limit",
    description: "Raises the limit of a session that was stopped at it, and tells it to go on.",
    palette: "agency.hasSessions",
    menus: [onSessionRow("canGoOn", "1_act@3")],
    filter: (summary, { costLimits }) => costLimits.canGoOn(summary),
    run: ({ costLimits }, sessionId) => costLimits.goOn(sessionId),
  }),
  sessionCommand({
    id: "agency.leaveStopped",
    title: "Leave Stopped at Cost Limit",
    description: "Puts aside a session that was stopped at its limit, so it no longer needs you.",
    palette: "agency.hasSessions",
    menus: [onSessionRow("atLimit", "1_act@4")],
    filter: ({ costLimit, limitRaised }) => costLimit?.reached === true || limitRaised === true,
    run: ({ costLimits }, sessionId) => costLimits.putAside(sessionId),
  }),
  command({
    id: "agency.setPermissionMode",
    title: "Set Permission Mode…",
    description: "Sets which permission requests of one session are allowed without asking.",
    palette: "agency.hasSessions",
    menus: [onSessionRow("root", "2_edit@8")],
    argument: z.strictObject({ sessionId: nonEmpty, mode: z.enum(permissionModes) }),
    run: async (context, { argument, clicked }) =>
      report(
        await (argument
          ? context.permissionModes.set(argument.sessionId, argument.mode)
          : askForRoot(context, clicked, "Set Permission Mode", askMode)),
      ),
  }),
  sessionCommand({
    id: "agency.showAllowed",
    title: "Show Allowed Requests",
    description: "Lists the requests that a session's permission mode has allowed.",
    palette: "agency.hasSessions",
    assumeCurrent: true,
    async run({ permissionModes: modes, store, sessionActions }, sessionId) {
      if (!store.get(sessionId)) await sessionActions.load(sessionId);
      const { allowed, count } = modes.of(store.rootId(sessionId));
      if (count === 0)
        return {
          status: "done",
          sessionId,
          message: "No mode has allowed anything in this session.",
        };
      const lines = allowed.map(
        ({ at, text, sent }) =>
          `${new Date(at).toLocaleString()}  ${text}${sent ? "" : "  (reply not confirmed)"}`,
      );
      if (count > lines.length)
        lines.unshift(`(${count - lines.length} earlier ones are not kept)`);
      await runCommand("agency.showText", "Allowed by the permission mode.txt", lines.join("\n"));
      return { status: "done", sessionId };
    },
  }),
  command({
    id: "agency.savedRules",
    title: "Remove “Always Allow” Rules…",
    description: "Lists the permission rules that are saved for the project, and removes some.",
    menus: [inViewTitle("tasks", "more@4")],
    argument: z.strictObject({ directory: z.optional(nonEmpty), remove: z.optional(nonEmpty) }),
    run: async (context, { argument }) => report(await manageSavedRules(context, argument)),
  }),
];
