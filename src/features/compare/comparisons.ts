import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { withLock } from "../../base/files/lock";
import { joinPresent } from "../../base/format";
import { blocked, messageOf, Problem } from "../../base/problem";
import { workingTree } from "../../platform/git/working-files";
import type { Worktree } from "../../platform/git/worktrees";
import { unlessMissing } from "../../platform/opencode/data/service-error";
import { ownMetadata, type Candidate } from "../../platform/opencode/data/session";
import { candidatesAmong, type CandidateSummary } from "../../sessions/candidates";
import { canStop } from "../../sessions/cards/card";
import type { Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import type { LandingServices } from "../landing";
import type { WorktreeServices } from "../worktrees";
import { nameNumbers } from "./names";
import type { ComparisonStarter } from "./start";

export type ComparisonsServices = Pick<
  SessionServices,
  "store" | "summaries" | "connection" | "sessionActions" | "git" | "dataFolder"
> &
  Pick<WorktreeServices, "worktrees" | "removals"> &
  Pick<LandingServices, "sessionWork">;

/** A candidate that still has its worktree. */
export type Contender = CandidateSummary & { readonly worktree: Worktree };

/** The parts of keeping a candidate that may need the editor. */
export interface KeepSteps {
  readonly confirm?: (kept: Contender, rest: readonly Contender[]) => Promise<boolean>;
  readonly land: (kept: Contender) => Promise<Result>;
  /** Runs `discard`, unless the editor holds something of the user's that would go with the folder. */
  readonly guard?: (folder: string, discard: () => Promise<unknown>) => Promise<unknown>;
}

/** Comparisons that have begun. All that is known of one is in its sessions' metadata. */
export class Comparisons {
  constructor(
    private readonly services: ComparisonsServices,
    private readonly starter: ComparisonStarter,
  ) {}

  /** The candidates that the store has, archived ones too. */
  known(comparison: string): CandidateSummary[] {
    const { store, summaries } = this.services;
    const roots = store.roots().flatMap(({ session }) => summaries.get(session.id) ?? []);
    return candidatesAmong(roots, comparison);
  }

  /** Also reads in the candidates that are archived, or older than the window's list of sessions. */
  async read(comparison: string, seenBefore: readonly string[] = []): Promise<CandidateSummary[]> {
    const { connection } = this.services;
    const track = (ids: readonly string[]) =>
      Promise.all(ids.map((id) => unlessMissing(connection.track(id))));
    await track([...new Set([...seenBefore, ...this.known(comparison).map(({ id }) => id)])]);
    const known = this.known(comparison);
    if (known.length === known[0]?.candidate.count) return known;
    const roots = await connection.sync.roots.search("");
    const own = roots.filter((it) => ownMetadata(it)?.candidate?.comparison === comparison);
    await track(own.map(({ id }) => id));
    return this.known(comparison);
  }

  async candidateOf(sessionId: string): Promise<Candidate> {
    const candidate = ownMetadata(await this.services.sessionActions.load(sessionId))?.candidate;
    if (candidate) return candidate;
    throw blocked(
      'This session is not part of a comparison. "Compare Agents and Models" starts one.',
    );
  }

  areRivals(a: string, b: string): boolean {
    const [first, second] = [a, b].map((id) => this.services.summaries.get(id)?.candidate);
    return first !== undefined && first.comparison === second?.comparison;
  }

  /** A candidate's files as they are now, as a Git tree. */
  async filesOf(sessionId: string): Promise<{ name: string; folder: string; tree: string }> {
    const { comparison } = await this.candidateOf(sessionId);
    const { candidate, worktree } = this.find(await this.contenders(comparison), sessionId);
    const { folder } = worktree;
    return { name: candidate.name, folder, tree: await workingTree(this.services.git(folder)) };
  }

  /** Lands one candidate and, only if it has landed, discards the worktrees of the others. */
  async keep(sessionId: string, steps: KeepSteps): Promise<Result> {
    const { comparison } = await this.candidateOf(sessionId);
    if (this.starter.isStarting(comparison))
      throw blocked("Other candidates are still starting. Wait for them, or cancel their start.");
    const locks = join(this.services.dataFolder, "comparisons");
    await mkdir(locks, { recursive: true });
    const onWait = (): never => {
      throw blocked("A candidate of this comparison is being kept already. Wait for that to end.");
    };
    const job = () => this.landAndDiscard(comparison, sessionId, steps);
    return withLock(join(locks, encodeURIComponent(comparison)), job, { onWait });
  }

  private async landAndDiscard(comparison: string, sessionId: string, steps: KeepSteps) {
    await this.read(comparison);
    const all = await this.contenders(comparison);
    const kept = this.find(all, sessionId);
    const rest = all.filter((it) => it !== kept);
    if (canStop(kept)) throw blocked("This candidate is still at work. Wait for it, or stop it.");
    if ((await steps.confirm?.(kept, rest)) === false)
      return { status: "cancelled", sessionId } as const;

    const landed = await steps.land(kept);
    if (landed.status !== "done") {
      const message = joinPresent(
        [
          landed.message,
          `Candidate ${kept.candidate.number} was not kept.`,
          "No candidate was discarded.",
        ],
        " ",
      );
      return { ...landed, sessionId, message };
    }
    const [discarded, faults]: [number[], string[]] = [[], []];
    for (const { id, candidate, worktree } of rest) {
      const discard = () => this.discard(id, worktree);
      try {
        await (steps.guard ? steps.guard(worktree.folder, discard) : discard());
        discarded.push(candidate.number);
      } catch (error) {
        faults.push(`Candidate ${candidate.number} was not discarded: ${messageOf(error)}`);
      }
    }
    const lines = [
      `Candidate ${kept.candidate.number} has landed.`,
      discarded.length > 0 &&
        `${nameNumbers(discarded)} ${discarded.length > 1 ? "are" : "is"} discarded.`,
      ...faults,
    ];
    const status = faults.length > 0 ? "failed" : "done";
    return { status, sessionId, message: joinPresent(lines, " ") } as const;
  }

  private async discard(sessionId: string, worktree: Worktree): Promise<void> {
    const { sessionActions, removals, sessionWork } = this.services;
    // Also one that looks idle, since a queued or automatic message could wake it.
    const { status, message } = await sessionActions.stop(sessionId);
    if (status !== "done") throw new Problem(message ?? "It could not be stopped.");
    // This also ends a check that runs there.
    await sessionWork.change(sessionId, () => removals.discard(worktree));
  }

  private async contenders(comparison: string): Promise<Contender[]> {
    const found = this.known(comparison).map(async (summary) => {
      const { directory } = summary;
      const worktree = existsSync(directory) && (await this.services.worktrees.at(directory));
      return worktree ? [{ ...summary, worktree }] : [];
    });
    return (await Promise.all(found)).flat();
  }

  private find(contenders: readonly Contender[], sessionId: string): Contender {
    const found = contenders.find(({ id }) => id === sessionId);
    if (found) return found;
    const number = this.services.summaries.get(sessionId)?.candidate?.number;
    throw blocked(
      `Candidate ${number} has no worktree any more. "Restore Worktree" brings it back.`,
    );
  }
}
