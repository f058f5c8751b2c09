import { joinPresent, oneLine, plural } from "../../base/format";
import { nameSome } from "../../base/list-names";
import { blocked } from "../../base/problem";
import { SingleFlight } from "../../base/single-flight";
import { resultOf, succeeded, type Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import { warnIfUnfinished } from "../../sessions/unfinished";
import type { LandingServices } from "../landing";
import { isQueued, whyNot, type BatchAction } from "./batch-actions";
import type { Broadcast } from "./broadcast";
import type { OverviewRow } from "./row";

/** An action on one session that has been checked, and waits for the user's word. */
export interface Prepared {
  /** What will happen, for the dialog. */
  readonly detail?: string;
  run(): Promise<Result>;
}

export interface BatchOptions extends Pick<SessionServices, "sessionActions"> {
  readonly broadcast: Broadcast;
  readonly landing: () => Promise<Pick<LandingServices, "landings" | "sessionWork" | "workStates">>;
  readonly prepareDiscard: (sessionId: string) => Promise<Prepared>;
  readonly refuseIfUnsaved: (folders: readonly string[]) => void;
  /** Resolves to whether the project's check may run. */
  readonly confirmCheck: () => Promise<boolean>;
  readonly confirm: (question: string, detail: string, buttons: string[]) => Promise<unknown>;
}

export interface BatchResult extends Result {
  /** The sessions to which the action was done. */
  readonly sessionIds: readonly string[];
}

const verbs: Record<BatchAction, string> = {
  stop: "Stopped",
  land: "Landed",
  discard: "Discarded the worktrees of",
  archive: "Archived",
  message: "Sent the message to",
};

const nameOf = ({ title }: OverviewRow): string => `“${oneLine(title, 50)}”`;

/** One line for each text, which names the first few of its sessions. */
function fold(texts: Iterable<readonly [OverviewRow, string]>, atMost: number): string[] {
  return [...Map.groupBy(texts, ([, text]) => text)].map(
    ([text, all]) =>
      `${nameSome(
        all.map(([row]) => nameOf(row)),
        atMost,
      )}: ${text}`,
  );
}

/** The failures, one line of other remarks, and the sessions that were skipped. */
function describe(
  action: BatchAction,
  results: readonly (readonly [OverviewRow, Result])[],
  skipped: ReadonlyMap<OverviewRow, string>,
): string[] {
  const done = results.filter(([, result]) => succeeded(result));
  // What is refused can be tried again, so what has really failed comes before it.
  const failures = results
    .filter((it) => !done.includes(it))
    .sort(([, a], [, b]) => Number(a.status === "blocked") - Number(b.status === "blocked"));
  const say = (all: typeof results): string[] => {
    const texts = all.flatMap(([row, { message }]) => (message ? [[row, message] as const] : []));
    const named = texts.filter(([, text]) => action === "land" && text.startsWith("“"));
    return [
      ...named.map(([, text]) => text),
      ...fold(
        texts.filter((it) => !named.includes(it)),
        3,
      ),
    ];
  };
  const queued = done.filter(([row]) => row.flags.includes("in-queue")).length;
  const remarks = [
    queued > 0 && `${queued} left the queue, and each prompt is kept in its composer.`,
    ...(action === "discard" ? [] : say(done)),
  ];
  return [
    ...say(failures),
    joinPresent(remarks, " "),
    ...fold(skipped, 2).map((it) => `Skipped ${it}`),
  ];
}

/** Does one thing to several sessions. One session's failure stops no other. */
export class Batches {
  private readonly underWay = new SingleFlight<BatchResult>();

  constructor(private readonly options: BatchOptions) {}

  /** A second call for the same rows, while the first is under way, gets the first one's result. */
  run(action: BatchAction, rows: readonly OverviewRow[]): Promise<BatchResult> {
    return this.underWay.run(`${action} ${rows.map(({ id }) => id).join()}`, () =>
      this.runOnce(action, rows),
    );
  }

  private async runOnce(action: BatchAction, rows: readonly OverviewRow[]): Promise<BatchResult> {
    const { broadcast, sessionActions } = this.options;
    const { text } = broadcast;
    if (action === "message" && !text.trim()) throw blocked("Type a message first.");
    const ready = new Map<OverviewRow, Prepared>();
    const skipped = new Map<OverviewRow, string>();
    const byFolder = new Map<string, Prepared>();
    for (const row of rows) {
      try {
        const reason = whyNot(action, row);
        if (reason) throw blocked(`${reason}.`);
        const isOfFolder = action === "land" || action === "discard";
        if (isOfFolder && byFolder.has(row.directory))
          throw blocked("its worktree is also that of another selected session.");
        const prepared = await this.prepare(action, row, text);
        ready.set(row, prepared);
        byFolder.set(row.directory, prepared);
      } catch (error) {
        skipped.set(row, resultOf(error).message ?? "");
      }
    }
    if (!(await this.confirm(action, ready, fold(skipped, 5))))
      return { status: "cancelled", sessionIds: [] };

    // A launch must leave the queue before a slot is freed, or it would start in that slot.
    for (const row of ready.keys())
      if (isQueued(row)) sessionActions.cancelAutomaticSends(row.id, "The launch was cancelled");
    const runs: Promise<readonly [OverviewRow, Result]>[] = [];
    for (const [row, prepared] of ready) {
      runs.push(
        prepared.run().then(
          (result) => [row, result],
          (error) => [row, resultOf(error)],
        ),
      );
      // Each holds the repository's lock. Landings have a queue of their own, which the rows show.
      if (action === "discard") await runs.at(-1);
    }
    const results = await Promise.all(runs);
    const sessionIds = results.flatMap(([{ id }, result]) => (succeeded(result) ? id : []));
    const isWhole = sessionIds.length === rows.length;
    if (action === "message" && isWhole) broadcast.finish(text);
    const count = `${isWhole ? "" : `${sessionIds.length} of `}${plural(rows.length, "session")}`;
    const kept =
      action === "message" && !isWhole && "Your text is kept. It goes to no session twice.";
    return {
      status: isWhole ? "done" : sessionIds.length < ready.size ? "failed" : "blocked",
      sessionIds,
      message: joinPresent(
        [`${verbs[action]} ${count}.`, ...describe(action, results, skipped), kept],
        "\n",
      ),
    };
  }

  private async prepare(action: BatchAction, row: OverviewRow, text: string): Promise<Prepared> {
    const { sessionActions, broadcast, prepareDiscard } = this.options;
    switch (action) {
      case "stop":
        return { run: () => sessionActions.stop(row.id) };
      case "archive":
        return { run: () => sessionActions.update(row.id, { archived: true }) };
      case "message":
        return { run: () => broadcast.sendTo(row.id, text) };
      case "discard":
        return prepareDiscard(row.id);
      case "land":
        return this.prepareLanding(row);
    }
  }

  private async prepareLanding(row: OverviewRow): Promise<Prepared> {
    const { id: sessionId, directory, notes } = row;
    const { landings, sessionWork, workStates } = await this.options.landing();
    const { worktree } = await sessionWork.workOf(await sessionWork.restingRoot(sessionId));
    const refuseIfUnsaved = () => this.options.refuseIfUnsaved([worktree.folder]);
    refuseIfUnsaved();
    const seen = landings.lastRunBeside(sessionId);
    const message = await sessionWork.messageFor(sessionId);
    const warnings = notes.filter(
      ({ kind, flags }) => kind === "warning" || flags?.includes("landable"),
    );
    const commit = `Lands on ${workStates.of(directory)?.base ?? "its base"} with the message "${oneLine(message, 72)}".`;
    return {
      detail: joinPresent(
        [warnIfUnfinished(row), commit, ...warnings.map((note) => note.text)],
        " ",
      ),
      async run() {
        refuseIfUnsaved();
        return landings.land({ sessionId, message, seen });
      },
    };
  }

  /** Asks once before a batch that moves a branch or deletes folders. */
  private async confirm(
    action: BatchAction,
    ready: ReadonlyMap<OverviewRow, Prepared>,
    skips: readonly string[],
  ): Promise<boolean> {
    const { confirm, confirmCheck } = this.options;
    if (ready.size === 0 || (action !== "land" && action !== "discard")) return true;
    const details = [...ready].map(([row, { detail }]) => `${nameOf(row)}\n${detail}`);
    const detail = [...details, ...skips.map((it) => `Skips ${it}`)].join("\n\n");
    if (action === "discard")
      return !!(await confirm(`Discard ${plural(ready.size, "worktree")}?`, detail, ["Discard"]));
    const question = `Land ${plural(ready.size, "session")}${ready.size > 1 ? ", in this order" : ""}?`;
    return (await confirmCheck()) && !!(await confirm(question, detail, ["Land"]));
  }
}
