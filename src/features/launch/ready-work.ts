// Starts several Agency tasks or phases at once, each as a launch of its own.
import { relative } from "node:path";
import { joinPresent } from "../../base/format";
import { blocked } from "../../base/problem";
import type { AgencyCli } from "../../platform/agency/cli";
import { readReady } from "../../platform/agency/graph";
import { succeeded, type Result } from "../../sessions/result";
import type { WorkbaseModel } from "../workbase";
import type { LaunchProgress } from "./launcher";
import type { NewWork } from "./new-work";

export interface Batch {
  readonly model: WorkbaseModel;
  /** The folders of tasks and phases, relative to the workbase. */
  readonly targets: readonly string[];
  readonly agent?: string;
  /** The targets were listed as not yet started. One that has been started since is left alone. */
  readonly onlyUnstarted?: boolean;
}

/** The targets that nothing blocks, in Agency's order of urgency. Throws if there are none. */
export async function readyTargets(
  agency: AgencyCli,
  { workbase }: WorkbaseModel,
): Promise<string[]> {
  const ready = await readReady(agency, workbase);
  if (ready.length > 0) return ready.map(({ directory }) => relative(workbase.root, directory));
  throw blocked("No task is ready. The Workbase view shows what blocks each one.");
}

/**
 * Resolves to one result that names every target. `open` is called for each target that was already
 * running.
 */
export async function launchBatch(
  newWork: NewWork,
  { model, targets, agent, onlyUnstarted }: Batch,
  progress: LaunchProgress & { readonly open: (sessionId: string) => void },
): Promise<Result> {
  const directory = model.workbase.root;
  if (onlyUnstarted) await model.current();
  const { taken = [], wanted = [] } = Object.groupBy(new Set(targets), (target) =>
    onlyUnstarted && model.itemAt(target)?.status === "working" ? "taken" : "wanted",
  );
  const nameOf = (target: string): string => model.itemAt(target)?.key ?? target;
  const results = await Promise.all(
    wanted.map(async (target) => {
      const result = await newWork.launch({ directory, target, agent }, "argument", progress);
      if (result.sessionId && result.status === "done") progress.open(result.sessionId);
      return { ...result, name: nameOf(target) };
    }),
  );
  const namesWith = (status: Result["status"]): string =>
    results.flatMap((result) => (result.status === status ? result.name : [])).join(", ");
  const [started, queued, opened] = (["admitted", "queued", "done"] as const).map(namesWith);
  const failures = results.filter((result) => !succeeded(result));
  const onHold = results.filter(({ status, message }) => status === "queued" && message);
  const lines = [
    started && `Started ${started}.`,
    queued && `Queued until a slot is free: ${queued}.`,
    opened && `Already running, and opened: ${opened}.`,
    taken.length > 0 && `Started meanwhile, so nothing was sent: ${taken.map(nameOf).join(", ")}.`,
    ...[...onHold, ...failures].map(({ name, message }) => `${name}: ${message}`),
  ];
  return {
    status: failures[0]?.status ?? (queued ? "queued" : started ? "admitted" : "done"),
    message: joinPresent(lines, "\n"),
    remedy: failures[0]?.remedy,
  };
}
