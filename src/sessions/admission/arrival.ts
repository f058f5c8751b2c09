// Whether an input has turned up in its session, so that our own copy of its text can go.
import type { SessionRecord } from "../store/record";
import { hasKey } from "./find-recent";

const deliveredMark = "delivered:";

/** The key for an input that may yet be taken out of the inbox, and so has arrived only once the model has it. */
export function onceDelivered(key: string): string {
  return deliveredMark + key;
}

export function hasArrived({ outline, inbox }: SessionRecord, key: string): boolean {
  if (key.startsWith(deliveredMark)) return outline.some(hasKey(key.slice(deliveredMark.length)));
  return [...outline, ...inbox.values().map(({ message }) => message)].some(hasKey(key));
}
