import { useLayoutEffect, useState } from "preact/hooks";

const rowOf = (node: Node | null | undefined): string | undefined =>
  (node instanceof Element ? node : node?.parentElement)
    ?.closest(".rows > * > *")
    ?.querySelector<HTMLElement>("[data-id]")?.dataset.id;

/** The ids of the rows in which the selection begins and ends. It is lost if the list drops either. */
export function useSelectedRows(): (string | undefined)[] {
  const [anchor, setAnchor] = useState<string>();
  const [focus, setFocus] = useState<string>();
  useLayoutEffect(() => {
    const note = (): void => {
      const selection = getSelection();
      setAnchor(rowOf(selection?.anchorNode));
      setFocus(rowOf(selection?.focusNode));
    };
    document.addEventListener("selectionchange", note);
    return () => document.removeEventListener("selectionchange", note);
  }, []);
  return [anchor, focus];
}
