import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const { commands, configuration } = JSON.parse(read("package.json")).contributes;

test("the reference names every command and setting", () => {
  const reference = read("docs/reference.md");
  const ids = [...commands.map(({ command }) => command), ...Object.keys(configuration.properties)];
  expect(ids.filter((id) => !reference.includes(`\`${id}\``))).toEqual([]);
});

test("a cloned repository cannot choose which programs run", () => {
  const { "agency.opencodePath": opencode, "agency.agencyPath": agency } = configuration.properties;
  expect([opencode.scope, agency.scope]).toEqual(["machine", "machine"]);
});
