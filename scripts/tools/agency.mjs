import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { cached, installPackage } from "./cache.mjs";
import { run } from "./command.mjs";

const agency = cached("agency", "3.10.2");
const joined = cached("agency-joined", agency.version);
const bun = cached("bun", "1.5.0");

export const agencyPath = join(agency.folder, "node_modules/.bin/agency");
/** The same source in one file. Three quarters of a command's time goes to loading its modules. */
export const joinedAgencyPath = join(joined.folder, "cli.js");
export const bunPath = join(bun.folder, "bun");

export function installAgency() {
  // Agency's install script writes into the home folder, so it must stay off.
  agency.install((folder) => installPackage(folder, `@markjaquith/agency@${agency.version}`));
  bun.install((folder) => {
    installPackage(folder, `bun@${bun.version}`);
    // Some versions of npm install the builds for every C library.
    const binary = readdirSync(join(folder, "node_modules/@oven"))
      .map((build) => join("node_modules/@oven", build, "bin/bun"))
      .find((path) => spawnSync(join(folder, path), ["--version"]).status === 0);
    if (!binary) throw new Error(`Bun ${bun.version} has no build that runs on this computer.`);
    symlinkSync(binary, bunPath);
  });
  joined.install((folder) => {
    const source = join(agency.folder, "node_modules/@markjaquith/agency");
    // Only its interactive prompts need these, and no test shows one.
    const external = ["--external=@opentui/*", "--external=solid-js"];
    run(bunPath, [
      "build",
      join(source, "cli.ts"),
      "--target=bun",
      "--splitting",
      ...external,
      "--outdir",
      folder,
    ]);
    copyFileSync(join(source, "package.json"), join(folder, "package.json"));
    chmodSync(joinedAgencyPath, 0o755);
  });
}
