import { existsSync } from "node:fs";
import * as vscode from "vscode";
import * as z from "zod/mini";
import { oneLine } from "../../../base/format";
import { messageOf } from "../../../base/problem";
import { throttle } from "../../../base/throttle";
import { formatDiffStat } from "../../../platform/opencode/data/file-change";
import { describeWaiting } from "../../../sessions/pending-order";
import type { CandidateSummary } from "../../../sessions/candidates";
import { canStop } from "../../../sessions/cards/card";
import { resultOf, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import type { Transcript } from "../../../sessions/store/transcripts";
import { runCommand } from "../../../shell/commands/run-command";
import { report } from "../../../shell/dialogs/report";
import type { AnyPanelPart } from "../../../shell/panels/panel-part";
import { sessionDataOf } from "../../../shell/panels/session-data";
import type {
  RequestHandler,
  WebviewContent,
  WebviewHost,
} from "../../../shell/panels/webview-host";
import type { Shell } from "../../../shell/shell";
import { SessionButton } from "../../../shell/tree-row";
import type { Reviews } from "../../review/vscode";
import {
  comparisonRequests,
  type CandidateData,
  type ComparisonEvent,
  type ComparisonSubject,
} from "../messages";
import { answerOf, timeBefore } from "../outcome";
import type { CompareServices } from "../services";

export type ViewServices = Pick<
  SessionServices,
  "store" | "summaries" | "transcripts" | "deferredSends" | "sessionActions" | "connection"
> &
  Pick<Shell, "panels" | "sessionDiffs" | "sessionNotes"> & {
    readonly reviews: Reviews;
  } & CompareServices;

/** The requests that a candidate's column makes as its session's panel would. */
const panelRequests = /^(file\.|clipboard\.|note\.|session\.(stop|connect)$)/;

/** Keeps the page of one comparison up to date, and answers its requests. */
export class ComparisonView implements WebviewContent {
  readonly handlers = new Map<string, RequestHandler>();

  /** Present while the page is on screen. */
  private subscriptions?: vscode.Disposable;
  private readonly transcripts = new Map<string, Transcript>();
  private readonly loaded = new Set<string>();
  private readonly sent = new Map<string, string>();
  private readonly viewed = new Set<string>();
  private lack?: string = "Loading…";

  constructor(
    private readonly services: ViewServices,
    private readonly host: WebviewHost<ComparisonEvent>,
    private subject: ComparisonSubject,
    parts: readonly AnyPanelPart[],
  ) {
    const own: AnyPanelPart = {
      requests: comparisonRequests,
      handlers: {
        "compare.chat": (_, { sessionId }) => void services.panels.open({ sessionId }),
        "compare.review": (_, { sessionId }) =>
          void runCommand("agency.reviewChanges", new SessionButton(sessionId)),
        "compare.keep": async (_, { sessionId }) =>
          void (await runCommand("agency.keepCandidate", new SessionButton(sessionId))),
        "compare.diff": ({ otherId }: { otherId: string }, { sessionId }) =>
          this.diff(sessionId, otherId),
      },
    };
    for (const part of [own, ...parts])
      for (const name of Object.keys(part.requests))
        if (part === own || panelRequests.test(name)) this.addHandler(part, name);
  }

  start(): void {
    const { store, sessionDiffs, sessionNotes } = this.services;
    const update = throttle(100, () => this.push());
    const updateFor = (sessionId: string) => this.transcripts.has(sessionId) && update();
    this.subscriptions = vscode.Disposable.from(
      update,
      store.onDidChange(update),
      store.onDidChangeText(({ sessionId }) => updateFor(sessionId)),
      store.onDidChangeHealth(() => void this.read()),
      sessionDiffs.onChange(updateFor),
      sessionNotes.onChange(updateFor),
      vscode.window.onDidChangeWindowState(update),
    );
    this.resend();
    void this.read();
  }

  resend(): void {
    this.sent.clear();
    this.push();
  }

  stop(): void {
    this.subscriptions?.dispose();
    this.subscriptions = undefined;
    for (const transcript of this.transcripts.values()) transcript.dispose();
    this.transcripts.clear();
    this.loaded.clear();
  }

  private addHandler({ requests, handlers }: AnyPanelPart, name: string): void {
    const { kind, params = z.never() } = requests[name] ?? {};
    this.handlers.set(name, {
      params: z.object({ sessionId: z.string(), params }),
      async run({ sessionId, params }: { sessionId: string; params: never }) {
        const handle = () =>
          handlers[name]?.(params, {
            sessionId,
            subject: { version: 1, sessionId },
            draftKey: sessionId,
            whileSending: (send) => send(),
            customSend: () => undefined,
          });
        if (kind === "query") return handle();
        const result = await Promise.resolve().then(handle).catch(resultOf);
        return report((result as Result | undefined) ?? { status: "done" });
      },
    });
  }

  private async diff(sessionId: string, otherId: string): Promise<Result> {
    const { comparisons, reviews } = this.services;
    const [a, b] = await Promise.all([
      comparisons.filesOf(sessionId),
      comparisons.filesOf(otherId),
    ]);
    return reviews.ofTrees(`${a.name} ↔ ${b.name}`, b.folder, a.tree, b.tree);
  }

  private async read(): Promise<void> {
    const { store, comparisons } = this.services;
    if (store.health.state === "connected")
      await this.attempt(async () => {
        await comparisons.read(this.subject.comparison, this.subject.sessionIds);
        this.lack = undefined;
        await Promise.all([...this.transcripts.keys()].map((id) => this.readAnswer(id)));
      });
  }

  private async readAnswer(sessionId: string): Promise<void> {
    await this.transcripts.get(sessionId)?.load();
    if (this.transcripts.has(sessionId)) this.loaded.add(sessionId);
  }

  private async attempt(read: () => Promise<void>): Promise<void> {
    await read().catch((error: unknown) => {
      this.lack = `${messageOf(error)} Close this tab and open it again.`;
    });
    this.push();
  }

  private push(): void {
    if (!this.subscriptions) return;
    const { store, comparisons } = this.services;
    const candidates = comparisons.known(this.subject.comparison);
    const { topic, count = 0 } = candidates[0]?.candidate ?? {};
    const offline = store.health.state !== "connected";
    // Until the candidates have been read, the stored ids are all that can find them again.
    const sessionIds = candidates.map(({ id }) => id);
    if (!this.lack && !offline) this.subject = { ...this.subject, sessionIds };
    const absent = count - candidates.length;
    const lack =
      this.lack ??
      (count === 0
        ? "The sessions of this comparison have been deleted."
        : absent > 0
          ? `${absent} of the ${count} candidates did not start yet, or ${absent > 1 ? "were" : "was"} deleted.`
          : undefined);
    const data = { subject: this.subject, sessionIds, topic, lack, offline };
    const withWorktree = candidates.filter(({ directory }) => existsSync(directory));
    const changed = candidates
      .map((summary) => [summary.id, this.dataOf(summary, withWorktree)] as const)
      .filter(([id, value]) => this.isNew(id, value));
    if (this.isNew("", data) || changed.length > 0) this.host.post({ data, changed });
    if (topic) this.host.setTitle(`Compare: ${oneLine(topic, 30)}`);
    if (!offline) for (const summary of candidates) this.follow(summary);
  }

  private isNew(key: string, value: object): boolean {
    const text = JSON.stringify(value);
    return this.sent.get(key) !== text && !!this.sent.set(key, text);
  }

  /** Reads the answer of a candidate that is new here. An answer on screen counts as read. */
  private follow({ id, unread, ended }: CandidateSummary): void {
    const { transcripts, sessionActions } = this.services;
    if (!this.transcripts.has(id)) {
      this.transcripts.set(id, transcripts.hold(id));
      void this.attempt(() => this.readAnswer(id));
    }
    const run = `${id} ${ended}`;
    if (!unread || !vscode.window.state.focused || this.viewed.has(run)) return;
    this.viewed.add(run);
    void sessionActions.markViewed(id);
  }

  private dataOf(
    summary: CandidateSummary,
    withWorktree: readonly CandidateSummary[],
  ): CandidateData {
    const { id, candidate, state, started = 0 } = summary;
    const { store, sessionDiffs, sessionNotes } = this.services;
    const record = store.get(id);
    const { diffStat } = sessionDiffs.of(id);
    const notes = sessionNotes.of(id);
    const gone = !withWorktree.includes(summary);
    const landed = notes.some(({ flags }) => flags?.includes("onBase"));
    const hasWork = landed ? withWorktree.length > 1 : state !== "idle" && diffStat?.files !== 0;
    return {
      ...sessionDataOf(this.services, { version: 1, sessionId: id }, false),
      sending: false,
      name: candidate.name,
      answer: record && this.loaded.has(id) ? answerOf(record) : undefined,
      changes: diffStat && (formatDiffStat(diffStat) ?? ""),
      gone,
      landed,
      canKeep: hasWork && !gone && !canStop(summary),
      asks: describeWaiting(summary),
      timeBefore: record ? timeBefore(record, started) : 0,
      // Here, Keep takes the place of Land, and of the note that leads to this view.
      notes: notes.flatMap((note) => {
        const actions = note.actions?.filter(({ command }) => command !== "agency.land");
        const leadsHere = actions?.some(({ command }) => command === "agency.openComparison");
        return leadsHere ? [] : { ...note, actions };
      }),
    };
  }
}
