import { Emitter } from "../../base/emitter";
import { isWithin } from "../../base/files/paths";
import { describeGone } from "../../sessions/gone-worktrees";
import type { SessionServices } from "../../sessions/services";
import type { SessionNote } from "../../sessions/session-note";
import { incompleteText, type Removals } from "./removals";

const restorable: Pick<SessionNote, "flags" | "actions"> = {
  flags: ["restorable"],
  actions: [{ title: "Restore", command: "agency.restoreWorktree" }],
};
const briefs = { removed: "worktree removed", discarded: "discarded", cleaned: undefined };

/** Says on a session's row and in its panel that its worktree is gone or incomplete, and offers Restore. */
export function goneNotes({
  store,
  goneWorktrees,
  removals,
}: Pick<SessionServices, "store" | "goneWorktrees"> & { readonly removals: Removals }) {
  const changed = new Emitter<[sessionId: string]>();
  const asked = new Map<string, string>();
  const announce = (folder: string): void => {
    for (const [id, directory] of asked) if (isWithin(folder, directory)) changed.fire(id);
  };
  goneWorktrees.onChange(announce);
  removals.onDidChangeIncomplete(announce);
  return {
    onChange: changed.event,
    of(sessionId: string): SessionNote[] {
      const directory = store.get(sessionId)?.session.directory;
      if (!directory) return [];
      asked.set(sessionId, directory);
      if (removals.isIncomplete(directory))
        return [{ brief: "files missing", text: incompleteText, kind: "warning", ...restorable }];
      const gone = goneWorktrees.known(directory);
      if (!gone) return [];
      const brief = briefs[gone.record?.how ?? "removed"];
      return [{ brief, text: describeGone(gone), kind: "plain", ...restorable }];
    },
  };
}
