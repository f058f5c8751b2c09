import * as vscode from "vscode";
import { oneLine } from "../../../base/format";
import { selectable } from "../../../sessions/admission/agents";
import {
  defaultVariant,
  picksFor,
  recipientOf,
  variantsOf,
  type Offer,
  type Picks,
} from "../../../sessions/admission/recipient";
import { pickAgent } from "../../../shell/dialogs/agent-picker";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { namesOf } from "../names";
import { fewestCandidates, mostCandidates } from "../start";

type Row = vscode.QuickPickItem & { readonly run: () => unknown };
type AskModel = (usual: string | undefined) => Promise<string | undefined>;

function ask<Item extends vscode.QuickPickItem>(title: string, items: Item[]) {
  return pickOne(items, { title, matchOnDescription: true });
}

/** Asks for the agent, the model and the effort, where there is a choice. The usual one comes first. */
async function pickCandidate(
  offer: Offer,
  current: Picks,
  askModel: AskModel,
): Promise<Picks | undefined> {
  const before = recipientOf(current, {}, offer);
  const first = <T>(items: readonly T[], isFirst: (item: T) => boolean): T[] =>
    items.toSorted((a, b) => Number(isFirst(b)) - Number(isFirst(a)));
  const agents = first(selectable(offer.agents), ({ id }) => id === before.agent);
  const agent = agents.length > 1 ? await pickAgent(agents, before.agent ?? "") : agents[0]?.id;
  if (!agent) return undefined;

  const usual = agent === before.agent ? before : recipientOf({ agent }, {}, offer);
  const model = offer.models.length > 1 ? await askModel(usual.model) : offer.models[0]?.id;
  if (!model) return undefined;

  const efforts = first(
    [defaultVariant, ...variantsOf(offer, model)],
    (it) => it === usual.variant,
  ).map((id) => ({ id, label: noIcons(id) }));
  const variant = (efforts.length > 1 ? await ask("At which effort?", efforts) : efforts[0])?.id;
  return variant ? { agent, model, variant } : undefined;
}

/** Lets the user edit `choices` in place, so that Escape keeps them. Resolves to whether to start. */
export async function editCandidates(
  choices: { readonly prompt: string; readonly candidates: Picks[]; base: string },
  offer: Offer,
  branches: readonly string[],
  askModel: AskModel,
): Promise<boolean> {
  const { prompt, candidates } = choices;
  const changeBase = async (): Promise<void> => {
    const items = branches.map((name) => ({ name, label: noIcons(name) }));
    choices.base = (await ask("Start from which branch?", items))?.name ?? choices.base;
  };
  const edit = async (index: number): Promise<void> => {
    const picked = await pickCandidate(
      offer,
      candidates[index] ?? candidates.at(-1) ?? {},
      askModel,
    );
    if (picked) candidates[index] = picked;
  };
  const remove = async (names: readonly string[]): Promise<void> => {
    const items = names.map((label, index) => ({ label, index }));
    const picked = await ask("Remove which candidate?", items);
    if (picked) candidates.splice(picked.index, 1);
  };
  if (candidates.length === 0) candidates.push(picksFor(recipientOf({}, {}, offer)));
  for (;;) {
    const count = candidates.length;
    const names = namesOf(candidates.map((it) => recipientOf(it, {}, offer))).map(noIcons);
    const start = {
      label: `$(play) Start ${count} candidates`,
      description: noIcons(`each in a new worktree, from the last commit of ${choices.base}`),
      run: () => undefined,
    };
    const rows: (Row | false)[] = [
      count >= fewestCandidates && start,
      count < mostCandidates && { label: "$(add) Add a candidate…", run: () => edit(count) },
      count > 1 && { label: "$(remove) Remove a candidate…", run: () => remove(names) },
      branches.some((name) => name !== choices.base) && {
        label: "$(git-branch) Change the base…",
        run: changeBase,
      },
      ...names.map((name, index) => ({
        label: `$(hubot) ${name}`,
        description: "change…",
        run: () => edit(index),
      })),
    ];
    const offered = rows.filter((row) => row !== false);
    const picked = await ask(`Compare: ${noIcons(oneLine(prompt, 60))}`, offered);
    if (!picked || picked === start) return picked === start;
    await picked.run();
  }
}
