import { Problem } from "../../base/problem";
import type { RoundTag } from "../../platform/opencode/data/round-tag";
import { truncateMiddle } from "../../platform/opencode/data/sizes";
import { isInSpec } from "./apply";
import type { SpecState } from "./front-matter";
import type {
  InterviewSubmission,
  InterviewView,
  Proposal,
  Revision,
  RoundChange,
} from "./interview-data";
import type { LatestRound } from "./latest-round";
import { wasAsked, formatRepeat, formatSubmission, type OpeningSubmission } from "./prompts";
import { isUndone, type Log, type LoggedRound } from "./round-log";
import { sameText } from "./sections";
import type { Spec } from "./spec";
import type { SpecFile } from "./spec-file";

/** An interview as the service and its file have it now. */
export interface InterviewSnapshot {
  readonly sessionId: string;
  readonly agent: string;
  readonly file: SpecFile;
  readonly spec: Spec;
  readonly state: SpecState;
  readonly latestRound?: LatestRound;
  /**
   * Rounds that have gone from the file, as after the editor's Undo. `spec` and `state` include
   * these rounds' history and questions, in memory only, but not their changes to sections.
   */
  readonly missingRounds: readonly number[];
  readonly unsavedElsewhere: boolean;
}

/** Answers from the panel: every question that it showed, by its text, with what was given for it. */
interface PanelAnswers {
  readonly kind: "filled";
  readonly given: ReadonlyMap<string, string>;
}

/** The request to finish, with the answers that were picked and not sent, by question text. */
interface FinishRequest {
  readonly kind: "finish";
  readonly given: ReadonlyMap<string, string>;
}

export type AnySubmission =
  | InterviewSubmission
  | OpeningSubmission
  | PanelAnswers
  | FinishRequest
  | { readonly kind: "retry" };

function composeFinish(
  snapshot: InterviewSnapshot,
  { given }: FinishRequest,
): { message: string; roundTag: RoundTag } {
  const finish = composeMessage(snapshot, { kind: "nudge", action: "finish" });
  const questions = snapshot.state.questions.filter(({ text }) => given.get(text)?.trim());
  if (questions.length === 0) return finish;
  const answers = composeMessage(
    { ...snapshot, state: { ...snapshot.state, questions } },
    { kind: "filled", given: new Map(questions.map(({ text }) => [text, given.get(text) ?? ""])) },
  );
  return {
    message: `${answers.message}\n\n${finish.message}`,
    roundTag: {
      ...finish.roundTag,
      answers: true,
      entry: `${answers.roundTag.entry}\n\n${finish.roundTag.entry}`,
    },
  };
}

/**
 * The text and the `RoundTag` of the next message. Throws a `Problem` if the submission does not
 * fit.
 */
export function composeMessage(
  snapshot: InterviewSnapshot,
  submission: AnySubmission,
): { message: string; roundTag: RoundTag } {
  const { spec, state, latestRound } = snapshot;
  const seen = spec.fingerprints;
  if (submission.kind === "finish") return composeFinish(snapshot, submission);
  if (submission.kind === "filled") {
    const { given } = submission;
    const { round, questions } = state;
    if (questions.length !== given.size || !questions.every(({ text }) => given.has(text))) {
      throw new Problem(
        "The questions have changed, so your answers were not sent. Look them over and send again.",
      );
    }
    const answers = Object.fromEntries(
      questions.map(({ id, text }) => [id, given.get(text) ?? ""]),
    );
    return composeMessage(snapshot, { kind: "answers", round, answers });
  }
  if (submission.kind !== "retry") {
    const { message, entry } = formatSubmission(submission, spec, state);
    const nudge = submission.kind === "nudge" ? submission.action : undefined;
    const about = submission.kind === "comment" ? spec.find(submission.section)?.name : undefined;
    const round = Math.max(state.sent, state.round) + 1;
    return {
      message,
      roundTag: {
        round,
        entry,
        seen,
        finish: nudge === "finish",
        answers: submission.kind === "answers",
        ...(nudge === "more" && { more: true }),
        ...(about && { about }),
      },
    };
  }
  if (state.sent === 0) return composeMessage(snapshot, { kind: "opening", idea: "" });
  if (state.sent <= state.round)
    throw new Problem("The last round is complete, so there is nothing to retry.");
  // If this session has no message for the round, the file records a submission that an earlier
  // session never replied to.
  const last = latestRound?.roundTag.round === state.sent ? latestRound : undefined;
  const roundTag = last?.roundTag ?? {
    round: state.sent,
    entry: "",
    finish: false,
    answers: false,
  };
  const message = formatRepeat(last?.outcome === "malformed" ? last.fault : undefined);
  return { message, roundTag: { ...roundTag, seen, repeat: "retry" } };
}

