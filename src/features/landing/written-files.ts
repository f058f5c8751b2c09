import { basename, resolve } from "node:path";
import { toolsOf, type AssistantMessage } from "../../platform/opencode/data/message";
import type { Store } from "../../sessions/store/store";
import { editedBy, effectOf } from "../../sessions/tool-effects";
import { turnsOf } from "../../sessions/turns";

/** A step's snapshot has everyone's changes, so of a command only the files that it names count. */
function writtenIn(step: AssistantMessage, directory: string, top: string): string[] {
  const tools = toolsOf(step);
  const commands = JSON.stringify(
    tools.filter((it) => effectOf(it) === "runs").map((it) => it.input),
  );
  const named = (step.changed ?? []).filter((path) => commands.includes(basename(path)));
  return [
    ...tools.flatMap(editedBy).map((path) => resolve(directory, path)),
    ...named.map((path) => resolve(top, path)),
  ];
}

/** The files that a session and its sub-agents wrote after `since`, as far as this window has read it. */
export function writtenBy(store: Store, rootId: string, top: string, since: number): Set<string> {
  const root = store.get(rootId);
  if (!root) return new Set();
  const [firstUndone] = turnsOf(root.outline, root.session.undoneFrom).undone;
  const to = firstUndone?.prompt.created ?? Infinity;
  // A fork begins with a copy of its origin's steps, also one whose origin we do not know.
  const counts = ({ created, completed = Infinity }: AssistantMessage): boolean =>
    created >= root.session.created && completed >= since && created < to;
  return new Set(
    store
      .family(rootId)
      .flatMap(({ outline, session }) =>
        outline.flatMap((step) =>
          step.kind === "assistant" && counts(step) ? writtenIn(step, session.directory, top) : [],
        ),
      ),
  );
}
