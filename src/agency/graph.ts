import * as z from "zod/mini";
import type { AgencyCli } from "./cli";
import { placeAt, type Place, type Workbase } from "./workbase";

export interface WorkItem extends Place {
  readonly description?: string;
  readonly status: string;
  /** A phase, or a task without phases: it has a checkout and a status of its own. */
  readonly unit: boolean;
  /** Done or dropped. */
  readonly finished: boolean;
  /** Why it cannot be started, in Agency's judgement. Empty if it can. */
  readonly blockers: readonly { readonly key: string; readonly reason: string }[];
}

const graphSchema = z.object({
  nodes: z.array(
    z.object({
      id: z.string(),
      kind: z.string(),
      key: z.string(),
      status: z.nullable(z.string()),
      readiness: z.nullable(
        z.object({
          ready: z.boolean(),
          terminal: z.boolean(),
          blockers: z.array(z.object({ id: z.string(), reason: z.string() })),
        }),
      ),
      data: z.object({ description: z.nullish(z.string()) }),
    }),
  ),
});

/** Every epic, task and phase, with each task's phases after it. */
export async function readWorkItems(cli: AgencyCli, workbase: Workbase): Promise<WorkItem[]> {
  const { nodes } = await cli.json("read the workbase", workbase.root, ["graph"], graphSchema);
  const ids = new Set(nodes.map(({ id }) => id));
  return nodes
    .flatMap(({ kind, key, status, readiness, data }): WorkItem[] => {
      if ((kind !== "epic" && kind !== "task" && kind !== "phase") || !readiness) return [];
      const startable = readiness.ready || status === "working";
      return [
        {
          ...placeAt(workbase, kind, key),
          description: data.description ?? undefined,
          status: status ?? "",
          unit: ids.has(`execution-unit:${kind}/${key}`),
          finished: readiness.terminal,
          blockers: (startable ? [] : readiness.blockers).map(({ id, reason }) => ({
            key: id.replace(/^[^:]*:/, ""),
            reason,
          })),
        },
      ];
    })
    .sort((a, b) => a.directory.localeCompare(b.directory));
}
