import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCost, joinPresent } from "../../../base/format";
import { formatStatus } from "../../../sessions/session-status";
import { Boundary } from "../../../shell/webview/boundary";
import { Button, StateIcon } from "../../../shell/webview/controls";
import { Markdown } from "../../../shell/webview/markdown";
import { Notes } from "../../../shell/webview/notes";
import { useData, useSession } from "../../../shell/webview/session-context";
import type { CandidateMessages } from "../messages";

function Changes(): VNode {
  const { request } = useSession<CandidateMessages>();
  const { changes, gone, landed } = useData<CandidateMessages>();
  if (landed && (gone || !changes)) return <>landed</>;
  if (gone) return <>no worktree</>;
  if (!changes) return <>{changes === "" ? "none" : "unknown"}</>;
  return (
    <button
      type="button"
      class="link"
      title="Review Changes"
      aria-label={`Review changes: ${changes}`}
      onClick={() => void request("compare.review", {})}
    >
      <span class="clipped">{changes}</span>
    </button>
  );
}

/** One column. Each child is one row of the grid, so that the columns line up. */
export function Candidate({ id }: { id: string }): VNode | null {
  const { request, now, connected, working } = useSession<CandidateMessages>();
  const { summary, name, answer, notes, canKeep, landed, asks, timeBefore } =
    useData<CandidateMessages>();
  const [keeping, setKeeping] = useState(false);
  if (!summary) return null;
  const started = summary.started && summary.started - timeBefore;
  const { state, word, duration, detail } = formatStatus(
    { ...summary, started },
    now.value,
    connected.value,
  );
  const waiting = state === "waiting";
  const status = joinPresent(waiting ? ["waiting for you", asks] : [word, detail], ": ");
  const isSound = notes.every(({ kind }) => kind !== "bad" && kind !== "warning");
  const keep = (): void => {
    if (keeping) return;
    setKeeping(true);
    void request("compare.keep", {}).finally(() => setKeeping(false));
  };
  return (
    <section class="candidate" data-state={state} aria-label={name}>
      <h2>{name}</h2>
      <p class="facts" title={status}>
        <StateIcon state={state} />
        <span class="status">{status}</span>
      </p>
      <dl>
        <dt>Changes</dt>
        <dd>
          <Changes />
        </dd>
        <dt>Time</dt>
        <dd>{duration ?? (state === "idle" ? "not started" : "unknown")}</dd>
        <dt>Cost</dt>
        <dd>{summary.cost > 0 ? formatCost(summary.cost) : "none reported"}</dd>
      </dl>
      <div class="actions">
        <Button primary={waiting} onClick={() => void request("compare.chat", {})}>
          {waiting ? "Answer" : "Chat"}
        </Button>
        {working.value && (
          <Button onClick={() => void request("session.stop", { sessionId: id })}>Stop</Button>
        )}
        {connected.value && canKeep && (
          <Button primary={state === "done" && isSound} aria-disabled={keeping} onClick={keep}>
            {landed ? "Discard the Rest…" : "Keep…"}
          </Button>
        )}
      </div>
      <div>
        <Notes label={`State of ${name}`} />
      </div>
      <div class="reply">
        <Boundary>
          {answer ? (
            <Markdown text={answer} />
          ) : (
            answer === "" && <p class="hint">No answer{working.value && " yet"}.</p>
          )}
        </Boundary>
      </div>
    </section>
  );
}
