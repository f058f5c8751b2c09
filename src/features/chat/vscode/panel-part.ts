import * as vscode from "vscode";
import { messageOf, Problem } from "../../../base/problem";
import { toolsOf } from "../../../platform/opencode/data/message";
import { stopShell } from "../../../sessions/background-shells";
import { linkId } from "../../../sessions/cards/links";
import type { SessionServices } from "../../../sessions/services";
import { runCommand } from "../../../shell/commands/run-command";
import type { PanelPart } from "../../../shell/panels/panel-part";
import type { Shell } from "../../../shell/shell";
import type { ChosenHits } from "../find/match";
import { chatRequests, type ChatMessages } from "../messages";
import { ReadingPlaces } from "../reading-places";
import { retryTurn } from "../retry";
import type { Row } from "../rows/row";
import { rowsAround } from "../rows/row-updates";
import { imagesOf } from "../rows/tool-rows";
import { directoryOf } from "./directory";
import type { RowServices } from "../session-rows";
import { ChatPresenter } from "./presenter";

type Services = RowServices & { readonly chosenHits: ChosenHits } & Pick<
    SessionServices,
    "sessionActions" | "drafts" | "admission"
  > &
  Pick<Shell, "documents">;

function fileNameOf(row: Row, field: string): string {
  if (row.kind === "tool")
    return field.startsWith("patch") ? `${row.name}.diff` : `${row.name} ${field}.txt`;
  if (row.kind === "text") return "reply.md";
  if (row.kind === "reasoning") return "reasoning.md";
  return row.kind === "user" ? "prompt.txt" : "notice.txt";
}

/** The panel's transcript. */
export function chatPart(services: Services): PanelPart<ChatMessages> {
  const { store, transcripts, documents, chosenHits } = services;
  const presenters = new Set<ChatPresenter>();
  const places = new ReadingPlaces(transcripts);
  // What the user sends from elsewhere leads to the end too. A composer's page goes there by itself.
  services.admission.onDidAdmit(({ sessionId, origin, follows, heldKey }) => {
    if (origin === "composer" || (follows ?? heldKey)) return;
    places.set(sessionId, undefined);
    for (const { page } of presenters)
      if (page.sessionId === sessionId) page.post({ type: "chat.sent" });
  });
  // The pages that show one session all have the same rows.
  const presenterOf = (sessionId: string) =>
    [...presenters].find(({ page }) => page.sessionId === sessionId);
  const rowAt = (sessionId: string, rowId: string) =>
    presenterOf(sessionId)?.rows.find(({ id }) => id === rowId);
  const callAt = (sessionId: string, rowId: string) =>
    (store.get(sessionId)?.transcript ?? []).flatMap((step) =>
      toolsOf(step).filter(({ id }) => linkId(step.id, id) === rowId),
    )[0];
  return {
    requests: chatRequests,
    present(page) {
      const presenter = new ChatPresenter(services, page);
      const place = places.get(page.sessionId);
      if (place) page.post({ type: "chat.place", place });
      presenters.add(presenter);
      presenter.subscriptions.push({ dispose: () => void presenters.delete(presenter) });
      return presenter;
    },
    handlers: {
      "chat.notePlace"({ place }, { sessionId }) {
        places.set(sessionId, place);
        return null;
      },
      "chat.loadOlder"(_, { sessionId }) {
        const transcript = transcripts.hold(sessionId);
        return transcript.loadOlder().finally(() => transcript.dispose());
      },
      "chat.readRows": ({ rowId }, { sessionId }) =>
        rowsAround(presenterOf(sessionId)?.rows ?? [], rowId),
      "chat.showWhole"({ rowId, field }, { sessionId }) {
        const row = rowAt(sessionId, rowId);
        const text = row?.whole?.[field];
        return row && text ? documents.showText(fileNameOf(row, field), text) : undefined;
      },
      async "chat.copyReply"({ rowId }, { sessionId }) {
        const row = rowAt(sessionId, rowId);
        if (row?.kind !== "text") throw new Problem("That reply is no longer in the session.");
        await vscode.env.clipboard.writeText(row.whole?.text ?? row.text);
      },
      async "chat.find"(query, { sessionId }) {
        try {
          return (await presenterOf(sessionId)?.find(query)) ?? { total: 0, position: 0 };
        } catch (error) {
          return { failure: messageOf(error) };
        }
      },
      "chat.takeChosenHit"(_, { sessionId }) {
        const hit = chosenHits.get(sessionId) ?? null;
        chosenHits.delete(sessionId);
        return hit;
      },
      "chat.readImage"({ rowId, index }, { sessionId }) {
        const call = callAt(sessionId, rowId);
        return (call && imagesOf(call)[index]) ?? null;
      },
      "chat.stopShell": ({ shellId }) => stopShell(services, shellId),
      "chat.retry": ({ promptId }, panel) =>
        panel.whileSending(() => retryTurn(services, panel.sessionId, promptId)),
      "chat.connectModel": (_, panel) =>
        void runCommand("agency.connectModel", { directory: directoryOf(store, panel) }),
      "chat.showHealth": (_, panel) =>
        void runCommand("agency.showHealth", { directory: directoryOf(store, panel) }),
    },
  };
}
