// The V1 servers of two windows share their stored sessions, but neither knows what the other is
// running or asking. So each prompt records which server it was sent to.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { isAlive } from "../../process/process-tree";
import { metadataKey } from "../metadata";
import type { StoredMessage } from "./translate";

/**
 * A pid can be reused, so the server's temporary folder is checked too. It is deleted when the
 * server ends.
 */
const ownerSchema = z.object({ pid: z.number(), folder: z.string() });
export type Owner = z.infer<typeof ownerSchema>;

const tagSchema = z.object({ server: ownerSchema });

export const inAnotherWindow =
  "This session is running in another window, on that window's own OpenCode 1 server. Use that window.";

/** The server that a prompt was sent to, if that is not `own` and is still running. */
export function otherOwner(
  prompt: StoredMessage | undefined,
  own: Owner | undefined,
): Owner | undefined {
  const [owner] = (prompt?.parts ?? []).flatMap((part) =>
    part.type === "text"
      ? (tagSchema.safeParse(part.metadata?.[metadataKey]).data?.server ?? [])
      : [],
  );
  const isOther = owner && owner.pid !== own?.pid && isAlive(owner.pid) && existsSync(owner.folder);
  return isOther ? owner : undefined;
}

/** Whether that server's run has ended since the message was stored: see `media/opencode-v1/idle-times.mjs`. */
export async function isIdleSince({ folder }: Owner, { info }: StoredMessage): Promise<boolean> {
  const idleAt = await readFile(join(folder, `${info.sessionID}.idle`), "utf8").then(
    Number,
    () => 0,
  );
  return idleAt >= info.time.created;
}
