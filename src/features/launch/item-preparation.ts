import type { AgencyCli } from "../../platform/agency/cli";
import type { Destination } from "../../platform/agency/destination";
import { EarlyPlan } from "../../platform/agency/early-plan";
import type { WorkItem } from "../../platform/agency/graph";
import { markWorking, planLaunch, type Plan } from "../../platform/agency/plan";
import type { Workbase } from "../../platform/agency/workbase";
import type { GitIn } from "../../platform/git/git";
import type { Servers } from "../../platform/opencode/servers";
import type { Result } from "../../sessions/result";
import type { ItemLock } from "./item-lock";
import type { Launch } from "./launch";
import type { Run } from "./launch-mode";
import type { LaunchRecipients } from "./launch-recipients";
import type { LaunchQueue } from "./queue/launch-queue";
import { untilAborted } from "./until-aborted";

export interface PreparationOptions {
  readonly agency: AgencyCli;
  readonly git: GitIn;
  readonly servers: Servers;
  readonly launchQueue: LaunchQueue;
  readonly recipients: LaunchRecipients;
}

export interface PreparedItem {
  readonly key: string;
  readonly plan: Plan;
  /** Says so, if the service cannot run the Agency CLI. */
  readonly warning: Promise<string | undefined>;
  markWorking(): Promise<void>;
}

/** The steps of a launch that only an Agency item has, before it gets its session. */
export class ItemPreparation {
  private early?: EarlyPlan;

  constructor(private readonly options: PreparationOptions) {}

  /** For an item that the user may be about to launch. Drop the result if that does not happen. */
  planEarly(workbase: Workbase, item: WorkItem): EarlyPlan {
    this.early?.drop();
    return (this.early = new EarlyPlan(this.options.agency, this.options.git, workbase, item));
  }

  /** Resolves to the launch's result instead, if the item is at work or in the queue already. */
  async prepare(
    { directory, target: { workbase, place } }: Required<Destination>,
    launch: Launch,
    run: Run,
    lock: ItemLock,
  ): Promise<PreparedItem | Result> {
    const { agency, servers, launchQueue, recipients } = this.options;
    const { backend, signal, mode } = run;
    const running = await lock.alreadyStarted();
    if (running) return running;
    const queued = !launch.promptless && (await launchQueue.joinItem(directory, mode.addition));
    if (queued) return queued;
    run.report("Checking the agent…");
    // OpenCode reads a checkout's skills when it first loads the unit's directory, so until the
    // worktree is there the workbase's root is asked instead.
    const name = launch.continue ? launch.agent : recipients.agentName(launch.agent);
    // A session that is continued has a model of its own, which the effort and attachments must suit.
    const picks =
      launch.continue === false ? launch : { ...launch, variant: undefined, attachments: [] };
    const check = (where: string) => recipients.check(backend, where, name, picks);
    await untilAborted(
      check(workbase.root).catch(() => check(directory)),
      signal,
    );
    const warning = servers.agencyWarning(backend, workbase.root);
    run.report(`Preparing ${place.key}…`);
    const early = this.early?.item.directory === place.directory ? this.early : undefined;
    // Killing the Agency CLI halfway would leave its lock behind, so it is left to finish after a cancel.
    const plan =
      (early && (await untilAborted(early.take(), signal))) ??
      (await untilAborted(planLaunch(agency, workbase, place), signal));
    // "agency work" in a terminal knows nothing of our lock, and preparing can take minutes.
    const started = await lock.alreadyStarted();
    if (started) return started;
    return {
      key: place.key,
      plan,
      warning,
      markWorking: () => markWorking(agency, workbase, plan),
    };
  }
}
