import { relative, sep } from "node:path";
import { capitalize, joinPresent, oneLine, plural } from "../../../base/format";
import { isSameFile } from "../merge-files";
import type { FilePlan } from "./file-plan";
import type { UndoPlan } from "./undo-plan";

export interface UndoDialogText {
  readonly question: string;
  readonly detail: string;
  /** The label of the button that touches only the session's own work. */
  readonly confirmLabel: string;
  /**
   * The label of the button that also overwrites conflicting or unclear changes, if there are any.
   */
  readonly overwrite?: string;
  /** For a rewind that would change files, the label of the button that changes none. */
  readonly keepFiles?: string;
  /** Nobody else's work is involved, so a redo can go ahead without the dialog. */
  readonly needsNoConfirmation: boolean;
  /** `detail` with every file named, if it does not name them all. */
  readonly fullDetail?: string;
}

const namedAtMost = 12;

/**
 * Shortens a list of files by collapsing the fullest folders into one entry each, such as
 * `dist/ (40 files)`, so that a stray file among many is still named.
 */
function collapseFolders(names: readonly string[]): string[] {
  let entries = names.map((name) => ({ name, count: 1 }));
  while (entries.length > namedAtMost) {
    const byFolder = Map.groupBy(entries, ({ name }) => name.split(sep)[0] ?? "");
    const [fullest] = [...byFolder].sort(([, a], [, b]) => b.length - a.length);
    if (!fullest || fullest[1].length === 1) break;
    const [folder, { length: count }] = fullest;
    entries = [
      ...entries.filter(({ name }) => name.split(sep)[0] !== folder),
      { name: folder + sep, count },
    ];
  }
  const shown = entries.slice(0, namedAtMost);
  const more = entries.slice(namedAtMost).reduce((sum, { count }) => sum + count, 0);
  const words = shown.map(
    ({ name, count }) => oneLine(name) + (count > 1 ? ` (${count} files)` : ""),
  );
  return more > 0 ? [...words, `and ${more} more`] : words;
}

function questionOf({ operation, reverses, target, rewind }: UndoPlan): string {
  if (operation.revert) {
    const file = `“${oneLine(operation.revert.name)}”`;
    if (!target)
      return `Restore ${file} from before it was ${operation.revert.stands ? "restored" : "reverted"}?`;
    if (target.checkout) return `Revert the branch's changes to ${file}?`;
    return `Revert ${target.turn ? "this turn's" : "all of the session's"} changes to ${file}?`;
  }
  const { turns = 1 } = operation;
  const prompt = `“${oneLine(operation.prompt, 60)}”`;
  if (rewind) return `Rewind to before ${prompt}?`;
  const turn = turns > 1 ? `the ${turns} turns from ${prompt} on` : `the turn ${prompt}`;
  if (!reverses) return `${capitalize(operation.action)} ${turn}?`;
  return `Restore the files from before the last ${reverses.action} of ${turn}?`;
}

/** Says what each button would do to each file. `unsaved` are the plan's files with unsaved changes. */
export function formatUndoDialog(plan: UndoPlan, unsaved: readonly string[] = []): UndoDialogText {
  let collapsed = false;
  const question = formatPlan(plan, unsaved, (names) => {
    collapsed ||= names.length > namedAtMost;
    return ` ${collapseFolders(names).join(", ")}`;
  });
  const onePerLine = (names: string[]): string => names.map((name) => `\n  ${name}`).join("");
  return collapsed
    ? { ...question, fullDetail: formatPlan(plan, unsaved, onePerLine).detail }
    : question;
}

