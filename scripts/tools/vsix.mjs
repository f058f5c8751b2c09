import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { projectRoot, run } from "./command.mjs";
import { binOf } from "./dependencies.mjs";

const { name, version, repository, files } = JSON.parse(
  readFileSync(join(projectRoot, "package.json"), "utf8"),
);

export const vsixPath = join(projectRoot, `${name}-${version}.vsix`);

export function buildExtension() {
  run(process.execPath, ["esbuild.mjs", "--production"]);
}

/** Builds the extension and leaves it as the only .vsix in the project's root. */
export function packageExtension() {
  buildExtension();
  for (const file of readdirSync(projectRoot)) {
    if (file.endsWith(".vsix")) rmSync(join(projectRoot, file));
  }
  // vsce can only rewrite the README's relative links against a repository URL.
  const links = repository ? [] : ["--allow-missing-repository", "--no-rewrite-relative-links"];
  const vsce = binOf("@vscode/vsce", "vsce");
  // vsce matches every file below its folder against every pattern, which takes long for `.cache`.
  const cwd = mkdtempSync(join(tmpdir(), "agency-package-"));
  try {
    for (const path of ["package.json", "README.md", ...files])
      cpSync(join(projectRoot, path), join(cwd, path), { recursive: true });
    const args = [vsce, "package", "--no-dependencies", ...links, "--out", vsixPath];
    run(process.execPath, args, { cwd });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
