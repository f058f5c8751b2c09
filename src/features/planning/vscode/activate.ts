import { basename } from "node:path";
import { Emitter } from "../../../base/emitter";
import type { SessionServices } from "../../../sessions/services";
import { handlersOf } from "../../../shell/commands/command";
import type { Shell } from "../../../shell/shell";
import type { InterviewServices } from "../../interview";
import { editorFiles } from "../../interview/vscode";
import type { WorkbaseServices } from "../../workbase";
import { createPlanningServices } from "../services";
import { commands, plannedSpecOf } from "./commands";
import { PlanTabs } from "./plan-tabs";

export function activate(
  shell: Shell,
  services: SessionServices & WorkbaseServices & Pick<InterviewServices, "sharedSpecs">,
) {
  const files = { ...editorFiles, read: (path: string) => services.sharedSpecs.readSettled(path) };
  const all = {
    ...services,
    ...shell,
    ...createPlanningServices({ ...services, files }),
  };
  const planTabs = new PlanTabs(all, shell.extension.extensionUri);
  shell.sessionNotes.addSource({
    onChange: new Emitter<[string]>().event,
    of(sessionId) {
      const spec = plannedSpecOf(services, sessionId);
      const actions = [{ title: "Open Plan", command: "agency.openPlan" }] as const;
      return spec
        ? [{ kind: "plain", text: `This session plans an epic for ${basename(spec)}.`, actions }]
        : [];
    },
  });
  return { planTabs, handlers: handlersOf(commands, { ...all, planTabs }) };
}
