import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const introduction =
  "Agency for OpenCode includes the following software, under the licences given with each.";

/** The licences of the packages that these bundled files are from. */
export function noticesFor(files) {
  const folders = new Set(
    files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
  );
  return (
    [introduction, ...[...folders].sort().map(notice)].join(`\n\n${"-".repeat(80)}\n\n`) + "\n"
  );
}

function notice(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  if (!license) throw new Error(`${name} names no licence, so it cannot be bundled.`);
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const absent =
    texts.length === 0
      ? [`Its package has no licence file. The terms: https://spdx.org/licenses/${license}`]
      : [];
  return [`${name} ${version} (${license})`, ...texts.map(read), ...absent].join("\n\n");
}
