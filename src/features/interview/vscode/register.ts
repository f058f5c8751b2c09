import * as vscode from "vscode";
import type { Lazy } from "../../../base/lazy";
import { ownMetadata } from "../../../platform/opencode/data/session";
import type { SessionServices } from "../../../sessions/services";
import type { Shell } from "../../../shell/shell";
import type { LaunchFeature } from "../../launch/vscode";
import type { ReviewServices } from "../../review";
import type { WorkbaseServices } from "../../workbase";
import type { InterviewServices } from "../services";
import { looksLikeSpec } from "./looks-like-spec";

interface Needs {
  readonly launch: Lazy<LaunchFeature>;
  readonly review: Lazy<ReviewServices>;
  readonly workbase: Lazy<WorkbaseServices>;
}

/**
 * Loads with its first command or the first panel, when the window has an interview's session, or when
 * a spec is open.
 */
export function register(
  shell: Shell,
  services: SessionServices,
  needs: Needs,
): Lazy<InterviewServices> {
  const { store } = services;
  const feature = shell.features.add("interview", async () => {
    const { activate } = await import("./activate");
    const [{ startWork }, { activityRecorder }, workbase] = await Promise.all([
      needs.launch(),
      needs.review(),
      needs.workbase(),
    ]);
    return activate(shell, { ...services, ...workbase, startWork, activityRecorder });
  });
  const isInterview = (sessionId: string): boolean => {
    const session = store.get(sessionId)?.session;
    return session !== undefined && ownMetadata(session)?.interview !== undefined;
  };
  // Other windows must learn that this one has the spec open, before they write to it.
  const loadForSpec = (document: vscode.TextDocument): void => {
    if (!feature.loaded && looksLikeSpec(document)) void feature();
  };

  shell.panels.addPart(async () => (await feature()).panelPart);
  shell.sessionOpeners.push(async (sessionId) => {
    if (!isInterview(sessionId)) return false;
    await (await feature()).show(sessionId);
    return true;
  });
  shell.subscriptions.push(
    store.onDidChangeSession(({ sessionId }) => {
      if (isInterview(sessionId)) void feature();
    }),
    vscode.workspace.onDidOpenTextDocument(loadForSpec),
    vscode.workspace.onDidChangeTextDocument(({ document }) => loadForSpec(document)),
    vscode.languages.registerCodeLensProvider(
      { language: "markdown", scheme: "file" },
      {
        provideCodeLenses: async (document) =>
          looksLikeSpec(document) ? (await feature()).lensesOf(document) : [],
      },
    ),
  );
  vscode.workspace.textDocuments.forEach(loadForSpec);
  return feature;
}
