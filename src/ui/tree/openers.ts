import * as vscode from "vscode";
import type { Store } from "../../model/store";

/**
 * The commands with which rows open their sessions. The editor forgets a command's arguments as soon as
 * its row is redrawn, which a live row is every second, and a click at that moment would do nothing.
 * So each session has a command of its own, which takes none.
 */
export class Openers implements vscode.Disposable {
  private readonly registered = new Map<string, vscode.Disposable>();
  private readonly subscription: vscode.Disposable;

  constructor(store: Store) {
    this.subscription = store.subscribe((notification) => {
      if (notification.kind !== "session" || store.get(notification.sessionId)) return;
      this.registered.get(notification.sessionId)?.dispose();
      this.registered.delete(notification.sessionId);
    });
  }

  of(sessionId: string): vscode.Command {
    // The underscore keeps it out of the list of keyboard shortcuts.
    const command = `_agency.open.${sessionId}`;
    if (!this.registered.has(sessionId)) {
      const open = () => vscode.commands.executeCommand("agency.openSession", { sessionId });
      this.registered.set(sessionId, vscode.commands.registerCommand(command, open));
    }
    return { title: "Open", command };
  }

  dispose(): void {
    vscode.Disposable.from(this.subscription, ...this.registered.values()).dispose();
  }
}
