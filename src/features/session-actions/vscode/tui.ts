import { oneLine } from "../../../base/format";
import { ownMetadata } from "../../../platform/opencode/data/session";
import { distinctTitleOf } from "../../../sessions/candidates";
import type { SessionServices } from "../../../sessions/services";
import { noIcons } from "../../../shell/dialogs/escape-markup";
import { openTerminal } from "../../../shell/editor/terminals";

type Services = Pick<
  SessionServices,
  "store" | "installation" | "connection" | "environments" | "sessionActions"
>;

/**
 * The TUI replaces the session's environment with its own, so the terminal gets the session's
 * variables.
 */
export async function openInTui(services: Services, sessionId: string): Promise<void> {
  const session = await services.sessionActions.load(sessionId);
  const root = services.store.get(services.store.rootId(sessionId))?.session;
  const env = await services.environments.variables(root && ownMetadata(root), session.directory);
  const backend = services.connection.requireBackend();
  const attach = backend.terminal(session);
  const executable = await services.installation.clientFor(backend.version);
  const name = noIcons(`OpenCode: ${oneLine(distinctTitleOf(session), 60)}`);
  openTerminal(name, executable, attach.args, { ...env, ...attach.env }, session.directory);
}
