import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { oneLine } from "../../../../base/format";
import { isSameModel } from "../../../../sessions/admission/recipient";
import { Banner } from "../../../../shell/webview/banner";
import { Button, Icon, IconButton } from "../../../../shell/webview/controls";
import { useData, useSession } from "../../../../shell/webview/session-context";
import type { ComposerMessages, QueuedMessage } from "../../composer-messages";
import type { QueueMessages } from "../../queue-messages";
import { useModelName } from "./pickers";
import { QueueEditor } from "./queue-editor";
import "./queue.css";

type Messages = ComposerMessages & QueueMessages;

function Entry({ message, onEdit }: { message: QueuedMessage; onEdit: () => void }): VNode {
  const { submitRequest } = useSession<Messages>();
  const { running, composer, queueEdit } = useData<Messages>();
  const nameOf = useModelName();
  const { id: messageId, text, delivery, attachments, choice } = message;
  // A running turn keeps its model.
  const canSteer =
    running && delivery === "queue" && (!choice || isSameModel(choice, composer.current));
  return (
    <li>
      <span class="hint">{running && delivery === "steer" ? "Steering" : "Queued"}</span>
      <span class="clipped" title={oneLine(text, 500)}>
        {text}
      </span>
      <span class="buttons">
        <IconButton
          icon="edit"
          label="Edit in the queue"
          aria-disabled={queueEdit !== undefined}
          onClick={() => queueEdit ?? onEdit()}
        />
        {canSteer && composer.canQueue && queueEdit?.messageId !== messageId && (
          <IconButton
            icon="arrow-up"
            label="Steer the turn with this now"
            onClick={() => void submitRequest("queue.steer", { messageId })}
          />
        )}
        <IconButton
          icon="close"
          label="Take back into the composer"
          onClick={() => void submitRequest("chat.takeBack", { messageId })}
        />
      </span>
      {(choice ?? attachments.length > 0) && (
        <span class="hint details">
          {choice && <span class="clipped">{nameOf(choice)}</span>}
          {attachments.map((name, index) => (
            <span key={index} class="attached" title={name}>
              <Icon name="attach" />
              <span class="clipped">{name}</span>
            </span>
          ))}
        </span>
      )}
    </li>
  );
}

export function Queue(): VNode {
  const { working, connected, notice, request, submitRequest } = useSession<Messages>();
  const { sending, composer, queueEdit } = useData<Messages>();
  const askedFor = useRef("");
  const { queued } = composer;
  // After a failed try by hand, the page's notice has the fault.
  const fault = queued.find(({ fault }) => fault && fault !== notice.value?.message)?.fault;
  const isParked = queued.length > 0 && connected.value && !working.value && !sending;
  const edit = ({ id: messageId, text }: QueuedMessage): void => {
    askedFor.current = messageId;
    void request("queue.keepEdit", { messageId, text });
  };
  return (
    <>
      {queued.length > 0 && (
        <ul class="queue" aria-label="Queued messages">
          {queued.map((message) => (
            <Entry key={message.id} message={message} onEdit={() => edit(message)} />
          ))}
        </ul>
      )}
      {queueEdit && (
        <QueueEditor
          key={queueEdit.messageId}
          edit={queueEdit}
          isQueued={queued.some(({ id }) => id === queueEdit.messageId)}
          takesFocus={askedFor.current === queueEdit.messageId}
        />
      )}
      {isParked && (
        <Banner
          icon={fault ? "error" : "info"}
          text={fault ?? "No turn is running, so the queue waits for you."}
        >
          <Button onClick={() => void submitRequest("chat.sendQueued", {})}>
            Send queued messages
          </Button>
        </Banner>
      )}
    </>
  );
}
