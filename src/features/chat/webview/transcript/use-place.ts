import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { VirtualizerHandle } from "virtua";
import { useFeatureState } from "../../../../shell/webview/session-context";
import { ChatState } from "../state";
import type { EndFollower } from "./end-follower";

/** Notes where the user stops scrolling, and goes back there when the transcript is drawn anew. */
export function usePlace(
  scroller: RefObject<HTMLElement | null>,
  list: RefObject<VirtualizerHandle | null>,
  follower: RefObject<EndFollower | null>,
): void {
  const chat = useFeatureState(ChatState);
  const hasRows = chat.rowOrder.value.length > 0;

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || !hasRows) return;
    const note = (): void => {
      const index = list.current?.findItemIndex(box.scrollTop) ?? -1;
      const rowId = chat.rowOrder.peek()[index];
      const offset = box.scrollTop - (list.current?.getItemOffset(index) ?? 0);
      chat.notePlace(rowId && !follower.current?.isFollowing ? { rowId, offset } : undefined);
    };
    box.addEventListener("scrollend", note);
    const { place } = chat;
    if (place && chat.rowOrder.peek().includes(place.rowId)) {
      // The place moves while its row arrives and the rows above it are measured.
      follower.current?.hold(() => {
        const index = chat.rowOrder.peek().indexOf(place.rowId);
        const rows = list.current;
        if (!rows || index < 0) return;
        const lowest = Math.max(0, rows.getItemSize(index) - 1);
        box.scrollTop = rows.getItemOffset(index) + Math.min(place.offset, lowest);
      });
    }
    return () => box.removeEventListener("scrollend", note);
  }, [hasRows]);
}
