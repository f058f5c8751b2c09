import type { VNode } from "preact";
import { IconButton } from "../../../shell/webview/controls";
import { focusComposer } from "../../../shell/webview/focus-composer";
import { useData, useSession } from "../../../shell/webview/session-context";
import type { GoBackAction, RewindMessages } from "../messages";
import "./rewind.css";

/** On a prompt's bubble: the ways to go back to it. */
export function PromptActions({ promptId }: { promptId: string }): VNode | null {
  const { request } = useSession<RewindMessages>();
  const { rewind, offline } = useData<RewindMessages>();
  if (!rewind.canGoBack || offline) return null;
  const goBack = (action: GoBackAction) => (click: MouseEvent) => {
    // The first click of a double click may have made its fork already.
    if (click.detail > 1) return;
    // What is typed meanwhile follows the prompt, which comes back to the composer or goes to the fork's.
    focusComposer();
    void request("rewind.goBack", { promptId, action });
  };
  return (
    <span class="prompt-actions">
      <IconButton icon="edit" label="Edit and resend" onClick={goBack("edit")} />
      <IconButton icon="discard" label="Rewind to here…" onClick={goBack("rewind")} />
      <IconButton icon="repo-forked" label="Fork from here" onClick={goBack("fork")} />
    </span>
  );
}
