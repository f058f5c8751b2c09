import type { VNode } from "preact";
import { stateIcon } from "../../../../sessions/cards/card";
import { Icon } from "../../../../shell/webview/controls";
import type { ToolRow } from "../../rows/row";
import type { ChatState } from "../state";

const icons = {
  ...stateIcon,
  returned: "circle-outline",
  refused: "circle-slash",
  "ran in the background": "terminal",
};
type CallState = keyof typeof icons;

export function callStateOf(
  { outcome, stepId, callId, shellId }: Pick<ToolRow, "outcome" | "stepId" | "callId" | "shellId">,
  { liveStep, liveIds, connected }: ChatState,
): CallState {
  const isListed = (id: string | undefined): boolean =>
    !!id && liveIds.value.split("\n").includes(id);
  if (outcome === "background") return isListed(shellId) ? "background" : "ran in the background";
  if (outcome !== "open") return outcome;
  // After OpenCode has restarted, its history still calls an interrupted call "running".
  if (liveStep.value !== stepId) return "stopped";
  if (!connected.value) return "disconnected";
  return isListed(callId) ? "waiting" : "running";
}

const words: Partial<Record<CallState, string>> = {
  background: "running in the background",
  waiting: "waiting for permission",
};

/** A call's one line. An outcome that its icon does not make plain is also written out. */
export function CallLine({
  state,
  label,
  detail,
  searched = false,
}: {
  state: CallState;
  label: string;
  detail?: string;
  /** Find looks at the label and the detail. */
  searched?: boolean;
}): VNode {
  const word = words[state] ?? state;
  const isPlain = state === "done" || state === "running" || (state === "failed" && !!detail);
  const shown = detail ?? (isPlain ? undefined : word);
  return (
    <>
      <span class={`state ${state}`}>
        <Icon name={icons[state]} />
      </span>
      <span class="clipped label" title={label} data-field={searched ? "label" : undefined}>
        {label}
      </span>
      {shown && (
        <span
          class={`clipped detail ${state}`}
          title={shown}
          data-field={searched && detail ? "detail" : undefined}
        >
          {shown}
        </span>
      )}
      {shown !== word && <span class="unseen">, {word}</span>}
    </>
  );
}
