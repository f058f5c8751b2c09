import { randomUUID } from "node:crypto";
import * as z from "zod/mini";
import { StoredTable, type Storage } from "../../base/storage/stored-table";
import type { AgencyCli } from "../../platform/agency/cli";
import type { GitIn } from "../../platform/git/git";
import { worktreeVariables } from "../../platform/git/worktree-variables";
import type { OpenCodeConnection } from "../../platform/opencode/data/backend";
import { ownMetadata, type SessionMetadata } from "../../platform/opencode/data/session";
import {
  appendToPath,
  cleanEnvironment,
  type Additions,
  type Environment,
} from "../../platform/process/environment";
import type { Store } from "../store/store";

export interface EnvironmentsOptions {
  readonly store: Store;
  readonly connection: OpenCodeConnection;
  readonly agency: AgencyCli;
  readonly git: GitIn;
  readonly host: NodeJS.ProcessEnv;
  /** The `agency.environment` setting. */
  readonly additions: () => Additions;
  readonly storage: Storage;
  readonly onError: (error: unknown) => void;
}

/**
 * Gives our sessions their environment. OpenCode forgets a session's environment when it restarts, and
 * does not pass it on to children. So it is set on every connection, and on every descendant that is
 * about to run.
 */
export class Environments {
  private readonly setOnThisConnection = new Set<string>();
  private readonly everSet = new Set<string>();
  private readonly workspace: StoredTable<string>;

  constructor(private readonly options: EnvironmentsOptions) {
    const { store, storage } = options;
    this.workspace = new StoredTable(storage, "agency.workspace", z.string());
    store.onDidChangeSession(({ sessionId, rootId }) => this.setIfNeeded(sessionId, rootId));
    store.onDidChangeHealth(() => {
      this.setOnThisConnection.clear();
      for (const id of this.everSet) this.setIfNeeded(id, store.rootId(id));
    });
  }

  /** The id for `addedBy` in a session's metadata. Absent if this workspace adds no variables. */
  workspaceId(): string | undefined {
    if (Object.keys(this.options.additions()).length === 0) return undefined;
    if (!this.workspace.get("id")) this.workspace.set("id", randomUUID());
    return this.workspace.get("id");
  }

  async variables(
    ourMetadata: SessionMetadata | undefined,
    directory?: string,
  ): Promise<Environment> {
    const { host, additions, git } = this.options;
    const base = {
      ...cleanEnvironment(host, !ourMetadata || this.isAddedHere(ourMetadata) ? additions() : {}),
      ...(directory && (await worktreeVariables(git(directory)))),
    };
    if (!ourMetadata?.identity) return base;
    // An Agency worker is told to run `agency`, which may have been found off PATH.
    const cli = await this.options.agency.locate().catch(() => undefined);
    return { ...appendToPath(base, cli?.folders ?? []), ...ourMetadata.identity };
  }

  async set(sessionId: string, ourMetadata: SessionMetadata): Promise<void> {
    const backend = this.options.connection.requireBackend();
    if (backend.unsupported.environment) return;
    this.setOnThisConnection.add(sessionId);
    this.everSet.add(sessionId);
    const { directory } =
      this.options.store.get(sessionId)?.session ?? (await backend.session(sessionId));
    await backend.setEnvironment(sessionId, await this.variables(ourMetadata, directory));
  }

  /** Setting the environment from here would then drop the variables that another workspace has added. */
  isAddedElsewhere(ourMetadata: SessionMetadata): boolean {
    return ourMetadata.addedBy !== undefined && !this.isAddedHere(ourMetadata);
  }

  private isAddedHere({ addedBy }: SessionMetadata): boolean {
    return addedBy !== undefined && addedBy === this.workspace.get("id");
  }

  private setIfNeeded(sessionId: string, rootId: string): void {
    const { store, onError } = this.options;
    const record = store.get(sessionId);
    if (!record) this.everSet.delete(sessionId);
    if (!record || store.health.state !== "connected") return;
    if (this.setOnThisConnection.has(sessionId)) return;
    // Another project's session gets our environment only once the user has sent to it from here.
    if (store.isOtherProject(rootId) && !this.everSet.has(rootId)) return;
    const root = store.get(rootId)?.session;
    const ourMetadata = root && ownMetadata(root);
    if (!ourMetadata || this.isAddedElsewhere(ourMetadata)) return;
    const newChild = sessionId !== rootId && record.session.busyAt === undefined;
    const wasSet = this.everSet.has(sessionId);
    if (!record.running && !newChild && !wasSet) return;
    const setting = wasSet ? this.setAgain(sessionId, rootId) : this.set(sessionId, ourMetadata);
    setting.catch((error: unknown) => {
      this.setOnThisConnection.delete(sessionId);
      onError(error);
    });
  }

  /** Another workspace may have sent to the session while this window was not connected. */
  private async setAgain(sessionId: string, rootId: string): Promise<void> {
    this.setOnThisConnection.add(sessionId);
    const ourMetadata = ownMetadata(await this.options.connection.requireBackend().session(rootId));
    if (ourMetadata && !this.isAddedElsewhere(ourMetadata)) await this.set(sessionId, ourMetadata);
  }
}
