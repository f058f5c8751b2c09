// npm test [-- STAGE... [-- ARGUMENTS FOR THE STAGE'S RUNNER]]
import { main, run, withNode } from "./tools/command.mjs";
import { binOf, installDependencies } from "./tools/dependencies.mjs";
import { installTools, tools } from "./tools/index.mjs";

const node = (...args) => run(tools.node, args, { env: withNode(tools.node) });

const stages = {
  format(args) {
    node(binOf("prettier"), "--check", ".", ...args);
  },
  lint(args) {
    node(binOf("eslint"), ".", ...args);
    node(binOf("knip"));
  },
  types(args) {
    node(binOf("typescript", "tsc"), ...args);
  },
  unit(args) {
    node(binOf("vitest"), "run", "--project=unit", ...args);
  },
  integration(args) {
    installTools("everyOpenCode", "agency");
    node(binOf("vitest"), "run", "--project=integration", ...args);
  },
  host() {
    installTools("opencode", "agency", "codeServer", "chromium");
    node("scripts/host/code-server.mjs");
  },
  editor(args) {
    installTools("everyOpenCode", "agency", "codeServer", "chromium");
    node("scripts/package.mjs");
    node(binOf("@playwright/test", "playwright"), "test", "--project=editor", ...args);
  },
  release(args) {
    installTools("opencode", "agency", "codeServer", "outerEditors", "chromium");
    node("scripts/package.mjs");
    node(binOf("@playwright/test", "playwright"), "test", "--project=release", ...args);
  },
  desktop(args) {
    installTools("opencode", "agency");
    node("scripts/host/desktop.mjs", ...args);
  },
};

function parse(argv) {
  const split = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const chosen = argv.slice(0, split);
  const all = Object.keys(stages);
  const unknown = chosen.find((name) => !all.includes(name));
  if (unknown) {
    throw new Error(
      `There is no stage "${unknown}". The stages are ${all.join(", ")}.\n` +
        "Arguments for a runner follow a second --, as in: npm test -- unit -- -t cards",
    );
  }
  // These two download more editors, and the second needs a display.
  const onlyWhenNamed = ["release", "desktop"];
  const names = all.filter((name) =>
    chosen.length ? chosen.includes(name) : !onlyWhenNamed.includes(name),
  );
  return { names, args: argv.slice(split + 1) };
}

await main(() => {
  const { names, args } = parse(process.argv.slice(2));
  installDependencies();
  installTools("node");
  for (const name of names) {
    console.log(`\n== ${name}`);
    const started = Date.now();
    try {
      stages[name](args);
    } catch (error) {
      throw new Error(`${error.message}\nRepeat this stage with: npm test -- ${name}`, {
        cause: error,
      });
    }
    console.log(`== ${name} passed in ${Math.round((Date.now() - started) / 1000)} s`);
  }
});
