// What passes between the extension host and a webview's page. Each feature adds its own requests and
// data in its `messages.ts`. The page imports only types from these files, so zod stays out of it.
import * as z from "zod/mini";
import type { Passing } from "../../base/problem";
import { draftSchema, type Draft } from "../../sessions/drafts/draft";
import type { DraftEdit } from "../../sessions/drafts/draft-edit";
import type { Result } from "../../sessions/result";
import type { SessionNote } from "../../sessions/session-note";
import type { SessionSummary } from "../../sessions/session-summary";

// Any page

/** What a panel shows: a session, or new work that has no session yet. The editor stores this. */
export const subjectSchema = z.union([
  z.object({ version: z.literal(1), sessionId: z.string(), via: z.optional(z.string()) }),
  z.object({ version: z.literal(1), directory: z.string(), target: z.optional(z.string()) }),
]);
export type PanelSubject = z.infer<typeof subjectSchema>;

export const fromPageSchema = z.discriminatedUnion("type", [
  /** `blank`: the page has nothing to show, as after the editor has reloaded it. */
  z.object({ type: z.literal("loaded"), blank: z.boolean() }),
  /** The answer to `tellWhenDrawn`. */
  z.object({ type: z.literal("drawn") }),
  z.object({ type: z.literal("keyboard"), hasKeyboard: z.boolean() }),
  /** The first key or click since the page got the keyboard. */
  z.object({ type: z.literal("used") }),
  /** The page has lost the keyboard, or has got a key that is for the editor. */
  z.object({ type: z.literal("left") }),
  z.object({
    type: z.literal("request"),
    id: z.string(),
    name: z.string(),
    params: z.unknown(),
    /** The host may have switched the panel to another subject since the user acted. */
    shown: z.optional(subjectSchema),
  }),
]);
export type FromPage = z.infer<typeof fromPageSchema>;

export type ToPage<Event> =
  | { type: "events"; events: readonly Event[] }
  | { type: "reply"; id: string; value?: unknown; error?: string }
  | { type: "tellWhenDrawn" };

export interface RequestType<Params = unknown, Reply = unknown> {
  readonly kind: "action" | "query";
  readonly params: z.ZodMiniType<Params>;
  /** Never set. It only carries the type. */
  readonly reply?: Reply;
}
export type RequestTypes = Readonly<Record<string, RequestType>>;
export type ParamsOf<Type extends RequestType> = z.infer<Type["params"]>;
export type ReplyOf<Type extends RequestType> = Required<Type>["reply"];

/** Declares something that the user does. Its reply is a `Result`, whose message the panel shows. */
export function action<Shape extends z.core.$ZodShape>(params: Shape) {
  const type = { kind: "action", params: z.object(params) } as const;
  return type as typeof type & { reply?: Result };
}

/** Declares a request for a value: `query({ text: z.string() }).resolvesTo<string[]>()`. */
export function query<Shape extends z.core.$ZodShape>(params: Shape) {
  const type = { kind: "query", params: z.object(params) } as const;
  return { resolvesTo: <Reply>() => type as typeof type & { reply?: Reply } };
}

// The session panel

/** What one feature adds to the panel's messages. */
export interface FeatureMessages {
  readonly requests: RequestTypes;
  /** Added to `SessionData`, under the feature's name. */
  readonly data: object;
  /** What the user has entered in the feature's forms and not sent yet. */
  readonly unsent?: object;
  /** For what is too large to be sent again with every change of `data`. */
  readonly event?: { readonly type: string };
}

/** Each names its subject, because the panel may have switched to another by the time it arrives. */
export const draftRequests = {
  "draft.change": query({
    subject: subjectSchema,
    change: z.partial(draftSchema),
    /** The text and attachments that the change replaces. */
    before: z.optional(z.partial(draftSchema)),
    /** Goes up with each change. */
    stamp: z.optional(z.number()),
  }).resolvesTo<void>(),
  "draft.replace": query({ subject: subjectSchema, draft: draftSchema }).resolvesTo<void>(),
};

export const noticeRequests = { "notice.press": query({ title: z.string() }).resolvesTo<void>() };

export const sessionRequests = {
  "session.connect": action({}),
  "session.newWork": action({}),
  "session.open": action({ sessionId: z.string() }),
  "session.stop": action({ sessionId: z.string() }),
  "session.cancelDeferredSend": action({}),
  "clipboard.copy": action({ text: z.string() }),
};

export const noteRequests = { "note.act": action({ command: z.string() }) };

export interface NoteMessages {
  requests: typeof noteRequests;
  data: { notes: readonly SessionNote[] };
}

/** Any Markdown can link to a file. The chat feature handles this, as it knows where to look. */
export const fileRequests = {
  "file.open": action({ path: z.string(), line: z.optional(z.number()) }),
};

export const fileQueries = {
  /** Resolves to those of the paths that `file.open` can open. */
  "file.findExisting": query({ paths: z.array(z.string()) }).resolvesTo<string[]>(),
};

/** The requests that every feature's components may make. */
export type SharedRequests = typeof draftRequests &
  typeof noticeRequests &
  typeof sessionRequests &
  typeof fileRequests &
  typeof fileQueries;

/** What every feature's components know about the panel's subject. */
export interface SessionData {
  readonly title: string;
  /** `missing`: the server has no such session, and this window has not seen it deleted. */
  readonly phase: "new" | "loading" | "ready" | "deleted" | "missing";
  /** Absent for new work, and until the session has been read. */
  readonly summary?: SessionSummary;
  /** From the root down. Empty for a root. */
  readonly ancestors: readonly { readonly id: string; readonly title: string }[];
  /** Why OpenCode is not connected, if it is not. */
  readonly offline?: string;
  /** Why the session could not be read. */
  readonly failure?: string;
  /** The session itself is in a turn. A sub-agent in the background does not count. */
  readonly running: boolean;
  readonly sending: boolean;
  /** The user has asked to send something as soon as the session is free. */
  readonly deferred: boolean;
}

/** The message of the user's latest action, shown in a banner. */
export interface Notice {
  readonly failed: boolean;
  readonly message: string;
  /** The banner goes when this has passed. */
  readonly passing?: Passing | "offline";
  /** The titles of its buttons. */
  readonly buttons?: readonly string[];
}

export interface ShowEvent {
  readonly type: "show";
  readonly subject: PanelSubject;
  readonly draft: Draft;
  readonly history: string[];
  /** After a launch: the part of `draft` that came from this page's composer. */
  readonly moved?: Draft;
}

/** The draft as the host has it, after it was typed in elsewhere in this window. */
export interface SharedDraftEvent {
  readonly type: "sharedDraft";
  /** Without attachments if they are those of the last such event. */
  readonly draft: Omit<Draft, "attachments"> & Partial<Draft>;
  /** The stamp of the page's latest change that is in `draft`. */
  readonly heard: number;
}

/** `next` is the first pending request, or else the composer. `find` opens the find box. */
export type FocusTarget = "next" | "composer" | "find";

export type PanelEvent<Messages extends FeatureMessages = FeatureMessages> =
  | ShowEvent
  | SharedDraftEvent
  | { type: "data"; data: SessionData & Messages["data"]; unsent: Messages["unsent"] }
  /** These were changed outside the page, and replace the page's copies. */
  | { type: "unsent"; unsent: Messages["unsent"]; history: string[] }
  | { type: "draft"; edit: DraftEdit }
  | { type: "notice"; notice?: Notice }
  | { type: "focus"; target: FocusTarget }
  | { type: "feature"; event: NonNullable<Messages["event"]> };
