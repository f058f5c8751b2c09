import { basename } from "node:path";
import { joinPresent, oneLine } from "../../../base/format";
import type { Agent } from "../../../platform/opencode/data/backend";
import type { Session } from "../../../platform/opencode/data/session";
import { chooseAgent } from "../../../sessions/admission/agents";
import { recipientOf } from "../../../sessions/admission/recipient";
import { distinctTitleOf } from "../../../sessions/candidates";
import { worktreeChoice } from "../../../sessions/drafts/draft";
import { newWorkKey } from "../../../sessions/drafts/drafts";
import { newestRoot } from "../../../sessions/newest-root";
import type { SessionServices } from "../../../sessions/services";
import { pickAgent } from "../../../shell/dialogs/agent-picker";
import {
  draftChangeFor,
  pickModel,
  type ModelPickerServices,
} from "../../../shell/dialogs/model-picker";
import { pickWithPrompt, type ActionRow } from "../../../shell/dialogs/prompt-picker";
import type { WorktreeServices } from "../../worktrees";
import type { Launch } from "../launcher";
import type { LaunchServices } from "../services";
import type { Place } from "./place-picker";
import { pickWorktreeOptions } from "./worktree-picker";

type Services = Pick<SessionServices, "connection" | "drafts" | "git"> &
  ModelPickerServices &
  Pick<WorktreeServices, "worktrees"> &
  Pick<LaunchServices, "launchRecipients">;

type Action =
  "start" | "continue" | "worktree" | "options" | "open" | "agent" | "model" | "compose";
type Item = ActionRow<Action>;

/** What the picker has to learn from the service. */
export interface LaunchOptions {
  readonly agents: readonly Agent[];
  /** The folder whose agents and models apply. It exists, which a task's checkout may not yet. */
  readonly agentsAt: string;
  /** The session that Continue would take. */
  readonly earlier?: Session;
}

export async function readLaunchOptions(
  { connection }: Services,
  directory: string,
  agentsAt: string,
): Promise<LaunchOptions> {
  const backend = await connection.connectOrStart();
  const [agents, earlier] = await Promise.all([
    backend.agents(agentsAt),
    newestRoot(backend, directory),
  ]);
  return { agents, agentsAt, earlier };
}

/**
 * Asks for the prompt, and shows what Enter will do and as which agent. Typing is saved as a draft.
 */
export async function pickLaunch(
  services: Services,
  place: Place,
  pending: Promise<LaunchOptions>,
): Promise<Launch | "compose" | undefined> {
  const { drafts, launchRecipients } = services;
  const { directory, target, item } = place;
  const key = newWorkKey(place);
  const usual = item?.unit && item.status === "working" ? "continue" : "start";
  const continues = (action: Action): boolean =>
    action === "continue" || (action !== "start" && usual === "continue");
  const branches = !item && (await services.worktrees.isPossibleIn(directory));
  const agentFor = (action: Action, { agents, earlier }: LaunchOptions): string =>
    launchRecipients.agentName(drafts.get(key).agent, continues(action) ? earlier : undefined) ??
    chooseAgent(agents, undefined).id;

  function items(options: LaunchOptions | undefined): Item[] {
    // A model or an effort that was picked in the composer is still part of the draft.
    const { model, variant, worktree, base, branch, includeChanges } = drafts.get(key);
    const as = (action: Action) =>
      options &&
      joinPresent(
        [
          `as ${agentFor(action, options)}`,
          model && `with ${model}`,
          variant && `at ${variant} effort`,
        ],
        " ",
      );
    const earlier = options?.earlier && `“${oneLine(distinctTitleOf(options.earlier), 40)}”`;
    const row = (action: Action, label: string, ...facts: (string | undefined)[]): Item => ({
      action,
      label,
      description: joinPresent(facts, " "),
    });
    const start = row("start", "$(play) Start", "a new session", as("start"));
    const resume = row(
      "continue",
      "$(debug-continue) Continue",
      earlier ?? (options && "in a new session"),
      as("continue"),
    );
    const inPlace = usual === "continue" ? [resume, start] : earlier ? [start, resume] : [start];
    const branchOff = row(
      "worktree",
      "$(git-branch) Start in a new worktree",
      branch && `on ${branch},`,
      `from ${base || "the last commit"}${includeChanges ? " with your changes" : ""},`,
      as("worktree"),
    );
    return [
      ...(!branches ? inPlace : worktree ? [branchOff, ...inPlace] : [...inPlace, branchOff]),
      row("open", "$(comment) Open without prompt", as("open")),
      row("agent", "$(hubot) Change agent…", options && agentFor(usual, options)),
      row("model", "$(sparkle) Change model…", model),
      ...(branches
        ? [row("options", "$(git-branch) Worktree options…", "base, branch, uncommitted changes")]
        : []),
      row("compose", "$(edit) Write in the composer", "for files, images and effort"),
    ];
  }

  async function changeModel(options: LaunchOptions): Promise<void> {
    const { earlier, agentsAt } = options;
    const backend = await services.connection.connectOrStart();
    const choice =
      continues(usual) && earlier ? await launchRecipients.choiceToContinue(backend, earlier) : {};
    const picks = { ...drafts.get(key), agent: agentFor(usual, options) };
    const picked = await pickModel(services, {
      title: "Run with which model?",
      directory: agentsAt,
      current: (offer) => recipientOf(picks, choice, offer).model,
    });
    if (picked) drafts.add(key, draftChangeFor(picked, picks));
  }

  for (;;) {
    const action = await pickWithPrompt(drafts, {
      title: `Start Agency Work: ${item?.key ?? basename(directory)}`,
      placeholder: item
        ? "Anything to add to the task's prompt? (optional)"
        : "What should the agent do?",
      draftKey: key,
      rows: items(undefined),
      fullRows: pending.then(items),
    });
    if (action === undefined || action === "compose") return action;
    if (action === "options") {
      await pickWorktreeOptions(services, directory);
      continue;
    }
    const options = await pending;
    if (action === "agent") {
      const agent = await pickAgent(options.agents, agentFor(usual, options));
      if (agent) drafts.add(key, { agent });
      continue;
    }
    if (action === "model") {
      await changeModel(options);
      continue;
    }
    const { text: prompt, model, variant } = drafts.get(key);
    const agent = agentFor(action, options);
    return {
      directory,
      target,
      prompt,
      agent,
      model,
      variant,
      continue: continues(action),
      promptless: action === "open",
      ...worktreeChoice({ ...drafts.get(key), worktree: action === "worktree" }),
    };
  }
}
