// Chooses the notes that say where a session's work stands, for its row and its panel.
import { Emitter } from "../../base/emitter";
import { isWithin } from "../../base/files/paths";
import { joinPresent, oneLine } from "../../base/format";
import { nameSome } from "../../base/list-names";
import { distinctTitle } from "../../sessions/candidates";
import { isLive } from "../../sessions/cards/card";
import type { SessionServices } from "../../sessions/services";
import type { SessionNote } from "../../sessions/session-note";
import type { SessionSummary } from "../../sessions/session-summary";
import type { WorktreeServices } from "../worktrees";
import type { Activities } from "./activities";
import type { Collision, Collisions } from "./collisions";
import { whyNoBranch } from "./work";
import {
  activityNote,
  appliedNote,
  checkNote,
  conflictNote,
  droppedNote,
  landedNote,
  proposedNote,
  redundantNote,
  refusalNote,
  sharedNote,
} from "./work-notes";
import type { WorkStates } from "./work-states";

interface Options
  extends
    Pick<SessionServices, "store" | "summaries" | "goneWorktrees">,
    Pick<WorktreeServices, "projectCommands" | "worktreeSetup" | "removals"> {
  readonly states: WorkStates;
  readonly activities: Activities;
  readonly collisions: Collisions;
}

/** The session that is at work comes first, then the one that worked last, then the oldest. */
function byLastWork(a: SessionSummary, b: SessionSummary): number {
  const workedAt = ({ state, ended, active }: SessionSummary): number =>
    isLive(state) ? Number.MAX_SAFE_INTEGER : state === "idle" ? 0 : (ended ?? active);
  return workedAt(b) - workedAt(a) || a.created - b.created;
}

/** Notes about checks, collisions and landing. */
export class LandingNotes {
  private readonly changed = new Emitter<[sessionId: string]>();
  private readonly announced = new Map<string, string>();
  /** For a worktree with several sessions, as after a fork: the one that shows its work, so that it counts once. */
  private readonly leads = new Map<string, string>();

  readonly onChange = this.changed.event;

  constructor(private readonly options: Options) {
    const { states, activities, collisions, summaries, goneWorktrees } = options;
    const announceIn = (directory: string): void => {
      const isHere = (summary: SessionSummary): boolean => summary.directory === directory;
      const here = summaries.all().filter(isHere);
      const [lead, second] = summaries.list().filter(isHere).sort(byLastWork);
      if (lead && second) this.leads.set(directory, lead.id);
      else this.leads.delete(directory);
      for (const { id } of here) this.announce(id);
    };
    options.store.onDidRemoveSession(() => [...this.leads.keys()].forEach(announceIn));
    states.onDidRead(announceIn);
    activities.onChange(announceIn);
    options.worktreeSetup.onDidChange(
      (run, lines) => lines.length === 0 && announceIn(run.directory),
    );
    goneWorktrees.onChange(announceIn);
    options.removals.onDidChangeIncomplete((folder) => {
      for (const [directory] of states.entries())
        if (isWithin(folder, directory)) announceIn(directory);
    });
    collisions.onChange((sessionId) => this.announce(sessionId));
  }

  of(sessionId: string): SessionNote[] {
    const { summaries, states, activities, collisions, goneWorktrees, worktreeSetup } =
      this.options;
    const summary = summaries.get(sessionId);
    const state = summary && states.of(summary.directory);
    // Until it is read again, the state of a worktree that has just gone is about files that are not there.
    if (!state || (state.tree && goneWorktrees.known(summary.directory))) return [];
    if (this.options.removals.isIncomplete(summary.directory)) return [];
    // An ordinary folder's check is news only to the session that asked for it.
    const isOwn = state.checkout !== undefined || state.record.checkedFor === sessionId;
    const elsewhere = state.isLanding
      ? ({ kind: "landing", step: "in another window" } as const)
      : undefined;
    const activity = isOwn ? (activities.in(summary.directory).at(-1) ?? elsewhere) : undefined;
    const isSettingUp = (worktreeSetup.latest(summary.directory)?.state ?? "ended") !== "ended";
    const atRest = !isLive(summary.state) && !activity && !isSettingUp;
    const landed = activity ? undefined : landedNote(state);
    const lead =
      state.checkout?.owner === "git" && summaries.get(this.leads.get(summary.directory) ?? "");
    if (lead && lead.id !== sessionId) return [landed ?? sharedNote(lead)];
    const conflict = conflictNote(state, atRest);
    const isOurs = state.outgoing !== undefined && state.checkout?.owner === "git";
    const canLand = atRest && !conflict && isOurs && state.isLocalBase === true;
    const check =
      isOwn && atRest && !landed
        ? checkNote(this.options.projectCommands, state, canLand)
        : undefined;
    const isFailing = check?.kind === "bad";
    const refusal = atRest && !conflict ? refusalNote(state, summary) : undefined;
    const dropped = atRest ? droppedNote(state) : undefined;
    const proposed = atRest ? proposedNote(state) : undefined;
    const repeatsDropped = dropped && refusal?.text.includes(dropped.text);
    // A narrow row shows only its first note, so what needs the user comes first.
    const notes: (SessionNote | false | undefined | "")[] = [
      activity && activityNote(activity, state.base),
      landed,
      conflict,
      isFailing ? check : !repeatsDropped && refusal,
      dropped,
      atRest && appliedNote(state),
      atRest && redundantNote(state),
      this.collisionNote(summary, collisions.of(sessionId), "conflict"),
      !isFailing && check,
      proposed,
      this.collisionNote(summary, collisions.of(sessionId), "shared"),
      atRest &&
        isOurs &&
        !state.isLocalBase && {
          kind: "plain",
          text: whyNoBranch(state.base ?? ""),
          flags: ["proposable"],
          actions: proposed
            ? []
            : [{ title: "Open Pull Request…", command: "agency.proposeWorktree" }],
        },
      state.checkout && state.limitation && ({ kind: "plain", text: state.limitation } as const),
    ];
    return notes.filter((note) => note instanceof Object);
  }

  private announce(sessionId: string): void {
    const notes = JSON.stringify(this.of(sessionId));
    if (notes === (this.announced.get(sessionId) ?? "[]")) return;
    this.announced.set(sessionId, notes);
    this.changed.fire(sessionId);
  }

  private collisionNote(
    summary: SessionSummary,
    all: readonly Collision[],
    kind: Collision["kind"],
  ): SessionNote | undefined {
    const collisions = all.flatMap((collision) => {
      const other = this.options.summaries.get(collision.otherId);
      return other && collision.kind === kind ? { ...collision, other } : [];
    });
    const [one, second] = collisions;
    if (!one) return undefined;
    const whom = second
      ? `${collisions.length} sessions`
      : `“${oneLine(distinctTitle(one.other), 24)}”`;
    const sentences = collisions.slice(0, 5).map(({ other, files }) => {
      const [name, list] = [`“${oneLine(distinctTitle(other), 50)}”`, nameSome(files)];
      return kind === "conflict"
        ? `Conflicts with ${name} in ${list}.`
        : `${name} also wrote ${list} in this folder.`;
    });
    const isUrgent = [summary, ...collisions.map(({ other }) => other)].some((it) =>
      isLive(it.state),
    );
    return {
      kind: kind === "conflict" || isUrgent ? "warning" : "plain",
      brief: kind === "conflict" ? `conflicts with ${whom}` : `shares files with ${whom}`,
      isConflict: kind === "conflict",
      text: joinPresent(
        [...sentences, collisions.length > 5 && `And ${collisions.length - 5} more.`],
        " ",
      ),
    };
  }
}
