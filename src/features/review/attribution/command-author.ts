// Decides who made a change that no editing tool accounts for, from the commands that were running
// at the time. docs/review.md has the rules as a table, under "Whose change is it".
import { canWrite, namesPath, type Call } from "./steps";

export type Author = "session" | "others" | "unclear";

/** One change to a file, some time after `since` and up to `until`. */
export interface TimedChange {
  readonly path: string;
  readonly root: string;
  readonly since: number;
  readonly until: number;
  /** When the file was last written, if that is known. */
  readonly at?: number;
  readonly byUser: boolean;
  /** The file was observed just before the last write, so the change is that write alone. */
  readonly singleWrite: boolean;
  readonly deleted: boolean;
}

/** The tool calls and commands that could have made a change. */
export interface CandidateCalls {
  readonly own: readonly Call[];
  /**
   * Calls of the session's parallel sub-agents. Their changes are attributed in their own steps.
   */
  readonly siblings: readonly Call[];
  /** Calls of other sessions, and the user's commands in the editor's terminal. */
  readonly unrelated: readonly Call[];
}

/**
 * In milliseconds. While a command runs for longer than this, or in the background, someone else
 * may well change a file, so the command is not assumed to have written files that it does not
 * name.
 */
export const longestTrustedCommand = 120_000;

/** A file's timestamp can lag behind the clock by one kernel tick. In milliseconds. */
export const clockLag = 10;

/** The most that this timestamp can lag. Some file systems keep whole seconds only. */
export function lagOf(timestamp: number): number {
  return timestamp % 1000 === 0 ? 2000 : clockLag;
}

function ranAt({ from, until }: Call, at: number): boolean {
  return from - lagOf(at) <= at && at <= until + 50;
}

export function authorOf(change: TimedChange, candidates: CandidateCalls): Author {
  const { path, root, since, until, at, byUser, singleWrite, deleted } = change;
  if (byUser && singleWrite) return "others";
  const couldWrite = (calls: readonly Call[]): Call[] =>
    calls.filter(
      (call) =>
        call.from - clockLag <= (at ?? until) && call.until >= since && canWrite(call, path, root),
    );
  const anyNamesPath = (calls: readonly Call[]): boolean =>
    calls.some((call) => namesPath(call, path));
  // A deleted file has no timestamp, so `at` is only when the deletion was noticed.
  const wroteLast = (call: Call): boolean => at === undefined || deleted || ranAt(call, at);
  const ownCandidates = couldWrite(candidates.own);
  const own = ownCandidates.filter((call) => !byUser && wroteLast(call));
  // Someone else wrote last, perhaps on top of what the session's command wrote.
  if (own.length === 0) return anyNamesPath(ownCandidates) ? "unclear" : "others";

  const unrelated = couldWrite(candidates.unrelated);
  if (anyNamesPath(own)) return anyNamesPath(unrelated) ? "unclear" : "session";
  if (anyNamesPath([...unrelated, ...couldWrite(candidates.siblings)].filter(wroteLast)))
    return "others";
  if (anyNamesPath(unrelated) || unrelated.some(wroteLast)) return "unclear";
  const brief = own.some(
    (call) => !call.background && call.until - call.from <= longestTrustedCommand,
  );
  return brief && (at !== undefined || deleted) ? "session" : "unclear";
}
