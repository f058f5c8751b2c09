import * as vscode from "vscode";
import { setTabIcon } from "../../../shell/editor/tab-icon";
import { WebviewHost, type WebviewContent } from "../../../shell/panels/webview-host";
import type { OverviewEvent } from "../messages";
import { viewType } from "./view-type";

/** The overview's editor tab. A window has at most one. */
export class OverviewTab {
  private tab?: vscode.WebviewPanel;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly loadContent: (host: WebviewHost<OverviewEvent>) => Promise<WebviewContent>,
  ) {}

  open(): void {
    if (this.tab) return this.tab.reveal();
    // After a reload, a hidden tab cannot be revealed until the user has shown it.
    const unrestored = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .filter(
        ({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(viewType),
      );
    void vscode.window.tabGroups.close(unrestored, true);
    this.restore(vscode.window.createWebviewPanel(viewType, "Overview", vscode.ViewColumn.Active));
  }

  restore(tab: vscode.WebviewPanel): void {
    // A hidden tab is restored only when it is shown, and by then the overview may have a new tab.
    this.tab?.dispose();
    this.tab = tab;
    setTabIcon(tab, new vscode.ThemeIcon("dashboard"));
    tab.onDidDispose(() => this.tab === tab && (this.tab = undefined));
    const bundle = vscode.Uri.joinPath(this.extension, "dist", "webview");
    new WebviewHost(tab, bundle, this.loadContent, "overview");
  }
}
