import { readFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { applyPatch } from "diff";
import { oneLine } from "../../../base/format";
import type { Edit, Request } from "../../../platform/opencode/data/request";
import { distinctTitleOf } from "../../../sessions/candidates";
import type { Store } from "../../../sessions/store/store";
import type { Documents } from "../../../shell/editor/documents";

function patched(text: string, patch: string): string | false {
  try {
    return applyPatch(text, patch);
  } catch {
    return false;
  }
}

function untilSettled(store: Store, { id, sessionId }: Request): Promise<void> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (store.get(sessionId)?.requests.get(id)) return;
      watch.dispose();
      resolve();
    };
    const watch = store.onDidChangeSession(check);
    check();
  });
}

/**
 * Shows the file as it is beside the file as it would be, or the patch if it no longer applies. The
 * editor closes with the request, or it would seem to belong to the next one.
 */
export async function showEdit(
  { store, documents }: { readonly store: Store; readonly documents: Documents },
  request: Request,
  { file, patch }: Edit,
): Promise<void> {
  const asker = store.get(request.sessionId)?.session;
  if (!asker) return;
  const name = basename(file);
  const before = await readFile(resolve(asker.directory, file), "utf8").catch(() => "");
  const after = patched(before, patch);
  const settled = untilSettled(store, request);
  if (after === false) return documents.showText(`${name}.diff`, patch, settled);
  const what = `proposed: ${oneLine(distinctTitleOf(asker), 20)}`;
  await documents.showDiff(name, what, { before, after }, settled);
}
