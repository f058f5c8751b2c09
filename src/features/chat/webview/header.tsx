import type { VNode } from "preact";
import { formatCost, joinPresent } from "../../../base/format";
import { formatStatus } from "../../../sessions/session-status";
import type { SessionSummary } from "../../../sessions/session-summary";
import { Icon, IconButton, StateIcon } from "../../../shell/webview/controls";
import { useData, useSession } from "../../../shell/webview/session-context";
import { CostButton } from "../../limits/webview";
import { ChangesLink } from "../../review/webview";
import { BranchName } from "../../worktrees/webview";

function Facts({ summary, isRoot }: { summary: SessionSummary; isRoot: boolean }): VNode {
  const { now, connected } = useSession();
  const { state, word, duration, detail } = formatStatus(summary, now.value, connected.value);
  const cost = !isRoot && summary.cost > 0 && formatCost(summary.cost);
  return (
    <p class="facts">
      <StateIcon state={state} />
      <span class="clipped">
        {summary.agent && `${summary.agent} · `}
        <span role="status">{word}</span>
        {joinPresent([
          " ",
          duration,
          cost,
          (state === "retrying" || state === "background") && detail,
        ])}
      </span>
      {isRoot && <CostButton summary={summary} />}
    </p>
  );
}

export function Header(): VNode {
  const { working, request } = useSession();
  const { title, ancestors, summary } = useData();
  return (
    <header>
      {ancestors.length > 0 && (
        <nav aria-label="Parent sessions">
          {ancestors.map(({ id, title: name }, index) => (
            <button
              key={id}
              type="button"
              class="link"
              aria-label={`Back to ${name}`}
              onClick={() => void request("session.open", { sessionId: id })}
            >
              <Icon name={index === 0 ? "arrow-left" : "chevron-right"} />
              <span class="clipped">{name}</span>
            </button>
          ))}
        </nav>
      )}
      <h1 class="clipped" title={title}>
        {title}
      </h1>
      {summary && <Facts summary={summary} isRoot={ancestors.length === 0} />}
      <BranchName />
      <ChangesLink />
      {summary && ancestors.length > 0 && working.value && (
        <IconButton
          icon="debug-stop"
          label="Stop"
          onClick={() => void request("session.stop", { sessionId: summary.id })}
        />
      )}
    </header>
  );
}
