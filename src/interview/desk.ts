import * as z from "zod/mini";
import type { Draft } from "../model/draft";
import type { InterviewSubmission } from "../model/interview";
import { StoredTable, type Storage } from "../model/storage";
import type { Store } from "../model/store";
import type { Drafts } from "../work/drafts";
import type { Result } from "../work/result";
import type { Interviews } from "./interviews";

/** What a button of the panel submits. `message` is the composer's draft, as chat or as a comment. */
export type Action = "answers" | "message" | "more" | "finish" | "retry";

/** By question text, so that an answer stays with a question that a later round repeats. */
const typedSchema = z.record(z.string(), z.object({ text: z.string(), own: z.boolean() }));

/** The unsent side of an interview: half-given answers, and a submission that waits for the gate. */
export class InterviewDesk {
  private readonly typed: StoredTable<z.infer<typeof typedSchema>>;
  private readonly sending = new Set<string>();
  private readonly held = new Map<string, () => void>();

  constructor(
    storage: Storage,
    private readonly store: Store,
    private readonly interviews: Interviews,
    private readonly drafts: Drafts,
  ) {
    this.typed = new StoredTable(storage, "agency.answers", typedSchema);
    interviews.onChange((sessionId) => this.rescue(sessionId));
  }

  /** By question text. */
  answers(sessionId: string): Record<string, string> {
    return Object.fromEntries(
      Object.entries(this.typed.get(sessionId) ?? {}).map(([question, { text }]) => [
        question,
        text,
      ]),
    );
  }

  saveAnswer(sessionId: string, question: string, text: string): void {
    const asked = this.interviews.view(sessionId)?.questions.find((each) => each.text === question);
    const own = !asked?.options.includes(text) && text !== asked?.suggested;
    this.typed.set(sessionId, { ...this.typed.get(sessionId), [question]: { text, own } });
  }

  /** `round` is the one that the user was looking at. */
  async send(sessionId: string, action: Action, round: number): Promise<Result> {
    const { interviews, drafts } = this;
    if (action === "retry") return interviews.submit(sessionId, { kind: action });
    if (action === "more" || action === "finish")
      return interviews.submit(sessionId, { kind: "nudge", action });
    if (action === "answers") return this.sendAnswers(sessionId, round);
    const draft = drafts.get(sessionId);
    const { text, section } = draft;
    return this.sendWords(
      sessionId,
      section ? { kind: "comment", section, text } : { kind: "chat", text },
      draft,
    );
  }

  /** For the public command. Words that are not admitted are put in the composer. */
  async submit(sessionId: string, submission: InterviewSubmission): Promise<Result> {
    const result = await this.interviews.submit(sessionId, submission);
    if (!("text" in submission) || !this.interviews.fileOf(sessionId)) return result;
    const draft = {
      text: submission.text,
      attachments: [],
      section: "section" in submission ? submission.section : undefined,
    };
    if (result.status !== "admitted") this.drafts.add(sessionId, draft);
    else if (this.drafts.get(sessionId).text === draft.text) this.drafts.settle(sessionId, draft);
    return result;
  }

  /** Waits until nothing is pending and no turn runs, and then tries once. */
  async sendWhenFree(sessionId: string, action: Action, round: number): Promise<Result> {
    const { store } = this;
    this.cancelHeld(sessionId);
    const refusal = await new Promise<Result | undefined>((resolve) => {
      const finish = (result?: Result): void => {
        watch.dispose();
        this.held.delete(sessionId);
        resolve(result);
      };
      const check = (): void => {
        const family = store.family(sessionId);
        const [root] = family;
        const busy =
          root?.running ||
          root?.inbox.values().length ||
          family.some(({ requests }) => requests.values().length > 0);
        if (!busy && store.health.state === "connected") finish();
      };
      const watch = store.subscribe(check);
      this.held.set(sessionId, () => finish({ status: "cancelled", sessionId }));
      check();
    });
    return refusal ?? this.send(sessionId, action, round);
  }

  isHeld(sessionId: string): boolean {
    return this.held.has(sessionId);
  }

  cancelHeld(sessionId: string): void {
    this.held.get(sessionId)?.();
  }

  private async sendWords(
    sessionId: string,
    submission: InterviewSubmission,
    draft: Draft,
  ): Promise<Result> {
    const result = await this.interviews.submit(sessionId, submission, draft);
    if (result.status === "admitted") this.drafts.settle(sessionId, draft);
    else if (result.key) this.drafts.doubt(sessionId, result.key, draft);
    return result;
  }

  private async sendAnswers(sessionId: string, round: number): Promise<Result> {
    const given = new Map(Object.entries(this.answers(sessionId)));
    const questions = this.interviews.view(sessionId)?.questions ?? [];
    const answers = Object.fromEntries(
      questions.map(({ id, text }) => [id, given.get(text) ?? ""]),
    );
    this.sending.add(sessionId);
    const result = await this.interviews.submit(sessionId, { kind: "answers", round, answers });
    this.sending.delete(sessionId);
    if (result.status === "admitted") this.typed.set(sessionId, undefined);
    else this.rescue(sessionId);
    return result;
  }

  /** Words typed for a question that is no longer asked move to the composer. */
  private rescue(sessionId: string): void {
    const view = this.interviews.view(sessionId);
    const typed = Object.entries(this.typed.get(sessionId) ?? {});
    if (!view || view.phase === "unreadable" || this.sending.has(sessionId)) return;
    const gone = typed.filter(
      ([question]) => !view.questions.some(({ text }) => text === question),
    );
    if (gone.length === 0) return;
    this.typed.set(sessionId, Object.fromEntries(typed.filter((entry) => !gone.includes(entry))));
    for (const [question, { text, own }] of gone) {
      if (own && text.trim()) this.drafts.add(sessionId, { text: `${question}\n${text}` });
    }
  }
}
