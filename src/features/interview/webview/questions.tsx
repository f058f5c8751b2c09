import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button, isComposing } from "../../../shell/webview/controls";
import { Markdown, MarkdownLabel } from "../../../shell/webview/markdown";
import { plainText } from "../../../shell/webview/render-markdown";
import { useFeatureState } from "../../../shell/webview/session-context";
import { directionOf } from "../../../shell/webview/text-direction";
import type { RoundQuestion } from "../interview-data";
import { InterviewState } from "./state";

function Question({ question }: { question: RoundQuestion }): VNode {
  const { answers, typeAnswer, pickAnswer } = useFeatureState(InterviewState);
  const { id, text, options, suggested } = question;
  const given = answers.value[text] ?? "";
  const choices = [...new Set([...options, ...(suggested ? [suggested] : [])])];
  // Typing "No way" passes through "No", which must not select the option of that name.
  const [typing, setTyping] = useState(false);
  const picked = !typing && choices.includes(given);
  const pick = (choice: string): void => {
    setTyping(false);
    pickAnswer(text, choice);
  };
  const name = plainText(text);
  return (
    <fieldset aria-label={name} dir={directionOf(text)}>
      <Markdown text={text} />
      {choices.map((choice) => (
        <label key={choice} class="choice">
          <input
            type="radio"
            name={id}
            checked={picked && given === choice}
            onChange={() => pick(choice)}
          />
          <span>
            <MarkdownLabel text={choice} />
            {choice === suggested && <span class="hint"> (suggested)</span>}
          </span>
        </label>
      ))}
      <div class="own">
        <textarea
          class="answer"
          aria-label={`Your own answer to: ${name}`}
          placeholder="Your own answer"
          value={picked ? "" : given}
          onInput={({ currentTarget }) => {
            setTyping(true);
            typeAnswer(text, currentTarget.value);
          }}
        />
        {picked && (
          <button type="button" class="link" aria-label={`Skip: ${name}`} onClick={() => pick("")}>
            Skip
          </button>
        )}
      </div>
    </fieldset>
  );
}

export function Questions({
  questions,
  sending,
}: {
  questions: readonly RoundQuestion[];
  sending: boolean;
}): VNode {
  const { answers, typeAnswer, submit } = useFeatureState(InterviewState);
  const open = questions.filter(({ text }) => !answers.value[text]?.trim());
  const suggestible = open.filter(({ suggested }) => suggested);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key, target, defaultPrevented } = event;
      // Escape goes to a request first, if there is one.
      if (
        key !== "Escape" ||
        defaultPrevented ||
        isComposing(event) ||
        document.querySelector(".request")
      )
        return;
      const composer = document.querySelector<HTMLElement>(".composer textarea");
      if (target === composer) box.current?.querySelector<HTMLElement>("input, textarea")?.focus();
      else if (target instanceof Node && box.current?.contains(target)) composer?.focus();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
  const takeSuggestions = (): void => {
    for (const { text, suggested } of suggestible) typeAnswer(text, suggested ?? "");
    box.current?.querySelector<HTMLElement>("button.primary")?.focus();
  };
  return (
    <div
      ref={box}
      class="questions"
      onKeyDown={({ key, ctrlKey, metaKey }) =>
        key === "Enter" && (ctrlKey || metaKey) && submit("answers")
      }
    >
      {questions.map((question) => (
        <Question key={question.text} question={question} />
      ))}
      <div class="actions">
        <Button primary disabled={sending} onClick={() => submit("answers")}>
          Send answers
        </Button>
        {suggestible.length > 0 && <Button onClick={takeSuggestions}>Use suggestions</Button>}
        {open.length > 0 && <span class="hint">{open.length} will be skipped</span>}
      </div>
    </div>
  );
}
