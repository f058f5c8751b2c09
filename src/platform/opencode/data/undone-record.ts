// How undone turns are noted in a session's metadata on V1, whose own revert always changes files.
import * as z from "zod/mini";

export const undoneKey = "agencyUndone";

const recordSchema = z.object({
  version: z.literal(1),
  /** A fork copies the metadata, and has other message ids. */
  for: z.string(),
  from: z.string(),
  last: z.string(),
});

export function undoneIn(session: {
  readonly id: string;
  readonly metadata?: Readonly<Record<string, unknown>>;
}): { from: string; last: string } | undefined {
  const record = recordSchema.safeParse(session.metadata?.[undoneKey]).data;
  return record?.for === session.id ? record : undefined;
}

/** A prompt that another client has sent since builds on those turns. Message ids sort by time. */
export function stillApplies(undone: { from: string; last: string }, lastId: string): boolean {
  return undone.from <= lastId && lastId <= undone.last;
}
