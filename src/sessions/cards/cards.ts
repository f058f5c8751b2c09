import { isOpen, lastStep, toolsOf, type Message } from "../../platform/opencode/data/message";
import { isFromPlugin, promptIn } from "../../platform/opencode/data/plugin-message";
import { isFromOrigin } from "../../platform/opencode/data/session";
import { costOf } from "../cost";
import type { SessionRecord } from "../store/record";
import type { Store } from "../store/store";
import { isLive, stateOf, type Progress, type TaskCard } from "./card";
import { linkChildren, type Link, type RememberedLinks } from "./links";
import { liveProgress, recordedEnd, restingProgress } from "./progress";

/** The stretch of a child's outline that one call is responsible for. */
interface CallTurn {
  readonly from: number;
  /** Absent for the child's latest turn. */
  readonly to?: number;
}

/** The cards of the work that a session delegated, oldest first, each with its nested cards. */
export function cardsOf(
  store: Store,
  remembered: RememberedLinks,
  sessionId: string,
  above: readonly string[] = [],
): TaskCard[] {
  const parent = store.get(sessionId);
  if (!parent || above.includes(sessionId)) return [];
  const below = ({ session }: SessionRecord): TaskCard[] =>
    cardsOf(store, remembered, session.id, [...above, sessionId]);
  const { links, unclaimed } = linkChildren(store, remembered, parent);
  const cards = unclaimed.map((child) => childCard(parent, child, { from: 0 }, below(child)));
  for (const [childId, calls] of Map.groupBy(links, (link) => link.childId)) {
    const child = childId === undefined ? undefined : store.get(childId);
    const nested = child ? below(child) : [];
    const turns = child ? turnsOf(child, calls) : [];
    for (const [index, call] of calls.entries()) {
      let turn = turns[index];
      if (child && turn && isFromOrigin(parent.session, call.since))
        turn = untilFork(parent, child, turn, call);
      const deleted = childId !== undefined && store.isDeleted(childId);
      cards.push(
        child && turn
          ? childCard(parent, child, turn, nested, call)
          : { ...callCard(parent, call, deleted), sessionId: child?.session.id },
      );
    }
  }
  const order = new Map(links.map(({ id }, index) => [id, index]));
  return cards.sort(
    (a, b) => a.created - b.created || (order.get(a.id) ?? 0) - (order.get(b.id) ?? 0),
  );
}

/**
 * A fork has only a copy of the call, and none of what the child has done for the original since. The
 * turn is absent if the child was still at work.
 */
function untilFork(
  { session: fork }: SessionRecord,
  { running, outline }: SessionRecord,
  turn: CallTurn,
  call: Link,
): CallTurn | undefined {
  if (isOpen(call.tool)) return undefined;
  const later = outline.findIndex(({ created }) => created > fork.created);
  const to = later < 0 ? outline.length : later;
  if ((turn.to ?? Infinity) <= to || (later < 0 && !running)) return turn;
  return recordedEnd(outline.slice(turn.from, to)) && { ...turn, to };
}

/**
 * Splits a child's outline between the calls that used the child. A call whose prompt has not arrived
 * has no turn.
 */
function turnsOf(
  { session, outline }: SessionRecord,
  calls: readonly Link[],
): (CallTurn | undefined)[] {
  let previous = -1;
  const starts = calls.map(({ prompt = "", since, verbatim }, position) => {
    const start = outline.findIndex(
      (message, index) =>
        index > previous &&
        message.created >= since &&
        (verbatim
          ? promptIn(message)?.trimEnd().endsWith(prompt.trimEnd())
          : promptIn(message)?.includes(prompt.trim())),
    );
    previous = Math.max(previous, start);
    return position === 0 && session.created >= since ? 0 : start;
  });
  return starts.map((from, position) => {
    if (from < 0) return undefined;
    const later = starts.slice(position + 1);
    const to = later.find((start) => start >= 0);
    const handedOver = later.length > 0 && recordedEnd(outline) !== undefined;
    return { from, to: to ?? (handedOver ? outline.length : undefined) };
  });
}

