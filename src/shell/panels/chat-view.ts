import type * as vscode from "vscode";
import type { Draft } from "../../sessions/drafts/draft";
import type { Result } from "../../sessions/result";
import { rootOf } from "../../sessions/store/ancestry";
import { report, type Buttons } from "../dialogs/report";
import type { FocusTarget, PanelEvent, PanelSubject } from "../webview/protocol";
import type { PanelGroup } from "./panel-group";
import type { AnyPanelPart } from "./panel-part";
import type { SessionPanel } from "./session-panel";
import type { PresenterServices } from "./session-presenter";
import { draftKeyOf, sessionIdOf } from "./subject";

export interface ChatViewOptions {
  readonly services: PresenterServices;
  /** The folder of the built page. */
  readonly bundle: vscode.Uri;
  readonly loadParts: () => Promise<AnyPanelPart[]>;
  readonly loadGroup: () => Promise<PanelGroup>;
  /** The user has typed or clicked in the view. */
  readonly onUsed: (view: ChatView) => void;
  readonly onLeft: (view: ChatView) => void;
  readonly revealSideBar: () => Promise<void>;
}

/** A place for a session panel: a tab, or the side bar. It can be used while the panel's code still loads. */
export abstract class ChatView {
  hasKeyboard = false;
  private onKeyboard?: () => void;
  private panel?: SessionPanel;
  private wantedFocus?: FocusTarget;

  constructor(
    public subject: PanelSubject,
    protected readonly viewOptions: ChatViewOptions,
  ) {}

  abstract get visible(): boolean;

  get sessionId(): string | undefined {
    return sessionIdOf(this.subject);
  }

  /** The root above a sub-agent that the view shows, and otherwise `sessionId`. */
  get rootId(): string | undefined {
    const { subject, viewOptions } = this;
    return "sessionId" in subject ? rootOf(viewOptions.services.store, subject) : undefined;
  }

  get isDeleted(): boolean {
    return this.viewOptions.services.store.isDeleted(this.sessionId ?? "");
  }

  get draftKey(): string {
    return draftKeyOf(this.subject);
  }

  /** Brings the view on screen, and gives it the editor's focus. */
  abstract reveal(): void;

  show(subject: PanelSubject, moved?: Draft): void {
    this.subject = subject;
    this.panel?.show(subject, moved);
  }

  focus(target: FocusTarget = "next"): void {
    this.wantedFocus = this.panel ? undefined : target;
    this.panel?.focus(target);
  }

  /** Resolves once the page has the keyboard, or has lost it. In a background window neither happens, hence the limit. */
  async untilKeyboard(wanted = true): Promise<void> {
    if (this.hasKeyboard === wanted) return;
    await new Promise<void>((resolve) => {
      this.onKeyboard = () => this.hasKeyboard === wanted && resolve();
      setTimeout(resolve, 2000);
    });
  }

  showNotice(result: Result, buttons: Buttons): boolean {
    return this.panel?.showNotice(result, buttons) ?? false;
  }

  showUnsent(): void {
    this.panel?.showUnsent();
  }

  protected async load(container: vscode.WebviewPanel | vscode.WebviewView): Promise<void> {
    const { services, bundle, loadParts, loadGroup, onUsed, onLeft } = this.viewOptions;
    let isClosed = false;
    container.onDidDispose(() => {
      isClosed = true;
      this.panel = undefined;
      this.hasKeyboard = false;
    });
    const navigate = (subject: PanelSubject): void => {
      this.show(subject);
      this.focus();
      onUsed(this);
    };
    const { WebviewHost } = await import("./webview-host");
    if (isClosed) return;
    const host = new WebviewHost<PanelEvent>(container, bundle, async (own) => {
      const [{ SessionPanel }, parts, group] = await Promise.all([
        import("./session-panel"),
        loadParts(),
        loadGroup(),
      ]);
      const all = { ...services, report, navigate };
      const panel = new SessionPanel(all, own, this.subject, parts, group);
      if (!isClosed) this.panel = panel;
      if (this.wantedFocus) this.focus(this.wantedFocus);
      return panel;
    });
    host.onDidChangeKeyboard((hasKeyboard) => {
      this.hasKeyboard = hasKeyboard;
      this.onKeyboard?.();
    });
    host.onDidLeave(() => onLeft(this));
    host.onDidUse(() => onUsed(this));
  }
}
