// The steps that every launch ends with: it finds or makes its session, and sends or queues its prompt.
import { randomUUID } from "node:crypto";
import { joinPresent, oneLine } from "../../base/format";
import type { OpenCodeConnection } from "../../platform/opencode/data/backend";
import type { Session } from "../../platform/opencode/data/session";
import type { Admission } from "../../sessions/admission/admission";
import { picksFor, type Recipient } from "../../sessions/admission/recipient";
import { resultOf, succeeded, type Result } from "../../sessions/result";
import type { PreparedItem } from "./item-preparation";
import type { Launch } from "./launch";
import type { Run } from "./launch-mode";
import type { LaunchRecipients } from "./launch-recipients";
import { draftOf } from "./launch-recovery";
import type { LaunchQueue } from "./queue/launch-queue";
import { untilAborted } from "./until-aborted";

export interface StartOptions {
  readonly connection: OpenCodeConnection;
  readonly admission: Admission;
  readonly launchQueue: LaunchQueue;
  readonly recipients: LaunchRecipients;
}

interface Opened {
  readonly session: Session;
  readonly isContinued: boolean;
  readonly recipient: Recipient & { agent: string };
  /** The stored name for the `AGENCY_*` environment variables that the session gets. */
  readonly identity?: Record<string, string>;
}

export async function startSession(
  options: StartOptions,
  directory: string,
  launch: Launch,
  run: Run,
  item?: PreparedItem,
): Promise<Result> {
  const { admission, launchQueue, recipients } = options;
  const { backend, signal, mode } = run;
  const { promptless, candidate } = launch;
  run.report("Creating the session…");
  const earlier = await mode.earlier(backend, directory, item?.plan.underWay ?? false);
  if (earlier === "started") return { status: "done" };
  mode.abortIfRevoked();
  const name = recipients.agentName(launch.agent, earlier);
  const continued = earlier && (await recipients.choiceToContinue(backend, earlier));
  const recipient = await untilAborted(
    recipients.check(backend, directory, name, launch, continued),
    signal,
  );
  const identity = item && { ...item.plan.identity, ...(promptless && { AGENCY_PROMPT: "" }) };
  const mayWait = promptless || (launchQueue.isCapped && !item);
  const topic = mayWait ? oneLine(launch.prompt ?? "", 60) || launch.branch : undefined;
  const ourMetadata = { version: 1, agent: recipient.agent, identity, candidate, topic } as const;
  const session =
    earlier ??
    (await admission.create(backend, { ...recipient, directory, title: item?.key, ourMetadata }));
  const opened = { session, isContinued: earlier !== undefined, recipient, identity };
  return deliver(options, opened, launch, run, item);
}

async function deliver(
  { connection, admission, launchQueue }: StartOptions,
  { session, isContinued, recipient, identity }: Opened,
  launch: Launch,
  run: Run,
  item?: PreparedItem,
): Promise<Result> {
  const { backend, signal, mode, note, order } = run;
  const { promptless, attachments, command, typed, directory, target, permit, tips } = launch;
  const sessionId = session.id;
  // Agency takes a second to set the unit's status, and another client can use the session meanwhile.
  const fresh = isContinued || item ? undefined : session;
  const { model, variant } = fresh ? picksFor(recipient) : launch;
  const { agent } = recipient;
  const assignment = { sessionId, agent, model, variant, fresh, makeOurs: { identity } };
  const text = joinPresent([!promptless && item?.plan.prompt, launch.prompt], "\n\n");
  const unsent = command ? `/${command} ${text}` : text;
  const heldKey = mode.fixedKey(sessionId);

  async function send(): Promise<Result> {
    signal.throwIfAborted();
    mode.abortIfRevoked();
    await Promise.all([isContinued && connection.track(sessionId), item?.markWorking()]);
    if (promptless) return admission.assign(assignment);
    run.report("Sending the prompt…");
    const beforeSending = (key: string) => note({ sending: { key, text: unsent } });
    const input = { text, attachments, command, signal, beforeSending, heldKey };
    const own = typed ? launch.prompt : undefined;
    return admission.admit({ ...assignment, ...input, typed: own, origin: "launch" });
  }

  async function sendOrQueue(): Promise<Result> {
    const key = heldKey ?? randomUUID();
    await note({ sessionId, continued: isContinued, queueKey: key });
    if (promptless) return send();
    const draft = { ...draftOf(launch), ...picksFor(recipient), text: unsent };
    const queuedItem =
      item && target !== undefined
        ? { directory, target, since: Date.now(), prompt: item.plan.prompt, permit, tips }
        : undefined;
    const ready = { sessionId, order, key, draft, command, typed, item: queuedItem, signal };
    return launchQueue.sendOrQueue(ready, send);
  }

  const sent = await sendOrQueue().catch((error: unknown) => resultOf(error, sessionId));
  if (item && succeeded(sent)) launchQueue.unstarted.forgetIn(session.directory);
  if (sent.status === "queued") return sent;
  const limitation =
    item &&
    succeeded(sent) &&
    joinPresent([backend.unsupported.environment, await item.warning], " ");
  const result = limitation
    ? { ...sent, message: joinPresent([sent.message, limitation], " ") }
    : sent;
  return result.status === "admitted" ? result : { ...result, unsent };
}