export const neverCompleted = "The last round was never completed.";

function stallReason({ state, latestRound }: InterviewSnapshot): string | undefined {
  if (state.sent === 0) return "The interview has not begun.";
  if (state.sent <= state.round) return undefined;
  if (latestRound?.outcome === "malformed")
    return `The agent's reply could not be used: ${latestRound.fault}.`;
  return latestRound?.outcome === "broken" ? latestRound.reason : neverCompleted;
}

function roundChangeOf(logged: LoggedRound, spec: Spec): RoundChange {
  const { round, revisions } = logged;
  const undone = isUndone(logged, spec);
  const headingsOf = (some: readonly Revision[]) => some.map(({ heading }) => heading);
  return {
    round,
    undone,
    headings: headingsOf(revisions),
    deleted: headingsOf(revisions.filter(({ after }) => after === undefined)),
    kept: headingsOf(revisions.filter((revision) => undone && isInSpec(spec, revision))),
  };
}

/**
 * For a clash the panel says that the user's text was kept. Once the section has changed again that
 * may be untrue, so the proposal is shown as `unplaced`.
 */
function currentReason({ heading, before, reason }: Proposal, spec: Spec): Proposal["reason"] {
  const isClash = reason === undefined || reason === "clash";
  return isClash && !sameText(spec.find(heading)?.body, before) ? "unplaced" : reason;
}

export function interviewViewOf(
  snapshot: InterviewSnapshot,
  repairing: boolean,
  log: Log,
): InterviewView {
  const { file, spec, state, latestRound, missingRounds } = snapshot;
  const working = repairing || latestRound?.outcome === "working";
  const problem = working ? undefined : stallReason(snapshot);
  const reply = working ? undefined : latestRound?.reply;
  const open = new Set(state.questions.map(({ text }) => text));
  const proposals = log.proposals.filter((proposal) => !isInSpec(spec, proposal));
  return {
    file: file.path,
    phase: working ? "working" : problem ? "stalled" : state.status,
    problem,
    finished: state.status === "finished",
    round: state.round,
    note: reply?.note,
    questions: state.questions,
    unasked: (reply?.questions ?? [])
      .filter((question) => !open.has(question.text) && !wasAsked(spec, question))
      .map(({ text }) => text),
    sections: spec.sections.map(({ name }) => name),
    changes: log.rounds
      .filter(({ round, revisions }) => revisions.length > 0 && !missingRounds.includes(round))
      .map((each) => roundChangeOf(each, spec)),
    proposedHeadings: proposals.map(({ heading }) => heading),
    proposals: proposals.map((proposal) => ({
      heading: proposal.heading,
      reason: currentReason(proposal, spec),
      after: proposal.after && truncateMiddle(proposal.after),
    })),
    missingRounds,
    unsavedElsewhere: snapshot.unsavedElsewhere,
  };
}

/**
 * The view after a failed read. It keeps the content of the view from `before`, so that the
 * questions and any half-typed answers survive the failure.
 */
export function unreadableView(
  file: string,
  problem: string,
  before?: InterviewView,
): InterviewView {
  return {
    finished: false,
    round: 0,
    questions: [],
    unasked: [],
    sections: [],
    changes: [],
    proposedHeadings: [],
    proposals: [],
    missingRounds: [],
    ...before,
    unsavedElsewhere: false,
    file,
    phase: "unreadable",
    problem,
  };
}
