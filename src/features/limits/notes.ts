import { formatCost, oneLine } from "../../base/format";
import { describeRequest } from "../../platform/opencode/data/request";
import type { NoteAction, SessionNote } from "../../sessions/session-note";
import type { SessionSummary } from "../../sessions/session-summary";
import type { CostLimits } from "./cost-limits";
import { modeNames } from "./mode";
import type { PermissionModes } from "./permission-modes";

const setLimit: NoteAction = { title: "Set limit…", command: "agency.setCostLimit" };
const leaveStopped: NoteAction = { title: "Leave stopped", command: "agency.leaveStopped" };

function raisedNotes(costLimits: CostLimits, summary: SessionSummary): SessionNote[] {
  if (!costLimits.raised(summary)) return [];
  const isOpen = summary.limitRaised === true;
  const goOn: NoteAction = { title: "Go on", command: "agency.goOn", primary: isOpen };
  return [
    {
      kind: isOpen ? "warning" : "plain",
      brief: isOpen ? "limit raised, can go on" : undefined,
      text: "Stopped at a cost limit that has since been raised, so it can go on.",
      flags: ["canGoOn", ...(isOpen ? ["atLimit"] : [])],
      actions: [goOn, ...(isOpen ? [leaveStopped] : [])],
    },
  ];
}

export function costNotes(costLimits: CostLimits, summary: SessionSummary): SessionNote[] {
  const overrun = costLimits.overrun(summary);
  if (!overrun) return raisedNotes(costLimits, summary);
  const { state, fault } = overrun;
  const [cost, limit] = [formatCost(summary.cost), formatCost(overrun.dollars)];
  if (fault) {
    const text = `It has cost ${cost}, its limit is ${limit}, and stopping it failed. ${fault}`;
    const actions = [{ title: "Stop", command: "agency.stop", primary: true } as const, setLimit];
    return [{ kind: "bad", brief: "over its cost limit", text, flags: ["overLimit"], actions }];
  }
  if (state === "stopping") {
    const text = `This session has cost ${cost}, and its limit is ${limit}, so it ends here.`;
    return [{ kind: "busy", text, flags: ["overLimit"] }];
  }
  if (state === "passed") {
    const text = `This session has cost ${cost}, and its limit is ${limit}. It takes no more prompts until you raise the limit.`;
    return [{ kind: "plain", text, flags: ["overLimit"], actions: [setLimit] }];
  }
  const isOpen = state === "stopped";
  const canGoOn = summary.round === undefined;
  const goOn = `Go on with ${formatCost(overrun.step)} more`;
  return [
    {
      kind: isOpen ? "warning" : "plain",
      brief: isOpen ? `stopped at its ${limit} limit` : undefined,
      text: `Stopped at its cost limit of ${limit}. It has cost ${cost}, sub-agents included.`,
      flags: ["overLimit", ...(canGoOn ? ["canGoOn"] : []), ...(isOpen ? ["atLimit"] : [])],
      actions: [
        ...(canGoOn ? [{ title: goOn, command: "agency.goOn", primary: isOpen } as const] : []),
        setLimit,
        ...(isOpen ? [leaveStopped] : []),
      ],
    },
  ];
}

/** Says why a request waits although the session's mode covers its kind. */
export function modeNotes(modes: PermissionModes, summary: SessionSummary): SessionNote[] {
  const { permissionMode: mode, requests } = summary;
  return requests.flatMap((request) => {
    const why = mode && modes.whyLeft(request);
    if (!why) return [];
    const text = `“${modeNames[mode]}” has left “${oneLine(describeRequest(request), 80)}” to you. ${oneLine(why, 400)}`;
    return [{ kind: "plain", text }];
  });
}
