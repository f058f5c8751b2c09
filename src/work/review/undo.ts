import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Backend, Service } from "../../model/backend";
import type { RecordedChange } from "../../model/file-change";
import { Lanes } from "../../model/lanes";
import { toolsOf } from "../../model/message";
import { blocked } from "../../model/problem";
import { ownMark, type Session } from "../../model/session";
import type { Store } from "../../model/store";
import { writtenBy } from "../../model/tool-call";
import type { Turn } from "../../model/turns";
import { askPending } from "../gate";
import { lacksSnapshots, noSnapshots, type Changes } from "./changes";
import { recordingOf, stretchesBelow, type Recording } from "./recorded";

export type Direction = "undo" | "redo";

/** What undoing or redoing one turn would do to the files. */
export interface UndoPlan {
  readonly sessionId: string;
  readonly direction: Direction;
  readonly prompt: string;
  /** The first message that will be undone afterwards, if any. */
  readonly undoneFrom?: string;
  readonly restored: readonly string[];
  /** Those of them that no editing tool wrote. A command did, or someone else during the turn. */
  readonly unexplained: readonly string[];
  /** Edited since the session left them. Those edits would be overwritten. */
  readonly edited: readonly string[];
  /** Written by the turn, and in no snapshot of it. They stay as they are. */
  readonly uncovered: readonly string[];
}

/** Undoes a session's turns from its snapshots, newest first, and redoes them. */
export class Undo {
  private readonly lanes = new Lanes();
  private readonly movedAt = new Map<string, number>();

  constructor(
    private readonly store: Store,
    private readonly service: Service,
    private readonly changes: Changes,
    private readonly standDown: (sessionId: string) => void,
  ) {}

  async plan(sessionId: string, direction: Direction): Promise<UndoPlan> {
    const backend = await this.service.attached();
    await this.service.track(sessionId);
    const session = await backend.session(sessionId);
    await this.refuseIfUnfit(backend, session);
    const { standing, undone } = await this.changes.turns(session);
    const turn = direction === "undo" ? standing.at(-1) : undone[0];
    if (!turn) throw blocked(`There is no turn to ${direction}.`);
    if (lacksSnapshots([turn])) throw noSnapshots();

    const record = (turns: readonly Turn[]) => recordingOf(backend, [{ session, turns }]);
    const [own, alreadyUndone] = await Promise.all([record([turn]), record(undone)]);
    const ended = Math.max(0, ...turn.steps.map(({ completed = Infinity }) => completed));
    // Every move of the boundary writes the files of all undone turns again.
    const edited = [
      ...(direction === "undo" ? await editedSince(own, "after", ended) : []),
      ...(await editedSince(alreadyUndone, "before", this.movedAt.get(sessionId) ?? 0)),
    ];
    const until = direction === "undo" ? undone[0] : undone[1];
    const { written, delegated } = await this.writtenIn(backend, session, turn, until);
    return {
      sessionId,
      direction,
      prompt: turn.prompt.text,
      undoneFrom: (direction === "undo" ? turn : undone[1])?.prompt.id,
      restored: own.touched,
      unexplained: own.touched.filter((path) => !written.includes(path)),
      edited: [...new Set(edited)],
      uncovered: [...new Set([...written, ...delegated])].filter(
        (path) => !own.touched.includes(path),
      ),
    };
  }

  /** Carries out what the user agreed to, and nothing else. */
  apply(agreed: UndoPlan): Promise<void> {
    const { sessionId, direction } = agreed;
    return this.lanes.run(sessionId, async () => {
      const { undoneFrom, edited } = await this.plan(sessionId, direction);
      if (undoneFrom !== agreed.undoneFrom || edited.some((it) => !agreed.edited.includes(it))) {
        throw blocked(
          "The session or its files changed meanwhile, so nothing was done. Try again.",
        );
      }
      await this.service.current().undo(sessionId, undoneFrom);
      this.movedAt.set(sessionId, Date.now());
      await this.service.track(sessionId);
      this.standDown(sessionId);
    });
  }

  private async refuseIfUnfit(backend: Backend, session: Session): Promise<void> {
    const lack = backend.limits.snapshots ?? backend.limits.files;
    if (lack) throw blocked(`A turn cannot be undone here. ${lack}`);
    if (session.parentId) throw blocked("A sub-agent's work is undone with its parent's turn.");
    if (ownMark(session)?.interview) {
      throw blocked("An interview's rounds are undone one by one, in its panel.");
    }
    if ((await this.changes.checkoutAt(session.directory))?.snapshots === false) {
      throw blocked(
        "OpenCode's snapshots do not cover an Agency checkout, so a turn cannot be undone here. Review the changes, and revert them with Git.",
      );
    }
    const { running, runningBelow } = await askPending(backend, this.store, session);
    if (running || runningBelow) throw blocked("The session is still at work. Stop it first.");
  }

  /** The files that the turn's tools wrote, and that its sub-agents changed. */
  private async writtenIn(backend: Backend, session: Session, turn: Turn, until?: Turn) {
    const span = [turn.prompt.created, until?.prompt.created ?? Infinity] as const;
    const below = await stretchesBelow(backend, this.store, session.id, span);
    const written = [{ session, turns: [turn] }, ...below].flatMap((stretch) =>
      stretch.turns
        .flatMap(({ steps }) => steps.flatMap(toolsOf))
        .flatMap((tool) => writtenBy(tool) ?? [])
        .map((path) => resolve(stretch.session.directory, path)),
    );
    return { written, delegated: (await recordingOf(backend, below)).touched };
  }
}

/** The files that are not as one side of a recording has them. Without a text, their time decides. */
async function editedSince(
  { changes, touched }: Recording,
  side: "before" | "after",
  time: number,
): Promise<string[]> {
  const expected = new Map(changes.flatMap((change) => expectations(change, side)));
  const edited: string[] = [];
  for (const path of touched) {
    const text = expected.get(path);
    const info = await stat(path).catch(() => undefined);
    if (!info) {
      if (expected.has(path) && text !== null) edited.push(path);
    } else if (text === undefined) {
      if (Math.floor(info.ctimeMs) > time) edited.push(path);
    } else if ((await readFile(path, "utf8").catch(() => false)) !== text) {
      edited.push(path);
    }
  }
  return edited;
}

/** Each path's text on that side: `null` where there is no file, `undefined` where it is not known. */
function expectations(
  { path, oldPath, status, texts }: RecordedChange,
  side: "before" | "after",
): [string, string | null | undefined][] {
  const text = texts?.[side];
  if (oldPath) {
    const [there, gone] = side === "before" ? [oldPath, path] : [path, oldPath];
    return [
      [there, text],
      [gone, null],
    ];
  }
  return [[path, status === (side === "before" ? "added" : "deleted") ? null : text]];
}
