// Who gets the next message. The composer shows what `recipientOf` says, and Admission sends to it.
import type { Agent, Model, ModelChoice } from "../../platform/opencode/data/backend";
import { serviceDefault } from "./agents";

/** As a pick: the model's own default effort, whatever the agent or the session would use. */
export const defaultVariant = "default";

/** What the user has chosen for one message. An empty value is no choice. */
export interface Picks {
  readonly agent?: string;
  readonly model?: string;
  readonly variant?: string;
}

export interface Recipient extends ModelChoice {
  readonly agent?: string;
}

/** What a session goes on with if nothing is picked. */
export interface SessionChoice extends ModelChoice {
  readonly pinned?: string;
  /** The agent that the session names. */
  readonly agent?: string;
  readonly hasRun?: boolean;
}

/** What OpenCode has in one directory. */
export interface Offer {
  readonly agents: readonly Agent[];
  readonly models: readonly Model[];
  /** The agent for new work. */
  readonly defaultAgent?: string;
  readonly defaultModel?: string;
}

/**
 * A pick comes first. Otherwise a session keeps its model and effort, unless it changes to an agent
 * that has its own. For new work, `session` is empty.
 */
export function recipientOf(picks: Picks, session: SessionChoice, offer: Offer): Recipient {
  // A session that has run without naming an agent, as those of `agency work` do, ran as the service's
  // default agent.
  const previous = session.agent ?? (session.hasRun ? serviceDefault(offer.agents) : undefined);
  const agent = picks.agent || (session.pinned ?? previous ?? offer.defaultAgent);
  const own = offer.agents.find(({ id }) => id === agent);
  const isNewAgent = agent !== previous;
  const usual = isNewAgent ? (own?.model ?? session.model) : (session.model ?? own?.model);
  const model = picks.model || (usual ?? offer.defaultModel);
  if (picks.variant)
    return { agent, model, variant: picks.variant === defaultVariant ? undefined : picks.variant };

  const ifOffered = (variant: string | undefined) =>
    variantsOf(offer, model).find((each) => each === variant);
  const agentsVariant = (own?.model ?? model) === model ? ifOffered(own?.variant) : undefined;
  const keeps = model === session.model && !(isNewAgent && agentsVariant);
  return { agent, model, variant: keeps ? ifOffered(session.variant) : agentsVariant };
}

export function variantsOf({ models }: Offer, model: string | undefined): readonly string[] {
  return models.find(({ id }) => id === model)?.variants ?? [];
}

/** The picks that give this recipient in any session. */
export function picksFor({ agent, model, variant = defaultVariant }: Recipient): Picks {
  return { agent, model, variant };
}

export function isSameModel(a: ModelChoice, b: ModelChoice): boolean {
  return a.model === b.model && a.variant === b.variant;
}

/** Whether the recipient's model or effort is not the one that the session runs with. */
export function changesModel(recipient: Recipient, session: SessionChoice, offer: Offer): boolean {
  return !isSameModel(recipient, recipientOf({}, { ...session, pinned: undefined }, offer));
}
