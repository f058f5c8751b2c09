import * as z from "zod/mini";
import type { Draft } from "../model/draft";
import type { InterviewSubmission } from "../model/interview";
import { restingProgress } from "../model/progress";
import { StoredTable, type Storage } from "../model/storage";
import type { Store } from "../model/store";
import type { Drafts } from "../work/drafts";
import { notSent, type Holds } from "../work/holds";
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

  constructor(
    storage: Storage,
    private readonly store: Store,
    private readonly interviews: Interviews,
    private readonly drafts: Drafts,
    private readonly holds: Holds,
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

  /** `asked` has the texts of the questions that the user was looking at. */
  async send(sessionId: string, action: Action, asked: readonly string[]): Promise<Result> {
    const { interviews, drafts } = this;
    if (action === "retry") return interviews.submit(sessionId, { kind: action });
    if (action === "more" || action === "finish")
      return interviews.submit(sessionId, { kind: "nudge", action });
    if (action === "answers") return this.sendAnswers(sessionId, asked);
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
    this.drafts.concludeLoose(sessionId, draft, result);
    return result;
  }

  /** Waits until nothing is pending and no turn runs, and then tries once. */
  sendWhenFree(sessionId: string, action: Action, asked: readonly string[]): Promise<Result> {
    const { store } = this;
    const judge = () => {
      const family = store.family(sessionId);
      const [root] = family;
      const pending = family.some(({ asks }) => asks);
      if (
        store.health.state !== "connected" ||
        pending ||
        root?.running ||
        root?.inbox.values().length
      )
        return undefined;
      return root && restingProgress(root)?.state === "stopped"
        ? notSent(sessionId, "The turn was stopped")
        : true;
    };
    return this.holds.hold(sessionId, judge, () => this.send(sessionId, action, asked));
  }

  private async sendWords(
    sessionId: string,
    submission: InterviewSubmission,
    draft: Draft,
  ): Promise<Result> {
    const result = await this.interviews.submit(sessionId, submission, draft);
    this.drafts.conclude(sessionId, draft, result);
    return result;
  }

  private async sendAnswers(sessionId: string, asked: readonly string[]): Promise<Result> {
    const typed = new Map(Object.entries(this.answers(sessionId)));
    const given = new Map(asked.map((question) => [question, typed.get(question) ?? ""]));
    this.sending.add(sessionId);
    const result = await this.interviews.submit(sessionId, { kind: "filled", given });
    this.sending.delete(sessionId);
    if (result.status === "admitted") {
      const since = Object.entries(this.typed.get(sessionId) ?? {}).filter(
        ([question, { text }]) => given.get(question) !== text,
      );
      this.typed.set(sessionId, Object.fromEntries(since));
    }
    this.rescue(sessionId);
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
