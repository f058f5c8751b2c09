import * as vscode from "vscode";
import { formatCost, joinPresent, oneLine, plural, shortenDuration } from "../../base/format";
import { formatDiffStat } from "../../platform/opencode/data/file-change";
import { describeRequest, type Request } from "../../platform/opencode/data/request";
import type { RunningShell } from "../../platform/opencode/data/shell";
import { concernOf } from "../../sessions/attention";
import type { CandidateSummary } from "../../sessions/candidates";
import { canStop, formatCard, isLive, type TaskCard } from "../../sessions/cards/card";
import { hasDrifted } from "../../sessions/drift";
import { forkFirst } from "../../sessions/fork-label";
import { formatStatus } from "../../sessions/session-status";
import type { SessionSummary } from "../../sessions/session-summary";
import { formatTodos } from "../../sessions/todos";
import type { SessionDiffs } from "../session-diffs";
import type { SessionNotes } from "../session-notes";
import { sessionIcon, stateThemeIcon } from "../state-icons";
import { TreeRow } from "../tree-row";
import { fitLabel, roomAt, widthOfFact } from "./fit-label";
import { briefsAfter, mainFact } from "./main-fact";

export type RowContent =
  | { readonly kind: "session"; readonly summary: SessionSummary }
  | { readonly kind: "comparison"; readonly candidates: readonly CandidateSummary[] }
  | { readonly kind: "card"; readonly card: TaskCard }
  | { readonly kind: "request"; readonly request: Request }
  | { readonly kind: "shell"; readonly shell: RunningShell }
  | { readonly kind: "older" };

/**
 * A row of the tree. The editor tells rows apart by identity, so the object stays when its content
 * changes.
 */
export class TreeNode extends TreeRow {
  constructor(
    id: string,
    readonly parent: TreeNode | undefined,
    public content: RowContent,
  ) {
    super(id);
  }

  /** The row of the root session that this row belongs to. */
  get root(): TreeNode {
    return this.content.kind === "session" ? this : (this.parent?.root ?? this);
  }

  get depth(): number {
    return this.parent ? this.parent.depth + 1 : 0;
  }

  /** The root sessions that the row stands for. */
  get summaries(): readonly SessionSummary[] {
    const { content } = this;
    if (content.kind === "comparison") return content.candidates;
    return content.kind === "session" ? [content.summary] : [];
  }

  /** A comparison is named to a command by any of its candidates. */
  get sessionId(): string | undefined {
    const { content } = this;
    if (content.kind === "comparison") return content.candidates[0]?.id;
    if (content.kind === "session") return content.summary.id;
    if (content.kind === "card") return content.card.sessionId;
    if (content.kind === "shell") return content.shell.sessionId;
    return content.kind === "request" ? content.request.sessionId : undefined;
  }
}

export interface RowSources {
  readonly sessionDiffs: SessionDiffs;
  readonly sessionNotes: SessionNotes;
}

const modeWords = { edits: "allow edits", all: "allow all" };
/** How much of a row its main fact can take from the title. */
const factWidth = { openEnded: 100, most: 130 };

