// The icons of a session's state, for its row and its tab.
import * as vscode from "vscode";
import { concernOf } from "../sessions/attention";
import { canStop, stateIcon } from "../sessions/cards/card";
import { noteIcon, type SessionNote } from "../sessions/session-note";
import type { SessionSummary } from "../sessions/session-summary";

const [warning, bad, good] = [
  "notificationsWarningIcon.foreground",
  "testing.iconFailed",
  "testing.iconPassed",
];

const colours: Partial<Record<keyof typeof stateIcon, string>> = {
  waiting: warning,
  retrying: warning,
  empty: warning,
  "cut off": warning,
  failed: bad,
  done: good,
};

const spinner = "loading~spin";

function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour ? new vscode.ThemeColor(colour) : undefined);
}

export function stateThemeIcon(state: keyof typeof stateIcon): vscode.ThemeIcon {
  return icon(state === "running" ? spinner : stateIcon[state], colours[state]);
}

export function withoutSpinner<Icon>(given: Icon): Icon | vscode.ThemeIcon {
  return given instanceof vscode.ThemeIcon && given.id === spinner ? icon("play-circle") : given;
}

/** A tick would say that all is well, so a note that says otherwise gives the icon. */
function iconOfNotes(notes: readonly SessionNote[], unread: boolean): vscode.ThemeIcon | undefined {
  const kinds = new Set(notes.flatMap(({ brief, kind }) => (brief ? kind : [])));
  if (kinds.has("busy")) return icon(spinner);
  const kind = (["bad", "warning", "landed"] as const).find((it) => kinds.has(it));
  if (kind) return icon(noteIcon[kind], { bad, warning, landed: good }[kind]);
  return kinds.has("plain") && !unread ? icon("circle-large-outline") : undefined;
}

export function sessionIcon(
  summary: SessionSummary,
  notes: readonly SessionNote[],
  connected: boolean,
): vscode.ThemeIcon {
  const { state, unread } = summary;
  if (!connected && canStop({ state })) return stateThemeIcon("disconnected");
  const concern = concernOf(summary);
  if (concern === "waiting") return stateThemeIcon(concern);
  if (concern === "silent") return icon("watch", warning);
  if (concern === "limit") return icon("debug-pause", warning);
  if (summary.unsent) return stateThemeIcon("failed");
  const noted =
    (state === "done" || state === "idle" || summary.workClosed) && iconOfNotes(notes, unread);
  if (noted) return noted;
  return unread && state === "done"
    ? icon("circle-filled", "notificationsInfoIcon.foreground")
    : stateThemeIcon(state);
}
