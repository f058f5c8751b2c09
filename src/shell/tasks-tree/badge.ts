import type * as vscode from "vscode";
import { joinPresent, plural } from "../../base/format";
import { countWork } from "../../sessions/attention";
import type { SessionSummary } from "../../sessions/session-summary";
import { distinctRequests } from "../../sessions/summaries";

/** Counts the sessions that need the user. */
export function badgeOf(all: readonly SessionSummary[]): vscode.ViewBadge | undefined {
  const { waiting, silent, limit, raised, failed } = countWork(all);
  const requests = distinctRequests(all.flatMap((summary) => summary.requests)).length;
  const questions = all.reduce((sum, { openQuestions = 0 }) => sum + openQuestions, 0);
  const value = waiting + silent + limit + raised + failed;
  const tooltip = joinPresent(
    [
      requests > 0 && `${plural(requests, "request")} waiting`,
      questions > 0 && `${plural(questions, "interview question")} waiting`,
      silent > 0 && `${silent} silent`,
      limit > 0 && `${limit} at limit`,
      raised > 0 && `${raised} can go on`,
      failed > 0 && `${failed} failed`,
    ],
    ", ",
  );
  return value > 0 ? { value, tooltip } : undefined;
}
