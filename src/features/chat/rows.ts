// A transcript as the flat list that the panel draws. The rows of a message that has not changed keep
// their identity, so that they are cheap to compare.
import { noEscapes } from "../../base/format";
import type { AssistantMessage, Message, Part } from "../../platform/opencode/data/message";
import { sizeLimits } from "../../platform/opencode/data/sizes";
import { isUnreached } from "../../platform/opencode/data/unreached";
import type { TaskCard } from "../../sessions/cards/card";
import { delegationOf } from "../../sessions/cards/delegation";
import { linkId } from "../../sessions/cards/links";
import { shortfallOf } from "../../sessions/cards/progress";
import type { Place } from "../../sessions/tools/call-view";
import { Cuts } from "./rows/cuts";
import { withGroups } from "./rows/groups";
import type { Row } from "./rows/row";
import { shellEndRow, toolRow } from "./rows/tool-rows";
import { userShellRow } from "./rows/user-shell-row";

function shown(text: string): { text: string } & Pick<Row, "whole"> {
  const cuts = new Cuts();
  return { text: cuts.text("text", noEscapes(text), sizeLimits.shownText), whole: cuts.whole };
}

const cache = new WeakMap<object, { key: unknown[]; rows: Row[] }>();

/** `key` has all else that the rows depend on. */
function cached(source: object, key: unknown[], make: () => Row[]): Row[] {
  const known = cache.get(source);
  const rows = known?.key.every((value, index) => value === key[index]) ? known.rows : make();
  if (rows !== known?.rows) cache.set(source, { key, rows });
  return rows;
}

function partRows(step: AssistantMessage, part: Part, place: Place): Row[] {
  const id = linkId(step.id, part.id);
  if (part.kind !== "tool")
    return part.text.trim() ? [{ id, kind: part.kind, ...shown(part.text) }] : [];
  return [delegationOf(part) ? { id, kind: "card" } : { id, ...toolRow(part, step.id, place) }];
}

function stepRows(
  step: AssistantMessage,
  previous: Message | undefined,
  endsRun: boolean,
  place: Place,
): Row[] {
  const { id, agent, parts, error } = step;
  const rows = parts.flatMap((part) => cached(part, [place], () => partRows(step, part, place)));
  const followsWork = previous?.kind === "assistant";
  if (!followsWork || previous.agent !== agent) rows.unshift({ id, kind: "speaker", agent });
  const first = rows.findIndex(({ kind }) => kind === "text");
  const text = rows[first];
  if (text?.kind === "text" && followsWork && endsRun && !error && step.finish !== "tool-calls")
    rows[first] = { ...text, answer: true };
  const notice = { id: `${id}/error`, kind: "notice" } as const;
  const { state, reason } = shortfallOf(step) ?? {};
  if (error?.aborted) rows.push({ ...notice, topic: "stopped", title: "Stopped" });
  else if (error) rows.push({ ...notice, topic: "error", title: error.message });
  else if (reason && (endsRun || state === "cut off"))
    rows.push({ ...notice, topic: "warning", title: reason });
  return rows;
}

function messageRows(
  message: Message,
  previous: Message | undefined,
  endsRun: boolean,
  place: Place,
): Row[] {
  const { id } = message;
  switch (message.kind) {
    case "user":
      return [{ ...message, ...shown(message.text) }];
    case "agent":
      return [{ id, kind: "notice", topic: "agent", title: `Agent changed to ${message.agent}` }];
    case "notice": {
      if (message.isEcho) return [];
      if (message.userShell) return [{ id, ...userShellRow(message, message.userShell) }];
      if (message.shellEnd) return [{ id, ...shellEndRow(message) }];
      const { topic, title, text } = message;
      const cuts = new Cuts();
      return [{ id, kind: "notice", topic, title, text: cuts.output(text), whole: cuts.whole }];
    }
    case "idle": {
      const { outcome, error } = message;
      const shown = previous?.kind === "assistant" ? previous.error : undefined;
      if (previous?.kind === "notice" && previous.userShell?.status === "stopped") return [];
      if (outcome === "interrupted") {
        const said = shown?.aborted ?? (previous?.kind === "idle" && previous.outcome === outcome);
        return said ? [] : [{ id, kind: "notice", topic: "stopped", title: "Stopped" }];
      }
      if (outcome === "succeeded" || (shown && shown.message === error?.message)) return [];
      return [{ id, kind: "notice", topic: "error", title: error?.message ?? "The run failed." }];
    }
    case "assistant":
      return stepRows(message, previous, endsRun, place);
  }
}

function notReached({ id }: Message): Row {
  const title =
    "The turn ended before the agent got this message, so it goes along with the next one.";
  return { id: `${id}/unreached`, kind: "notice", topic: "other", title };
}

const nowhere: Place = { directory: "" };

/** A sub-agent whose tool call is unknown still gets its card, placed by the time that it began. */
export function unlinkedOf(cards: readonly TaskCard[]): TaskCard[] {
  return cards.filter(({ id, sessionId }) => id === sessionId);
}

export const cardRow = ({ id }: TaskCard): Row => ({ id, kind: "card" });

/** The rows of some of the messages, not yet grouped. The cards that it places leave `unlinked`. */
export function rowsBetween(
  messages: readonly Message[],
  from: number,
  to: number,
  unlinked: TaskCard[],
  place: Place,
  footers?: ReadonlyMap<string, Row>,
): Row[] {
  return messages.slice(from, to).flatMap((message, at) => {
    const index = from + at;
    const previous = messages[index - 1];
    const endsRun = messages[index + 1]?.kind === "idle";
    const unreached = isUnreached(messages, index);
    const make = (): Row[] =>
      messageRows(message, previous, endsRun, place).concat(unreached ? notReached(message) : []);
    const own = cached(message, [previous, endsRun, place, unreached], make);
    const earlier = unlinked.findLastIndex(({ created }) => created < message.created) + 1;
    return unlinked
      .splice(0, earlier)
      .map(cardRow)
      .concat(own, footers?.get(message.id) ?? []);
  });
}

/** `footers` are by the id of the message that they follow. */
export function rowsOf(
  messages: readonly Message[],
  cards: readonly TaskCard[],
  place = nowhere,
  footers?: ReadonlyMap<string, Row>,
): Row[] {
  const unlinked = unlinkedOf(cards);
  const rows = rowsBetween(messages, 0, messages.length, unlinked, place, footers);
  return withGroups(rows.concat(unlinked.map(cardRow)));
}
