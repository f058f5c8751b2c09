import { isUtf8 } from "node:buffer";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { canonicalFile } from "./paths";

function hasCode(error: unknown, code: string): boolean {
  return (error as NodeJS.ErrnoException).code === code;
}

/** Text files on disk, for those that no editor holds. */
export const diskFiles = {
  canonical: canonicalFile,

  async read(path: string): Promise<string | undefined> {
    try {
      return await readFile(path, "utf8");
    } catch (error) {
      if (hasCode(error, "ENOENT")) return undefined;
      throw error;
    }
  },

  async create(path: string, text: string): Promise<boolean> {
    await mkdir(dirname(path), { recursive: true });
    try {
      await writeFile(path, text, { flag: "wx" });
      return true;
    } catch (error) {
      if (hasCode(error, "EEXIST")) return false;
      throw error;
    }
  },

  async edit(path: string, change: (text: string) => string): Promise<void> {
    const bytes = await readFile(path);
    // Written back as UTF-8, a file in another encoding would lose its accents.
    if (!isUtf8(bytes))
      throw new Error(`${path} is not saved as UTF-8. Save it with that encoding to go on.`);
    const text = bytes.toString();
    const changed = change(text);
    if (changed !== text) await writeFile(path, changed);
  },
};
