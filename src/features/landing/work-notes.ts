// Puts one fact about a session's work into words, with the next steps as buttons.
import { capitalize, formatDuration, joinPresent, oneLine } from "../../base/format";
import { nameSome } from "../../base/list-names";
import { distinctTitle } from "../../sessions/candidates";
import type { NoteAction, SessionNote } from "../../sessions/session-note";
import type { SessionSummary } from "../../sessions/session-summary";
import type { ProjectCommands } from "../worktrees";
import type { Activity } from "./activities";
import { describeDropped } from "./base-merge";
import { describeCheck } from "./checks";
import type { WorkState } from "./work-state";

const land: NoteAction = { title: "Land…", command: "agency.land" };
const runChecks: NoteAction = { title: "Run Checks", command: "agency.runChecks" };
const output: NoteAction = { title: "Output", command: "agency.showCheckOutput" };
const handOver: NoteAction = { title: "Hand to the Agent", command: "agency.handOver" };
const resolve: NoteAction = { title: "Resolve in Editor", command: "agency.resolveConflicts" };
const undo: NoteAction = { title: "Undo", command: "agency.undoLanding" };
const cleanUp: NoteAction = { title: "Clean Up…", command: "agency.discardWorktree" };
const cancel: NoteAction = { title: "Cancel", command: "agency.cancelChecks" };
const first = (action: NoteAction): NoteAction => ({ ...action, primary: true });

export function activityNote(
  { kind, step }: Pick<Activity, "kind" | "step">,
  base = "its base",
): SessionNote {
  const isLanding = kind === "landing" && step !== "waiting to land";
  return {
    kind: "busy",
    brief: isLanding ? `landing: ${step}` : step,
    text: isLanding ? `Landing on ${base}: ${step}…` : `${capitalize(step)}…`,
    flags: ["busy"],
    actions: step === "checking" ? [output, cancel] : [cancel],
  };
}

export function appliedNote({
  record: { applied },
  isApplied,
  outgoing,
  tree,
}: WorkState): SessionNote | undefined {
  if (!applied || !isApplied || !outgoing) return undefined;
  const isCurrent = applied.work === tree;
  return {
    kind: isCurrent ? "landed" : "plain",
    brief: isCurrent ? "applied" : undefined,
    text: `${isCurrent ? "Applied" : "An earlier version was applied"} to ${applied.checkout}, as uncommitted changes.`,
    flags: ["landed"],
    actions: [undo],
  };
}

/** Why a review and a landing lack the earlier part of the work. */
export function describeTaken({ taken, takenAs, base }: WorkState): string | undefined {
  const since = takenAs ? ", and has changed or taken back some since" : "";
  return (
    taken && `${base} got what was pushed as ${taken.slice(0, 7)}${since}. Only later changes land.`
  );
}

/** Says only what was pushed from here. The Git host is not asked what has become of it. */
export function proposedNote(state: WorkState): SessionNote | undefined {
  const { outgoing, tree } = state;
  const { proposed } = state.record;
  if (!proposed || !outgoing) return undefined;
  const { address } = proposed;
  const taken = describeTaken(state);
  if (proposed.tree === tree)
    return {
      kind: "plain",
      brief: "pushed",
      text: joinPresent([taken, `Pushed for the pull request ${address}`], " "),
    };
  return {
    kind: "plain",
    brief: "changed since its push",
    text:
      taken ??
      `Files have changed since they were pushed from here for the pull request ${address}`,
    actions: [{ title: "Push…", command: "agency.proposeWorktree" }],
  };
}

export function landedNote({
  record: { landing },
  landed,
  outgoing,
  checkout,
}: WorkState): SessionNote | undefined {
  if (!landing || !landed || outgoing) return undefined;
  const commit = landing.commit.slice(0, 7);
  return {
    kind: "landed",
    brief: landed === "rewritten" ? "landed" : `landed ${commit}`,
    text: `Landed on ${landing.base} as ${commit}${landed === "rewritten" ? ", which has since been rewritten" : ""}.`,
    flags: ["onBase", ...(landed === "tip" ? ["landed"] : [])],
    actions: [...(checkout ? [first(cleanUp)] : []), ...(landed === "tip" ? [undo] : [])],
  };
}

export function redundantNote({ isRedundant, takenAs, base }: WorkState): SessionNote | undefined {
  const text = takenAs
    ? `${base} had all of these changes at ${takenAs.slice(0, 7)}, and has changed or taken back some since. There is nothing to land.`
    : `${base} has already got all of these changes, so there is nothing to land.`;
  return isRedundant
    ? { kind: "plain", brief: `already in ${base}`, text, actions: [cleanUp] }
    : undefined;
}

