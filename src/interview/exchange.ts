import type { Backend } from "../model/backend";
import type { Turn } from "../model/interview";
import type { Message } from "../model/message";
import { recordedEnd } from "../model/progress";
import { readReply, type RoundReply } from "./reply";

/** The interview's latest message, and what came of it. */
export type Exchange = { readonly turn: Turn } & (
  | { readonly outcome: "working" }
  | { readonly outcome: "replied"; readonly reply: RoundReply }
  /** `follows` is the message that a repair would answer. */
  | { readonly outcome: "malformed"; readonly fault: string; readonly follows: string }
  | { readonly outcome: "broken"; readonly reason: string }
);

function turnOf(message: Message): Turn | undefined {
  return message.kind === "user" ? message.tag?.turn : undefined;
}

/** Asks the service. `undefined` if the session has no message of an interview yet. */
export async function readExchange(
  backend: Backend,
  sessionId: string,
): Promise<Exchange | undefined> {
  // In this order, a turn that starts or ends meanwhile is never taken for one that broke off.
  const wasRunning = (await backend.running()).has(sessionId);
  const queued = (await backend.inbox(sessionId))
    .map(({ message }) => turnOf(message))
    .findLast(Boolean);
  if (queued) return { turn: queued, outcome: "working" };
  let page = await backend.messages(sessionId, 30);
  let messages = page.items;
  while (page.next && !page.items.some(turnOf)) {
    page = await backend.messages(sessionId, 200, page.next);
    messages = [...page.items, ...messages];
  }
  const index = messages.findLastIndex(turnOf);
  const turn = messages[index] && turnOf(messages[index]);
  if (!turn) return undefined;
  const running = wasRunning || (await backend.running()).has(sessionId);
  return judge(turn, messages.slice(index + 1), running);
}

function judge(turn: Turn, after: readonly Message[], running: boolean): Exchange {
  const steps = after.filter((message) => message.kind === "assistant");
  const readings = steps
    .filter(({ completed, error }) => completed !== undefined && !error)
    .map(({ parts }) =>
      parts.flatMap((part) => (part.kind === "text" ? [part.text] : [])).join("\n\n"),
    )
    .map((text) => readReply(text, turn.round));
  if (running) return { turn, outcome: "working" };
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
