// Translates the steps of a V1 model, with their texts and tool calls.
import type * as V1 from "@opencode-ai/sdk/v2/client";
import { type AssistantMessage, type Failure, type Part, type ToolPart } from "../data/message";
import { rejectedByUser } from "../data/rejected-call";
import type { Edit } from "../data/request";
import { stringAt } from "../data/tool-call";
import { toTokens } from "../metadata";
import { unknownPart } from "../tolerance";
import { toModelId, toVariant } from "./translate";

export function toFailure({ name, data }: NonNullable<V1.AssistantMessage["error"]>): Failure {
  const message = stringAt(data ?? {}, "message") ?? name;
  const { statusCode } = (data ?? {}) as { statusCode?: number };
  const needsKey = name === "ProviderAuthError" || statusCode === 401 || statusCode === 403;
  return { message, aborted: name === "MessageAbortedError", ...(needsKey && { cause: "key" }) };
}

const refused = /^The user (rejected permission|has specified a rule which prevents)/;
const cancelled = /^(Tool execution aborted|Task cancelled|Cancelled)$/;

/** The patches of an edit, in the shape that V2 gives them. */
export function editsOf(
  metadata: Readonly<Record<string, unknown>>,
  path: string | undefined,
): Edit[] {
  const files = (
    Array.isArray(metadata.files) ? metadata.files : [metadata]
  ) as (typeof metadata)[];
  return files.flatMap((entry) => {
    const file = stringAt(entry, "filePath") ?? stringAt(entry, "filepath") ?? path;
    const patch = stringAt(entry, "patch") ?? stringAt(entry, "diff");
    return file && patch ? [{ file, patch }] : [];
  });
}

function toToolFailure(message: string): Failure {
  const aborted = cancelled.test(message) || rejectedByUser.test(message);
  return { message, aborted, ...(refused.test(message) && { cause: "refused" }) };
}

function toTool({ callID, tool, state }: V1.ToolPart): ToolPart {
  const called = state.status === "pending" ? undefined : state;
  const metadata = called?.metadata ?? {};
  const files = editsOf(metadata, stringAt(state.input, "filePath"));
  const attachments = state.status === "completed" ? state.attachments : undefined;
  return {
    kind: "tool",
    id: callID,
    name: tool === "bash" ? "shell" : tool,
    status: called?.status ?? "preparing",
    input: state.input,
    metadata: files.length > 0 ? { files } : metadata,
    output: state.status === "completed" ? state.output : undefined,
    files: attachments?.length
      ? attachments.map(({ mime, url }) => ({ mime, uri: url }))
      : undefined,
    error: state.status === "error" ? toToolFailure(state.error) : undefined,
    started: called?.time.start ?? Date.now(),
    ended: called && "end" in called.time ? called.time.end : undefined,
  };
}

/** `live`: the part comes from an event. In the history, a text is empty until it has ended. */
export function toPart(part: V1.Part, live: boolean): Part | undefined {
  switch (part.type) {
    case "tool":
      return toTool(part);
    case "text":
    case "reasoning": {
      const ended = part.time?.end !== undefined || part.text !== "";
      const progress = ended ? "ended" : live ? "streaming" : "stored";
      return { kind: part.type, id: part.id, text: part.text, progress };
    }
    // These belong to a user's message, which is translated as a whole.
    case "file":
    case "agent":
    case "subtask":
    case "compaction":
      return undefined;
    // These are facts about the step. See `snapshotIn`, and `toRetry`.
    case "step-start":
    case "step-finish":
    case "snapshot":
    case "patch":
    case "retry":
      return undefined;
    default:
      return unknownPart(part satisfies never, (part as V1.Part).id);
  }
}

type SnapshotFacts = Pick<AssistantMessage, "changed" | "startTree" | "endTree">;

/** The snapshot details that a part gives for its step. A step that is stopped has no `step-finish`. */
export function snapshotIn(part: V1.Part): SnapshotFacts | undefined {
  if (part.type === "patch") return { changed: part.files };
  if (part.type === "step-finish" && part.snapshot) return { endTree: part.snapshot };
  if (part.type === "step-start" && part.snapshot) return { changed: [], startTree: part.snapshot };
  return undefined;
}

export function toStep(info: V1.AssistantMessage, parts: readonly V1.Part[]): AssistantMessage {
  const { id, agent, time, cost, tokens, error } = info;
  const snapshots = parts.flatMap((part) => snapshotIn(part) ?? []);
  return {
    kind: "assistant",
    id,
    agent,
    model: toModelId(info),
    variant: toVariant(info),
    created: time.created,
    parts: parts.flatMap((part) => toPart(part, false) ?? []),
    startTree: snapshots.find(({ startTree }) => startTree)?.startTree,
    endTree: snapshots.findLast(({ endTree }) => endTree)?.endTree,
    ...(time.completed !== undefined && {
      completed: time.completed,
      finish: info.finish,
      cost,
      tokens: toTokens(tokens),
      error: error && toFailure(error),
      changed: snapshots.length > 0 ? snapshots.flatMap(({ changed = [] }) => changed) : undefined,
    }),
  };
}
