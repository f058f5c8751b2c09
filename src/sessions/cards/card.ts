import {
  capitalize,
  formatCost,
  formatDuration,
  formatTokens,
  joinPresent,
  plural,
} from "../../base/format";
import type { Retry } from "../../platform/opencode/data/message";
import type { RunOutcome } from "../../platform/opencode/data/session";

export type State =
  | "starting"
  | "running"
  | "waiting"
  | "retrying"
  /** The run has ended, and a command that it started still runs. The command's end starts a new run. */
  | "background"
  | "done"
  /** The run has ended without a reply. */
  | "empty"
  | "cut off"
  | "failed"
  | "stopped";

/** Where a run stands. A value that is not known is absent. */
export interface Progress {
  readonly state: State;
  readonly started?: number;
  readonly ended?: number;
  /** The tool in use. */
  readonly activity?: string;
  readonly retry?: Retry;
  /** Why the run is not plainly done. */
  readonly reason?: string;
  /** The run failed for want of a valid key. */
  readonly needsKey?: boolean;
}

/** A child session, plus what is known of the tool call that started it. */
export interface TaskCard extends Progress {
  readonly id: string;
  /** Absent while there is no child to open. */
  readonly sessionId?: string;
  readonly deleted?: boolean;
  readonly agent?: string;
  readonly description?: string;
  readonly toolCalls?: number;
  readonly model?: string;
  readonly tokens?: number;
  /** Includes the cost of the nested cards. */
  readonly cost?: number;
  /** When the tool call was made. */
  readonly created: number;
  readonly cards: readonly TaskCard[];
}

export const stateOf: Record<RunOutcome, State> = {
  succeeded: "done",
  failed: "failed",
  interrupted: "stopped",
};

/** Codicon names, shared by the tree and the panel. */
export const stateIcon: Record<State | "idle" | "disconnected", string> = {
  starting: "circle-large-outline",
  running: "loading",
  waiting: "question",
  retrying: "history",
  background: "terminal",
  done: "pass",
  empty: "warning",
  "cut off": "warning",
  failed: "error",
  stopped: "stop-circle",
  idle: "comment",
  disconnected: "debug-disconnect",
};

export function isLive(state: State | "idle"): boolean {
  return ["starting", "running", "waiting", "retrying"].includes(state);
}

/** Whether Stop has something to end. */
export function canStop({
  state,
  shells,
}: {
  state: State | "idle";
  shells?: readonly unknown[];
}): boolean {
  return isLive(state) || state === "background" || Boolean(shells?.length);
}

export function anyLive(cards: readonly TaskCard[]): boolean {
  return cards.some((card) => isLive(card.state) || anyLive(card.cards));
}

export function cardLabel({ agent, description }: Pick<TaskCard, "agent" | "description">): string {
  return joinPresent([joinPresent([agent && capitalize(agent), "Task"], " "), description], " — ");
}

/** How the views word a run's progress. Without a connection nothing is shown as live. */
export function formatProgress(
  progress: Omit<Progress, "state"> & { state: State | "idle" },
  now: number,
  connected: boolean,
): { state: State | "idle" | "disconnected"; duration?: string; detail?: string } {
  const { state, started, retry } = progress;
  if (canStop({ state }) && !connected) return { state: "disconnected" };
  const until = isLive(state) ? now : progress.ended;
  const known = started !== undefined && until !== undefined;
  const duration = known ? formatDuration(until - started) : undefined;
  if (state !== "retrying" || !retry) {
    return { state, duration, detail: progress.reason ?? progress.activity };
  }
  const when = retry.at > now ? `in ${formatDuration(retry.at - now + 999)}` : "under way";
  return { state, duration, detail: `attempt ${retry.attempt} ${when}: ${retry.reason}` };
}

export function formatCard(card: TaskCard, now: number, connected: boolean) {
  const progress = formatProgress(card, now, connected);
  return {
    ...progress,
    label: cardLabel(card),
    detail: card.deleted ? "session deleted" : progress.detail,
    calls: card.toolCalls === undefined ? undefined : plural(card.toolCalls, "tool call"),
    usage: joinPresent([
      card.model,
      !!card.tokens && `${formatTokens(card.tokens)} tokens`,
      !!card.cost && formatCost(card.cost),
    ]),
  };
}
