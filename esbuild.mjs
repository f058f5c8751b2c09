import { rm } from "node:fs/promises";
import * as esbuild from "esbuild";

const production = process.argv.includes("--production");
const watch = process.argv.includes("--watch");

const shared = {
  bundle: true,
  minify: production,
  sourcemap: !production,
  target: "es2024",
  logLevel: watch ? "info" : "warning",
};

const builds = [
  {
    ...shared,
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.js",
    platform: "node",
    format: "cjs",
    external: ["vscode"],
  },
  {
    ...shared,
    entryPoints: ["src/webview/main.tsx"],
    outdir: "dist/webview",
    format: "esm",
    // The highlighter becomes a chunk of its own, loaded with the first code block.
    splitting: true,
    loader: { ".ttf": "file" },
    // The virtual list is written for React.
    alias: { react: "preact/compat", "react-dom": "preact/compat" },
  },
];

await rm("dist/webview", { recursive: true, force: true });
for (const options of builds) {
  if (watch) await (await esbuild.context(options)).watch();
  else await esbuild.build(options);
}
