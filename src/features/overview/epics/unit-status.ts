// Where one unit of an epic stands, and the one thing that the user should do next.
import { joinPresent, oneLine, plural } from "../../../base/format";
import type { ActionId } from "../../../platform/agency/actions";
import type { WorkItem } from "../../../platform/agency/graph";
import { isLive } from "../../../sessions/cards/card";
import type { NoteAction, SessionNote } from "../../../sessions/session-note";
import type { EpicRun } from "../../epics";
import type { OverviewRow } from "../row";
import type { UnitAction, UnitState, UnitStatus } from "./messages";
import type { UnitWork } from "./unit-work";

export interface UnitFacts {
  readonly item: WorkItem;
  /** Whether Agency allows the action now. */
  readonly can: (id: ActionId) => boolean;
  /** The unit's most urgent session, or else its latest. */
  readonly row?: OverviewRow;
  readonly requestId?: string;
  /** Absent until Git has been read. */
  readonly work?: UnitWork;
  readonly run?: Pick<EpicRun, "state" | "holds" | "starting">;
  /** The sessions are known: OpenCode is connected, and has listed them. */
  readonly connected: boolean;
  /** Agency could not read the workbase, so `item` and `can` are as they last were. */
  readonly isStale: boolean;
}

type Maybe = NoteAction | false | undefined;
type Standing = [state: UnitState, detail?: string | false, next?: Maybe];

const forItem = (title: string, command: NoteAction["command"]): UnitAction => ({
  title,
  command,
  isForItem: true,
});
const answer: NoteAction = { title: "Answer", command: "agency.openSession", primary: true };
const retry: NoteAction = { title: "Retry", command: "agency.retry" };
const start = forItem("Start", "agency.startWork");
const goOn = forItem("Continue…", "agency.continueWork");
const review = forItem("Review", "agency.reviewChanges");
const commit: NoteAction = { title: "Ask to Commit", command: "agency.sendPrompt" };
const push = forItem("Push…", "agency.push");
const propose = forItem("Create Pull Request…", "agency.createPullRequest");
const visit = forItem("Open Pull Request", "agency.openPullRequest");
const sync = forItem("Sync", "agency.sync");
const markDone = forItem("Mark Done…", "agency.markDone");
const checkout = forItem("Open Checkout", "agency.openCheckout");
const document = forItem("Open Document", "agency.openDocument");

function checksOf(row: OverviewRow | undefined): SessionNote | undefined {
  return row?.notes.find(({ actions }) => actions?.some(({ command }) => /Check/.test(command)));
}

/** A card has room for one note. A conflict matters more than checks, unless those fail. */
function newsOf(row: OverviewRow | undefined): SessionNote | undefined {
  const checks = checksOf(row);
  const conflict = row?.notes.find(({ isConflict }) => isConflict);
  return checks?.kind === "bad" ? checks : (conflict ?? checks);
}

function releasesOf({ item, run }: UnitFacts): UnitAction[] {
  return run?.holds.get(item.id)?.actions.map((it) => forItem(it.title, it.command)) ?? [];
}

/** What Agency and Git both allow. */
function deliveriesOf({ item, can, work }: UnitFacts): Maybe[] {
  const isCommitted = !!work && !work.problem && work.uncommitted === 0 && work.commits > 0;
  return [
    isCommitted && work.unpushed > 0 && can("push") && push,
    isCommitted && work.canPropose && can("pr") && propose,
    item.pullRequest && visit,
    can("complete") && item.status !== "open" && markDone,
  ];
}

/** For a unit that has been started, and whose agent is at rest. */
function atRest(facts: UnitFacts): Standing {
  const { item, can, row, work } = facts;
  const { pullRequest } = item;
  const pr = pullRequest && (pullRequest.state ?? "open");
  if (pr === "merged") return ["pull request merged", undefined, can("sync") && sync];
  const isCutShort = !!row && ["stopped", "cut off", "empty"].includes(row.state);
  const hasRun = !!row && row.state !== "idle";
  const ran = isCutShort ? "stopped" : hasRun ? "finished its run" : "started";
  const state = pr ? (pr === "closed" ? "pull request closed" : "pull request open") : ran;
  const checks = checksOf(row);
  if (!work) return [checks?.kind === "bad" ? "checks fail" : state];
  if (work.problem) return [state, work.problem, work.exists ? checkout : can("work") && goOn];
  const { uncommitted, commits, unpushed } = work;
  const isEmpty = uncommitted + commits === 0 && !pr;
  const detail =
    uncommitted > 0
      ? plural(uncommitted, "uncommitted file")
      : unpushed > 0
        ? `${plural(unpushed, "commit")} to push`
        : !pr && (isEmpty ? `nothing ${row?.changes ? "left " : ""}to deliver` : "pushed");
  const next = (): Maybe => {
    if (checks?.kind === "busy") return undefined;
    if (checks?.kind === "bad") return checks.actions?.[0];
    if (isEmpty && ran !== "finished its run") return can("work") && goOn;
    const isOutForReview = pr && uncommitted + unpushed === 0;
    if (!isEmpty && !isOutForReview && work.reviewed === false) return review;
    if (uncommitted > 0) return hasRun ? commit : checkout;
    // Agency pushes no branch that lacks its base.
    if (unpushed > 0 && row?.flags.includes("needs-merge")) return can("work") && goOn;
    return deliveriesOf(facts).find(Boolean);
  };
  return checks?.kind === "bad"
    ? ["checks fail", joinPresent([detail, pr && state]), next()]
    : [state, detail, next()];
}

