import { join } from "node:path";
import { LostDeferredSends } from "../../sessions/drafts/lost-deferred-sends";
import type { SessionServices } from "../../sessions/services";
import { sessionFolders } from "../../sessions/stored/tables";
import type { ReviewServices } from "../review";
import type { Files } from "./interview-data";
import { InterviewDrafts } from "./interview-drafts";
import { Interviews } from "./interviews";
import { withRecordedWrites } from "./recorded-writes";
import { Revisions } from "./revisions";
import { addRoundFacts } from "./round-facts";
import { RoundLog } from "./round-log";
import { SharedSpecs } from "./shared-specs";
import { SpecWork } from "./spec-work";
import { InterviewStarter } from "./start";

type Options = Pick<
  SessionServices,
  | "store"
  | "summaries"
  | "connection"
  | "admission"
  | "drafts"
  | "deferredSends"
  | "storage"
  | "dataFolder"
  | "preferredAgent"
  | "settings"
  | "onError"
> &
  Pick<ReviewServices, "activityRecorder"> & { readonly files: Files };

export type InterviewServices = ReturnType<typeof createInterviewServices>;

/** Builds the services that run spec interviews. */
export function createInterviewServices(options: Options) {
  const { store, connection, admission, drafts, deferredSends, storage, preferredAgent, settings } =
    options;
  const ownFiles = withRecordedWrites(options.files, options.activityRecorder);
  const files = new SharedSpecs(ownFiles, join(options.dataFolder, "open-specs"));
  const logFolder = join(options.dataFolder, sessionFolders.roundLogs.name);
  const rounds = new RoundLog(storage, ownFiles, logFolder);
  const lostSends = new LostDeferredSends(storage, "agency.held");
  const limit = () => settings().interview.questions;
  const folder = () => settings().interview.folder;
  const interviews = new Interviews({
    store,
    connection,
    admission,
    files,
    log: rounds,
    limit,
    lostSends,
  });
  addRoundFacts({ ...options, interviews });
  return {
    interviews,
    sharedSpecs: files,
    specWork: new SpecWork(files, drafts),
    interviewDrafts: new InterviewDrafts(
      storage,
      store,
      interviews,
      drafts,
      deferredSends,
      lostSends,
    ),
    revisions: new Revisions(interviews, files, rounds),
    interviewStarter: new InterviewStarter({
      connection,
      admission,
      interviews,
      files,
      preferredAgent,
      folder,
    }),
  };
}
