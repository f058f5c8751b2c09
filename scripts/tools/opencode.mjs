import { join } from "node:path";
import { cached, installPackage } from "./cache.mjs";
import { run } from "./command.mjs";

const VERSION = "2.2.5";

export function opencodePath(version = VERSION) {
  return join(cached("opencode", version).folder, "node_modules/.bin/opencode");
}

export function installOpenCode(version = VERSION) {
  cached("opencode", version).install((folder) => {
    installPackage(folder, `@opencode/cli@${version}`);
    // This script picks the binary that suits the processor and the C library.
    run(process.execPath, [join(folder, "node_modules/@opencode/cli/postinstall.mjs")]);
  });
}
