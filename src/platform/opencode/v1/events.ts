// Translates V1's events into `SessionEvent`s.
import type * as V1 from "@opencode-ai/sdk/v2/client";
import type { Failure, Retry } from "../data/message";
import { noSession } from "../data/request";
import { runEndAfter, type RunEnd } from "../data/run-end";
import type { Session } from "../data/session";
import type { SessionEvent } from "../data/session-event";
import type { IgnoredEvent } from "./ignored-events";
import { brokeOffAt, runEndOf, signatureOf } from "./messages";
import { toPermission, toQuestion } from "./requests";
import { snapshotIn, toFailure, toPart, toStep } from "./steps";
import { announcesUserShell, toUserShell } from "./user-shell";

/** The facts about a session's run that only events report. */
export interface Run {
  isBusy?: boolean;
  stepId?: string;
  retry?: Retry;
  /** A failure before the first step, such as an unknown model, is in no message. */
  failure?: Failure & { readonly at: number };
  /** The failure from before the newest prompt, in case that prompt turns out to start no run. */
  earlierFailure?: Run["failure"];
  /** The step that has not been stored as completed, if any. */
  openStepId?: string;
  /** The end of a failed run. V1 goes idle first, and stores the step's error afterwards. */
  earlyEnd?: RunEnd;
  /** The user's latest shell command, which V1 stores as a prompt and a step. */
  shell?: { readonly promptId: string; step?: V1.AssistantMessage; isRunning?: boolean };
  /**
   * The ids of the reasoning parts being streamed. A delta does not say whether it is text or
   * reasoning.
   */
  readonly reasoning: Set<string>;
}

export interface EventContext {
  readonly session: (info: V1.Session) => Session;
  readonly run: (sessionId: string) => Run;
  readonly repliedAt: (requestId: string) => number;
  /** Why plugins did not load, by their entry in the configuration. */
  readonly pluginErrors: Map<string, string>;
}

const pluginError = /^(?:Failed to (?:load|install) plugin|Plugin) (.+?)(?: skipped)?: ([^]+)/;

const listsChanged: SessionEvent = {
  type: "listsChanged",
  sessionId: noSession,
  lists: ["catalog", "health"],
};

export function toRetry(status: V1.SessionStatus | undefined): Retry | undefined {
  if (status?.type !== "retry") return undefined;
  // V1 retries within the same step, so the step's `created` never moves past `scheduled`.
  const scheduled = Number.MAX_SAFE_INTEGER;
  return { attempt: status.attempt, at: status.next, reason: status.message, scheduled };
}

/** Empty for an event that changes nothing we show, and for an unknown event. */
export function toSessionEvents(
  event: V1.GlobalEvent["payload"],
  context: EventContext,
): SessionEvent[] {
  switch (event.type) {
    case "session.created":
    case "session.updated": {
      const session = context.session(event.properties.info);
      const sessionId = session.id;
      // A fork is created first, and gets its messages afterwards.
      return event.type === "session.created"
        ? [{ type: "created", sessionId, session }]
        : [{ type: "facts", sessionId, facts: session }];
    }
    case "session.deleted":
      return [{ type: "removed", sessionId: event.properties.info.id }];
    case "session.status":
      return statusEvents(event.properties.sessionID, event.properties.status, context);
    case "session.error": {
      const { sessionID: sessionId, error } = event.properties;
      if (!error) return [];
      if (!sessionId) {
        const [, source, reason] = pluginError.exec(toFailure(error).message) ?? [];
        if (source && reason) context.pluginErrors.set(source, reason);
        return [];
      }
      // A second report of the same failure follows, with a stack trace.
      context.run(sessionId).failure ??= { ...toFailure(error), at: Date.now() };
      return [{ type: "stale", sessionId }];
    }

    case "message.updated":
      return messageEvents(event.properties.info, context);
    case "message.removed":
    case "message.part.removed":
      return [{ type: "stale", sessionId: event.properties.sessionID, rewritten: true }];
    case "message.part.updated": {
      // A part of a user's message belongs to no step, so the store responds by reading that
      // message.
      const { part: v1Part } = event.properties;
      const { sessionID: sessionId, messageID: messageId } = v1Part;
      const ofShell = userShellEvents(v1Part, context.run(sessionId));
      if (ofShell) return ofShell;
      if (signatureOf(v1Part)?.purpose === "note") {
        const run = context.run(sessionId);
        run.failure ??= run.earlierFailure;
      }
      const step = snapshotIn(v1Part);
      if (step) return [{ type: "step", sessionId, messageId, step }];
      const part = toPart(v1Part, true);
      if (part?.kind === "reasoning") context.run(sessionId).reasoning.add(part.id);
      if (part) return [{ type: "part", sessionId, messageId, part }];
      return ["file", "subtask", "compaction"].includes(v1Part.type)
        ? [{ type: "stale", sessionId }]
        : [];
    }
    case "message.part.delta": {
      const { sessionID: sessionId, messageID: messageId, partID: id, delta } = event.properties;
      const kind = context.run(sessionId).reasoning.has(id) ? "reasoning" : "text";
      const part = { kind, id, text: delta, progress: "streaming" } as const;
      return [{ type: "delta", sessionId, messageId, part }];
    }

    case "question.asked":
    case "permission.asked": {
      const request =
        event.type === "question.asked"
          ? toQuestion(event.properties)
          : toPermission(event.properties);
      return [{ type: "asked", sessionId: request.sessionId, request }];
    }
    case "question.replied":
    case "question.rejected":
    case "permission.replied": {
      const { sessionID: sessionId, requestID: requestId } = event.properties;
      const answered = event.type !== "question.rejected";
      return [
        { type: "settled", sessionId, requestId, answered, at: context.repliedAt(requestId) },
      ];
    }
    // V1 reads a directory's lists once, when it loads the directory.
    case "global.disposed":
      context.pluginErrors.clear();
      return [listsChanged];
    case "server.instance.disposed":
    case "mcp.tools.changed":
      return [listsChanged];
    default:
      event.type satisfies IgnoredEvent;
      return [];
  }
}

