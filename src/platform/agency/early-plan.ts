import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import type { GitIn } from "../git/git";
import type { AgencyCli } from "./cli";
import { readGraph, type WorkItem } from "./graph";
import { printPlan, type Plan } from "./plan";
import type { Workbase } from "./workbase";

const integrationSchema = z.object({
  files: z.array(z.object({ path: z.string(), state: z.string() })),
});

/**
 * A unit's plan, made while the user still types. Agency has no dry run for this, so it is made only
 * if Agency has nothing to create, fetch or repair.
 */
export class EarlyPlan {
  /** Resolves once there is a plan, or it is known that there will be none. */
  readonly settled: Promise<unknown>;

  private readonly made: Promise<(() => Promise<Plan | undefined>) | undefined>;
  private stage: "checking" | "planning" | "dropped" = "checking";

  constructor(
    private readonly cli: AgencyCli,
    private readonly git: GitIn,
    private readonly workbase: Workbase,
    readonly item: WorkItem,
  ) {
    // The launch makes its own plan instead, and reports what is wrong.
    this.settled = this.made = this.make().catch(() => undefined);
  }

  drop(): void {
    this.stage = "dropped";
  }

  /** Gives the plan once, and only if all that it was made from is as it was. */
  async take(): Promise<Plan | undefined> {
    // While the checks still run, a new plan is ready sooner.
    const isWorthWaiting = this.stage === "planning";
    this.drop();
    return isWorthWaiting ? (await this.made)?.() : undefined;
  }

  private async make() {
    const { cli, workbase, item } = this;
    const { root } = workbase;
    if (!item.checkout || !existsSync(item.checkout.folder)) return undefined;
    const documents = await readDocuments(root);
    const [{ items }, { files }] = await Promise.all([
      readGraph(cli, workbase),
      cli.json("check its integration", root, ["integration", "status"], integrationSchema),
    ]);
    const { checkout, hasReferences } = items.find(({ id }) => id === item.id) ?? {};
    // Planning writes the files that Agency manages, if they are missing or out of date.
    const needsSync = files.some(({ state }) => state !== "managed" && state !== "customized");
    const readManaged = () => readAll(files.map(({ path }) => path));
    const managed = await readManaged();
    if (!checkout || hasReferences || needsSync || this.stage === "dropped") return undefined;
    this.stage = "planning";
    const isUnchanged = async (): Promise<boolean> => {
      const [head, ...now] = await Promise.all([
        this.git(checkout.folder).tryRun("symbolic-ref", "HEAD"),
        readDocuments(root),
        readManaged(),
      ]);
      return head === `refs/heads/${checkout.branch}` && now[0] === documents && now[1] === managed;
    };
    const plan = await cli.runExclusive(root, async () =>
      (await isUnchanged()) ? (await printPlan(cli, workbase, item)).plan : undefined,
    );
    return async () => {
      await cli.settled(root);
      return (await isUnchanged()) ? plan : undefined;
    };
  }
}

/** Any document can block a unit, if only by being invalid. */
async function readDocuments(root: string): Promise<string> {
  const within = async (folder: string): Promise<string[]> =>
    (await readdir(folder).catch(() => [])).sort().map((name) => join(folder, name));
  const [epics, tasks] = await Promise.all([
    within(join(root, "epics")),
    within(join(root, "tasks")),
  ]);
  const phases = await Promise.all(tasks.map((task) => within(join(task, "phases"))));
  return readAll([
    join(root, "agency.json"),
    ...epics.map((epic) => join(epic, "EPIC.md")),
    ...tasks.map((task) => join(task, "TASK.md")),
    ...phases.flat().map((phase) => join(phase, "PHASE.md")),
  ]);
}

async function readAll(paths: readonly string[]): Promise<string> {
  const texts: unknown[] = [];
  // One at a time, since a large workbase has more documents than a process may open.
  for (const path of paths) texts.push(path, await readFile(path, "utf8").catch(() => null));
  return JSON.stringify(texts);
}
