// OpenCode remembers a folder that was missing as having no configuration and no repository.
import { appendFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { linkedGitFolder, readGitFile } from "../platform/git/git-folders";
import type { GoneWorktree } from "../platform/git/gone-worktrees";
import { withWorktreesLock } from "../platform/git/worktrees-lock";
import type { Backend } from "../platform/opencode/data/backend";

const reloadsFile = "agency-reloaded";

/**
 * Has OpenCode read `directory` again, now that its worktree is back. Every window notices the return,
 * but only the first reloads: a later reload would cut off the tools of a prompt that was just sent.
 */
export async function reloadReturned(
  backend: Backend,
  { repository, folder }: GoneWorktree,
  directory: string,
): Promise<void> {
  // A restore holds this lock until the files are there.
  await withWorktreesLock(repository, async () => {
    const gitFolder = await linkedGitFolder(folder);
    if (!gitFolder) return;
    const line = JSON.stringify([backend.url, directory]);
    const file = join(gitFolder, reloadsFile);
    if (readGitFile(file).includes(line)) return;
    if (!(await isInUse(backend, directory))) await backend.unloadDirectory(directory);
    await appendFile(file, `${line}\n`);
  });
}

/** The Git folder outlasts a folder that was deleted by hand, and its next return needs a reload too. */
export async function forgetReloads({ gitFolder }: GoneWorktree): Promise<void> {
  if (gitFolder) await rm(join(gitFolder, reloadsFile), { force: true });
}

async function isInUse(backend: Backend, directory: string): Promise<boolean> {
  for (const id of await backend.running(directory))
    if ((await backend.session(id)).directory === directory) return true;
  const isLoaded = (await backend.loadedDirectories()).includes(directory);
  return isLoaded && (await backend.shells(directory)).length > 0;
}
