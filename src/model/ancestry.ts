import type { Backend } from "./backend";
import { unlessMissing } from "./problem";
import type { Session } from "./session";
import type { Store } from "./store";

/** The root above a session. A parent never changes, so the service is asked only for unknown ones. */
export async function findRoot(
  backend: Backend,
  store: Store,
  sessionId: string,
): Promise<Session | undefined> {
  const session =
    store.get(sessionId)?.session ?? (await unlessMissing(backend.session(sessionId)));
  return session?.parentId ? findRoot(backend, store, session.parentId) : session;
}
