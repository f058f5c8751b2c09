// What OpenCode's snapshots say that a session changed.
import { resolve } from "node:path";
import type { Backend } from "../../model/backend";
import type { RecordedChange } from "../../model/file-change";
import { joinChanges } from "../../model/join-changes";
import type { Message } from "../../model/message";
import type { Session } from "../../model/session";
import type { Store } from "../../model/store";
import { turnsOf, type Turn } from "../../model/turns";

/** Some turns of one session. */
export interface Stretch {
  readonly session: Session;
  readonly turns: readonly Turn[];
}

export interface Recording {
  readonly changes: RecordedChange[];
  /** Every file that the steps changed, also those that were changed back or have no diff. */
  readonly touched: string[];
}

/** The store's outline where it has one. Otherwise the history is read, and not kept. */
export async function historyOf(
  backend: Backend,
  store: Store,
  sessionId: string,
): Promise<readonly Message[]> {
  const record = store.get(sessionId);
  if (record?.outlined) return record.outline;
  let page = await backend.messages(sessionId, 200);
  const pages = [page.items];
  while (page.next) {
    page = await backend.messages(sessionId, 200, page.next);
    pages.unshift(page.items);
  }
  return pages.flat();
}

/** The turns that a session's descendants began between two times. */
export async function stretchesBelow(
  backend: Backend,
  store: Store,
  sessionId: string,
  [from, until]: readonly [number, number],
): Promise<Stretch[]> {
  const stretches: Stretch[] = [];
  for (const { session } of store.family(sessionId).slice(1)) {
    const { standing } = turnsOf(await historyOf(backend, store, session.id));
    const turns = standing.filter(({ prompt }) => prompt.created >= from && prompt.created < until);
    stretches.push({ session, turns });
  }
  return stretches;
}

/**
 * A snapshot is of the whole directory, so a diff of several turns also has what the user did between
 * them. Only the files that a step changed are kept. A background sub-agent works between its parent's
 * steps, so each file's two sides come from whoever changed it first and last.
 */
export async function recordingOf(
  backend: Backend,
  stretches: readonly Stretch[],
): Promise<Recording> {
  const edits: { from: number; until: number; path: string; change?: RecordedChange }[] = [];
  for (const { session, turns } of stretches) {
    const steps = turns.flatMap((turn) => turn.steps).filter(({ changed }) => changed?.length);
    if (steps.length === 0) continue;
    const { root, changes } = await backend.changes(
      session,
      turns.flatMap(({ inputs }) => inputs),
    );
    const byPath = new Map(changes.map((change) => [change.path, change]));
    for (const { created: from, completed: until = Infinity, changed = [] } of steps) {
      for (const path of changed.map((name) => resolve(root, name))) {
        edits.push({ from, until, path, change: byPath.get(path) });
      }
    }
  }
  const byFile = Map.groupBy(edits, ({ path }) => path);
  const changes = [...byFile.values()].flatMap((all) => {
    const known = all.filter(({ change }) => change);
    const first = known.toSorted((a, b) => a.from - b.from)[0]?.change;
    const last = known.toSorted((a, b) => b.until - a.until)[0]?.change;
    return (first && last && joinChanges(first, last)) ?? [];
  });
  return {
    changes: pairRenames(changes).sort((a, b) => a.path.localeCompare(b.path)),
    touched: [...byFile.keys()],
  };
}

/** OpenCode lists a renamed file as one deleted and one added. */
function pairRenames(changes: readonly RecordedChange[]): RecordedChange[] {
  const deleted = changes.filter(({ status, texts }) => status === "deleted" && texts?.before);
  const byText = new Map(deleted.map((change) => [change.texts?.before, change]));
  const moved = new Set<RecordedChange>();
  return changes
    .map((change): RecordedChange => {
      const text = change.status === "added" ? change.texts?.after : undefined;
      const origin = byText.get(text);
      if (!text || !origin || moved.has(origin)) return change;
      moved.add(origin);
      const texts = { before: text, after: text };
      return { ...change, status: "renamed", oldPath: origin.path, additions: 0, texts };
    })
    .filter((change) => !moved.has(change));
}