/** Asking the `sources` starts their work, so a view that is hidden gives none. */
export function sessionItem(
  summary: SessionSummary,
  sources: RowSources | undefined,
  now: number,
  connected: boolean,
  room = roomAt(300, 2),
): vscode.TreeItem {
  const { diffStat, checkout } = sources?.sessionDiffs.of(summary.id) ?? {};
  const notes = sources?.sessionNotes.of(summary.id) ?? [];
  const briefs = notes.map(({ brief }) => brief && oneLine(brief));
  const { state, word, duration, detail } = formatStatus(summary, now, connected);
  const { candidate } = summary;
  const label = oneLine(candidate?.name ?? forkFirst(summary.title));
  const drifted = hasDrifted(summary);
  const agent = drifted ? `${summary.agent} (pinned: ${summary.pinned})` : summary.agent;
  const round =
    summary.round === 0 ? "interview" : summary.round !== undefined && `round ${summary.round}`;
  const worktree = checkout?.owner === "git";
  const shownAgent = !candidate?.name.includes(` ${agent} ·`) && agent;
  const figures = [
    formatTodos(summary.todos),
    formatDiffStat(diffStat),
    duration,
    summary.cost > 0 && formatCost(summary.cost),
  ];
  const facts = [shownAgent, round, word, summary.unread && "unread", ...figures];
  const branch = worktree && (checkout.branch ?? "detached");
  const why = detail && state !== "running" && oneLine(detail);
  const mode = summary.permissionMode && modeWords[summary.permissionMode];
  const main = mainFact(summary, notes, now, connected);
  const mainWidth = main.isOpenEnded
    ? factWidth.openEnded
    : Math.min(widthOfFact(main.text), factWidth.most);
  const news = briefsAfter(main, notes);
  const rest = [drifted && agent, ...news, round, branch && oneLine(branch, 32), ...figures, why];
  const isSaid = (it: unknown): boolean => main.text.endsWith(` ${String(it)}`);
  const saysDuration = duration && isSaid(shortenDuration(duration));
  const unsaid = rest.filter((it) => !isSaid(it) && !(saysDuration && it === duration));
  return {
    label: fitLabel(
      label,
      room - mainWidth - (mode ? widthOfFact(`${mode} · `) : 0),
      main.isOpenEnded,
    ),
    description: joinPresent([...new Set([mode, main.text, ...unsaid, shownAgent])]),
    tooltip: joinPresent(
      [
        summary.title,
        joinPresent([...facts, branch, mode]),
        detail,
        ...notes.map(({ text }) => text),
        summary.directory,
      ],
      "\n",
    ),
    accessibilityInformation: {
      label: joinPresent([label, ...facts, branch, why, ...new Set([...briefs, mode])], ", "),
    },
    iconPath: sessionIcon(summary, notes, connected),
    contextValue: joinPresent(
      [
        "root",
        connected && canStop(summary) && "live",
        drifted && "drifted",
        worktree && "worktree",
        !!diffStat?.files && "changed",
        checkout?.snapshots !== false && summary.round === undefined && "turns",
        summary.undone && "undone",
        candidate && "candidate",
        ...notes.flatMap(({ flags }) => flags ?? []),
      ],
      " ",
    ),
  };
}

/** What needs the user comes first, so that it shows even while the row is closed. */
function comparisonItem(
  candidates: readonly CandidateSummary[],
  { sessionNotes }: RowSources,
  now: number,
  connected: boolean,
  room: number,
): vscode.TreeItem {
  const states = candidates.map((it) => {
    const concern = concernOf(it);
    if (concern === "limit") return it.limitRaised ? "can go on" : "at limit";
    return concern === "silent" ? concern : formatStatus(it, now, connected).state;
  });
  const rank = (state: (typeof states)[number]): number => {
    if (state === "waiting") return 0;
    if (state === "silent" || state === "at limit" || state === "can go on") return 1;
    if (state !== "disconnected" && isLive(state)) return 2;
    return state === "done" ? 4 : 3;
  };
  const distinct = [...new Set(states)].sort((a, b) => rank(a) - rank(b));
  const [first = "done"] = distinct;
  const urgent = rank(first) < 3 && candidates[states.indexOf(first)];
  // A candidate that has never run is best described by its note, such as "setup failed".
  const words = distinct.flatMap((state) =>
    candidates
      .filter((_, index) => states[index] === state)
      .map(({ id }) =>
        state === "idle" ? (sessionNotes.of(id)[0]?.brief ?? "not started") : state,
      ),
  );
  const counts = Map.groupBy(words, (word) => word);
  const unread = candidates.filter((it) => it.unread).length;
  const cost = candidates.reduce((total, it) => total + it.cost, 0);
  const landed = candidates.filter(({ id }) =>
    sessionNotes.of(id).some(({ flags }) => flags?.includes("onBase")),
  );
  const facts = [
    !urgent &&
      landed.length > 0 &&
      `#${landed.map((it) => it.candidate.number).join(", #")} landed`,
    ...[...counts].map(([word, members]) => `${members.length} ${word}`),
    unread > 0 && `${unread} unread`,
    cost > 0 && formatCost(cost),
  ];
  const topic = candidates[0]?.candidate.topic ?? "";
  const label = `Compare: ${oneLine(topic, 40)}`;
  return {
    label: fitLabel(label, room - widthOfFact(facts.find(Boolean) || "")),
    description: joinPresent(facts),
    tooltip: `${topic}\n${joinPresent(facts)}`,
    accessibilityInformation: { label: joinPresent([label, ...facts], ", ") },
    iconPath: urgent ? sessionIcon(urgent, [], connected) : new vscode.ThemeIcon("git-compare"),
    contextValue: "comparison",
  };
}

