import { formatCost, formatDuration, joinPresent } from "../../../base/format";
import { collector, sharedStart } from "../../../base/shared-start";
import { isSame } from "../../../base/storage/merge-row";
import { toolsOf, type Message } from "../../../platform/opencode/data/message";
import { describeModel } from "../../../platform/opencode/data/backend";
import { isUnreached } from "../../../platform/opencode/data/unreached";
import type { TaskCard } from "../../../sessions/cards/card";
import { recordedEnd, shortfallOf } from "../../../sessions/cards/progress";
import { backgroundShellOf, editedBy, mayHaveChangedFiles } from "../../../sessions/tool-effects";
import { shownPath } from "../../../sessions/tools/edited-files";
import { turnsOf, type Turn } from "../../../sessions/turns";
import type { Row } from "./row";

function footerOf(
  { prompt, steps }: Turn,
  since: number,
  end: Message,
  cards: readonly TaskCard[],
  directory: string,
): Row {
  const last = steps.at(-1);
  const ending = recordedEnd([end]);
  const shortfall = ending?.state === "done" && last ? shortfallOf(last) : undefined;
  const counted = steps.filter(({ created }) => created >= since);
  const own = cards.filter(({ created }) => created >= since && created <= end.created);
  const cost = [...counted, ...own].reduce((total, { cost = 0 }) => total + cost, 0);
  const models = counted.map(describeModel);
  const calls = steps.flatMap(toolsOf);
  return {
    id: `${prompt.id}/footer`,
    kind: "footer",
    promptId: prompt.id,
    stepId: last?.id,
    state: shortfall?.state ?? ending?.state ?? "stopped",
    needsKey: ending?.needsKey === true,
    facts: joinPresent([
      [...new Set(models)].join(", "),
      counted.length > 0 && formatDuration(end.created - since),
      cost > 0 && formatCost(cost),
    ]),
    edited: [...new Set(calls.flatMap(editedBy).map((path) => shownPath(path, directory)))],
    changedFiles: steps.some(mayHaveChangedFiles) || calls.some(backgroundShellOf),
  };
}

/**
 * The footer of each turn that has ended, by the id of its last message. A turn that is woken
 * by a background task has several runs, and only the last gets the footer.
 */
export function footersOf(
  outline: readonly Message[],
  cards: readonly TaskCard[],
  directory: string,
): Map<string, Row> {
  const turns = new Map(turnsOf(outline).applied.map((turn) => [turn.prompt.id, turn]));
  const ends = new Map<Turn, Message>();
  const resumedAt = new Map<Turn, number>();
  const lastSteers = new Map<Message | undefined, string>();
  let turn: Turn | undefined;
  let previous: Message | undefined;
  for (const [index, message] of outline.entries()) {
    turn = turns.get(message.id) ?? turn;
    if (turn && isUnreached(outline, index)) lastSteers.set(ends.get(turn), message.id);
    // A dismissed question or a killed server ends a run with no idle message. The next prompt then joins
    // that turn for review and undo, but has a model, a time and a cost of its own.
    const brokeOff =
      previous?.kind === "assistant" &&
      (previous.completed === undefined || previous.error?.aborted);
    if (turn && brokeOff && message.kind === "user") {
      // On OpenCode 1, steers of the run that broke off can come before that prompt.
      resumedAt.set(turn, message.created);
      continue;
    }
    // A success after a stopped step is that of a later run, such as a compaction.
    const wasStopped = previous?.kind === "assistant" && previous.error?.aborted;
    if (wasStopped && message.kind === "idle" && message.outcome === "succeeded") continue;
    if (message.kind !== "notice" && message.kind !== "agent") previous = message;
    // A redo and the stop of a background command end like runs, although the model did nothing.
    if (turn && message.kind === "idle" && !ends.has(turn)) ends.set(turn, message);
    if (turn && message.kind === "assistant") ends.delete(turn);
  }
  return new Map(
    [...ends].map(([it, end]) => [
      lastSteers.get(end) ?? end.id,
      footerOf(it, resumedAt.get(it) ?? it.prompt.created, end, cards, directory),
    ]),
  );
}

const endsIn = collector((message: Message) => (message.kind === "idle" ? [message] : []));

/** As `footersOf`, but the steps of a turn that is under way cost no pass over the history. */
export class FooterCache {
  private known?: { key: readonly unknown[]; cards: TaskCard[]; rows: Map<string, Row> };
  private outline?: readonly Message[];

  footersOf(outline: readonly Message[], all: readonly TaskCard[], directory: string) {
    const ends = endsIn(outline);
    const end = ends.length > 0 ? outline.lastIndexOf(ends.at(-1) as Message) : -1;
    const endedAt = ends.reduce((latest, { created }) => Math.max(latest, created), 0);
    const cards = all.filter(({ created }) => created <= endedAt);
    // A step after the last end takes the footer from a turn that goes on. Later messages change no footer.
    const step = outline.slice(end + 1).findIndex(({ kind }) => kind === "assistant");
    const count = step < 0 ? outline.length : end + step + 1;
    const key = [directory, count, step < 0];
    const isKnown =
      sharedStart(outline, this.outline ?? []) >= count && isSame(key, this.known?.key);
    if (!this.known || !isKnown || !isSame(cards, this.known.cards))
      this.known = { key, cards, rows: footersOf(outline, cards, directory) };
    this.outline = outline;
    return this.known.rows;
  }
}
