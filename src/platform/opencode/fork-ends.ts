// A fork that is made in the middle of a turn has that turn's start, and never gets its end. The fork's own
// first prompt would then count as part of that turn, and undoing it would take back the original's work.
import type { Backend } from "./data/backend";
import type { Message } from "./data/message";
import { isEndAfter } from "./data/run-end";
import { unlessMissing } from "./data/service-error";
import type { Session } from "./data/session";

/** `nextAt`: when the message after this page was made. */
function withEnd(page: readonly Message[], forkedAt: number, nextAt: number): readonly Message[] {
  const count = page.findLastIndex(({ created }) => created < forkedAt) + 1;
  const last = page.slice(0, count).findLast(({ kind }) => kind !== "notice" && kind !== "agent");
  const next = page[count];
  if (!last || last.kind === "idle" || (next ? isEndAfter(last.id, next) : nextAt < forkedAt))
    return page;
  const ended = (last.kind === "assistant" && last.completed) || last.created;
  const created = Math.min(ended, forkedAt - 1);
  return page.toSpliced(count, 0, {
    kind: "idle",
    id: `${last.id}/fork`,
    created,
    outcome: "interrupted",
  });
}

/** Gives such a turn an end in the history of each fork that has been read. */
export function withForkEnds(backend: Backend): Backend {
  /** When each fork was made, and the forks that it descends from, as far as those still exist. */
  const forkTimes = new Map<string, readonly number[]>();
  /** By a page's cursor, when the first message of the newer page was made. */
  const nextTimes = new Map<string, number>();

  async function note(session: Session): Promise<Session> {
    const { id, forkOf, created } = session;
    if (!forkOf || forkTimes.has(id)) return session;
    await unlessMissing(backend.session(forkOf).then(note));
    forkTimes.set(id, [...(forkTimes.get(forkOf) ?? []), created]);
    return session;
  }

  return {
    ...backend,
    session: (sessionId) => backend.session(sessionId).then(note),
    async messages(sessionId, limit, cursor) {
      const page = await backend.messages(sessionId, limit, cursor);
      const times = forkTimes.get(sessionId);
      if (!times) return page;
      if (page.next) nextTimes.set(page.next, page.items[0]?.created ?? 0);
      const nextAt = cursor ? (nextTimes.get(cursor) ?? 0) : Infinity;
      return {
        ...page,
        items: times.reduce((items, at) => withEnd(items, at, nextAt), page.items),
      };
    },
  };
}
