// The reasons for which Admission sends nothing, each in words for the user.
import { oneLine } from "../../base/format";
import { blocked, type Problem } from "../../base/problem";
import {
  describeModel,
  type Backend,
  type ModelChoice,
} from "../../platform/opencode/data/backend";
import type { Queued, UserMessage } from "../../platform/opencode/data/message";
import { lastExchange } from "../../platform/opencode/data/plugin-message";
import { describeRequest } from "../../platform/opencode/data/request";
import type { Session } from "../../platform/opencode/data/session";
import type { Pending } from "./pending-requests";
import type { Submission } from "./submission";

type Kind = Pick<Submission, "origin" | "command" | "run">;

const runNames = { compact: "/compact", shell: "A shell command" };

/**
 * Interview, planning and automatic input is sent only to a session at rest, with no request of a sub-agent
 * pending. An ordinary prompt may steer a running turn.
 */
export function isStrict({ origin }: { origin: string }): boolean {
  return ["interview", "plan", "repair", "continuation", "automatic check"].includes(origin);
}

export function promptsIn(inbox: readonly Queued[]): UserMessage[] {
  return inbox.flatMap(({ message }) => (message.kind === "user" ? [message] : []));
}

/** For input that would have to wait for its turn, and cannot be held until then. */
export function cannotWait({ running }: Pending, recipient: ModelChoice): Problem {
  return blocked(
    running
      ? `A turn is running, and keeps its model. Wait for it or stop it, then change to ${describeModel(recipient)}.`
      : "A message is still queued. Send it or take it back first.",
    running ? "turn" : undefined,
  );
}

export function noTurnToSteer(): Problem {
  return blocked(
    "No turn is running, so there is none to steer. Send the queued messages instead.",
  );
}

export function requestRefusal(kind: Kind, { own, below }: Pending): Problem | undefined {
  const request = own[0] ?? (isStrict(kind) ? below[0] : undefined);
  const isServer = request?.kind === "question" && request.server;
  const who = isServer ? "An MCP server" : own.length > 0 ? "The agent" : "A sub-agent";
  return (
    request &&
    blocked(
      `${who} is waiting for you: ${oneLine(describeRequest(request))} — answer or dismiss that first.`,
      { requestId: request.id },
    )
  );
}

export function pendingRefusal(kind: Kind, pending: Pending): Problem | undefined {
  const refusal = requestRefusal(kind, pending);
  if (refusal || !pending.running) return refusal;
  if (isStrict(kind))
    return blocked("A turn is still running. Wait for it to end, or stop it.", "turn");
  if (kind.run) return blocked(`${runNames[kind.run]} can run once this turn has ended.`, "turn");
  // A command can switch the agent at once, even when it is queued.
  return kind.command
    ? blocked(`/${kind.command} can run once this turn has ended.`, "turn")
    : undefined;
}

/** What keeps a session at rest from being compacted, or from running a shell command. */
export async function refuseUnfitRun(
  backend: Backend,
  session: Session,
  run: NonNullable<Submission["run"]>,
  hasQueue: boolean,
): Promise<void> {
  if (hasQueue) throw blocked("A message is still queued. Send it or take it back first.");
  // A compaction would delete those turns, and a command would be hidden among them.
  if (session.undoneFrom)
    throw blocked(
      `${runNames[run]} cannot run while a turn is undone. Redo the turn, or send a prompt first.`,
    );
  if (run === "shell") return;
  const { items, next } = await backend.messages(session.id, 50);
  const last = items.findLast((it) =>
    it.kind === "notice" ? it.topic === "compaction" && it.text : it.kind === "assistant",
  );
  if (last?.kind === "notice")
    throw blocked("The conversation is compacted already, and nothing has been said since.");
  if (!last && !next) throw blocked("There is nothing to compact yet.");
}

/**
 * Automatic input answers the step `follows`. It is refused if anything came after that step, or may
 * still come. A command or a compaction of the user's counts too, but not against the user's own Retry.
 */
export async function refuseIfOvertaken(
  backend: Backend,
  sessionId: string,
  follows: string,
  pending: Pending,
  isAutomatic: boolean,
): Promise<void> {
  const queued = await backend.inbox(sessionId);
  const { items } = await backend.messages(sessionId, 10);
  const since = items.slice(items.findIndex(({ id }) => id === follows) + 1);
  if (
    (isAutomatic && since.some((it) => it.kind === "notice" && it.byUser)) ||
    pending.runningBelow ||
    queued.some(({ message }) => message.kind === "user") ||
    lastExchange(items)?.id !== follows
  ) {
    throw movedOn();
  }
}

export function movedOn(): Problem {
  return blocked(
    "Nothing was sent, because the session has moved on. Its transcript shows what it got.",
  );
}

export function runsAsOther(from: string | undefined, to: string): Problem {
  return blocked(
    `A turn is running as ${from}. Wait for it or stop it, then change to ${to}.`,
    "turn",
  );
}

/**
 * Switching the agent would also affect a running turn, from its next step, and input that is still
 * queued.
 */
export async function refuseUnsafeSwitch(
  backend: Backend,
  sessionId: string,
  { running }: Pending,
  from: string | undefined,
  to: string,
): Promise<void> {
  if (running) throw runsAsOther(from, to);
  for (const { message } of await backend.inbox(sessionId)) {
    const meantFor = message.kind === "user" ? message.tag?.agent : undefined;
    if (meantFor && meantFor !== to) {
      throw blocked(
        `A message for ${meantFor} is still queued. Take it back, then change to ${to}.`,
      );
    }
  }
}
