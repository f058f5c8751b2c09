import type { Backend } from "../model/backend";
import type { Turn } from "../model/interview";
import { lastStep, textOf, type Message } from "../model/message";
import { recordedEnd } from "../model/progress";
import { dissect, readReply, type RoundReply } from "./reply";

/** The interview's latest message, and what came of it. */
export type Exchange = { readonly turn: Turn } & (
  | { readonly outcome: "working" }
  | { readonly outcome: "replied"; readonly reply: RoundReply }
  /** `follows` is the message that a repair would answer. */
  | { readonly outcome: "malformed"; readonly fault: string; readonly follows: string }
  | { readonly outcome: "broken"; readonly reason: string }
);

function turnOf(message: Message | undefined): Turn | undefined {
  return message?.kind === "user" ? message.tag?.turn : undefined;
}

/**
 * Asks the service. `delivered` has the turns in the history, at least back to round `since`. One that
 * is still in the inbox is not among them, because it may yet be taken back.
 */
export async function readExchange(
  backend: Backend,
  sessionId: string,
  since: number,
): Promise<{ delivered: Turn[]; exchange?: Exchange }> {
  // In this order, a turn that starts or ends meanwhile is never taken for one that broke off.
  const wasRunning = (await backend.running()).has(sessionId);
  const queued = (await backend.inbox(sessionId))
    .map(({ message }) => turnOf(message))
    .findLast(Boolean);
  let page = await backend.messages(sessionId, 30);
  let messages = page.items;
  while (
    page.next &&
    !page.items.map(turnOf).some((turn) => turn && turn.round <= since && !turn.repeat)
  ) {
    page = await backend.messages(sessionId, 200, page.next);
    messages = [...page.items, ...messages];
  }
  const delivered = messages.flatMap((message) => turnOf(message) ?? []);
  const turn = queued ?? delivered.at(-1);
  if (!turn) return { delivered };
  const working = queued || wasRunning || (await backend.running()).has(sessionId);
  return { delivered, exchange: working ? { turn, outcome: "working" } : judge(turn, messages) };
}

function judge(turn: Turn, messages: readonly Message[]): Exchange {
  const index = messages.findLastIndex(turnOf);
  const after = messages.slice(index + 1);
  const steps = after.filter((message) => message.kind === "assistant");
  // Asked to repair a reply, a model often sends the block alone.
  const faulty = turn.repeat === "repair" ? lastStep(messages.slice(0, index)) : undefined;
  const earlier = faulty && dissect(textOf(faulty))?.sections;
  const readings = steps
    .filter(({ completed, error }) => completed !== undefined && !error)
    .map((step) => readReply(textOf(step), turn.round, earlier));
  // A background child's result can start a later turn, with no block, after a good reply.
  const reply = readings.findLast((reading) => "sections" in reading);
  if (reply) return { turn, outcome: "replied", reply };

  const end = recordedEnd(after);
  const last = readings.at(-1);
  const follows = steps.at(-1)?.id;
  if (end?.state === "done" && last && "fault" in last && follows) {
    return after.some(({ kind }) => kind === "user")
      ? {
          turn,
          outcome: "broken",
          reason: "Another message was sent to this session before the round was complete.",
        }
      : { turn, outcome: "malformed", fault: last.fault, follows };
  }
  const reason =
    end?.state === "failed"
      ? `The round failed: ${end.reason ?? "no reason was given"}`
      : "The round was stopped before it was complete.";
  return { turn, outcome: "broken", reason };
}
