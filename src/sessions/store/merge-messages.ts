// Events and reads overtake each other, so every merge here moves forward only: whichever side knows
// more wins, and merging the same knowledge twice changes nothing.
import type {
  AssistantMessage,
  Message,
  Part,
  TextPart,
  ToolPart,
} from "../../platform/opencode/data/message";

const toolOrder = { preparing: 0, running: 1, completed: 2, error: 2 };
const textOrder = { stored: 0, streaming: 1, ended: 2 };

function mergeTool(known: ToolPart, incoming: ToolPart): ToolPart {
  const [behind, ahead] =
    toolOrder[incoming.status] < toolOrder[known.status] ? [incoming, known] : [known, incoming];
  return {
    ...ahead,
    input: { ...behind.input, ...ahead.input },
    // OpenCode replaces a call's metadata when it ends, and stores none while it runs.
    metadata: { ...behind.metadata, ...ahead.metadata },
  };
}

function mergePart(known: Part, incoming: Part): Part {
  if (known.kind === "tool") return incoming.kind === "tool" ? mergeTool(known, incoming) : known;
  return incoming.kind !== "tool" && textOrder[incoming.progress] > textOrder[known.progress]
    ? incoming
    : known;
}

function mergeStep(known: AssistantMessage, incoming: AssistantMessage): AssistantMessage {
  const [behind, ahead] = incoming.created < known.created ? [incoming, known] : [known, incoming];
  const incomingParts = incoming.parts.map((part) => {
    const same = known.parts.find(({ id }) => id === part.id);
    return same ? mergePart(same, part) : part;
  });
  const onlyKnown = known.parts.filter((part) => !incoming.parts.some(({ id }) => id === part.id));
  return {
    ...ahead,
    parts: [...incomingParts, ...onlyKnown],
    completed: ahead.completed ?? behind.completed,
    spoke: ahead.spoke ?? behind.spoke,
    finish: ahead.finish ?? behind.finish,
    cost: ahead.cost ?? behind.cost,
    tokens: ahead.tokens ?? behind.tokens,
    error: ahead.error ?? behind.error,
    changed: ahead.changed ?? behind.changed,
    startTree: ahead.startTree ?? behind.startTree,
    endTree: ahead.endTree ?? behind.endTree,
    retry: (behind.retry?.attempt ?? 0) > (ahead.retry?.attempt ?? 0) ? behind.retry : ahead.retry,
  };
}

function mergeMessage(known: Message | undefined, incoming: Message): Message {
  const merged =
    known?.kind === "assistant" && incoming.kind === "assistant"
      ? mergeStep(known, incoming)
      : incoming;
  // Views detect a changed message by object identity.
  return known && JSON.stringify(known) === JSON.stringify(merged) ? known : merged;
}

/** Adds a run of messages, in the service's order, to those that are known. */
export function mergeMessages(known: readonly Message[], incoming: readonly Message[]): Message[] {
  const [first] = incoming;
  if (!first) return [...known];
  // Times can tie, so position decides wherever the two lists share a message.
  const incomingIds = new Set(incoming.map(({ id }) => id));
  const shared = known.findIndex(({ id }) => incomingIds.has(id));
  const split =
    shared >= 0 ? shared : known.findLastIndex(({ created }) => created <= first.created) + 1;
  const rest = known.slice(split);
  const knownById = new Map(rest.map((message) => [message.id, message]));
  const merged = incoming.map((message) => mergeMessage(knownById.get(message.id), message));
  const after = rest.filter(({ id }) => !incomingIds.has(id));
  return known.slice(0, split).concat(merged, after);
}

export function withPart(step: AssistantMessage, part: Part): AssistantMessage {
  const index = step.parts.findIndex(({ id }) => id === part.id);
  const known = step.parts[index];
  const parts = known ? step.parts.with(index, mergePart(known, part)) : [...step.parts, part];
  return { ...step, parts };
}

/** Puts in all that there is so far of a text, unless the step has its end. */
export function withText(step: AssistantMessage, part: TextPart): AssistantMessage {
  const index = step.parts.findIndex(({ id }) => id === part.id);
  const known = step.parts[index];
  if (known?.kind === "tool" || known?.progress === "ended" || known?.text === part.text)
    return step;
  return { ...step, parts: known ? step.parts.with(index, part) : [...step.parts, part] };
}
