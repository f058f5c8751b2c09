import { diffArrays } from "diff";
import { linesOf } from "../../../base/lines";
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
  return { path: last.path, status, texts, ...countLines(texts) };
}

export function countLines({ before, after }: { before: string; after: string }): {
  additions: number;
  deletions: number;
} {
  const [old, now] = [linesOf(before), linesOf(after)];
  // A line that only one side has cannot match, and leaving those out keeps a rewrite quick.
  const [inOld, inNew] = [new Set(old), new Set(now)];
  const shared = [old.filter((it) => inNew.has(it)), now.filter((it) => inOld.has(it))] as const;
  const parts = diffArrays(...shared, { maxEditLength: 1000 });
  const same = parts
    ? parts.reduce((total, part) => total + (part.added || part.removed ? 0 : part.count), 0)
    : Math.min(shared[0].length, shared[1].length);
  return { additions: now.length - same, deletions: old.length - same };
}
