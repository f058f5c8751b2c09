import type { UserMessage } from "./message";
import { ServiceError } from "./service-error";

/** An attachment of a prompt that OpenCode has, in a form that can be sent again. */
export interface SentAttachment {
  readonly name: string;
  readonly uri: string;
  /** If `uri` names a file: a `data:` URI of what the model got, where OpenCode keeps that. */
  readonly copy?: string;
}

/** A prompt in the inbox, with all that is needed to send it again. */
export interface QueuedPrompt {
  readonly message: UserMessage;
  readonly attachments: readonly SentAttachment[];
}

/** A call to take that message out of the inbox got no reply. The message is still there, but may yet leave. */
export class CancelInDoubt extends ServiceError {
  constructor(
    message: string,
    readonly messageId: string,
  ) {
    super(message, "lost");
  }
}

/** Calls about prompts that OpenCode has already received. */
export interface SentPromptCalls {
  sentAttachments(sessionId: string, messageId: string): Promise<SentAttachment[]>;
  queuedPrompts(sessionId: string): Promise<QueuedPrompt[]>;
  /** Whether a prompt that was queued is still queued, even if it was rewritten, or was delivered. */
  hasPrompt(sessionId: string, messageId: string): Promise<boolean>;
  /** Puts back in the inbox what `Session.hasReportsAside` tells of. It starts no run. */
  restoreReports(sessionId: string): Promise<void>;
  /** Deletes the turns that are undone, as the next prompt would. */
  deleteUndone(sessionId: string): Promise<void>;
  /** Only `Admission` may call this. Resolves to false if the message is not queued any more. */
  steerQueued(sessionId: string, messageId: string): Promise<boolean>;
  /**
   * Only `Admission` may call this. Gives a queued message another text, and keeps its place and its
   * attachments. `isRunning`: the queue must go on even if the turn ends meanwhile. Resolves to false if the
   * message had left the queue. After a failure, prompts can be missing from the queue.
   */
  rewriteQueued(
    sessionId: string,
    messageId: string,
    change: {
      text: string;
      skills?: readonly string[];
      agents?: readonly string[];
      isRunning: boolean;
    },
  ): Promise<boolean>;
}
