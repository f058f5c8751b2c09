import { joinPresent } from "../../../base/format";
import { canStop } from "../../../sessions/cards/card";
import type { Result } from "../../../sessions/result";
import { runCommand } from "../../../shell/commands/run-command";
import type { Invocation } from "../../../shell/commands/session-command";
import { confirm, withStatus } from "../../../shell/dialogs/report";
import { refuseIfUnsaved } from "../../../shell/editor/unsaved";
import type { Shell } from "../../../shell/shell";
import { SessionButton } from "../../../shell/tree-row";
import type { LandingServices } from "../../landing";
import type { CompareServices } from "../services";

export type KeepServices = Pick<Shell, "deletionGuards"> &
  Pick<LandingServices, "landings" | "workStates"> &
  CompareServices;

export function keepCandidate(
  { comparisons, deletionGuards, landings, workStates }: KeepServices,
  sessionId: string,
  { byUser }: Invocation,
): Promise<Result> {
  const isLanded = async (directory: string): Promise<boolean> => {
    const { landed, outgoing } = await workStates.read(directory);
    return !!landed && !outgoing;
  };
  let hadLanded = false;
  return comparisons.keep(sessionId, {
    async confirm(kept, rest) {
      hadLanded = await isLanded(kept.directory);
      const folders = rest.map(({ worktree }) => worktree.folder);
      refuseIfUnsaved([kept.worktree.folder, ...folders]);
      if (!byUser || rest.length === 0) return true;
      const list = rest.map(
        (it) => `${it.candidate.name}${canStop(it) ? ": still at work, and is stopped first" : ""}`,
      );
      const lead = hadLanded
        ? `Its work has landed on ${kept.worktree.base}. The`
        : `Its work lands on ${kept.worktree.base}. Only if it does, the`;
      const detail = [
        `${lead} worktrees and branches of these candidates are deleted:`,
        list.join("\n"),
        `Their chats stay. Git keeps a copy of their work, which "Restore Worktree" brings back.`,
        (await deletionGuards.check({ folders })).warning,
      ];
      const question = `Keep candidate ${kept.candidate.name}?`;
      return !!(await confirm(question, joinPresent(detail, "\n\n"), [
        hadLanded ? "Discard the Rest" : "Land and Discard the Rest",
      ]));
    },
    async land({ directory }) {
      // The user has agreed to discard the rest, and not to land anything more.
      if (hadLanded)
        return (await isLanded(directory))
          ? { status: "done" }
          : { status: "blocked", message: "Its work or its base changed meanwhile. Try again." };
      if (!byUser) return landings.land({ sessionId });
      // The command has shown its own message.
      return { status: (await runCommand("agency.land", new SessionButton(sessionId))).status };
    },
    // Asked again for each, since a landing can take minutes.
    async guard(folder, discard) {
      refuseIfUnsaved([folder]);
      const unsent = await deletionGuards.check({ folders: [folder] });
      await withStatus("Discarding the other candidates", discard);
      await unsent.rescue();
    },
  });
}
