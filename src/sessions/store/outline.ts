// An outline is a history without its texts and tool output. Cards are made from outlines, which are
// small enough to keep for every session that runs. Finished text is kept only for a panel.
import type { Message, ToolPart } from "../../platform/opencode/data/message";
import { hasSpoken } from "../../platform/opencode/data/message";
import { mainArgumentOf } from "../../platform/opencode/data/tool-call";
import { delegationOf, factsInOutput } from "../cards/delegation";
import { backgroundShellOf, effectOf, patchHeaders } from "../tool-effects";

export function outlineTool(tool: ToolPart): ToolPart {
  const bare = { ...tool, output: undefined, files: undefined };
  if (delegationOf(tool))
    return { ...bare, metadata: { ...tool.metadata, ...factsInOutput(tool) } };
  const { shellID, toolCalls } = tool.metadata;
  const metadata = {
    ...(shellID !== undefined && { shellID }),
    ...(backgroundShellOf(tool) && { status: "running" }),
    ...(toolCalls !== undefined && { toolCalls }),
  };
  // Any other input is kept whole, because the user needs all of it to judge a permission request.
  if (effectOf(tool) !== "edits") return { ...bare, metadata };
  const subject = mainArgumentOf(tool);
  const input = {
    ...(subject && { [subject.key]: subject.value }),
    ...("patchText" in tool.input && { patchText: patchHeaders(tool).join("\n") }),
  };
  return { ...bare, input, metadata };
}

export function outlineMessage(message: Message): Message {
  if (message.kind === "notice") return { ...message, text: undefined };
  if (message.kind !== "assistant") return message;
  const parts = message.parts.flatMap((part) => (part.kind === "tool" ? [outlineTool(part)] : []));
  return { ...message, parts, spoke: hasSpoken(message) || undefined };
}
