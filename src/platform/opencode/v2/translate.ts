// Translates V2's sessions and models into the types of `../data`.
import type * as V2 from "@opencode/client";
import type { Model } from "../data/backend";
import { toPrice } from "../data/price";
import type { RunOutcome, Session } from "../data/session";
import { splitModelId, toSessionMetadata, toTokens } from "../metadata";
import { blockedUntil } from "./tool-block";
import { reportsAsideIn } from "./reports-aside";

export function toModelId(model: V2.ModelRef): string {
  return `${model.providerID}/${model.id}`;
}

export function toVariant(model: V2.ModelRef | undefined): string | undefined {
  return model?.variant === "default" ? undefined : model?.variant;
}

export function fromModelId(id: string, variant?: string): V2.ModelRef {
  const { providerID, modelID } = splitModelId(id);
  return { providerID, id: modelID, variant };
}

/** V2's description of a model includes the provider's API key and headers, which must not leave this function. */
export function toModel(model: V2.ModelInfo): Model {
  return {
    id: toModelId(model),
    name: model.name,
    context: model.limit.context,
    price: toPrice(
      model.cost.find(({ tier }) => !tier),
      model.cost.length > 1,
    ),
    variants: model.variants.map(({ id }) => id),
    inputs: model.capabilities.input,
  };
}

/** An unknown outcome must not count as a success. */
export function toOutcome(outcome: string): RunOutcome {
  return outcome === "succeeded" || outcome === "failed" ? outcome : "interrupted";
}

export function toSession(info: V2.SessionInfo): Session {
  const ourMetadata = toSessionMetadata(info.metadata);
  // Of a fork that V1 made, only our metadata names the origin.
  const forkOfV1 = info.fork || info.parentID ? undefined : ourMetadata?.forkOf;
  return {
    id: info.id,
    parentId: info.parentID,
    forkOf: info.fork?.sessionID ?? forkOfV1,
    directory: info.location.directory,
    title: info.title,
    agent: info.agent,
    model: info.model && toModelId(info.model),
    variant: toVariant(info.model),
    ourMetadata,
    ...(reportsAsideIn(info).length > 0 && { hasReportsAside: true }),
    cost: info.cost,
    ...(forkOfV1 && { costIncludesOrigin: true }),
    tokens: toTokens(info.tokens),
    created: info.time.created,
    updated: info.time.updated,
    busyAt: info.time.busy,
    idleAt: info.time.idle,
    outcome: info.outcome && toOutcome(info.outcome),
    viewedAt: info.time.viewed,
    archived: info.time.archived !== undefined,
    archivedAt: info.time.archived,
    blockedUntil: blockedUntil(info.permissions),
    undoneFrom: info.revert?.messageID,
  };
}
