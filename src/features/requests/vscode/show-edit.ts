import { readFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { applyPatch } from "diff";
import type { Edit } from "../../../platform/opencode/data/request";
import type { Documents } from "../../../shell/editor/documents";

function patched(text: string, patch: string): string | false {
  try {
    return applyPatch(text, patch);
  } catch {
    return false;
  }
}

/** Shows the file as it is beside the file as it would be, or the patch if it no longer applies. */
export async function showEdit(
  documents: Documents,
  directory: string,
  { file, patch }: Edit,
): Promise<void> {
  const name = basename(file);
  const before = await readFile(resolve(directory, file), "utf8").catch(() => "");
  const after = patched(before, patch);
  if (after === false) return documents.showText(`${name}.diff`, patch);
  await documents.showDiff(name, "proposed edit", { before, after });
}
