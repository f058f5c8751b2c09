import { main } from "./tools/command.mjs";
import { installDependencies } from "./tools/dependencies.mjs";

await main(installDependencies);
