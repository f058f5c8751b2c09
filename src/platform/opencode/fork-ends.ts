// A fork that is made in the middle of a turn has that turn's start, and never gets its end. The fork's own
// first prompt would then count as part of that turn, and undoing it would take back the original's work.
import type { Backend } from "./data/backend";
import type { Message } from "./data/message";
import type { Session } from "./data/session";

function withEnd(
  page: readonly Message[],
  forkedAt: number,
  isNewest: boolean,
): readonly Message[] {
  const count = page.findLastIndex(({ created }) => created < forkedAt) + 1;
  const [copied, next] = [page.slice(0, count), page[count]];
  const last = copied.findLast(({ kind }) => kind !== "notice" && kind !== "agent");
  if (!last || last.kind === "idle" || (next ? next.kind === "idle" : !isNewest)) return page;
  const id = `${last.id}/fork`;
  return page.toSpliced(count, 0, {
    kind: "idle",
    id,
    created: forkedAt - 1,
    outcome: "interrupted",
  });
}

/** Gives such a turn an end in the history of each fork that has been read. */
export function withForkEnds(backend: Backend): Backend {
  const forkedAt = new Map<string, number>();
  const note = (session: Session): Session => {
    if (session.forkOf) forkedAt.set(session.id, session.created);
    return session;
  };
  return {
    ...backend,
    session: (sessionId) => backend.session(sessionId).then(note),
    fork: (sessionId, before) => backend.fork(sessionId, before).then(note),
    async messages(sessionId, limit, cursor) {
      const page = await backend.messages(sessionId, limit, cursor);
      const at = forkedAt.get(sessionId);
      return at === undefined ? page : { ...page, items: withEnd(page.items, at, !cursor) };
    },
  };
}
