import { oneLine, plural } from "../../base/format";
import {
  awaitedRetry,
  hasSpoken,
  isOpen,
  lastStep,
  toolsOf,
  type AssistantMessage,
  type Message,
  type Notice,
} from "../../platform/opencode/data/message";
import type { Session } from "../../platform/opencode/data/session";
import { isUnreached } from "../../platform/opencode/data/unreached";
import { backgroundShellsOf } from "../background-shells";
import type { SessionRecord } from "../store/record";
import { labelOf } from "../tools/present-call";
import type { State } from "./card";
import { stateOf, type Progress } from "./card";

function isUnderWay({ topic, title, userShell }: Notice): boolean {
  return topic === "compaction" ? title.endsWith("…") : userShell?.status === "running";
}

/** The progress of a session that the service says is running. */
export function liveProgress({ outline, forUser, session }: SessionRecord): Progress {
  // What it does there, and whether it waits, is not known here.
  if (session.unreachable) return { state: "running", activity: "in another window" };
  const step = lastStep(outline);
  const open = step?.completed === undefined ? step : undefined;
  const retry = open && awaitedRetry(open);
  const tool = open && toolsOf(open).findLast(isOpen);
  const last = outline.at(-1);
  const activity = tool
    ? labelOf(tool, { directory: session.directory })
    : last?.kind === "notice" && isUnderWay(last)
      ? oneLine(last.title)
      : undefined;
  if (forUser.length > 0) return { state: "waiting", activity };
  return retry ? { state: "retrying", retry } : { state: "running", activity };
}

/** How the last run in these messages ended, if the messages record an end. */
export function recordedEnd(messages: readonly Message[]): Progress | undefined {
  const last = messages.findLast(
    ({ kind }, index) => kind !== "agent" && kind !== "notice" && !isUnreached(messages, index),
  );
  if (last?.kind === "idle") {
    const reason = last.outcome === "failed" ? last.error?.message : undefined;
    const needsKey = last.error?.cause === "key";
    return {
      state: stateOf[last.outcome],
      ended: last.created,
      reason,
      ...(needsKey && { needsKey }),
    };
  }
  // A dismissed question ends the run with no idle message.
  return last?.kind === "assistant" && last.error?.aborted
    ? { state: "stopped", ended: last.completed }
    : undefined;
}

const cutOffReasons: Record<string, string> = {
  length: "The reply was cut off at the model's output limit.",
  "content-filter": "The reply was cut off by the provider's content filter.",
};

/** What is wrong with a step that OpenCode counts as a success, if it is the last of its run. */
export function shortfallOf(
  step: AssistantMessage,
): Pick<Progress, "state" | "reason"> | undefined {
  if (step.completed === undefined || !step.finish || step.error) return undefined;
  const reason = cutOffReasons[step.finish];
  if (reason) return { state: "cut off", reason };
  if (hasSpoken(step) || toolsOf(step).length > 0) return undefined;
  return { state: "empty", reason: "The model ended its turn with an empty reply." };
}

/** The history, or only its end if no more has been read. */
export function latestMessages({ outline, tail = [] }: SessionRecord): readonly Message[] {
  return outline.length > 0 ? outline : tail;
}

/**
 * When the latest run began. A run that OpenCode resumed after a restart began with its prompt, so its
 * start is unknown while that prompt is not loaded.
 */
export function runStart(record: SessionRecord): number | undefined {
  const { busyAt } = record.session;
  const messages = latestMessages(record);
  const at = messages.findLastIndex(
    (it) => it.kind === "notice" && it.title.endsWith("Continuing after restart"),
  );
  const isEarlier = (it: Message): boolean => it.kind !== "notice" && it.created < (busyAt ?? 0);
  if (at < 0 || messages.slice(at).some(isEarlier)) return busyAt;
  const before = messages.slice(0, at).findLast(({ kind }) => kind === "user" || kind === "idle");
  return before?.kind === "idle" ? busyAt : before?.created;
}

/** Adds that commands still run in the background. A failure matters more, and stays. */
export function withShells<T extends Pick<Progress, "reason"> & { state: State | "idle" }>(
  progress: T,
  count: number,
): T {
  if (count === 0 || progress.state === "failed") return progress;
  return { ...progress, state: "background", reason: `${plural(count, "command")} still running` };
}

/** How the latest run of a session that is not running ended. `undefined` if it never ran. */
export function restingProgress(record: SessionRecord): Progress | undefined {
  const messages = latestMessages(record);
  const end = endBeforeRedo(record.session, messages) ?? latestEnd(record.session, messages);
  const last = messages.findLast(({ kind }) => kind === "assistant" || kind === "user");
  const isCurrent =
    end?.state === "done" && messages.some((it) => it.kind === "idle" && it.created === end.ended);
  const shortfall = isCurrent && last?.kind === "assistant" ? shortfallOf(last) : undefined;
  return end && withShells({ ...end, ...shortfall }, backgroundShellsOf(record).length);
}

/**
 * OpenCode records a redo or a compaction as a successful run with no steps. That says nothing of how the
 * work ended.
 */
function endBeforeRedo(
  { busyAt = 0 }: Session,
  messages: readonly Message[],
): Progress | undefined {
  const said = messages.filter(({ kind }) => kind !== "agent" && kind !== "notice");
  const isRedo = (it: Message, index: number): boolean =>
    it.kind === "idle" &&
    it.outcome === "succeeded" &&
    recordedEnd(said.slice(Math.max(0, index - 1), index)) !== undefined;
  const work = said.slice(0, said.findLastIndex((it, index) => !isRedo(it, index)) + 1);
  if (work.length === said.length || (said.at(-1)?.created ?? 0) < busyAt) return undefined;
  const runStart =
    work.findLastIndex(({ kind }, index) => kind === "idle" && index < work.length - 1) + 1;
  const end = recordedEnd(work);
  return end && { ...end, started: work[runStart]?.created };
}

function latestEnd(session: Session, outline: readonly Message[]): Progress | undefined {
  const { busyAt, idleAt, outcome } = session;
  const recorded = recordedEnd(outline);
  if (
    recorded &&
    (recorded.ended ?? 0) >= (idleAt ?? 0) &&
    (recorded.ended ?? 0) >= (busyAt ?? 0)
  ) {
    return recorded;
  }
  if (outcome && idleAt !== undefined && idleAt >= (busyAt ?? 0)) {
    return { state: stateOf[outcome], ended: idleAt };
  }
  // The service stopped during the run, at a time that nothing records.
  return busyAt === undefined ? undefined : { state: "stopped" };
}
