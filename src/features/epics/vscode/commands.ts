import * as z from "zod/mini";
import { nameSome } from "../../../base/list-names";
import { blocked, Problem } from "../../../base/problem";
import { chooseAgent } from "../../../sessions/admission/agents";
import { cancelled } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { nonEmpty, whyAsked } from "../../../shell/commands/arguments";
import { commandsWith, type Command, type CommandInput } from "../../../shell/commands/command";
import { onWorkbaseRow } from "../../../shell/commands/menus";
import { pickAgent } from "../../../shell/dialogs/agent-picker";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { report, withStatus } from "../../../shell/dialogs/report";
import { bringCommits, missingCommits } from "../../launch";
import { unitsIn, type WorkbaseServices } from "../../workbase";
import {
  itemCommandsWith,
  itemRow,
  selectedItemOf,
  whichWorkbase,
  workbaseNamed,
  type SelectedItem,
} from "../../workbase/vscode";
import { onlyWhileOpen } from "../epic-run";
import type { EpicRuns } from "../epic-runs";
import { showOverview } from "./notices";

type Context = Pick<SessionServices, "connection" | "git"> &
  Pick<WorkbaseServices, "workbases"> & { readonly epicRuns: EpicRuns };

const command = commandsWith<Context>();
const itemCommand = itemCommandsWith<Context>();

const epicArgument = z.strictObject({
  target: nonEmpty,
  directory: z.optional(nonEmpty),
  agent: z.optional(nonEmpty),
});

/** How the palette asks which epic: the picker's title, what it offers, and what to say if that is nothing. */
interface Question {
  readonly title: string;
  readonly fits: (selected: SelectedItem) => boolean;
  readonly none: string;
}

async function pickEpic(context: Context, { title, fits, none }: Question, clicked: unknown) {
  const model = await whichWorkbase(context, undefined);
  if (!model) return undefined;
  const epics = model.items.filter((item) => item.kind === "epic" && fits({ model, item }));
  if (epics.length === 0) throw blocked(none);
  const picked = await pickOne(epics.map(itemRow), {
    title,
    placeHolder: whyAsked(clicked),
  });
  return picked && { model, item: picked.item };
}

async function whichEpic(
  context: Context,
  { argument, clicked }: CommandInput<z.infer<typeof epicArgument>>,
  question: Question,
): Promise<SelectedItem | undefined> {
  if (!argument) return selectedItemOf(clicked) ?? pickEpic(context, question, clicked);
  const { directory, target } = argument;
  const model = await workbaseNamed(context, directory);
  const find = () => model.itemAt(target) ?? model.itemAt(`epics/${target}`);
  // The caller may have made the epic a moment ago.
  if (!find()) await model.refresh();
  const item = find();
  if (item?.kind === "epic") return { model, item };
  throw new Problem(
    `The workbase has no epic at "${target}". Name its id, or its folder, such as epics/my-epic.`,
  );
}

/** Shows what will happen, and resolves to the agent if the user agrees. */
async function askToRun(
  { connection, epicRuns }: Context,
  { model, item }: SelectedItem,
): Promise<string | undefined> {
  const agents = await (await connection.connectOrStart()).agents(model.workbase.root);
  const ready = unitsIn(model.items, item).filter((unit) => unit.ready && unit.status === "open");
  const first =
    ready.length > 0
      ? `Ready now: ${nameSome(ready.map(({ key }) => key))}`
      : "Nothing is ready now";
  let agent = epicRuns.usualAgent(model, item) ?? chooseAgent(agents, undefined).id;
  for (;;) {
    const run = {
      label: `$(run-all) Run as ${noIcons(agent)}`,
      description: noIcons(first),
      detail: onlyWhileOpen,
    };
    const picked = await pickOne([run, { label: "$(hubot) Change agent…" }], {
      title: noIcons(`Run Epic: ${item.key}`),
      placeHolder: "Starts each unit when it is ready. Never publishes or marks anything done.",
    });
    if (!picked || picked === run) return picked && agent;
    agent = (await pickAgent(agents, agent)) ?? agent;
  }
}

export const commands: readonly Command<Context>[] = [
  command({
    id: "agency.runEpic",
    title: "Run Epic",
    description: "Starts each unit of an epic when it is ready, or resumes a paused epic.",
    icon: "run-all",
    palette: "agency.workbase",
    menus: ["inline@0", "1_act@0"].map((group) =>
      onWorkbaseRow("is-epic unfinished(?!.*epic-running)", group),
    ),
    argument: epicArgument,
    async run(context, input) {
      const selected = await whichEpic(context, input, {
        title: "Run Epic",
        fits: ({ item }) => !item.finished,
        none: "The workbase has no unfinished epic. Plan or create one first.",
      });
      if (!selected) return cancelled;
      const { model, item } = selected;
      const agent = input.argument ? input.argument.agent : await askToRun(context, selected);
      if (!input.argument && !agent) return cancelled;
      const run = () => context.epicRuns.run(model, item, agent);
      return report(await withStatus(`Starting ${item.key}`, run), showOverview);
    },
  }),
  command({
    id: "agency.pauseEpic",
    title: "Pause Epic",
    description: "Keeps a running epic from starting further units.",
    icon: "debug-pause",
    palette: "agency.workbase",
    menus: ["inline@0", "1_act@0"].map((group) => onWorkbaseRow("epic-running", group)),
    argument: epicArgument,
    async run(context, input) {
      const { epicRuns } = context;
      const isRunning = ({ model, item }: SelectedItem) =>
        epicRuns.of(model, item)?.state === "running";
      const selected = await whichEpic(context, input, {
        title: "Pause Epic",
        fits: isRunning,
        none: 'No epic is running. "Agency: Run Epic" starts one.',
      });
      return selected
        ? report(await epicRuns.pause(selected.model, selected.item), showOverview)
        : cancelled;
    },
  }),
  itemCommand({
    id: "agency.startHeldUnit",
    title: "Start Held Unit",
    description: "Starts a task or phase that its running epic holds back.",
    palette: false,
    menus: [onWorkbaseRow("can-release", "1_act@0")],
    ask: "Start Held Unit",
    async run({ epicRuns }, { model, item }) {
      const result = await withStatus(`Starting ${item.key}`, () => epicRuns.release(model, item));
      // A unit that is held again has had its own notification.
      return result.status === "blocked" ? result : report(result);
    },
  }),
  itemCommand({
    id: "agency.updateBase",
    title: "Update Base",
    description: "Fast-forwards a unit's base to the remote's, and the unit's branch to its base.",
    palette: false,
    menus: [onWorkbaseRow("can-update-base", "1_act@0")],
    ask: "Update Base",
    async run({ epicRuns, git }, { model, item }) {
      await withStatus(`Updating the base of ${item.key}`, () => bringCommits(git, model, item));
      void epicRuns.advance();
      const missing = await missingCommits(git, model, item);
      if (missing) throw blocked(missing.message);
    },
  }),
];
