import { resolve } from "node:path";
import { Emitter } from "../../../base/emitter";
import { blocked } from "../../../base/problem";
import type { Address } from "../address";
import { untilSilent } from "../call";
import type { Backend, Model, SlashCommand, Unsupported } from "../data/backend";
import type { RecordedChange } from "../data/file-change";
import { joinChanges } from "../data/join-changes";
import { toPrice } from "../data/price";
import type { Reply, Request } from "../data/request";
import { ServiceError } from "../data/service-error";
import type { Session, SessionMetadata } from "../data/session";
import type { SessionEvent } from "../data/session-event";
import { textsOf } from "../patch";
import { staleEventsFor, translateOrFallBack } from "../tolerance";
import { Api, type Options } from "./api";
import { toSessionEvents } from "./events";
import { mcpCalls, type UnopenedPages } from "./mcp";
import { inputsOf } from "./model-inputs";
import type { V1Notes } from "./notes";
import { pluginCalls } from "./plugins";
import { providerCalls } from "./providers";
import { Reader } from "./reader";
import { fromAnswer } from "./requests";
import { Sender } from "./sender";
import { sentPromptCalls } from "./sent-prompts";
import type { OwnServer } from "./server";
import { shellCalls } from "./shells";
import { metadataFor, toModelId } from "./translate";

export interface V1Options {
  readonly notes: V1Notes;
  readonly unsupported: Unsupported;
  /** Absent for a server attached by URL. */
  readonly server?: OwnServer;
}

const noSavedRules =
  "OpenCode 1 cannot list or remove “Always allow” rules. It forgets them all when its server stops, so restart it to be asked again.";

function unsupportedBy(version: string): Unsupported {
  const [, minor = 0] = version.split(".").map(Number);
  return {
    queue: "OpenCode 1 cannot queue a message. Send it now to steer the turn, or wait for its end.",
    savedRules: noSavedRules,
    liveSettings:
      "OpenCode 1 notices a change of its keys or its configuration only when it is reloaded.",
    ...(minor < 19 && {
      snapshots: `OpenCode ${version} gives no usable record of a turn's changes. Work in a worktree to review with Git, or upgrade OpenCode.`,
    }),
  };
}

