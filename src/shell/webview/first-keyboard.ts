let hasHadKeyboard = false;

/**
 * Runs `focus` now, or else when the editor first gives this page the keyboard. While a page loads, the
 * user can open the Command Palette or click in a file, and must not lose the keyboard to the page.
 * Returns a way to cancel.
 */
export function onceGivenKeyboard(focus: () => void): () => void {
  const run = (): void => {
    hasHadKeyboard = true;
    focus();
  };
  if (hasHadKeyboard || document.hasFocus()) run();
  else addEventListener("focus", run, { once: true });
  return () => removeEventListener("focus", run);
}
