import * as z from "zod/mini";
import { oneLine } from "../../../base/format";

export type RunOutcome = "succeeded" | "failed" | "interrupted";

/** A session's place among those that were given the same prompt, to be compared. */
const candidateSchema = z.object({
  /** The same for all the candidates of one comparison, as are `topic` and `count`. */
  comparison: z.string(),
  /** The start of the prompt. */
  topic: z.string(),
  count: z.number(),
  /** From 1 to `count`. */
  number: z.number(),
  /** The number, and the agent, model and effort that the session began with. */
  name: z.string(),
});
export type Candidate = z.infer<typeof candidateSchema>;

/** What this extension keeps in a session's own metadata, so that a second window knows it too. */
export const sessionMetadataSchema = z.looseObject({
  version: z.literal(1),
  /** The pinned agent. */
  agent: z.string(),
  /** The `AGENCY_*` variables of the launch. */
  identity: z.optional(z.record(z.string(), z.string())),
  /** The `forkOf` of the session that this metadata was written for. */
  forkOf: z.optional(z.string()),
  /** The workspace that last sent input, if its `agency.environment` adds anything. */
  addedBy: z.optional(z.string()),
  interview: z.optional(z.object({ file: z.string() })),
  /** The spec that the session plans an epic for. */
  plan: z.optional(z.object({ file: z.string() })),
  candidate: z.optional(candidateSchema),
  /** The name until there is a title. OpenCode would not title a session that had been given one. */
  topic: z.optional(z.string()),
  /** The id of the user's message that has already had its one automatic reminder. */
  nudged: z.optional(z.string()),
});
export type SessionMetadata = z.infer<typeof sessionMetadataSchema>;

export interface Session {
  readonly id: string;
  readonly parentId?: string;
  readonly forkOf?: string;
  readonly directory: string;
  readonly title?: string;
  readonly agent?: string;
  /** `provider/model`. */
  readonly model?: string;
  /** The model's effort, which OpenCode calls a variant. Absent for the model's default. */
  readonly variant?: string;
  readonly ourMetadata?: SessionMetadata;
  readonly cost: number;
  /** Set for a fork that V1 made. Its `cost` includes what its origin had spent. */
  readonly costIncludesOrigin?: boolean;
  readonly tokens: number;
  readonly created: number;
  readonly updated: number;
  /** When the latest run began. */
  readonly busyAt?: number;
  /** When the latest run with an outcome ended. A dismissed question ends a run without one. */
  readonly idleAt?: number;
  readonly outcome?: RunOutcome;
  /** The `idleAt` that the user last saw. */
  readonly viewedAt?: number;
  readonly archived: boolean;
  readonly archivedAt?: number;
  /** Set if the session runs where this window cannot see its requests. Says why it takes no input here. */
  readonly unreachable?: string;
  /** Set while a Stop keeps the session from using tools: the time at which that block expires. */
  readonly blockedUntil?: number;
  /** Output for the agent was taken out of the inbox for a compaction or a redo, and is not back yet. */
  readonly hasReportsAside?: boolean;
  /** The first message of the turns that are undone. The next prompt deletes them. */
  readonly undoneFrom?: string;
}

/**
 * The metadata of a root session that we launched, continued or forked. OpenCode copies metadata to
 * children and forks, so having our metadata does not by itself make a session ours.
 */
export function ownMetadata(session: Session): SessionMetadata | undefined {
  const { ourMetadata, parentId, forkOf } = session;
  return parentId === undefined && ourMetadata?.forkOf === forkOf ? ourMetadata : undefined;
}

/** Whether what happened at `time` is in the session only as a copy, since a fork begins with its origin's history. */
export function isFromOrigin({ forkOf, created }: Session, time: number): boolean {
  return forkOf !== undefined && time < created;
}

export function titleOf(session: Session): string {
  return (
    oneLine(session.title ?? "", 1000) ||
    oneLine(ownMetadata(session)?.topic ?? "") ||
    "New session"
  );
}
