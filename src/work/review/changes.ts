import { existsSync } from "node:fs";
import { changesSince, forkPoint, readBlob, type GitChange } from "../../git/changes";
import type { Git } from "../../git/git";
import type { Service } from "../../model/backend";
import { blocked, Problem } from "../../model/problem";
import type { Session } from "../../model/session";
import type { Store } from "../../model/store";
import { turnsOf, type Turn } from "../../model/turns";
import { isWithin } from "../../process/paths";
import type { Boards } from "../boards";
import type { Worktrees } from "../worktrees";
import { historyOf, recordingOf, stretchesBelow, type Recording } from "./recorded";

/** A worktree that is one piece of work's alone, so that Git can say what the work changed. */
export interface Checkout {
  readonly owner: "agency" | "git";
  readonly folder: string;
  readonly branch?: string;
  readonly base: string;
  /** The session runs in it, and not beside it, so that OpenCode's snapshots cover it. */
  readonly snapshots?: boolean;
}

/** From one turn's prompt through another's. */
export interface Span {
  readonly sessionId: string;
  readonly from: string;
  readonly to: string;
}

export interface ChangesOptions {
  readonly store: Store;
  readonly service: Service;
  readonly boards: Boards;
  readonly worktrees: Worktrees;
  readonly git: (folder: string) => Git;
}

export function noSnapshots(): Problem {
  return blocked(
    'OpenCode kept no snapshots of this session. It takes them only in a Git repository, with "snapshot" on in its configuration.',
  );
}

export function lacksSnapshots(turns: readonly Turn[]): boolean {
  const steps = turns.flatMap((turn) => turn.steps).filter(({ completed }) => completed);
  return steps.length > 0 && steps.every(({ changed }) => changed === undefined);
}

/** What work has changed: by Git where it has a checkout of its own, otherwise by OpenCode. */
export class Changes {
  constructor(private readonly options: ChangesOptions) {}

  async checkoutAt(directory: string): Promise<Checkout | undefined> {
    const { boards, worktrees } = this.options;
    const board = await boards.at(directory);
    // A document that is broken for the moment does not move the checkouts that are known.
    const item = board?.itemAt(directory) ?? (await board?.current())?.itemAt(directory);
    if (item) {
      const { checkout } = item;
      return (
        checkout && {
          ...checkout,
          owner: "agency",
          snapshots: isWithin(checkout.folder, directory),
        }
      );
    }
    const worktree = await worktrees.at(directory);
    return worktree && { ...worktree, owner: "git", snapshots: true };
  }

  async inCheckout({ folder, base }: Checkout): Promise<GitChange[]> {
    if (!existsSync(folder)) throw blocked("There is no checkout yet. Starting the work makes it.");
    const git = this.options.git(folder);
    return changesSince(git, await forkPoint(git, base));
  }

  readBlob(folder: string, blob: string): Promise<string> {
    return readBlob(this.options.git(folder), blob);
  }

  async turns({ id, undoneFrom }: Session): Promise<ReturnType<typeof turnsOf>> {
    const { store, service } = this.options;
    return turnsOf(await historyOf(service.current(), store, id), undoneFrom);
  }

  /** All the turns that stand. `undefined` if there is none. */
  async wholeSpan(session: Session): Promise<Span | undefined> {
    const { standing } = await this.turns(session);
    const [first, last] = [standing[0], standing.at(-1)];
    return first && last && { sessionId: session.id, from: first.prompt.id, to: last.prompt.id };
  }

  /** Sub-agents' changes included. */
  async recorded({ sessionId, from, to }: Span): Promise<Recording> {
    const { store, service } = this.options;
    const backend = service.current();
    if (backend.limits.snapshots) throw blocked(backend.limits.snapshots);
    const session = store.get(sessionId)?.session ?? (await backend.session(sessionId));
    const { standing, undone } = await this.turns(session);
    const all = [...standing, ...undone];
    const indexOf = (id: string): number => all.findIndex(({ prompt }) => prompt.id === id);
    const turns = all.slice(indexOf(from), indexOf(to) + 1);
    const began = all[indexOf(from)]?.prompt.created;
    if (began === undefined || turns.length === 0) {
      throw new Problem("That turn is no longer in the session. Review its changes again.");
    }
    if (lacksSnapshots(turns)) throw noSnapshots();
    const next = all[indexOf(to) + 1]?.prompt.created ?? Infinity;
    const below = await stretchesBelow(backend, store, sessionId, [began, next]);
    return recordingOf(backend, [{ session, turns }, ...below]);
  }
}