/** `undefined` unless the part belongs to a command that the user ran. */
function userShellEvents(part: V1.Part, run: Run): SessionEvent[] | undefined {
  const { sessionID: sessionId, messageID } = part;
  if (announcesUserShell(part)) {
    run.shell = { promptId: messageID };
    return [{ type: "stale", sessionId }];
  }
  const { shell } = run;
  if (part.type !== "tool" || shell?.step?.id !== messageID) return undefined;
  const message = toUserShell(part, shell.step.time.created);
  shell.isRunning = message.userShell?.status === "running";
  // 1.3 sends no status when the command starts.
  if (shell.isRunning) return [{ type: "facts", sessionId, facts: {}, running: true, message }];
  return [{ type: "stale", sessionId }];
}

function statusEvents(
  sessionId: string,
  status: V1.SessionStatus,
  context: EventContext,
): SessionEvent[] {
  const run = context.run(sessionId);
  const { stepId: messageId, retry: earlier } = run;
  run.retry = toRetry(status);
  run.isBusy = status.type !== "idle";
  if (status.type === "idle") {
    run.reasoning.clear();
    if (run.shell) run.shell.isRunning = false;
    if (run.failure && run.openStepId) {
      const { at, ...error } = run.failure;
      const outcome = error.aborted ? "interrupted" : "failed";
      run.earlyEnd = runEndAfter(run.openStepId, at, outcome, error);
    }
    run.openStepId = undefined;
    // Otherwise only the history says how the run ended.
    return [
      { type: "facts", sessionId, facts: {}, running: false, message: run.earlyEnd },
      { type: "stale", sessionId },
    ];
  }
  run.earlyEnd = undefined;
  const retry = run.retry ?? (earlier && { ...earlier, scheduled: 0 });
  return [
    { type: "facts", sessionId, facts: {}, running: true },
    ...(retry && messageId
      ? [{ type: "step", sessionId, messageId, step: { retry } } as const]
      : []),
  ];
}

function messageEvents(info: V1.Message, context: EventContext): SessionEvent[] {
  const { sessionID: sessionId } = info;
  const run = context.run(sessionId);
  if (info.role === "user") {
    // V1 sends a user's message again whenever the message's summary of changes is updated.
    if (!info.summary) [run.earlierFailure, run.failure] = [run.failure, undefined];
    return [];
  }
  if (info.summary) return [{ type: "stale", sessionId }];
  if (run.shell?.promptId === info.parentID) {
    run.shell.step = info;
    return [];
  }
  run.stepId = info.id;
  run.openStepId = info.time.completed === undefined ? info.id : undefined;
  if (!run.openStepId) run.earlyEnd = undefined;
  const end = runEndOf({ info, parts: [] });
  const step = { type: "message", sessionId, message: toStep(info, []), end } as const;
  return !run.isBusy && brokeOffAt(info) ? [step, { type: "stale", sessionId }] : [step];
}
