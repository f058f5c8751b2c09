// Builds the services that every feature shares. They need no editor, and are all built at activation.
import type { DecodeFile } from "../base/files/decode-file";
import * as z from "zod/mini";
import { messageOf } from "../base/problem";
import { StoredTable, type Secrets, type Storage } from "../base/storage/stored-table";
import { WorkspaceStorage } from "../base/storage/workspace-storage";
import { AgencyCli } from "../platform/agency/cli";
import { Git } from "../platform/git/git";
import { Installation } from "../platform/opencode/installation";
import { Servers } from "../platform/opencode/servers";
import { cleanEnvironment } from "../platform/process/environment";
import { Admission } from "./admission/admission";
import { HeldMessages } from "./admission/held-messages";
import { MessageQueue } from "./admission/message-queue";
import { rememberLinks } from "./cards/link-memory";
import { Connection } from "./connection/connection";
import { Environments } from "./connection/environments";
import { Scope } from "./connection/scope";
import { DeferredSends, notSent } from "./drafts/deferred-sends";
import { Drafts } from "./drafts/drafts";
import { LostDeferredSends } from "./drafts/lost-deferred-sends";
import { isLive } from "./cards/card";
import { GoneWorktrees } from "./gone-worktrees";
import { RememberedWorkbases } from "./remembered-workbases";
import { SessionActions } from "./session-actions";
import { readSettings } from "./settings";
import { Silence } from "./silence";
import { Store } from "./store/store";
import { Transcripts } from "./store/transcripts";
import { DeletedSessions } from "./stored/deleted-sessions";
import { folderNameKey, tables } from "./stored/tables";
import { SessionSummaries } from "./summaries";

/** What the editor provides. Integration tests provide the same without an editor. */
export interface Host {
  readonly env: NodeJS.ProcessEnv;
  readonly storage: Storage;
  /** For what all windows share, and for what is too large for `storage`. It may not exist yet. */
  readonly dataFolder: string;
  readonly secrets: Secrets;
  /** The path of the extension's `media` folder. */
  readonly media: string;
  readonly folders: () => readonly string[];
  /** The `agency` section of the editor's configuration, not yet validated. */
  readonly configuration: () => object;
  /** Whether a setting, named without `agency.`, has its value from the workspace and not from the user. */
  readonly isWorkspaceSetting: (name: string) => boolean;
  readonly decodeFile: DecodeFile;
  readonly log: (message: string) => void;
}

export type SessionServices = ReturnType<typeof createSessionServices>;

