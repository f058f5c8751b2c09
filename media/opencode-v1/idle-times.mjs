// An OpenCode 1 plugin that notes when each session last went idle, for other windows to read. A turn
// that fails or is stopped between two steps leaves no end in the history that they share.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";

const folder = process.env.AGENCY_OPENCODE_ENVIRONMENTS;

export function IdleTimes() {
  return Promise.resolve({
    async event({ event: { type, properties } }) {
      if (type !== "session.idle") return;
      const file = join(folder, `${properties.sessionID}.idle`);
      // The folder is gone once the server is ending.
      await writeFile(file, String(Date.now())).catch(() => {});
    },
  });
}
