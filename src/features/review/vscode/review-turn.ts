import { joinPresent, oneLine } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { distinctTitleOf } from "../../../sessions/candidates";
import type { Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { mayHaveChangedFiles } from "../../../sessions/tool-effects";
import type { Turn } from "../../../sessions/turns";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import type { ReviewServices } from "../services";
import type { Reviews } from "./reviews";

type Services = Pick<SessionServices, "sessionActions"> & Pick<ReviewServices, "changes">;

/** Reviews the turn that contains `stepId`. Without a step, asks which turn. */
export async function reviewTurn(
  { sessionActions, changes }: Services,
  reviews: Reviews,
  sessionId: string,
  stepId?: string,
): Promise<Result> {
  const session = await sessionActions.load(sessionId);
  if ((await changes.checkoutAt(session.directory))?.snapshots === false) {
    throw blocked('OpenCode keeps no record of turns in an Agency checkout. Use "Review Changes".');
  }
  const { applied } = await changes.turns(session);
  if (applied.length === 0) throw blocked("This session has no turn to review yet.");
  const turn = stepId
    ? applied.find(({ steps }) => steps.some(({ id }) => id === stepId))
    : await pickTurn(applied);
  if (!turn) return { status: "cancelled", sessionId };
  const name = `turn ${applied.indexOf(turn) + 1} of ${distinctTitleOf(session)}`;
  return reviews.ofTurn(name, sessionId, turn.prompt.id);
}

async function pickTurn(turns: readonly Turn[]): Promise<Turn | undefined> {
  const rows = turns.map((turn, index) => {
    const changes = turn.steps.some(mayHaveChangedFiles);
    return {
      turn,
      label: noIcons(oneLine(turn.prompt.text, 80)),
      description: joinPresent([`turn ${index + 1}`, changes && "changed files"]),
    };
  });
  const options = { title: "Review One Turn" };
  return (await pickOne(rows.reverse(), options))?.turn;
}
