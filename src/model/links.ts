import { toolsOf, type ToolPart } from "./message";
import type { SessionRecord } from "./record";
import type { Store } from "./store";
import { delegationOf, type Delegation } from "./tool-call";

/** A delegating call, with the child that serves it once that is known. */
export interface Link extends Delegation {
  /** Call ids come from the model's provider, and some reuse them in every message. */
  readonly id: string;
  readonly messageId: string;
  readonly tool: ToolPart;
}

/** The children that calls were once seen to have, by link id. OpenCode does not always store it. */
export interface RememberedLinks {
  of(sessionId: string): Readonly<Record<string, string>> | undefined;
}

export function linkId(messageId: string, callId: string): string {
  return `${messageId}/${callId}`;
}

/** The session's delegating calls, with the children that the calls themselves name. */
export function callsOf(parent: SessionRecord): Link[] {
  return parent.outline.flatMap((message) =>
    toolsOf(message).flatMap((tool) => {
      const delegation = delegationOf(tool);
      const id = linkId(message.id, tool.id);
      return delegation ? [{ ...delegation, id, messageId: message.id, tool }] : [];
    }),
  );
}

/** Pairs a session's calls with its children: by id, else by remembered id, else by prompt. */
export function linkChildren(
  store: Store,
  remembered: RememberedLinks,
  parent: SessionRecord,
): { links: Link[]; unclaimed: SessionRecord[] } {
  const memory = remembered.of(parent.session.id);
  const named = callsOf(parent).map((call) => ({
    ...call,
    childId: call.childId ?? memory?.[call.id],
  }));
  const claimed = new Set(named.map(({ childId }) => childId));
  const unclaimed = store
    .children(parent.session.id)
    .filter(({ session }) => !claimed.has(session.id))
    .sort(
      (a, b) => a.session.created - b.session.created || a.session.id.localeCompare(b.session.id),
    );
  const links = named.map((call) => {
    const index = call.childId ? -1 : unclaimed.findIndex((child) => serves(child, call));
    return index < 0 ? call : { ...call, childId: unclaimed.splice(index, 1)[0]?.session.id };
  });
  return { links, unclaimed };
}

function serves({ session, outline, inbox }: SessionRecord, call: Link): boolean {
  const { started, ended = Infinity } = call.tool;
  if (session.created < started || session.created > ended) return false;
  if (session.agent && call.agent && session.agent !== call.agent) return false;
  const first = [...outline, ...inbox.values().map(({ message }) => message)].find(
    (message) => message.kind === "user",
  );
  // A new child has no prompt for some milliseconds, and so no count that could be misplaced.
  if (!first) return call.description !== undefined && session.title === call.description;
  return call.prompt !== undefined && first.text.trimEnd().endsWith(call.prompt.trimEnd());
}
