import { destinationOf } from "../../../platform/agency/destination";
import { distinctTitleOf } from "../../../sessions/candidates";
import { newestRoot } from "../../../sessions/newest-root";
import type { Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import type { PanelPart } from "../../../shell/panels/panel-part";
import type { WorktreeServices } from "../../worktrees";
import { launchRequests, type LaunchData, type LaunchMessages } from "../messages";
import type { LaunchServices } from "../services";
import type { StartWork } from "./start-work";

type Services = Pick<SessionServices, "connection"> &
  Pick<WorktreeServices, "worktrees"> &
  Pick<LaunchServices, "launchRecipients" | "newWork" | "launchQueue"> & {
    readonly startWork: StartWork;
  };

/** In a panel for new work: says where the work can run, and launches the draft. A queued session's draft stays queued. */
export function launchPart(services: Services): PanelPart<LaunchMessages> {
  const { connection, worktrees, launchRecipients, newWork, launchQueue, startWork } = services;
  const requeue = async (sessionId: string): Promise<Result> => {
    const result = await launchQueue.requeue(sessionId);
    const message = "The prompt waits in the queue. Start Now sends it at once.";
    return result.status === "queued" ? { ...result, message, passing: "queue" } : result;
  };
  return {
    requests: launchRequests,
    handlers: {
      "launch.bases": (_, { subject }) =>
        "directory" in subject ? worktrees.bases(subject.directory) : { others: [] },
    },
    customSend: ({ subject, sessionId }) =>
      "directory" in subject
        ? () => startWork.launch(newWork.composed(subject), "composer")
        : launchQueue.entries.get(sessionId) && (() => requeue(sessionId)),
    present({ subject, update }) {
      if (!("directory" in subject)) return { data: () => ({}) };
      let launch: LaunchData = { promptOptional: subject.target !== undefined };
      return {
        data: () => ({ launch }),
        async readLater() {
          const { directory } = await destinationOf(subject);
          const [newest, canUseWorktree] = await Promise.all([
            newestRoot(connection.requireBackend(), directory),
            worktrees.isPossibleIn(directory),
          ]);
          const earlier = newest && {
            title: distinctTitleOf(newest),
            choice: await launchRecipients.choiceToContinue(connection.requireBackend(), newest),
          };
          launch = { ...launch, earlier, canUseWorktree };
          update();
        },
      };
    },
  };
}
