import { oneLine } from "../../../base/format";
import { distinctTitle } from "../../../sessions/candidates";
import { asText } from "../../../sessions/prompt-syntax";
import { cancelled, succeeded, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { askAboutCommand } from "../../../shell/dialogs/command-question";
import { askText } from "../../../shell/dialogs/text-box";
import type { Outbox } from "../outbox";

type Services = Pick<SessionServices, "store" | "summaries" | "drafts"> & {
  readonly outbox: Outbox;
};

/** Send Prompt without an argument: asks for the text, and reads it as the composer would. */
export async function askAndSend(
  { store, summaries, drafts, outbox }: Services,
  sessionId: string,
): Promise<Result> {
  const summary = summaries.get(sessionId);
  const draftKey = `prompt:${sessionId}`;
  const trimmed = await askText(drafts, {
    draftKey,
    title: summary ? `Send Prompt to “${oneLine(distinctTitle(summary), 40)}”` : "Send Prompt",
    multiline: true,
    prompt: `Sent as ${summary?.pinned ?? summary?.agent ?? "the default agent"}.`,
  });
  if (trimmed === undefined) return cancelled;
  const draft = drafts.get(draftKey);
  const send = async (text: string | undefined): Promise<Result> => {
    if (text === undefined) return cancelled;
    const result = await outbox.sendText({ sessionId, text }, { typed: true });
    if (result.question) return send(await askAboutCommand(result.question, text));
    // A prompt that was not admitted has moved to the composer, if the session still has one.
    const hasMoved = drafts.get(sessionId).text.includes(text) && store.get(sessionId);
    if (succeeded(result) || hasMoved) drafts.removeSent(draftKey, draft);
    return result;
  };
  const text = /^\s/.test(draft.text) ? asText(trimmed) : trimmed;
  // Unlike the composer, the box has not shown that this is a shell command.
  const question = { text: "Text that begins with “!” is a shell command." };
  return send(
    text.startsWith("!") ? await askAboutCommand(question, text, "Run it in the shell") : text,
  );
}
