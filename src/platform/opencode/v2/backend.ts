import { createHash } from "node:crypto";
import { resolve } from "node:path";
import {
  OpenCode,
  type SessionInfo,
  type SessionMetadata,
  type SessionsResponse,
} from "@opencode/client";
import { SequencerByKey } from "../../../base/sequencer-by-key";
import { authorization, type Address } from "../address";
import { untilSilent } from "../call";
import type { Backend, Input, Page, Unsupported } from "../data/backend";
import { noSession } from "../data/request";
import { unlessMissing } from "../data/service-error";
import type { Session } from "../data/session";
import { undoneIn } from "../data/undone-record";
import { metadataKey } from "../metadata";
import { staleEventsFor, translateOrFallBack } from "../tolerance";
import { agentNote, ownFiles } from "./agent-note";
import { at, call, callWhenLoaded } from "./call";
import { toSessionEvent } from "./events";
import { carryUndone, toHistory, untilTakenOver } from "./from-v1";
import { reportsStoppedWork, reportsUserShell, toQueued } from "./inbox";
import { mcpCalls } from "./mcp";
import { pluginCalls } from "./plugins";
import { providerCalls } from "./providers";
import { ReportsAside } from "./reports-aside";
import { requestCalls } from "./requests";
import { sentPromptCalls } from "./sent-prompts";
import { shellCalls } from "./shells";
import { fromModelId, toModel, toModelId, toSession, toVariant } from "./translate";
import { userRunCalls } from "./user-runs";

/** `value` is our session metadata or a message's tag. Both are plain JSON. */
const asMetadata = (value: object) => ({ [metadataKey]: value }) as SessionMetadata;

/** V2 gives a cursor on the last page too. */
function sessionPage({ data, cursor }: SessionsResponse, limit: number): Page<Session> {
  return { items: data.map(toSession), next: (data.length === limit && cursor.next) || undefined };
}

