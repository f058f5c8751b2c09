// npm run bench [-- NAME...]
import { main, run, withNode } from "./tools/command.mjs";
import { installDependencies } from "./tools/dependencies.mjs";
import { installTools, tools } from "./tools/index.mjs";

await main(() => {
  installDependencies();
  installTools("node", "opencode", "agency", "codeServer", "chromium");
  const options = { env: withNode(tools.node) };
  run(tools.node, ["scripts/package.mjs"], options);
  run(tools.node, ["scripts/bench/run.mjs", ...process.argv.slice(2)], options);
});
