// An OpenCode 1 plugin that gives each session's shell its own environment. The extension writes, for
// each of its sessions, how that differs from the server's; `null` removes a variable.
import { readFile } from "node:fs/promises";
import { join } from "node:path";

const folder = process.env.AGENCY_OPENCODE_ENVIRONMENTS;

const read = (name) => readFile(join(folder, `${name}.json`), "utf8").then(JSON.parse, () => {});

export async function SessionEnvironment({ client }) {
  /** A sub-agent has the environment of the nearest session above it that has one. */
  async function differencesFor(id) {
    if (!id) return read("default");
    const parent = async () => (await client.session.get({ path: { id } })).data?.parentID;
    return (await read(id)) ?? differencesFor(await parent());
  }

  return {
    async "shell.env"({ sessionID }, { env }) {
      for (const [name, value] of Object.entries(await differencesFor(sessionID))) {
        env[name] = value ?? undefined;
      }
    },
  };
}