function standingOf(facts: UnitFacts): Standing {
  const { item, can, row, run, connected } = facts;
  if (connected && row) {
    const { concern, state, notes } = row;
    const noteOf = (flag: string) => notes.find(({ flags }) => flags?.includes(flag));
    if (concern === "waiting") return ["needs you", row.asks, answer];
    if (concern === "silent") return ["silent", row.activity, noteOf("silent")?.actions?.at(-1)];
    if (state === "starting") return ["starting"];
    if (isLive(state) || state === "background")
      return [
        "running",
        joinPresent([
          item.finished && `marked ${item.status}`,
          row.retry ? `retrying: ${row.retry.reason}` : row.activity,
        ]),
      ];
    const queued = noteOf("in-queue");
    if (queued?.flags?.includes("on-hold")) return ["held", queued.text, queued.actions?.[0]];
    if (queued) return ["queued", `number ${row.queuePosition}`];
    if (concern === "limit" && !item.finished)
      return [
        row.limitRaised ? "stopped" : "at its limit",
        row.limitRaised ? "limit raised, can go on" : undefined,
        noteOf("atLimit")?.actions?.[0],
      ];
  }
  if (item.finished) return [item.status === "done" ? "done" : "dropped"];
  if (!item.unit) return ["blocked", "it has no phases"];
  if (connected && run?.starting.includes(item.id)) return ["starting"];
  const hold = run?.holds.get(item.id);
  if (hold) {
    const why = hold.kind === "cancelled" ? hold.brief : `${hold.brief}: ${hold.reason}`;
    return ["held", why, !hold.remedy && releasesOf(facts)[0]];
  }
  if (item.status === "open" && !item.ready) {
    const others = new Set(item.blockers.map(({ key }) => key).filter((key) => key !== item.key));
    return ["blocked", others.size > 0 ? `by ${[...others].join(", ")}` : item.blockers[0]?.reason];
  }
  // The run holds a reopened unit, so this one has ended before its new status could be read.
  if (item.status === "open" && run?.state === "running" && row && row.state !== "idle")
    return ["started"];
  if (item.status === "open")
    return ["ready", undefined, run?.state !== "running" && can("work") && start];
  if (!connected) return ["unknown", "not connected to OpenCode"];
  if (row?.unsent) return ["failed", "a queued message was not sent"];
  return row?.state === "failed" ? ["failed", row.reason, retry] : atRest(facts);
}

export function unitStatusOf(facts: UnitFacts): UnitStatus {
  const { item, can, row, work, connected, isStale, requestId } = facts;
  const [state, detail, wanted] = standingOf(facts);
  // A request can be answered whatever Agency says.
  const next = (isStale ? wanted === answer && answer : connected && wanted) || undefined;
  const isBusy = !connected || isStale || !!row?.flags.includes("live") || state === "starting";
  const hasWork = !!work?.exists && work.uncommitted + work.commits > 0;
  const all = [
    next,
    (hasWork || !!row?.changes) && review,
    ...(isBusy ? [] : [...releasesOf(facts), ...deliveriesOf(facts)]),
    ...(row?.actions ?? []),
    !isBusy && item.status === "working" && can("work") && goOn,
    work?.exists && checkout,
    document,
    !isStale && forItem("All Task Actions…", "agency.showActions"),
  ].filter((action) => action instanceof Object);
  const checks = item.finished ? checksOf(row) : newsOf(row);
  return {
    state,
    detail: detail ? oneLine(detail, 400) : undefined,
    remedy: state === "held" && !next ? facts.run?.holds.get(item.id)?.remedy : undefined,
    checks: checks && { brief: checks.brief, text: checks.text, kind: checks.kind },
    next,
    actions: all.filter((it, at) => all.findIndex(({ command }) => command === it.command) === at),
    requestId: next === answer ? requestId : undefined,
  };
}
