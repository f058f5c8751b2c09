import * as vscode from "vscode";
import { joinPresent, oneLine } from "../base/format";
import { throttle } from "../base/throttle";
import { countWork } from "../sessions/attention";
import { distinctTitle } from "../sessions/candidates";
import { hasDrifted } from "../sessions/drift";
import type { SessionServices } from "../sessions/services";
import type { SessionSummary } from "../sessions/session-summary";
import { currentSession } from "./current-session";
import { noIcons } from "./dialogs/escape-markup";
import type { Panels } from "./panels/panels";

type Services = Pick<SessionServices, "store" | "summaries" | "servers">;

interface Appearance {
  readonly icon: string;
  readonly text: string;
  readonly tooltip: string;
  readonly warn: boolean;
}

function appearance(
  { store: { health }, summaries, servers }: Services,
  current: SessionSummary | undefined,
): Appearance {
  const all = summaries.list();
  switch (health.state) {
    case "connecting":
    case "stopped":
      return {
        icon: "hubot",
        text: "Agency",
        tooltip: "OpenCode starts when you start work.",
        warn: false,
      };
    case "missing":
    case "unsupported":
      return {
        icon: "warning",
        text: servers.remote ? "Check agency.serverUrl" : `OpenCode ${health.state}`,
        tooltip: health.reason,
        warn: false,
      };
    case "locked":
      return { icon: "key", text: "OpenCode needs a password", tooltip: health.reason, warn: true };
    case "disconnected":
      return {
        icon: "debug-disconnect",
        text: "OpenCode disconnected",
        tooltip: health.reason,
        warn: true,
      };
    case "connected": {
      const { running, waiting, silent, limit, raised, failed, queued } = countWork(all);
      const shells = all.flatMap((summary) => summary.shells).length;
      const drifted = current !== undefined && hasDrifted(current);
      const agent = drifted ? `${current.agent} (pinned: ${current.pinned})` : current?.agent;
      const counts = Object.entries({
        running,
        waiting,
        silent,
        "at limit": limit,
        "can go on": raised,
        failed,
        queued,
        "in background": shells,
      }).flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : []));
      return {
        icon: drifted ? "warning" : "hubot",
        text: joinPresent([agent ?? "Agency", ...counts]),
        tooltip: joinPresent(
          [
            current && oneLine(distinctTitle(current)),
            `OpenCode ${health.version}`,
            health.unsupported.lifetime,
            health.unsupported.environment,
          ],
          "\n",
        ),
        warn: drifted || waiting + silent + limit + raised > 0,
      };
    }
  }
}

export function createStatusBar(services: Services, panels: Panels): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("agency.status", vscode.StatusBarAlignment.Left);
  item.name = "Agency";
  item.command = "agency.showMenu";
  let drawn = "";
  const draw = (): void => {
    const now = appearance(services, currentSession(services, panels));
    if (JSON.stringify(now) === drawn) return;
    drawn = JSON.stringify(now);
    item.text = `$(${now.icon}) ${noIcons(now.text)}`;
    item.tooltip = noIcons(now.tooltip);
    item.accessibilityInformation = {
      label: now.text === "Agency" ? now.text : `Agency: ${now.text}`,
      role: "button",
    };
    item.backgroundColor = now.warn
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
  };
  const update = throttle(100, draw);
  draw();
  item.show();
  return vscode.Disposable.from(
    item,
    update,
    panels.onDidChange(update),
    services.store.onDidChange(update),
  );
}
