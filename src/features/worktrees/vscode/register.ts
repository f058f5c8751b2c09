import { join } from "node:path";
import type { SessionServices } from "../../../sessions/services";
import { watchInterruptions } from "../../../shell/dialogs/interruptions";
import type { Shell } from "../../../shell/shell";
import { removalJournal } from "../journal-name";

/** Loads with its first command, when another feature needs it, or if a removal was interrupted. */
export function register(shell: Shell, services: SessionServices) {
  const feature = shell.features.add("worktrees", async () =>
    (await import("./activate")).activate(shell, services),
  );
  shell.panels.addPart(async () => (await feature()).panelPart);
  shell.deletionGuards.add(async ({ sessionIds }) => ({
    warning: sessionIds && (await (await feature()).warnOfWorktreeLeft(sessionIds)),
    rescue: () => Promise.resolve(),
  }));
  shell.subscriptions.push(
    shell.sessionNotes.onDidAsk(() => void feature()),
    watchInterruptions({
      panels: shell.panels,
      journal: join(services.dataFolder, removalJournal),
      recover: async (tell) => (await feature()).removals.recover(tell),
      onError: services.onError,
    }),
  );
  return feature;
}
