import { basename, dirname, join, relative } from "node:path";
import * as vscode from "vscode";
import { canonicalFile, isWithin } from "../../../base/files/paths";
import type { SessionServices } from "../../../sessions/services";
import type { Interviews } from "../interviews";
import type { InterviewServices } from "../services";
import { looksLikeSpec } from "./looks-like-spec";
import { keepTextInSight } from "./scroll-to-text";

type Services = Pick<InterviewServices, "interviews" | "sharedSpecs" | "specWork"> &
  Pick<SessionServices, "onError">;

async function followRename(
  interviews: Interviews,
  { oldUri, newUri }: vscode.FileRenameEvent["files"][number],
): Promise<void> {
  const from = join(await canonicalFile(dirname(oldUri.fsPath)), basename(oldUri.fsPath));
  await interviews.filesMoved((path) =>
    isWithin(from, path) ? join(newUri.fsPath, relative(from, path)) : undefined,
  );
}

/**
 * Updates an interview's panel when its spec is edited, and tells other windows that it is open
 * here.
 */
export function watchSpecs({
  interviews,
  sharedSpecs,
  specWork,
  onError,
}: Services): vscode.Disposable {
  const timers = new Map<string, NodeJS.Timeout>();
  const specs = new WeakSet<vscode.TextDocument>();
  const isSpec = (document: vscode.TextDocument): boolean => {
    if (looksLikeSpec(document)) specs.add(document);
    return specs.has(document);
  };
  const announce = ({ fileName }: vscode.TextDocument): void =>
    void canonicalFile(fileName).then((path) => sharedSpecs.announce(path));
  const announceAll = (): void => vscode.workspace.textDocuments.filter(isSpec).forEach(announce);
  const changed = (document: vscode.TextDocument): void => {
    if (!isSpec(document)) return;
    const tell = (): void => {
      keepTextInSight(document);
      announce(document);
      specWork.update(document.fileName).catch(onError);
      void canonicalFile(document.fileName).then((path) => interviews.fileChanged(path));
    };
    clearTimeout(timers.get(document.fileName));
    timers.set(document.fileName, setTimeout(tell, 400));
  };
  announceAll();
  return vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(announceAll),
    vscode.window.onDidChangeWindowState(announceAll),
    vscode.workspace.onDidChangeTextDocument(({ document }) => changed(document)),
    vscode.workspace.onDidSaveTextDocument(changed),
    vscode.workspace.onDidCloseTextDocument(changed),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      // If the service cannot be told now, the panel says that the file is gone, and what to do.
      for (const file of files) followRename(interviews, file).catch(() => undefined);
    }),
    { dispose: () => timers.forEach(clearTimeout) },
  );
}
