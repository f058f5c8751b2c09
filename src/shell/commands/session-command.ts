import { oneLine } from "../../base/format";
import { SingleFlight } from "../../base/single-flight";
import { distinctTitle } from "../../sessions/candidates";
import { cancelled, type Result } from "../../sessions/result";
import type { SessionSummary } from "../../sessions/session-summary";
import { confirm, reportOn } from "../dialogs/report";
import { TreeNode } from "../tasks-tree/nodes";
import { sessionArgument } from "./arguments";
import { commandsWith, type Command, type CommandInfo } from "./command";
import { whichSession, type SessionPickerServices, type SessionQuestion } from "./session-picker";

export interface Invocation {
  /** The user ran the command. If it was given its argument instead, it must wait on no dialog. */
  readonly byUser: boolean;
  /** If a row of the Tasks view was clicked, the top-level session that it is listed under. */
  readonly rootId?: string;
}

interface Declaration<Context> extends CommandInfo, Omit<SessionQuestion, "ask" | "filter"> {
  readonly title: string;
  /** Which sessions the picker offers. By default, all. */
  readonly filter?: (summary: SessionSummary, context: Context) => boolean;
  /**
   * For a command that changes the user's files and has no dialog of its own: the button of the dialog
   * that names the session, if the user did not click on it.
   */
  readonly confirmWith?: string;
  readonly run: (context: Context, sessionId: string, how: Invocation) => Promise<Result>;
}

/**
 * Like `commandsWith`, for commands that act on one session. They take `{ sessionId }`, a session's row
 * or its tab, and otherwise the session in view, or ask which. The result's message is shown to the user.
 */
export function sessionCommandsWith<Context extends SessionPickerServices>() {
  return ({
    run,
    filter = () => true,
    confirmWith,
    assumeCurrent,
    alwaysAsk,
    withSubAgents,
    ...info
  }: Declaration<Context>): Command<Context> => {
    const clicks = new SingleFlight<Result>();
    return commandsWith<Context>()({
      ...info,
      argument: sessionArgument,
      async run(context, input) {
        const ask = info.title.replace(/…$/, "");
        const sessionId = await whichSession(context, input, {
          ask,
          assumeCurrent,
          alwaysAsk,
          withSubAgents,
          filter: (summary) => filter(summary, context),
        });
        const rootId = input.clicked instanceof TreeNode ? input.clicked.root.sessionId : undefined;
        if (sessionId === undefined) return cancelled;
        const unnamed = !input.argument && !input.clicked && context.summaries.get(sessionId);
        if (confirmWith && unnamed) {
          const question = `${ask}: “${oneLine(distinctTitle(unnamed), 60)}”?`;
          if (!(await confirm(question, info.description, [confirmWith]))) return cancelled;
        }
        const job = () =>
          reportOn(sessionId, async () =>
            run(context, sessionId, { rootId, byUser: !input.argument }),
          );
        // A double click does the job once, and tells of it once.
        return input.clicked ? clicks.run(sessionId, job) : job();
      },
    });
  };
}
