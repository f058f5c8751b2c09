import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Delivery } from "../../../../platform/opencode/data/message";
import { hasDrifted } from "../../../../sessions/drift";
import { corrected, type CommandQuestion } from "../../../../sessions/not-a-command";
import { asText, mentionedAgents } from "../../../../sessions/prompt-syntax";
import { Button } from "../../../../shell/webview/controls";
import { useData, useFeatureState, useSession } from "../../../../shell/webview/session-context";
import { InterviewState } from "../../../interview/webview";
import { useLaunch } from "../../../launch/webview";
import type { CommandMessages } from "../../command-messages";
import type { ComposerMessages } from "../../composer-messages";
import { ComposerQuestion } from "./question";
import { looksLikeCommand, useReading } from "./reading";
import { SendLine } from "./send-line";
import { ComposerState } from "./state";

type When = "now" | "afterAnswer" | "dismissFirst";

export interface Sending {
  readonly filled: boolean;
  /** A question or a permission keeps the draft from being sent. */
  readonly blocked: boolean;
  readonly ready: boolean;
  readonly send: (delivery: Delivery, when?: When) => void;
  readonly askToCompact: () => void;
  /** What has to be answered before anything is sent. */
  readonly question: VNode | null;
}

/** A question holds for as long as the session and the draft's text are those that it was asked about. */
type Asked = { readonly session: object; readonly text: string } & (
  | { readonly about: "compaction" }
  | {
      readonly about: "command";
      readonly question: CommandQuestion;
      readonly resend: () => void;
    }
);

/** How the composer sends its draft. `focusBox` puts the keyboard in the composer. */
export function useSending(focusBox: () => void): Sending {
  const session = useSession<ComposerMessages & CommandMessages>();
  const { draft, notice, changeDraft, submitRequest } = session;
  const { summary, sending, phase, offline } = useData();
  const { view, submit: submitToInterview } = useFeatureState(InterviewState);
  const { promptOptional = false } = useLaunch() ?? {};
  const { reading, agents } = useReading();
  const line = useFeatureState(SendLine);
  const catalog = useFeatureState(ComposerState).catalog.value;
  const [asked, setAsked] = useState<Asked>();
  const interview = view.value;
  const { text, attachments, agent: picked } = draft.value;

  const filled = text.trim() !== "" || attachments.length > 0;
  const startsNoRun = reading.kind === "builtIn" && reading.name !== "compact";
  const blocked =
    !startsNoRun &&
    !interview &&
    !offline &&
    summary?.requests.some(({ sessionId }) => sessionId === summary.id) === true;
  const isSendable =
    (filled || promptOptional) && !blocked && !["deleted", "missing"].includes(phase);

  const ask = (question: CommandQuestion, resend: () => void): void =>
    setAsked({ about: "command", session, text: draft.value.text, question, resend });
  const refusesForDrift = (): boolean => {
    if (!summary || !hasDrifted(summary) || picked) return false;
    const message = "First choose which agent this goes to: Restore or Keep.";
    notice.value = { failed: true, message };
    return true;
  };
  const submit = (delivery: Delivery, when: When): void => {
    const resend = (): void => submit(delivery, when);
    setAsked(undefined);
    if (interview) {
      if (looksLikeCommand(draft.value.text))
        return ask({ text: "An interview takes no commands." }, resend);
      line.begin();
      return submitToInterview("message");
    }
    notice.value = undefined;
    const request = () => submitRequest("chat.send", { when, delivery, agents });
    void (when === "afterAnswer" ? request() : line.lead(request)).then(({ question }) => {
      if (!question) return;
      session.justSubmitted = false;
      ask(question, resend);
    });
  };
  const send = (delivery: Delivery, when: When = "now"): void => {
    if (when === "now" && !isSendable) return;
    if (line.isBusy)
      return line.follow(delivery, (words) => mentionedAgents(words, catalog?.agents ?? []));
    if (when === "now" && !interview && !startsNoRun && refusesForDrift()) return;
    submit(delivery, when);
  };

  const answer = (act: () => void) => (): void => {
    focusBox();
    setAsked(undefined);
    act();
  };
  function draw(open: Asked): VNode {
    const exits = { key: open.about, onLeave: focusBox, onCancel: () => setAsked(undefined) };
    if (open.about === "compaction") {
      const compact = (): void => void (refusesForDrift() || submitRequest("chat.compact", {}));
      return (
        <ComposerQuestion
          {...exits}
          text="Compact the conversation? The agent then goes on from a summary. The transcript stays."
        >
          <Button primary onClick={answer(compact)}>
            Compact
          </Button>
        </ComposerQuestion>
      );
    }
    const { slip, text: words } = open.question;
    const sendAsText = (): void => {
      changeDraft({ text: asText(text) });
      open.resend();
    };
    return (
      <ComposerQuestion {...exits} text={words}>
        {slip && text.startsWith(`/${slip.typed}`) && (
          <Button primary onClick={answer(() => changeDraft({ text: corrected(text, slip) }))}>
            Change to /{slip.nearest}
          </Button>
        )}
        <Button onClick={answer(sendAsText)}>Send as text</Button>
      </ComposerQuestion>
    );
  }
  const holds = asked?.session === session && asked.text === text;
  if (asked && !holds) setAsked(undefined);
  return {
    filled,
    blocked,
    ready: isSendable && !sending,
    send,
    askToCompact: () => setAsked({ about: "compaction", session, text }),
    question: holds ? draw(asked) : null,
  };
}
