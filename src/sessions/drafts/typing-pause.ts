import type { Drafts } from "./drafts";

/** In milliseconds: by then a double press is over, and after that long with no key the typing is. */
const [doublePress, pause] = [500, 1000];

/**
 * For a dialog that the user asked for at the time `askedAt` of `performance.now()`. It takes the keyboard,
 * so a space or an Enter that was meant for the composer would confirm it unread.
 */
export async function untilTypingPauses(
  drafts: Pick<Drafts, "typedAt">,
  askedAt: number,
): Promise<void> {
  const left = (): number =>
    (drafts.typedAt > askedAt ? drafts.typedAt + pause : askedAt + doublePress) - performance.now();
  while (left() > 0) await new Promise((resolve) => setTimeout(resolve, left()));
}
