import { isWithin } from "../../base/files/paths";
import { blocked, messageOf, Problem } from "../../base/problem";
import {
  argumentsOf,
  outcomeSchema,
  type Action,
  type ActionId,
  type ActionOutcome,
} from "../../platform/agency/actions";
import type { AgencyCli } from "../../platform/agency/cli";
import type { WorkItem } from "../../platform/agency/graph";
import type { GitIn } from "../../platform/git/git";
import { canStop } from "../../sessions/cards/card";
import { refuseIfInUse } from "../../sessions/folders-in-use";
import type { SessionServices } from "../../sessions/services";
import type { SessionSummary } from "../../sessions/session-summary";
import { backUpIgnored } from "./ignored-backups";
import { idProblem, readTakenNames, type IdUse, type TakenNames } from "./ids";
import { commitMerge, describeMerge, mergeBeforePush, type BaseMerge } from "./moved-base";
import { isOnRemote, refuseUnlessProposable, refuseUnlessPushable } from "./publishing";
import { basesOf } from "./repository-branches";
import { whyNot } from "./shape-rules";
import { unitsIn, warnOfLooseWork } from "./unit-loose-work";
import type { WorkbaseModel } from "./workbase-model";
import { WorkbaseWriter, type NewTask } from "./workbase-writer";

export type ActionsOptions = Pick<
  SessionServices,
  "agency" | "summaries" | "git" | "connection" | "store"
>;

export type WorkbaseAction = Exclude<ActionId, "work">;

const verbs: Record<WorkbaseAction, string> = {
  complete: "complete",
  drop: "drop",
  reopen: "reopen",
  push: "push",
  pr: "create a pull request for",
  sync: "sync",
  archive: "archive",
  "task-create-in-epic": "create a task in",
  "task-create": "create a task in",
  "sync-all": "sync",
  "epic-create": "create an epic in",
  "multi-phase-create": "create a task in",
  split: "add a phase to",
  rename: "rename",
  "move-to-epic": "move",
  "remove-from-epic": "move",
  "dependency-add": "add a dependency to",
  "dependency-remove": "remove a dependency from",
  "worktree-remove": "remove the checkout of",
};

export function isInQueue({ queuePosition, startFailed }: SessionSummary): boolean {
  return queuePosition !== undefined || !!startFailed;
}

/** `backup` is the folder that has the ignored files of what was archived. */
export type ActionResult = ActionOutcome & { readonly backup?: string };

/** Takes epics, tasks and phases through Agency's own commands. */
export class WorkbaseActions {
  /** By unit's folder: the merge that its latest preview of a push told of. No other is made. */
  private readonly merges = new Map<string, BaseMerge>();

  private readonly cli: AgencyCli;
  private readonly git: GitIn;

  constructor(
    private readonly services: ActionsOptions,
    /** Where the ignored files of archived units are kept. */
    private readonly backups: string,
  ) {
    this.cli = services.agency;
    this.git = services.git;
  }

  /** The action, if it can be taken now. Otherwise throws the reason. */
  async check(
    model: WorkbaseModel,
    item: WorkItem | undefined,
    actionId: WorkbaseAction,
  ): Promise<Action> {
    const action = (await model.current()).action(item, actionId);
    const why = whyNot(model, item, actionId);
    if (!action || why) throw blocked(`Agency cannot ${operation(actionId, item)}: ${why}.`);
    // Archiving moves the folder that the session runs in, and Agency does not know of sessions.
    if (item && actionId === "archive" && this.atWork(model, item).length > 0) {
      throw blocked(`A session is still at work in ${item.key}. Stop it, then archive.`);
    }
    if (item && actionId === "archive" && this.queuedIn(model, item).length > 0) {
      throw blocked(`${item.key} is queued to start. Take it out of the queue, then archive.`);
    }
    if (item && actionId === "archive") await this.refuseIfInUse(item, foldersOf(model, item));
    return action;
  }

  /** This never starts OpenCode, since queued work would then start too. */
  async refuseIfInUse({ key }: WorkItem, folders: readonly string[]): Promise<void> {
    const { connection, store } = this.services;
    const backend = await connection.connectIfRunning().catch(() => undefined);
    if (backend) return refuseIfInUse(backend, folders, key);
    if (store.health.state === "stopped" && store.health.runsElsewhere) {
      const message = `Another window runs OpenCode 1, and may have a session at work in ${key}. Connect this window, and try again.`;
      throw new Problem(message, { blocked: true, remedy: "connect" });
    }
  }

  /**
   * Call this before asking the user to confirm. Throws if the action could not be finished. Otherwise
   * resolves to a sentence for each kind of work that the action would merge, leave behind or delete.
   */
  async preview(model: WorkbaseModel, item: WorkItem, actionId: WorkbaseAction): Promise<string[]> {
    await this.check(model, item, actionId);
    if (actionId === "push") return this.previewPush(model, item);
    if (actionId === "pr") await this.checkPullRequest(model, item);
    if (actionId !== "complete" && actionId !== "drop" && actionId !== "archive") return [];
    const warnings = unitsIn(model.items, item).map((unit) =>
      warnOfLooseWork(this.git, model.workbase, unit, { deleting: actionId === "archive" }),
    );
    return (await Promise.all(warnings)).flat();
  }

  /** The sessions in an item and in its members that are live, or have a command running. */
  atWork(model: WorkbaseModel, item: WorkItem): SessionSummary[] {
    return this.sessionsIn(model, item).filter(canStop);
  }

