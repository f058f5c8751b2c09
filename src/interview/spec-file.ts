import { basename } from "node:path";
import type { Files } from "../model/interview";
import { Problem } from "../model/problem";
import type { SpecState } from "./front-matter";
import { Spec } from "./spec";

/** The file of one interview. */
export class SpecFile {
  constructor(
    private readonly files: Files,
    readonly path: string,
    private readonly sessionId: string,
  ) {}

  async read(): Promise<{ spec: Spec; state: SpecState }> {
    const text = await this.files.read(this.path);
    if (text !== undefined) return this.parse(text);
    throw new Problem(
      `${this.path} is gone. If it was moved, open it and run "Agency: Start Interview" on it.`,
    );
  }

  /** `change` works on the text as it is at the moment of writing. */
  async edit<T>(change: (spec: Spec, state: SpecState) => T): Promise<T> {
    let result!: T;
    await this.files.edit(this.path, (text) => {
      const { spec, state } = this.parse(text);
      result = change(spec, state);
      return spec.toString();
    });
    return result;
  }

  private parse(text: string): { spec: Spec; state: SpecState } {
    const spec = new Spec(this.path, text);
    if (spec.state?.session === this.sessionId) return { spec, state: spec.state };
    if (spec.state) {
      throw new Problem(
        `${basename(this.path)} now belongs to another session. Run "Agency: Start Interview" on it to go on there.`,
      );
    }
    throw new Problem(
      `${basename(this.path)}, line 1: the front matter has no "agency" key. Put it back, or run "Agency: Start Interview" on the file to begin again.`,
    );
  }
}
