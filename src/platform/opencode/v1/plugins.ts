// V1 has no list of loaded plugins. It tells of a failure once, as it loads a directory.
import { failuresIn, pluginName, type PluginCalls, type PluginStatus } from "../data/plugin";
import type { Api } from "./api";
import { loggedFailures } from "./plugin-log";
import type { Reader } from "./reader";

/** The files in `media/opencode-v1` that a window's own server loads. */
export const ownPlugins = ["session-environment.mjs", "idle-times.mjs"];

/** For each plugin that reminds agents of their open todos, whether it reminds this agent. */
const reminds = new Map<string, (agent: string) => boolean>([
  ["oh-my-opencode", (agent) => !/^(prometheus|plan$)/i.test(agent)],
  ["oh-my-opencode-slim", (agent) => agent === "orchestrator"],
]);

export function pluginCalls(api: Api, reader: Reader): PluginCalls {
  async function plugins(directory: string): Promise<PluginStatus[]> {
    const { plugin = [] } = await api.data("list the plugins", (o) =>
      api.client.config.get({ directory }, o),
    );
    const sources = plugin
      .map((entry) => (typeof entry === "string" ? entry : entry[0]))
      .filter((source) => !ownPlugins.some((file) => source.endsWith(`/opencode-v1/${file}`)));
    if (sources.length === 0) return [];
    const logged = reader.owner && (await loggedFailures(api, directory));
    return sources.map((source) => {
      const told = (name: string) => reader.pluginErrors.get(name);
      // An install's failure names the version too, even if the user gave none.
      const error = told(source) ?? told(`${source}@latest`) ?? logged?.get(source);
      // The log of a server attached by URL cannot be read, so no news is not good news there.
      const state = error ? "failed" : logged ? "loaded" : "unknown";
      return { name: pluginName(source), state, error };
    });
  }

  return {
    plugins,
    pluginFailures: async (directory) => failuresIn(await plugins(directory)),
    pluginContinues: async (directory, agent) =>
      (await plugins(directory)).some(({ name, error }) => !error && reminds.get(name)?.(agent)),
  };
}
