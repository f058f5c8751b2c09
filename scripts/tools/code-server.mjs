// code-server is VS Code's real workbench and extension host, served to a browser. Each of its two
// sources comes with a Node of version 22 or later, which the OpenCode client needs too.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { cached, installPackage } from "./cache.mjs";
import { findOnPath, npm, run, withNode } from "./command.mjs";

const conda = cached("code-server-conda", "4.114.0");
const packed = cached("code-server-npm", "4.139.1");
const node24 = cached("node", "24.21.0");
const runsNode24 = process.versions.node.startsWith("24.");

function usesConda() {
  return conda.isInstalled() || (!packed.isInstalled() && Boolean(findOnPath("micromamba")));
}

export function nodePath() {
  if (usesConda()) return join(conda.folder, "env/bin/node");
  return runsNode24 ? process.execPath : join(node24.folder, "node_modules/node/bin/node");
}

/** A script for `nodePath()`. The `code-server` wrapper does not quote its arguments. */
export function codeServerPath() {
  const folder = usesConda() ? join(conda.folder, "env/share/code-server") : packed.folder;
  return join(folder, "out/node/entry.js");
}

export function installNode() {
  if (usesConda()) return conda.install(fromConda);
  if (runsNode24) return;
  // A third party's repackaging, hence the last resort. Its install script fetches the binary.
  node24.install((folder) => {
    installPackage(folder, `node@${node24.version}`);
    npm(["rebuild", "node", "--ignore-scripts=false"], { cwd: folder });
  });
}

export function installCodeServer() {
  installNode();
  if (!usesConda()) packed.install(fromNpm);
}

function fromConda(folder) {
  const target = ["--prefix", join(folder, "env"), `code-server=${conda.version}`];
  const channel = ["--override-channels", "--channel", "conda-forge"];
  run("micromamba", ["create", "--yes", "--quiet", ...channel, ...target]);
}

// The package's own install script needs a compiler and system libraries, so its steps are done here.
function fromNpm(folder) {
  const archive = `code-server-${packed.version}.tgz`;
  npm(["pack", `code-server@${packed.version}`, "--pack-destination", folder]);
  run("tar", ["-xzf", archive, "--strip-components=1"], { cwd: folder });
  rmSync(join(folder, archive));
  for (const part of [".", "lib/vscode", "lib/vscode/extensions"]) {
    const options = { cwd: join(folder, part), env: withNode(nodePath()) };
    npm(["install", "--omit=dev", "--ignore-scripts"], options);
  }
  buildLogger(join(folder, "lib/vscode"));
}

function buildLogger(cwd) {
  const env = withNode(nodePath());
  const nodeFolder = nodeHeadersFolder();
  if (nodeFolder) env.npm_config_nodedir = nodeFolder;
  try {
    const modules = ["@vscode/spdlog", "@vscode/native-watchdog"];
    npm(["rebuild", ...modules, "--ignore-scripts=false"], { cwd, env });
  } catch {
    console.warn("code-server's logger did not compile, so its Output channels will stay empty.");
  }
}

function nodeHeadersFolder() {
  const folder = dirname(dirname(nodePath()));
  const build = join(folder, "node_modules", `node-${process.platform}-${process.arch}`);
  return [folder, build].find((each) => existsSync(join(each, "include/node/node.h")));
}
