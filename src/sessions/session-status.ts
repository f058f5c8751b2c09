// How every view words the state of a session.
import { plural } from "../base/format";
import { formatProgress } from "./cards/card";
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
  if (unsent) return { ...progress, state: "failed", word: "message not sent", detail: unsent };
  const unstarted = queuePosition === undefined ? "not started" : "queued";
  return { ...progress, word: progress.state === "idle" ? unstarted : progress.state };
}

export function formatOpenQuestions(count: number): string {
  return `${plural(count, "question")} for you`;
}
