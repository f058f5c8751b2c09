import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findOnPath, npm, projectRoot, run } from "./command.mjs";

/** The folder of one version of one tool. */
export function cached(name, version) {
  const folder = join(projectRoot, ".cache", `${name}-${version}`);
  // A conda environment holds its own absolute path, so it cannot be built elsewhere and renamed.
  // The marker is written last instead, and a folder without it is started again.
  const marker = join(folder, ".installed");
  return {
    version,
    folder,
    isInstalled: () => existsSync(marker),
    install(fill) {
      if (existsSync(marker)) return;
      console.log(`Installing ${name} ${version} into .cache ...`);
      const started = Date.now();
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(folder, { recursive: true });
      fill(folder);
      writeFileSync(marker, "");
      console.log(`Installed ${name} in ${Math.round((Date.now() - started) / 1000)} s.`);
    },
  };
}

/** Installs one npm package, without running its install scripts. */
export function installPackage(folder, spec) {
  // Without a manifest here, npm would climb to the project's and install there.
  writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
  npm(["install", "--ignore-scripts", "--save-exact", spec], { cwd: folder });
}

export function hasConda() {
  return Boolean(findOnPath("micromamba"));
}

/** Makes the environment `env` in the folder, with one package of conda-forge's. */
export function installFromConda(folder, spec) {
  const channel = ["--override-channels", "--channel", "conda-forge"];
  run("micromamba", [
    "create",
    "--yes",
    "--quiet",
    ...channel,
    "--prefix",
    join(folder, "env"),
    spec,
  ]);
}
