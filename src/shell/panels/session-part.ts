import * as vscode from "vscode";
import { newWorkKey } from "../../sessions/drafts/drafts";
import type { SessionServices } from "../../sessions/services";
import { sessionVia, rootOf } from "../../sessions/store/ancestry";
import { runCommand } from "../commands/run-command";
import { pickFolder } from "../editor/folders";
import { sessionRequests } from "../webview/protocol";
import type { PanelPart } from "./panel-part";
import type { Panels } from "./panels";

export type SessionPartServices = Pick<
  SessionServices,
  "store" | "sessionActions" | "drafts" | "deferredSends" | "lostDeferredSends"
>;

/** Handles the requests that belong to no feature. */
export function sessionPart(
  { store, sessionActions, drafts, deferredSends, lostDeferredSends }: SessionPartServices,
  panels: Pick<Panels, "open" | "openNewChat">,
): PanelPart<{ requests: typeof sessionRequests; data: object }> {
  return {
    requests: sessionRequests,
    handlers: {
      "session.connect": () => void runCommand("agency.connect"),
      // A deleted session has no row, so its draft could not be reached once this panel is closed.
      async "session.newWork"(_, { draftKey }) {
        const directory = await pickFolder();
        if (directory === undefined) return;
        const { text, attachments } = drafts.get(draftKey);
        drafts.add(newWorkKey({ directory }), { text, attachments });
        drafts.removeSent(draftKey, { text, attachments });
        panels.openNewChat({ directory });
      },
      "session.open"(target, { sessionId, subject, navigate }) {
        const root = rootOf(store, { sessionId, ...subject });
        const session = sessionVia(store, target.sessionId, root);
        if (navigate && rootOf(store, session) === root) navigate({ version: 1, ...session });
        else panels.open(session);
      },
      "session.stop": ({ sessionId }) => sessionActions.stop(sessionId),
      "session.cancelDeferredSend"(_, { sessionId }) {
        lostDeferredSends.forgetLost(sessionId);
        deferredSends.cancel(sessionId);
      },
      "clipboard.copy": ({ text }) => vscode.env.clipboard.writeText(text),
    },
  };
}
