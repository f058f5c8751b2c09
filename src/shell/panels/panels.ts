import * as vscode from "vscode";
import { lazy } from "../../base/lazy";
import type { Draft } from "../../sessions/drafts/draft";
import type { SessionServices } from "../../sessions/services";
import { besidePanel } from "../editor/columns";
import { folderPaths } from "../editor/folders";
import type { NoteSource } from "../session-notes";
import type { PanelSubject } from "../webview/protocol";
import type { ChatView, ChatViewOptions } from "./chat-view";
import { DockedChat, dockedViewId, showNoFolder, SideBar } from "./docked-chat";
import { OpenPanels, type PanelTarget } from "./open-panels";
import type { AnyPanelPart } from "./panel-part";
import type { SessionPartServices } from "./session-part";
import type { PresenterServices } from "./session-presenter";
import { SessionTab, tabViewType } from "./session-tab";
import { closeUnrestored, placeBesideTab, type Placement } from "./tab-places";

type Services = Pick<SessionServices, "storage" | "settings"> &
  PresenterServices &
  SessionPartServices;

async function restoredSubject(state: unknown): Promise<PanelSubject | undefined> {
  return (await import("../webview/protocol")).subjectSchema.safeParse(state).data;
}

/**
 * Opens and restores the panels: the one in the side bar, and a tab for each root session, which also shows that
 * root's descendants.
 */
export class Panels extends OpenPanels implements vscode.Disposable {
  /** The side bar's view, while it has nothing to show. */
  private emptyView?: vscode.WebviewView;
  private entersWhenRestored = false;
  private readonly parts: (() => Promise<AnyPanelPart>)[] = [];
  private readonly sideBar: SideBar;
  private readonly options: ChatViewOptions;
  private readonly registration: vscode.Disposable;

  constructor(
    private readonly services: Services,
    { extensionUri, workspaceState, globalState }: vscode.ExtensionContext,
    private readonly notes: NoteSource,
  ) {
    super(services.store);
    this.sideBar = new SideBar(workspaceState, globalState);
    this.options = {
      services,
      bundle: vscode.Uri.joinPath(extensionUri, "dist", "webview"),
      loadParts: () => this.loadParts(),
      loadGroup: lazy(async () => new (await import("./panel-group")).PanelGroup(services.drafts)),
      revealSideBar: () => this.sideBar.reveal(),
      onUsed: (view) => this.views.has(view) && this.markLatest(view),
      onLeft: (view) => (this.lastLeft = view),
    };
    this.registration = vscode.Disposable.from(
      vscode.window.registerWebviewPanelSerializer(tabViewType, {
        deserializeWebviewPanel: (tab, state) => this.restoreTab(tab, state),
      }),
      vscode.window.registerWebviewViewProvider(dockedViewId, {
        resolveWebviewView: (view, { state }) => this.restoreDocked(view, state),
      }),
      services.storage.onRefresh(() => this.showUnsent()),
      services.drafts.onMove((key, sessionId, moved) => this.handOver(key, sessionId, moved)),
    );
    this.addPart(async () => (await import("./session-part")).sessionPart(services, this));
  }

  /** Adds a feature's requests and data to every panel. `load` is called when a panel opens. */
  addPart(load: () => Promise<AnyPanelPart>): void {
    this.parts.push(load);
  }

  loadParts(): Promise<AnyPanelPart[]> {
    return Promise.all(this.parts.map((load) => load()));
  }

  /** Opens a panel where `agency.openIn` says. `viewColumn` counts only for a tab. */
  open(target: PanelTarget, { viewColumn }: { viewColumn?: vscode.ViewColumn } = {}): ChatView {
    return this.belongsInSideBar({ version: 1, ...target })
      ? this.openInSideBar(target)
      : this.openInTab(target, viewColumn);
  }

  openInSideBar(target: PanelTarget): ChatView {
    return this.enter(this.dock({ version: 1, ...target }));
  }

  /** As `open`, but in the side bar whenever that shows a chat. */
  openNewChat(target: PanelTarget): ChatView {
    return this.inSideBar ? this.openInSideBar(target) : this.open(target);
  }