  queuedIn(model: WorkbaseModel, item: WorkItem): SessionSummary[] {
    return this.sessionsIn(model, item).filter(isInQueue);
  }

  async perform(
    model: WorkbaseModel,
    item: WorkItem | undefined,
    actionId: WorkbaseAction,
    { inputs = {}, draft = false }: { inputs?: Record<string, string>; draft?: boolean } = {},
  ): Promise<ActionResult> {
    const { root } = model.workbase;
    const action = await this.check(model, item, actionId);
    // Agency checks a push before it publishes anything, and a pull request only afterwards.
    if (item && actionId === "pr") await this.checkPullRequest(model, item);
    const merge = item && actionId === "push" && this.merges.get(item.directory);
    if (merge && item.checkout) {
      this.merges.delete(item.directory);
      this.refuseIfAtWork(model, item, merge);
      await commitMerge(this.git(item.checkout.folder), merge);
    }
    const units =
      item && ["archive", "worktree-remove"].includes(actionId) && unitsIn(model.items, item);
    const backup = units ? await backUpIgnored(this.git, units, this.backups) : undefined;
    const args = [...argumentsOf(action, inputs), ...(draft ? ["--draft"] : [])];
    const run = () => this.cli.json(operation(actionId, item), root, args, outcomeSchema);
    try {
      // A push changes no document, and can wait on the network for minutes.
      return {
        ...(await (actionId === "push" ? run() : this.cli.runExclusive(root, run))),
        backup,
      };
    } catch (error) {
      const checkout = item?.checkout;
      const isPushed =
        actionId === "pr" && checkout && (await isOnRemote(this.git, model.workbase, checkout));
      const stays = merge
        ? `The merge of ${merge.source} stays in ${merge.branch}.`
        : isPushed && `${checkout.branch} is on the remote all the same.`;
      throw stays ? new Problem(`${messageOf(error)} ${stays}`) : error;
    } finally {
      await model.refresh();
    }
  }

  /**
   * Makes several changes under one lock, and reads the workbase once, afterwards. `job` must not wait
   * for the user, nor call `perform` or `write`.
   */
  async write<T>(model: WorkbaseModel, job: (writer: WorkbaseWriter) => Promise<T>): Promise<T> {
    const { workbase } = model;
    try {
      const writer = new WorkbaseWriter(this.cli, workbase);
      return await this.cli.runExclusive(workbase.root, () => job(writer));
    } finally {
      await model.refresh();
    }
  }

  /** Resolves to the path of the task's document. */
  async createTask(
    model: WorkbaseModel,
    { epic, ...task }: Omit<NewTask, "epic"> & { readonly epic?: WorkItem },
  ): Promise<string> {
    await this.check(model, epic, epic ? "task-create-in-epic" : "task-create");
    return this.write(model, (writer) => writer.createTask({ ...task, epic: epic?.key }));
  }

  /** What `idProblem` checks an id against. It costs one call of the CLI, so read it once for a dialog. */
  takenNames(model: WorkbaseModel): Promise<TakenNames> {
    return readTakenNames(this.cli, this.git, model);
  }

  /** Throws if the id is bad or taken. */
  async checkId(model: WorkbaseModel, use: IdUse, id: string): Promise<void> {
    const problem = idProblem(id, use, await this.takenNames(model));
    if (problem) throw new Problem(problem);
  }

  /** The branches of a repository that work can start from. The first is the best default. */
  bases(model: WorkbaseModel, repo: string): Promise<string[]> {
    return basesOf(this.git, model, repo);
  }

  private sessionsIn(model: WorkbaseModel, item: WorkItem): SessionSummary[] {
    const folders = foldersOf(model, item);
    return this.services.summaries
      .all()
      .filter(({ directory }) => folders.some((folder) => isWithin(folder, directory)));
  }

  private async previewPush(model: WorkbaseModel, item: WorkItem): Promise<string[]> {
    this.merges.delete(item.directory);
    const { folder, ...checkout } = await refuseUnlessPushable(this.git, item);
    const remote = model.workbase.delivery?.remote ?? "origin";
    const merge = await mergeBeforePush(this.git(folder), { ...checkout, remote });
    if (!merge) return [];
    this.refuseIfAtWork(model, item, merge);
    this.merges.set(item.directory, merge);
    return [describeMerge(merge)];
  }

  private refuseIfAtWork(model: WorkbaseModel, item: WorkItem, { source }: BaseMerge): void {
    if (this.atWork(model, item).length === 0) return;
    throw blocked(
      `Nothing was published. ${item.key} needs a merge of ${source} first, and a session is at work in it. Wait for that, or stop it.`,
    );
  }

  private async checkPullRequest({ workbase }: WorkbaseModel, item: WorkItem): Promise<void> {
    const checkout = await refuseUnlessPushable(this.git, item);
    await refuseUnlessProposable(this.cli, this.git(checkout.folder), workbase, checkout);
  }
}

function operation(actionId: WorkbaseAction, item: WorkItem | undefined): string {
  return `${verbs[actionId]} ${item?.key ?? "the workbase"}`;
}

/** The folders of the item and of its members. */
function foldersOf({ items }: WorkbaseModel, item: WorkItem): string[] {
  return items.flatMap(({ id, parentId, directory }) =>
    id === item.id || parentId === item.id ? directory : [],
  );
}
