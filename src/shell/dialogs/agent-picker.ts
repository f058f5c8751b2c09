import { oneLine } from "../../base/format";
import type { Agent } from "../../platform/opencode/data/backend";
import { selectable } from "../../sessions/admission/agents";
import { noIcons } from "./escape-markup";
import { pickOne } from "./pick";

export async function pickAgent(
  agents: readonly Agent[],
  current: string,
): Promise<string | undefined> {
  const items = selectable(agents).map(({ id, description }) => ({
    id,
    label: noIcons(id),
    description: id === current ? "current" : undefined,
    detail: description && noIcons(oneLine(description)),
  }));
  return (await pickOne(items, { title: "Run as which agent?" }))?.id;
}
