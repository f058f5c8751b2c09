import type { SessionServices } from "../../../sessions/services";
import { handlersOf } from "../../../shell/commands/command";
import type { Shell } from "../../../shell/shell";
import { goneNotes } from "../gone-notes";
import { createWorktreeServices } from "../services";
import { commands } from "./commands";
import { worktreePart } from "./panel-part";
import { prepareDiscard } from "./removal-commands";
import { RunTerminals } from "./run-terminals";
import { logSetups } from "./setup-output";

export function activate(shell: Shell, services: SessionServices) {
  const own = createWorktreeServices(services);
  shell.sessionNotes.addSource(goneNotes({ ...services, ...own }));
  const runTerminals = new RunTerminals(services.git);
  shell.deletionGuards.add(({ folders = [] }) => runTerminals.guard(folders));
  const context = { ...services, ...shell, ...own, runTerminals };
  return {
    ...own,
    handlers: handlersOf(commands, context),
    prepareDiscard: (sessionId: string) => prepareDiscard(context, sessionId),
    panelPart: worktreePart(context),
    subscriptions: [logSetups(own.worktreeSetup), runTerminals],
  };
}
