import type { Files, Revision } from "../model/interview";
import { blocked, Problem } from "../model/problem";
import { attempt, type Result } from "../work/result";
import { undoRevisions } from "./apply";
import type { Interviews } from "./interviews";
import type { RoundLog } from "./round-log";
import { SpecFile } from "./spec-file";

/** The two sides of a diff. */
export interface Comparison {
  readonly before: string;
  readonly after: string;
}

/** Seeing, undoing and accepting what the agent wrote. None of it starts a turn. */
export class Revisions {
  constructor(
    private readonly interviews: Interviews,
    private readonly files: Files,
    private readonly log: RoundLog,
  ) {}

  ofRound(sessionId: string, round: number): Comparison {
    const { revisions } = this.round(sessionId, round);
    const side = (which: keyof Comparison): string =>
      revisions
        .flatMap((each) =>
          each[which] === undefined ? [] : `## ${each.heading}\n\n${each[which].trim()}\n`,
        )
        .join("\n");
    return { before: side("before"), after: side("after") };
  }

  /** The whole spec as it is, and as it would be. */
  async ofProposal(sessionId: string, heading: string): Promise<Comparison> {
    const { spec } = await this.file(sessionId).read();
    const before = spec.content;
    spec.put(heading, this.proposal(sessionId, heading).after);
    return { before, after: spec.content };
  }

  /** Undoes a round, or redoes one that was undone. A section that has changed since is left. */
  toggleRound(sessionId: string, round: number): Promise<Result> {
    return this.change(sessionId, async () => {
      const { revisions, undone } = this.round(sessionId, round);
      const wanted = undone
        ? revisions.map((each) => ({ ...each, before: each.after, after: each.before }))
        : revisions;
      const left = await this.file(sessionId).edit((spec) => undoRevisions(spec, wanted));
      if (left.length < revisions.length) this.log.setUndone(sessionId, round, !undone);
      if (left.length > 0) {
        throw blocked(
          `Changed since round ${round}, and so left as it is: ${left.join(", ")}. Its diff shows the earlier text.`,
        );
      }
    });
  }

  settleProposal(sessionId: string, heading: string, accept: boolean): Promise<Result> {
    return this.change(sessionId, async () => {
      const { after } = this.proposal(sessionId, heading);
      if (accept) await this.file(sessionId).edit((spec) => spec.put(heading, after));
      this.log.dropProposal(sessionId, heading);
    });
  }

  private async change(sessionId: string, job: () => Promise<void>): Promise<Result> {
    const result = await attempt(sessionId, job);
    await this.interviews.refresh(sessionId);
    return result;
  }

  private file(sessionId: string): SpecFile {
    return new SpecFile(this.files, this.interviews.fileOf(sessionId) ?? gone(), sessionId);
  }

  private round(sessionId: string, round: number) {
    return this.log.get(sessionId).rounds.find((each) => each.round === round) ?? gone();
  }

  private proposal(sessionId: string, heading: string): Revision {
    return this.log.get(sessionId).proposals.find((each) => each.heading === heading) ?? gone();
  }
}

function gone(): never {
  throw new Problem("That change is no longer known to this window.");
}
