import { basename } from "node:path";
import type { Health } from "../../platform/opencode/data/backend";
import type { SessionServices } from "../../sessions/services";
import { ancestorsOf } from "../../sessions/store/ancestry";
import type { PanelSubject, SessionData } from "../webview/protocol";
import { nameOf } from "./tab-names";

type Services = Pick<SessionServices, "store" | "summaries" | "deferredSends">;

export function offlineReason(health: Health): string | undefined {
  if (health.state === "connected") return undefined;
  if (health.state === "connecting") return "Connecting to OpenCode…";
  return health.state === "stopped" ? "OpenCode is not running." : health.reason;
}

export function sessionDataOf(
  { store, summaries, deferredSends }: Services,
  subject: PanelSubject,
  isMissing: boolean,
): Omit<SessionData, "sending" | "failure"> {
  const offline = offlineReason(store.health);
  const empty = { offline, ancestors: [], running: false, deferred: false };
  if ("directory" in subject) {
    const title = `New work in ${basename(subject.target ?? subject.directory)}`;
    return { ...empty, phase: "new", title };
  }
  const { sessionId } = subject;
  const record = store.get(sessionId);
  const summary = summaries.get(sessionId);
  if (!record || !summary)
    return {
      ...empty,
      phase: store.isDeleted(sessionId) ? "deleted" : isMissing ? "missing" : "loading",
      title: "Session",
    };
  return {
    offline,
    phase: "ready",
    title: nameOf(record.session),
    summary,
    running: record.running,
    ancestors: ancestorsOf(store, subject).map((it) => ({ id: it.id, title: nameOf(it) })),
    deferred: deferredSends.has(sessionId),
  };
}
