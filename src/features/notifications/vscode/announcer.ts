import * as vscode from "vscode";
import { oneLine } from "../../../base/format";
import type { SessionServices } from "../../../sessions/services";
import { runCommand } from "../../../shell/commands/run-command";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { notify, type Buttons } from "../../../shell/dialogs/report";
import { Bursts, describeBurst, type Notice } from "../bursts";
import type { Desktop } from "../desktop";

/** `name` is the session's, as the message has it. */
export type Announcement = Notice & { readonly name: string; readonly buttons: Buttons };

function shows({ activeTab }: vscode.TabGroup, viewType: string): boolean {
  const input = activeTab?.input;
  return input instanceof vscode.TabInputWebview && input.viewType.endsWith(viewType);
}

/** Tells the user of each burst of notices, in a way that suits where the user is. */
export class Announcer implements vscode.Disposable {
  private readonly bursts = new Bursts<Announcement>((notices) => this.show(notices));
  /** The notices that this window has claimed already, because it had the focus when they came. */
  private readonly claims = new WeakMap<Notice, Promise<boolean>>();
  /** After the Agency item, which the editor's own status message would push aside. */
  private readonly line = vscode.window.createStatusBarItem(
    "agency.notice",
    vscode.StatusBarAlignment.Left,
    -1,
  );
  private hideLine?: NodeJS.Timeout;

  constructor(
    private readonly services: Pick<SessionServices, "settings" | "onError">,
    private readonly desktop: Desktop,
  ) {
    this.line.name = "Agency Notice";
    this.line.command = "agency.nextWaiting";
  }

  /** Also takes a notice that the user has seen, so that no window in the background raises it. */
  add(notice: Announcement): void {
    const { sound, systemNotifications } = this.services.settings();
    if (vscode.window.state.focused && (sound || systemNotifications))
      this.claims.set(notice, this.desktop.claim(notice.key));
    if (notice.isCurrent()) this.bursts.add(notice);
  }

  dispose(): void {
    clearTimeout(this.hideLine);
    this.line.dispose();
    this.bursts.dispose();
  }

  private show(notices: [Announcement, ...Announcement[]]): void {
    const [first] = notices;
    const isOne = notices.every(({ sessionId }) => sessionId === first.sessionId);
    const message = isOne ? first.message : describeBurst(notices);
    this.alert(notices, message).catch(this.services.onError);

    const { all, activeTabGroup } = vscode.window.tabGroups;
    if (all.some((group) => shows(group, "agency.overview"))) return;
    // A notification would cover the composer. That holds without the focus too: it stays until the user is back.
    if (shows(activeTabGroup, "agency.session")) return this.showLine(message, first.name);
    const overview = { "Open Overview": () => runCommand("agency.openOverview") };
    // An error with buttons would stay until it is closed, over any composer that the user then opens.
    notify(first.kind === "ended" ? "info" : "warning", message, isOne ? first.buttons : overview);
  }

  private showLine(message: string, name: string): void {
    // A long name would leave no room for the news.
    const brief = message.replace(name, () => oneLine(name, 24));
    this.line.text = `$(bell) ${noIcons(oneLine(brief, 60))}`;
    this.line.tooltip = noIcons(message);
    this.line.show();
    clearTimeout(this.hideLine);
    this.hideLine = setTimeout(() => this.line.hide(), 10_000);
  }

  private async alert(notices: readonly Notice[], message: string): Promise<void> {
    const { desktop } = this;
    const { sound, systemNotifications } = this.services.settings();
    const isAway = systemNotifications && !vscode.window.state.focused;
    if (!sound && !isAway) return;
    const claims = notices.map((it) => this.claims.get(it) ?? desktop.claim(it.key));
    if (!(await Promise.all(claims)).includes(true)) return;
    await Promise.all([sound && desktop.playSound(), isAway && desktop.notify(message)]);
  }
}