function formatPlan(
  plan: UndoPlan,
  unsaved: readonly string[],
  formatNames: (names: string[]) => string,
): UndoDialogText {
  const { files, operation, existed, onlyCopies, notInSnapshots, obstructed, emptyRepositories } =
    plan;
  const verb = plan.rewind ? "Rewind" : capitalize(operation.action);
  const list = (words: string, paths: readonly string[]): string | false =>
    paths.length > 0 &&
    `${words}:${formatNames(paths.map((it) => relative(operation.directory, it)))}`;
  const where = (test: (file: FilePlan) => unknown): string[] =>
    files.filter(test).map(({ path }) => path);
  const changing = (test: (file: FilePlan) => unknown): string[] =>
    where((file) => !isSameFile(file.current, file.safeResult) && test(file));
  const conflicting = where(({ conflict }) => conflict);
  const overwrite = conflicting.length > 0 ? `Overwrite and ${verb}` : undefined;
  const back = operation.action === "redo" ? "Changes again" : "Changes back";

  const effects = [
    list(
      "Deletes",
      changing(({ safeResult }) => !safeResult),
    ),
    list(
      "Brings back",
      changing(({ current }) => !current),
    ),
    list(
      back,
      changing((it) => it.current && it.safeResult && !it.merged),
    ),
    list(
      `${back}, and keeps the other edits`,
      changing((it) => it.current && it.safeResult && it.merged),
    ),
  ];
  const left = [
    list(
      "Leaves, because the same part was edited since",
      where((it) => it.conflict === "clash" && it.current),
    ),
    list(
      "Leaves, because it was deleted or moved since",
      where((it) => it.conflict === "clash" && !it.current),
    ),
    list(
      "Leaves what may be someone else's change",
      where((it) => it.conflict === "unclear"),
    ),
    list("Leaves, because it was there before the turn and no snapshot has it", existed),
    list("Leaves, because it was made from a deleted file that no snapshot has", onlyCopies),
    list("Leaves, because it is in no snapshot", notInSnapshots),
    list("Leaves, because a folder or a link is in its place", obstructed),
    list("May miss changes, because of a repository with no commit", emptyRepositories),
    plan.whyFilesStay,
    plan.hasBackgroundCommand &&
      "A command of this session still runs in the background, and is not stopped.",
  ];
  const overwritten = [
    list(
      `“${overwrite}” also deletes`,
      where((it) => it.conflict && !it.overwriteResult),
    ),
    list(
      `“${overwrite}” also overwrites`,
      where((it) => it.conflict && it.overwriteResult && it.current),
    ),
    list(
      `“${overwrite}” also brings back`,
      where((it) => it.conflict && it.overwriteResult && !it.current),
    ),
  ];
  const touchesFiles = overwrite !== undefined || effects.some(Boolean);
  const keepFiles = plan.rewind && touchesFiles ? "Keep Files" : undefined;
  const { hiddenTurns = 0 } = plan;
  const later = (plan.prompts ?? 1) - 1;
  const paragraphs = [
    plan.rewind &&
      `Hides ${plural(plan.prompts ?? 1, "prompt")} with all replies, and puts this one in the composer. Redo takes this back until you send a message.`,
    !plan.rewind &&
      later > 0 &&
      `This also hides ${plural(later, "later prompt")} of that turn, queued or sent while it ran. To keep the first, use “Rewind to here” on a later one.`,
    joinPresent(effects, "\n") || (overwrite ? `“${verb}” changes no file.` : "No file changes."),
    touchesFiles &&
      hiddenTurns > 0 &&
      `This includes the changes of ${plural(hiddenTurns, "hidden turn")}, which you kept earlier.`,
    joinPresent(left, "\n"),
    joinPresent(overwritten, "\n"),
    list("Saves your unsaved changes first", unsaved),
    plan.target?.checkout &&
      "This takes out every change to the file that the branch's review shows, whoever made it. Commits and staged changes stay as they are.",
    plan.reverses &&
      !operation.revert &&
      !plan.changesConversation &&
      "The conversation stays as it is.",
    keepFiles && `“${keepFiles}” rewinds only the conversation.`,
    touchesFiles && "A copy is kept: “Restore Files from Before Undo or Redo” takes this back.",
  ];
  return {
    question: questionOf(plan),
    detail: joinPresent(paragraphs, "\n\n"),
    confirmLabel: unsaved.length > 0 ? `Save and ${verb}` : verb,
    overwrite,
    keepFiles,
    needsNoConfirmation: !left.some(Boolean) && unsaved.length === 0,
  };
}
