import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./home.mjs";

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "git.openRepositoryInParentFolders": "never",
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  "update.mode": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** Fresh editor settings and extensions under `home`, with the arguments that select them. */
export function createProfile(home, settings) {
  const folder = mkdtempSync(join(home, ".editor-"));
  const content = JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2);
  writeFiles(folder, { "User/settings.json": content });
  const args = [`--user-data-dir=${folder}`, `--extensions-dir=${join(folder, "extensions")}`];
  return { folder, args: [...args, "--disable-telemetry", "--disable-workspace-trust"] };
}
