import { join } from "node:path";
import { withLockIn } from "../../base/files/lock";
import { blocked } from "../../base/problem";
import { SingleFlight } from "../../base/single-flight";
import { resultOf, type Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import { turnsOf } from "../../sessions/turns";
import { retryTurn } from "./retry";

type Services = Pick<
  SessionServices,
  "store" | "summaries" | "sessionActions" | "drafts" | "dataFolder"
>;

/** Stops a silent turn and tries it again: once, however many clicks and windows ask for it. */
export class SilentRetries {
  private readonly underWay = new SingleFlight<Result>();

  constructor(private readonly services: Services) {}

  retry(sessionId: string): Promise<Result> {
    return this.underWay.run(sessionId, () =>
      this.stopAndSend(sessionId).catch((error: unknown) => resultOf(error, sessionId)),
    );
  }

  private async stopAndSend(sessionId: string): Promise<Result> {
    const { store, summaries, sessionActions, dataFolder } = this.services;
    const asked = summaries.get(sessionId);
    if (asked?.round !== undefined)
      throw blocked("Stop this interview, and then use Retry in its panel.");
    // Without the lock, a second window could stop the turn that the first has just started.
    return withLockIn(join(dataFolder, "locks"), `retry-${sessionId}`, async () => {
      const { undoneFrom } = await sessionActions.load(sessionId);
      const now = summaries.get(sessionId);
      if (now?.silentSince === undefined || now.active !== asked?.active)
        throw blocked("The session is not silent now, so it was left as it is.");
      const { outline = [] } = store.get(sessionId) ?? {};
      const last = outline.findLast((it) => it.kind !== "notice" || it.byUser);
      if (last?.kind === "notice" && !last.userShell?.id)
        throw blocked("Your command is silent, and not a turn. Stop it, and run it again.");
      const turn = turnsOf(outline, undoneFrom).applied.at(-1);
      if (!turn) throw blocked("There is no prompt to try again. Stop the session, and send one.");
      const stopped = await sessionActions.stop(sessionId);
      if (stopped.status !== "done") return stopped;
      const result = await retryTurn(this.services, sessionId, turn.prompt.id);
      return { ...result, message: result.message ?? stopped.message };
    });
  }
}
