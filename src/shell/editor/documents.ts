import * as vscode from "vscode";
import { besidePanel } from "./columns";

const scheme = "agency";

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

  async showText(name: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(this.uriFor(name, text), { viewColumn: besidePanel() });
  }

  async showDiff(
    name: string,
    what: string,
    { before, after }: { before: string; after: string },
  ): Promise<void> {
    const sides = [this.uriFor(name, before), this.uriFor(name, after)];
    await vscode.commands.executeCommand("vscode.diff", ...sides, `${name} (${what})`, {
      viewColumn: besidePanel(),
    });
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
