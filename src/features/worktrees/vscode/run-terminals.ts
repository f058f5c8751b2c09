import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { GitIn } from "../../../platform/git/git";
import { worktreeVariables } from "../../../platform/git/worktree-variables";
import { inDialectOf } from "../../../platform/process/shell-dialect";
import type { Rescue } from "../../../shell/deletion-guards";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { endNotedRun, notedRun, replaceRun } from "../run-note";

/** The terminals in which "Run in Worktree" has started the app: one for each worktree. */
export class RunTerminals {
  /** A terminal from before a reload is not in here, and is known by its name. */
  private readonly folders = new WeakMap<vscode.Terminal, string>();
  private readonly closed = new Set<string>();
  private readonly subscription = vscode.window.onDidOpenTerminal((it) => this.closeIfLate(it));

  constructor(private readonly git: GitIn) {}

  async start(folder: string, command: string, options: vscode.TerminalOptions): Promise<void> {
    const name = await this.nameFor(folder);
    // The earlier run holds the worktree's port.
    await replaceRun(folder, () => {
      this.close(folder, name);
      // A transient terminal is gone after a reload, but in a remote window its process is not.
      const terminal = vscode.window.createTerminal({ ...options, name });
      this.folders.set(terminal, folder);
      terminal.show();
      terminal.sendText(inDialectOf(vscode.env.shell, command));
      return terminal.processId;
    });
  }

  /** An app must not go on running in a folder that is deleted. */
  async guard(folders: readonly string[]): Promise<Rescue> {
    const runs = await Promise.all(
      folders.map(async (folder) => ({
        folder,
        name: await this.nameFor(folder),
        pid: await notedRun(folder),
      })),
    );
    return {
      warning: runs
        .filter(({ folder, name, pid }) => pid ?? this.find(folder, name).length > 0)
        .map(({ name }) => `The terminal "${name}" is closed, which ends what runs in it.`)
        .join("\n"),
      rescue: async () => {
        await Promise.all(folders.map(endNotedRun));
        for (const { folder, name } of runs) this.close(folder, name);
      },
    };
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private close(folder: string, name: string): void {
    this.closed.add(name);
    for (const terminal of this.find(folder, name)) terminal.dispose();
    for (const terminal of vscode.window.terminals) void this.closeIfLate(terminal);
  }

  /**
   * After a reload the editor brings a terminal back seconds later. It then has no name, next its shell's
   * name, and last its own. No event tells of a new name.
   */
  private async closeIfLate(terminal: vscode.Terminal): Promise<void> {
    if (this.closed.size === 0 || this.folders.has(terminal)) return;
    await terminal.processId;
    for (let tries = 0; tries < 100 && !terminal.exitStatus; tries++) {
      if (this.closed.has(terminal.name)) return terminal.dispose();
      await sleep(100);
    }
  }

  private find(folder: string, name: string): vscode.Terminal[] {
    return vscode.window.terminals.filter((it) =>
      this.folders.has(it) ? this.folders.get(it) === folder : it.name === name,
    );
  }

  private async nameFor(folder: string): Promise<string> {
    const port = (await worktreeVariables(this.git(folder))).AGENCY_PORT;
    return `Run ${noIcons(basename(folder))}${port ? ` :${port}` : ""}`;
  }
}
