import * as vscode from "vscode";
import { oneLine } from "../../../base/format";
import { blocked } from "../../../base/problem";
import {
  describeRequest,
  savedRule,
  type Permission,
  type Question,
  type Reply,
  type Request,
} from "../../../platform/opencode/data/request";
import type { SessionSummary } from "../../../sessions/session-summary";
import { whyAsked } from "../../../shell/commands/arguments";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { askKept, type TextStore } from "../../../shell/dialogs/text-box";

/** `panel`: the request needs more room than a quick pick has. `diff`: the user wants to see the edit. */
export type Picked = Reply | "panel" | "diff" | undefined;

type Item = vscode.QuickPickItem & { readonly pick: () => Picked | Thenable<Picked> };

/** Rows appear after this delay, so that a double click on the previous picker cannot choose one. */
const doubleClickTime = 500;

/** No row is active at first, so an Enter that is still held from the previous step answers nothing. */
async function choose(title: string, placeholder: string, items: Item[]): Promise<Picked> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = noIcons(title);
  picker.placeholder = placeholder;
  picker.busy = picker.ignoreFocusOut = true;
  picker.show();
  const timer = setTimeout(() => {
    picker.busy = false;
    picker.items = items;
    picker.activeItems = [];
  }, doubleClickTime);
  const item = await new Promise<Item | undefined>((resolve) => {
    picker.onDidAccept(() => picker.selectedItems[0] && resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
  });
  clearTimeout(timer);
  picker.dispose();
  return item?.pick();
}

/** The one pending request, or the one of several that the user picks. */
export async function pickRequest(
  summaries: readonly SessionSummary[],
  clicked: unknown,
): Promise<Request | undefined> {
  const items = summaries.flatMap(({ title, requests }) =>
    requests.map((request) => ({
      request,
      label: noIcons(oneLine(describeRequest(request))),
      description: noIcons(oneLine(title, 40)),
    })),
  );
  if (items.length === 0) throw blocked("Nothing is waiting for an answer.");
  const options = { title: "Answer which request?", placeHolder: whyAsked(clicked) };
  return (items.length === 1 ? items[0] : await pickOne(items, options))?.request;
}

export function pickPermission(
  permission: Permission,
  subject: string,
  reasonKeeper: () => TextStore,
): Promise<Picked> {
  // What does not fit on one line cannot be judged here.
  if (subject.length > 80 || subject.includes("\n")) return Promise.resolve("panel");
  const items: (Item | false)[] = [
    permission.edits.length > 0 && { label: "$(diff) Show the proposed edit", pick: () => "diff" },
    { label: "$(check) Allow once", pick: () => ({ kind: "allow", scope: "once" }) },
    permission.saves.length > 0 && {
      label: "$(check-all) Always allow",
      description: noIcons(`saves ${savedRule(permission)}`),
      pick: () => ({ kind: "allow", scope: "always" }),
    },
    {
      label: "$(close) Reject…",
      pick: async () => {
        const reason = await askKept(reasonKeeper(), {
          title: `Reject ${permission.action}`,
          prompt: "Why? The agent is told. Leave it empty to give no reason.",
          optional: true,
          multiline: true,
        });
        return reason === undefined ? undefined : { kind: "reject", reason };
      },
    },
  ];
  return choose(
    `Allow ${permission.action}?`,
    subject,
    items.filter((item) => item !== false),
  );
}

/** A single choice with a short question is answered here. Any other form is left to the panel. */
export function pickAnswer(question: Question): Promise<Picked> {
  const [field, ...more] = question.fields;
  if (!field || more.length > 0) return Promise.resolve("panel");
  const answer = (value: string | boolean): Reply => ({
    kind: "answer",
    answer: { [field.key]: value },
  });
  const description = describeRequest(question);
  if (oneLine(description) !== description) return Promise.resolve("panel");
  const items: Item[] = [];
  if (field.type === "boolean") {
    items.push(
      { label: "Yes", pick: () => answer(true) },
      { label: "No", pick: () => answer(false) },
    );
  } else if (field.type === "string" && field.options?.length) {
    for (const { label, description = "", value } of field.options) {
      items.push({
        label: noIcons(label),
        description: noIcons(description),
        pick: () => answer(value),
      });
    }
    if (field.custom) items.push({ label: "$(edit) Write another answer…", pick: () => "panel" });
  } else {
    return Promise.resolve("panel");
  }
  items.push({ label: "$(close) Dismiss the question", pick: () => ({ kind: "dismiss" }) });
  return choose(oneLine(description), "Choose an answer", items);
}
