import type { VNode } from "preact";
import { isLive } from "../../model/card";
import type { InterviewView } from "../../model/interview";
import { Banner } from "../banners";
import { Button, Icon, IconButton } from "../controls";
import { tell } from "../host";
import type { View } from "../protocol";
import { changeDraft, draft } from "../state";
import { TaskCard } from "../transcript/card";
import { Markdown } from "../transcript/markdown";
import { act, showTranscript, submit } from "./actions";
import { Questions } from "./questions";

export function InterviewTabs({ interview: { file } }: { interview: InterviewView }): VNode {
  const tab = (label: string, transcript: boolean): VNode => (
    <button
      type="button"
      class="tab"
      aria-pressed={showTranscript.value === transcript}
      onClick={() => (showTranscript.value = transcript)}
    >
      {label}
    </button>
  );
  return (
    <div class="tabs">
      {tab("Interview", false)}
      {tab("Transcript", true)}
      <button type="button" class="link" onClick={() => tell({ type: "openFile", path: file })}>
        <Icon name="markdown" />
        <span class="clipped">{file.split(/[\\/]/).at(-1)}</span>
      </button>
    </div>
  );
}

/** Whether the composer's text is chat, or a comment on one section. */
export function SectionPicker({ interview: { sections } }: { interview: InterviewView }): VNode {
  const { section = "" } = draft.value;
  return (
    <select
      aria-label="About"
      title="About"
      value={section}
      onChange={({ currentTarget }) => changeDraft({ section: currentTarget.value })}
    >
      <option value="">Chat</option>
      {[...new Set([...sections, ...(section ? [section] : [])])].map((heading) => (
        <option key={heading} value={heading}>
          Comment on {heading}
        </option>
      ))}
    </select>
  );
}

function Changes({ interview: { changes, proposals } }: { interview: InterviewView }): VNode {
  return (
    <>
      {proposals.map((heading) => (
        <Banner
          key={heading}
          icon="warning"
          text={`You and the agent both changed “${heading}”. Your text was kept.`}
        >
          <Button onClick={() => act({ do: "showProposal", heading })}>Compare</Button>
          <Button onClick={() => act({ do: "settleProposal", heading, accept: true })}>
            Use the agent's
          </Button>
          <Button onClick={() => act({ do: "settleProposal", heading, accept: false })}>
            Keep mine
          </Button>
        </Banner>
      ))}
      {changes.length > 0 && (
        <ul class="changes" aria-label="Changes to the spec">
          {changes.toReversed().map(({ round, headings, undone }) => (
            <li key={round}>
              <span class="clipped">
                Round {round}
                {undone && " (undone)"}: {headings.join(", ")}
              </span>
              <IconButton
                icon="diff"
                label={`Show what round ${round} changed`}
                onClick={() => act({ do: "showRound", round })}
              />
              <IconButton
                icon={undone ? "redo" : "discard"}
                label={`${undone ? "Redo" : "Undo"} round ${round}`}
                onClick={() => act({ do: "toggleRound", round })}
              />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

export function Interview({ view, interview }: { view: View; interview: InterviewView }): VNode {
  const { task, sending, offline } = view;
  const { phase, problem, round, note, questions } = interview;
  const asking = task?.state === "waiting";
  const nudge = (label: string, action: "more" | "finish"): VNode => (
    <Button disabled={sending} onClick={() => submit(action)}>
      {label}
    </Button>
  );
  return (
    <section class="interview" aria-label="Interview" tabIndex={0}>
      <div>
        {phase === "working" && !offline && (
          <p class="line" role="status">
            <Icon name={asking ? "question" : "loading"} />
            <span class="clipped">
              Round {task?.round || round + 1}:{" "}
              {asking ? "waiting for you" : (task?.activity ?? "working…")}
            </span>
          </p>
        )}
        {task?.cards
          .filter(({ state }) => isLive(state))
          .map((card) => (
            <TaskCard key={card.id} card={card} />
          ))}
        {problem && (
          <Banner icon="error" text={problem}>
            {phase === "stalled" && (
              <Button primary disabled={sending} onClick={() => submit("retry")}>
                Retry
              </Button>
            )}
          </Banner>
        )}
        {(phase === "open" || phase === "finished") && (
          <h2>{phase === "finished" ? "The spec is finished" : `Round ${round}`}</h2>
        )}
        {note && <Markdown text={note} />}
        {questions.length > 0 && <Questions questions={questions} sending={sending} />}
        {phase === "open" && questions.length === 0 && <p>No questions are open.</p>}
        {phase !== "unreadable" && round > 0 && (
          <div class="actions">
            {phase === "finished" && (
              <Button primary onClick={() => act({ do: "startWork" })}>
                Start Agency Work
              </Button>
            )}
            {phase === "finished" && view.inWorkbase && (
              <Button onClick={() => act({ do: "createTask" })}>Create Task</Button>
            )}
            {nudge("Ask me more", "more")}
            {phase !== "finished" && nudge("Finish the spec", "finish")}
          </div>
        )}
        <Changes interview={interview} />
      </div>
    </section>
  );
}
