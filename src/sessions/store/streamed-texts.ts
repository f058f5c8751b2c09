import type { AssistantMessage, TextPart } from "../../platform/opencode/data/message";
import { withText } from "./merge-messages";

/** Stands for words that this window did not hear. */
const gap = "… ";
/** A short string costs more memory than its letters, so this many are joined into one. */
const mostPieces = 64;

/**
 * What has come so far of the texts of a session's latest step. OpenCode stores a text only when it ends,
 * so a panel that opens before then can get its start nowhere else.
 */
export class StreamedTexts {
  /** By the part's id. A text that has ended has no entry, and takes no more words. */
  private readonly open = new Map<string, { kind: TextPart["kind"]; pieces: string[] }>();
  private readonly ended = new Set<string>();

  constructor(readonly stepId: string) {}

  learn({ id, kind, text, progress }: TextPart): void {
    if (progress === "ended") {
      this.ended.add(id);
      this.open.delete(id);
    } else if (!this.open.has(id) && !this.ended.has(id))
      this.open.set(id, { kind, pieces: [text] });
  }

  add(delta: TextPart): void {
    this.learn({ ...delta, text: gap });
    const pieces = this.open.get(delta.id)?.pieces;
    if (pieces && pieces.push(delta.text) > mostPieces) pieces.push(pieces.splice(0).join(""));
  }

  /** The event stream has broken off. */
  markGap(): void {
    for (const { pieces } of this.open.values()) if (pieces.at(-1) !== gap) pieces.push(gap);
  }

  /** The step with these texts, wherever it does not have a text's end. */
  complete(step: AssistantMessage): AssistantMessage {
    if (step.completed !== undefined) return step;
    return [...this.open].reduce(
      (result, [id, { kind, pieces }]) =>
        withText(result, { id, kind, text: pieces.join(""), progress: "streaming" }),
      step,
    );
  }
}
