import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { npm, projectRoot } from "./command.mjs";

/** Brings node_modules in line with the lock file. Until then only Node's own modules can load. */
export function installDependencies() {
  if (matchesLockFile()) return;
  console.log("Installing the project's dependencies ...");
  npm(["ci", "--include=dev"]);
}

function matchesLockFile() {
  // npm writes this record of the tree once an install is complete.
  const record = join(projectRoot, "node_modules", ".package-lock.json");
  if (!existsSync(record)) return false;
  const installed = packagesOf(record);
  return Object.entries(packagesOf(join(projectRoot, "package-lock.json"))).every(
    ([path, { version, optional }]) =>
      installed[path] ? installed[path].version === version : optional || path === "",
  );
}

function packagesOf(lockFile) {
  return JSON.parse(readFileSync(lockFile, "utf8")).packages;
}

/** The script behind a dependency's command, to be run with a Node of our choosing. */
export function binOf(dependency, command = dependency) {
  const folder = join(projectRoot, "node_modules", dependency);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return join(folder, typeof bin === "string" ? bin : bin[command]);
}
