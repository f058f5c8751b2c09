// Reads the plan in an agent's reply. Accepts the many spellings and shapes that models use, and keeps
// whatever it cannot place, as a task's notes or as remarks.
import { randomUUID } from "node:crypto";
import { joinPresent } from "../../base/format";
import { messageOf } from "../../base/problem";
import { isFields } from "../../base/storage/merge-row";
import {
  findBlock,
  isUnclosed,
  listOf,
  parseLoosely,
  textOf,
  withoutLeaks,
  type BlockKind,
  type Fields,
} from "../interview";
import { idFrom } from "../workbase";
import { criteriaIn, mostTasks, type PlanDraft, type PlannedTask } from "./draft";
import type { Bases } from "./workbase-facts";

export interface Proposal {
  /** As much of the plan as could be read. */
  readonly draft?: PlanDraft;
  /** The rest of the reply. */
  readonly remarks: string;
  /** A sentence on what is wrong with the reply. */
  readonly fault?: string;
}

interface Setting {
  /** The spec's title, for an epic that the agent did not name. */
  readonly title: string;
  readonly bases: Bases;
  /** The plan so far, which fills in what the agent leaves out. */
  readonly draft?: PlanDraft;
}

/** In lower case and without punctuation, the likeliest first. */
const spellings = {
  wrapper: ["agencyplan", "plan"],
  tasks: ["tasks", "subtasks", "steps", "items", "stories", "workitems", "plan"],
  id: ["id", "taskid", "epicid", "slug", "key", "number"],
  title: ["title", "name", "task"],
  outcome: ["outcome", "description", "goal", "summary", "objective", "deliverable"],
  criteria: ["criteria", "acceptancecriteria", "acceptance", "ac", "donewhen", "definitionofdone"],
  notes: ["notes", "note"],
  repo: ["repo", "repository", "repoalias", "project"],
  base: ["base", "basebranch"],
  dependsOn: [
    "dependson",
    "dependencies",
    "deps",
    "depends",
    "after",
    "requires",
    "blockedby",
    "needs",
    "prerequisites",
  ],
};

function hasKey(source: string, names: readonly string[]): boolean {
  return new RegExp(`\\b(?:${names.join("|")})["']?\\s*:`, "i").test(source.replace(/[_-]/g, ""));
}

