// What Admission finds out about a session, just before it prepares the session.
import { canonicalDirectory } from "../../base/files/paths";
import { blocked, messageOf, Problem } from "../../base/problem";
import type { Backend, ModelChoice } from "../../platform/opencode/data/backend";
import { unlessMissing } from "../../platform/opencode/data/service-error";
import { ownMetadata, type Session } from "../../platform/opencode/data/session";
import type { GoneWorktrees } from "../gone-worktrees";
import type { Store } from "../store/store";
import { serviceDefault } from "./agents";
import { afterHeld, type HeldMessage } from "./held-messages";
import { readPending, type Pending } from "./pending-requests";
import { chooseRecipient, readChoice, readOffer } from "./read-recipient";
import { changesModel, defaultVariant, isSameModel } from "./recipient";
import type { Assignment } from "./submission";

export interface Inspection {
  readonly session: Session;
  readonly pending: Pending;
  /** The agent that the session's next step would run as. */
  readonly current: string | undefined;
  /** The model and effort that the input is for. */
  readonly choice: ModelChoice;
  /** The session runs with another model or effort. */
  readonly isOtherModel: boolean;
  /** Unless `choice` is selected, OpenCode may use another model or effort. */
  readonly mustSelect: boolean;
}

/**
 * Checks that the agent and the model exist, and asks the service what is pending. `ahead` has the
 * held messages that the input comes after.
 */
export async function inspect(
  backend: Backend,
  store: Store,
  goneWorktrees: GoneWorktrees,
  assignment: Assignment,
  ahead: readonly HeldMessage[] = [],
): Promise<Inspection> {
  const { fresh, agent, model, variant } = assignment;
  const choice = { model, variant: variant === defaultVariant ? undefined : variant };
  const checked = fresh
    ? { session: fresh, current: agent, choice, isOtherModel: false, mustSelect: false }
    : await check(backend, goneWorktrees, assignment, ahead);
  const pending = await readPending(backend, store, checked.session).catch((error: unknown) => {
    throw blocked(`${messageOf(error)} Nothing is sent while that is unknown. Try again.`);
  });
  return { ...checked, pending };
}

async function check(
  backend: Backend,
  goneWorktrees: GoneWorktrees,
  assignment: Assignment,
  ahead: readonly HeldMessage[],
): Promise<Omit<Inspection, "pending">> {
  const session = await backend.session(assignment.sessionId);
  if (session.parentId) {
    throw new Problem("This session belongs to a sub-agent. Send your message to its parent.");
  }
  if (session.unreachable) throw blocked(session.unreachable, { runAt: Date.now() });
  await goneWorktrees.requireFiles(session);
  const offer = await unlessMissing(readOffer(backend, session.directory));
  // OpenCode still answers for a deleted directory that it had loaded.
  if (!offer || !(backend.unsupported.files ?? (await canonicalDirectory(session.directory)))) {
    throw new Problem(
      `The session's folder ${session.directory} no longer exists. ${ownMetadata(session)?.identity ? 'If its work was archived, run "Restore from Archive". If it was renamed, start it again.' : "Put it back, or start new work."}`,
    );
  }
  // A launch has just made the checkout. Archiving deletes it, and a split moves it.
  const checkout = !assignment.makeOurs && ownMetadata(session)?.identity?.AGENCY_WRITABLE_CHECKOUT;
  if (checkout && !(backend.unsupported.files ?? (await canonicalDirectory(checkout)))) {
    throw blocked(
      `The checkout ${checkout} no longer exists, so nothing was sent. In the Workbase view, reopen the task and start it again. If it was split, start its first phase.`,
    );
  }
  const now = await readChoice(backend, session);
  const { agent, ...choice } = chooseRecipient(assignment, afterHeld(now, ahead), offer);
  // Versions differ on whether an agent's own model runs a session that names no model.
  const hasOwnModel = offer.agents.some(({ id, model }) => id === agent && model);
  const unasked = session.model || hasOwnModel ? session : { model: offer.defaultModel };
  return {
    session,
    current: session.agent ?? serviceDefault(offer.agents),
    choice,
    isOtherModel: changesModel(choice, now, offer),
    mustSelect: !isSameModel(choice, unasked),
  };
}
