import type { Attachment } from "./backend";

export function textAttachment(name: string, text: string): Attachment {
  return { name, uri: `data:text/plain;base64,${Buffer.from(text).toString("base64")}` };
}
