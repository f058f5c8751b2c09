import * as vscode from "vscode";
import type { Drafts } from "../work/drafts";
import { noIcons, noLinks } from "./text";

export interface TextBox {
  /** The draft that the box shows, and in which typing is saved. The caller clears it once it is used. */
  readonly draftKey: string;
  readonly title: string;
  readonly prompt: string;
  /** Shown if there is no draft. */
  readonly suggestion?: string;
}

/** Asks for a line of text that must not be empty, and that outlasts Escape and a failure. */
export function askText(drafts: Drafts, options: TextBox): Promise<string | undefined> {
  const { draftKey, title, prompt, suggestion = "" } = options;
  const box = vscode.window.createInputBox();
  box.title = noIcons(title);
  box.prompt = noLinks(prompt);
  box.value = drafts.get(draftKey).text || suggestion;
  box.ignoreFocusOut = true;
  box.onDidChangeValue((text) => {
    box.validationMessage = undefined;
    drafts.save(draftKey, { text: text === suggestion ? "" : text });
  });
  box.show();
  return new Promise<string | undefined>((resolve) => {
    box.onDidAccept(() => {
      if (box.value.trim()) resolve(box.value.trim());
      else box.validationMessage = "This cannot be empty.";
    });
    box.onDidHide(() => resolve(undefined));
  }).finally(() => box.dispose());
}
