// What the model gets for a file, a folder or some lines. OpenCode accepts any attachment, and then
// leaves out or cuts short what it cannot pass on, so anything but a plain file goes as our own text.
import { isUtf8 } from "node:buffer";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { DecodeFile } from "../../base/files/decode-file";
import { plural } from "../../base/format";
import { Problem } from "../../base/problem";
import { declaredType, textAttachment } from "../../platform/opencode/data/attachment";
import type { Attachment } from "../../platform/opencode/data/backend";
import { sizeLimits } from "../../platform/opencode/data/sizes";

const signatures = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
  ["application/pdf", /^%PDF-/],
] as const;

/** V1 passes a file through its read tool, which stops at these limits and refuses these names. */
const readTool = {
  bytes: 40_000,
  lines: 2000,
  lineLength: 2000,
  refused: /\.(dat|bin|obj|lib|a|o)$/i,
};

const folderEntries = 1000;
/** Lines are taken from a file of up to this size. */
const sourceMegabytes = 50;

/** Counted from 1, and with both ends. In a `file:` URI it is `?start=10&end=20`, as for OpenCode. */
export interface LineRange {
  readonly start: number;
  readonly end: number;
}

function rangeIn(uri: string): LineRange | undefined {
  const [, start, end] = /\?start=(\d+)&end=(\d+)$/.exec(uri) ?? [];
  return start ? { start: Number(start), end: Number(end) } : undefined;
}

/** The size of the whole file that a `file:` attachment stands for. Otherwise 0. */
export async function wholeFileBytes({ name, uri }: Attachment): Promise<number> {
  if (!uri.startsWith("file:")) return 0;
  const stats = await stat(new URL(uri)).catch(() => undefined);
  if (stats?.isDirectory()) return 0;
  if (!stats?.isFile())
    throw new Problem(
      `${name} is no longer there. Restore the file, or remove the attachment in the composer.`,
    );
  const isRange = rangeIn(uri) !== undefined;
  if (isRange && stats.size > sourceMegabytes * 2 ** 20) {
    throw new Problem(
      `${name} is in a file of over ${sourceMegabytes} MB. Paste the lines into the prompt instead.`,
    );
  }
  return isRange ? 0 : stats.size;
}

/** Throws if one file alone is more than a prompt may have. */
export function refuseLargeFile(name: string, bytes: number): void {
  const limit = sizeLimits.attachmentMegabytes;
  if (bytes <= limit * 2 ** 20) return;
  throw new Problem(
    `${name} has ${Math.ceil(bytes / 2 ** 20)} MB, and a prompt's attachments may have ${limit} MB together. Attach some of its lines, or name it in the prompt.`,
  );
}

/**
 * The attachment as it is sent. It stays a `file:` URI only if the service can read files here
 * (`canName`), and passes this one on whole.
 */
export async function asSent(
  attachment: Attachment,
  decode: DecodeFile,
  canName: boolean,
): Promise<Attachment> {
  const { name, uri } = attachment;
  if (!uri.startsWith("file:")) return attachment;
  refuseLargeFile(name, await wholeFileBytes(attachment));
  const path = fileURLToPath(uri);
  const unreadable = (error: NodeJS.ErrnoException): never => {
    throw new Problem(`${name} cannot be read (${error.code}). Check its permissions.`);
  };
  if ((await stat(path).catch(unreadable)).isDirectory())
    return textAttachment(name, await folderListing(path).catch(unreadable));

  const bytes = await readFile(path).catch(unreadable);
  const range = rangeIn(uri);
  const type = mediaTypeOf(bytes);
  if (type && range) throw new Problem(`${name} is not text, so it has no lines. Attach it whole.`);
  if (type) return canName && type === declaredType(uri) ? attachment : media(name, type, bytes);

  const text = await decodeText(name, path, bytes, decode);
  if (range) return linesAttachment(name, path, text, range);
  const lines = text.split("\n");
  const isReadWhole =
    isUtf8(bytes) &&
    // UTF-16 with no byte order mark can also be valid UTF-8.
    !bytes.includes(0) &&
    declaredType(uri) === undefined &&
    bytes.length <= readTool.bytes &&
    lines.length <= readTool.lines &&
    lines.every(({ length }) => length <= readTool.lineLength) &&
    !readTool.refused.test(path);
  return canName && isReadWhole ? attachment : wholeAttachment(name, path, text);
}

/** For a file that the agent cannot open itself, such as one that was dropped from the desktop. */
export async function bytesAttachment(
  name: string,
  bytes: Buffer,
  decode: DecodeFile,
): Promise<Attachment> {
  refuseLargeFile(name, bytes.length);
  const type = mediaTypeOf(bytes);
  if (type) return media(name, type, bytes);
  const text = await decodeText(name, name, bytes, decode);
  return wholeAttachment(name, `${name} (a copy, with no path)`, text);
}

/** `source` tells the model where the text is from. It is usually a path. */
export function wholeAttachment(name: string, source: string, text: string): Attachment {
  return textAttachment(name, `${source}, whole:\n${text}`);
}

/** The lines `range` of `text`. A range that runs past the end stops there. */
export function linesAttachment(
  name: string,
  source: string,
  text: string,
  { start, end }: LineRange,
): Attachment {
  const lines = text.replace(/(\r\n?|\n)$/, "").split(/\r\n?|\n/);
  if (start < 1 || start > end || start > lines.length) {
    throw new Problem(
      `${name} names lines that are not there: the file has ${plural(lines.length, "line")}. Give a range such as 1-${lines.length}.`,
    );
  }
  const last = Math.min(end, lines.length);
  const chosen = lines.slice(start - 1, last).join("\n");
  return textAttachment(name, `${source}, lines ${start} to ${last}:\n${chosen}`);
}

function mediaTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("latin1", 0, 12);
  return signatures.find(([, signature]) => signature.test(start))?.[0];
}

function media(name: string, type: string, bytes: Buffer): Attachment {
  return { name, uri: `data:${type};base64,${bytes.toString("base64")}` };
}

/** The text as the editor would open it. Throws if the model would get wrong letters, or none. */
export async function decodeText(
  name: string,
  path: string,
  bytes: Buffer,
  decode: DecodeFile,
): Promise<string> {
  const text = await Promise.resolve(decode(bytes, path)).catch(() => undefined);
  if (text === undefined || text.includes("\0")) {
    throw new Problem(
      `${name} is binary, so the model would not get it. Name the file in the prompt instead of attaching it.`,
    );
  }
  if (!isUtf8(bytes) && text.includes("\ufffd")) {
    throw new Problem(
      `${name} is not UTF-8, and its encoding is not known, so the model would get wrong letters. Set "files.encoding" for it, or reopen it with its encoding and add it as the active file.`,
    );
  }
  return text;
}

async function folderListing(path: string): Promise<string> {
  const entries = (await readdir(path, { withFileTypes: true }))
    .filter(({ name }) => name !== ".git")
    .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
    .sort();
  const cut = entries.length > folderEntries ? `, of which the first ${folderEntries} are` : "";
  const count = entries.length === 1 ? "1 entry" : `${entries.length} entries`;
  const heading = `${join(path, sep)}, a folder with ${count}${cut}:`;
  return [heading, ...entries.slice(0, folderEntries)].join("\n");
}
