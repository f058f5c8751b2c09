import type { Disposable } from "../../base/emitter";
import { messageOf } from "../../base/problem";
import { throttle } from "../../base/throttle";
import { isMissing, ServiceError } from "../../platform/opencode/data/service-error";
import type { SessionServices } from "../../sessions/services";
import type { SessionRef } from "../../sessions/store/store";
import type { PanelEvent, PanelSubject } from "../webview/protocol";
import type { AnyPanelPart, PartPresenter, ShownPage } from "./panel-part";
import { sessionDataOf } from "./session-data";
import { tabTitle } from "./tab-names";
import { draftKeyOf, sessionIdOf } from "./subject";
import type { WebviewHost } from "./webview-host";

export type PresenterServices = Pick<
  SessionServices,
  "store" | "summaries" | "connection" | "drafts" | "deferredSends"
>;

const frame = 30;
const retryPauses = [1000, 3000, 10_000, 30_000];

/** Keeps a page up to date with one subject. It sends the data of all parts, when any has changed. */
export class SessionPresenter {
  readonly update = throttle(frame, () => this.push());

  private readonly sessionId: string;
  private readonly parts: PartPresenter[];
  private readonly subscriptions: Disposable[];
  private sentData = "";
  private failure?: string;
  /** OpenCode has no such session. After a reload, the store does not know that it was deleted. */
  private missing = false;
  private retry?: NodeJS.Timeout;
  private disposed = false;

  constructor(
    private readonly services: PresenterServices,
    private readonly host: WebviewHost<PanelEvent>,
    private readonly subject: PanelSubject,
    parts: readonly AnyPanelPart[],
    private readonly isSending: () => boolean,
  ) {
    const { store, drafts } = services;
    const { update } = this;
    const sessionId = (this.sessionId = sessionIdOf(subject) ?? "");
    const post: ShownPage["post"] = (event) =>
      this.disposed || host.post({ type: "feature", event });
    this.parts = parts.flatMap((it) => it.present?.({ subject, sessionId, update, post }) ?? []);
    this.subscriptions = [
      ...this.parts.flatMap((part) => part.subscriptions ?? []),
      update,
      store.onDidChangeHealth(() => {
        void this.read();
        update();
      }),
      store.onDidChangeSession((ref) => this.concerns(ref) && update()),
      drafts.onEdit((key, edit) => {
        if (key !== draftKeyOf(subject)) return;
        host.post({ type: "draft", edit });
        update();
      }),
    ];
    this.push();
    void this.read();
  }

  resend(): void {
    this.push(true);
  }

  showUnsent(): void {
    const history = this.services.drafts.history();
    this.host.post({ type: "unsent", unsent: this.unsent(), history });
    this.update();
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.retry);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  unsent(): object {
    return this.parts.reduce((all, part) => ({ ...all, ...part.unsent?.() }), {});
  }

  private concerns({ sessionId, rootId }: SessionRef): boolean {
    const { store } = this.services;
    if (!this.sessionId) return false;
    if (sessionId === this.sessionId) return true;
    // A fork's cards show the sub-agents of the original session, which is another root.
    const root = store.get(store.rootId(this.sessionId))?.session;
    return rootId === root?.id || root?.forkOf !== undefined;
  }

  private async read([pause, ...laterPauses] = retryPauses): Promise<void> {
    const { parts, sessionId } = this;
    const { store, connection } = this.services;
    clearTimeout(this.retry);
    if (store.health.state !== "connected") return;
    try {
      await Promise.all(parts.map(async (part) => part.readFirst?.()));
      this.failure = undefined;
      this.missing = false;
      this.push();
      if (this.disposed) return;
      // Tracking reads the whole history for the cards, which would slow the page's first paint.
      await this.host.untilDrawn();
      if (this.disposed) return;
      await Promise.all([
        store.get(sessionId) && connection.track(sessionId),
        ...parts.map(async (part) => part.readLater?.()),
      ]);
    } catch (error) {
      this.missing = isMissing(error) && sessionId !== "" && !store.get(sessionId);
      this.failure = this.missing ? undefined : messageOf(error);
      this.push();
      const temporary = error instanceof ServiceError && error.reason === "lost";
      if (temporary && pause && !this.disposed)
        this.retry = setTimeout(() => void this.read(laterPauses), pause);
    }
  }

  private push(blank = false): void {
    if (this.disposed) return;
    const { host, parts, failure } = this;
    const data = parts.reduce((all, part) => ({ ...all, ...part.data() }), {
      ...sessionDataOf(this.services, this.subject, this.missing),
      sending: this.isSending(),
      failure,
    });
    const text = JSON.stringify(data);
    if (blank || text !== this.sentData) {
      this.sentData = text;
      host.post({ type: "data", data, unsent: this.unsent() });
      if (data.summary || data.phase === "new") host.setTitle(tabTitle(data.title));
    }
    for (const part of parts) part.postEvents?.(blank);
  }
}
