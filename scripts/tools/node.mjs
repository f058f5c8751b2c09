import { join } from "node:path";
import { cached, installFromConda, installPackage, hasConda } from "./cache.mjs";
import { npm } from "./command.mjs";

const VERSIONS = { 22: "22.22.3", 24: "24.21.0" };

/** A Node of that major version: the one that is running, or one in the cache. */
export function nodeOf(major) {
  if (process.versions.node.startsWith(`${major}.`))
    return { path: process.execPath, install() {} };
  if (hasConda()) {
    const tool = cached("node-conda", major);
    return {
      path: join(tool.folder, "env/bin/node"),
      install: () => tool.install((folder) => installFromConda(folder, `nodejs=${major}`)),
    };
  }
  // A third party's repackaging, hence the last resort. Its install script fetches the binary.
  const tool = cached("node", VERSIONS[major]);
  return {
    path: join(tool.folder, "node_modules/node/bin/node"),
    install: () =>
      tool.install((folder) => {
        installPackage(folder, `node@${tool.version}`);
        npm(["rebuild", "node", "--ignore-scripts=false"], { cwd: folder });
      }),
  };
}
