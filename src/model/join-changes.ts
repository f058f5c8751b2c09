import { diffLines } from "diff";
import type { RecordedChange } from "./file-change";

/** One change from the start of `first` to the end of `last`, unless they cancel out. */
export function joinChanges(
  first: RecordedChange,
  last: RecordedChange,
): RecordedChange | undefined {
  if (first === last) return first;
  const [added, deleted] = [first.status === "added", last.status === "deleted"];
  if (added && deleted) return undefined;
  const status = added ? "added" : deleted ? "deleted" : "modified";
  if (!first.texts || !last.texts) return { ...last, status, texts: undefined };
  const texts = { before: first.texts.before, after: last.texts.after };
  if (status === "modified" && texts.before === texts.after) return undefined;
  const parts = diffLines(texts.before, texts.after, { timeout: 30 });
  const count = (side: "added" | "removed"): number | undefined =>
    parts?.reduce((total, part) => total + (part[side] ? part.count : 0), 0);
  return {
    path: last.path,
    status,
    texts,
    additions: count("added") ?? first.additions + last.additions,
    deletions: count("removed") ?? first.deletions + last.deletions,
  };
}
