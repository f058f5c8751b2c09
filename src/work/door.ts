import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Attachment, Backend, Input, Service } from "../model/backend";
import { oneLine } from "../model/format";
import type { Delivery, Message } from "../model/message";
import { messageOf, Problem, ServiceError } from "../model/problem";
import { summaryOf } from "../model/request";
import { ownMark, type Mark, type Session } from "../model/session";
import type { Store } from "../model/store";
import { chooseAgent, listAgents, serviceDefault } from "./agents";
import type { Environments } from "./environments";
import { askPending, type Pending } from "./gate";
import { Lanes } from "./lanes";
import { attempt, resultOf, type Result } from "./result";

/** Who a session is to work as. */
export interface Assignment {
  readonly sessionId: string;
  readonly agent: string;
  readonly model?: string;
  /** Makes the session ours. Without an identity it keeps the one it has. */
  readonly claim?: { readonly identity?: Mark["identity"] };
  /** Selects the agent even if the session names it already, for when a step ran as another. */
  readonly reselect?: boolean;
}

interface Situation {
  readonly session: Session;
  readonly pending: Pending;
  /** The agent that the session's next step would run as. */
  readonly current: string | undefined;
}

export interface Submission extends Assignment {
  readonly text: string;
  readonly origin: "launch" | "composer" | "command";
  readonly attachments?: readonly Attachment[];
  readonly delivery?: Delivery;
  /** A slash command's name. `text` is then its arguments. */
  readonly command?: string;
  /** Honoured until the input is on its way. */
  readonly signal?: AbortSignal;
}

/** A request that is still in flight is in neither the inbox nor the history, for up to 0.7 s. */
const searchPauses = [0, 300, 700, 1500];

export function hasKey(key: string): (message: Message) => boolean {
  return (message) => message.kind === "user" && message.tag?.key === key;
}

/** The one way in for everything that starts or steers a turn. */
export class Door {
  private readonly lanes = new Lanes();

  constructor(
    private readonly store: Store,
    private readonly service: Service,
    private readonly environments: Environments,
  ) {}

  admit(submission: Submission): Promise<Result> {
    const { sessionId, text, attachments = [], command } = submission;
    return this.lanes.run(sessionId, async () => {
      try {
        if (!text.trim() && attachments.length === 0 && !command) {
          throw new Problem("The prompt is empty. Say what the agent should do.");
        }
        const backend = await this.service.ensure();
        const situation = await this.inspect(backend, submission);
        const { pending } = situation;
        refuseIfBlocked(submission, pending);
        submission.signal?.throwIfAborted();
        await this.prepare(backend, situation, submission);
        submission.signal?.throwIfAborted();
        const result = await this.submit(backend, submission);
        const [waiting] = pending.below;
        if (!waiting || result.status !== "admitted") return result;
        return {
          ...result,
          message: `A sub-agent still waits for you: ${oneLine(summaryOf(waiting))}`,
        };
      } catch (error) {
        return resultOf(error, sessionId);
      }
    });
  }

  /** Everything that admission does, short of sending anything. */
  assign(assignment: Assignment): Promise<Result> {
    return this.lanes.run(assignment.sessionId, () =>
      attempt(assignment.sessionId, async () => {
        const backend = await this.service.ensure();
        await this.prepare(backend, await this.inspect(backend, assignment), assignment);
      }),
    );
  }

  /** Steps 1 and 2: the agent exists, and the service says what is pending. */
  private async inspect(backend: Backend, { sessionId, agent }: Assignment): Promise<Situation> {
    const session = await backend.session(sessionId);
    if (session.parentId) {
      throw new Problem("This session belongs to a sub-agent. Send your message to its parent.");
    }
    const agents = await listAgents(backend, session.directory);
    chooseAgent(agents, agent);
    const pending = await askPending(backend, this.store, session).catch((error: unknown) => {
      throw blocked(`${messageOf(error)} Nothing is sent while that is unknown. Try again.`);
    });
    return { session, pending, current: session.agent ?? serviceDefault(agents) };
  }

  /** Steps 3 and 4: the environment, then the agent. */
  private async prepare(
    backend: Backend,
    { session, pending, current }: Situation,
    { agent, model, claim, reselect }: Assignment,
  ): Promise<void> {
    if (current !== agent) await refuseUnsafeSwitch(backend, session.id, pending, current, agent);
    const held = ownMark(session);
    if (held || claim) {
      const identity = claim?.identity ?? held?.identity;
      const mark: Mark = { ...held, version: 1, agent, identity, forkOf: session.forkOf };
      if (JSON.stringify(mark) !== JSON.stringify(held)) await backend.setMark(session.id, mark);
      await this.environments.set(session.id, mark);
    }
    const select = !pending.running && (reselect || session.agent !== agent);
    if (select) await backend.selectAgent(session.id, agent);
    if (model && model !== session.model) await backend.selectModel(session.id, model);
  }

  /** Step 5: once, whatever happens to the reply. */
  private async submit(backend: Backend, submission: Submission): Promise<Result> {
    const {
      sessionId,
      text,
      attachments = [],
      delivery = "steer",
      origin,
      agent,
      command,
    } = submission;
    const key = randomUUID();
    const input: Input = { text, attachments, delivery, tag: { version: 1, key, origin, agent } };
    try {
      await (command
        ? backend.submitCommand(sessionId, command, input)
        : backend.submit(sessionId, input));
    } catch (error) {
      if (error instanceof ServiceError && error.reason !== "lost") throw error;
      if (command || !(await this.turnsUp(backend, sessionId, key))) {
        const message = `${messageOf(error)} It may still have arrived, so it was not sent again. Check the transcript before you resend.`;
        return { status: "unconfirmed", sessionId, key: command ? undefined : key, message };
      }
    }
    return { status: "admitted", sessionId, key };
  }

  private async turnsUp(backend: Backend, sessionId: string, key: string): Promise<boolean> {
    for (const pause of searchPauses) {
      await sleep(pause);
      try {
        // The inbox first: read the other way round, an item delivered in between is in neither.
        const queued = await backend.inbox(sessionId);
        if (queued.map(({ message }) => message).some(hasKey(key))) return true;
        if ((await backend.messages(sessionId, 50)).items.some(hasKey(key))) return true;
      } catch {
        // Not knowing is the same as not having found it.
      }
    }
    return false;
  }
}

function blocked(message: string): Problem {
  return new Problem(message, { blocked: true });
}

function refuseIfBlocked({ command }: Submission, { own: [request], running }: Pending): void {
  if (request) {
    throw blocked(
      `The agent is waiting for you: ${oneLine(summaryOf(request))} — answer or dismiss that first.`,
    );
  }
  // A command can switch the agent at once, even when it is queued.
  if (command && running) throw blocked(`/${command} can run once this turn has ended.`);
}

/** A switch takes over a running turn at its next step, and input that is still queued. */
async function refuseUnsafeSwitch(
  backend: Backend,
  sessionId: string,
  { running }: Pending,
  from: string | undefined,
  to: string,
): Promise<void> {
  if (running)
    throw blocked(`A turn is running as ${from}. Wait for it or stop it, then change to ${to}.`);
  for (const { message } of await backend.inbox(sessionId)) {
    const meantFor = message.kind === "user" ? message.tag?.agent : undefined;
    if (meantFor && meantFor !== to) {
      throw blocked(
        `A message for ${meantFor} is still queued. Take it back, then change to ${to}.`,
      );
    }
  }
}
