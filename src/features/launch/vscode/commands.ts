import * as z from "zod/mini";
import { cancelled } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { nonEmpty } from "../../../shell/commands/arguments";
import { commandsWith, type Command } from "../../../shell/commands/command";
import { inViewTitle, onWorkbaseRow } from "../../../shell/commands/menus";
import { report } from "../../../shell/dialogs/report";
import type { Shell } from "../../../shell/shell";
import { SessionButton } from "../../../shell/tree-row";
import type { WorkbaseServices } from "../../workbase";
import { itemCommandsWith, selectedItemOf, workbaseNamed } from "../../workbase/vscode";
import { launchBatch, readyTargets, type Batch } from "../ready-work";
import type { LaunchServices } from "../services";
import { withProgress } from "./progress";
import { queueCommands, type QueueContext } from "./queue-commands";
import { pickReadyWork } from "./ready-work-picker";
import { setupCommands, type SetupContext } from "./setup-commands";
import type { StartWork } from "./start-work";

type Context = Pick<
  SessionServices,
  "agency" | "connection" | "preferredAgent" | "git" | "onError"
> &
  Pick<Shell, "panels"> &
  Pick<WorkbaseServices, "workbases"> &
  Pick<LaunchServices, "newWork" | "launchQueue"> & { readonly startWork: StartWork };

const readyArgument = z.strictObject({
  directory: z.optional(nonEmpty),
  targets: z.optional(z.array(nonEmpty).check(z.minLength(1))),
  agent: z.optional(nonEmpty),
});

async function batchNamed(
  context: Context,
  { directory, targets, agent }: z.infer<typeof readyArgument>,
): Promise<Batch> {
  const model = await workbaseNamed(context, directory);
  return { model, agent, targets: targets ?? (await readyTargets(context.agency, model)) };
}

const command = commandsWith<Context>();
const itemCommand = itemCommandsWith<Context>();

export const commands: readonly Command<Context & SetupContext & QueueContext>[] = [
  command({
    id: "agency.startWork",
    title: "Start Agency Work",
    category: false,
    description: "Starts or continues a session.",
    icon: "play",
    keybinding: { key: "ctrl+shift+alt+s", mac: "cmd+shift+alt+s", win: "shift+alt+s" },
    menus: [
      inViewTitle("tasks", "navigation@1"),
      onWorkbaseRow("can-start", "inline@1"),
      onWorkbaseRow("can-start", "1_act@1"),
    ],
    argument: z.strictObject({
      directory: z.optional(nonEmpty),
      target: z.optional(nonEmpty),
      prompt: z.optional(z.string()),
      agent: z.optional(nonEmpty),
      model: z.optional(nonEmpty),
      variant: z.optional(nonEmpty),
      continue: z.optional(z.boolean()),
      promptless: z.optional(z.boolean()),
      worktree: z.optional(z.boolean()),
      base: z.optional(nonEmpty),
      branch: z.optional(nonEmpty),
      includeChanges: z.optional(z.boolean()),
    }),
    async run({ startWork, launchQueue, panels }, { argument, clicked }) {
      if (argument) return startWork.withArgument(argument);
      if (clicked instanceof SessionButton) {
        const composer = launchQueue.unstarted.handOver(clicked.id);
        if (composer) panels.open(composer);
        return { status: "done" };
      }
      const selected = selectedItemOf(clicked);
      return selected ? startWork.onItem(selected) : startWork.interactive();
    },
  }),
  command({
    id: "agency.startReadyWork",
    title: "Start Ready Work",
    description: "Starts several Agency tasks or phases at once.",
    icon: "run-all",
    palette: "agency.workbase",
    menus: [inViewTitle("workbase", "navigation@1")],
    argument: readyArgument,
    async run(context, { argument, clicked }) {
      const batch = await (argument
        ? batchNamed(context, argument)
        : pickReadyWork(context, clicked));
      if (!batch) return cancelled;
      const open = (sessionId: string): void =>
        context.panels.openLaunched(sessionId, { fromComposer: false });
      return report(
        await withProgress((progress) =>
          launchBatch(context.newWork, batch, { ...progress, open }),
        ),
      );
    },
  }),
  itemCommand({
    id: "agency.continueWork",
    title: "Continue Work",
    description: "Continues an Agency task whose status is `working`.",
    mayAsk: true,
    icon: "debug-continue",
    palette: "agency.workbase",
    menus: [onWorkbaseRow("can-continue", "inline@1"), onWorkbaseRow("can-continue", "1_act@1")],
    ask: "Continue Agency Work",
    filter: ({ item }) => item.unit && item.status === "working",
    run: ({ startWork }, selected) => startWork.onItem(selected),
  }),
  ...setupCommands,
  ...queueCommands,
];
