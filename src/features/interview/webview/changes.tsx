import type { VNode } from "preact";
import { Banner } from "../../../shell/webview/banner";
import { Button, IconButton } from "../../../shell/webview/controls";
import { Markdown } from "../../../shell/webview/markdown";
import { useSession } from "../../../shell/webview/session-context";
import type { InterviewView, RoundChange } from "../interview-data";
import type { InterviewMessages } from "../messages";
import { labelRound } from "../round-label";

type ShownProposal = InterviewView["proposals"][number];

function formatProposal({ heading, reason, after }: ShownProposal, exists: boolean): string {
  if (reason === "missing") return `The agent's change to “${heading}” is not in the file.`;
  if (after === undefined) return `The agent wants to delete “${heading}”. It was kept.`;
  if (reason !== "unplaced")
    return `You and the agent both changed “${heading}”. Your text was kept.`;
  return exists
    ? `The reply has text for “${heading}” that was not written to the spec.`
    : `The reply has a section “${heading}” that was not written to the spec.`;
}

/** By the second click of a double click, the next proposal may have moved under the pointer. */
function dropSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}

function ProposalBanner({ proposal, exists }: { proposal: ShownProposal; exists: boolean }): VNode {
  const { request } = useSession<InterviewMessages>();
  const { heading, reason, after } = proposal;
  const settle = (accept: boolean) => () =>
    void request("interview.settleProposal", { heading, accept });
  const take = exists ? "Use the agent's" : "Add to the spec";
  return (
    <div class="offer" onClickCapture={dropSecondClick}>
      <Banner icon="warning" text={formatProposal(proposal, exists)}>
        <Button onClick={() => void request("interview.showProposal", { heading })}>Compare</Button>
        <Button onClick={settle(true)}>{after === undefined ? "Delete it" : take}</Button>
        <Button onClick={settle(false)}>{exists ? "Keep mine" : "Leave out"}</Button>
      </Banner>
      {reason === "unplaced" && after && (
        <details open>
          <summary>The agent's text</summary>
          <Markdown text={after} />
        </details>
      )}
    </div>
  );
}

/** What the agent wrote and the file does not have. */
export function Proposals({
  interview: { proposals, missingRounds, sections, unsavedElsewhere },
}: {
  interview: InterviewView;
}): VNode {
  const { request } = useSession<InterviewMessages>();
  const rounds =
    missingRounds.length > 1
      ? `Rounds ${missingRounds.join(", ")} are`
      : `Round ${missingRounds[0]} is`;
  return (
    <>
      {unsavedElsewhere && (
        <Banner
          icon="info"
          text="The spec has unsaved changes in another window, and rounds are written there. Save it there to see them here."
        />
      )}
      {missingRounds.length > 0 && (
        <Banner icon="warning" text={`${rounds} not in the file.`}>
          <Button onClick={() => void request("interview.restoreRounds", {})}>Restore</Button>
        </Banner>
      )}
      {proposals.map((proposal) => (
        <ProposalBanner
          key={proposal.heading}
          proposal={proposal}
          exists={sections.includes(proposal.heading)}
        />
      ))}
    </>
  );
}

function Change({ change }: { change: RoundChange }): VNode {
  const { request } = useSession<InterviewMessages>();
  const { round, undone } = change;
  const label = labelRound(change);
  return (
    <li>
      <span class="clipped" title={label}>
        {label}
      </span>
      <IconButton
        icon="diff"
        label={`Show what round ${round} changed`}
        onClick={() => void request("interview.showRound", { round })}
      />
      <IconButton
        icon={undone ? "redo" : "discard"}
        label={`${undone ? "Redo" : "Undo"} round ${round}`}
        onClick={() => void request("interview.toggleRound", { round })}
      />
    </li>
  );
}

export function Changes({ interview: { changes } }: { interview: InterviewView }): VNode | null {
  if (changes.length === 0) return null;
  return (
    <ul class="changes" aria-label="Changes to the spec">
      {changes.toReversed().map((change) => (
        <Change key={change.round} change={change} />
      ))}
    </ul>
  );
}
