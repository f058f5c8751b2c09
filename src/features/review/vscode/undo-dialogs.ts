import * as vscode from "vscode";
import { realPath } from "../../../base/files/paths";
import { joinPresent, oneLine } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { SingleFlight } from "../../../base/single-flight";
import { distinctTitleOf } from "../../../sessions/candidates";
import { untilTypingPauses } from "../../../sessions/drafts/typing-pause";
import { cancelled, resultOf, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { runCommand } from "../../../shell/commands/run-command";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { confirm, notify, report, withStatus } from "../../../shell/dialogs/report";
import { diskPathOf } from "../../../shell/editor/checkout-uri";
import { isUnsaved } from "../../../shell/editor/unsaved";
import type { ReviewServices } from "../services";
import { formatUndoDialog } from "../undo/dialog-text";
import type { UnsavedTexts } from "../undo/file-plan";
import type { RevertTarget } from "../undo/revert";
import type { Direction, UndoPlan } from "../undo/undo-plan";
import type { Reviews } from "./reviews";

type Services = Pick<SessionServices, "store" | "sessionActions" | "drafts"> &
  Pick<ReviewServices, "diffStats" | "undo"> & { readonly reviews: Reviews };

const listAll = "List All Files";

function unsavedDocuments(): [path: string, document: vscode.TextDocument][] {
  return vscode.workspace.textDocuments.flatMap((document) => {
    const path = diskPathOf(document.uri);
    return path && isUnsaved(document) ? [[realPath(path), document]] : [];
  });
}

async function unsavedTexts(): Promise<UnsavedTexts> {
  const texts = new Map<string, Buffer>();
  for (const [path, document] of unsavedDocuments()) {
    const bytes = await vscode.workspace.encode(document.getText(), {
      encoding: document.encoding,
    });
    texts.set(path, Buffer.from(bytes));
  }
  return texts;
}

/** Asks before an undo, a redo, a revert or a restore, and then carries it out. */
export class UndoDialogs {
  /** A second click joins the first, so that it cannot undo a second turn. */
  private readonly underWay = new SingleFlight<Result>();

  constructor(private readonly services: Services) {}

  move(sessionId: string, direction: Direction): Promise<Result> {
    const plan = async () => {
      await this.services.sessionActions.load(sessionId);
      return this.services.undo.plan(sessionId, direction, await unsavedTexts());
    };
    return this.once(`${direction} ${sessionId}`, plan, direction === "redo");
  }

  /**
   * Hides everything from a prompt on. `files` says what happens to their changes: with `ask`, the
   * dialog is left out if it would have nothing to say about files.
   */
  rewind(sessionId: string, promptId: string, files: "undo" | "keep" | "ask"): Promise<Result> {
    const rewind = { promptId, keepFiles: files === "keep" };
    const plan = async () => this.services.undo.planRewind(sessionId, rewind, await unsavedTexts());
    return this.once(`undo ${sessionId}`, plan, files !== "undo");
  }

  revert(target: RevertTarget): Promise<Result> {
    return this.once(`revert ${target.paths[0]}`, async () =>
      this.services.undo.planRevert(target, await unsavedTexts()),
    );
  }

  restore(sessionId?: string, picked?: number): Promise<Result> {
    return this.once("restore", async () =>
      this.services.undo.planRestore(sessionId, await unsavedTexts(), picked),
    );
  }

  /** Asks what to restore, if there are reverts from before the last operation. */
  async pickAndRestore(): Promise<Result> {
    const operations = await this.services.undo.restorable();
    if (operations.length < 2) return this.restore();
    const items = operations.map(({ at, action, revert, prompt, root }) => ({
      at,
      label: noIcons(oneLine(revert?.name ?? prompt, 80)),
      description: `before the ${action} of ${new Date(at).toLocaleString()}`,
      detail: noIcons(root),
    }));
    const options = { title: "Restore Files" };
    const item = await pickOne(items, options);
    return item ? this.restore(undefined, item.at) : cancelled;
  }

  /** `mayGoAhead`: there is no dialog unless there is something to choose or to warn of. */
  private once(key: string, plan: () => Promise<UndoPlan>, mayGoAhead = false): Promise<Result> {
    const askedAt = performance.now();
    return this.underWay.run(key, async () =>
      this.carryOut(await withStatus("Checking the files", plan), mayGoAhead, askedAt),
    );
  }

  private async carryOut(plan: UndoPlan, mayGoAhead: boolean, askedAt: number): Promise<Result> {
    const { undo, diffStats, sessionActions, reviews, drafts } = this.services;
    const { action, revert, root } = plan.operation;
    const sessionId = plan.operation.sessionId || undefined;
    const unsaved = () =>
      unsavedDocuments().filter(([it]) => plan.files.some(({ path }) => path === it));
    const { question, detail, confirmLabel, overwrite, keepFiles, fullDetail, ...text } =
      formatUndoDialog(
        plan,
        unsaved().map(([path]) => path),
      );
    const buttons = [confirmLabel, keepFiles, overwrite, fullDetail && listAll].flatMap(
      (label) => label ?? [],
    );
    const session = this.services.store.get(sessionId ?? "")?.session;
    const where = session && `Session: “${oneLine(distinctTitleOf(session), 60)}”`;
    const asks = !mayGoAhead || !text.needsNoConfirmation || keepFiles;
    if (asks) await untilTypingPauses(drafts, askedAt);
    const choice = asks
      ? await confirm(question, joinPresent([detail, where], "\n\n"), buttons)
      : confirmLabel;
    if (choice === listAll)
      await runCommand("agency.showText", "Files.txt", `${question}\n\n${fullDetail}\n`);
    if (!choice || choice === listAll) return { status: "cancelled", sessionId };
    if (choice === keepFiles && plan.rewind) {
      const rewind = { ...plan.rewind, keepFiles: true };
      return this.carryOut(await undo.planRewind(plan.operation.sessionId, rewind), true, askedAt);
    }
    for (const [, document] of unsaved()) await document.save();
    const [[stuck] = []] = unsaved();
    if (stuck)
      throw blocked(
        `${stuck} could not be saved, so nothing was done. Save or revert it, then try again.`,
      );
    const apply = async (): Promise<void> => {
      const status = plan.files.length > 0 ? "Changing the files" : "Changing the conversation";
      const at = await withStatus(status, () => undo.apply(plan, choice === overwrite));
      const isWhole = choice === overwrite || !overwrite;
      const Restore = async () => report(await this.restore(sessionId, at).catch(resultOf));
      if (action === "revert" && isWhole && plan.files.length > 0)
        notify("info", `Reverted ${revert?.name}.`, { Restore });
    };
    await (revert ? reviews.reloadAfter(sessionId, root, apply) : apply());
    diffStats.recheck();
    // OpenCode reports a redo like the end of a run, which would otherwise cause a notification.
    return plan.changesConversation && sessionId
      ? sessionActions.markViewed(sessionId)
      : { status: "done", sessionId };
  }
}
