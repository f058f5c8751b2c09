import { settleTime } from "./click-guard";

/** For a button after which the user types. If Enter pressed it twice, the second must not send the draft. */
export function focusComposer(): void {
  const wasKey = document.activeElement?.matches("button:focus-visible");
  document.querySelector<HTMLElement>(".composer textarea")?.focus();
  const dropEnter = (event: KeyboardEvent): void => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const signal = AbortSignal.timeout(settleTime);
  // On the window, since the page may have switched to another session's composer by then.
  if (wasKey) addEventListener("keydown", dropEnter, { capture: true, once: true, signal });
}
