// A plugin for OpenCode 1 that delegates as GoatCode and oh-my-opencode do: it makes the child itself,
// reports it only afterwards, and returns a plain string.
import { z } from "zod";
import { report, wrap } from "./report.mjs";

export const Delegating = async ({ client }) => ({
  tool: {
    delegate_task: {
      description: "Hands work to a sub-agent.",
      args: { category: z.string(), description: z.string(), prompt: z.string() },
      async execute({ category, description, prompt }, context) {
        const caller = context.sessionID;
        if (category !== "search") {
          return `No such category.\n<task_error>\nSession ID: ${caller}\n</task_error>`;
        }
        const body = { parentID: caller, title: `Task: ${description}` };
        const { id } = (await client.session.create({ body })).data;
        await context.metadata({ title: description, metadata: { sessionId: id } });
        const parts = [{ type: "text", text: wrap(prompt) }];
        await client.session.prompt({ path: { id }, body: { agent: "explore", parts } });
        return report(id);
      },
    },
    task_status: {
      description: "Tells how a task is doing.",
      args: { task_id: z.string() },
      execute: async ({ task_id }) => report(task_id),
    },
  },
});
