import type { Backend } from "../../platform/opencode/data/backend";
import { ownMetadata, type SessionMetadata } from "../../platform/opencode/data/session";
import type { Environments } from "../connection/environments";
import type { Store } from "../store/store";
import type { Inspection } from "./inspection";
import { cannotWait, refuseUnsafeSwitch } from "./refusals";
import type { Assignment, Submission } from "./submission";

/** Sets the session's environment, and then its agent and its model. */
export async function prepareSession(
  backend: Backend,
  store: Store,
  environments: Environments,
  { session, pending, current, choice, isOtherModel, mustSelect }: Inspection,
  { agent, makeOurs, reselect, follows }: Assignment & Pick<Submission, "follows">,
): Promise<void> {
  if (current !== agent) await refuseUnsafeSwitch(backend, session.id, pending, current, agent);
  if (isOtherModel && pending.running) throw cannotWait(pending, choice);
  if (session.blockedUntil) await backend.blockTools(session.id, undefined);
  const existing = ownMetadata(session);
  if (existing || makeOurs) {
    const identity = makeOurs?.identity ?? existing?.identity;
    // This workspace's variables are not for another project. Automatic input may come from any window.
    const keepsVariables = store.isOtherProject(session.id) || follows !== undefined;
    const addedBy = keepsVariables ? existing?.addedBy : environments.workspaceId();
    const ourMetadata: SessionMetadata = {
      ...existing,
      version: 1,
      agent,
      identity,
      forkOf: session.forkOf,
      addedBy,
    };
    if (JSON.stringify(ourMetadata) !== JSON.stringify(existing))
      await backend.setMetadata(session.id, ourMetadata);
    if (!environments.isAddedElsewhere(ourMetadata))
      await environments.set(session.id, ourMetadata);
  }
  const select = !pending.running && (reselect || session.agent !== agent);
  if (select) await backend.selectAgent(session.id, agent);
  if (choice.model && mustSelect)
    await backend.selectModel(session.id, choice.model, choice.variant);
}
