// Translates V2's history into the types of `../data`.
import type * as V2 from "@opencode/client";
import { describeModel } from "../data/backend";
import type { ToolPart } from "../data/message";
import { type Failure, type Message, type Notice, type Part } from "../data/message";
import { notCompacted, userShellNotice } from "../data/user-runs";
import { toTokens } from "../metadata";
import { translateOrFallBack, unknownPart } from "../tolerance";
import { toSynthetic, toUser } from "./inbox";
import { toModelId, toOutcome, toVariant } from "./translate";

const causes: Record<string, Failure["cause"]> = {
  "permission.rejected": "refused",
  "provider.auth": "key",
  // No provider is connected that has the model.
  "provider.no-route": "key",
};

export function toFailure({ type, message }: V2.SessionStructuredError): Failure {
  const aborted =
    type === "aborted" || /^Subagent cancelled|interrupted before V2 migration$/.test(message);
  const cause = message.includes("user declined") ? "refused" : causes[type];
  return { message, aborted, ...(cause && { cause }) };
}

export function toResult(
  content: readonly (V2.ToolContent1 | V2.ToolContent)[] | undefined,
): Pick<ToolPart, "output" | "files"> {
  const texts = content?.flatMap((item) => (item.type === "text" ? [item.text] : []));
  const files = content?.flatMap((item) =>
    item.type === "file" ? [{ mime: item.mime, uri: item.uri }] : [],
  );
  return { output: texts?.join("\n"), files: files?.length ? files : undefined };
}

/** Events number text and reasoning parts separately, and history does not number them. */
export function textPartId(kind: "text" | "reasoning", ordinal: number): string {
  return `${kind}:${ordinal}`;
}

function toParts({ content, time }: V2.SessionMessageAssistant): Part[] {
  const ordinals = { text: 0, reasoning: 0 };
  return content.flatMap((part, index): Part[] => {
    switch (part.type) {
      case "text":
      case "reasoning": {
        const id = textPartId(part.type, ordinals[part.type]++);
        const ended = part.text !== "" || time.completed !== undefined;
        return [{ kind: part.type, id, text: part.text, progress: ended ? "ended" : "stored" }];
      }
      case "tool": {
        const { state } = part;
        const called = state.status === "streaming" ? undefined : state;
        return [
          {
            kind: "tool",
            id: part.id,
            // A step that V1 ran keeps V1's name for the tool.
            name: part.name === "bash" ? "shell" : part.name,
            status: called?.status ?? "preparing",
            input: called?.input ?? {},
            metadata: called?.metadata ?? {},
            ...toResult("content" in state ? state.content : undefined),
            error: state.status === "error" ? toFailure(state.error) : undefined,
            started: part.time.created,
            ended: part.time.completed,
          },
        ];
      }
      default:
        return [unknownPart(part satisfies never, index)];
    }
  });
}

function toUserShell(info: V2.SessionMessageShell): Notice {
  const { id, time, command, shellID, exit, output } = info;
  const status = info.status === "killed" ? "stopped" : info.status;
  // Ending a command deletes its output, and OpenCode stores a sentence in its place.
  const isGone = output?.output === "Shell command output is no longer available.";
  const lost = output ? output.size - output.cursor : 0;
  const note =
    lost > 0 ? `\n… OpenCode did not keep the last ${lost.toLocaleString("en")} bytes.` : "";
  return userShellNotice(
    { id, created: time.created },
    { command, status, id: shellID, exit: typeof exit === "number" ? exit : undefined },
    isGone || !output ? undefined : output.output + note,
  );
}

function unknownMessage({ id, time, type }: V2.SessionMessageInfo): Notice {
  const title = `OpenCode message of type ${type}`;
  return { kind: "notice", topic: "other", id, created: time.created, title };
}

export function toMessage(info: V2.SessionMessageInfo): Message {
  return translateOrFallBack(
    () => knownMessage(info),
    () => unknownMessage(info),
  );
}

function knownMessage(info: V2.SessionMessageInfo): Message {
  const { id, time } = info;
  const { created } = time;
  const notice = (topic: Notice["topic"], title: string, text?: string): Notice => ({
    kind: "notice",
    id,
    created,
    topic,
    title,
    text,
  });
  switch (info.type) {
    case "user":
      return toUser(id, created, info);
    case "assistant":
      return {
        kind: "assistant",
        id,
        created,
        agent: info.agent,
        model: toModelId(info.model),
        variant: toVariant(info.model),
        parts: toParts(info),
        completed: info.time.completed,
        finish: info.finish,
        cost: info.cost,
        tokens: info.tokens && toTokens(info.tokens),
        error: info.error && toFailure(info.error),
        changed: info.snapshot?.files,
        startTree: info.snapshot?.start,
        endTree: info.snapshot?.end,
        retry: info.retry && {
          attempt: info.retry.attempt,
          at: info.retry.at,
          reason: info.retry.error.message,
          scheduled: created,
        },
      };
    case "idle": {
      const error = info.error && toFailure(info.error);
      return { kind: "idle", id, created, outcome: toOutcome(info.outcome), error };
    }
    case "agent-switched":
      return { kind: "agent", id, created, agent: info.agent };
    case "model-switched": {
      const choice = { model: toModelId(info.model), variant: toVariant(info.model) };
      return notice("model", `Model changed to ${describeModel(choice)}`);
    }
    case "synthetic":
      return toSynthetic(id, created, info);
    case "compaction": {
      const compaction =
        info.status === "failed"
          ? { kind: "notice" as const, id, created, ...notCompacted(toFailure(info.error)) }
          : info.status === "running"
            ? notice("compaction", "Compacting the conversation…")
            : notice("compaction", "Conversation compacted", info.summary);
      return { ...compaction, byUser: info.reason === "manual" };
    }
    case "shell":
      return toUserShell(info);
    case "skill":
      return notice("other", `Skill loaded: ${info.name}`, info.text);
    case "system":
      return notice("other", info.description ?? "System message", info.text);
    case "location-switched":
      return notice("other", `Moved to ${info.location.directory}`);
    default:
      return unknownMessage(info satisfies never);
  }
}