export function createV1Backend(address: Address, options: V1Options): Backend {
  const { notes, server } = options;
  const api = new Api(address);
  const { client } = api;
  const { session: sessions } = client;
  /** The server sends no events for changes to our notes, so we fire our own. */
  const ownEvents = new Emitter<[SessionEvent]>();
  const unopenedPages: UnopenedPages = new Emitter();
  const reader = new Reader(api, notes, server?.owner, (event) => ownEvents.fire(event));
  const sender = new Sender(api, reader, notes, server?.owner);

  /** A request that addresses one session. */
  async function callSession<T>(
    operation: string,
    sessionId: string,
    request: (where: { sessionID: string; directory: string }, o: Options) => Promise<{ data: T }>,
  ): Promise<T> {
    const where = await reader.at(sessionId);
    return api.data(operation, (o) => request(where, o));
  }

  /** V1's description of a provider includes the API key, which must not leave this function. */
  async function catalog(directory: string): Promise<{ models: Model[]; first?: string }> {
    const all = await api.data("list the models", (o) => client.config.providers({ directory }, o));
    const models = all.providers.flatMap((provider) =>
      Object.entries(provider.models).map(
        ([modelID, { name, limit, cost, variants, ...model }]) => ({
          id: toModelId({ providerID: provider.id, modelID }),
          name,
          context: limit.context,
          price: toPrice(cost, Boolean(cost.tiers?.length || cost.experimentalOver200K)),
          variants: Object.keys(variants ?? {}),
          inputs: inputsOf(model, address.version),
        }),
      ),
    );
    return { models, first: Object.entries(all.default)[0]?.join("/") };
  }

  /**
   * V1 lists its skills among its commands. Only as a command does a skill get its `$ARGUMENTS`, `$1`
   * and !`command` filled in, so one that has those stays a command.
   */
  async function listed(directory: string, skills: boolean): Promise<SlashCommand[]> {
    const all = await api.data("list the commands", (o) => client.command.list({ directory }, o));
    return all
      .filter(
        ({ source, template }) =>
          (source === "skill" && !/\$(ARGUMENTS|\d)|!`[^`]+`/.test(template)) === skills,
      )
      .map(({ name, description }) => ({ name, description: description ?? undefined }));
  }

  async function setMetadata(sessionId: string, ourMetadata: SessionMetadata): Promise<Session> {
    // V1 replaces a session's metadata as a whole, and early V1 versions do not store it at all.
    const metadata = {
      ...(await reader.info(sessionId)).metadata,
      ...metadataFor(sessionId, ourMetadata),
    };
    const info = await callSession("pin the agent", sessionId, (at, o) =>
      sessions.update({ ...at, metadata }, o),
    );
    if (!info.metadata) notes.add(sessionId, { mark: ourMetadata });
    const session = reader.session(info);
    ownEvents.fire({
      type: "facts",
      sessionId,
      facts: { ourMetadata: session.ourMetadata },
    });
    return session;
  }

  async function pick(
    sessionId: string,
    what: "agent" | "model",
    value: string,
    variant?: string,
  ): Promise<void> {
    const after = (await reader.tail(sessionId)).last?.info.id;
    notes.add(sessionId, { [what]: { value, variant, after, at: Date.now() } });
    ownEvents.fire({ type: "stale", sessionId });
  }

  function sendReply(request: Request, reply: Reply, directory: string, o: Options) {
    const where = { requestID: request.id, directory };
    if (request.kind === "question") {
      if (reply.kind !== "answer") return client.question.reject(where, o);
      return client.question.reply({ ...where, answers: fromAnswer(request, reply.answer) }, o);
    }
    if (reply.kind === "allow") return client.permission.reply({ ...where, reply: reply.scope }, o);
    const message = (reply.kind === "reject" && reply.reason) || undefined;
    return client.permission.reply({ ...where, reply: "reject", message }, o);
  }

  return {
    url: address.url,
    version: address.version,
    unsupported: { ...unsupportedBy(address.version), ...options.unsupported },
    ...sentPromptCalls(api, reader),
    ...shellCalls,
    ...mcpCalls(api, address.version, unopenedPages),
    ...providerCalls(api, address.version),
    ...pluginCalls(api, reader),
    terminal: ({ id, directory }) => ({
      args: ["attach", address.url, "--dir", directory, "--session", id],
      env: {
        OPENCODE_SERVER_USERNAME: "opencode",
        OPENCODE_SERVER_PASSWORD: address.password,
      },
    }),

    async listen(signal, onOpen, onEvent) {
      const own = ownEvents.event(onEvent);
      await untilSilent(signal, async (watched, onActivity) => {
        const { stream } = await client.global.event({ signal: watched, sseMaxRetryAttempts: 1 });
        for await (const { directory, payload } of stream) {
          onActivity();
          if (payload.type === "server.connected") onOpen();
          if (payload.type === "session.status") reader.markBusy(directory);
          if (payload.type === "mcp.browser.open.failed") unopenedPages.fire(payload.properties);
          const body = (payload as { properties?: unknown }).properties;
          const events = translateOrFallBack(
            () => toSessionEvents(payload, reader),
            () => staleEventsFor(body),
          );
          for (const event of events) onEvent(event);
        }
      }).finally(() => own.dispose());
    },

    async agents(directory) {
      const all = await api.data("list the agents", (o) => client.app.agents({ directory }, o));
      return all.map(({ name, description, mode, hidden, model, variant }) => ({
        id: name,
        description: description ?? undefined,
        hidden: hidden === true,
        primary: mode !== "subagent",
        subAgent: mode !== "primary",
        model: model ? toModelId(model) : undefined,
        variant: variant ?? undefined,
      }));
    },
    models: async (directory) => (await catalog(directory)).models,
    async defaultModel(directory) {
      const [{ models, first }, { model }] = await Promise.all([
        catalog(directory),
        api.data("find the model", (o) => client.config.get({ directory }, o)),
      ]);
      return models.find(({ id }) => id === (model ?? first));
    },
    commands: (directory) => listed(directory, false),
    skills: (directory) => listed(directory, true),

    roots: (query) => reader.roots(query),
    children: (parentId) => reader.children(parentId),
    session: (sessionId) => reader.sessionWithRun(sessionId),
    running: (directory) => reader.running(directory),
    messages: (sessionId, limit, cursor) => reader.messages(sessionId, limit, cursor),
    // Input goes straight into the history, and only a running session can have a request.
    inbox: () => Promise.resolve([]),
    resumeInbox: () => Promise.resolve(),
    takeBack: () => Promise.resolve(undefined),
    loadedDirectories: () => Promise.resolve([]),
    async unloadDirectory(directory) {
      await api.data("reload the folder", (o) => client.instance.dispose({ directory }, o));
    },
    requests: (directory) => reader.requests(directory),
    async changes({ id, directory }, prompts) {
      const operation = "read the changes";
      const { worktree: root } = await api.data(operation, (o) =>
        client.path.get({ directory }, o),
      );
      const joined = new Map<string, RecordedChange | undefined>();
      for (const messageID of prompts) {
        const files = await callSession(operation, id, (at, o) =>
          sessions.diff({ ...at, messageID }, o),
        );
        for (const { file = "", patch = "", status = "modified", additions, deletions } of files) {
          const path = resolve(root, file);
          const texts = textsOf(patch, additions + deletions);
          const change = { path, status, additions, deletions, texts };
          joined.set(path, joinChanges(joined.get(path) ?? change, change));
        }
      }
      return { root, changes: [...joined.values()].filter((change) => change !== undefined) };
    },

    async create({ directory, title, model, variant, ourMetadata }) {
      const request = { directory, title, agent: ourMetadata.agent };
      const info = await api.data("create the session", (o) => sessions.create(request, o));
      const picked = (value: string) => ({ value, at: Date.now() });
      notes.add(info.id, {
        agent: picked(ourMetadata.agent),
        model: model ? { ...picked(model), variant } : undefined,
      });
      return setMetadata(reader.session(info).id, ourMetadata);
    },
    async fork(sessionId, messageID) {
      const info = await callSession("fork the session", sessionId, (at, o) =>
        sessions.fork({ ...at, messageID }, o),
      );
      const { mark: ourMetadata } = notes.of(sessionId);
      if (ourMetadata) notes.add(info.id, { mark: { ...ourMetadata, for: sessionId } });
      return reader.session(info);
    },
    async update(sessionId, { title, archived }) {
      const time = archived === undefined ? undefined : { archived: archived ? Date.now() : 0 };
      await callSession("update the session", sessionId, (at, o) =>
        sessions.update({ ...at, title, time }, o),
      );
    },
    setMetadata: async (sessionId, ourMetadata) => void (await setMetadata(sessionId, ourMetadata)),
    markViewed(sessionId, viewedAt) {
      notes.add(sessionId, { viewedAt });
      ownEvents.fire({ type: "facts", sessionId, facts: { viewedAt } });
      return Promise.resolve();
    },
    async remove(sessionId) {
      await callSession("delete the session", sessionId, (at, o) => sessions.delete(at, o));
    },

    setEnvironment: async (sessionId, variables) => server?.setEnvironment(sessionId, variables),
    selectAgent: (sessionId, agent) => pick(sessionId, "agent", agent),
    selectModel: (sessionId, model, variant) => pick(sessionId, "model", model, variant),
    submit: (sessionId, input) => sender.prompt(sessionId, input),
    submitCommand: (sessionId, name, input) => sender.command(sessionId, name, input),
    submitCompaction: (sessionId, input) => sender.compact(sessionId, input),
    submitShell: (sessionId, input) => sender.shell(sessionId, input),
    async interrupt(sessionId) {
      const { unreachable } = await reader.sessionWithRun(sessionId);
      if (unreachable) throw blocked(unreachable);
      await callSession("stop the session", sessionId, (at, o) => sessions.abort(at, o));
      await reader.abandonRequests(sessionId);
    },
    async setUndone(sessionId, from) {
      if ((await reader.info(sessionId)).revert)
        await callSession("redo the turns", sessionId, (at, o) => sessions.unrevert(at, o));
      const last = (await reader.tail(sessionId)).last?.info.id;
      await reader.undone.write(
        await reader.info(sessionId),
        from && last ? { from, last } : undefined,
      );
    },
    async revertedFiles(sessionId) {
      const tree = (await reader.info(sessionId)).revert?.snapshot;
      return tree ? { tree } : undefined;
    },
    savedRules: () => Promise.reject(blocked(noSavedRules)),
    removeSavedRule: () => Promise.reject(blocked(noSavedRules)),
    async reply(request, reply) {
      const { directory } = await reader.at(request.sessionId);
      // V1 accepts a reply that nobody waits for any more.
      if (!(await reader.requests(directory)).some(({ id }) => id === request.id)) {
        throw new ServiceError("That request is no longer open.", "missing");
      }
      reader.replies.set(request.id, Date.now());
      await api.data("send the answer", (o) => sendReply(request, reply, directory, o));
    },
  };
}
