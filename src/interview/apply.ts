// How a round changes the spec. The user's text always wins over the agent's.
import type { Revision, Turn } from "../model/interview";
import type { SpecState } from "./front-matter";
import { wasAsked } from "./prompts";
import type { RoundReply } from "./reply";
import { fingerprint, keyOf } from "./sections";
import type { Spec } from "./spec";

function same(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined ? a === b : fingerprint(a) === fingerprint(b);
}

/** Writes a submission into the history, unless the file says that it is there. */
export function recordTurn(spec: Spec, state: SpecState, turn: Turn): SpecState {
  if (turn.round <= state.sent) return state;
  spec.record(turn.entry);
  return (spec.state = {
    ...state,
    status: "open",
    sent: turn.round,
    questions: turn.answers ? [] : state.questions,
  });
}

/** `cautious` changes no section, for a round that the user has once taken out of the file again. */
export function applyReply(
  spec: Spec,
  state: SpecState,
  { turn, reply }: { turn: Turn; reply: RoundReply },
  { limit, cautious }: { limit: number; cautious: boolean },
): { applied: Revision[]; proposed: Revision[] } {
  const applied: Revision[] = [];
  const proposed: Revision[] = [];
  const seen = new Map(Object.entries(turn.seen));
  for (const { heading, text: after } of reply.sections) {
    const section = spec.find(heading);
    const before = section?.body;
    const given = seen.get(keyOf(heading));
    // A section that the agent repeats as it was given is no change, whatever the user did since.
    if (same(before, after) || (after !== undefined && fingerprint(after) === given)) continue;
    const untouched = (before === undefined ? undefined : fingerprint(before)) === given;
    const revision = { heading: section?.heading ?? heading, before, after };
    if (untouched && !cautious) spec.put(heading, after);
    (untouched && !cautious ? applied : proposed).push(revision);
  }
  const fresh = reply.questions.filter((question) => !wasAsked(spec, question)).slice(0, limit);
  spec.state = {
    ...state,
    round: turn.round,
    status: turn.finish ? "finished" : "open",
    questions: turn.finish ? [] : fresh,
  };
  return { applied, proposed };
}

/** Puts back what a round replaced. Returns the headings that have changed since, which are left. */
export function undoRevisions(spec: Spec, revisions: readonly Revision[]): string[] {
  return revisions.flatMap(({ heading, before, after }) => {
    const now = spec.find(heading)?.body;
    if (same(now, before)) return [];
    if (!same(now, after)) return [heading];
    spec.put(heading, before);
    return [];
  });
}
