// Translates V1's sessions and models into the types of `../data`.
import type * as V1 from "@opencode-ai/sdk/v2/client";
import type { Session, SessionMetadata } from "../data/session";
import { stringAt } from "../data/tool-call";
import { metadataKey, toSessionMetadata, toTokens } from "../metadata";

export interface StoredMessage {
  readonly info: V1.Message;
  readonly parts: readonly V1.Part[];
}

export function toModelId({
  providerID,
  modelID,
}: {
  providerID: string;
  modelID: string;
}): string {
  return `${providerID}/${modelID}`;
}

/** 1.3 keeps a prompt's variant beside its model, and later versions inside it. */
export function toVariant(info: V1.Message): string | undefined {
  const inModel = info.role === "user" ? info.model.variant : undefined;
  const variant = inModel ?? stringAt(info, "variant");
  return variant === "default" ? undefined : variant;
}

/**
 * V1 copies metadata to a fork without naming the original, so our metadata names its own session
 * in `for`.
 */
export function metadataFor(
  sessionId: string,
  ourMetadata: SessionMetadata,
): Record<string, SessionMetadata> {
  return { [metadataKey]: { ...ourMetadata, for: sessionId } };
}

/** Omits the fields that V1's session lacks, so that merging the result overwrites no known value. */
export function toSession(info: V1.Session, notedMetadata: SessionMetadata | undefined): Session {
  const { id, parentID: parentId, directory, time, tokens, agent } = info;
  const ourMetadata = toSessionMetadata(info.metadata) ?? notedMetadata;
  const copiedFrom =
    !parentId && ourMetadata?.for !== id ? stringAt(ourMetadata ?? {}, "for") : undefined;
  const forkOf = copiedFrom ?? (parentId ? undefined : ourMetadata?.forkOf);
  const placeholder = /^(New|Child) session - \d{4}-/.test(info.title);
  return {
    id,
    parentId,
    directory,
    ourMetadata,
    forkOf,
    title: placeholder ? undefined : info.title.replace(/ \(@.+ subagent\)$/, ""),
    ...(agent && { agent }),
    cost: info.cost ?? 0,
    ...(forkOf && { costIncludesOrigin: true }),
    tokens: tokens ? toTokens(tokens) : 0,
    created: time.created,
    updated: time.updated,
    archived: Boolean(time.archived),
    archivedAt: time.archived,
  };
}
