import { blocked } from "../../base/problem";
import type { Admission } from "../../sessions/admission/admission";
import type { WorkbaseModels } from "./workbase-models";

/** No reminder or failed check sets an agent to work again on an item that is done or dropped. */
export function guardFinishedItems(admission: Admission, workbases: WorkbaseModels): void {
  admission.addGuard(async ({ directory }, origin) => {
    if (origin !== "continuation" && origin !== "automatic check") return;
    const model = await workbases.at(directory);
    // If the workbase cannot be read now, the last read counts.
    await model?.current().catch(() => undefined);
    const item = model?.itemAt(directory);
    if (item?.finished) throw blocked(`${item.key} is ${item.status}.`);
  });
}
