import type { VNode } from "preact";
import { plural } from "../../../base/format";
import { Button, Icon } from "../../../shell/webview/controls";
import { DependencyGraph } from "../../../shell/webview/dependency-graph";
import { epicKey, mostTasks, nameOf, type PlanDraft } from "../draft";
import { controlProps, focusField, ProblemLine, TextField } from "./fields";
import type { PlanState } from "./state";
import { DocumentLink, TaskForm } from "./task-form";

/** The epic, and its tasks as a graph and as a list. */
export function PlanForm({ state, draft }: { state: PlanState; draft: PlanDraft }): VNode {
  const { problems, progress, bases = [], busy, finished } = state.data.value ?? {};
  const { tasks } = draft;
  const epic = { state, item: epicKey };
  const isFull = tasks.length >= mostTasks;

  function add(): void {
    const key = crypto.randomUUID();
    const [repo = "", [base = ""] = []] =
      bases.find(([it]) => it === tasks.at(-1)?.repo) ?? bases[0] ?? [];
    const task = { key, id: "", outcome: "", criteria: "", notes: "", repo, base, dependsOn: [] };
    state.edit({ kind: "add", task, index: tasks.length, dependents: [] });
    focusField(key, "id");
  }

  function mark(key: string): VNode | null {
    const stage = progress?.[key];
    const hasProblem = busy !== "creating" && problems?.some((it) => it.key === key);
    if (!stage && !hasProblem) return null;
    const [icon, words] = !stage
      ? ["error", "has a problem"]
      : stage === "done"
        ? ["file", "created"]
        : busy === "creating"
          ? ["loading", "being created"]
          : ["warning", "not complete"];
    return (
      <span class="state" role="img" aria-label={words} title={words}>
        <Icon name={icon} />
      </span>
    );
  }

  return (
    <>
      <div class="plan-item" role="group" aria-label="Epic">
        <div class="first-line">
          <TextField {...epic} field="id" label="Epic id" value={draft.id} />
          <DocumentLink {...epic} />
        </div>
        <TextField {...epic} field="outcome" label="Outcome" value={draft.outcome} />
      </div>
      <h2>{plural(tasks.length, "task")}</h2>
      {tasks.length > 0 && (
        <DependencyGraph
          label="Dependency graph"
          nodes={tasks.map((task) => ({ ...task, id: task.key }))}
          nameOf={({ key }) => nameOf(draft, key)}
          onOpen={({ key }) => focusField(key, "id")}
        >
          {({ key, outcome }) => (
            <>
              <span class="facts">
                {mark(key)}
                <strong class="clipped">{nameOf(draft, key)}</strong>
              </span>
              <span class="clipped hint" title={outcome}>
                {outcome}
              </span>
            </>
          )}
        </DependencyGraph>
      )}
      <ol aria-label="Tasks">
        {tasks.map((task) => (
          <TaskForm key={task.key} state={state} draft={draft} task={task} />
        ))}
      </ol>
      {!finished && (
        <div class="actions">
          <Button
            disabled={isFull || busy === "creating"}
            onClick={add}
            {...controlProps({ ...epic, field: "tasks" })}
          >
            Add task
          </Button>
          {isFull && <span class="hint">A plan has at most {mostTasks} tasks.</span>}
          <ProblemLine {...epic} field="tasks" />
        </div>
      )}
      {bases.map(([repo, branches]) => (
        <datalist key={repo} id={`bases-${repo}`}>
          {branches.map((branch) => (
            <option key={branch} value={branch} />
          ))}
        </datalist>
      ))}
    </>
  );
}
