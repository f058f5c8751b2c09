// The plugin of v1.mjs, for OpenCode 2.
import { report, wrap } from "./report.mjs";

const strings = (...names) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
});

async function setup({ tool, session }) {
  async function delegate({ category, description, prompt }, context) {
    const caller = context.sessionID;
    if (category !== "search") {
      return { content: `No such category.\n<task_error>\nSession ID: ${caller}\n</task_error>` };
    }
    const title = `Task: ${description}`;
    const { id } = await session.create({ parentID: caller, title, agent: "explore" });
    await context.progress({ sessionId: id });
    await session.prompt({ sessionID: id, text: wrap(prompt) });
    await session.wait({ sessionID: id });
    return { content: report(id) };
  }

  await tool.transform((tools) => {
    const options = { codemode: false };
    tools.add({
      name: "delegate_task",
      description: "Hands work to a sub-agent.",
      input: strings("category", "description", "prompt"),
      options,
      execute: delegate,
    });
    tools.add({
      name: "task_status",
      description: "Tells how a task is doing.",
      input: strings("task_id"),
      options,
      execute: async ({ task_id }) => ({ content: report(task_id) }),
    });
  });
}

export default { id: "delegating", setup };
