import * as z from "zod/mini";
import { revisionSchema, type Revision } from "../model/interview";
import { StoredTable, type Storage } from "../model/storage";
import { keyOf } from "./sections";

const logSchema = z.object({
  rounds: z.array(
    z.object({ round: z.number(), revisions: z.array(revisionSchema), undone: z.boolean() }),
  ),
  proposals: z.array(revisionSchema),
});
export type Log = z.infer<typeof logSchema>;

const rememberedInterviews = 50;

/** What each round changed, and what it only proposed, by session. It is this window's alone. */
export class RoundLog {
  private readonly table: StoredTable<Log>;

  constructor(storage: Storage) {
    this.table = new StoredTable(storage, "agency.rounds", logSchema, rememberedInterviews);
  }

  get(sessionId: string): Log {
    return this.table.get(sessionId) ?? { rounds: [], proposals: [] };
  }

  /** A newer change to a section replaces an older proposal for it. */
  add(sessionId: string, round: number, applied: Revision[], proposed: Revision[]): void {
    const { rounds, proposals } = this.get(sessionId);
    const touched = new Set([...applied, ...proposed].map(({ heading }) => keyOf(heading)));
    this.table.set(sessionId, {
      rounds: rounds.some((each) => each.round === round)
        ? rounds
        : [...rounds, { round, revisions: applied, undone: false }],
      proposals: [...proposals.filter(({ heading }) => !touched.has(keyOf(heading))), ...proposed],
    });
  }

  setUndone(sessionId: string, round: number, undone: boolean): void {
    const log = this.get(sessionId);
    this.table.set(sessionId, {
      ...log,
      rounds: log.rounds.map((each) => (each.round === round ? { ...each, undone } : each)),
    });
  }

  dropProposal(sessionId: string, heading: string): void {
    const log = this.get(sessionId);
    this.table.set(sessionId, {
      ...log,
      proposals: log.proposals.filter((each) => each.heading !== heading),
    });
  }
}
