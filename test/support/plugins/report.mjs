/** What the delegating plugins return: one plain string, whose last block names the child. */
export function report(childId) {
  return `The task is complete.\n\n<task_metadata>\nsession_id: ${childId}\n</task_metadata>`;
}

export const wrap = (prompt) => `Context from the plugin.\n${prompt}\nReport back briefly.`;
