import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { IconButton } from "../../../../shell/webview/controls";
import { useData, useFeatureState, useSession } from "../../../../shell/webview/session-context";
import type { ChatMessages } from "../../messages";
import { FindState } from "../find/state";
import { useMatches } from "../find/use-matches";
import { ChatState } from "../state";
import { EndFollower } from "./end-follower";
import { TranscriptRow } from "./row";
import { useSelectedRows } from "./selected-rows";
import { usePlace } from "./use-place";

/** Within this many pixels of the start, older messages are loaded. */
const startSlack = 600;
/** How many rows above and below the screen's top are fetched ahead. */
const rowsAhead = 40;

function Placeholder(): VNode {
  const { phase, offline, summary, chat } = useData<ChatMessages>();
  const next = summary?.queuePosition ? "The prompt below is queued." : "Type below to begin.";
  const text = {
    new: "Say what the agent should do. Type @ to add a file, and / for a command.",
    ready: summary?.undone
      ? "Every turn is undone."
      : `Nothing has been sent yet.${summary?.needsLaunch ? "" : ` ${next}`}`,
    loading: offline ? "" : "Loading…",
    deleted: "",
    missing: "",
  }[phase === "ready" && !chat.loaded ? "loading" : phase];
  return <p class="placeholder">{text}</p>;
}

/** Draws the rows that are on screen. Follows the end for as long as the user stays there. */
export function Transcript(): VNode {
  const { data, request } = useSession<ChatMessages>();
  const chat = useFeatureState(ChatState);
  const find = useFeatureState(FindState);
  const order = chat.rowOrder.value;
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const follower = useRef<EndFollower>(null);
  const [away, setAway] = useState(false);

  // Rows that are added above must not move what is being read.
  const previous = useRef(order);
  const prepended =
    previous.current.length > 0 &&
    order.length > previous.current.length &&
    order[0] !== previous.current[0];
  useLayoutEffect(() => void (previous.current = order));

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    const rowAt = (distance: number): string | undefined =>
      list.current
        ? previous.current[list.current.findItemIndex(box.scrollTop) + distance]
        : undefined;
    const onSettle = (following: boolean): void => {
      const short = box.scrollHeight <= box.clientHeight + startSlack;
      const nearStart = following ? short : box.scrollTop < startSlack;
      if (nearStart && data.value?.chat.hasOlder && previous.current.length > 0)
        void request("chat.loadOlder", {});
      for (const id of [rowAt(-rowsAhead), rowAt(rowsAhead)]) if (id) void chat.fetchRow(id);
    };
    follower.current = new EndFollower(box, { onAway: setAway, onSettle });
    find.topRow = () => rowAt(0);
    return () => {
      follower.current?.dispose();
      find.topRow = undefined;
    };
  }, []);
  const hiddenFrom = useComputed(() => data.value?.chat.hiddenFrom).value;
  useLayoutEffect(() => follower.current?.goToEnd(), [chat.sends.value, hiddenFrom]);
  const isEmpty = order.length === 0;
  // The list starts to listen in a microtask of its own.
  useLayoutEffect(() => {
    if (!isEmpty) queueMicrotask(() => scroller.current && follower.current?.announcePosition());
  }, [isEmpty]);
  usePlace(scroller, list, follower);
  useMatches(scroller, follower);

  // The row of the match is drawn wherever it is, so that the match can be measured and scrolled to.
  const match = find.isOpen.value ? find.match.value : undefined;
  const kept = [match && (match.groupId ?? match.rowId), ...useSelectedRows()];
  const keepMounted = useMemo(
    () => [...new Set(kept.map((id) => (id ? order.indexOf(id) : -1)))].filter((it) => it >= 0),
    [order, ...kept],
  );

  return (
    <div class="transcript">
      <div ref={scroller} class="scroller" role="region" aria-label="Transcript" tabIndex={0}>
        <div class="rows">
          {isEmpty ? (
            <Placeholder />
          ) : (
            <Virtualizer
              ref={list}
              data={order}
              scrollRef={scroller}
              shift={prepended}
              keepMounted={keepMounted}
            >
              {(id: string) => <TranscriptRow key={id} id={id} />}
            </Virtualizer>
          )}
        </div>
      </div>
      {away && (
        <IconButton
          icon="arrow-down"
          label="Go to the end"
          onClick={() => follower.current?.goToEnd()}
        />
      )}
    </div>
  );
}
