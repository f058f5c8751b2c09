// A rename moves an item's folder, and a split moves a task's checkout. Agency does not know that
// sessions, drafts and windows are tied to those paths.
import { join, relative } from "node:path";
import { canonicalDirectory, isWithin } from "../../base/files/paths";
import { joinPresent } from "../../base/format";
import { nameSome } from "../../base/list-names";
import { blocked, messageOf, Problem } from "../../base/problem";
import { readArchive } from "../../platform/agency/archive";
import type { WorkItem } from "../../platform/agency/graph";
import { placeAt, type ItemLocation } from "../../platform/agency/workbase";
import { canStop } from "../../sessions/cards/card";
import { newWorkKey } from "../../sessions/drafts/drafts";
import type { SessionServices } from "../../sessions/services";
import { branchFor } from "./ids";
import { checkedOutIn } from "./shape-rules";
import { warnOfLooseWork } from "./unit-loose-work";
import { isInQueue, type WorkbaseActions } from "./workbase-actions";
import type { WorkbaseModel } from "./workbase-model";

export type FolderMovesOptions = Pick<
  SessionServices,
  "agency" | "summaries" | "drafts" | "git" | "folders"
>;

const taskOf = ({ kind, key }: WorkItem): string | undefined =>
  kind === "phase" ? key.split("/")[0] : undefined;

export class FolderMoves {
  constructor(
    private readonly services: FolderMovesOptions,
    private readonly actions: WorkbaseActions,
  ) {}

  /** Throws if the item cannot be renamed now. Otherwise resolves to what the user should know first. */
  async previewRename(model: WorkbaseModel, item: WorkItem, id?: string): Promise<string[]> {
    const { agency, git } = this.services;
    const { warnings, checkedOut } = await this.checkRename(model, item, id);
    const [archived, ...loose] = await Promise.all([
      readArchive(agency, model.workbase),
      ...checkedOut.map((unit) => warnOfLooseWork(git, model.workbase, unit, { deleting: true })),
    ]);
    const members = archived.filter(({ parentId }) => parentId === item.id).map(({ key }) => key);
    return [
      checkedOut.length > 0 &&
        `Agency cannot rename a folder that holds a checkout, so the checkout of ${nameSome(checkedOut.map(({ key }) => key))} is deleted first. Its branch and commits stay, and starting the work makes it again.`,
      ...loose.flat(),
      ...warnings,
      members.length > 0 &&
        `Its archived work (${nameSome(members)}) can be restored only while it is called ${item.key}.`,
    ].filter((sentence) => sentence !== false);
  }

  /** Resolves to the item's new place, and to what became of its checkouts and sessions. */
  async rename(model: WorkbaseModel, item: WorkItem, id: string, removeCheckout = false) {
    const { warnings, checkedOut } = await this.checkRename(model, item, id);
    const task = taskOf(item);
    await this.actions.checkId(model, { kind: item.kind, task, noBranch: true }, id);
    if (checkedOut.length > 0 && !removeCheckout) {
      const next = "Pass removeCheckout to delete it first. Its branch stays.";
      throw blocked(`Agency cannot rename ${item.key} while it has a checkout. ${next}`);
    }
    const place = placeAt(model.workbase, item.kind, joinPresent([task, id], "/"));
    const phases = model.items.filter((it) => it.kind === "phase" && it.parentId === item.id);
    const notes: string[] = [];
    try {
      for (const unit of checkedOut) {
        const { backup } = await this.actions.perform(model, unit, "worktree-remove");
        notes.push(`The checkout of ${unit.key} was deleted.`);
        if (backup) notes.push(`Its ignored files are in ${backup}.`);
      }
      await this.actions.perform(model, item, "rename", { inputs: { id } });
    } catch (error) {
      throw notes.length > 0 ? new Problem([messageOf(error), ...notes].join(" ")) : error;
    }
    this.carryDrafts(model, item, place.kind, place.key);
    for (const phase of phases) {
      this.carryDrafts(model, phase, "phase", id + phase.key.slice(item.key.length));
    }
    return { place, notes: [...notes, ...warnings] };
  }

