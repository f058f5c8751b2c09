import { slugOf } from "../../base/format";
import { describeModel } from "../../platform/opencode/data/backend";
import type { Recipient } from "../../sessions/admission/recipient";

const withoutProvider = (model: string | undefined) => model?.slice(model.indexOf("/") + 1);

/** For example "2. build · gpt-5 (high)". A provider is named only if it tells two models apart. */
export function namesOf(recipients: readonly Recipient[]): string[] {
  return recipients.map(({ agent, model: id, variant }, index) => {
    const short = withoutProvider(id);
    const clashes = recipients.some((it) => it.model !== id && withoutProvider(it.model) === short);
    return `${index + 1}. ${agent} · ${describeModel({ model: clashes ? id : short, variant })}`;
  });
}

/** For example "Candidate 2", or "Candidates 1, 3". */
export function nameNumbers(numbers: readonly number[]): string {
  return `Candidate${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}`;
}

/** Ends in the candidate's number, and is short enough for the worktree's folder to end in it too. */
export function branchFor(prompt: string, comparison: string, number: number): string {
  const words = slugOf([...slugOf(prompt)].slice(0, 40).join(""))
    .split("-", 4)
    .join("-");
  return `agency/${words || "work"}-${comparison.slice(0, 4)}-${number}`;
}
