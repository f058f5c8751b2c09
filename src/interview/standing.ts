import type { InterviewSubmission, InterviewView, Turn } from "../model/interview";
import { Problem } from "../model/problem";
import type { Exchange } from "./exchange";
import type { SpecState } from "./front-matter";
import { wordRepeat, wordSubmission, type Opening } from "./prompts";
import type { Log } from "./round-log";
import type { Spec } from "./spec";
import type { SpecFile } from "./spec-file";

/** An interview as the service and its file have it now. */
export interface Standing {
  readonly sessionId: string;
  readonly agent: string;
  readonly file: SpecFile;
  readonly spec: Spec;
  readonly state: SpecState;
  readonly exchange?: Exchange;
}

/** Answers from the panel: every question that it showed, by its text, with what was given for it. */
interface Filled {
  readonly kind: "filled";
  readonly given: ReadonlyMap<string, string>;
}

export type Sendable = InterviewSubmission | Opening | Filled | { readonly kind: "retry" };

/** The next message. Throws a `Problem` if the submission does not fit. */
export function compose(standing: Standing, submission: Sendable): { message: string; turn: Turn } {
  const { spec, state, exchange } = standing;
  const seen = spec.fingerprints;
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
    return compose(standing, { kind: "answers", round, answers });
  }
  if (submission.kind !== "retry") {
    const { message, entry } = wordSubmission(submission, spec, state);
    const finish = submission.kind === "nudge" && submission.action === "finish";
    const round = Math.max(state.sent, state.round) + 1;
    return {
      message,
      turn: { round, entry, seen, finish, answers: submission.kind === "answers" },
    };
  }
  if (state.sent === 0) return compose(standing, { kind: "opening", idea: "" });
  if (state.sent <= state.round)
    throw new Problem("The last round is complete, so there is nothing to retry.");
  // With no exchange for it, the file has a submission that an earlier session never replied to.
  const last = exchange?.turn.round === state.sent ? exchange : undefined;
  const turn = last?.turn ?? { round: state.sent, entry: "", finish: false, answers: false };
  const message = wordRepeat(last?.outcome === "malformed" ? last.fault : undefined);
  return { message, turn: { ...turn, seen, repeat: "retry" } };
}

function stall({ state, exchange }: Standing): string | undefined {
  if (state.sent === 0) return "The interview has not begun.";
  if (state.sent <= state.round) return undefined;
  if (exchange?.outcome === "malformed")
    return `The agent's reply could not be used: ${exchange.fault}.`;
  return exchange?.outcome === "broken" ? exchange.reason : "The last round was never completed.";
}

export function describe(standing: Standing, repairing: boolean, log: Log): InterviewView {
  const { file, spec, state, exchange } = standing;
  const working = repairing || exchange?.outcome === "working";
  const problem = working ? undefined : stall(standing);
  return {
    file: file.path,
    phase: working ? "working" : problem ? "stalled" : state.status,
    problem,
    round: state.round,
    note: exchange?.outcome === "replied" ? exchange.reply.note : undefined,
    questions: state.questions,
    sections: spec.sections.map(({ heading }) => heading),
    changes: log.rounds
      .filter(({ revisions }) => revisions.length > 0)
      .map(({ round, revisions, undone }) => ({
        round,
        undone,
        headings: revisions.map(({ heading }) => heading),
      })),
    proposals: log.proposals.map(({ heading }) => heading),
  };
}

export function unreadable(file: string, problem: string): InterviewView {
  return {
    file,
    phase: "unreadable",
    problem,
    round: 0,
    questions: [],
    sections: [],
    changes: [],
    proposals: [],
  };
}
