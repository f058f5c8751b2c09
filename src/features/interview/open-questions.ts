import type { SessionServices } from "../../sessions/services";
import type { Files } from "./interview-data";
import type { Interviews } from "./interviews";
import { SpecFile } from "./spec-file";

type Options = Pick<SessionServices, "store" | "summaries" | "connection" | "onError"> & {
  readonly interviews: Interviews;
  readonly files: Files;
};

/** A round's questions block nothing, so OpenCode counts its session as done. This tells every view that they wait. */
export function countOpenQuestions(options: Options): void {
  const { store, summaries, connection, interviews, files } = options;
  /**
   * For an interview from before a reload, the count in its file, which holds until the next run. To
   * follow every old interview instead could send a repair to one that the user has given up, so only
   * one whose last run the user has not seen is followed.
   */
  const inFiles = new Map<string, { readonly busyAt?: number; count: number }>();

  async function countInFile(sessionId: string, path: string): Promise<number> {
    // A file that cannot be read is reported when its interview is opened.
    const read = await new SpecFile(files, path, sessionId).read().catch(() => undefined);
    const isOpen = read?.state.status === "open" && read.state.sent <= read.state.round;
    return isOpen ? read.state.questions.length : 0;
  }

  async function look(sessionId: string): Promise<void> {
    const [path, record] = [interviews.fileOf(sessionId), store.get(sessionId)];
    const known = inFiles.get(sessionId);
    if (!path || !record || (known && known.busyAt === record.session.busyAt)) return;
    const entry = { busyAt: record.session.busyAt, count: 0 };
    inFiles.set(sessionId, entry);
    const isAsLeft = !known && !record.running && !summaries.get(sessionId)?.unread;
    if (isAsLeft) entry.count = await countInFile(sessionId, path);
    // `Interviews` follows a session once it is tracked.
    else if (!record.outlineComplete) await connection.track(sessionId);
    store.touch(sessionId);
  }

  function countOf(sessionId: string): number {
    const view = interviews.view(sessionId);
    if (!view) return inFiles.get(sessionId)?.count ?? 0;
    return view.phase === "open" ? view.questions.length : 0;
  }

  summaries.addFacts(({ id, round, state }) => {
    // Questions must not hide that a later run has failed.
    const openQuestions = round !== undefined && state === "done" && countOf(id);
    return openQuestions ? { openQuestions } : undefined;
  });
  interviews.onChange((sessionId) => {
    if ((summaries.get(sessionId)?.openQuestions ?? 0) !== countOf(sessionId))
      store.touch(sessionId);
  });
  store.watchSessions(({ rootId }) => void look(rootId).catch(options.onError));
}
