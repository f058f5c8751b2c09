// Review comments that could no longer be sent once their session or their folder is gone.
import { basename } from "node:path";
import { isWithin } from "../../base/files/paths";
import { oneLine, plural } from "../../base/format";
import type { DeletionTarget } from "../../sessions/deletion-target";
import type { Store } from "../../sessions/store/store";
import { quoteAndText, type Comment, type Comments } from "./comments";

const namedAtMost = 5;

export function commentsOn(
  { store, comments }: { store: Store; comments: Comments },
  { sessionIds = [], folders = [] }: DeletionTarget,
): Comment[] {
  return comments.list().filter(({ sessionId, path }) => {
    const paths = [path, store.get(sessionId)?.session.directory ?? path];
    const inFolder = folders.some((folder) => paths.some((each) => isWithin(folder, each)));
    return inFolder || sessionIds.includes(sessionId);
  });
}

/** For a dialog. */
export function nameComments(comments: readonly Comment[]): string | undefined {
  if (comments.length === 0) return undefined;
  const lines = comments
    .slice(0, namedAtMost)
    .map(({ path, line, text }) =>
      oneLine(`${basename(path)}${line ? `:${line}` : ""} ${text}`, 70),
    );
  const more = comments.length > namedAtMost ? [`and ${comments.length - namedAtMost} more`] : [];
  const lead = `${plural(comments.length, "unsent review comment")} will move to an untitled file:`;
  return [lead, ...lines, ...more].join("\n");
}

/** Takes the comments out of the review, once `keep` has their whole text. */
export async function handOverComments(
  comments: Comments,
  unsent: readonly Comment[],
  keep: (text: string) => Promise<unknown>,
): Promise<void> {
  if (unsent.length === 0) return;
  const entries = unsent.map((it) =>
    it.line === 0 ? `${it.path}\n${it.text}` : `${it.path}:${it.line}\n${quoteAndText(it)}`,
  );
  await keep(`${["Review comments that were not sent", ...entries].join("\n\n")}\n`);
  comments.remove(unsent);
}
