import { join } from "node:path";
import * as z from "zod/mini";
import type { AgencyCli } from "./cli";
import { explainSchemaFaults } from "./schema-faults";
import { placeAt, type ItemLocation, type Workbase } from "./workbase";

export interface WorkItem extends ItemLocation {
  /** For example `task:fix-copy`. The key alone is not unique: an epic and a task can share a key. */
  readonly id: string;
  readonly parentId?: string;
  readonly description?: string;
  readonly ticketUrl?: string;
  readonly status: string;
  /**
   * True for an execution unit: a phase, or a task without phases. A unit has its own checkout and
   * status.
   */
  readonly unit: boolean;
  readonly ready: boolean;
  /** Done or dropped. */
  readonly finished: boolean;
  /** Agency's reasons why the item cannot be started. Empty if it can. */
  readonly blockers: readonly { readonly key: string; readonly reason: string }[];
  /**
   * The ids of the items that it depends on directly, done or not. A task depends on tasks of its epic,
   * and a phase on phases of its task.
   */
  readonly dependsOn: readonly string[];
  /** Counts the execution units in the item. */
  readonly progress: { readonly done: number; readonly total: number };
  /** The item's writable worktree, which exists once Agency has prepared the work. */
  readonly checkout?: {
    readonly folder: string;
    readonly repo: string;
    readonly branch: string;
    readonly base: string;
  };
  /** The item also names repositories that are checked out only to be read. */
  readonly hasReferences?: true;
  readonly pullRequest?: { readonly url: string; readonly state?: string };
}

/** Something that is wrong in a document. The path is relative to the workbase. */
export interface Issue {
  readonly path: string;
  readonly message: string;
}

const issuesSchema = z.object({
  issues: z.array(z.object({ path: z.string(), message: z.string() })),
});
const explain = ({ path, message }: Issue): Issue => ({
  path,
  message: explainSchemaFaults(message),
});
const members = z.optional(
  z.array(z.object({ id: z.string(), dependsOn: z.optional(z.array(z.string())) })),
);
const text = z.nullish(z.string());

const graphSchema = z.lazy(() =>
  z.object({
    nodes: z.array(
      z.object({
        id: z.string(),
        kind: z.string(),
        key: z.string(),
        status: z.nullable(z.string()),
        aggregate: z.nullable(z.object({ done: z.number(), total: z.number() })),
        readiness: z.nullable(
          z.object({
            ready: z.boolean(),
            terminal: z.boolean(),
            blockers: z.array(z.object({ kind: z.string(), id: z.string(), reason: z.string() })),
          }),
        ),
        data: z.object({
          description: text,
          ticketUrl: text,
          repo: text,
          repos: z.nullish(z.array(z.unknown())),
          branch: text,
          base: text,
          pr: z.nullish(z.union([z.string(), z.object({ url: z.string(), state: z.string() })])),
          tasks: members,
          phases: members,
        }),
      }),
    ),
    validation: issuesSchema,
  }),
);

/**
 * Every epic, task and phase. Each item is followed by its members, in the order that its document
 * gives.
 */
export async function readGraph(
  cli: AgencyCli,
  workbase: Workbase,
): Promise<{ items: WorkItem[]; issues: Issue[] }> {
  const graph = await cli.json("read the workbase", workbase.root, ["graph"], graphSchema);
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const items = new Map<string, WorkItem>();

  function add(id: string, parentId?: string, dependsOn: string[] = []): void {
    const node = nodes.get(id);
    if (!node?.readiness || items.has(id)) return;
    const { kind, key, status, readiness, aggregate, data } = node;
    if (kind !== "epic" && kind !== "task" && kind !== "phase") return;
    const place = placeAt(workbase, kind, key);
    const { repo, branch, base, pr } = data;
    const unit = nodes.has(`execution-unit:${kind}/${key}`);
    // Agency lists the status `working` as a blocker, and gives an epic the blockers of all its
    // tasks.
    const blockers = readiness.blockers.filter(
      (blocker) =>
        !readiness.ready && (status !== "working" || (unit && blocker.kind !== "status")),
    );
    items.set(id, {
      ...place,
      id,
      parentId,
      description: data.description ?? undefined,
      ticketUrl: data.ticketUrl ?? undefined,
      status: status ?? "",
      unit,
      ready: readiness.ready,
      finished: readiness.terminal,
      blockers: blockers.map((blocker) => ({
        key: blocker.id.replace(/^[^:]*:/, ""),
        reason: blocker.reason,
      })),
      dependsOn,
      progress: aggregate ?? { done: 0, total: 0 },
      checkout:
        repo && branch && base
          ? { folder: join(place.directory, "code", repo), repo, branch, base }
          : undefined,
      ...(!!data.repos?.length && { hasReferences: true }),
      pullRequest: typeof pr === "string" ? { url: pr } : (pr ?? undefined),
    });
    const idOf = (name: string): string => (data.tasks ? `task:${name}` : `phase:${key}/${name}`);
    for (const member of data.tasks ?? data.phases ?? []) {
      add(idOf(member.id), id, member.dependsOn?.map(idOf));
    }
  }

  for (const kind of ["epic", "task", "phase"]) {
    for (const node of graph.nodes) if (node.kind === kind) add(node.id);
  }
  return { items: [...items.values()], issues: graph.validation.issues.map(explain) };
}

/** For a workbase that is too broken to have a graph. */
export async function readIssues(cli: AgencyCli, { root }: Workbase): Promise<Issue[]> {
  const fields = await cli.failure(root, ["validate"]);
  return issuesSchema.safeParse(fields).data?.issues.map(explain) ?? [];
}

const nextSchema = z.object({
  ready: z.array(z.object({ taskId: z.string(), phaseId: z.optional(z.string()) })),
});

/** The execution units that can be started, most urgent first. */
export async function readReady(cli: AgencyCli, workbase: Workbase): Promise<ItemLocation[]> {
  const { ready } = await cli.json("list ready work", workbase.root, ["next"], nextSchema);
  return ready.map(({ taskId, phaseId }) =>
    phaseId
      ? placeAt(workbase, "phase", `${taskId}/${phaseId}`)
      : placeAt(workbase, "task", taskId),
  );
}
