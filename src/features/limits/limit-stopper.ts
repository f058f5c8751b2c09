import { messageOf, Problem } from "../../base/problem";
import { familyCost } from "../../sessions/cost";
import type { SessionServices } from "../../sessions/services";
import type { SessionRecord } from "../../sessions/store/record";
import { hasReached } from "./dollars";
import type { Row } from "./limit-row";
import type { SessionFiles } from "./session-files";

type Services = Pick<
  SessionServices,
  | "store"
  | "connection"
  | "admission"
  | "sessionActions"
  | "drafts"
  | "heldMessages"
  | "shuttingDown"
  | "onError"
>;

/** The model has given its last reply, so the run is about to end by itself and costs no more. */
function isEnding({ outline, inbox }: SessionRecord): boolean {
  const last = outline.at(-1);
  const isFinal = last?.kind === "assistant" && (last.finish ?? "tool-calls") !== "tool-calls";
  return isFinal && inbox.values().length === 0;
}

/** Stops a root and its sub-agents at their cost limit. */
export class LimitStopper {
  private readonly stopping = new Set<string>();
  /** A stop that failed is tried again after the next step, and on the next connect. */
  private readonly faults = new Map<string, { cost: number; message: string }>();
  private readonly sentTo = new Set<string>();

  constructor(
    private readonly services: Services,
    private readonly rows: SessionFiles<Row>,
    private readonly limitOf: (rootId: string) => number,
  ) {
    services.admission.onDidAdmit(
      ({ sessionId, follows }) => follows ?? this.sentTo.add(sessionId),
    );
  }

  /** Why the last stop failed. */
  faultOf(rootId: string): string | undefined {
    return this.faults.get(rootId)?.message;
  }

  forgetFaults(): void {
    this.faults.clear();
  }

  stopIfOver(rootId: string): void {
    const cost = (): number => familyCost(this.services.store.family(rootId));
    if (this.stopping.has(rootId)) return;
    if (!this.mustStop(rootId)) return void this.faults.delete(rootId);
    if (this.faults.get(rootId)?.cost === cost()) return;
    this.stopping.add(rootId);
    void this.stop(rootId)
      .then(() => this.faults.delete(rootId))
      .catch((error: unknown) =>
        this.faults.set(rootId, { cost: cost(), message: messageOf(error) }),
      )
      .then(() => {
        this.stopping.delete(rootId);
        this.services.store.touch(rootId);
      });
  }

  private mustStop(rootId: string): boolean {
    const { store } = this.services;
    const limit = this.limitOf(rootId);
    if (limit === 0 || store.health.state !== "connected") return false;
    const family = store.family(rootId);
    const goesOn = (member: SessionRecord): boolean =>
      member.running && !member.session.unreachable && !(member === family[0] && isEnding(member));
    return family.some(goesOn) && hasReached(familyCost(family), limit);
  }

  /** Queued messages must not move to the composer of a workspace that only shows the session. */
  private isUsedHere(rootId: string): boolean {
    const { store, drafts, heldMessages } = this.services;
    const typed = drafts.history();
    const queued = store.get(rootId)?.inbox.values() ?? [];
    return (
      this.sentTo.has(rootId) ||
      heldMessages.of(rootId).length > 0 ||
      queued.some(({ message }) => message.kind === "user" && typed.includes(message.text))
    );
  }

  private async stop(rootId: string): Promise<void> {
    const { store, connection, sessionActions, shuttingDown, onError } = this.services;
    const stopNow = async (): Promise<void> => {
      const leavesQueue = !this.isUsedHere(rootId);
      const { status, message } = await sessionActions.stop(rootId, { leavesQueue });
      if (status !== "done") throw new Problem(message ?? status);
      if (this.mustStop(rootId)) throw new Problem("It is still running.");
    };
    let hasLock = false;
    try {
      await this.rows.locked(rootId, async (row, save) => {
        hasLock = true;
        // Another window may have stopped it, or raised its limit.
        if (row?.stop && this.mustStop(rootId)) await connection.track(rootId).catch(onError);
        if (!this.mustStop(rootId)) return;
        const stop = { dollars: this.limitOf(rootId), onlySubAgents: !store.get(rootId)?.running };
        await save({ ...row, stop }).catch(onError);
        await stopNow();
      });
    } catch (error) {
      if (hasLock || shuttingDown.aborted) throw error;
      // A full disk must not let the session run on.
      await stopNow();
    }
  }
}
