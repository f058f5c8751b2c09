import { readFile, writeFile } from "node:fs/promises";
import { argumentsOf, outcomeSchema } from "../agency/actions";
import type { Action, ActionId, Outcome } from "../agency/actions";
import type { AgencyCli } from "../agency/cli";
import type { WorkItem } from "../agency/graph";
import { isLive } from "../model/card";
import { blocked, Problem } from "../model/problem";
import type { Task, Tasks } from "../model/tasks";
import { isWithin } from "../process/paths";
import type { Board } from "./board";

export type Deed = Exclude<ActionId, "work">;

const verbs: Record<Deed, string> = {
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
};

export interface NewTask {
  readonly epic?: WorkItem;
  readonly id: string;
  readonly description: string;
  readonly repo: string;
  readonly base: string;
  /** Takes the place of the prose that Agency's template has. */
  readonly body?: string;
}

/** Takes epics, tasks and phases through Agency's own commands. */
export class Lifecycle {
  constructor(
    private readonly cli: AgencyCli,
    private readonly tasks: Tasks,
  ) {}

  /** The action, if it can be taken now. Otherwise throws why not. */
  async check(board: Board, item: WorkItem | undefined, deed: Deed): Promise<Action> {
    const action = (await board.current()).action(item, deed);
    const why = action ? action.blockedReason : "It is no longer in the workbase";
    if (!action || why) throw blocked(`Agency cannot ${operation(deed, item)}: ${why}.`);
    // Archiving moves the folder that the session runs in, and Agency does not know of sessions.
    if (item && deed === "archive" && this.atWork(board, item).length > 0) {
      throw blocked(`A session is still at work in ${item.key}. Stop it, then archive.`);
    }
    return action;
  }

  /** The live sessions in an item and in its members. */
  atWork(board: Board, item: WorkItem): Task[] {
    const members = board.items.filter(({ id, parentId }) => [id, parentId].includes(item.id));
    return this.tasks
      .all()
      .filter(({ state }) => isLive(state))
      .filter((task) => members.some(({ directory }) => isWithin(directory, task.directory)));
  }

  async perform(
    board: Board,
    item: WorkItem | undefined,
    deed: Deed,
    { inputs = {}, draft = false }: { inputs?: Record<string, string>; draft?: boolean } = {},
  ): Promise<Outcome> {
    const { root } = board.workbase;
    const action = await this.check(board, item, deed);
    const args = [...argumentsOf(action, inputs), ...(draft ? ["--draft"] : [])];
    const run = () => this.cli.json(operation(deed, item), root, args, outcomeSchema);
    try {
      // A push changes no document, and can wait on the network for minutes.
      return await (deed === "push" ? run() : this.cli.inTurn(root, run));
    } finally {
      await board.refresh();
    }
  }

  /** Resolves to the path of the task's document. */
  async createTask(board: Board, { epic, body, ...inputs }: NewTask): Promise<string> {
    const deed = epic ? "task-create-in-epic" : "task-create";
    const { documentPath } = await this.perform(board, epic, deed, { inputs });
    if (!documentPath) throw new Problem(`Agency created ${inputs.id}, and did not say where.`);
    if (body === undefined) return documentPath;
    // The front matter is Agency's, and stays as it is.
    const [head] = /^---\r?\n.*?^---\r?\n/ms.exec(await readFile(documentPath, "utf8")) ?? [];
    if (head) await writeFile(documentPath, `${head}\n${body.trim()}\n`);
    return documentPath;
  }
}

function operation(deed: Deed, item: WorkItem | undefined): string {
  return `${verbs[deed]} ${item?.key ?? "the workbase"}`;
}
