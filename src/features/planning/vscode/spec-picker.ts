import { existsSync } from "node:fs";
import { basename } from "node:path";
import * as vscode from "vscode";
import { ownMetadata } from "../../../platform/opencode/data/session";
import type { SessionServices } from "../../../sessions/services";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import type { Shell } from "../../../shell/shell";
import { looksLikeSpec } from "../../interview/vscode";

const title = "Plan an Epic";

/** The spec that is in view, or else the one that the user picks. */
export async function whichSpec({
  store,
  panels,
}: Pick<SessionServices, "store"> & Pick<Shell, "panels">): Promise<string | undefined> {
  const document = vscode.window.activeTextEditor?.document;
  const interviews = store.roots().flatMap(({ session }) => {
    const file = ownMetadata(session)?.interview?.file;
    return file && existsSync(file) ? { file, id: session.id } : [];
  });
  if (document?.uri.scheme === "file" && looksLikeSpec(document)) return document.fileName;
  const inView = interviews.find(({ id }) => id === panels.focusedTab?.sessionId);
  if (inView) return inView.file;
  const open =
    document?.uri.scheme === "file" && document.languageId === "markdown"
      ? [document.fileName]
      : [];
  const rows = [...new Set([...open, ...interviews.map(({ file }) => file)])].map((file) => ({
    file,
    label: noIcons(basename(file)),
    description: noIcons(vscode.workspace.asRelativePath(file)),
  }));
  const other = { file: undefined, label: "$(folder-opened) Choose a Markdown file…" };
  const options = { title, placeHolder: "From which spec?" };
  const picked = await pickOne([...rows, other], options);
  if (picked !== other) return picked?.file;
  const filters = { Markdown: ["md", "markdown"] };
  return (await vscode.window.showOpenDialog({ title, filters }))?.[0]?.fsPath;
}
