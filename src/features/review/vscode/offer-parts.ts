import { relative } from "node:path";
import { oneLine } from "../../../base/format";
import { cancelled, resultOf, type Result } from "../../../sessions/result";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { pickOne } from "../../../shell/dialogs/pick";
import { notify, report } from "../../../shell/dialogs/report";
import { describeLimit, partOf, partsOf } from "../review-parts";

interface Changes {
  readonly root: string;
  readonly changes: readonly { path: string }[];
}
type Show = (index: number) => Promise<Result>;

export async function choosePart({ root, changes }: Changes, show: Show): Promise<Result> {
  const nameOf = (file?: { path: string }): string =>
    noIcons(oneLine(relative(root, file?.path ?? root), 60));
  const items = partsOf(changes).map(({ name = "all files", files }, index) => ({
    index,
    label: name,
    description: `${nameOf(files[0])} to ${nameOf(files.at(-1))}`,
  }));
  const options = { title: "Review Another Part", matchOnDescription: true };
  const picked = await pickOne(items, options);
  return picked ? show(picked.index) : cancelled;
}

/** If only the part `index` of the changes is open, says so, and lets the user `show` another. */
export function offerParts(all: Changes, index: number | undefined, show: Show): void {
  const { name: shown } = partOf(all.changes, index);
  if (!shown) return;
  notify("warning", describeLimit(all.changes.length, shown), {
    "Choose Another Part": async () => report(await choosePart(all, show).catch(resultOf)),
  });
}
