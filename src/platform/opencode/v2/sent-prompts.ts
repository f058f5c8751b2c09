import type * as V2 from "@opencode/client";
import { messageOf } from "../../../base/problem";
import { CancelInDoubt, type SentAttachment, type SentPromptCalls } from "../data/sent-prompt";
import { unlessMissing } from "../data/service-error";
import { agentNote, ownFiles } from "./agent-note";
import { call } from "./call";
import { toUser } from "./inbox";
import { hasMessage, successorOf } from "./put-back";

type Client = ReturnType<typeof V2.OpenCode.make>;
type QueuedPrompt = Extract<V2.SessionInboxInfo, { type: "user" }>;

function contentOf({ mime, data }: V2.PromptFileAttachment): string {
  return `data:${mime};base64,${data}`;
}

function toAttachment(file: V2.PromptFileAttachment): SentAttachment {
  const name = file.name ?? file.mime;
  return file.source.type === "uri"
    ? { name, uri: file.source.uri, copy: contentOf(file) }
    : { name, uri: contentOf(file) };
}

export function sentPromptCalls(client: Client): Omit<SentPromptCalls, "restoreReports"> {
  const { session: sessions } = client;
  const editing = "edit the queued message";

  const inbox = (operation: string, sessionID: string) =>
    call(operation, (o) => sessions.inbox.list({ sessionID }, o));

  const read = (operation: string, sessionID: string, messageID: string) =>
    call(operation, (o) => sessions.message.get({ sessionID, messageID }, o));

  /** Resolves to false if the message was delivered. Cancelling succeeds then too. */
  async function takeOut({ sessionID, id }: QueuedPrompt): Promise<boolean> {
    try {
      await call(editing, (o) => sessions.inbox.cancel({ sessionID, inboxID: id }, o));
    } catch (error) {
      // Only the reply may have been lost.
      if ((await inbox(editing, sessionID)).some((item) => item.id === id))
        throw new CancelInDoubt(messageOf(error), id);
    }
    return !(await unlessMissing(read(editing, sessionID, id)));
  }

  async function putBack({ sessionID, id, delivery, payload }: QueuedPrompt, resume: boolean) {
    const files = [
      ...ownFiles(payload).map((file) => {
        const { name, description, source, mention } = file;
        return { uri: contentOf(file), name, description, source, mention };
      }),
      ...agentNote(payload.agents?.map(({ name }) => name)),
    ];
    const skills = payload.skills?.map(({ id, mention }) => ({ id, mention }));
    const prompt = { ...payload, sessionID, id: successorOf(id), delivery, files, skills, resume };
    const send = () => call(editing, (o) => sessions.prompt(prompt, o));
    await send().catch(send);
  }

  return {
    async sentAttachments(sessionID, messageID) {
      const message = await read("read the prompt", sessionID, messageID);
      return message.type === "user" ? ownFiles(message).map(toAttachment) : [];
    },

    async queuedPrompts(sessionID) {
      const items = (await inbox("read the queue", sessionID)).filter((it) => it.type === "user");
      return items.map(({ id, time, payload }) => ({
        message: toUser(id, time.created, payload),
        attachments: ownFiles(payload).map(toAttachment),
      }));
    },

    hasPrompt: (sessionID, id) => hasMessage(client, "look for the queued message", sessionID, id),

    deleteUndone: (sessionID) =>
      call("delete the undone turns", (o) => sessions.revert.commit({ sessionID }, o)),

    async steerQueued(sessionID, inboxID) {
      const operation = "steer with the queued message";
      try {
        await call(operation, (o) =>
          sessions.inbox.update({ sessionID, inboxID, delivery: "steer" }, o),
        );
        return true;
      } catch (error) {
        // V2 refuses alike if the message is a steer already, was delivered, or was taken back.
        const item = (await inbox(operation, sessionID)).find(({ id }) => id === inboxID);
        if (item?.delivery === "queue") throw error;
        return item !== undefined;
      }
    },

    // V2 cannot change a queued text, and adds only at the end. So the message and those behind it
    // are taken out and put back.
    async rewriteQueued(sessionID, messageID, { text, skills, agents, isRunning }) {
      const prompts = (await inbox(editing, sessionID)).filter((item) => item.type === "user");
      const target = prompts.find(({ id }) => id === messageID);
      if (!target) return false;
      const moved = prompts
        .slice(prompts.indexOf(target))
        .filter(({ delivery }) => delivery === target.delivery);
      const out: QueuedPrompt[] = [];
      const words = {
        text,
        skills: skills?.map((id) => ({ id, name: id })),
        agents: agents?.map((name) => ({ name })),
      };
      const edited = { ...target, payload: { ...target.payload, ...words } };
      try {
        // From the end, so that a message which is delivered meanwhile overtakes none.
        for (const item of moved.toReversed()) {
          if (!(await takeOut(item))) break;
          out.unshift(item === target ? edited : item);
        }
      } finally {
        for (const item of out) await putBack(item, isRunning);
      }
      return out[0] === edited;
    },
  };
}
