import type { RecordedChange } from "./file-change";
import type { McpCalls } from "./mcp";
import type { Delivery, Message, Queued, Tag } from "./message";
import type { PluginCalls } from "./plugin";
import type { Price } from "./price";
import type { ProviderCalls } from "./provider";
import type { RequestCalls } from "./request";
import type { SentPromptCalls } from "./sent-prompt";
import type { Session, SessionMetadata } from "./session";
import type { SessionEvent } from "./session-event";
import type { ShellCalls } from "./shell";

export interface Agent {
  readonly id: string;
  readonly description?: string;
  readonly primary: boolean;
  /** Other agents can delegate to it. It may be primary as well. */
  readonly subAgent: boolean;
  readonly hidden: boolean;
  readonly model?: string;
  readonly variant?: string;
}

/** A model with its effort, which OpenCode calls a variant. */
export interface ModelChoice {
  /** `provider/model`. */
  readonly model?: string;
  /** Absent for the model's default. */
  readonly variant?: string;
}

/** For example "openai/gpt-5 (high)". */
export function describeModel({ model = "the default model", variant }: ModelChoice): string {
  return variant ? `${model} (${variant})` : model;
}

export interface Model {
  /** `provider/model`. */
  readonly id: string;
  readonly name: string;
  /** The size of its context window, in tokens. */
  readonly context: number;
  /** Absent if it is not known. */
  readonly price?: Price;
  readonly variants: readonly string[];
  /** What it can be given, such as `text`, `image` and `pdf`. */
  readonly inputs: readonly string[];
}

export interface SlashCommand {
  readonly name: string;
  readonly description?: string;
}

export interface Attachment {
  readonly name: string;
  /** A `file:` or `data:` URI. */
  readonly uri: string;
}

/** The model is the one that has been selected for the session. V1 needs it with every input. */
export interface Input extends ModelChoice {
  readonly text: string;
  readonly attachments: readonly Attachment[];
  /** The names of the skills to load with it, and of the sub-agents that it mentions. */
  readonly skills?: readonly string[];
  readonly agents?: readonly string[];
  readonly delivery: Delivery;
  readonly tag: Tag;
  /** If true, input with this tag's key is accepted only once, however many windows submit it. */
  readonly once: boolean;
}

export interface Page<T> {
  readonly items: readonly T[];
  /** The cursor for older items. Absent on the last page. */
  readonly next?: string;
}

export interface RootQuery {
  readonly limit: number;
  readonly cursor?: string;
  readonly directory?: string;
  readonly archived?: boolean;
}

/** The features that a back end lacks. Each value is the explanation to show the user. */
export interface Unsupported {
  /** Input cannot wait for a turn's end, or be taken back. */
  readonly queue?: string;
  /** A session cannot be given an environment. */
  readonly environment?: string;
  /** There is no record of what a turn changed. */
  readonly snapshots?: string;
  /** The server's files are not on this machine. */
  readonly files?: string;
  /** The rules that "always" has saved cannot be listed or removed. */
  readonly savedRules?: string;
  /** A change of a key or of the configuration counts only after `reloadSettings`. */
  readonly liveSettings?: string;
  /** Work does not outlive the window. */
  readonly lifetime?: string;
  /** The work of other windows runs on other servers. */
  readonly otherProjects?: string;
}

export function whyUnsupported(health: Health, feature: keyof Unsupported): string | undefined {
  return health.state === "connected" ? health.unsupported[feature] : undefined;
}

