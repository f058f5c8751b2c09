import { main } from "./tools/command.mjs";
import { installDependencies } from "./tools/dependencies.mjs";
import { packageExtension } from "./tools/vsix.mjs";

await main(() => {
  installDependencies();
  packageExtension();
});
