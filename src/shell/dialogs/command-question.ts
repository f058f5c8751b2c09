import * as vscode from "vscode";
import { corrected, type CommandQuestion } from "../../sessions/not-a-command";
import { asText } from "../../sessions/prompt-syntax";
import { noIcons } from "./escape-markup";
import { pickOne } from "./pick";

/**
 * Asks about a prompt that looks like a command. Resolves to the text to send, if any. `asItIs` labels
 * the choice to go on with the prompt unchanged.
 */
export async function askAboutCommand(
  { text: title, slip }: CommandQuestion,
  prompt: string,
  asItIs?: string,
): Promise<string | undefined> {
  const rows: (vscode.QuickPickItem & { text?: string })[] = [
    // First, so that the second Enter of a double press sends nothing.
    { label: "Send nothing", description: "Your text is kept" },
    ...(slip ? [{ label: noIcons(`Run /${slip.nearest}`), text: corrected(prompt, slip) }] : []),
    ...(asItIs ? [{ label: asItIs, text: prompt }] : []),
    { label: "Send as text", text: asText(prompt) },
  ];
  const options = {
    title: noIcons(title),
    placeHolder: "Nothing has been sent yet",
  };
  return (await pickOne(rows, options))?.text;
}
