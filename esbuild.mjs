import { rm, writeFile } from "node:fs/promises";
import * as esbuild from "esbuild";
import { buildHost, libraries } from "./scripts/tools/host-build.mjs";
import { noticesFor } from "./scripts/tools/notices.mjs";
import { usedIcons } from "./scripts/tools/icons.mjs";
import { pageAliases } from "./scripts/tools/page-aliases.mjs";

const production = process.argv.includes("--production");
const watch = process.argv.includes("--watch");

const shared = {
  bundle: true,
  metafile: true,
  minify: production,
  sourcemap: !production,
  target: "es2024",
  logLevel: watch ? "info" : "warning",
};

const builds = [
  ...libraries.map((name) => ({
    ...shared,
    platform: "node",
    format: "cjs",
    stdin: { contents: `module.exports = require("${name}");`, resolveDir: "." },
    outfile: `dist/lib/${name}.js`,
  })),
  {
    ...shared,
    // The highlighter is loaded with the first code block.
    entryPoints: {
      main: "src/page.tsx",
      highlighter: "src/shell/webview/highlighter.ts",
    },
    tsconfig: "tsconfig.page.json",
    outdir: "dist/webview",
    format: "esm",
    plugins: [usedIcons],
    alias: pageAliases,
  },
];

await rm("dist", { recursive: true, force: true });
const inputs = await buildHost({ production, watch });
for (const options of builds) {
  if (watch) await (await esbuild.context(options)).watch();
  else inputs.push(...Object.keys((await esbuild.build(options)).metafile.inputs));
}
if (!watch) await writeFile("dist/THIRD-PARTY-NOTICES.txt", noticesFor(inputs));
