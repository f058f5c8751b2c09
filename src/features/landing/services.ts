import { join } from "node:path";
import { Journal } from "../../base/storage/journal";
import { isLive } from "../../sessions/cards/card";
import type { SessionServices } from "../../sessions/services";
import type { ReviewServices } from "../review";
import type { WorktreeServices } from "../worktrees";
import { Activities } from "./activities";
import { AutomaticChecks } from "./automatic-checks";
import { Checks } from "./checks";
import { Collisions } from "./collisions";
import { HandOvers } from "./hand-overs";
import { landingJournal } from "./journal-name";
import { landingFactsSchema, Landings } from "./landings";
import { LandingNotes } from "./notes";
import { checkSession } from "./session-checks";
import { SessionWork } from "./session-work";
import { watchWork } from "./watch-work";
import { deliveredAt } from "./work-notes";
import { WorkRecords } from "./work-records";
import { WorkStates } from "./work-states";

type Options = Pick<
  SessionServices,
  | "store"
  | "summaries"
  | "goneWorktrees"
  | "connection"
  | "admission"
  | "sessionActions"
  | "drafts"
  | "git"
  | "settings"
  | "dataFolder"
  | "folders"
  | "shuttingDown"
  | "addRefresher"
  | "onError"
> &
  Pick<WorktreeServices, "worktrees" | "projectCommands" | "worktreeSetup" | "removals"> &
  Pick<ReviewServices, "changes" | "diffStats">;

export type LandingServices = ReturnType<typeof createLandingServices>;

/** Builds the services that check a session's work, find its collisions, and land it. */
export function createLandingServices(options: Options) {
  const { dataFolder, folders, git, shuttingDown } = options;
  const records = new WorkRecords(join(dataFolder, "work"));
  const states = new WorkStates({ ...options, records });
  const activities = new Activities(shuttingDown, async (directory) => {
    states.invalidate(directory);
    await states.read(directory);
  });
  const shared = { ...options, records, states, activities };
  const checks = new Checks(shared);
  const collisions = new Collisions(shared);
  const journal = new Journal(join(dataFolder, landingJournal), landingFactsSchema, folders);
  const sessionWork = new SessionWork(shared);
  const landings = new Landings({ ...shared, sessionWork, checks, journal });
  watchWork(states, records.folder, git, shuttingDown);
  states.onDidRead((directory) =>
    activities.cancelBegunBefore(directory, states.of(directory)?.record.cancelledAt),
  );
  options.worktrees.onChange((added) => {
    activities.cancelWhereGone();
    if (added) states.invalidateAt(added);
    else states.invalidate();
  });
  states.onDidRead((directory, before) => {
    const { landed, lost, taken, top, checkout, outgoing } = states.of(directory) ?? {};
    // Another window may have discarded or restored it. Whether it counts as cleaned up or as
    // discarded depends on its base.
    if ((before && top !== before.top) || (!top && landed !== before?.landed))
      void options.goneWorktrees.recheck();
    // Other windows watch the record, since a folder that is gone cannot be watched.
    if (before && checkout && top && !before.top)
      records.update(directory, {}).catch(options.onError);
    // `landed` is the same before and after a second landing.
    const isDelivered = before?.outgoing && !outgoing;
    if (!checkout) return;
    const { reviewStarts } = options.changes;
    const start = taken ?? lost;
    const hasMoved = start !== reviewStarts.get(checkout.folder);
    if (hasMoved) reviewStarts.set(checkout.folder, start);
    if (!hasMoved && landed === before?.landed && !isDelivered) return;
    options.diffStats.recheck(checkout.folder);
  });
  options.summaries.addFacts(
    ({ state, directory, active }) =>
      !isLive(state) && (deliveredAt(states.of(directory)) ?? 0) > active
        ? { workClosed: true }
        : undefined,
    { first: true },
  );
  states.onDidRead((directory, before) => {
    if (deliveredAt(states.of(directory)) !== deliveredAt(before))
      options.summaries.touchIn(directory);
  });
  options.worktreeSetup.onDidChange(({ directory, state }, lines) => {
    if (state === "running" && lines.length === 0 && states.of(directory)?.record.check)
      records.update(directory, { setupAt: Date.now() }).catch(options.onError);
  });
  options.addRefresher(() => states.invalidate());
  return {
    workRecords: records,
    workStates: states,
    activities,
    checks,
    collisions,
    sessionWork,
    landings,
    automaticChecks: new AutomaticChecks({ ...shared, checks }),
    checkSession: (sessionId: string) => checkSession({ ...shared, checks }, sessionId),
    handOvers: new HandOvers({ ...shared, sessionWork }),
    landingNotes: new LandingNotes({ ...shared, collisions }),
  };
}
