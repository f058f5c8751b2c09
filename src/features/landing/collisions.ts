import { join, relative } from "node:path";
import { Emitter } from "../../base/emitter";
import type { Git } from "../../platform/git/git";
import { mergeCommits, overlapOf, pathsBetween } from "../../platform/git/merge-trees";
import { workingFiles } from "../../platform/git/working-files";
import type { SessionServices } from "../../sessions/services";
import type { SessionSummary } from "../../sessions/session-summary";
import type { Outgoing, WorkState } from "./work-state";
import type { WorkStates } from "./work-states";
import { writtenBy } from "./written-files";

export interface Collision {
  /** `conflict`: the two would not merge. `shared`: both sessions wrote these files in one folder. */
  readonly kind: "conflict" | "shared";
  readonly otherId: string;
  readonly files: readonly string[];
}

type Options = Pick<SessionServices, "store" | "summaries" | "git"> & {
  readonly states: WorkStates;
};

/** One session's work, in a checkout of its own or in an ordinary folder. */
interface Party {
  readonly id: string;
  readonly state: WorkState;
  readonly top: string;
  readonly repository?: string;
  readonly outgoing?: Outgoing;
  readonly isCheckout: boolean;
  /** Its commit differs from the base by its own work alone, so every conflict with it is its own. */
  readonly isAlone: boolean;
  readonly written: ReadonlySet<string>;
}

/** Finds the sessions whose work gets in each other's way. */
export class Collisions {
  private found = new Map<string, Collision[]>();
  /** By the two commits. */
  private merges = new Map<string, readonly string[]>();
  /** An ordinary folder's uncommitted work. It is read again whenever the state of a directory in it is. */
  private readonly folderWork = new WeakMap<WorkState, Outgoing>();
  private readonly exceptions: ((a: string, b: string) => boolean)[] = [];
  private readonly changed = new Emitter<[sessionId: string]>();

  readonly onChange = this.changed.event;

  constructor(private readonly options: Options) {
    options.states.addRoundJob(() => this.update());
  }

  of(sessionId: string): Collision[] {
    return (this.found.get(sessionId) ?? []).filter(
      ({ otherId }) => !this.exceptions.some((isExpected) => isExpected(sessionId, otherId)),
    );
  }

  /** For pairs of sessions of which only one is meant to land. */
  ignore(isExpected: (sessionId: string, otherId: string) => boolean): void {
    this.exceptions.push(isExpected);
    for (const sessionId of this.found.keys()) this.changed.fire(sessionId);
  }

  private async update(): Promise<void> {
    const parties = await this.withFolderWork(
      this.options.summaries.all().flatMap((summary) => this.partyOf(summary) ?? []),
    );
    const found = new Map<string, Collision[]>();
    const merges = new Map<string, readonly string[]>();
    for (const [index, a] of parties.entries()) {
      for (const b of parties.slice(0, index)) {
        const kind = a.top === b.top ? "shared" : "conflict";
        const files = kind === "shared" ? sharedFiles(a, b) : await this.conflicts(a, b, merges);
        if (files.length === 0) continue;
        found.set(a.id, [...(found.get(a.id) ?? []), { kind, otherId: b.id, files }]);
        found.set(b.id, [...(found.get(b.id) ?? []), { kind, otherId: a.id, files }]);
      }
    }
    const before = this.found;
    await this.readWhereOtherHasGone(before, parties);
    [this.found, this.merges] = [found, merges];
    for (const id of new Set([...before.keys(), ...found.keys()]))
      if (JSON.stringify(before.get(id)) !== JSON.stringify(found.get(id))) this.changed.fire(id);
  }

  /** A conflict with work that has landed is now one with the base, and must not lapse in between. */
  private async readWhereOtherHasGone(
    before: ReadonlyMap<string, readonly Collision[]>,
    parties: readonly Party[],
  ): Promise<void> {
    const { states, summaries } = this.options;
    const withWork = new Set(parties.flatMap(({ id, outgoing }) => (outgoing ? id : [])));
    const hasGone = ({ kind, otherId }: Collision) => kind === "conflict" && !withWork.has(otherId);
    for (const id of withWork) {
      const directory = summaries.get(id)?.directory;
      if (directory && before.get(id)?.some(hasGone)) await states.read(directory);
    }
  }

  private partyOf({ id, directory }: SessionSummary): Party | undefined {
    const { states, store } = this.options;
    const state = states.of(directory);
    if (!state || state.limitation) return undefined;
    const { top = directory, repository, checkout, outgoing, committedAt = 0 } = state;
    const written = writtenBy(store, id, top, committedAt);
    const party = {
      id,
      state,
      top,
      repository,
      outgoing,
      written,
      isCheckout: checkout !== undefined,
      isAlone: state.conflicts?.length === 0,
    };
    return outgoing || written.size > 0 ? party : undefined;
  }

  /** An ordinary folder's files are read only if a worktree of its repository has work. */
  private async withFolderWork(parties: readonly Party[]): Promise<Party[]> {
    const busy = new Set(parties.flatMap((it) => (it.outgoing && it.repository) || []));
    const byFolder = new Map<string, Outgoing>();
    const ordinary = parties.filter((it) => !it.isCheckout && busy.has(it.repository ?? ""));
    for (const [top, here] of Map.groupBy(ordinary, (it) => it.top)) {
      const [known, ...others] = new Set(here.map(({ state }) => this.folderWork.get(state)));
      const work = (others.length === 0 && known) || (await uncommittedIn(this.options.git(top)));
      for (const { state } of here) this.folderWork.set(state, work);
      byFolder.set(top, work);
    }
    return parties.map((party) => {
      const { top, written, isCheckout } = party;
      const all = !isCheckout && byFolder.get(top);
      if (!all) return party;
      const paths = all.paths.filter((path) => written.has(join(top, path)));
      return { ...party, outgoing: { commit: all.commit, paths } };
    });
  }

  private async conflicts(
    a: Party,
    b: Party,
    merges: Map<string, readonly string[]>,
  ): Promise<readonly string[]> {
    if (!a.outgoing || !b.outgoing || a.repository !== b.repository) return [];
    const both = overlapOf(a.outgoing.paths, b.outgoing.paths);
    if (both.length === 0) return [];
    const commits = [a.outgoing.commit, b.outgoing.commit] as const;
    const key = commits.toSorted().join();
    const conflicts =
      this.merges.get(key) ?? (await mergeCommits(this.options.git(a.top), ...commits)).conflicts;
    merges.set(key, conflicts);
    // Where a file meets a folder, Git reports the file with a suffix.
    const names = conflicts.map((path) => path.replace(/~[0-9a-f]{40,}$/, ""));
    // A renamed file conflicts under its new name, which only one side has.
    if (a.isAlone && b.isAlone) return names;
    // Work that is alone has the base's changes in its commit, so the other meets those there again.
    const withBase = a.isAlone ? b.state.conflicts : b.isAlone ? a.state.conflicts : [];
    return overlapOf(both, names).filter((path) => !withBase?.includes(path));
  }
}

async function uncommittedIn(git: Git): Promise<Outgoing> {
  const { head, tree, commit } = await workingFiles(git);
  return { commit, paths: await pathsBetween(git, head, tree) };
}

function sharedFiles({ top, written }: Party, other: Party): string[] {
  return [...written].filter((it) => other.written.has(it)).map((it) => relative(top, it));
}