  /**
   * As `open`, while the user may be typing. `carry` moves what they have typed to the target's draft, and
   * is called when no more of it can arrive.
   */
  async openWhileTyping(target: PanelTarget, carry?: () => void): Promise<void> {
    const subject: PanelSubject = { version: 1, ...target };
    const typedIn = [...this.views].find(({ hasKeyboard }) => hasKeyboard);
    const place = this.belongsInSideBar(subject) ? this.docked : this.findTab(subject);
    if (typedIn && typedIn !== place) {
      this.open(target);
      await typedIn.untilKeyboard(false);
      return carry?.();
    }
    // A page that switches adds the last keys itself.
    carry?.();
    if (!typedIn) return void this.open(target);
    // The editor drops keys as it focuses a view that has the focus, so the view is not revealed.
    typedIn.show(subject);
    typedIn.focus();
    this.markLatest(typedIn);
  }

  /** Shows the side bar's panel with what it had, or else with a composer for new work. */
  async revealSideBar(): Promise<void> {
    if (this.docked) return void this.enter(this.docked);
    this.entersWhenRestored = true;
    await this.sideBar.reveal();
  }

  openInTab(target: PanelTarget, viewColumn?: vscode.ViewColumn): ChatView {
    const subject: PanelSubject = { version: 1, ...target };
    const known = this.findTab(subject);
    const former = known ? undefined : this.closeUnrestored(subject);
    const column =
      viewColumn ?? former ?? this.tabs.at(-1)?.tab.viewColumn ?? vscode.ViewColumn.Active;
    const view =
      known ??
      this.addTab(vscode.window.createWebviewPanel(tabViewType, "Agency", column), subject);
    known?.show(subject);
    known?.tab.reveal(viewColumn);
    view.focus();
    this.markLatest(view);
    return view;
  }

  /**
   * Shows a session whose launch has just ended, which can be long after the user asked for it. It does
   * not take the side bar from a user who has gone on to something else there.
   */
  openLaunched(sessionId: string, { fromComposer }: { fromComposer: boolean }): void {
    const subject: PanelSubject = { version: 1, sessionId };
    const { docked } = this;
    if (fromComposer) {
      // The composer has become the session's panel, and the user may still be typing in it.
      if (this.isActive(sessionId)) return;
      if (this.findTab(subject)) return void this.openInTab(subject);
    }
    const isTyping = docked?.hasKeyboard && this.services.drafts.get(docked.draftKey).text !== "";
    if (!((fromComposer || isTyping) && this.belongsInSideBar(subject))) this.open(subject);
  }

  /** As `open`, to go on writing a prompt: the panel that the user was in is kept, whatever the setting says. */
  openComposer(target: PanelTarget): ChatView {
    const subject: PanelSubject = { version: 1, ...target };
    const last = this.focused ?? this.latest;
    const view = last && this.isOfFamily(last, subject) ? last : this.open(target);
    view.show(subject);
    return this.enter(view, "composer");
  }

  /**
   * As `openComposer`, from a list. Close the list only when this resolves: a list that closes while it has
   * the keyboard gives that to the open file, which would get the next keys.
   */
  returnToComposer(target: PanelTarget): Promise<void> {
    return this.openComposer(target).untilKeyboard();
  }

  /** Brings a panel on screen, and gives it the keyboard. */
  enter(view: ChatView, target?: "composer" | "find"): ChatView {
    view.reveal();
    view.focus(target);
    this.markLatest(view);
    return view;
  }

  /**
   * The column for a tab that belongs to a session, such as its review, so that the tab is beside that
   * session's panel and no other session's. `showIn` then puts the panel in `panelColumn`. The side bar is
   * beside every column, so it switches to the session, and there is no `panelColumn`.
   */
  placeBeside(sessionId: string | undefined, preferred?: vscode.ViewColumn): Placement {
    if (sessionId) {
      const subject: PanelSubject = { version: 1, sessionId };
      const own = this.findTab(subject);
      const isDocked = this.inSideBar && this.isOfFamily(this.inSideBar, subject);
      const follows = this.inSideBar && this.belongsInSideBar(subject);
      if (own?.visible || !(isDocked || follows)) return placeBesideTab(this.tabs, own, preferred);
      if (!isDocked) this.markLatest(this.dock(subject));
    }
    return { column: preferred ?? besidePanel() };
  }

