import { parse, relative } from "node:path";
import { Problem } from "../../base/problem";
import { textAttachment } from "../../platform/opencode/data/attachment";
import { newWorkKey, type Drafts } from "../../sessions/drafts/drafts";
import type { SharedSpecs } from "./shared-specs";
import { Spec } from "./spec";

interface Place {
  readonly directory: string;
  readonly target?: string;
}

/** Hands a spec to new work. */
export class SpecWork {
  /** By a spec's path, where this window has last put it into a draft. */
  private readonly places = new Map<string, Place>();

  constructor(
    private readonly files: SharedSpecs,
    private readonly drafts: Drafts,
  ) {}

  async read(path: string): Promise<Spec> {
    const text = await this.files.readSettled(path);
    if (text === undefined) throw new Problem(`${path} is gone, so no work was started from it.`);
    return new Spec(path, text);
  }

  /**
   * Puts a spec into the draft for a new session. A new worktree is named after the prompt, so the
   * prompt is little more than the spec's name. The spec's text is attached, because a worktree does
   * not have uncommitted files.
   */
  async draft(path: string, place: Place): Promise<void> {
    const spec = await this.read(path);
    const key = newWorkKey(place);
    const prompt = `Implement ${parse(path).name}.`;
    if (!this.drafts.get(key).text.includes(prompt)) this.drafts.add(key, { text: prompt });
    this.attach(spec, path, place);
    this.places.set(path, place);
  }

  /** Gives that draft the spec's newer text, unless the attachment has been sent or removed. */
  async update(path: string): Promise<void> {
    const place = this.places.get(path);
    if (!place) return;
    const key = newWorkKey(place);
    const name = relative(place.directory, path);
    const isAttached = (): boolean =>
      !this.drafts.isBeingSent(key) &&
      this.drafts.get(key).attachments.some((it) => it.name === name);
    if (!isAttached()) return;
    const spec = await this.read(path);
    if (isAttached()) this.attach(spec, path, place);
  }

  private attach({ content }: Spec, path: string, place: Place): void {
    const attachment = textAttachment(relative(place.directory, path), content);
    this.drafts.add(
      newWorkKey(place),
      { attachments: [attachment] },
      { replaces: attachment.name },
    );
  }
}
