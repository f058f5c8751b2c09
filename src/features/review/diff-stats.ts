import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { Emitter } from "../../base/emitter";
import { isWithin, realPath } from "../../base/files/paths";
import { Problem } from "../../base/problem";
import { isSame } from "../../base/storage/merge-row";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import { diffStatOf, type DiffStat } from "../../platform/opencode/data/file-change";
import { toolsOf } from "../../platform/opencode/data/message";
import type { GoneWorktrees } from "../../sessions/gone-worktrees";
import type { Checkout, SessionDiff } from "../../sessions/session-diff";
import type { SessionRecord } from "../../sessions/store/record";
import type { Store } from "../../sessions/store/store";
import type { Changes } from "./changes";
import type { RevertedChanges } from "./reverted-changes";

const rowSchema = z.object({
  stamp: z.string(),
  /** Absent if OpenCode kept no snapshots of the session. */
  tally: z.optional(z.object({ files: z.number(), additions: z.number(), deletions: z.number() })),
});

/**
 * Counts what sessions have changed, one session at a time, and only for sessions that a view asks
 * about.
 */
export class DiffStats {
  private readonly known = new Map<string, SessionDiff & { stamp: string }>();
  /** Counting from snapshots reads a session's whole history, so the result is stored for later windows. */
  private readonly stored: StoredTable<z.infer<typeof rowSchema>>;
  private readonly wanted = new Set<string>();
  /** The sessions whose checkout may have changed since their count began. */
  private readonly outdated = new Set<string>();
  /** By session, when `correct` was last called. */
  private readonly corrected = new Map<string, number>();
  private readonly changed = new Emitter<[sessionId: string]>();
  private counting = false;

  /** Fires when a session's DiffStat has changed, or may be out of date. */
  readonly onChange = this.changed.event;

  constructor(
    private readonly store: Store,
    private readonly changes: Changes,
    private readonly goneWorktrees: GoneWorktrees,
    private readonly reverted: RevertedChanges,
    private readonly readFamily: (rootId: string) => Promise<void>,
    storage: Storage,
    private readonly onError: (error: unknown) => void,
  ) {
    this.stored = new StoredTable(storage, "agency.tallies", rowSchema);
    store.onDidChangeHealth(() => this.known.clear());
    reverted.onChange((sessionId) => this.changed.fire(sessionId));
  }

  /** The latest known counts. If they may be out of date, a new count begins. */
  of(sessionId: string): SessionDiff {
    const known = this.known.get(sessionId);
    const stale = known?.stamp !== this.stampOf(sessionId);
    if (stale || (known.checkout && this.outdated.has(sessionId))) {
      this.wanted.add(sessionId);
      void this.drain();
    }
    return known ?? { diffStat: this.stored.get(sessionId)?.tally };
  }

  /** For when something other than a session may have changed files, or only those at `changedPath`. */
  recheck(changedPath?: string): void {
    const path = changedPath && realPath(changedPath);
    // The count that is under way may not have found its checkout yet.
    for (const id of this.wanted) if (!this.known.get(id)?.checkout) this.outdated.add(id);
    for (const [id, { checkout }] of this.known) {
      if (!checkout || (path && !isWithin(realPath(checkout.folder), path))) continue;
      this.outdated.add(id);
      this.changed.fire(id);
    }
  }

  /** For when a change that may have been counted has turned out to be someone else's. */
  correct(sessionId: string): void {
    this.corrected.set(sessionId, Date.now());
    this.stored.set(sessionId, undefined);
    this.changed.fire(sessionId);
  }

  /** Changes whenever the session may have changed a file. */
  private stampOf(sessionId: string): string {
    const family = this.store.family(sessionId);
    const lastWork = ({ session, running, outline }: SessionRecord): number =>
      (running
        ? outline.findLast((it) => it.kind === "assistant" && it.completed && toolsOf(it).length)
            ?.created
        : undefined) ??
      session.idleAt ??
      0;
    const latest = Math.max(0, ...family.map(lastWork));
    if (family[0] && this.goneWorktrees.known(family[0].session.directory)) return "gone";
    const times = Object.values(this.reverted.of(sessionId));
    const reverts = times.length > 0 ? ` ${times.length} ${Math.max(...times)}` : "";
    const corrected = this.corrected.has(sessionId) ? ` ${this.corrected.get(sessionId)}` : "";
    // The leading number is the version of the counting method, so that counts from an older release
    // are renewed.
    return `2 ${latest} ${family.length} ${family[0]?.session.undoneFrom ?? ""}${reverts}${corrected}`;
  }

  private async drain(): Promise<void> {
    if (this.counting) return;
    this.counting = true;
    // Iterating over a set also visits the items that are added meanwhile.
    for (const sessionId of this.wanted) {
      const began = performance.now();
      await this.count(sessionId);
      this.wanted.delete(sessionId);
      // A view then calls `of` again, which notices if the session changed during the count.
      if (this.known.has(sessionId)) this.changed.fire(sessionId);
      // Counting gets half of the time at most, however busy the agents are.
      await sleep(performance.now() - began, undefined, { ref: false });
    }
    this.counting = false;
  }

  private async count(sessionId: string): Promise<void> {
    const { changes, store } = this;
    const session = store.get(sessionId)?.session;
    this.outdated.delete(sessionId);
    if (!session || store.health.state !== "connected") return void this.known.delete(sessionId);
    let stamp = this.stampOf(sessionId);
    let checkout: Checkout | undefined;
    let diffStat: DiffStat | undefined;
    try {
      checkout = await changes.checkoutAt(session.directory);
      const stored = this.stored.get(sessionId);
      if (checkout) {
        diffStat = diffStatOf(await changes.inCheckout(checkout));
      } else if (stored?.stamp === stamp) {
        diffStat = stored.tally;
      } else if (await changes.mayHaveSnapshots(session)) {
        // A root that has only been listed lacks its sub-agents, and so has another stamp.
        if (!store.get(sessionId)?.outlineComplete) await this.readFamily(sessionId);
        stamp = this.stampOf(sessionId);
        diffStat = stored?.stamp === stamp ? stored.tally : await this.recount(sessionId, stamp);
      }
    } catch (error) {
      if (!(error instanceof Problem && error.blocked)) this.onError(error);
    }
    this.known.set(sessionId, { counted: true, diffStat, checkout, stamp });
    if (checkout && diffStat) this.share(checkout, diffStat);
  }

  /** A checkout's count is that of every session in it, such as a fork and its origin. */
  private share({ folder, base }: Checkout, diffStat: DiffStat): void {
    for (const [id, other] of this.known) {
      const isSameCheckout = other.checkout?.folder === folder && other.checkout.base === base;
      if (!isSameCheckout || isSame(other.diffStat, diffStat)) continue;
      this.known.set(id, { ...other, diffStat });
      this.changed.fire(id);
    }
  }

  private async recount(sessionId: string, stamp: string): Promise<DiffStat | undefined> {
    const session = this.store.get(sessionId)?.session;
    if (!session) return undefined;
    const changes = await this.changes.ofWholeSession(session);
    const tally = changes && diffStatOf(changes);
    this.stored.set(sessionId, { stamp, tally }, 1000);
    return tally;
  }
}
