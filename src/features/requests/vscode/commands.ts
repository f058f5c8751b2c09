import type { Request } from "../../../platform/opencode/data/request";
import { cancelled, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { commandsWith } from "../../../shell/commands/command";
import { onSessionRow } from "../../../shell/commands/menus";
import { report } from "../../../shell/dialogs/report";
import { type TextStore } from "../../../shell/dialogs/text-box";
import type { Shell } from "../../../shell/shell";
import { TreeNode } from "../../../shell/tasks-tree/nodes";
import { subjectOf } from "../permission-subject";
import type { Replies } from "../replies";
import { pickAnswer, pickPermission, pickRequest } from "./request-picker";
import { showEdit } from "./show-edit";

type Context = Pick<SessionServices, "store" | "summaries" | "drafts"> &
  Pick<Shell, "panels" | "documents"> & { readonly replies: Replies };

/** The quick pick and the panel share one reason for rejecting. */
const reasonKeeper =
  ({ drafts, panels }: Context, request: Request) =>
  (): TextStore => ({
    text: String(drafts.entries(request.id)?.reason ?? ""),
    save(reason) {
      drafts.saveEntries(request, { reason });
      panels.showUnsent();
    },
  });

async function answer(context: Context, node: unknown): Promise<Result> {
  const { store, summaries, replies, panels } = context;
  const clicked =
    node instanceof TreeNode && node.content.kind === "request" ? node.content.request : undefined;
  const request = clicked ?? (await pickRequest(summaries.list(), node));
  if (!request) return cancelled;
  const picked = await (request.kind === "question"
    ? pickAnswer(request)
    : pickPermission(request, subjectOf(store, request), reasonKeeper(context, request)));
  if (typeof picked === "object") return report(await replies.send(request, picked));
  if (picked === undefined) return cancelled;
  panels.open({ sessionId: store.rootId(request.sessionId) });
  const [edit] = picked === "diff" && request.kind === "permission" ? request.edits : [];
  if (edit) await showEdit(context, request, edit);
  return { status: "done" };
}

const command = commandsWith<Context>();

export const commands = [
  command({
    id: "agency.answer",
    title: "Answer…",
    description: "Lets you answer a question or a permission request in a quick pick.",
    icon: "reply",
    palette: "agency.waiting",
    menus: [
      onSessionRow("question|permission", "inline"),
      onSessionRow("question|permission", "1_act@1"),
    ],
    run: (context, { clicked }) => answer(context, clicked),
  }),
];
