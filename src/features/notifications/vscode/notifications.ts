import * as vscode from "vscode";
import { formatCost, joinPresent, oneLine } from "../../../base/format";
import { throttle } from "../../../base/throttle";
import { describeRequest, type Request } from "../../../platform/opencode/data/request";
import { inOrderOfNeed } from "../../../sessions/attention";
import { distinctTitle } from "../../../sessions/candidates";
import { isLive } from "../../../sessions/cards/card";
import { formatOpenQuestions } from "../../../sessions/session-status";
import { hasDrifted } from "../../../sessions/drift";
import type { SessionServices } from "../../../sessions/services";
import type { DriftChoice } from "../../../sessions/session-actions";
import type { SessionSummary } from "../../../sessions/session-summary";
import { formatSilence, lastDoing } from "../../../sessions/silence-note";
import { runCommand } from "../../../shell/commands/run-command";
import { notify, report } from "../../../shell/dialogs/report";
import type { Panels } from "../../../shell/panels/panels";
import { SessionButton } from "../../../shell/tree-row";
import type { Announcement, Announcer } from "./announcer";

type Services = Pick<SessionServices, "settings" | "store" | "summaries" | "sessionActions">;

/** When a background sub-agent ends, its root looks finished for a moment before it runs again. */
const settleTime = 500;

const nameOf = (summary: SessionSummary): string => oneLine(distinctTitle(summary), 60);

/** Notifies the user once of each thing that needs them, and marks the session on screen as read. */
export class Notifications implements vscode.Disposable {
  private readonly update = throttle(100, () => this.check());
  private readonly subscriptions: vscode.Disposable;
  private readonly notified = new Set<string>();
  /** For each root that was seen at work, the time when it was first seen at rest again. */
  private readonly working = new Map<string, number | undefined>();
  private recheck?: NodeJS.Timeout;

