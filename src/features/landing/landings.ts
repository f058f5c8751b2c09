import { join } from "node:path";
import * as z from "zod/mini";
import { withLock } from "../../base/files/lock";
import { oneLine } from "../../base/format";
import { blocked, messageOf, Problem } from "../../base/problem";
import { SequencerByKey } from "../../base/sequencer-by-key";
import { SingleFlight } from "../../base/single-flight";
import { waitInLine } from "../../base/wait-in-line";
import type { Journal } from "../../base/storage/journal";
import { commonFolderOf } from "../../platform/git/git-folders";
import type { Session } from "../../platform/opencode/data/session";
import { distinctTitleOf } from "../../sessions/candidates";
import type { Interruption } from "../../sessions/interruption";
import { resultOf, type Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import type { WorktreeServices } from "../worktrees";
import type { Activities, Progress } from "./activities";
import { undoApply } from "./apply";
import type { Checks } from "./checks";
import { land, undoLanding, type Landed } from "./land";
import { messageKeyOf, type SessionWork } from "./session-work";
import type { WorkRecord, WorkRecords } from "./work-records";
import type { WorkStates } from "./work-states";

export const landingFactsSchema = z.object({
  sessionId: z.string(),
  directory: z.string(),
  title: z.string(),
  message: z.string(),
});
type LandingFacts = z.infer<typeof landingFactsSchema>;

interface Options
  extends
    Pick<SessionServices, "summaries" | "sessionActions" | "drafts" | "git" | "shuttingDown">,
    Pick<WorktreeServices, "projectCommands" | "worktreeSetup"> {
  readonly records: WorkRecords;
  readonly states: WorkStates;
  readonly activities: Activities;
  readonly sessionWork: SessionWork;
  readonly checks: Checks;
  readonly journal: Journal<LandingFacts>;
}

interface LandingRequest {
  readonly sessionId: string;
  readonly message?: string;
  /** Work from a run that began after this time does not land. See `lastRunBeside`. */
  readonly seen?: number;
}

function describeLanded({ base, commit, outcome }: Landed): string {
  const where = `on ${base} as ${commit.slice(0, 7)}`;
  if (outcome === "already") return `is already ${where}.`;
  return `landed ${where}${outcome === "unchecked" ? ", unchecked, since no check is set" : ""}.`;
}

/** Moves a session's work from its worktree to its base. A repository takes one landing at a time. */
export class Landings {
  private readonly underWay = new SingleFlight<Result>();
  private readonly undoing = new SingleFlight<string>();
  private readonly arrivals = new SequencerByKey();
  private readonly queues = new SequencerByKey();

  constructor(private readonly options: Options) {}

  /** Resolves when it has had its turn in the queue. */
  land({ sessionId, message, seen }: LandingRequest): Promise<Result> {
    return this.underWay.run(sessionId, async () => {
      let name = "The work";
      try {
        // Landings join the queue in the order in which they were asked for.
        const { landed } = await this.arrivals.run("", async () => {
          const session = await this.options.sessionWork.restingRoot(sessionId);
          name = `“${oneLine(distinctTitleOf(session), 50)}”`;
          return this.enqueue(
            session,
            message ?? (await this.options.sessionWork.messageFor(sessionId)),
            seen ?? this.lastRunBeside(sessionId),
          );
        });
        return { status: "done", sessionId, message: `${name} ${describeLanded(await landed)}` };
      } catch (error) {
        const result = resultOf(error, sessionId);
        const why = result.status === "cancelled" ? "You cancelled it." : messageOf(error);
        return { ...result, message: `${name} did not land. ${why}` };
      }
    });
  }

  /** When a session in this one's folder last began a run. */
  lastRunBeside(sessionId: string): number {
    const { summaries } = this.options;
    const directory = summaries.get(sessionId)?.directory;
    const here = summaries.all().filter((it) => it.directory === directory && it.state !== "idle");
    return Math.max(0, ...here.map(({ active }) => active));
  }

  /** Takes back the session's landing, or else the changes that were applied to the checkout. */
  undo(sessionId: string): Promise<string> {
    return this.undoing.run(sessionId, () => this.undoLatest(sessionId));
  }

  private async undoLatest(sessionId: string): Promise<string> {
    const { sessionActions, states, records, git } = this.options;
    const { directory } = await sessionActions.load(sessionId);
    const { record, landed, isApplied, outgoing } = await states.read(directory);
    const { landing, applied } = record;
    try {
      if (applied && ((isApplied && outgoing) || !landed)) {
        await undoApply(git(applied.checkout), applied);
        await records.update(directory, { applied: undefined });
        return `The changes are taken out of ${applied.checkout} again.`;
      }
      if (!landing || !landed) throw blocked("This session has no landing to undo.");
      const { repository, base, before } = landing;
      const folder = await this.inTurn(repository, () => undoLanding(git(repository), landing));
      const again = folder && folder === landing.applied?.checkout && { applied: landing.applied };
      await records.update(directory, { undone: landing.commit, landing: undefined, ...again });
      const also = again ? " It is still applied to your checkout: Undo takes it out." : "";
      return `${base} is back at ${before.slice(0, 7)}. The work is kept, and can land again.${also}`;
    } finally {
      states.invalidate();
      await states.read(directory);
    }
  }

  /** Ends the session's check or landing, in whichever window it runs. */
  async cancel(sessionId: string): Promise<void> {
    const { sessionActions, records, activities } = this.options;
    const { directory } = await sessionActions.load(sessionId);
    await records.update(directory, { cancelledAt: Date.now() });
    activities.cancel(directory);
  }

  /** Tells of each landing that was interrupted because its window closed. It does not land anything. */
  recover(tell: (interruption: Interruption) => void): Promise<void> {
    const { journal, states, drafts } = this.options;
    return journal.orphans(async (orphan) => {
      const { sessionId, directory, title, message } = orphan.facts;
      await orphan.settle(async () => {
        const { landed, outgoing, record } = await states.read(directory);
        const lead = `The window closed while “${oneLine(title, 50)}” was landing.`;
        if (landed && !outgoing && record.landing)
          return tell({
            message: `${lead} It ${describeLanded({ ...record.landing, outcome: "checked" })}`,
          });
        drafts.save(messageKeyOf(sessionId), { text: message });
        const again = async (): Promise<string | undefined> => {
          const result = await this.land({ sessionId, seen: orphan.began });
          if (result.status === "done") return result.message;
          throw blocked(result.message ?? "");
        };
        tell({
          message: `${lead} It did not land, and its work is still in its worktree.`,
          buttons: { "Land Again": again },
        });
      });
    });
  }

  /** Resolves as soon as the landing has its place in the queue. */
  private async enqueue(
    session: Session,
    typed: string,
    seen: number,
  ): Promise<{ landed: Promise<Landed> }> {
    const { activities, journal, records, drafts, projectCommands } = this.options;
    const message = typed.replaceAll("\r\n", "\n").trim();
    if (!message) throw new Problem("The commit message is empty. Say what the work does.");
    const { id: sessionId, directory } = session;
    const repository = await commonFolderOf((await this.options.sessionWork.workOf(session)).git);
    projectCommands.allowed("check");
    activities.cancel(directory, "check");
    const facts = { sessionId, directory, title: distinctTitleOf(session), message };
    const landed = activities.track(
      directory,
      { kind: "landing", step: "waiting to land" },
      async (progress) => {
        const { signal } = progress;
        const noted = records.update(directory, { attempt: { at: Date.now() } });
        const job = () => noted.then(() => this.landNow({ sessionId, message, seen }, progress));
        const turn = this.inTurn(
          repository,
          () => records.exclusively(directory, job, signal),
          signal,
        );
        // It is awaited once the journal is written, and may have failed by then.
        turn.catch(() => undefined);
        const result = await journal.record(facts, () =>
          records.whileLanding(
            directory,
            () =>
              this.noteEnd(
                directory,
                noted.then(() => turn),
              ),
            signal,
          ),
        );
        drafts.save(messageKeyOf(sessionId), { text: "" });
        return result;
      },
    );
    landed.catch(() => undefined);
    return { landed };
  }

  /** If the window closes first, this never settles, which leaves the journal's entry for the next window. */
  private async noteEnd(directory: string, landing: Promise<Landed>): Promise<Landed> {
    const { records, states, shuttingDown } = this.options;
    let attempt: WorkRecord["attempt"];
    try {
      return await landing;
    } catch (error) {
      if (shuttingDown.aborted) return await new Promise<Landed>(() => undefined);
      const { tree, conflicts = [], unresolved = [], record } = await states.read(directory);
      // A conflict and a failing check have notes of their own, which go when they are mended.
      const isNoted =
        conflicts.length + unresolved.length > 0 ||
        (record.check?.failure && record.check.tree === tree);
      if (!isNoted && resultOf(error).status !== "cancelled")
        attempt = { at: Date.now(), tree, refusal: messageOf(error) };
      throw error;
    } finally {
      await records.update(directory, { attempt });
    }
  }

  private async landNow(
    { sessionId, message, seen }: Required<LandingRequest>,
    progress: Progress,
  ): Promise<Landed> {
    const { checks, projectCommands, worktreeSetup, states } = this.options;
    const work = await this.options.sessionWork.workOf(
      await this.options.sessionWork.restingRoot(sessionId),
    );
    const { directory } = work;
    const command = projectCommands.allowed("check");
    const refuseIfResumed = (): void => {
      if (this.lastRunBeside(sessionId) > seen)
        throw blocked(
          "The agent was given more to do meanwhile. Look at its work, and land again.",
        );
    };
    refuseIfResumed();
    const place = { directory, cwd: directory };
    try {
      return await land(work, {
        message,
        progress,
        check: async () => (command ? checks.runNow(place, command, progress) : undefined),
        refuseIfResumed,
        setUp: () => worktreeSetup.run(directory, progress.signal),
      });
    } finally {
      states.invalidate();
    }
  }

  /** Runs a job after the earlier ones of this window, and while no other window moves a base there. */
  private inTurn<T>(repository: string, job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const lock = join(repository, "agency-landing.lock");
    return waitInLine(
      (next) => this.queues.run(repository, next),
      () => withLock(lock, job, { signal }),
      signal,
    );
  }
}