/** One OpenCode service. Calls have a deadline, and fail with a `ServiceError`. */
export interface Backend
  extends RequestCalls, SentPromptCalls, ShellCalls, McpCalls, PluginCalls, ProviderCalls {
  readonly url: string;
  readonly version: string;
  readonly unsupported: Unsupported;

  /**
   * The arguments that open a session in OpenCode's terminal UI, and the environment variables that
   * let it log in.
   */
  terminal(session: Session): { args: string[]; env: Record<string, string | undefined> };

  /** Ends or throws when the stream is cut. After `onOpen` is called, no event is missed. */
  listen(
    signal: AbortSignal,
    onOpen: () => void,
    onEvent: (event: SessionEvent) => void,
  ): Promise<void>;

  /** The default agent comes first. */
  agents(directory: string): Promise<Agent[]>;
  models(directory: string): Promise<Model[]>;
  defaultModel(directory: string): Promise<Model | undefined>;
  commands(directory: string): Promise<SlashCommand[]>;
  skills(directory: string): Promise<SlashCommand[]>;

  /** The sessions that have no parent, most recently updated first. Archived sessions only if asked for. */
  roots(query: RootQuery): Promise<Page<Session>>;
  children(sessionId: string): Promise<Session[]>;
  session(sessionId: string): Promise<Session>;
  /** The ids of the running sessions: those in `directory`, and any others that the back end knows of. */
  running(directory?: string): Promise<Set<string>>;
  /** The newest page, or the page at `cursor`. Within a page, the oldest message comes first. */
  messages(sessionId: string, limit: number, cursor?: string): Promise<Page<Message>>;
  inbox(sessionId: string): Promise<Queued[]>;
  /** The directories that the service has loaded. Only these can have pending requests. */
  loadedDirectories(): Promise<string[]>;
  /** Makes the service load the directory anew at its next use. Whatever runs there is ended. */
  unloadDirectory(directory: string): Promise<void>;
  /** What changed in the turns that these consecutive prompts make up, and the project's root. */
  changes(
    session: Session,
    prompts: readonly string[],
  ): Promise<{ root: string; changes: RecordedChange[] }>;

  create(options: {
    directory: string;
    title?: string;
    model?: string;
    variant?: string;
    ourMetadata: SessionMetadata;
  }): Promise<Session>;
  /** Copies the history, or only the part before the message `before`. */
  fork(sessionId: string, before?: string): Promise<Session>;
  update(sessionId: string, facts: { title?: string; archived?: boolean }): Promise<void>;
  /** Keeps the rest of the session's metadata. */
  setMetadata(sessionId: string, ourMetadata: SessionMetadata): Promise<void>;
  markViewed(sessionId: string, idleAt: number): Promise<void>;
  remove(sessionId: string): Promise<void>;

  setEnvironment(sessionId: string, variables: Record<string, string>): Promise<void>;
  selectAgent(sessionId: string, agent: string): Promise<void>;
  selectModel(sessionId: string, model: string, variant?: string): Promise<void>;
  /** Only `Admission` may call this. Resolves to the message's id. */
  submit(sessionId: string, input: Input): Promise<string>;
  /** Only `Admission` may call this. The service cannot store a tag with a command. */
  submitCommand(sessionId: string, name: string, input: Input): Promise<void>;
  /** Only `Admission` may call this. Resolves once the compaction has been accepted. */
  submitCompaction(sessionId: string, input: Input): Promise<void>;
  /** Only `Admission` may call this. Runs the input's text in the session's shell, and resolves once that has started. */
  submitShell(sessionId: string, input: Input): Promise<void>;
  /** Only `Admission` may call this. Starts on the inbox, which a stop leaves as it is. */
  resumeInbox(sessionId: string): Promise<void>;
  /** Resolves to the queued message, or to `undefined` if the model already has it. */
  takeBack(
    sessionId: string,
    messageId: string,
  ): Promise<{ text: string; attachments: Attachment[] } | undefined>;
  interrupt(sessionId: string): Promise<void>;
  /**
   * Hides the history from the message `from` on, or shows all of it if `from` is undefined.
   *
   * Warning: this can overwrite the user's files. If `revertedFiles` resolves to a snapshot, OpenCode
   * also puts files back from it, and later edits to them are lost. Otherwise no file is touched.
   */
  setUndone(sessionId: string, from: string | undefined): Promise<void>;
  /**
   * The snapshot from which the next `setUndone` would overwrite files: those in `names`, or every
   * file if `names` is absent. There is one only if OpenCode itself has undone the session's files,
   * as its TUI asks it to.
   */
  revertedFiles(sessionId: string): Promise<{ tree: string; names?: string[] } | undefined>;
}

export type Health =
  | { readonly state: "connecting" }
  | { readonly state: "connected"; readonly version: string; readonly unsupported: Unsupported }
  /** OpenCode is installed, and its service is not running. `runsElsewhere`: another window has an OpenCode 1 server. */
  | { readonly state: "stopped"; readonly runsElsewhere?: boolean }
  | { readonly state: "missing"; readonly reason: string }
  | { readonly state: "unsupported"; readonly reason: string }
  /** A server attached by URL wants a password. */
  | { readonly state: "locked"; readonly reason: string }
  | { readonly state: "disconnected"; readonly reason: string };

/** Access to OpenCode, for code that acts on the user's behalf. */
export interface OpenCodeConnection {
  /** The connected back end. Throws a `Problem` if there is none. */
  requireBackend(): Backend;
  /**
   * Attaches to a running service, and never starts it: a start resumes all the work that the stop
   * interrupted.
   */
  connectIfRunning(): Promise<Backend>;
  /** For when the user asks for work: attaches, or starts the service if none runs. */
  connectOrStart(): Promise<Backend>;
  /** Loads the session's whole family (its root and all sub-agents) into the store, and keeps it there. */
  track(sessionId: string): Promise<void>;
  /** Like `track`, for a session that was just created and so has nothing to load. */
  addCreated(session: Session): void;
}
