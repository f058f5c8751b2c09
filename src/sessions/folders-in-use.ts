// Before a folder is moved or deleted, OpenCode is asked. The window's own list of sessions may lack
// another folder's work, and on OpenCode 1 another window's.
import { isWithin } from "../base/files/paths";
import { oneLine } from "../base/format";
import { blocked } from "../base/problem";
import type { Backend } from "../platform/opencode/data/backend";
import { unlessMissing } from "../platform/opencode/data/service-error";

/** A session that runs in another window of OpenCode 1 is looked for among this many of the newest. */
const searched = 100;

/** `place` names the folders in the message. */
export async function refuseIfInUse(
  backend: Backend,
  folders: readonly string[],
  place: string,
): Promise<void> {
  const isHere = (directory: string): boolean => folders.some((it) => isWithin(it, directory));
  const recent = backend.unsupported.otherProjects
    ? await backend.roots({ limit: searched })
    : undefined;
  for (const { id, directory } of recent?.items ?? []) {
    if (isHere(directory) && (await unlessMissing(backend.session(id)))?.unreachable)
      throw blocked(
        `A session is still at work in ${place}, in another window. Stop it there first.`,
      );
  }
  for (const id of await backend.running()) {
    const session = await unlessMissing(backend.session(id));
    if (session && isHere(session.directory))
      throw blocked(`A session is still at work in ${place}. Stop it first.`);
  }
  for (const directory of await backend.loadedDirectories()) {
    const [shell] = isHere(directory) ? await backend.shells(directory) : [];
    if (shell)
      throw blocked(
        `"${oneLine(shell.command, 60)}" is still running in ${place}. Stop its session first.`,
      );
  }
}
