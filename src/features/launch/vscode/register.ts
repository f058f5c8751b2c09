import { join } from "node:path";
import type { Lazy } from "../../../base/lazy";
import type { SessionServices } from "../../../sessions/services";
import { watchInterruptions } from "../../../shell/dialogs/interruptions";
import type { Shell } from "../../../shell/shell";
import type { WorkbaseServices } from "../../workbase";
import type { WorktreeServices } from "../../worktrees";
import { launchJournal } from "../journal-name";
import type { LaunchFeature } from "./activate";

interface Needs {
  readonly workbase: Lazy<WorkbaseServices>;
  readonly worktrees: Lazy<WorktreeServices>;
}

/**
 * Loads with its first command or the first panel, when another feature needs it, or if a launch was
 * interrupted or is queued, or a worktree is not set up. With a cap it loads too, since another window may
 * queue a launch.
 */
export function register(
  shell: Shell,
  services: SessionServices,
  needs: Needs,
): Lazy<LaunchFeature> {
  const feature = shell.features.add("launch", async () => {
    const { activate } = await import("./activate");
    return activate(shell, {
      ...services,
      ...(await needs.workbase()),
      ...(await needs.worktrees()),
    });
  });
  shell.panels.addPart(async () => (await feature()).panelPart);
  shell.subscriptions.push(
    watchInterruptions({
      panels: shell.panels,
      journal: join(services.dataFolder, launchJournal),
      recover: async (report) => (await feature()).launchRecovery.recover(report),
      onError: services.onError,
    }),
  );
  const hasRows = (table: string): boolean => services.storage.rows(table).ids().length > 0;
  if (hasRows("agency.setups") || hasRows("agency.unstarted")) void feature();
  services.addRefresher(() => {
    if (services.settings().maxRunning > 0 || hasRows("agency.launchQueue")) void feature();
  });
  return feature;
}
