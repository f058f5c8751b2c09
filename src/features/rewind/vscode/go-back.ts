import { oneLine } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { SingleFlight } from "../../../base/single-flight";
import { readPending } from "../../../sessions/admission/pending-requests";
import { untilTypingPauses } from "../../../sessions/drafts/typing-pause";
import type { Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { withSteps, type DialogSteps } from "../../../shell/dialogs/dialog-steps";
import { confirm, withStatus } from "../../../shell/dialogs/report";
import { activeTab } from "../../../shell/editor/columns";
import { nameOf } from "../../../shell/panels/tab-names";
import type { Shell } from "../../../shell/shell";
import type { ReviewServices } from "../../review";
import type { UndoDialogs } from "../../review/vscode";
import { forkFrom } from "../fork";
import type { GoBackAction } from "../messages";
import { choosePrompt, readPrompts, type SessionPrompts } from "../prompts";
import { pickAction, pickPrompt } from "./pickers";

export type ReviewNeeds = Pick<ReviewServices, "undo"> & { readonly undoDialogs: UndoDialogs };

type Services = Pick<
  SessionServices,
  "store" | "connection" | "sessionActions" | "drafts" | "goneWorktrees"
> &
  Pick<Shell, "panels"> &
  ReviewNeeds;

/** What is not given is asked for. */
interface Choice {
  readonly prompt?: string | number;
  readonly action?: GoBackAction;
}

const filesOf = { edit: "ask", rewind: "undo", rewindConversation: "keep" } as const;

/** Takes a session back to one of its prompts, and leaves the keyboard in the composer that has it. */
export class GoBack {
  /** The forks that this window made, until their note is closed or they get a prompt. */
  readonly newForks = new Set<string>();
  /** A second click joins the first, so that it makes no second fork. */
  private readonly underWay = new SingleFlight<Result>();

  constructor(private readonly services: Services) {}

  async run(sessionId: string, choice: Choice): Promise<Result> {
    const { drafts, panels } = this.services;
    const kept = drafts.get(sessionId).text;
    const chosen = await withSteps((steps) => this.choose(steps, sessionId, choice));
    if (!chosen) return { status: "cancelled", sessionId };
    const { all, prompt, action } = chosen;
    return this.underWay.run(`${action} ${prompt.id}`, async () => {
      const [hadKeyboard, tab] = [panels.showing(sessionId)?.hasKeyboard, activeTab()];
      const result =
        action === "fork"
          ? await withStatus("Forking", () => forkFrom(this.services, all, prompt))
          : ((await this.stopIfWorking(all)) ??
            (await this.services.undoDialogs.rewind(sessionId, prompt.id, filesOf[action])));
      // A dialog does not give the keyboard back to a webview. It may also have opened a list of files.
      if (result.status === "cancelled" && hadKeyboard && activeTab() === tab)
        panels.openComposer({ sessionId });
      const next = result.sessionId;
      if (result.status !== "done" || !next) return result;
      if (action === "fork") {
        await this.services.sessionActions.load(next);
        this.newForks.add(next);
        await panels.openWhileTyping({ sessionId: next }, () =>
          drafts.carryTyping(sessionId, next, kept),
        );
      } else await panels.openWhileTyping({ sessionId: next });
      return result;
    });
  }

  private async choose(steps: DialogSteps, sessionId: string, choice: Choice) {
    const { panels } = this.services;
    const reading = withStatus("Reading the prompts", () => readPrompts(this.services, sessionId));
    const which =
      choice.prompt ??
      (await pickPrompt(
        steps,
        reading.then(({ prompts }) => prompts),
      ));
    if (which === undefined) return undefined;
    const all = await reading;
    const prompt = choosePrompt(all, which);
    const action = choice.action ?? (await pickAction(steps, prompt));
    if (!action) return undefined;
    const hasAsked = choice.prompt === undefined || !choice.action;
    if (hasAsked && (action !== "fork" || panels.visible().includes(sessionId)))
      await panels.returnToComposer({ sessionId });
    return { all, prompt, action };
  }

  /** Resolves to a result only if the session is still at work. */
  private async stopIfWorking({ session }: SessionPrompts): Promise<Result | undefined> {
    const { store, connection, sessionActions, drafts } = this.services;
    const askedAt = performance.now();
    if (session.unreachable) throw blocked(session.unreachable);
    const pending = await readPending(connection.requireBackend(), store, session);
    if (!pending.running && !pending.runningBelow) return undefined;
    const isAsking = pending.own.length + pending.below.length > 0;
    const detail = `${isAsking ? "It is waiting for your answer, and its request is dropped." : "It is still at work."} Its sub-agents and background commands stop too, and queued messages return to the composer.`;
    const question = `Stop “${oneLine(nameOf(session), 60)}”, and go back?`;
    await untilTypingPauses(drafts, askedAt);
    if (!(await confirm(question, detail, ["Stop and Go Back"])))
      return { status: "cancelled", sessionId: session.id };
    const stopped = await withStatus("Stopping", () => sessionActions.stop(session.id));
    return stopped.status === "done" ? undefined : stopped;
  }
}