/** `byUrl`: the server is not the local service, so OpenCode's terminal UI must be given its URL. */
export function createV2Backend(
  address: Address,
  { unsupported = {}, byUrl = false }: { unsupported?: Unsupported; byUrl?: boolean } = {},
): Backend {
  const { url, password, version } = address;
  const client = OpenCode.make({ baseUrl: url, headers: authorization(address) });
  const { session: sessions } = client;

  const read = (sessionID: string) =>
    call("read the session", (o) => sessions.get({ sessionID }, o));

  // V2 replaces a session's metadata as a whole, so two changes must not overlap.
  const metadataChanges = new SequencerByKey();
  const changeMetadata = (
    operation: string,
    sessionID: string,
    change: (info: SessionInfo) => object | Promise<object>,
  ) =>
    metadataChanges.run(sessionID, async () => {
      const info = await read(sessionID);
      const metadata = { ...info.metadata, ...(await change(info)) };
      await call(operation, (o) => sessions.update({ sessionID, metadata }, o), {
        confidential: true,
      });
    });
  const reportsAside = new ReportsAside(client, changeMetadata);

  const defaultModel = (directory: string) =>
    callWhenLoaded("find the model", (o) => client.model.default(at(directory), o));

  const body = (sessionID: string, { text, attachments, skills, agents, delivery }: Input) => ({
    sessionID,
    text,
    delivery,
    files:
      attachments.length > 0 || agents?.length ? [...attachments, ...agentNote(agents)] : undefined,
    skills: skills?.length ? skills.map((id) => ({ id })) : undefined,
    agents: agents?.length ? agents.map((name) => ({ name })) : undefined,
  });

  return {
    url,
    version,
    unsupported,
    ...requestCalls(client),
    ...sentPromptCalls(client),
    ...shellCalls(client),
    ...userRunCalls(client, reportsAside),
    restoreReports: (sessionID) => reportsAside.putBack(sessionID),
    ...mcpCalls(client),
    ...pluginCalls(client),
    ...providerCalls(client),
    terminal: ({ id }) => ({
      args: [...(byUrl ? ["--server", url] : []), "--session", id],
      env: byUrl ? { OPENCODE_PASSWORD: password } : {},
    }),

    listen: (signal, onOpen, onEvent) =>
      untilSilent(signal, async (watched, onActivity) => {
        // The route is experimental. Without it, the sessions come with the next refresh.
        untilTakenOver(client, watched).then(
          (waited) => waited && onEvent({ type: "sessionsAdded", sessionId: noSession }),
          () => {},
        );
        for await (const event of client.event.subscribe({ signal: watched, onActivity })) {
          if (event.type === "server.connected") onOpen();
          const sessionEvent = translateOrFallBack(
            () => toSessionEvent(event),
            () => staleEventsFor((event as { data?: unknown }).data)[0],
          );
          if (sessionEvent) onEvent(sessionEvent);
        }
      }),

    async agents(directory) {
      // Until a directory's models are known, 2.1 lists only some of its agents.
      if (version.startsWith("2.1.")) await defaultModel(directory);
      const { data } = await callWhenLoaded("list the agents", (o) =>
        client.agent.list(at(directory), o),
      );
      return data.map(({ id, description, mode, hidden, model }) => ({
        id,
        description,
        hidden,
        primary: mode !== "subagent",
        subAgent: mode !== "primary",
        model: model && toModelId(model),
        variant: toVariant(model),
      }));
    },
    async models(directory) {
      const { data } = await callWhenLoaded("list the models", (o) =>
        client.model.list(at(directory), o),
      );
      return data.filter(({ enabled }) => enabled).map(toModel);
    },
    async defaultModel(directory) {
      const { data } = await defaultModel(directory);
      return data ? toModel(data) : undefined;
    },
    async commands(directory) {
      // V2 answers with an empty list until the directory is loaded, and `defaultModel` waits for
      // that.
      await defaultModel(directory);
      return (await call("list the commands", (o) => client.command.list(at(directory), o))).data;
    },
    async skills(directory) {
      await defaultModel(directory);
      const { data } = await call("list the skills", (o) => client.skill.list(at(directory), o));
      return data.map(({ id: name, description }) => ({ name, description }));
    },

    async roots({ limit, cursor, archived = false, ...filter }) {
      // A cursor carries its query.
      const query = cursor
        ? { cursor }
        : { ...filter, archived, parentID: null, order: "desc" as const };
      const page = await call("list the sessions", (o) => sessions.list({ ...query, limit }, o));
      return sessionPage(page, limit);
    },
    async children(parentID) {
      const limit = 200;
      const children: Session[] = [];
      let cursor: string | undefined;
      do {
        const query = cursor ? { cursor, limit } : { parentID, limit };
        const page = sessionPage(
          await call("list sub-agents", (o) => sessions.list(query, o)),
          limit,
        );
        children.push(...page.items);
        cursor = page.next;
      } while (cursor);
      return children;
    },
    async session(sessionID) {
      const info = await read(sessionID);
      if (!undoneIn(info)) return toSession(info);
      // If this fails, the turns stay in view, and the next read tries again.
      await changeMetadata("hide the undone turns", sessionID, (now) =>
        carryUndone(client, now),
      ).catch(() => {});
      return toSession(await read(sessionID));
    },
    async running() {
      return new Set(Object.keys(await call("ask what is running", (o) => sessions.active(o))));
    },
    async messages(sessionID, limit, cursor) {
      const page = await call("read the transcript", (o) =>
        client.message.list({ sessionID, limit, cursor }, o),
      );
      const next = (page.data.length === limit && page.cursor.next) || undefined;
      return { items: toHistory(page.data.toReversed()), next };
    },
    async inbox(sessionID) {
      const items = await call("read the queue", (o) => sessions.inbox.list({ sessionID }, o));
      return items.flatMap((item) => toQueued(item.id, item.time.created, item) ?? []);
    },
    async loadedDirectories() {
      const open = await call("list the open directories", (o) => client.debug.location.list(o));
      return open.map(({ directory }) => directory);
    },
    unloadDirectory: (directory) =>
      call("reload the folder", (o) => client.debug.location.evict(at(directory), o)),
    async changes({ id: sessionID, directory }, prompts) {
      const range = { sessionID, from: prompts[0], to: prompts.at(-1) };
      const [{ project }, files] = await call("read the changes", (o) =>
        Promise.all([client.location.get(at(directory), o), sessions.diff(range, o)]),
      );
      const { textsOf } = await import("../patch");
      const changes = files.map(({ file, patch, status, additions, deletions }) => ({
        path: resolve(project.directory, file),
        status,
        additions,
        deletions,
        texts: textsOf(patch, additions + deletions),
      }));
      return { root: project.directory, changes };
    },

    async create({ directory, title, model, variant, ourMetadata }) {
      const options = {
        ...at(directory),
        title,
        agent: ourMetadata.agent,
        model: model ? fromModelId(model, variant) : undefined,
        metadata: asMetadata(ourMetadata),
      };
      return toSession(await call("create the session", (o) => sessions.create(options, o)));
    },
    async fork(sessionID, before) {
      return toSession(
        await call("fork the session", (o) => sessions.fork({ sessionID, before }, o)),
      );
    },
    update: (sessionID, facts) =>
      call("update the session", (o) => sessions.update({ sessionID, ...facts }, o)),
    setMetadata: (sessionID, ourMetadata) =>
      changeMetadata("pin the agent", sessionID, () => asMetadata(ourMetadata)),
    markViewed: (sessionID, idle) =>
      call("mark the session as read", (o) => sessions.view({ sessionID, idle }, o)),
    remove: (sessionID) => call("delete the session", (o) => sessions.remove({ sessionID }, o)),

    setEnvironment: (sessionID, variables) =>
      call(
        "set the session's environment",
        (o) => sessions.environment({ sessionID, variables }, o),
        { confidential: true },
      ),
    selectAgent: (sessionID, agent) =>
      call("select the agent", (o) => sessions.switchAgent({ sessionID, agent }, o)),
    selectModel: (sessionID, model, variant) =>
      call("select the model", (o) =>
        sessions.switchModel({ sessionID, model: fromModelId(model, variant) }, o),
      ),
    async submit(sessionID, input) {
      const digest = createHash("sha256").update(`${sessionID} ${input.tag.key}`).digest("hex");
      const id = input.once ? `msg_${digest.slice(0, 26)}` : undefined;
      const prompt = {
        ...body(sessionID, input),
        id,
        metadata: asMetadata(input.tag),
        resume: true,
      };
      return (await call("submit the prompt", (o) => sessions.prompt(prompt, o))).id;
    },
    submitCommand: (sessionID, name, input) =>
      call(`run /${name}`, (o) => sessions.command({ ...body(sessionID, input), name }, o)),
    async resumeInbox(sessionID) {
      const operation = "send the queued messages";
      const queued = await call(operation, (o) => sessions.inbox.list({ sessionID }, o));
      const item = queued.find(({ type }) => type === "user");
      if (item?.type !== "user") return;
      // A prompt with an id that the inbox has adds nothing, and wakes the session.
      const again = {
        sessionID,
        id: item.id,
        text: item.payload.text,
        delivery: item.delivery,
        resume: true,
      };
      await call(operation, (o) => sessions.prompt(again, o));
    },
    async takeBack(sessionID, id) {
      const operation = "take the message back";
      const queued = await call(operation, (o) => sessions.inbox.list({ sessionID }, o));
      const item = queued.find((each) => each.id === id);
      if (item?.type !== "user") return undefined;
      // Cancelling also succeeds for a message that was already delivered. Only the history shows
      // whether it was.
      await call(operation, (o) => sessions.inbox.cancel({ sessionID, inboxID: id }, o));
      const delivered = call(operation, (o) =>
        sessions.message.get({ sessionID, messageID: id }, o),
      );
      if (await unlessMissing(delivered)) return undefined;
      const attachments = ownFiles(item.payload).map(({ name, mime, data, source }) => ({
        name: name ?? mime,
        uri: source.type === "uri" ? source.uri : `data:${mime};base64,${data}`,
      }));
      return { text: item.payload.text, attachments };
    },
    async interrupt(sessionID) {
      await call("stop the session", (o) => sessions.interrupt({ sessionID }, o));
    },
    async setUndone(sessionID, messageID) {
      // A redo starts a run on whatever is in the inbox. The news of work that the user stopped must not.
      const waiting = messageID
        ? []
        : await call("redo the turn", (o) => sessions.inbox.list({ sessionID }, o));
      for (const { id: inboxID } of waiting.filter(reportsStoppedWork))
        await call("redo the turn", (o) => sessions.inbox.cancel({ sessionID, inboxID }, o));
      const operation = "undo or redo the turn";
      if (messageID)
        await call(operation, (o) =>
          sessions.revert.stage({ sessionID, messageID, files: false }, o),
        );
      else
        await reportsAside.during(sessionID, operation, reportsUserShell, () =>
          call(operation, (o) => sessions.revert.clear({ sessionID }, o)),
        );
    },
    async revertedFiles(sessionID) {
      const { snapshot: tree, files = [] } = (await read(sessionID)).revert ?? {};
      return tree && files.length > 0 ? { tree, names: files.map(({ file }) => file) } : undefined;
    },
  };
}
