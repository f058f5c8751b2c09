import * as z from "zod/mini";
import { longestSearch } from "../../base/search-pattern";
import type { Span } from "../../base/terminal-text";
import { action, query } from "../../shell/webview/protocol";
import type { ChosenHit, FindResult } from "./find/match";
import type { Row, RowUpdate } from "./rows/row";

/** The row at the top of the screen, and how many of its pixels are above that. */
const placeSchema = z.object({ rowId: z.string(), offset: z.number() });
export type ReadingPlace = z.infer<typeof placeSchema>;

export const chatRequests = {
  "chat.notePlace": query({ place: z.optional(placeSchema) }).resolvesTo<null>(),
  "chat.loadOlder": action({}),
  /** Resolves to that row and its neighbours. Of a long history, the page is sent only the order. */
  "chat.readRows": query({ rowId: z.string() }).resolvesTo<Row[]>(),
  "chat.showWhole": action({ rowId: z.string(), field: z.string() }),
  "chat.copyReply": action({ rowId: z.string() }),
  "chat.find": query({
    text: z.string().check(z.minLength(1), z.maxLength(longestSearch)),
    from: z.optional(
      z.object({
        rowId: z.string(),
        field: z.optional(z.string()),
        nth: z.optional(z.int().check(z.gte(0))),
      }),
    ),
    step: z.int(),
  }).resolvesTo<FindResult | { failure: string }>(),
  "chat.takeChosenHit": query({}).resolvesTo<ChosenHit | null>(),
  /** Resolves to a `data:` URI. */
  "chat.readImage": query({ rowId: z.string(), index: z.number() }).resolvesTo<string | null>(),
  "chat.stopShell": action({ shellId: z.string() }),
  "chat.retry": action({ promptId: z.string() }),
  "chat.connectModel": action({}),
  "chat.showHealth": action({}),
};

interface ChatData {
  /** The transcript has been read far enough to show it. */
  readonly loaded: boolean;
  readonly hasOlder: boolean;
  /** The first hidden message. When it changes, the transcript has a new end. */
  readonly hiddenFrom?: string;
  /** Why older messages could not be read. */
  readonly failure?: string;
  /** The step that the model is writing. */
  readonly liveStep?: string;
}

type ChatEvent =
  | ({ type: "chat.rows" } & RowUpdate)
  | { type: "chat.place"; place: ReadingPlace }
  | { type: "chat.sent" }
  /** `id` is that of a tool call's row, or of a background command. */
  | { type: "chat.shellOutput"; id: string; output: readonly Span[] };

export interface ChatMessages {
  requests: typeof chatRequests;
  data: { chat: ChatData };
  event: ChatEvent;
}