/** For a session whose worktree's checks and landing are shown with `lead`. */
export function sharedNote(lead: SessionSummary): SessionNote {
  const name = (length: number): string => `“${oneLine(distinctTitle(lead), length)}”`;
  return {
    kind: "plain",
    brief: `shares a worktree with ${name(24)}`,
    text: `Shares its worktree with ${name(50)}, where the checks and Land for both are shown.`,
  };
}

/** When the work, as it is now, was landed or applied. */
export function deliveredAt(state: WorkState | undefined): number | undefined {
  if (state && landedNote(state)) return state.record.landing?.at;
  return state && appliedNote(state)?.kind === "landed" ? state.record.applied?.at : undefined;
}

/** The latest landing, if it did not succeed and the work has not changed since. */
export function refusalNote(
  { record: { attempt }, outgoing, tree }: WorkState,
  { active }: SessionSummary,
): SessionNote | undefined {
  if (!attempt || !outgoing || attempt.at < active || (attempt.tree ?? tree) !== tree)
    return undefined;
  const why = attempt.refusal ?? "Its window closed first. Land again.";
  return { kind: "warning", brief: "did not land", text: `Did not land. ${oneLine(why, 600)}` };
}

export function conflictNote(state: WorkState, atRest: boolean): SessionNote | undefined {
  const { conflicts = [], unresolved = [], base, checkout, lost } = state;
  if (conflicts.length + unresolved.length === 0) return undefined;
  const canResolve = atRest && checkout?.owner === "git";
  const why = lost
    ? ` The work was built on ${lost.slice(0, 7)}, which ${base} no longer has, and which must be taken out.`
    : "";
  return {
    kind: "warning",
    brief: unresolved.length > 0 ? "unresolved conflicts" : `conflicts with ${base}`,
    text:
      unresolved.length > 0
        ? `Merging ${base}: ${nameSome(unresolved)} still ${unresolved.length > 1 ? "have" : "has"} conflicts.`
        : `Conflicts with ${base} in ${nameSome(conflicts)}.${why}`,
    isConflict: true,
    flags: canResolve ? ["conflicted"] : atRest ? ["needs-merge"] : [],
    actions: canResolve ? [first(handOver), resolve] : [],
  };
}

export function droppedNote({ dropped = [] }: WorkState): SessionNote | undefined {
  if (dropped.length === 0) return undefined;
  return { kind: "warning", brief: "a conflict lost both sides", text: describeDropped(dropped) };
}

export function checkNote(
  projectCommands: ProjectCommands,
  state: WorkState,
  canLand: boolean,
): SessionNote | undefined {
  const { record, tree, checkout, outgoing, unresolved } = state;
  if (!tree || (checkout && !outgoing) || unresolved?.length) return undefined;
  const command = projectCommands.text("check");
  const { check } = record;
  const flags = [...(canLand ? ["landable"] : []), ...(check ? ["checked"] : [])];
  const landing = canLand ? [land] : [];
  if (!command) {
    const text = "No check is set, so this work would land unchecked.";
    const setCheck: NoteAction = { ...runChecks, title: "Set a Check…" };
    const actions = [first(land), setCheck];
    return canLand ? { kind: "plain", text, flags, actions } : undefined;
  }
  if (!check) {
    const text = projectCommands.needsConfirming("check")
      ? "Not checked: the workspace's check command waits for you to confirm it."
      : "Not checked yet.";
    const actions = [first(runChecks), ...landing];
    return { kind: "plain", brief: "not checked", text, flags, actions };
  }
  if (check.tree !== tree || check.command !== command || check.began < (record.setupAt ?? 0)) {
    const why =
      check.command !== command
        ? "the command has changed since"
        : check.tree === tree
          ? "the setup has run since"
          : check.treeAfter === tree
            ? "files changed while it ran. If it writes them itself, have Git ignore them"
            : "files have changed since";
    return {
      kind: check.failure ? "warning" : "plain",
      brief: "checks out of date",
      text: `The last check ${check.failure ? "failed" : "passed"}, but ${why}.`,
      flags,
      actions: [first(runChecks), output, ...landing],
    };
  }
  if (check.failure) {
    const text = `Checks fail: ${describeCheck(check)}`;
    const actions = [first(handOver), output, { ...runChecks, title: "Run Again" }];
    return { kind: "bad", brief: "checks fail", text, flags: [...flags, "failing"], actions };
  }
  const text = `Checks pass: "${oneLine(command, 60)}", in ${formatDuration(Math.max(1000, check.took ?? check.ended - check.began))}.`;
  const actions = [...landing.map(first), output];
  return { kind: "good", brief: "checks pass", text, flags, actions };
}