const planBlock: BlockKind = {
  name: "plan",
  opens: /^ {0,3}(?:\{|\[\s*(?:\{|$))/,
  score(source) {
    const { tasks, outcome, title } = spellings;
    const isPlan =
      hasKey(source, ["tasks", "epic", "outcome", "dependson", "acceptancecriteria"]) ||
      (hasKey(source, tasks) && hasKey(source, [...outcome, ...title]));
    return isPlan ? 3 : 0;
  },
};

function plain(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** An object whose fields are taken out one by one, so that the rest can be shown. */
class Unread {
  private readonly fields: Map<string, unknown>;

  constructor(fields: Fields) {
    this.fields = new Map(Object.entries(fields).filter(([, value]) => value !== null));
  }

  take(names: readonly string[], fits: (value: unknown) => boolean = () => true): unknown {
    for (const name of names)
      for (const [key, value] of this.fields)
        if (plain(key) === name && fits(value) && this.fields.delete(key)) return value;
    return undefined;
  }

  text(names: readonly string[]): string {
    return this.lines(names).join("\n");
  }

  lines(names: readonly string[]): string[] {
    return listOf(this.take(names)).map(shown).filter(Boolean);
  }

  rest(): string[] {
    return [...this.fields].flatMap(([key, it]) => (shown(it) ? `${key}: ${shown(it)}` : []));
  }
}

/** Unlike `textOf`, it leaves out no part of an object. */
function shown(value: unknown): string {
  if (Array.isArray(value)) return value.map(shown).filter(Boolean).join(", ");
  if (!isFields(value)) return textOf(value);
  const entries = Object.entries(value);
  if (entries.length === 1 && /^(text|description|criterion)$/.test(entries[0]?.[0] ?? ""))
    return shown(entries[0]?.[1]);
  return new Unread(value).rest().join("; ");
}

/** `names` are the words by which a dependency may refer to the item. */
function readNaming(fields: Unread): { id: string; outcome: string; names: string[] } {
  const given = fields.text(spellings.id);
  const title = fields.text(spellings.title);
  const said = fields.text(spellings.outcome);
  const isId = (text: string): boolean => /^\S*[^\d\s]\S*$/.test(text);
  const id = [given, /[-_]/.test(title) ? title : ""].find(isId) ?? "";
  // An id of several words is repaired. It is prose only if nothing else is, or if the repair drops words.
  const repaired = /\s/.test(given) ? idFrom(given) : undefined;
  const isProse =
    repaired !== undefined &&
    (!(title || said) || plain(repaired) !== plain(given.normalize("NFD")));
  const lines = [isProse && given, title !== id && title, said];
  const outcome = joinPresent([...new Set(lines)], "\n\n");
  return {
    id: id || repaired || idFrom(outcome.split("\n")[0] ?? ""),
    outcome,
    names: [given, title, said],
  };
}

function readTask(given: unknown, index: number, { bases, draft }: Setting, usual: Usual) {
  const fields = new Unread(isFields(given) ? given : { outcome: given });
  const naming = readNaming(fields);
  const id = naming.id || `task-${index + 1}`;
  const known = draft?.tasks.find((task) => task.id === id);
  const repositories = [...bases.keys()];
  const only = repositories.length === 1 ? repositories[0] : undefined;
  const named = fields.text(spellings.repo) || usual.repo || known?.repo || only || "";
  const repo = bases.has(named)
    ? named
    : (repositories.find((it) => plain(it) === plain(named)) ?? named);
  const knownBase = known?.repo === repo ? known.base : undefined;
  const base = fields.text(spellings.base) || usual.base || knownBase || bases.get(repo)?.[0] || "";
  const criteria = criteriaIn(fields.text(spellings.criteria)).join("\n");
  const wanted = listOf(fields.take(spellings.dependsOn)).map((it) => textOf(it) || shown(it));
  const notes = joinPresent([fields.text(spellings.notes), ...fields.rest()], "\n");
  const task = { key: randomUUID(), id, outcome: naming.outcome, criteria, notes, repo, base };
  return { task, names: naming.names, wanted };
}

/** What the agent gave once, for all the tasks. */
type Usual = Pick<PlannedTask, "repo" | "base">;

function withDependencies(read: readonly ReturnType<typeof readTask>[]): PlannedTask[] {
  // Positions count from 1, unless one of them is 0.
  const first = read.some(({ wanted }) => wanted.includes("0")) ? 0 : 1;
  function keyOf(name: string): string | undefined {
    const number = /^(?:task|step|t)?[\s#-]*(\d+)$/i.exec(name)?.[1];
    const named = (word = "") =>
      plain(word)
        ? read.find(({ task, names }) =>
            [task.id, ...names].some((it) => plain(it) === plain(word)),
          )
        : undefined;
    const isNumbered = read.some(({ names }) => /^\d+$/.test(names[0] ?? ""));
    const byPosition = number && !isNumbered ? read[Number(number) - first] : undefined;
    return (read.find(({ task }) => task.id === name) ?? named(name) ?? named(number) ?? byPosition)
      ?.task.key;
  }
  return read.map(({ task, wanted }) => {
    const keys = wanted.flatMap(
      (name) =>
        keyOf(name) ?? name.split(/\s*(?:[,;\n]|\band\b)\s*/).map((part) => keyOf(part) ?? part),
    );
    const real = keys.filter((key) => !/^(?:none|nothing|n\/a|-|)$/i.test(key));
    return { ...task, dependsOn: [...new Set(real)] };
  });
}

/** Several objects in a row parse as a list: either tasks, or one plan in parts. */
function topOf(value: unknown): Unread {
  if (isFields(value)) {
    const top = new Unread(value);
    const isPlan = (it: unknown): boolean => isFields(it) && ("tasks" in it || "epic" in it);
    const inner = top.take(spellings.wrapper, isPlan) as Fields | undefined;
    const others = Object.entries(value).filter(([, it]) => it !== inner);
    return new Unread({ ...Object.fromEntries(others), ...inner });
  }
  const list = Array.isArray(value) ? value : [];
  const parts = list.filter(isFields).flatMap(Object.entries);
  const isWhole = parts.some(([key]) => key === "tasks") && new Map(parts).size === parts.length;
  return new Unread(isWhole && list.every(isFields) ? Object.fromEntries(parts) : { tasks: list });
}

function readDraft(
  value: unknown,
  setting: Setting,
): { draft: PlanDraft; rest: string[]; count: number } {
  const top = topOf(value);
  const given = top.take(["epic"]);
  const epic = isFields(given) ? new Unread(given) : top;
  const isList = (it: unknown): boolean => typeof it === "object";
  const found = top.take(spellings.tasks, isList) ?? epic.take(spellings.tasks, isList);
  const isMap = isFields(found) && !("outcome" in found);
  const list = isMap
    ? Object.entries(found).map(([id, it]) => ({ id, ...(isFields(it) ? it : { outcome: it }) }))
    : listOf(found).filter(shown);
  const { id, outcome, names } = readNaming(epic);
  const word =
    epic === top && shown(given) ? readNaming(new Unread({ id: given, outcome })) : undefined;
  const usual = {
    repo: top.text(spellings.repo) || epic.text(spellings.repo),
    base: top.text(spellings.base) || epic.text(spellings.base),
  };
  const read = list.slice(0, mostTasks).map((it, index) => readTask(it, index, setting, usual));
  const earlier = setting.draft;
  const draft = {
    id: word?.id || (names[0] && id) || earlier?.id || id || idFrom(setting.title),
    outcome: (word?.outcome ?? outcome) || earlier?.outcome || setting.title,
    tasks: withDependencies(read),
  };
  const rest = [...new Set([top, epic])].flatMap((it) => it.rest());
  return { draft, rest: [...rest, ...list.slice(mostTasks).map(shown)], count: list.length };
}

/** `stoppedEarly`: the model reached its output limit. */
export function readProposal(reply: string, setting: Setting, stoppedEarly = false): Proposal {
  const text = withoutLeaks(reply).trim();
  const unread = (fault: string): Proposal => ({ remarks: text, fault });
  // A block may begin in the middle of a sentence.
  const lines = text
    .replace(/(?<=[:.] ?)(?=```\w|\{"(?:epic|tasks)")(?<!":\s?)/g, "\n")
    .split("\n");
  const block = findBlock(lines, planBlock);
  if (!block) return unread("The reply has no plan in it.");
  let value: unknown;
  try {
    value = parseLoosely(block.source);
  } catch (error) {
    return unread(`The plan is not valid JSON (${messageOf(error)}).`);
  }
  const { draft, rest, count } = readDraft(value, setting);
  if (count === 0) return unread("The plan has no tasks.");
  const talk = [lines.slice(0, block.start), lines.slice(block.end), rest];
  const remarks = joinPresent(
    talk.map((part) => part.join("\n").trim()),
    "\n\n",
  );
  const isOpenEnded = block.end >= lines.length && !/(?:```|~~~|>)$/.test(text);
  const fault =
    count > mostTasks
      ? `The plan has ${count} tasks, and only the first ${mostTasks} fit in one epic.`
      : isOpenEnded && (stoppedEarly || isUnclosed(block.source))
        ? "The reply was cut off, so tasks may be missing."
        : undefined;
  return { draft, remarks, fault };
}
