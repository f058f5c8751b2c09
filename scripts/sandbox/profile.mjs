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
export function createProfile(home, settings, { trusted = true } = {}) {
  const folder = mkdtempSync(join(home, ".editor-"));
  const write = (name, values) => writeFiles(folder, { [name]: JSON.stringify(values, null, 2) });
  write("User/settings.json", { ...QUIET_SETTINGS, ...settings });
  // In a browser, the editor watches these for the settings of the machine that it runs on.
  const configure = (values) => write("Machine/settings.json", values);
  configure({});
  const args = [`--user-data-dir=${folder}`, `--extensions-dir=${join(folder, "extensions")}`];
  return {
    folder,
    configure,
    args: [...args, "--disable-telemetry", ...(trusted ? ["--disable-workspace-trust"] : [])],
  };
}
