import { joinPresent, oneLine } from "../base/format";
import type { SessionSummary } from "./session-summary";

const endings: Partial<Record<SessionSummary["state"], string>> = {
  failed: "its last run failed",
  stopped: "its last run was stopped",
  "cut off": "its last reply was cut off",
  empty: "its last run ended with an empty reply",
  background: "a command that it started is still running",
};

/** A warning for whoever is about to land the work of a run that did not end well. */
export function warnIfUnfinished(
  summary: Pick<SessionSummary, "state" | "reason" | "costLimit" | "unsent"> | undefined,
): string | undefined {
  if (!summary) return undefined;
  const { state, reason, costLimit, unsent } = summary;
  const why = costLimit?.reached
    ? "it was stopped at its cost limit"
    : (endings[state] ?? (unsent && "a queued message was not sent"));
  const cause = state === "failed" && reason && `(${oneLine(reason, 100)})`;
  return why && `The work may be unfinished: ${joinPresent([why, cause], " ")}.`;
}
