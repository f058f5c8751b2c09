import type { SessionServices } from "../../../sessions/services";
import { handlersOf } from "../../../shell/commands/command";
import { report } from "../../../shell/dialogs/report";
import type { Shell } from "../../../shell/shell";
import type { WorkbaseServices } from "../../workbase";
import type { WorktreeServices } from "../../worktrees";
import { queueNotes } from "../queue/queue-notes";
import { createLaunchServices } from "../services";
import { commands } from "./commands";
import { launchPart } from "./panel-part";
import { StartWork } from "./start-work";

export type LaunchFeature = ReturnType<typeof activate>;

export function activate(
  shell: Shell,
  services: SessionServices & WorkbaseServices & WorktreeServices,
) {
  const own = createLaunchServices(services);
  const startWork = new StartWork(
    { ...services, ...own, globalState: shell.globalState },
    shell.panels,
  );
  const handlers = handlersOf(commands, { ...services, ...shell, ...own, startWork });
  const panelPart = launchPart({ ...services, ...own, startWork });
  shell.sessionNotes.addSource(own.firstPrompts);
  const { entries, unstarted, onNotice } = own.launchQueue;
  shell.sessionNotes.addSource({
    of: (id) => (entries.get(id) ? queueNotes(entries.get(id)) : unstarted.notesOf(id)),
    onChange: entries.onChange,
  });
  onNotice((result, composer) => {
    const { sessionId } = result;
    if (!sessionId)
      return void report(
        result,
        composer && { "Open Composer": () => shell.panels.open(composer) },
      );
    if (entries.get(sessionId) && shell.panels.isActive(sessionId)) return;
    report(own.firstPrompts.named(result), {
      "Open Session": () => shell.panels.open({ sessionId }),
    });
  });
  shell.deletionGuards.add(({ sessionIds = [] }) => {
    const warning = sessionIds.some((id) => entries.get(id))
      ? "Its queued prompt is not sent. The Up key in a composer recalls the prompt's text."
      : undefined;
    return Promise.resolve({ warning, rescue: () => Promise.resolve() });
  });
  return { ...own, startWork, handlers, panelPart };
}
