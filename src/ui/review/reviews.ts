import * as vscode from "vscode";
import * as z from "zod/mini";
import type { Core } from "../../core";
import { listFacts, oneLine } from "../../model/format";
import { Listeners } from "../../model/listeners";
import { titleOf } from "../../model/session";
import { StoredTable, type Storage } from "../../model/storage";
import type { Checkout, Span } from "../../work/review/changes";
import type { Result } from "../../work/result";
import { besidePanel, focusColumn } from "../columns";
import { Sides, type Entry } from "./sides";

const reviewSchema = z.object({ sessionId: z.string(), uris: z.array(z.string()) });
const rememberedReviews = 10;

/** The editor adds the number of files to the title. */
function titleOfTab(tab: vscode.Tab | undefined): string | undefined {
  return tab?.label.replace(/ \(\d+ [^()]*\)$/, "");
}

function tabsOf(title: string): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter((tab) => titleOfTab(tab) === title);
}

/** Opens changes in the editor's multi-file diff, and knows whose changes each open one shows. */
export class Reviews implements vscode.Disposable {
  /** By title. */
  private readonly opened: StoredTable<z.infer<typeof reviewSchema>>;
  private readonly sides: Sides;
  private readonly listeners = new Listeners();

  readonly onOpen = this.listeners.add;

  constructor(
    private readonly core: Core,
    storage: Storage,
  ) {
    this.opened = new StoredTable(storage, "agency.reviews", reviewSchema, rememberedReviews);
    this.sides = new Sides(core);
  }

  /** The session of the review that shows a document: the one in front, or else the newest. */
  sessionOf(uri: vscode.Uri): string | undefined {
    const address = uri.toString();
    const inFront = titleOfTab(vscode.window.tabGroups.activeTabGroup.activeTab) ?? "";
    for (const title of [inFront, ...this.opened.ids().reverse()]) {
      const review = tabsOf(title).length > 0 ? this.opened.get(title) : undefined;
      if (review?.uris.includes(address)) return review.sessionId;
    }
    return undefined;
  }

  async ofSession(id: string): Promise<Result> {
    const { store, sessions, changes } = this.core;
    await sessions.load(id);
    const session = await sessions.load(store.rootId(id));
    const name = titleOf(session);
    const checkout = await changes.checkoutAt(session.directory);
    if (checkout) return this.ofCheckout(name, checkout, session.id);
    const span = await changes.wholeSpan(session);
    return span ? this.ofSpan(name, span) : unchanged("This session", session.id);
  }

  /** With no session there is nobody to send comments to. */
  async ofCheckout(name: string, checkout: Checkout, sessionId?: string): Promise<Result> {
    const changes = await this.core.changes.inCheckout(checkout);
    if (changes.length === 0) return unchanged(checkout.branch ?? "This worktree", sessionId);
    return this.open(name, await this.sides.ofCheckout(checkout.folder, changes), sessionId);
  }

  async ofSpan(name: string, span: Span, subject = "This session"): Promise<Result> {
    const { changes } = await this.core.changes.recorded(span);
    if (changes.length === 0) {
      const { message, ...result } = unchanged(subject, span.sessionId);
      const limit = "OpenCode does not record ignored files, or any outside the session's folder.";
      return { ...result, message: listFacts([message, limit], " ") };
    }
    return this.open(name, await this.sides.ofRecording(span, changes), span.sessionId);
  }

  dispose(): void {
    this.sides.dispose();
  }

  private async open(name: string, entries: Entry[], sessionId?: string): Promise<Result> {
    const stem = `Review: ${oneLine(name, 50)}`;
    const isAnothers = (it: string): boolean =>
      tabsOf(it).length > 0 && this.opened.get(it)?.sessionId !== sessionId;
    let title = stem;
    for (let copy = 2; isAnothers(title); copy++) title = `${stem} · ${copy}`;
    const uris = entries.flatMap(([, ...sides]) => sides.flatMap((uri) => uri?.toString() ?? []));
    const earlier = tabsOf(title);
    this.opened.set(title, sessionId === undefined ? undefined : { sessionId, uris });
    await focusColumn(earlier[0]?.group.viewColumn ?? besidePanel());
    await vscode.commands.executeCommand("vscode.changes", title, entries);
    // As a preview it would make way for the next file that is opened.
    await vscode.commands.executeCommand("workbench.action.keepEditor");
    const outdated = earlier.length > 0 ? tabsOf(title).filter(({ isActive }) => !isActive) : [];
    await vscode.window.tabGroups.close(outdated, true);
    this.listeners.tell();
    this.core.tallies.recheck();
    return { status: "done", sessionId };
  }
}

function unchanged(subject: string, sessionId: string | undefined): Result {
  return { status: "done", sessionId, message: `${subject} has no changes to review.` };
}
