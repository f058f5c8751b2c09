import { createHash } from "node:crypto";
import * as vscode from "vscode";
import { Emitter } from "../../../base/emitter";
import { realPath } from "../../../base/files/paths";
import { joinPresent, oneLine } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { SequencerByKey } from "../../../base/sequencer-by-key";
import { distinctTitleOf } from "../../../sessions/candidates";
import { resultOf, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import type { Checkout } from "../../../sessions/session-diff";
import { notify, report } from "../../../shell/dialogs/report";
import { diskPathOf } from "../../../shell/editor/checkout-uri";
import type { Shell } from "../../../shell/shell";
import { checkoutContent, reviewContent, type ReviewContent } from "../review-content";
import { partOf } from "../review-parts";
import type { ReviewServices } from "../services";
import { hashOf } from "../viewed-files";
import { openDiffTab } from "./diff-tab";
import { choosePart, offerParts } from "./offer-parts";
import {
  markScopeOf,
  OpenedReviews,
  tabsOf,
  type Review,
  type ReviewFile,
  type Source,
} from "./opened-reviews";
import { OutdatedReviews } from "./outdated";
import type { Entry, ReviewContentProvider } from "./review-content-provider";
import { reviewTitlePrefix } from "./review-scheme";

type Services = Pick<SessionServices, "storage" | "store" | "sessionActions" | "goneWorktrees"> &
  Pick<Shell, "panels"> &
  Pick<ReviewServices, "changes" | "diffStats" | "looks" | "viewedFiles">;

/** A side that is the file on disk updates by itself, so it is left out of the digest. */
function digestOf({ changes }: ReviewContent, { part }: Source, uris: readonly string[]): string {
  const { files, name = "" } = partOf(changes, part);
  const shown = new Set(uris.map((uri) => diskPathOf(vscode.Uri.parse(uri))));
  const hash = createHash("sha1").update(name);
  for (const change of files) {
    const texts = "texts" in change ? change.texts : undefined;
    const follows = shown.has(vscode.Uri.file(change.path).fsPath);
    hash.update(
      JSON.stringify([change.path, change.status, texts?.before, !follows && texts?.after]),
    );
  }
  return hash.digest("hex");
}

function filesOf(changes: ReviewContent["changes"], entries: readonly Entry[]): ReviewFile[] {
  return changes.map((change, index) => {
    const { path, oldPath, status } = change;
    const [, before, after] = entries[index] ?? [];
    const text = after && !diskPathOf(after) && "texts" in change ? change.texts?.after : undefined;
    const copy = text === undefined ? undefined : hashOf(text);
    return { path, oldPath, status, before: before?.toString(), after: after?.toString(), copy };
  });
}

/** Whether a review is of all the session's work, be it only what is new of it. */
export function coversSession({
  sessionId,
  source,
}: Pick<Review, "sessionId" | "source">): boolean {
  return sessionId !== undefined && source !== undefined && !source.turn && !source.others;
}

const nothingNew = "Nothing has changed since you last opened this review.";

/** Opens changes in the editor's multi-file diff, and knows which session each open review belongs to. */
export class Reviews implements vscode.Disposable {
  readonly opened: OpenedReviews;
  isOpening = false;
  private readonly outdated: OutdatedReviews;
  private readonly didOpen = new Emitter();
  /** One review opens at a time, since each depends on which column has the focus. */
  private readonly sequencer = new SequencerByKey();
  private readonly reloading = new Set<string>();

  readonly onOpen = this.didOpen.event;
  /** Each is given the documents of a tab that is about to be replaced, and may throw to keep it. */
  readonly replaceGuards: ((uris: readonly string[]) => void)[] = [];

  constructor(
    private readonly services: Services,
    private readonly contents: ReviewContentProvider,
  ) {
    this.opened = new OpenedReviews(services.storage);
    this.outdated = new OutdatedReviews(services, {
      titlesOf: (sessionId) => this.openFor(sessionId).map(({ title }) => title),
      isOpen: (title) => tabsOf(title).length > 0,
      isOutdated: (title) => this.isOutdated(title),
    });
  }

  async ofSession(id: string): Promise<Result> {
    const { source, sessionId, branch } = await this.wholeOf(id);
    return this.show(source, sessionId, source.checkout && (branch ?? "This worktree"));
  }

  /** What has changed since the user last opened the session's review. */
  async ofNewChanges(id: string): Promise<Result> {
    const { source, sessionId } = await this.wholeOf(id);
    const { latest, previous } = this.services.looks.of(sessionId);
    if (!latest) throw blocked('You have not opened this review before. Run "Review Changes".');
    const { changes } = await this.contentOf({ ...source, since: latest }, sessionId);
    if (changes.length > 0) return this.show({ ...source, since: latest }, sessionId);
    // Someone who has the whole review open means the look before this one.
    const isLooking = this.openFor(sessionId).some((it) => coversSession(it) && !it.source?.since);
    return isLooking && previous
      ? this.show({ ...source, since: previous }, sessionId)
      : { status: "done", sessionId, message: nothingNew };
  }

  /** With no session there is nobody to send comments to. */
  ofCheckout(
    name: string,
    { folder, base, branch }: Checkout,
    sessionId?: string,
  ): Promise<Result> {
    return this.show({ name, checkout: { folder, base } }, sessionId, branch ?? "This worktree");
  }

  ofTurn(name: string, sessionId: string, turn: string): Promise<Result> {
    return this.show({ name, turn }, sessionId, "That turn");
  }

  /** The changes that others made in the session's folder while the session worked. */
  async ofOthers(id: string, turn?: string): Promise<Result> {
    const session = await this.rootOf(id);
    return this.show(
      { name: `left out of ${distinctTitleOf(session)}`, turn, others: true },
      session.id,
    );
  }

  /** A read-only diff of two Git trees or commits. `folder` is the top of a checkout that has both. */
  async ofTrees(
    title: string,
    folder: string,
    before: string,
    after: string,
    part?: number,
  ): Promise<Result> {
    const { changes, panels } = this.services;
    const differences = await changes.betweenTrees(folder, before, after);
    if (differences.length === 0) return { status: "done", message: "Both have the same files." };
    const entries = this.contents.ofTrees(folder, after, partOf(differences, part).files);
    await this.sequencer.run("", () => openDiffTab(panels, oneLine(title), entries));
    offerParts({ root: folder, changes: differences }, part, (index) =>
      this.ofTrees(title, folder, before, after, index),
    );
    return { status: "done" };
  }

  /** Reopens the review that is out of date, or else the active review. */
  async refresh(): Promise<Result> {
    const open = this.opened.list();
    const review = open.find(({ title }) => this.outdated.has(title)) ?? open[0];
    if (!review) return { status: "blocked", message: 'No review is open. Run "Review Changes".' };
    const { source, sessionId } = review;
    return source ? this.show(source, sessionId) : this.ofSession(sessionId ?? "");
  }

  /** Asks which part of the active review to show. */
  async otherPart(): Promise<Result> {
    const { source, sessionId } = this.opened.list().find(({ partName }) => partName) ?? {};
    if (!source) return { status: "blocked", message: "No open review has more than one part." };
    return choosePart(await this.contentOf(source, sessionId), (part) =>
      this.show({ ...source, part }, sessionId),
    );
  }

  /** Changes files under `root`, and then reloads the foremost of the session's reviews. */
  async reloadAfter(sessionId: string | undefined, root: string, job: () => Promise<void>) {
    const review = this.openFor(sessionId).find((it) => it.root && realPath(it.root) === root);
    if (!review?.source) return job();
    this.guard([review.title]);
    this.reloading.add(review.title);
    try {
      await job();
      await this.show(review.source, sessionId);
    } finally {
      this.reloading.delete(review.title);
    }
  }

  /** The source of the review of all of a session's changes. */
  async wholeOf(id: string): Promise<{ source: Source; sessionId: string; branch?: string }> {
    const session = await this.rootOf(id);
    const found = await this.services.changes.checkoutAt(session.directory);
    const checkout = found && { folder: found.folder, base: found.base };
    const source = { name: distinctTitleOf(session), checkout };
    return { source, sessionId: session.id, branch: found?.branch };
  }

  async contentOf(source: Source, sessionId = ""): Promise<ReviewContent> {
    const { changes, sessionActions, goneWorktrees } = this.services;
    const { checkout, since } = source;
    if (checkout && sessionId)
      await goneWorktrees.requireFiles({ id: sessionId, directory: checkout.folder });
    if (checkout) return checkoutContent(changes, checkout, since);
    return reviewContent(changes, await sessionActions.load(sessionId), source);
  }

  dispose(): void {
    this.outdated.dispose();
  }

  private guard(titles: readonly string[]): void {
    for (const { title, uris } of this.opened.list())
      if (titles.includes(title)) for (const guard of this.replaceGuards) guard(uris);
  }

  private openFor(sessionId: string | undefined): Review[] {
    return this.opened.list().filter((review) => review.sessionId === sessionId);
  }

  private async rootOf(id: string) {
    const { store, sessionActions } = this.services;
    await sessionActions.load(id);
    return sessionActions.load(store.rootId(id));
  }

  private async isOutdated(title: string): Promise<boolean> {
    const review = this.opened.get(title);
    if (!review?.source) return false;
    // A review cannot be read again once its session or its worktree has gone.
    const content = await this.contentOf(review.source, review.sessionId).catch(() => undefined);
    const reopened = this.reloading.has(title) || this.opened.get(title)?.digest !== review.digest;
    return (
      !reopened &&
      content !== undefined &&
      digestOf(content, review.source, review.uris) !== review.digest
    );
  }

  private async show(
    source: Source,
    sessionId?: string,
    subject = "This session",
  ): Promise<Result> {
    const { changes, looks } = this.services;
    // Turning to another part does not show what has changed meanwhile in the first.
    const isLook = coversSession({ sessionId, source }) && source.part === undefined;
    // The files are noted first, so that a change made meanwhile counts as new. A checkout whose
    // files Git cannot store can still be reviewed.
    const files =
      isLook && source.checkout
        ? await changes.filesOf(source.checkout).catch(() => undefined)
        : undefined;
    const content = await this.contentOf(source, sessionId);
    const { span, leftOut, caveat, until } = content;
    const title = await this.sequencer.run("", () => this.open(source, sessionId, content));
    if (isLook && sessionId)
      looks.record(sessionId, { at: Date.now(), files, until }, this.reloading.has(title));
    const showOthers = async () =>
      report(await this.ofOthers(sessionId ?? "", source.turn).catch(resultOf));
    const buttons = leftOut > 0 ? { "Show What Is Left Out": showOthers } : undefined;
    if (content.changes.length > 0) {
      if (this.reloading.has(title)) return { status: "done", sessionId };
      if (caveat) notify("info", caveat, buttons);
      offerParts(content, source.part, (part) =>
        this.show({ ...source, part }, sessionId, subject),
      );
      return { status: "done", sessionId };
    }
    const limit =
      span && "OpenCode does not record ignored files, or any outside the session's folder.";
    const message = source.since
      ? nothingNew
      : source.others
        ? "Nothing is left out: no other change was recorded while the session worked."
        : joinPresent([`${subject} has no changes to review.`, caveat ?? limit], " ");
    if (!buttons) return { status: "done", sessionId, message };
    notify("info", message, buttons);
    return { status: "done", sessionId };
  }

  private titleFor({ name, since }: Source, sessionId: string | undefined): string {
    const stem = reviewTitlePrefix + (since ? "new in " : "") + oneLine(name, 50);
    const isAnothers = (it: string): boolean =>
      tabsOf(it).length > 0 && this.opened.get(it)?.sessionId !== sessionId;
    let title = stem;
    for (let copy = 2; isAnothers(title); copy++) title = `${stem} · ${copy}`;
    return title;
  }

  /** Resolves to the tab's title. A review that has no changes is closed. */
  private async open(source: Source, sessionId: string | undefined, content: ReviewContent) {
    const { panels, viewedFiles, diffStats } = this.services;
    const { root, span } = content;
    const { files: changes, name: partName } = partOf(content.changes, source.part);
    const title = this.titleFor(source, sessionId);
    if (changes.length === 0) {
      this.guard([title]);
      await vscode.window.tabGroups.close(tabsOf(title), true);
      return title;
    }
    const entries = await (span
      ? this.contents.ofRecording(root, span, changes, source.others)
      : this.contents.ofCheckout(root, changes));
    const files = filesOf(changes, entries);
    const uris = files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
    const digest = digestOf(content, source, uris);
    const review = { sessionId, uris, source, digest, root, files, partName };
    // All the changes and the new changes are two views of one review, so they share a tab.
    const twins = coversSession(review) ? this.openFor(sessionId).filter(coversSession) : [];
    const replaces = [...new Set([title, ...twins.map((it) => it.title)])];
    this.guard(replaces);
    this.opened.set(title, review);
    const viewed = await viewedFiles.among(markScopeOf(review), files);
    const isViewed = new Set(entries.filter((_, index) => viewed.has(files[index]!)));
    const viewedLast = [...entries.filter((it) => !isViewed.has(it)), ...isViewed];
    this.isOpening = true;
    await openDiffTab(panels, title, viewedLast, { sessionId, replaces }).finally(
      () => (this.isOpening = false),
    );
    this.outdated.forget(title);
    this.didOpen.fire();
    // This ticks a step of the walkthrough.
    void vscode.commands.executeCommand("setContext", "agency.reviewed", true);
    diffStats.recheck(root);
    return title;
  }
}