function childCard(
  parent: SessionRecord,
  child: SessionRecord,
  turn: CallTurn,
  nested: readonly TaskCard[],
  call?: Link,
): TaskCard {
  const { session, outline } = child;
  const messages = outline.slice(turn.from, turn.to);
  const steps = messages.filter((message) => message.kind === "assistant");
  const started = turn.from === 0 ? session.created : (messages[0]?.created ?? session.created);
  const until = (turn.to === undefined ? undefined : outline[turn.to]?.created) ?? Infinity;
  const cards = nested.filter(({ created }) => created >= started && created < until);
  const whole = turn.from === 0 && turn.to === undefined;
  const own = turnProgress(parent, child, turn, messages);
  // A plugin can make a child and then fail to start it, or give up on it.
  const unstarted = steps.length === 0 && !child.running && child.outlineComplete;
  const givenUp =
    own.state === "stopped" || (!isLive(own.state) && own.state !== "failed" && call?.surelyFailed);
  const reason = call && (unstarted || givenUp) ? failureOf(parent, call) : undefined;
  const progress: Progress = reason
    ? { state: "failed", reason, ended: own.ended ?? call?.tool.ended }
    : own;
  const waiting = cards.some(({ state }) => state === "waiting");
  return {
    ...progress,
    ...(waiting && { state: "waiting", ended: undefined }),
    id: call?.id ?? session.id,
    sessionId: session.id,
    agent: steps.at(-1)?.agent ?? session.agent ?? call?.agent,
    description: call?.description ?? session.title,
    created: call?.since ?? session.created,
    started,
    toolCalls: child.outlineComplete ? steps.flatMap(toolsOf).length : undefined,
    model: steps.at(-1)?.model ?? session.model,
    tokens: whole ? session.tokens : sum(steps, "tokens"),
    cost: (whole ? costOf(child) : sum(steps, "cost")) + sum(cards, "cost"),
    cards,
  };
}

/** A plugin reports a failure in the call's output or, for a background task, in a later message. */
function failureOf({ outline }: SessionRecord, { failure, jobId }: Link): string | undefined {
  if (failure || !jobId) return failure;
  return outline
    .filter(isFromPlugin)
    .map(({ failedJobs }) => failedJobs?.[jobId])
    .find(Boolean);
}

function turnProgress(
  parent: SessionRecord,
  child: SessionRecord,
  turn: CallTurn,
  messages: readonly Message[],
): Progress {
  if (turn.to !== undefined) {
    // A follow-up can join a run that is under way. The earlier call then ends with that run.
    const idle = child.outline.slice(turn.to).find(({ kind }) => kind === "idle");
    const end = recordedEnd(messages) ?? (idle && recordedEnd([idle]));
    if (end) return end;
  }
  if (child.running || child.asks) return liveProgress(child);
  const expected = parent.running && child.session.created >= (parent.session.busyAt ?? 0);
  return restingProgress(child) ?? { state: expected ? "starting" : "stopped" };
}

/**
 * The card of a call that has no child: the child is not created yet, was deleted, will never be
 * created, or works for another session.
 */
function callCard(parent: SessionRecord, call: Link, deleted: boolean): TaskCard {
  const { id, agent, description, since } = call;
  return {
    ...callProgress(parent, call, deleted),
    ...(deleted && { deleted }),
    id,
    agent,
    description,
    created: since,
    cards: [],
  };
}

function callProgress(parent: SessionRecord, call: Link, deleted: boolean): Progress {
  const { tool } = call;
  if (isOpen(tool)) {
    const current = parent.running && lastStep(parent.outline)?.id === call.messageId;
    if (!current || deleted) return { state: "stopped" };
    const asks = parent.forUser.some(
      (request) => request.kind === "permission" && request.callId === tool.id,
    );
    return { state: asks ? "waiting" : "starting" };
  }
  const span = { started: tool.started, ended: tool.ended };
  if (tool.error?.aborted || call.aborted) return { ...span, state: "stopped" };
  if (tool.error) return { ...span, state: "failed", reason: tool.error.message };
  const reason = failureOf(parent, call);
  if (reason) return { ...span, state: "failed", reason };
  if (!call.background) return { ...span, state: "done" };
  // A background call completes at once. Its real end is reported to the parent later.
  for (const message of parent.outline) {
    if (message.kind !== "notice" || message.created < tool.started) continue;
    if (message.result && message.result.childId === call.childId) {
      return { ...span, state: stateOf[message.result.outcome], ended: message.created };
    }
  }
  // No event says that a plugin has given up a queued task.
  const abandoned = !call.childId && !parent.running;
  return {
    state:
      deleted || abandoned || isFromOrigin(parent.session, call.since) ? "stopped" : "starting",
  };
}

function sum<Key extends string>(items: readonly Partial<Record<Key, number>>[], key: Key): number {
  return items.reduce((total, item) => total + (item[key] ?? 0), 0);
}