function cardItem(card: TaskCard, now: number, connected: boolean, room: number): vscode.TreeItem {
  const { label, state, calls, duration, detail, usage } = formatCard(card, now, connected);
  const brief = detail && oneLine(detail);
  const main = joinPresent([
    joinPresent([state, duration && shortenDuration(duration)], " "),
    card.toolCalls !== undefined && plural(card.toolCalls, "tool"),
  ]);
  // The label must not change with every digit.
  const widest = isLive(card.state) ? widthOfFact("running 00s · 00 tools") : 0;
  return {
    label: fitLabel(oneLine(card.description ?? label), room - Math.max(widest, widthOfFact(main))),
    description: joinPresent([main, brief, card.description && card.agent]),
    tooltip: joinPresent([label, joinPresent([state, calls, duration]), detail, usage], "\n"),
    accessibilityInformation: {
      label: joinPresent([label, state, calls, duration, brief, usage], ", "),
    },
    iconPath: stateThemeIcon(state),
    contextValue:
      card.sessionId && joinPresent(["card", connected && canStop(card) && "live"], " "),
  };
}

function requestItem(request: Request): vscode.TreeItem {
  const description = describeRequest(request);
  return {
    label: oneLine(description),
    tooltip: description,
    accessibilityInformation: {
      label: `${oneLine(description)}, ${request.kind}, waiting for you`,
    },
    iconPath:
      request.kind === "question"
        ? stateThemeIcon("waiting")
        : new vscode.ThemeIcon("shield", stateThemeIcon("waiting").color),
    contextValue: request.kind,
  };
}

function shellItem({ command }: RunningShell): vscode.TreeItem {
  const label = oneLine(command);
  return {
    label,
    description: "running in the background",
    tooltip: command,
    accessibilityInformation: { label: `${label}, running in the background` },
    iconPath: new vscode.ThemeIcon("terminal"),
    contextValue: "shell",
  };
}

/** Labels and tooltips are plain strings, in which the editor reads no markup. */
export function itemOf(
  node: TreeNode,
  sources: RowSources,
  now: number,
  connected: boolean,
  viewWidth: number,
): vscode.TreeItem {
  const { content } = node;
  const room = roomAt(viewWidth, node.depth);
  switch (content.kind) {
    case "session":
      return sessionItem(content.summary, sources, now, connected, room);
    case "comparison":
      return comparisonItem(content.candidates, sources, now, connected, room);
    case "card":
      return cardItem(content.card, now, connected, room);
    case "request":
      return requestItem(content.request);
    case "shell":
      return shellItem(content.shell);
    case "older":
      return {
        label: "Load older sessions",
        iconPath: new vscode.ThemeIcon("ellipsis"),
        command: { title: "Load Older Sessions", command: "agency.loadOlder" },
      };
  }
}
