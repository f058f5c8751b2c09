// Agency decides which actions an item has, why an action is blocked, and which command runs it.
import * as z from "zod/mini";
import { joinPresent } from "../../base/format";
import { Problem } from "../../base/problem";
import type { AgencyCli } from "./cli";
import type { Workbase } from "./workbase";

export type ActionId =
  | "work"
  | "complete"
  | "drop"
  | "reopen"
  | "push"
  | "pr"
  | "sync"
  | "archive"
  | "task-create-in-epic"
  | "task-create"
  | "sync-all"
  | "epic-create"
  | "multi-phase-create"
  | "split"
  | "rename"
  | "move-to-epic"
  | "remove-from-epic"
  | "dependency-add"
  | "dependency-remove"
  | "worktree-remove";

const argv = z.nullish(z.array(z.string()));
const actionsSchema = z.array(
  z.object({
    id: z.string(),
    blockedReason: z.nullable(z.string()),
    command: argv,
    commandTemplate: argv,
  }),
);
export type Action = z.infer<typeof actionsSchema>[number];

const discoverySchema = z.object({
  workbase: z.object({ repositories: z.array(z.string()), actions: actionsSchema }),
  targets: z.array(
    z.object({ id: z.string(), actions: actionsSchema, blockedActions: actionsSchema }),
  ),
});

export interface AvailableActions {
  readonly repositories: readonly string[];
  /** By item id. The actions of the workbase itself are under `undefined`. */
  readonly actions: ReadonlyMap<string | undefined, readonly Action[]>;
}

export async function readActions(cli: AgencyCli, { root }: Workbase): Promise<AvailableActions> {
  const { workbase, targets } = await cli.json("list its actions", root, ["act"], discoverySchema);
  const actions = new Map<string | undefined, Action[]>(
    targets.map((target) => [target.id, [...target.actions, ...target.blockedActions]]),
  );
  return { repositories: workbase.repositories, actions: actions.set(undefined, workbase.actions) };
}

/** The action's arguments, with its `<input>` placeholders filled in. */
export function argumentsOf(action: Action, inputs: Readonly<Record<string, string>>): string[] {
  const args: string[] = [];
  for (const word of (action.commandTemplate ?? action.command ?? []).slice(1)) {
    const name = /^<(\w+)>$/.exec(word)?.[1];
    const value = name === undefined ? word : inputs[name];
    if (!value?.trim()) throw new Problem(`Agency needs a ${name} for that. Give one.`);
    // In the form `--option=value`, a value that starts with a dash is not mistaken for an option.
    if (name && args.at(-1)?.startsWith("--")) args.push(`${args.pop()}=${value}`);
    else if (!name || !value.startsWith("-")) args.push(value);
    else throw new Problem(`The ${name} cannot start with a dash. Choose another.`);
  }
  return args;
}

const notices = z.optional(
  z.array(
    z.object({
      kind: z.optional(z.string()),
      target: z.string(),
      message: z.string(),
      action: z.optional(z.string()),
    }),
  ),
);

/** The parts of an action's result that are shown to the user. */
export const outcomeSchema = z.catch(
  z.object({
    url: z.optional(z.string()),
    remote: z.optional(z.string()),
    documentPath: z.optional(z.string()),
    changes: notices,
    warnings: notices,
    unresolved: notices,
  }),
  {},
);
export type ActionOutcome = z.infer<typeof outcomeSchema>;

/** What a sync could not do comes first, since a notification shows only its beginning. */
export function describeSync(
  name: string,
  { changes = [], unresolved = [], warnings = [] }: ActionOutcome,
): { message: string; isWhole: boolean } {
  // Agency words what it has done as orders, such as "Materialize missing checkouts".
  const made = changes.map((change) => ({ ...change, message: `Done: ${change.message}` }));
  // Agency also warns of uncommitted files, which do not keep it from syncing.
  const { dirty = [], failed = [] } = Object.groupBy(warnings, ({ kind }) =>
    kind?.startsWith("dirty-") ? "dirty" : "failed",
  );
  const lines = [...failed, ...unresolved, ...made, ...dirty].map(({ target, message, action }) =>
    joinPresent(
      [`${target.replace(/^[^:]*:/, "")}: ${message.replace(/\s+/g, " ").trim()}`, action],
      ". ",
    ),
  );
  const isWhole = failed.length + unresolved.length === 0;
  const lead = !isWhole
    ? "is not fully synced:"
    : lines.length > 0
      ? "is synced:"
      : "is up to date.";
  return { message: [`${name} ${lead}`, ...lines].join("\n"), isWhole };
}
