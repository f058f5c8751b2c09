import type { SessionServices } from "../../sessions/services";
import type { Files } from "./interview-data";
import type { Interviews } from "./interviews";
import { neverCompleted } from "./snapshot";
import { SpecFile } from "./spec-file";

type Options = Pick<SessionServices, "store" | "summaries" | "connection" | "onError"> & {
  readonly interviews: Interviews;
  readonly files: Files;
};

/** How many questions the latest round has left for the user, or else why it gave no usable reply. */
type RoundEnd = number | string;

/** OpenCode counts a session as done after any reply. This tells every view that its round asks, or has failed. */
export function addRoundFacts(options: Options): void {
  const { store, summaries, connection, interviews, files } = options;
  /**
   * For an interview from before a reload, what its file says, which holds until the next run. To
   * follow every old interview instead could send a repair to one that the user has given up, so only
   * one whose last run the user has not seen is followed.
   */
  const inFiles = new Map<string, { readonly busyAt?: number; end: RoundEnd }>();
  const told = new Map<string, RoundEnd>();

  async function endInFile(sessionId: string, path: string): Promise<RoundEnd> {
    // A file that cannot be read is reported when its interview is opened.
    const read = await new SpecFile(files, path, sessionId).read().catch(() => undefined);
    if (!read) return 0;
    const { sent, round, status, questions } = read.state;
    return sent > round ? neverCompleted : status === "open" ? questions.length : 0;
  }

  async function look(sessionId: string): Promise<void> {
    const [path, record] = [interviews.fileOf(sessionId), store.get(sessionId)];
    const known = inFiles.get(sessionId);
    if (!path || !record || (known && known.busyAt === record.session.busyAt)) return;
    const entry = { busyAt: record.session.busyAt, end: 0 as RoundEnd };
    inFiles.set(sessionId, entry);
    const isAsLeft = !known && !record.running && !summaries.get(sessionId)?.unread;
    if (isAsLeft) entry.end = await endInFile(sessionId, path);
    // `Interviews` follows a session once it is tracked.
    else if (!record.outlineComplete) await connection.track(sessionId);
    store.touch(sessionId);
  }

  function endOf(sessionId: string): RoundEnd {
    const view = interviews.view(sessionId);
    if (!view) return inFiles.get(sessionId)?.end ?? 0;
    if (view.phase === "stalled") return view.problem ?? neverCompleted;
    return view.phase === "open" ? view.questions.length : 0;
  }

  summaries.addFacts(({ id, round, state, unread, costLimit, limitRaised }) => {
    if (round === undefined) return undefined;
    // Questions must not hide a later run's failure that the user has not seen, or its stop at a limit.
    const isSettled =
      state === "stopped" ? !costLimit?.reached && !limitRaised : state === "failed" && !unread;
    const end = (state === "done" || isSettled) && endOf(id);
    if (!end) return undefined;
    if (typeof end === "number") return { openQuestions: end };
    return isSettled ? undefined : { state: "failed", reason: end };
  });
  interviews.onChange((sessionId) => {
    if (told.get(sessionId) === endOf(sessionId)) return;
    told.set(sessionId, endOf(sessionId));
    store.touch(sessionId);
  });
  store.watchSessions(({ rootId }) => void look(rootId).catch(options.onError));
}
