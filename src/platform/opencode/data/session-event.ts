import type { ListChange } from "./list-change";
import type { AssistantMessage, Delivery, Message, Queued, TextPart, ToolPart } from "./message";
import type { Question, Request } from "./request";
import type { Session } from "./session";
import type { RunningShell } from "./shell";

/** An OpenCode event, translated so that V1 and V2 look the same. */
export type SessionEvent = {
  readonly sessionId: string;
  /** The position in the session's stored log, for the events that have one. */
  readonly seq?: number;
} & (
  | { readonly type: "created"; readonly session: Session }
  | { readonly type: "removed" }
  | {
      readonly type: "facts";
      readonly facts: Partial<Session>;
      readonly running?: boolean;
      readonly message?: Message;
    }
  | { readonly type: "message"; readonly message: Message; readonly end?: Message }
  | {
      readonly type: "step";
      readonly messageId: string;
      readonly step: Partial<AssistantMessage>;
    }
  | { readonly type: "part"; readonly messageId: string; readonly part: TextPart | ToolPart }
  | {
      readonly type: "tool";
      readonly messageId: string;
      readonly callId: string;
      readonly tool: Partial<ToolPart>;
    }
  | { readonly type: "delta"; readonly messageId: string; readonly part: TextPart }
  /** The model is streaming something that we show only once it is whole, such as a tool's input. */
  | { readonly type: "streaming" }
  | { readonly type: "queued"; readonly item: Queued }
  | { readonly type: "requeued"; readonly id: string; readonly delivery: Delivery }
  | { readonly type: "dequeued"; readonly id: string; readonly deliveredAt?: number }
  | { readonly type: "asked"; readonly request: Request }
  | {
      readonly type: "settled";
      readonly requestId: string;
      readonly answered: boolean;
      /** When a permission was answered, or a little before. */
      readonly at?: number;
    }
  /** An MCP server has a question, which has to be read. Its directory is not always known. */
  | { readonly type: "serverAsked"; readonly directory?: string }
  /** The service has got sessions that no event told of. The event's `sessionId` is `noSession`. */
  | { readonly type: "sessionsAdded" }
  | { readonly type: "shellStarted"; readonly shell: RunningShell }
  /** The event's `sessionId` is `noSession`. */
  | { readonly type: "shellEnded"; readonly shellId: string }
  /** The event's `sessionId` is `noSession`. */
  | ({ readonly type: "listsChanged" } & ListChange)
  /** The event lacks details, so the session must be read again. `rewritten`: messages were removed. */
  | { readonly type: "stale"; readonly rewritten?: boolean }
);

/** The results of a batch of reads from the service. */
export interface ReadResults {
  /** The store's `now()` before the first of those reads was sent. */
  readonly asOf: number;
  readonly sessions?: readonly Session[];
  readonly missing?: readonly string[];
  /** Every running session of the service. */
  readonly running?: ReadonlySet<string>;
  /** Every pending request of each session. */
  readonly requests?: ReadonlyMap<string, readonly Request[]>;
  /** By directory, every pending question of its MCP servers. */
  readonly serverQuestions?: ReadonlyMap<string, readonly Question[]>;
  /** Every running command of each session. */
  readonly shells?: ReadonlyMap<string, readonly RunningShell[]>;
  /** The last few messages of sessions whose history is not read. */
  readonly tails?: ReadonlyMap<string, readonly Message[]>;
  readonly inboxes?: ReadonlyMap<string, readonly Queued[]>;
  /** Each session's newest messages, going back far enough to include all that could have changed. */
  readonly histories?: ReadonlyMap<string, readonly Message[]>;
}
