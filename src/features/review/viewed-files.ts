import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { lstat, readlink } from "node:fs/promises";
import * as z from "zod/mini";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import type { GitIn } from "../../platform/git/git";

/** A file of a review. `copy` is the `hashOf` the text shown, if that is not the file on disk. */
export interface ShownFile {
  readonly path: string;
  readonly copy?: string;
}

/** Whose marks these are: a session's or a checkout's, in the whole review or in one `part` of it. */
export interface MarkScope {
  readonly owner: string;
  readonly part?: string;
}

export function hashOf(text: string): string {
  return createHash("sha1").update(text).digest("hex");
}

const keyOf = ({ part = "" }: MarkScope, { path }: ShownFile): string => `${part} ${path}`;

/** The files that the user has marked as viewed. A mark holds only for the content that it was made on. */
export class ViewedFiles {
  private readonly table: StoredTable<Record<string, string>>;
  /** By path, so that an unchanged file is read once. */
  private readonly hashes = new Map<string, { stamp: string; hash: string }>();

  constructor(
    storage: Storage,
    private readonly git: GitIn,
  ) {
    this.table = new StoredTable(storage, "agency.viewed", z.record(z.string(), z.string()));
  }

  async among<File extends ShownFile>(scope: MarkScope, files: readonly File[]) {
    const marks = this.table.get(scope.owner) ?? {};
    const viewed = new Set<File>();
    for (const file of files) {
      const mark = marks[keyOf(scope, file)];
      if (mark && mark === (await this.contentOf(file))) viewed.add(file);
    }
    return viewed;
  }

  async mark(scope: MarkScope, file: ShownFile, viewed: boolean): Promise<void> {
    const content = viewed && (await this.contentOf(file));
    this.table.change(scope.owner, (row) => {
      const marks = { ...row };
      if (content) marks[keyOf(scope, file)] = content;
      else delete marks[keyOf(scope, file)];
      return marks;
    });
  }

  private async contentOf({ path, copy }: ShownFile): Promise<string> {
    return copy ?? this.onDisk(path).catch(() => "no file");
  }

  private async onDisk(path: string): Promise<string> {
    const info = await lstat(path);
    if (info.isSymbolicLink()) return `link ${await readlink(path)}`;
    if (!info.isFile()) return `folder ${await this.git(path).tryRun("rev-parse", "HEAD")}`;
    const stamp = `${info.ino} ${info.ctimeMs} ${info.size}`;
    const known = this.hashes.get(path);
    if (known?.stamp === stamp) return known.hash;
    const sum = createHash("sha1");
    for await (const chunk of createReadStream(path)) sum.update(chunk as Buffer);
    const hash = sum.digest("hex") + (info.mode & 0o100 ? " executable" : "");
    this.hashes.set(path, { stamp, hash });
    return hash;
  }
}
