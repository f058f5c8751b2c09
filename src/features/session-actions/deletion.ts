// What goes with a session, so that the dialog can name all of it.
import { joinPresent, oneLine, plural } from "../../base/format";
import { nameSome } from "../../base/list-names";
import type { OpenCodeConnection } from "../../platform/opencode/data/backend";
import { unlessMissing } from "../../platform/opencode/data/service-error";
import type { Session } from "../../platform/opencode/data/session";
import { distinctTitleOf } from "../../sessions/candidates";
import type { TaskCard } from "../../sessions/cards/card";
import type { Store } from "../../sessions/store/store";
import type { SessionSummaries } from "../../sessions/summaries";

const quoted = (session: Session): string => `“${oneLine(distinctTitleOf(session), 60)}”`;

function showsAny(cards: readonly TaskCard[], ids: readonly string[]): boolean {
  return cards.some((card) => ids.includes(card.sessionId ?? "") || showsAny(card.cards, ids));
}

/**
 * The question and the detail of the dialog that deletes a session, and the sessions that go. A fork
 * has no sub-agents of its own from before the fork: its cards show those of the original.
 */
export async function planDeletion(
  {
    store,
    summaries,
    connection,
  }: { store: Store; summaries: SessionSummaries; connection: OpenCodeConnection },
  session: Session,
): Promise<{ question: string; detail: string; sessionIds: string[] }> {
  const sessionIds = store.family(session.id).map((member) => member.session.id);
  const root = store.get(store.rootId(session.id))?.session ?? session;
  const hasCards = session !== root || sessionIds.length > 1;
  const candidates = store
    .roots()
    .map((record) => record.session)
    .filter(
      ({ id, forkOf, directory }) => forkOf && id !== root.id && directory === root.directory,
    );
  if (hasCards) await Promise.all(candidates.map(({ id }) => unlessMissing(connection.track(id))));
  const forks = candidates.filter(({ id }) => showsAny(summaries.get(id)?.cards ?? [], sessionIds));
  const forkNames = `${forks.length > 1 ? "forks" : "fork"} ${nameSome(forks.map(quoted))}`;

  const isAtWork = store.family(session.id).some(({ running }) => running);
  const below = sessionIds.length - 1;
  const extent = joinPresent(
    ["Its transcript", below > 0 && plural(below, "sub-agent session")],
    " and ",
  );
  const shared = session.parentId
    ? `It is a sub-agent of ${quoted(root)}, shared with the ${forkNames}. It is deleted from each of them.`
    : `Its sub-agents are shared with the ${forkNames}, where their cards will no longer open.`;
  return {
    question: `Delete ${quoted(session)}?`,
    detail: joinPresent(
      [
        `${extent} will be deleted for good. Files that it changed stay as they are.`,
        isAtWork &&
          "It is still at work, and is stopped first. Messages in its queue are not sent.",
        forks.length > 0 && shared,
      ],
      "\n\n",
    ),
    sessionIds,
  };
}
