// A series of questions with a Back button. What is typed is kept as a draft until the form is cleared.
import * as vscode from "vscode";
import type { Drafts } from "../../sessions/drafts/drafts";
import { withSteps } from "./dialog-steps";
import { noIcons, noLinks } from "./escape-markup";
import { draftKeeper, keepTyping } from "./text-box";

interface TextQuestion {
  readonly prompt: string;
  /** Shown if nothing was typed. */
  readonly suggestion?: string;
  /** Says what is wrong with the text, as it is typed. By default, only an empty text is wrong. */
  readonly check?: (text: string) => string | undefined;
}

export type Choice = vscode.QuickPickItem & { readonly value: string };

interface ListQuestion {
  readonly prompt: string;
  readonly choices: readonly Choice[];
}

/** A string is the answer itself, and nothing is asked. */
export type Question = TextQuestion | ListQuestion | string;

export interface Form<Name extends string> {
  readonly title: string;
  /** Tells this form's drafts from those of other forms. */
  readonly draftKey: (name: Name) => string;
  /** In the order in which they are asked. Each is given the answers before it. */
  readonly questions: Record<Name, (answers: NoInfer<Record<Name, string>>) => Question>;
}

const back = Symbol("back");

/** Asks the questions and calls `submit`. The drafts are cleared only if that gives a result. */
export async function askForm<Name extends string, T>(
  drafts: Drafts,
  { title, draftKey, questions }: Form<Name>,
  submit: (answers: Record<Name, string>) => Promise<T>,
): Promise<T | undefined> {
  const names = Object.keys(questions) as Name[];
  const answers = {} as Record<Name, string>;
  const isComplete = await withSteps(async (steps) => {
    const asked: number[] = [];
    for (let index = 0, name; (name = names[index]); index++) {
      const question = questions[name](answers);
      if (typeof question === "string") {
        answers[name] = question;
        continue;
      }
      const { input, accepted } =
        "choices" in question
          ? listFor(question, answers[name])
          : boxFor(question, drafts, draftKey(name));
      input.title = noIcons(title);
      input.buttons = asked.length > 0 ? [vscode.QuickInputButtons.Back] : [];
      const wentBack = new Promise<typeof back>((go) => input.onDidTriggerButton(() => go(back)));
      const answer = await Promise.race([steps.show(input, accepted), wentBack]);
      if (answer === undefined) return false;
      if (answer === back) index = (asked.pop() ?? 0) - 1;
      else {
        answers[name] = answer;
        asked.push(index);
      }
    }
    return true;
  });
  if (!isComplete) return undefined;
  const result = await submit(answers);
  if (result !== undefined) for (const name of names) drafts.save(draftKey(name), { text: "" });
  return result;
}

function listFor({ prompt, choices }: ListQuestion, earlier: string | undefined) {
  const input = vscode.window.createQuickPick<Choice>();
  Object.assign(input, { placeholder: prompt, items: choices, matchOnDetail: true });
  const active = choices.find(({ value }) => value === earlier);
  if (active) input.activeItems = [active];
  return { input, accepted: () => input.selectedItems[0]?.value };
}

function boxFor(question: TextQuestion, drafts: Drafts, draftKey: string) {
  const { suggestion = "", check = (text) => (text ? undefined : "This cannot be empty.") } =
    question;
  const input = vscode.window.createInputBox();
  const { text, save } = draftKeeper(drafts, draftKey);
  const keeper = {
    text: text || suggestion,
    save: (it: string) => save(it === suggestion ? "" : it),
  };
  keepTyping(input, keeper, question);
  if (text) input.valueSelection = [text.length, text.length];
  const isFine = (): boolean => {
    const problem = check(input.value.trim());
    input.validationMessage = problem && noLinks(noIcons(problem));
    return !problem;
  };
  if (text) isFine();
  input.onDidChangeValue((value) => (value ? isFine() : (input.validationMessage = undefined)));
  return { input, accepted: () => (isFine() ? input.value.trim() : undefined) };
}
