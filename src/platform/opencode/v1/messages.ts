// Translates V1's history into the types of `../data`, and works out where its runs end.
import type * as V1 from "@opencode-ai/sdk/v2/client";
import { tagSchema, type Message } from "../data/message";
import {
  signedByPlugin,
  splitPreamble,
  toPluginNotice,
  type PluginNotice,
} from "../data/plugin-message";
import { endsRun } from "../data/rejected-call";
import { runEndAfter, type RunEnd } from "../data/run-end";
import { stringAt } from "../data/tool-call";
import { notCompacted, userShellEcho } from "../data/user-runs";
import { metadataKey } from "../metadata";
import { translateOrFallBack } from "../tolerance";
import { toFailure, toStep } from "./steps";
import type { StoredMessage } from "./translate";
import { announcesUserShell, userShellOf } from "./user-shell";

/** In the metadata of the part that holds a skill's instructions: the skill's name. */
export const skillKey = "agencySkill";

/**
 * V1 does not record the end of a run, so the end is inferred from a step that no other step would
 * follow.
 */
export function runEndOf({ info, parts }: StoredMessage): RunEnd | undefined {
  const completed = info.role === "assistant" ? info.time.completed : undefined;
  if (info.role !== "assistant" || completed === undefined) return undefined;
  const error = info.error && toFailure(info.error);
  if (error)
    return runEndAfter(info.id, completed, error.aborted ? "interrupted" : "failed", error);
  const shell = userShellOf({ info, parts })?.userShell;
  if (shell?.status === "running") return undefined;
  if (shell)
    return runEndAfter(
      info.id,
      completed,
      shell.status === "stopped" ? "interrupted" : "succeeded",
    );
  const refused = parts.some(
    (part) =>
      part.type === "tool" && part.state.status === "error" && endsRun(part.tool, part.state.error),
  );
  if (refused) return runEndAfter(info.id, completed, "interrupted");
  const goesOn = !info.finish || ["tool-calls", "unknown"].includes(info.finish);
  return goesOn ? undefined : runEndAfter(info.id, completed, "succeeded");
}

/** When a step ended, if it has neither a finish nor an error. */
export function brokeOffAt(info: V1.Message): number | undefined {
  return info.role === "assistant" && !info.finish && !info.error ? info.time.completed : undefined;
}

/**
 * On 1.19, a step breaks off if it is stopped while it waits for a retry. So does one that overflows the
 * context, but OpenCode's own compaction follows that, and the run goes on.
 */
function stoppedInRetry(stored: readonly StoredMessage[], index: number, mayGoOn: boolean) {
  const step = stored[index]?.info;
  const at = step && brokeOffAt(step);
  if (!step || at === undefined) return undefined;
  const next = stored.slice(index + 1).find(({ info }) => info.time.created >= at);
  const goesOn = next ? next.parts.some((it) => it.type === "compaction" && it.auto) : mayGoOn;
  return goesOn ? undefined : runEndAfter(step.id, at, "interrupted");
}

function tagOf(part: V1.Part) {
  return part.type === "text" ? tagSchema.safeParse(part.metadata?.[metadataKey]).data : undefined;
}

/** The plugin that wrote this part. A part that we tagged is the user's, whatever it says. */
export function signatureOf(part: V1.Part): ReturnType<typeof signedByPlugin> {
  return part.type === "text" && !tagOf(part) ? signedByPlugin(part.text) : undefined;
}

/** `undefined` unless a plugin wrote all of this message in the user's name. */
export function pluginNoticeOf({ info, parts }: StoredMessage): PluginNotice | undefined {
  if (info.role !== "user") return undefined;
  const texts = parts.filter((part) => part.type === "text");
  if (texts.some((part) => !part.synthetic && !signatureOf(part))) return undefined;
  const signed = texts.filter(signatureOf).map(({ text }) => text);
  const stamp = { id: info.id, created: info.time.created, storedAsPrompt: true };
  return toPluginNotice(stamp, signed.join("\n\n"));
}

/** A plugin's note is stored for the agent to read later, and starts no run. */
export function isNote(entry: StoredMessage): boolean {
  return pluginNoticeOf(entry)?.purpose === "note";
}

function toMessage({ info, parts }: StoredMessage): Message {
  const { id } = info;
  const { created } = info.time;
  const texts = parts.filter((part) => part.type === "text");
  const join = (list: readonly V1.TextPart[]): string => list.map(({ text }) => text).join("\n\n");
  if (info.role === "assistant" && !info.summary)
    return userShellOf({ info, parts }) ?? toStep(info, parts);
  // V1 stores a summary as a step of the agent "compaction", but the session's agent has not
  // changed.
  if (info.role === "assistant") {
    const notice = { kind: "notice", id, created, cost: info.cost } as const;
    if (info.error) return { ...notice, ...notCompacted(toFailure(info.error)) };
    const title = info.time.completed ? "Conversation compacted" : "Compacting the conversation…";
    return { ...notice, topic: "compaction", title, text: join(texts) };
  }
  info.role satisfies "user";
  const compaction = parts.find((part) => part.type === "compaction");
  if (compaction) {
    const title = "Compaction was asked for";
    return { kind: "notice", topic: "other", id, created, title, byUser: !compaction.auto };
  }
  if (parts.some(announcesUserShell)) return userShellEcho({ id, created });
  const fromPlugin = pluginNoticeOf({ info, parts });
  if (fromPlugin) return fromPlugin;
  const typed = texts.filter((part) => !part.synthetic && !signatureOf(part));
  const files = parts.filter((part) => part.type === "file");
  if (texts.length > 0 && typed.length === 0 && files.length === 0) {
    const title = "Added by OpenCode";
    return { kind: "notice", topic: "synthetic", id, created, title, text: join(texts) };
  }
  const delegated = parts.flatMap((part) => (part.type === "subtask" ? [part.prompt] : []));
  const [added] = texts.flatMap((part) => signatureOf(part) ?? []);
  const skills = texts.flatMap(({ metadata = {} }) => stringAt(metadata, skillKey) ?? []);
  const agents = parts.flatMap((part) => (part.type === "agent" ? [part.name] : []));
  return {
    kind: "user",
    id,
    created,
    ...(added && { addition: { title: `${added.plugin}: instructions`, text: added.text } }),
    ...splitPreamble(join(typed) || delegated.join("\n\n")),
    attachments: files.map(({ filename, mime }) => filename ?? mime),
    ...(skills.length > 0 && { skills }),
    ...(agents.length > 0 && { agents }),
    tag: typed.map(tagOf).find(Boolean),
  };
}

/** `mayGoOn`: messages may follow the last of these, because it is running or they are on the next page. */
export function toMessages(stored: readonly StoredMessage[], mayGoOn = true): Message[] {
  return stored.flatMap((entry, index) => {
    const isFollowed = stored[index + 1]?.info.role === "assistant";
    const end = isFollowed
      ? undefined
      : (runEndOf(entry) ?? stoppedInRetry(stored, index, mayGoOn));
    const { id, time, role } = entry.info;
    const title = `OpenCode message of type ${role}`;
    const message = translateOrFallBack(
      () => toMessage(entry),
      () => ({ kind: "notice", topic: "other", id, created: time.created, title }) as const,
    );
    return end ? [message, end] : [message];
  });
}
