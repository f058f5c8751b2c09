import type { AssistantMessage, Message } from "../platform/opencode/data/message";
import { isFromPlugin } from "../platform/opencode/data/plugin-message";
import { isUnreached } from "../platform/opencode/data/unreached";

/**
 * A prompt to a session at rest, and all that follows it until the next such prompt. That includes
 * the runs that no prompt starts, as when the end of a background task wakes the session.
 */
export interface Turn {
  readonly prompt: { readonly id: string; readonly created: number; readonly text: string };
  /**
   * The ids of the messages under which OpenCode records changes: the prompt, what was said to steer
   * the turn, and on OpenCode 1 what plugins said.
   */
  readonly inputs: readonly string[];
  readonly steps: readonly AssistantMessage[];
}

/** The turns that are in effect, and those that are undone and can still be redone. Oldest first. */
export function turnsOf(
  messages: readonly Message[],
  undoneFrom?: string,
): { applied: Turn[]; undone: Turn[] } {
  const applied: Turn[] = [];
  const undone: Turn[] = [];
  let steps: AssistantMessage[] = [];
  let inputs: string[] = [];
  let atRest = true;
  // A sub-agent that a plugin started has no prompts but the plugin's.
  const ledByPlugin = isFromPlugin(
    messages.find(({ kind }) => kind === "user" || kind === "notice"),
  );
  for (const [index, message] of messages.entries()) {
    if (message.kind === "idle") atRest = true;
    if (message.kind === "assistant") steps.push(message);
    if (message.kind !== "user" && message.kind !== "notice") continue;
    const { id, created } = message;
    const typed = message.kind === "user";
    const isFirst = applied.length + undone.length === 0;
    const plugin = isFromPlugin(message) ? message : undefined;
    const isInput = typed || plugin?.storedAsPrompt === true;
    const opens = plugin
      ? (isFirst && plugin.purpose !== "note") || (ledByPlugin && plugin.purpose === "prompt")
      : typed || message.goal !== undefined || (isFirst && message.topic === "synthetic");
    const beginsTurn = opens && atRest && !isUnreached(messages, index);
    if (!beginsTurn && id !== undoneFrom) {
      if (isInput) inputs.push(id);
      continue;
    }
    const text = typed ? message.text : (message.goal ?? message.title);
    const list = id === undoneFrom || undone.length > 0 ? undone : applied;
    list.push({
      prompt: { id, created, text },
      inputs: (inputs = isInput ? [id] : []),
      steps: (steps = []),
    });
    atRest = false;
  }
  return { applied, undone };
}

/**
 * The turns from the message `from` until just before `until`, or else to the end. Either may be a steer
 * in the middle of a turn. Empty unless `from` comes before `until`.
 */
export function turnsBetween(
  messages: readonly Message[],
  from: string | undefined,
  until: string | undefined,
): Turn[] {
  const end = messages.findIndex(({ id }) => id === until);
  return turnsOf(end < 0 ? messages : messages.slice(0, end), from).undone;
}

/** How many of the turns' inputs the transcript shows as prompts. */
export function countPrompts(messages: readonly Message[], turns: readonly Turn[]): number {
  const inputs = new Set(turns.flatMap((turn) => turn.inputs));
  return messages.filter(({ kind, id }) => kind === "user" && inputs.has(id)).length;
}
