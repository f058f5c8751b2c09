import type { VNode } from "preact";
import { plural } from "../../model/format";
import { Icon } from "../controls";
import { tell } from "../host";
import { view } from "../state";

export function TurnChanges({ stepId, files }: { stepId: string; files: number }): VNode | null {
  if (!view.value?.snapshots) return null;
  return (
    <p class="line">
      <Icon name="diff-multiple" />
      <span>{plural(files, "file")} changed</span>
      <button type="button" class="link" onClick={() => tell({ type: "review", stepId })}>
        Review turn
      </button>
      {view.value.undoable === stepId && (
        <button type="button" class="link" onClick={() => tell({ type: "undo" })}>
          Undo turn
        </button>
      )}
    </p>
  );
}
