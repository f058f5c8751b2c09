// Each window's OpenCode 1 server has a temporary folder, for as long as it runs.
import { existsSync } from "node:fs";
import { mkdtemp, readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const prefix = "agency-opencode-server-";

export function makeServerFolder(): Promise<string> {
  return mkdtemp(join(tmpdir(), prefix));
}

/** Another user's folder cannot be looked into, and does not count. */
export async function hasServerFolders(): Promise<boolean> {
  const names = await readdir(tmpdir()).catch(() => []);
  return names.some(
    (it) => it.startsWith(prefix) && existsSync(join(tmpdir(), it, "default.json")),
  );
}