  /** Shows a session's tab in that column, and leaves the focus where it is. */
  showIn(sessionId: string, viewColumn: vscode.ViewColumn): void {
    const subject: PanelSubject = { version: 1, sessionId };
    const known = this.findTab(subject);
    const place = { viewColumn, preserveFocus: true };
    if (!known) {
      this.closeUnrestored(subject);
      this.addTab(vscode.window.createWebviewPanel(tabViewType, "Agency", place), subject);
    } else if (!known.tab.visible || known.tab.viewColumn !== viewColumn)
      known.tab.reveal(viewColumn, true);
  }

  /** Call this when unsent answers or the prompt history were changed outside the panels. */
  showUnsent(): void {
    for (const view of this.views) view.showUnsent();
  }

  dispose(): void {
    this.registration.dispose();
    this.changed.dispose();
  }

  private belongsInSideBar(subject: PanelSubject): boolean {
    const { docked, focused, latest } = this;
    const { openIn } = this.services.settings();
    if (openIn === "tab") return false;
    // What the user is already in stays where it is.
    if (focused && this.isOfFamily(focused, subject)) return focused === docked;
    if (openIn === "sideBar" || docked?.visible || this.emptyView?.visible) return true;
    return (
      "sessionId" in subject && !!docked && docked === latest && this.isOfFamily(docked, subject)
    );
  }

  /** The composer that launched a session becomes its panel, since the user may be typing there. */
  private handOver(key: string, sessionId: string, moved: Draft): void {
    const composers = [...this.views].filter(({ draftKey }) => draftKey === key);
    const subject: PanelSubject = { version: 1, sessionId };
    if (composers.some((view) => view instanceof SessionTab)) this.findTab(subject)?.tab.dispose();
    // Only the composer that was used last can have keys that the host has not heard of.
    for (const view of composers) view.show(subject, view === composers.at(-1) ? moved : undefined);
    this.changed.fire();
  }

  private closeUnrestored(subject: PanelSubject): vscode.ViewColumn | undefined {
    if (!("sessionId" in subject)) return undefined;
    return closeUnrestored(this.services.store, this.tabs, subject.sessionId);
  }

  private async restoreTab(tab: vscode.WebviewPanel, state: unknown): Promise<void> {
    const subject = await restoredSubject(state);
    if (!subject) return void tab.dispose();
    // A hidden tab is restored only when it is shown, and by then its session may have a new tab.
    this.findTab(subject)?.tab.dispose();
    this.addTab(tab, subject);
  }

  private addTab(tab: vscode.WebviewPanel, subject: PanelSubject): SessionTab {
    const view = new SessionTab(tab, subject, { ...this.options, notes: this.notes });
    tab.onDidChangeViewState(() => (tab.active ? this.markLatest(view) : this.changed.fire()));
    tab.onDidDispose(() => {
      this.views.delete(view);
      this.changed.fire();
    });
    this.markLatest(view);
    return view;
  }

  private async restoreDocked(view: vscode.WebviewView, state: unknown): Promise<void> {
    this.sideBar.watch(view);
    view.onDidChangeVisibility(() => this.changed.fire());
    view.onDidDispose(() => {
      this.emptyView = undefined;
      this.changed.fire();
    });
    const restored = await restoredSubject(state);
    const [directory] = folderPaths();
    const newWork = directory === undefined ? undefined : ({ version: 1, directory } as const);
    const subject = this.docked?.subject ?? restored ?? newWork;
    this.emptyView = view;
    if (!subject) return showNoFolder(view);
    const docked = this.dock(subject);
    if (this.entersWhenRestored) this.enter(docked);
    this.entersWhenRestored = false;
    // Being restored is not being used, so a tab that is on screen stays the latest.
    if (!this.views.has(docked)) for (const it of [docked, ...this.views]) this.markLatest(it);
    this.changed.fire();
  }

  /** Gives the side bar's panel a subject, and does not reveal it. */
  private dock(subject: PanelSubject): DockedChat {
    this.docked ??= new DockedChat(subject, this.options);
    this.docked.show(subject);
    if (this.emptyView) this.docked.attach(this.emptyView);
    this.emptyView = undefined;
    return this.docked;
  }
}
