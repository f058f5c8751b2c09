import * as vscode from "vscode";
import { besidePanel } from "./columns";

const scheme = "agency";

function closeTabsOf({ query }: vscode.Uri): Thenable<boolean> {
  const { tabGroups } = vscode.window;
  const shows = ({ input }: vscode.Tab): boolean =>
    (input instanceof vscode.TabInputText && input.uri.query === query) ||
    (input instanceof vscode.TabInputTextDiff && input.modified.query === query);
  return tabGroups.close(
    tabGroups.all.flatMap(({ tabs }) => tabs.filter(shows)),
    true,
  );
}

/** Read-only editors for text that is in no file: a proposed edit, a long output. */
export class Documents implements vscode.Disposable {
  private readonly contents = new Map<string, string>();
  private readonly registration = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: ({ query }) => this.contents.get(query),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      if (uri.scheme === scheme) this.contents.delete(uri.query);
    }),
  );

  /** With `until`, the editor is closed when that resolves. */
  async showText(name: string, text: string, until?: Promise<void>): Promise<void> {
    const uri = this.uriFor(name, text);
    await vscode.window.showTextDocument(uri, { viewColumn: besidePanel() });
    void until?.then(() => closeTabsOf(uri));
  }

  async showDiff(
    name: string,
    what: string,
    { before, after }: { before: string; after: string },
    until?: Promise<void>,
  ): Promise<void> {
    const sides = [this.uriFor(name, before), this.uriFor(name, after)] as const;
    await vscode.commands.executeCommand("vscode.diff", ...sides, `${name} (${what})`, {
      viewColumn: besidePanel(),
    });
    void until?.then(() => closeTabsOf(sides[1]));
  }

  dispose(): void {
    this.registration.dispose();
  }

  private uriFor(name: string, text: string): vscode.Uri {
    const query = crypto.randomUUID();
    this.contents.set(query, text);
    return vscode.Uri.from({ scheme, path: `/${name}`, query });
  }
}
