import * as vscode from "vscode";
import { formatCost, oneLine } from "../../../base/format";
import { messageOf } from "../../../base/problem";
import { distinctTitle } from "../../../sessions/candidates";
import { cancelled, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { pickOne } from "../../../shell/dialogs/pick";
import { confirm } from "../../../shell/dialogs/report";
import { hasReached, parseDollars } from "../dollars";
import { modeMeanings, modeNames, modeScope, permissionModes, type PermissionMode } from "../mode";
import type { LimitServices } from "../services";

export type DialogContext = LimitServices & Pick<SessionServices, "summaries">;

export async function askCostLimit(
  { costLimits, summaries }: DialogContext,
  rootId: string,
): Promise<Result> {
  const { title = "", cost = 0, costLimit } = summaries.get(rootId) ?? {};
  const fallback = costLimits.defaultFor(rootId);
  const read = (text: string) => (text.trim() ? parseDollars(text) : undefined);
  const text = await vscode.window.showInputBox({
    title: `Cost limit for “${oneLine(title, 40)}”`,
    value: costLimit?.dollars.toFixed(2),
    placeHolder: `Dollars, or 0 for no limit. Empty: ${fallback ? `the setting, ${formatCost(fallback)}` : "no limit"}.`,
    prompt: `${cost > 0 ? `It has cost ${formatCost(cost)}. ` : ""}A limit includes sub-agents, and holds only while a window is connected. Cost is known only after each step, and a model with no price never reaches a limit.`,
    ignoreFocusOut: true,
    validateInput(typed) {
      try {
        const limit = read(typed) ?? fallback;
        if (!hasReached(cost, limit)) return undefined;
        const message = `It has already cost ${formatCost(cost)}. With a limit of ${formatCost(limit)} it does no more work.`;
        return { message, severity: vscode.InputBoxValidationSeverity.Warning };
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  return text === undefined ? cancelled : costLimits.set(rootId, read(text));
}

export async function askMode(context: DialogContext, rootId: string): Promise<Result> {
  const current = context.permissionModes.of(rootId).mode;
  const items = permissionModes.map((mode) => ({
    mode,
    label: modeNames[mode],
    description: mode === current ? "current" : undefined,
    detail: modeMeanings[mode],
  }));
  const picked = await pickOne(items, {
    title: `Permission mode for “${oneLine(distinctTitle(context.summaries.get(rootId) ?? { title: "" }), 40)}”`,
    placeHolder: "It covers sub-agents, and holds only while a window is connected",
  });
  return picked ? chooseMode(context, rootId, picked.mode) : cancelled;
}

export async function confirmAllowAll(subject: string): Promise<boolean> {
  const detail = `The agent can then run any command and change any file that you can, without asking. Only a command that is seen to publish, such as git push, still asks.\n\n${modeScope}`;
  return (await confirm(`Allow all for ${subject}?`, detail, ["Allow All"])) !== undefined;
}

/** For a choice made by hand. "Allow all" is confirmed once for each session. */
export async function chooseMode(
  { permissionModes: modes, summaries }: DialogContext,
  rootId: string,
  mode: PermissionMode,
): Promise<Result> {
  const title = `“${oneLine(distinctTitle(summaries.get(rootId) ?? { title: "" }), 60)}”`;
  if (mode === "all" && !modes.of(rootId).confirmed && !(await confirmAllowAll(title)))
    return cancelled;
  return modes.set(rootId, mode);
}
