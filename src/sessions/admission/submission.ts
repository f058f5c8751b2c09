import type { Attachment } from "../../platform/opencode/data/backend";
import type { Delivery } from "../../platform/opencode/data/message";
import type { RoundTag } from "../../platform/opencode/data/round-tag";
import type { Session, SessionMetadata } from "../../platform/opencode/data/session";

/** The agent that a session is to run as. `model` and `variant` are picks: see `recipientOf`. */
export interface Assignment {
  readonly sessionId: string;
  readonly agent: string;
  readonly model?: string;
  readonly variant?: string;
  /**
   * Makes the session ours. `identity` is the stored name for the session's `AGENCY_*` environment
   * variables. If it is absent, the session keeps the variables that it has.
   */
  readonly makeOurs?: { readonly identity?: SessionMetadata["identity"] };
  /**
   * The session, if it has just been created for this assignment, with an agent and a model that
   * were already checked.
   */
  readonly fresh?: Session;
  /** Selects the agent even if the session names it already, for when a step ran as a different agent. */
  readonly reselect?: boolean;
}

type PromptOrigin = "composer" | "command" | "review" | "retry" | "check" | "conflict" | "limit";

export type Submission = Assignment & {
  readonly text: string;
  readonly attachments?: readonly Attachment[];
  readonly delivery?: Delivery;
  /** A slash command's name. `text` is then its arguments. */
  readonly command?: string;
  /** In place of a prompt: a compaction, or `text` as a command for the session's shell. */
  readonly run?: "compact" | "shell";
  /**
   * The part of `text` that the user typed. Only that can name a skill or a sub-agent. For the origin
   * `composer` it is all of the text.
   */
  readonly typed?: string;
  readonly roundTag?: RoundTag;
  /** Set for a held message: the first when it is its turn, or any that is to steer. */
  readonly heldKey?: string;
  /** For a Retry or a hand-over: the last prompt or step of the turn. The input is sent once, and only while that is last. */
  readonly retries?: string;
  /** The same in every window that may send this input, so that it is admitted once. */
  readonly sharedKey?: string;
  /** For a Retry: the names of the turn's attachments, which the model gets from the history. */
  readonly earlierAttachments?: readonly string[];
  /** Aborting has an effect only until the input is sent. */
  readonly signal?: AbortSignal;
  /** Called with the input's key after all checks have passed. If it throws, nothing is sent. */
  readonly beforeSending?: (key: string) => Promise<void> | void;
} & (
    | {
        readonly origin: "launch" | "interview" | "plan" | PromptOrigin;
        readonly follows?: undefined;
      }
    /** Automatic input. It is sent only while the step that it `follows` is the session's last message. */
    | { readonly origin: "repair" | "continuation" | "automatic check"; readonly follows: string }
  );

/** What the user types to an existing session. If it names no agent, it goes to the session's own agent. */
export type Prompt = Omit<Submission, "agent" | "origin" | "follows" | "heldKey"> & {
  readonly agent?: string;
  readonly origin: PromptOrigin;
};
