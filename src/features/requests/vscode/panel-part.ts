import { blocked } from "../../../base/problem";
import type { Request } from "../../../platform/opencode/data/request";
import type { SessionServices } from "../../../sessions/services";
import type { PanelPart } from "../../../shell/panels/panel-part";
import type { Shell } from "../../../shell/shell";
import { requestActions, type RequestsMessages } from "../messages";
import type { Replies } from "../replies";
import { detailsOf } from "../request-details";
import { showEdit } from "./show-edit";

type Services = Pick<SessionServices, "store" | "summaries" | "drafts"> &
  Pick<Shell, "documents"> & { readonly replies: Replies };

/** The forms of a session's questions and permissions. The page names a request by its id alone. */
export function requestsPart(services: Services): PanelPart<RequestsMessages> {
  const { store, summaries, drafts, replies } = services;
  const pending = (sessionId: string) => summaries.get(sessionId)?.requests ?? [];
  const find = (sessionId: string, requestId: string) =>
    pending(sessionId).find(({ id }) => id === requestId);
  return {
    requests: requestActions,
    handlers: {
      "requests.saveEntries"({ requestId, entries }, { sessionId }) {
        const request = find(sessionId, requestId);
        if (request) drafts.saveEntries(request, entries);
        else drafts.saveLateEntries(requestId, entries);
      },
      "requests.reply"({ requestId, reply }, { sessionId }) {
        const request = find(sessionId, requestId);
        if (!request) throw blocked("That request was no longer open, so your reply was not used.");
        return replies.send(request, reply);
      },
      "requests.showEdit"({ requestId, file }, { sessionId }) {
        const request = find(sessionId, requestId);
        if (request?.kind !== "permission") return;
        const edit = request.edits.find((it) => it.file === file);
        return edit && showEdit(services, request, edit);
      },
    },
    present({ sessionId }) {
      const byPendingId = <T>(describe: (request: Request) => T): Record<string, T> =>
        Object.fromEntries(pending(sessionId).map((request) => [request.id, describe(request)]));
      const pendingDetails = () => {
        const summary = summaries.get(sessionId);
        return summary ? byPendingId((request) => detailsOf(store, request, summary)) : {};
      };
      return {
        data: () => ({ pendingDetails: pendingDetails() }),
        unsent: () => ({ entries: byPendingId(({ id }) => drafts.entries(id) ?? {}) }),
      };
    },
  };
}