export function createSessionServices(host: Host) {
  const { env, dataFolder, folders, log } = host;
  const settings = () => readSettings(host.configuration());
  // `agency.environment` is for the workspace's sessions alone. It must not reach the shared
  // service, or decide which programs the extension runs.
  const toolEnvironment = () => cleanEnvironment(env);
  const preferredAgent = () => settings().agent || undefined;
  const onError = (error: unknown): void => log(messageOf(error));

  const storage = new WorkspaceStorage({ ...host, tables, folderNameKey, onError });
  const store = new Store(onError);
  const deletedSessions = new DeletedSessions({ storage, store, dataFolder, onError });
  const gitAnswers = new Map<string, string>();
  const git = (folder: string) => new Git(folder, toolEnvironment(), gitAnswers);
  const rememberedWorkbases = new RememberedWorkbases(dataFolder, folders);
  rememberedWorkbases.update();
  const places = () => [...folders(), ...rememberedWorkbases.roots];
  const scope = new Scope(places, git);
  const summaries = new SessionSummaries(
    store,
    rememberLinks(store, storage),
    ({ id, directory }) => !scope.isNeighbour(directory) || connection.sync.isTracked(id),
  );
  const installation = new Installation(toolEnvironment, () => settings().opencodePath);
  const agency = new AgencyCli(toolEnvironment, () => settings().agencyPath);
  const servers = new Servers({
    ...host,
    settings,
    storage,
    installation,
    environment: toolEnvironment,
  });
  const connection: Connection = new Connection({
    store,
    source: servers.source,
    inScope: (directory) => scope.includes(directory),
    isNeighbour: (directory) => scope.isNeighbour(directory),
    openedOthers: new StoredTable(storage, "agency.otherProjects", z.literal(true)),
    log,
  });
  const goneWorktrees = new GoneWorktrees(git, folders, connection, onError);
  summaries.addFacts(({ id, state, directory }) =>
    !isLive(state) && !store.isOtherProject(id) && goneWorktrees.known(directory)?.record
      ? { workClosed: true }
      : undefined,
  );
  goneWorktrees.onChange((directory) => summaries.touchIn(directory));
  const environments = new Environments({
    store,
    connection,
    agency,
    git,
    host: env,
    additions: () => settings().environment,
    storage,
    onError,
  });
  const heldMessages = new HeldMessages(storage);
  summaries.addFacts(({ id, state }) => {
    const unsent = !isLive(state) && heldMessages.of(id)[0]?.fault;
    return unsent ? { unsent } : undefined;
  });
  heldMessages.onDidChange((sessionId) => store.touch(sessionId));
  const admission = new Admission(
    store,
    connection,
    environments,
    heldMessages,
    goneWorktrees,
    host.decodeFile,
  );
  const drafts = new Drafts(storage, store);
  const queue = new MessageQueue({
    store,
    connection,
    admission,
    heldMessages,
    drafts,
    storage,
    dataFolder,
    onError,
  });
  const sessionActions = new SessionActions(
    store,
    connection,
    admission,
    queue,
    goneWorktrees,
    preferredAgent,
    storage,
  );
  const deferredSends = new DeferredSends(store, drafts);
  sessionActions.onCancelAutomaticSends((sessionId, why) =>
    deferredSends.cancel(sessionId, { ...notSent(sessionId, why), status: "cancelled" }),
  );

  const shutdown = new AbortController();
  const silence = new Silence({
    store,
    summaries,
    connection,
    storage,
    settings,
    shuttingDown: shutdown.signal,
    onError,
  });
  const refreshers: (() => unknown)[] = [() => goneWorktrees.recheck()];

  /** Reads again whatever may have changed unseen, as while the window had no focus. */
  async function refresh(thorough = false): Promise<void> {
    storage.refresh();
    const moved = rememberedWorkbases.update();
    if (moved) scope.forget();
    await Promise.all([connection.refresh(thorough || moved), ...refreshers.map((each) => each())]);
    deletedSessions.dropExpiredText();
  }

  return {
    env,
    dataFolder,
    folders,
    rememberedWorkbases,
    /** The window's folders, and the workbases that are remembered for them. */
    places,
    settings,
    isWorkspaceSetting: host.isWorkspaceSetting,
    decodeFile: host.decodeFile,
    /** Aborts when the window closes. */
    shuttingDown: shutdown.signal,
    preferredAgent,
    onError,
    storage,
    store,
    summaries,
    silence,
    git,
    scope,
    goneWorktrees,
    installation,
    agency,
    servers,
    connection,
    environments,
    admission,
    heldMessages,
    sessionActions,
    drafts,
    deferredSends,
    lostDeferredSends: new LostDeferredSends(storage, "agency.heldMessages", drafts),
    transcripts: new Transcripts(store, connection),
    refresh,
    /** Lets a feature read its own data again as part of every `refresh`. */
    addRefresher: (refresher: () => unknown): void => void refreshers.push(refresher),
    /** For when the settings or the folders have changed. */
    reconfigure: (): Promise<void> => {
      for (const cache of [scope, installation, agency]) cache.forget();
      if (servers.update()) connection.moveTo(servers.source);
      return refresh(true);
    },
    /** Resolves once everything is stored. It may be called more than once. */
    dispose: (): Promise<void> => {
      shutdown.abort();
      const stored = storage.dispose();
      connection.dispose();
      return stored;
    },
  };
}
