import * as vscode from "vscode";
import { oneLine } from "../base/format";
import { canStop } from "../sessions/cards/card";
import { hasDrifted } from "../sessions/drift";
import type { SessionServices } from "../sessions/services";
import type { SessionSummary } from "../sessions/session-summary";
import { needsUser } from "../sessions/attention";
import { distinctTitle } from "../sessions/candidates";
import type { CommandId } from "./commands/command-ids";
import { noIcons } from "./dialogs/escape-markup";

type Services = Pick<SessionServices, "store" | "summaries">;

/** What a click on the status bar item offers: only what applies now. */
export async function showMenu(
  { store, summaries }: Services,
  current: SessionSummary | undefined,
): Promise<void> {
  const connected = store.health.state === "connected";
  const summary = connected ? current : undefined;
  const entry = (
    label: string,
    command: CommandId | "agency.tasks.focus",
    about?: SessionSummary,
  ) => ({
    label,
    description: about && noIcons(oneLine(distinctTitle(about), 60)),
    run: () => vscode.commands.executeCommand(command, about && { sessionId: about.id }),
  });
  const entries = [
    connected &&
      summaries.list().some(needsUser) &&
      entry("$(question) Go to Next Waiting", "agency.nextWaiting"),
    entry("$(dashboard) Open Overview", "agency.openOverview"),
    summary &&
      hasDrifted(summary) && [
        entry(
          `$(discard) Restore ${noIcons(summary.pinned ?? "")}`,
          "agency.restoreAgent",
          summary,
        ),
        entry(`$(pin) Keep ${noIcons(summary.agent ?? "")}`, "agency.keepAgent", summary),
      ],
    entry("$(add) Start Agency Work", "agency.startWork"),
    entry("$(notebook) Start Interview", "agency.startInterview"),
    !connected && entry("$(plug) Connect to OpenCode", "agency.connect"),
    summary && entry("$(comment-discussion) Open Session", "agency.openSession", summary),
    summary && canStop(summary) && entry("$(debug-stop) Stop", "agency.stop", summary),
    summary && entry("$(terminal) Open in OpenCode TUI", "agency.openInTui", summary),
    summary && entry("$(diff-multiple) Review Changes", "agency.reviewChanges", summary),
    connected && entry("$(search) Find Session", "agency.findSession"),
    entry("$(list-tree) Show Tasks", "agency.tasks.focus"),
    entry("$(mortar-board) Get Started", "agency.openWalkthrough"),
    entry("$(pulse) Show Health", "agency.showHealth"),
    entry("$(info) Show Diagnostics", "agency.showDiagnostics"),
    entry("$(output) Show Log", "agency.showLog"),
  ].flatMap((each) => each || []);
  await (await vscode.window.showQuickPick(entries, { title: "Agency" }))?.run();
}
