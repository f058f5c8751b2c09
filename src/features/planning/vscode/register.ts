import * as vscode from "vscode";
import type { Lazy } from "../../../base/lazy";
import type { SessionServices } from "../../../sessions/services";
import type { Shell } from "../../../shell/shell";
import type { InterviewServices } from "../../interview";
import type { WorkbaseServices } from "../../workbase";
import { viewType } from "./view-type";

/** Loads with its first command, when the window has a plan's session, or to restore a plan's tab. */
export function register(
  shell: Shell,
  services: SessionServices,
  needs: { readonly workbase: Lazy<WorkbaseServices>; readonly interview: Lazy<InterviewServices> },
): void {
  const { store } = services;
  const feature = shell.features.add("planning", async () =>
    (await import("./activate")).activate(shell, {
      ...services,
      ...(await needs.workbase()),
      sharedSpecs: (await needs.interview()).sharedSpecs,
    }),
  );
  shell.subscriptions.push(
    store.onDidChangeSession(({ sessionId }) => {
      if (store.get(sessionId)?.session.ourMetadata?.plan) void feature();
    }),
    vscode.window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel: async (tab, state) => (await feature()).planTabs.restore(tab, state),
    }),
  );
}
