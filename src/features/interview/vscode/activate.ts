import type * as vscode from "vscode";
import type { SessionServices } from "../../../sessions/services";
import { handlersOf } from "../../../shell/commands/command";
import type { Shell } from "../../../shell/shell";
import type { LaunchFeature } from "../../launch/vscode";
import type { ReviewServices } from "../../review";
import type { WorkbaseServices } from "../../workbase";
import { createInterviewServices } from "../services";
import { commands } from "./commands";
import { editorFiles } from "./editor-files";
import { specLenses } from "./lenses";
import { interviewPart } from "./panel-part";
import { showInterview } from "./show-interview";
import { watchSpecs } from "./watch-specs";

export function activate(
  shell: Shell,
  services: SessionServices &
    WorkbaseServices &
    Pick<LaunchFeature, "startWork"> &
    Pick<ReviewServices, "activityRecorder">,
) {
  const own = createInterviewServices({ ...services, files: editorFiles });
  return {
    ...own,
    show: (sessionId: string) => showInterview(own, shell.panels, sessionId),
    lensesOf: (spec: vscode.TextDocument) => specLenses(spec, services.workbases.shown.length > 0),
    panelPart: interviewPart({ ...services, ...shell, ...own }),
    handlers: handlersOf(commands, { ...services, ...shell, ...own }),
    subscriptions: [watchSpecs({ ...services, ...own })],
  };
}