  constructor(
    private readonly services: Services,
    private readonly panels: Panels,
    private readonly announcer: Announcer,
    /** When the window opened. What ended before that is not news. */
    private readonly since: number,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.update,
      services.store.onDidChange(this.update),
      panels.onDidChange(this.update),
      vscode.window.onDidChangeWindowState(this.update),
    );
    this.update();
  }

  /** Opens the session that needs the user most, or the one after the session that the user is in. */
  goToNext(): void {
    const queue = inOrderOfNeed(this.services.summaries.list());
    const at = queue.findIndex(({ id }) => id === this.panels.focused?.sessionId);
    const next = queue[(at + 1) % queue.length];
    if (next) this.panels.open({ sessionId: next.id });
    else vscode.window.setStatusBarMessage("Nothing is waiting or unread.", 3000);
  }

  dispose(): void {
    clearTimeout(this.recheck);
    this.subscriptions.dispose();
  }

  private check(): void {
    if (this.services.store.health.state !== "connected") return;
    for (const summary of this.services.summaries.list()) {
      const { id, agent, started, ended, unread } = summary;
      for (const request of summary.requests) this.notifyWaiting(summary, request);
      if (hasDrifted(summary) && isLive(summary.state))
        this.notifyDrift(summary, `${id} ${agent} ${started}`);
      if (summary.silentSince !== undefined) this.notifySilent(summary, summary.silentSince);
      if (summary.costLimit?.reached) this.notifyLimit(summary, summary.costLimit.dollars);
      if (unread && this.isWatched(id) && this.markIfNew(`${id} read ${ended}`))
        void this.services.sessionActions.markViewed(id);
      // An interview's reply can turn out to be unusable after its end was announced.
      const isWorse = summary.state === "failed" && this.notified.has(`${id} done ${ended}`);
      if ((this.hasJustEnded(summary) || isWorse) && !summary.costLimit?.reached)
        this.notifyEnded(summary);
    }
  }

  private isWatched(sessionId: string): boolean {
    return vscode.window.state.focused && this.panels.visible().includes(sessionId);
  }

  /** Announces a notice once. It is dropped if it no longer `holds` by the time that it would show. */
  private raise(
    about: SessionSummary,
    notice: Pick<Announcement, "key" | "kind" | "message" | "buttons">,
    holds: (summary: SessionSummary) => unknown,
  ): void {
    if (!this.markIfNew(notice.key)) return;
    const sessionId = about.id;
    const isCurrent = (): boolean => {
      const summary = this.services.summaries.get(sessionId);
      return Boolean(summary && holds(summary)) && !this.isWatched(sessionId);
    };
    this.announcer.add({ ...notice, sessionId, name: nameOf(about), isCurrent });
  }

  private markIfNew(key: string): boolean {
    return !this.notified.has(key) && !!this.notified.add(key);
  }

  private hasJustEnded(summary: SessionSummary): boolean {
    const { id, state, ended } = summary;
    // A short turn can begin and end between two updates, or while the connection is down.
    const missed = (ended ?? 0) > this.since && this.markIfNew(`${id} ended ${ended}`);
    if (isLive(state) || missed) this.working.set(id, undefined);
    if (isLive(state) || !this.working.has(id)) return false;
    const restingSince = this.working.get(id) ?? performance.now();
    if (performance.now() - restingSince >= settleTime) return this.working.delete(id);
    this.working.set(id, restingSince);
    clearTimeout(this.recheck);
    this.recheck = setTimeout(this.update, settleTime);
    return false;
  }

  private notifyWaiting(summary: SessionSummary, request: Request): void {
    const sessionId = summary.id;
    const isPending = () =>
      this.services.summaries.get(sessionId)?.requests.some(({ id }) => id === request.id);
    const message = `${nameOf(summary)} is waiting for you: ${oneLine(describeRequest(request))}`;
    const buttons = {
      // A notification cannot be withdrawn, so the button checks that the request is still pending.
      Answer: () =>
        isPending()
          ? this.panels.open({ sessionId })
          : notify("info", "That request has been settled already."),
    };
    this.raise(
      summary,
      { key: request.id, kind: "waiting", message, buttons },
      () => isPending() && !this.isWatched(request.sessionId),
    );
  }

  private notifyDrift(drifted: SessionSummary, key: string): void {
    const { id, agent, pinned } = drifted;
    const settle = (choice: DriftChoice) => async () => {
      const summary = this.services.summaries.get(id);
      if (summary) report(await this.services.sessionActions.settleDrift(summary, choice));
    };
    const message = `${nameOf(drifted)} is running as ${agent}, and is pinned to ${pinned}.`;
    const buttons = { "Stop and Restore": settle("stopAndRestore"), Keep: settle("keep") };
    this.raise(drifted, { key, kind: "drifted", message, buttons }, hasDrifted);
  }

  /** Once for each run, since a slow command can fall silent again and again. */
  private notifySilent(summary: SessionSummary, silentSince: number): void {
    const { id, active, round } = summary;
    const key = `${id} silent ${active}`;
    if (this.notified.has(key)) return;
    const isNews = silentSince + this.services.settings().silentAfter * 1000 > this.since;
    const message = `${nameOf(summary)} has been ${formatSilence(silentSince, Date.now())}. ${lastDoing(summary)}`;
    const retry = () => runCommand("agency.retrySilent", new SessionButton(id));
    const buttons = { ...openButton(id), ...(round === undefined && { Retry: retry }) };
    if (isNews)
      this.raise(summary, { key, kind: "silent", message, buttons }, (it) => it.silentSince);
  }

  private notifyLimit(summary: SessionSummary, dollars: number): void {
    const { id, state, ended = 0 } = summary;
    if (!isLive(state) && ended <= this.since) return;
    const message = `${nameOf(summary)} has reached its cost limit of ${formatCost(dollars)}.`;
    this.raise(
      summary,
      { key: `${id} limit ${dollars}`, kind: "limit", message, buttons: openButton(id) },
      ({ costLimit }) => costLimit?.reached,
    );
  }

  private notifyEnded(summary: SessionSummary): void {
    if (!this.services.settings().notifyWhenFinished) return;
    const { id, state, ended, needsKey } = summary;
    const buttons = {
      ...openButton(id),
      ...(needsKey && { "Connect a Model": () => runCommand("agency.connectModel") }),
    };
    const isFine = (state === "done" || state === "background") && !summary.unsent;
    const outcome = isFine ? "ended" : state === "failed" ? state : "incomplete";
    const kind = summary.openQuestions ? "waiting" : outcome;
    this.raise(
      summary,
      { key: `${id} ${state} ${ended}`, kind, message: describeEnd(summary), buttons },
      (it) => it.unread && it.ended === ended && (it.state !== "failed" || state === "failed"),
    );
  }
}

function openButton(sessionId: string) {
  return { Open: () => runCommand("agency.openSession", { sessionId }) };
}

function describeEnd(summary: SessionSummary): string {
  const { state, reason = "", round, openQuestions } = summary;
  const name = nameOf(summary);
  if (openQuestions) return `${name} has ${formatOpenQuestions(openQuestions)}.`;
  if (summary.unsent) return `${name}: a queued message was not sent. ${oneLine(summary.unsent)}`;
  if (state === "done")
    return round ? `${name}: round ${round} has ended.` : `${name} has finished.`;
  if (state === "background") return `${name} has ended its turn, with ${reason}.`;
  return state === "failed"
    ? joinPresent([`${name} has failed`, oneLine(reason)], ": ")
    : `${name}: ${reason}`;
}
