import type { AssistantMessage, Message, UserMessage } from "./message";

/** A prompt to a session at rest, and all that follows it until the next such prompt. */
export interface Turn {
  readonly prompt: UserMessage;
  readonly steps: readonly AssistantMessage[];
}

/** The turns that stand, and those that are undone and can still be redone. Oldest first. */
export function turnsOf(
  messages: readonly Message[],
  undoneFrom?: string,
): { standing: Turn[]; undone: Turn[] } {
  const standing: Turn[] = [];
  const undone: Turn[] = [];
  let steps: AssistantMessage[] = [];
  let atRest = true;
  for (const message of messages) {
    if (message.kind === "idle") atRest = true;
    if (message.kind === "assistant") steps.push(message);
    if (message.kind !== "user" || !(atRest || message.id === undoneFrom)) continue;
    const list = message.id === undoneFrom || undone.length > 0 ? undone : standing;
    list.push({ prompt: message, steps: (steps = []) });
    atRest = false;
  }
  return { standing, undone };
}
