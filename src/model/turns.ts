import type { AssistantMessage, Message, UserMessage } from "./message";

/** A prompt to a session at rest, and all that follows it until the next such prompt. */
export interface Turn {
  readonly prompt: UserMessage;
  /** The ids of the prompt and of what was said to steer the turn. */
  readonly inputs: readonly string[];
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
  let inputs: string[] = [];
  let atRest = true;
  for (const message of messages) {
    if (message.kind === "idle") atRest = true;
    if (message.kind === "assistant") steps.push(message);
    if (message.kind !== "user") continue;
    if (!atRest && message.id !== undoneFrom) {
      inputs.push(message.id);
      continue;
    }
    const list = message.id === undoneFrom || undone.length > 0 ? undone : standing;
    list.push({ prompt: message, inputs: (inputs = [message.id]), steps: (steps = []) });
    atRest = false;
  }
  return { standing, undone };
}