  /** As `previewRename`, for adding a phase to a task. */
  async previewSplit(model: WorkbaseModel, task: WorkItem): Promise<string[]> {
    await this.actions.check(model, task, "split");
    if (!task.unit) return [];
    const hasSessions = await this.checkFolder(task, join(task.directory, "code"), "add the phase");
    return [
      checkedOutIn(model.items, task).length > 0 &&
        "Its checkout moves into the first phase, with its branch and any uncommitted files.",
      hasSessions &&
        "Its past sessions stay under the task, and know only the checkout's old path. To go on with that work, start the first phase.",
    ].filter((sentence) => sentence !== false);
  }

  /** Takes the unsent first prompt and the unsent summary of an item to its new place. */
  carryDrafts(
    { workbase }: WorkbaseModel,
    from: ItemLocation,
    kind: ItemLocation["kind"],
    key: string,
  ): void {
    const { drafts, folders } = this.services;
    const to = placeAt(workbase, kind, key);
    const keys = [
      (place: ItemLocation) => `summary:${place.directory}`,
      ...[workbase.root, ...folders()].map(
        (directory) => (place: ItemLocation) =>
          newWorkKey({ directory, target: relative(workbase.root, place.directory) }),
      ),
    ];
    for (const keyOf of keys) {
      const draft = drafts.get(keyOf(from));
      if (!draft.text && draft.attachments.length === 0) continue;
      // The new place has no session to continue.
      drafts.add(keyOf(to), { ...draft, continue: undefined });
      drafts.removeSent(keyOf(from), draft);
    }
  }

  private async checkRename(model: WorkbaseModel, item: WorkItem, id?: string) {
    const checkedOut = checkedOutIn(model.items, item);
    // Checkouts are not watched, so what Agency last said of them may be old.
    if (checkedOut.length > 0) await model.refresh();
    const hasSessions = await this.checkFolder(item, item.directory, "rename it");
    await this.actions.check(model, item, "rename");
    for (const unit of checkedOut) {
      const why = model.action(unit, "worktree-remove")?.blockedReason;
      const lead = `${item.key} can be renamed only once the checkout of ${unit.key} is deleted`;
      if (why) throw blocked(`${lead}, and Agency refuses that: ${why}.`);
    }
    const warning = `Its past sessions stay in the Tasks view. OpenCode ties them to the old folder, so they can be continued only if you rename it back to ${item.key}.`;
    const inherited = id ? this.warnOfInherited(model, item, id) : [];
    return { checkedOut, warnings: [...(hasSessions ? [warning] : []), ...inherited] };
  }

  /** A session belongs to whatever has its folder, so an id that other work once had comes with its sessions. */
  hadSessions({ directory }: ItemLocation, before = Infinity): boolean {
    const sessions = this.services.summaries.all();
    return sessions.some((it) => it.created < before && isWithin(directory, it.directory));
  }

  private warnOfInherited({ workbase }: WorkbaseModel, item: WorkItem, id: string): string[] {
    const task = taskOf(item);
    const isRenamedBack = item.checkout?.branch === branchFor(id, task);
    const place = placeAt(workbase, item.kind, joinPresent([task, id], "/"));
    if (isRenamedBack || !this.hadSessions(place)) return [];
    return [
      `Earlier work was called ${place.key}. With that id, this ${item.kind} gets that work's past sessions and their cost, and Continue Work goes on in them.`,
    ];
  }

  /** Throws if something is using the folder that would move. Resolves to whether the item has had sessions. */
  private async checkFolder(item: WorkItem, moving: string, then: string): Promise<boolean> {
    const { summaries, folders } = this.services;
    const sessions = summaries.all().filter(({ directory }) => isWithin(item.directory, directory));
    if (sessions.some(canStop)) {
      throw blocked(`A session is still at work in ${item.key}. Stop it, then ${then}.`);
    }
    if (sessions.some(isInQueue)) {
      throw blocked(`${item.key} is queued to start. Take it out of the queue, then ${then}.`);
    }
    await this.actions.refuseIfInUse(item, [item.directory]);
    for (const folder of folders()) {
      if (isWithin(moving, (await canonicalDirectory(folder)) ?? folder)) {
        throw blocked(
          `This window has ${folder} open, which would move. Open the workbase, then ${then}.`,
        );
      }
    }
    // Only the latest sessions are loaded, and none while OpenCode is not running.
    return (
      sessions.length > 0 || (item.kind !== "epic" && !["open", "dropped"].includes(item.status))
    );
  }
}
