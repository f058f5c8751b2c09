// Checks the id of a new or renamed epic, task or phase before Agency sees it.
import { slugOf } from "../../base/format";
import { readArchive } from "../../platform/agency/archive";
import type { AgencyCli } from "../../platform/agency/cli";
import type { ItemLocation } from "../../platform/agency/workbase";
import type { GitIn } from "../../platform/git/git";
import { branchesOf } from "./repository-branches";
import type { WorkbaseModel } from "./workbase-model";

type Named = Pick<ItemLocation, "kind" | "key">;

export interface TakenNames {
  readonly items: readonly Named[];
  readonly archived: readonly Named[];
  /** `owner` is the key of the unit that has the branch, which Git may not have yet. */
  readonly branches: readonly { repo: string; branch: string; owner?: string }[];
}

/** What an id is for. */
export interface IdUse {
  readonly kind: ItemLocation["kind"];
  /** The task of a phase. */
  readonly task?: string;
  /** The repository that gets the branch. By default, every repository is checked. */
  readonly repo?: string;
  /** The id names no new branch, as in a rename. An epic's never does. */
  readonly noBranch?: boolean;
}

const longestId = 100;

export async function readTakenNames(
  cli: AgencyCli,
  gitIn: GitIn,
  model: WorkbaseModel,
): Promise<TakenNames> {
  const [archived] = await Promise.all([readArchive(cli, model.workbase), model.current()]);
  const { items, available } = model;
  const inGit = available.repositories.map(async (repo) =>
    (await branchesOf(gitIn, model, repo)).map((branch) => ({ repo, branch })),
  );
  const owned = items.flatMap(({ key, checkout }) => (checkout ? { ...checkout, owner: key } : []));
  return { items, archived, branches: [...owned, ...(await Promise.all(inGit)).flat()] };
}

/** The branch of a new task or phase, as Agency names it. */
export function branchFor(id: string, task?: string): string {
  return task ? `task/${task}-${id}` : `task/${id}`;
}

/** Why the id is bad or taken, with one to use instead. `undefined` if it is fine. */
export function idProblem(id: string, use: IdUse, taken: TakenNames): string | undefined {
  const problem = formProblem(id) ?? clash(id, use, taken);
  return problem && `${problem} Try "${suggestId(id, use, taken)}".`;
}

/** The first words of a text, in the letters that an id allows. Empty if it has none. */
export function idFrom(text: string): string {
  // In upper case, "ß" is "SS".
  return slugOf(
    text
      .toUpperCase()
      .normalize("NFD")
      .replace(/[^\s -~]/g, ""),
  );
}

/** A free id that is made of the first words of a text. */
export function suggestId(text: string, use: IdUse, taken: TakenNames): string {
  const stem = idFrom(text) || use.kind;
  let id = stem;
  for (let number = 2; clash(id, use, taken); number++) id = `${stem}-${number}`;
  return id;
}

function formProblem(id: string): string | undefined {
  if (!id) return "An id cannot be empty.";
  if (/[^\w.-]/.test(id)) return 'An id has only the letters a to z, digits, "-", "_" and ".".';
  if (!/^[a-z\d]/i.test(id)) return "An id starts with a letter or a digit.";
  // Agency accepts these, and then Git refuses the branch when the work starts.
  if (/\.\.|\.$|\.lock$/.test(id)) return 'An id cannot contain "..", or end in "." or ".lock".';
  return id.length > longestId ? `An id has at most ${longestId} characters.` : undefined;
}

/** Names are compared without case, since the workbase may be cloned on macOS or Windows. */
function clash(id: string, use: IdUse, taken: TakenNames): string | undefined {
  const { kind, task, repo, noBranch } = use;
  const key = task ? `${task}/${id}` : id;
  const same = (it: Named): boolean =>
    it.kind === kind && it.key.toLowerCase() === key.toLowerCase();
  const active = taken.items.find(same);
  const other = active ?? taken.archived.find(same);
  if (other) {
    const where = active ? "exists already" : "is in the archive";
    const byCase = other.key === key ? "" : ", and ids must differ by more than case";
    return `The ${kind} "${other.key}" ${where}${byCase}.`;
  }
  if (kind === "epic" || noBranch) return undefined;
  const wanted = `${branchFor(id, task)}/`.toLowerCase();
  const found = taken.branches.find(
    (it) => it.repo === (repo ?? it.repo) && `${it.branch}/`.toLowerCase().startsWith(wanted),
  );
  if (!found) return undefined;
  const whose = found.owner ? `belongs to ${found.owner}` : `exists already in ${found.repo}`;
  return `The branch "${found.branch}" ${whose}.`;
}
