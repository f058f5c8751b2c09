import type { SessionServices } from "../sessions/services";
import type { SessionSummary } from "../sessions/session-summary";
import type { Panels } from "./panels/panels";

/** The session that the user is in, else the newest whose work is not closed. Never another project's. */
export function currentSession(
  { store, summaries }: Pick<SessionServices, "store" | "summaries">,
  panels: Panels,
): SessionSummary | undefined {
  const focused = panels.focused?.sessionId;
  if (focused !== undefined && store.isOtherProject(focused)) return undefined;
  const newest = (): SessionSummary | undefined =>
    summaries
      .list()
      .sort((a, b) => b.active - a.active)
      .find(({ workClosed }) => !workClosed);
  return (focused === undefined ? undefined : summaries.get(focused)) ?? newest();
}
