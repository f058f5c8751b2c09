import { joinPresent } from "../../../base/format";

export type FieldValue = string | number | boolean | readonly string[];
export type Answer = Readonly<Record<string, FieldValue>>;

export interface Choice {
  readonly value: string;
  readonly label: string;
  readonly description?: string;
}

interface Condition {
  readonly key: string;
  readonly op: "eq" | "neq";
  readonly value: string | number | boolean;
}

export type Field = {
  readonly key: string;
  readonly title?: string;
  readonly description?: string;
  readonly required?: boolean;
  readonly hidden?: boolean;
  readonly when?: readonly Condition[];
  readonly default?: FieldValue;
} & (
  | {
      readonly type: "string";
      readonly options?: readonly Choice[];
      readonly custom?: boolean;
      readonly placeholder?: string;
      readonly format?: string;
    }
  | { readonly type: "multiselect"; readonly options: readonly Choice[]; readonly custom?: boolean }
  | { readonly type: "number" | "integer"; readonly minimum?: number; readonly maximum?: number }
  | { readonly type: "boolean" }
  | { readonly type: "external"; readonly url: string }
);

export interface Question {
  readonly kind: "question";
  readonly id: string;
  readonly sessionId: string;
  /** Absent for an agent's own questions. */
  readonly title?: string;
  readonly fields: readonly Field[];
  /** Set if an MCP server asks. `shared`: it is shown in several sessions, and is for one of them. */
  readonly server?: {
    readonly name: string;
    readonly directory: string;
    readonly shared?: boolean;
  };
}

/** The `sessionId` of an MCP server's question, since OpenCode does not say which session it is for. */
export const noSession = "global";

export interface Edit {
  readonly file: string;
  readonly patch: string;
}

export interface Permission {
  readonly kind: "permission";
  readonly id: string;
  readonly sessionId: string;
  readonly action: string;
  readonly resources: readonly string[];
  /** The patterns that "always" would save. */
  readonly saves: readonly string[];
  /** OpenCode 1 forgets such a rule when its server stops. */
  readonly savesUntilRestart?: boolean;
  /** OpenCode 1 rejects the agent's other permissions without the reason, and that ends the turn. */
  readonly siblingsEndTurn?: boolean;
  readonly edits: readonly Edit[];
  /** The tool call that asks. */
  readonly callId?: string;
  /** The arguments of an MCP tool, where OpenCode gives them. */
  readonly input?: Readonly<Record<string, unknown>>;
  readonly note?: string;
}

/** A question or a permission that an agent is waiting on. */
export type Request = Question | Permission;

export type Reply =
  | { readonly kind: "answer"; readonly answer: Answer }
  | { readonly kind: "dismiss" }
  | { readonly kind: "allow"; readonly scope: "once" | "always" }
  | { readonly kind: "reject"; readonly reason?: string };

/** What an "always" has saved for a project. */
export interface SavedRule {
  readonly id: string;
  readonly action: string;
  /** A pattern, such as `git *`. */
  readonly resource: string;
}

/** The part of the back end that reads and answers requests. */
export interface RequestCalls {
  /** The pending requests of all sessions in exactly that directory. */
  requests(directory: string): Promise<Request[]>;
  reply(request: Request, reply: Reply): Promise<void>;
  /** The rules of the directory's project, which its worktrees share. */
  savedRules(directory: string): Promise<SavedRule[]>;
  removeSavedRule(id: string): Promise<void>;
}

/** For a row or a notification, which cannot draw Markdown. A glob such as `src/**` stays. */
export function unbolded(text: string): string {
  return text.replace(/(?<=^|\s)\*\*([^*\s/][^*\n]*)\*\*/g, "$1");
}

/** One line that says what is asked. */
export function describeRequest(request: Request): string {
  if (request.kind === "permission") {
    const { action, input } = request;
    const subject = input ? listArguments(input).join(", ") : namedResources(request).join("; ");
    return joinPresent([`Allow ${action}`, subject], ": ");
  }
  if (request.server)
    return joinPresent([request.server.name, unbolded(request.title ?? "")], ": ");
  const [first, ...more] = request.fields;
  const text = unbolded(first?.description ?? first?.title ?? request.title ?? "Question");
  return more.length > 0 ? `${text} (+${more.length} more)` : text;
}

/** A permission for a whole tool has the one resource `*`, which says nothing. */
export function namedResources({ resources }: Permission): string[] {
  return resources.filter((resource) => resource !== "*");
}

/** Each argument of a tool call, as `name: value`. */
export function listArguments(input: Readonly<Record<string, unknown>>): string[] {
  return Object.entries(input).map(
    ([key, value]) =>
      `${key}: ${typeof value === "string" ? value : JSON.stringify(value, undefined, 2)}`,
  );
}

/** The rule that "always" saves, and for how long. */
export function savedRule({ action, saves, savesUntilRestart }: Permission): string {
  const rule = saves.includes("*") ? `every ${action}` : `${action} for ${saves.join(", ")}`;
  return `${savesUntilRestart ? "for this folder, until OpenCode restarts" : "for this project"}: ${rule}`;
}

/** The fields whose conditions hold, and the answer made of those fields alone. */
export function applicable(
  fields: readonly Field[],
  values: Readonly<Record<string, FieldValue | undefined>>,
): { fields: Field[]; answer: Answer } {
  const answer: Record<string, FieldValue> = {};
  const holds = ({ key, op, value }: Condition): boolean => {
    const given = answer[key];
    if (given === undefined) return false;
    const equal = typeof given === "object" ? given.includes(String(value)) : given === value;
    return equal === (op === "eq");
  };
  const shown = fields.filter((field) => {
    if (!(field.when ?? []).every(holds)) return false;
    const value = values[field.key] ?? field.default ?? (field.type === "boolean" ? false : "");
    if (value !== "") answer[field.key] = value;
    return true;
  });
  return { fields: shown, answer };
}

/** The key of the form entry for text that the user types beside a field's options. */
export function customTextKey({ key }: Field): string {
  return `${key}\u0000own`;
}

/** The words in a form's entries that the user typed, as opposed to picked. */
export function typedText(request: Request, entries: Answer): string {
  const fields = request.kind === "question" ? request.fields : [];
  const options = fields.flatMap((field) => ("options" in field && field.options) || []);
  return Object.values(entries)
    .flat()
    .filter((value) => typeof value === "string" && !options.some((it) => it.value === value))
    .filter((value) => String(value).trim())
    .join("\n")
    .trim();
}

/** The typed text that a reply leaves out, such as text typed beside the option that was picked. */
export function unsentText(request: Request, entries: Answer, reply: Reply): string {
  const left = { ...entries };
  if (reply.kind === "reject" && reply.reason?.trim() === String(left.reason).trim())
    delete left.reason;
  if (reply.kind === "answer" && request.kind === "question") {
    for (const field of request.fields.filter(({ key }) => key in reply.answer)) {
      const own = customTextKey(field);
      delete left[field.key];
      if ([reply.answer[field.key]].flat().includes(String(left[own]).trim())) delete left[own];
    }
  }
  return typedText(request, left);
}
