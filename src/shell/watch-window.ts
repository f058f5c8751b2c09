import * as vscode from "vscode";
import { plural } from "../base/format";
import { isLive } from "../sessions/cards/card";
import type { SessionServices } from "../sessions/services";
import { notify } from "./dialogs/report";

type Services = Pick<
  SessionServices,
  "refresh" | "reconfigure" | "servers" | "store" | "summaries"
>;

/** Two servers on one machine share their sessions, but neither knows what the other is running. */
function applySettings({ reconfigure, servers, store, summaries }: Services): void {
  const { health } = store;
  const outlives = health.state === "connected" && !health.unsupported.lifetime;
  const running = outlives ? summaries.list().filter(({ state }) => isLive(state)).length : 0;
  const origin = () => servers.remote?.origin.replace("//localhost:", "//127.0.0.1:");
  const before = origin();
  void reconfigure();
  if (running === 0 || before === origin()) return;
  notify(
    "warning",
    `${plural(running, "session")} will go on at the old server. Here, such work may read stopped or be run a second time. Change agency.serverUrl back, or let the work end first.`,
    {
      "Open the Setting": () =>
        vscode.commands.executeCommand("workbench.action.openSettings", "agency.serverUrl"),
    },
  );
}

/** Refreshes when the user comes back to the window, and when its folders or settings change. */
export function watchWindow(services: Services): vscode.Disposable {
  const { refresh, reconfigure } = services;
  // The editor also reports a window whose user has become idle or active.
  let wasFocused = vscode.window.state.focused;
  return vscode.Disposable.from(
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused && !wasFocused) void refresh();
      wasFocused = focused;
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(reconfigure),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("agency") && applySettings(services),
    ),
  );
}
