import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Banner, ClosableWarning } from "../../../../shell/webview/banner";
import { Button, IconButton, isComposing } from "../../../../shell/webview/controls";
import { useData, useFeatureState, useSession } from "../../../../shell/webview/session-context";
import { AddContext, pasteFiles } from "../../../context/webview";
import { InterviewState, PendingNotice } from "../../../interview/webview";
import { WorktreeOptions } from "../../../launch/webview";
import { ModePicker } from "../../../limits/webview";
import type { ComposerMessages } from "../../composer-messages";
import { withText } from "../../mentions";
import { Attachments } from "./attachments";
import { useHistory } from "./history";
import { Intent, intentId } from "./intent";
import { Meter } from "./meter";
import { Pickers, useModelName, useRecipient } from "./pickers";
import { useReading } from "./reading";
import { SendLine } from "./send-line";
import { useSending, type Sending } from "./sending";
import { useSuggestions } from "./suggestions";

/**
 * A command can leave attachments in the composer, or switch the page to a composer that has text. The
 * second Enter of a double press must not send those, so this time belongs to the page and not to a session.
 */
let commandEnteredAt = -Infinity;
const doublePress = 700;

/** Shown while a question or a permission keeps the draft from being sent. */
function Blocked({ filled, send }: Pick<Sending, "filled" | "send">): VNode {
  const { request } = useSession<ComposerMessages>();
  if (useData().deferred) {
    return (
      <Banner icon="watch" text="Your message will be sent once you have answered.">
        <Button onClick={() => void request("session.cancelDeferredSend", {})}>Cancel</Button>
      </Banner>
    );
  }
  return (
    <Banner icon="info" text="Sending is blocked until you answer the request above.">
      {filled && (
        <>
          <Button onClick={() => send("steer", "afterAnswer")}>Send after I answer</Button>
          <Button onClick={() => send("steer", "dismissFirst")}>Dismiss and send</Button>
        </>
      )}
    </Banner>
  );
}

export function Composer(): VNode {
  const session = useSession<ComposerMessages>();
  const { draft, working, changeDraft, request } = session;
  const { summary, running, sending, composer } = useData<ComposerMessages>();
  const interview = useFeatureState(InterviewState).view.value;
  const { text } = draft.value;
  const { kind } = useReading().reading;
  const box = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState(0);
  const [placeCaret, setPlaceCaret] = useState<{ at: number }>();
  const walkHistory = useHistory();
  const suggestions = useSuggestions(caret, (change, at) => {
    changeDraft(change);
    setCaret(at);
    setPlaceCaret({ at });
  });
  useLayoutEffect(() => {
    if (!placeCaret) return;
    box.current?.focus();
    box.current?.setSelectionRange(placeCaret.at, placeCaret.at);
  }, [placeCaret]);

  const focusBox = (): void => box.current?.focus();
  const { filled, blocked, ready, send, askToCompact, question } = useSending(focusBox);
  const { wasRefused } = useFeatureState(SendLine);
  const isPrompt = kind !== "shell" && kind !== "builtIn";
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event) || event.shiftKey || !box.current) return;
    if (suggestions.handleKey(event) || walkHistory(event.key, box.current))
      return event.preventDefault();
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (event.repeat || event.timeStamp - commandEnteredAt < doublePress) return;
    if (!isPrompt) commandEnteredAt = event.timeStamp;
    send(event.altKey ? "queue" : "steer");
  };
  const { agent = "the agent", isOtherModel, ...choice } = useRecipient();
  const modelName = useModelName()(choice);
  // A command, or a message for another agent, is refused during a turn and does not wait.
  const isSameAgent = agent === (summary?.agent ?? agent);
  const canWait = isSameAgent && isPrompt && kind !== "command";
  const waits = running && isOtherModel && canWait && !blocked && !interview;
  const trackCaret = (): void => setCaret(box.current?.selectionStart ?? 0);

  return (
    <>
      {interview && <PendingNotice />}
      {blocked && <Blocked filled={filled} send={send} />}
      {waits && filled && (
        <Banner
          icon="info"
          text={`This turn keeps its model. Your message will be queued for ${modelName}.`}
        />
      )}
      {wasRefused.value && (
        <ClosableWarning
          text="You pressed Enter while something else was going out, and that Enter sent nothing. Check the text, and send it again."
          onClose={() => {
            wasRefused.value = false;
            focusBox();
          }}
        />
      )}
      <WorktreeOptions />
      {question}
      <div class={kind === "shell" ? "composer shell-mode" : "composer"}>
        {suggestions.list}
        <Attachments />
        <Intent onEdit={focusBox} />
        <textarea
          ref={box}
          aria-label="Prompt"
          aria-describedby={intentId}
          aria-autocomplete="list"
          aria-controls={suggestions.active && "suggestions"}
          aria-activedescendant={suggestions.active}
          placeholder={
            waits
              ? `Queue a message for ${modelName}`
              : running && !blocked && !interview
                ? `Steer ${agent}${composer.canQueue ? ", or queue with Alt+Enter" : ""}`
                : `Message ${agent}`
          }
          value={text}
          onInput={({ currentTarget }) => {
            commandEnteredAt = -Infinity;
            changeDraft(withText(draft.value, currentTarget.value));
            trackCaret();
          }}
          onKeyUp={trackCaret}
          onClick={trackCaret}
          onKeyDown={onKeyDown}
          onPaste={(event) => pasteFiles(session, event)}
        />
        <div class="toolbar">
          <AddContext />
          <Pickers />
          <ModePicker />
          <span class="end">
            <Meter onCompact={askToCompact} />
            {summary && working.value && (
              <IconButton
                icon="debug-stop"
                label="Stop"
                onClick={() => void request("session.stop", { sessionId: summary.id })}
              />
            )}
            {running && !interview && isPrompt && composer.canQueue && (
              <IconButton
                icon="list-ordered"
                label="Queue for after this turn"
                disabled={!ready}
                onClick={() => send("queue")}
              />
            )}
            <IconButton
              icon={sending ? "loading" : isPrompt ? "send" : "play"}
              label={isPrompt ? "Send" : "Run"}
              disabled={!ready}
              onClick={() => send("steer")}
            />
          </span>
        </div>
      </div>
    </>
  );
}
