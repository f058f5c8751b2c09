import type { FromPanel, Subject } from "./protocol";

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  setState(state: Subject): void;
};

const editor = acquireVsCodeApi();

export function tell(message: FromPanel): void {
  editor.postMessage(message);
}

/** The editor hands this back to the host when it restores the tab after a reload. */
export function rememberSubject(subject: Subject): void {
  editor.setState(subject);
}
