// Bundles the extension host's code: dist/extension.js has what activation runs, and dist/lib has the
// rest, which is read at first use. Rolldown does this because esbuild cannot split CommonJS.
import { relative, resolve } from "node:path";
import * as rolldown from "rolldown";

/** Loaded by a synchronous `require`, which cannot be split off, so esbuild bundles each by itself. */
export const libraries = [
  "yaml",
  "markdown-it",
  "jsonrepair",
  "write-file-atomic",
  "proper-lockfile",
];

const projectPath = (id) => relative(".", id).replaceAll("\\", "/");

/** Whether loading a module loads the Markdown parser. The interview's parsers.ts waits for a call. */
const needsMarkdown = (id, graph) =>
  projectPath(id).startsWith("src/") &&
  !id.endsWith("parsers.ts") &&
  graph
    .getModuleInfo(id)
    .importedIds.some((it) => it.includes("markdown-it") || needsMarkdown(it, graph));

/** All of a file runs when it is loaded, so it has the modules that are needed together. */
function fileOf(id, graph) {
  const path = projectPath(id);
  if (/opencode\/v1\/|@opencode-ai\//.test(path)) return "v1";
  if (/opencode\/v2\/|@opencode\//.test(path)) return "v2";
  if (/node_modules\/diff\/|\/(merge-lines|join-changes|opencode\/patch)\.ts$/.test(path))
    return "diff";
  if (/^src\/(base|platform\/(opencode|process))\//.test(path)) return "base";
  if (needsMarkdown(id, graph)) return "markdown";
  return /^src\/features\/([\w-]+)\//.exec(path)?.[1] ?? "shared";
}

/** Of two files that load each other, one would run before the other's values exist. */
const refuseCycles = {
  name: "refuse-cycles",
  generateBundle(_, bundle) {
    const checked = new Set();
    const visit = (file, path) => {
      if (path.includes(file))
        this.error(`These files load each other: ${[...path, file].join(", ")}. See fileOf.`);
      if (checked.has(file)) return;
      for (const next of bundle[file]?.imports ?? []) visit(next, [...path, file]);
      checked.add(file);
    };
    for (const file of Object.keys(bundle)) visit(file, []);
  },
};

const separateLibraries = {
  name: "separate-libraries",
  resolveId: {
    filter: { id: new RegExp(`^(${libraries.join("|")})$`) },
    // Rolldown writes the path from the entry's folder, so src/lib becomes dist/lib.
    handler: (name) => ({ id: resolve("src/lib", `${name}.js`), external: "relative" }),
  },
};

/** Resolves to the files that went into the bundle, or to none if it goes on watching. */
export async function buildHost({ production, watch }) {
  const options = {
    input: "src/extension.ts",
    platform: "node",
    external: ["vscode"],
    preserveEntrySignatures: "allow-extension",
    plugins: [separateLibraries, refuseCycles],
    output: {
      dir: "dist",
      chunkFileNames: "lib/[name].js",
      format: "cjs",
      strict: true,
      // The engine keeps a file's source, at two bytes for each character unless all are ASCII.
      charset: "ascii",
      dynamicImportInCjs: false,
      minify: production,
      minifyInternalExports: production,
      comments: !production,
      sourcemap: !production,
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [
          { name: "activation", tags: ["$initial"], priority: 1 },
          { name: fileOf, debugName: "first use" },
        ],
      },
    },
  };
  if (!watch) {
    const { output } = await rolldown.build(options);
    return output.flatMap((file) => file.moduleIds ?? []).map(projectPath);
  }
  rolldown.watch(options).on("event", ({ code, error, result }) => {
    if (code === "ERROR") console.error(error.message);
    if (code === "BUNDLE_END") console.log("[watch] host built");
    void result?.close();
  });
  return [];
}
