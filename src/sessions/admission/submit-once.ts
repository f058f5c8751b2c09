import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/problem";
import type { Backend, Input } from "../../platform/opencode/data/backend";
import { ServiceError } from "../../platform/opencode/data/service-error";
import { resultOf, type Result } from "../result";
import type { Store } from "../store/store";
import { onceDelivered } from "./arrival";
import { findRecent, hasKey } from "./find-recent";
import type { Inspection } from "./inspection";
import { readPending } from "./pending-requests";
import { isStrict, requestRefusal } from "./refusals";
import type { Submission } from "./submission";

/** A prompt that is still in flight is in neither the inbox nor the history, for up to 0.7 s. */
const searchPauses = [0, 300, 700, 1500];

/** Sends the input once. If the reply is lost, it looks for the input and does not send it again. */
export async function submitOnce(
  backend: Backend,
  store: Store,
  { session, pending, choice }: Inspection,
  submission: Submission & Pick<Input, "skills" | "agents">,
): Promise<Result> {
  const { sessionId, text, attachments = [], delivery = "steer" } = submission;
  const { origin, agent, command, run, roundTag, follows, skills, agents } = submission;
  // Two windows derive the same key and id, and the service admits that id once.
  const answers = follows ?? submission.retries;
  const sharedKey = answers ? `${origin}:${answers}` : (submission.heldKey ?? submission.sharedKey);
  const key = sharedKey ?? randomUUID();
  await submission.beforeSending?.(key);
  const tag = { version: 1, key, origin, agent, turn: roundTag } as const;
  const input: Input = {
    ...choice,
    text,
    attachments,
    skills,
    agents,
    delivery,
    tag,
    once: sharedKey !== undefined,
  };
  const unconfirmed = (error: unknown, awaited = key): Result => {
    const message = `${messageOf(error)} It may still have arrived, so it was not sent again. Check the transcript before you resend.`;
    return { status: "unconfirmed", sessionId, key: command ? undefined : awaited, message };
  };
  let messageId: string | undefined;
  try {
    if (run === "compact") await backend.submitCompaction(sessionId, input);
    else if (run === "shell") await backend.submitShell(sessionId, input);
    else if (command) await backend.submitCommand(sessionId, command, input);
    else messageId = await backend.submit(sessionId, input);
  } catch (error) {
    if (error instanceof ServiceError && error.reason !== "lost") throw error;
    messageId = command ? undefined : await find(backend, sessionId, key);
    if (!messageId) return unconfirmed(error);
  }

  // The agent can ask a question between our check and our send, and no client can prevent that. So
  // we check again, and take the input back if the model does not have it yet.
  const canTakeBack = !backend.unsupported.queue;
  const needsSecondCheck = isStrict(submission) || pending.running;
  if (messageId && canTakeBack && needsSecondCheck) {
    const now = await readPending(backend, store, session).catch(() => undefined);
    const refusal = now && requestRefusal(submission, now);
    try {
      if (refusal && (await backend.takeBack(sessionId, messageId)))
        return resultOf(refusal, sessionId);
    } catch (error) {
      return unconfirmed(error, onceDelivered(key));
    }
  }
  return { status: "admitted", sessionId, key };
}

/** The id of the message with that key. */
async function find(backend: Backend, sessionId: string, key: string): Promise<string | undefined> {
  for (const pause of searchPauses) {
    await sleep(pause);
    try {
      const found = await findRecent(backend, sessionId, hasKey(key));
      if (found) return found.id;
    } catch {
      // A read that fails counts as not having found the message.
    }
  }
  return undefined;
}
