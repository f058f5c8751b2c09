import * as vscode from "vscode";
import { joinPresent, oneLine } from "../../base/format";
import { blocked } from "../../base/problem";
import { distinctTitle } from "../../sessions/candidates";
import { cardLabel, isLive, stateIcon, type TaskCard } from "../../sessions/cards/card";
import { formatStatus } from "../../sessions/session-status";
import type { SessionSummary } from "../../sessions/session-summary";
import type { SessionSummaries } from "../../sessions/summaries";
import { noIcons } from "../dialogs/escape-markup";
import { pickOne } from "../dialogs/pick";
import type { Panels } from "../panels/panels";
import { TreeNode } from "../tasks-tree/nodes";
import { SessionButton } from "../tree-row";
import { whyAsked } from "./arguments";
import type { CommandInput } from "./command";

export type SessionItem = vscode.QuickPickItem & { readonly sessionId: string };

/** A label is cut so that the description beside it stays readable. The whole title is then on a second line. */
export function titleFields(title: string): Pick<SessionItem, "label" | "detail"> {
  const [label, whole] = [noIcons(oneLine(title, 45)), noIcons(oneLine(title))];
  return label === whole ? { label } : { label, detail: whole };
}

/** `current` is the session in view. */
export function sessionItem(summary: SessionSummary, current?: string): SessionItem {
  const { id, agent, unread } = summary;
  const { state, word } = formatStatus(summary, Date.now(), true);
  return {
    sessionId: id,
    ...titleFields(distinctTitle(summary)),
    description: noIcons(
      joinPresent([id === current && "current", agent, word, unread && "unread"]),
    ),
    iconPath: new vscode.ThemeIcon(stateIcon[state]),
  };
}

function liveCardItems(cards: readonly TaskCard[], root: SessionSummary): SessionItem[] {
  return cards.flatMap((card) => {
    const { sessionId, state } = card;
    const title = titleFields(cardLabel(card));
    const description = noIcons(`${state} in ${oneLine(distinctTitle(root), 40)}`);
    const own =
      sessionId && isLive(state)
        ? [{ sessionId, ...title, description, iconPath: new vscode.ThemeIcon("indent") }]
        : [];
    return [...own, ...liveCardItems(card.cards, root)];
  });
}

/** Asks which of the given sessions is meant. The one that the user is in comes first. */
async function pickSession(
  title: string,
  summaries: SessionSummary[],
  {
    current,
    withSubAgents,
    misfit,
    clicked,
  }: { current?: string; withSubAgents?: boolean; misfit?: string; clicked?: unknown },
): Promise<string | undefined> {
  if (summaries.length === 0) {
    throw blocked(
      misfit
        ? `${misfit}, nor to any other session here.`
        : `${title} applies to no session here. Begin one with "Start Agency Work".`,
    );
  }
  const items = summaries
    .toSorted((a, b) => Number(b.id === current) - Number(a.id === current))
    .flatMap((summary) => [
      sessionItem(summary, current),
      ...(withSubAgents ? liveCardItems(summary.cards, summary) : []),
    ]);
  const placeHolder = misfit ? `${misfit}. Pick another session.` : whyAsked(clicked);
  const options = {
    title,
    placeHolder,
    matchOnDescription: true,
    matchOnDetail: true,
  };
  return (await pickOne(items, options))?.sessionId;
}

/** How to ask which session a command is for, when it is not told. */
export interface SessionQuestion {
  /** The picker's title. */
  readonly ask: string;
  /** Which sessions the picker offers. By default, all. */
  readonly filter?: (summary: SessionSummary) => boolean;
  /** The command changes nothing, so it also takes a sub-agent on screen, or the only session, without asking. */
  readonly assumeCurrent?: boolean;
  /** The command is for going to another session, so the one on screen is not meant. */
  readonly alwaysAsk?: boolean;
  /** The picker also offers the sessions' live sub-agents, and a sub-agent on screen is meant and not its root. */
  readonly withSubAgents?: boolean;
}

export interface SessionPickerServices {
  readonly summaries: SessionSummaries;
  readonly panels: Panels;
}

/**
 * The session that a command is for: the one named, the row or tab that was clicked, the one in view, or
 * else one that is picked.
 */
export async function whichSession(
  { summaries, panels }: SessionPickerServices,
  { argument, clicked }: CommandInput<{ sessionId: string }>,
  { ask, filter = () => true, assumeCurrent, alwaysAsk, withSubAgents }: SessionQuestion,
): Promise<string | undefined> {
  if (argument) return argument.sessionId;
  if (clicked instanceof TreeNode) return clicked.sessionId;
  if (clicked instanceof SessionButton) return clicked.id;
  const inTab = clicked instanceof vscode.Uri && panels.focusedTab?.sessionId;
  if (inTab) return inTab;
  const view = panels.focused?.isDeleted ? undefined : panels.focused;
  const current = assumeCurrent || withSubAgents ? view?.sessionId : view?.rootId;
  const offered = summaries.list().filter(filter);
  // `null` is a click on a row that was being redrawn, and then no session is obvious.
  if (alwaysAsk || clicked !== undefined || panels.isFocusInDoubt)
    return pickSession(ask, offered, { current, withSubAgents, clicked });
  const inView = current ? summaries.get(current) : undefined;
  if (inView && (assumeCurrent || filter(inView))) return inView.id;
  // A panel can be on screen before its session has been read.
  if (assumeCurrent && current) return current;
  if (assumeCurrent && offered.length === 1) return offered[0]?.id;
  const misfit = inView && `${ask} does not apply to “${oneLine(distinctTitle(inView), 40)}” now`;
  return pickSession(ask, offered, { withSubAgents, misfit });
}
