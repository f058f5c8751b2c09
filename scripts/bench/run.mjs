import { statSync } from "node:fs";
import { createSandbox } from "../sandbox/sandbox.mjs";
import { main } from "../tools/command.mjs";
import { vsixPath } from "../tools/vsix.mjs";
import { atMost } from "./figures.mjs";
import { activate, activation, idleness } from "./host.mjs";
import { agencyLaunch, plainLaunch } from "./launch.mjs";
import { load } from "./load.mjs";
import { panel } from "./panel.mjs";
import { openStage } from "./stage.mjs";
import { firstRows } from "./tree.mjs";

// In this order: the first needs the Agency views closed, and the last leaves 5,000 sessions behind.
const benchmarks = {
  activation,
  plain: plainLaunch,
  panel,
  idle: idleness,
  load,
  agency: agencyLaunch,
  tree: firstRows,
};

await main(async () => {
  const asked = process.argv.slice(2);
  const unknown = asked.find((name) => !(name in benchmarks));
  if (unknown)
    throw new Error(
      `There is no benchmark "${unknown}". They are ${Object.keys(benchmarks).join(", ")}.`,
    );
  const names = Object.keys(benchmarks).filter(
    (name) => asked.length === 0 || asked.includes(name),
  );
  const box = await createSandbox({ thrifty: false });
  const folder = box.folder("project", { "a.txt": "one\n" });
  await box.startService();

  const stage = await openStage(box, folder);
  await activate(stage);
  const rows = [atMost("VSIX", statSync(vsixPath).size / 1000, 500, "kB")];
  for (const name of names) {
    const found = await benchmarks[name](stage);
    for (const { what, ours, baseline } of found)
      console.log(`${what}: ${ours} ${baseline && `(${baseline})`}`);
    rows.push(...found);
  }
  console.table(rows);
  await stage.close();
  await box.dispose();
});
