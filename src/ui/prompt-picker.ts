import * as vscode from "vscode";
import type { Drafts } from "../work/drafts";
import { noIcons } from "./text";

export interface ActionRow<Action> {
  readonly action: Action;
  readonly label: string;
  readonly description?: string;
}

export interface PromptPicker<Action> {
  readonly title: string;
  readonly placeholder: string;
  /** The draft that the box shows, and in which typing is saved. */
  readonly draftKey: string;
  /** Shown at once. The first is what Enter does. */
  readonly rows: readonly ActionRow<Action>[];
  /** The same rows, naming their agent. Nothing is accepted until they are shown. */
  readonly fullRows: Promise<readonly ActionRow<Action>[]>;
}

/** The editor reports the row that a key activated just before it reports the key. */
const sameKeystroke = 150;

/** A quick pick whose text is a prompt and not a search, and whose rows say what to do with it. */
export function pickWithPrompt<Action>(
  drafts: Drafts,
  options: PromptPicker<Action>,
): Promise<Action | undefined> {
  const { title, placeholder, draftKey, rows, fullRows } = options;
  const picker = vscode.window.createQuickPick<ActionRow<Action> & vscode.QuickPickItem>();
  picker.title = noIcons(title);
  picker.placeholder = placeholder;
  picker.value = drafts.get(draftKey).text;
  picker.busy = picker.ignoreFocusOut = true;

  // On every key the editor activates the row that best matches the text, so the row that was chosen
  // before typing is put back: "open the log" is not a wish to open a session.
  let chosen = rows[0]?.action;
  let typing = false;
  let lastMove = { from: chosen, at: 0 };
  const activate = (): void => {
    picker.activeItems = picker.items.filter(({ action }) => action === chosen);
  };
  const show = (list: readonly ActionRow<Action>[]): void => {
    picker.items = list.map((row) => ({
      ...row,
      description: noIcons(row.description ?? ""),
      alwaysShow: true,
    }));
    activate();
  };
  picker.onDidChangeActive(([row]) => {
    if (!row || typing || row.action === chosen) return;
    lastMove = { from: chosen, at: Date.now() };
    chosen = row.action;
  });
  picker.onDidChangeValue((text) => {
    // The editor also reports the value that it was given.
    if (text === drafts.get(draftKey).text) return;
    if (!typing && Date.now() - lastMove.at < sameKeystroke) chosen = lastMove.from;
    typing = true;
    drafts.save(draftKey, { text });
    activate();
  });
  picker.show();
  show(rows);

  return new Promise<Action | undefined>((resolve, reject) => {
    const shown = fullRows.then((list) => {
      picker.busy = false;
      show(list);
    });
    shown.catch(reject);
    picker.onDidAccept(() => {
      const action = picker.selectedItems[0]?.action ?? chosen;
      shown.then(() => resolve(action), reject);
    });
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}
