import { readFileSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { INTERVIEW, roundReply } from "../../scripts/sandbox/model.mjs";

export const who = {
  id: "who",
  text: "Who is it for?",
  options: ["Shoppers", "Staff"],
  suggested: "Shoppers",
};
export const when = { id: "when", text: "When must it ship?", options: [] };
export const firstRound = {
  sections: { Goal: "Sell gift cards.", Scope: "Online only." },
  questions: [who, when],
};

export const kinds = [
  { kind: "answers", round: 1, answers: { who: "Staff" } },
  { kind: "chat", text: "Keep it small" },
  { kind: "comment", section: "Goal", text: "Say why" },
  { kind: "nudge", action: "more" },
];

/** Scripts the agent's reply to every later message of an interview. */
export function replies(box, content, until) {
  box.model.script(INTERVIEW, async (request) => {
    await until;
    return roundReply(request, content);
  });
}

export function handle(window, id) {
  const view = () => window.interviews.view(id);
  const read = () => readFileSync(view().file, "utf8");
  return {
    id,
    view,
    read,
    edit: (from, to) => writeFileSync(view().file, read().replace(from, to)),
    submit: (submission) => window.desk.submit(id, submission),
    async reaches(expected) {
      await expect.poll(view).toMatchObject(expected);
      await expect.poll(() => window.store.get(id).running).toBe(expected.phase === "working");
    },
  };
}

/** An interview whose first round is in. */
export async function begin(box, window, start = { idea: "Gift cards" }) {
  replies(box, firstRound);
  const result = await window.interviewStarter.start({ directory: window.folder, ...start });
  expect(result).toMatchObject({ status: "admitted" });
  const interview = handle(window, result.sessionId);
  await interview.reaches({ phase: "open", round: 1 });
  replies(box, {});
  return interview;
}
