import { joinPresent } from "../../base/format";
import { mergeRow } from "../../base/storage/merge-row";
import type { Draft } from "./draft";

export const emptyDraft: Draft = { text: "", attachments: [] };

/**
 * A change to a draft that is not typing. The host and the panel each apply the edit to their own copy,
 * so that keys pressed while the edit travels are not overwritten.
 */
export type DraftEdit =
  /** Appends to the draft, unless `atStart`. If the draft ends with the text `amends`, that text is replaced. */
  | {
      readonly kind: "add";
      readonly draft: Partial<Draft>;
      readonly amends?: string;
      readonly atStart?: boolean;
      /** The name of an attachment that gives way to the new ones. */
      readonly replaces?: string;
    }
  /** Takes out what was sent, and leaves what was typed since. */
  | { readonly kind: "sent"; readonly draft: Draft }
  /** Takes out what was typed after the text `kept`, because it has moved to a composer that is opening. */
  | { readonly kind: "carried"; readonly kept: string; readonly draft: Draft }
  /** Another window has turned `before` into `draft`. */
  | { readonly kind: "elsewhere"; readonly before: Draft; readonly draft: Draft };

export function editDraft(draft: Draft, edit: DraftEdit): Draft {
  if (edit.kind === "elsewhere") return mergeRow(edit.before, draft, edit.draft) as Draft;
  if (edit.kind === "carried") {
    const known = edit.kept + edit.draft.text;
    if (!draft.text.startsWith(known)) return draft;
    return { ...draft, text: edit.kept + draft.text.slice(known.length) };
  }
  const { text = "", attachments = [], agent, model, variant, section } = edit.draft;
  const others = draft.attachments.filter(({ uri }) => !attachments.some((it) => it.uri === uri));
  if (edit.kind === "add") {
    const before = edit.amends ? withoutAdded(draft.text, edit.amends) : draft.text;
    return {
      text:
        before === text
          ? text
          : joinPresent(edit.atStart ? [text, before] : [before, text], "\n\n"),
      attachments: [...others.filter(({ name }) => name !== edit.replaces), ...attachments],
      agent: agent ?? draft.agent,
      model: model ?? draft.model,
      variant: variant ?? draft.variant,
      continue: edit.draft.continue ?? draft.continue,
      worktree: edit.draft.worktree ?? draft.worktree,
      base: edit.draft.base ?? draft.base,
      branch: edit.draft.branch ?? draft.branch,
      includeChanges: edit.draft.includeChanges ?? draft.includeChanges,
      section: section ?? draft.section,
    };
  }
  return {
    text: without(draft.text, text),
    attachments: others,
    agent: draft.agent === agent ? undefined : draft.agent,
    model: draft.model === model ? undefined : draft.model,
    variant: draft.variant === variant ? undefined : draft.variant,
    section: draft.section === section ? undefined : draft.section,
  };
}

/** What was sent is at the start if it was typed, and at the end if it was added. */
function without(text: string, sent: string): string {
  return text.startsWith(sent) ? text.slice(sent.length).trimStart() : withoutAdded(text, sent);
}

function withoutAdded(text: string, added: string): string {
  if (text === added) return "";
  return text.endsWith(`\n\n${added}`) ? text.slice(0, -added.length - 2) : text;
}
