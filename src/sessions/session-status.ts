// How every view words the state of a session.
import { joinPresent, plural } from "../base/format";
import { formatProgress, isLive } from "./cards/card";
import type { SessionSummary } from "./session-summary";

type Known = Parameters<typeof formatProgress>[0] &
  Pick<SessionSummary, "openQuestions" | "queuePosition" | "unsent">;

export interface SessionStatus extends ReturnType<typeof formatProgress> {
  /** What the user reads. `state` gives the icon. */
  readonly word: string;
}

/** The run's progress, unless the extension knows of something that matters more. */
export function formatStatus(session: Known, now: number, connected: boolean): SessionStatus {
  const { openQuestions, queuePosition, unsent } = session;
  if (openQuestions)
    return { state: "waiting", word: "waiting", detail: formatOpenQuestions(openQuestions) };
  const progress = formatProgress(session, now, connected);
  if (unsent) {
    const detail = joinPresent([unsent, progress.detail]);
    return { ...progress, state: "failed", word: "message not sent", detail };
  }
  if (queuePosition !== undefined && !isLive(session.state)) return { ...progress, word: "queued" };
  return { ...progress, word: progress.state === "idle" ? "not started" : progress.state };
}

export function formatOpenQuestions(count: number): string {
  return `${plural(count, "question")} for you`;
}
