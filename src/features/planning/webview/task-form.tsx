import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon, IconButton } from "../../../shell/webview/controls";
import { epicKey, nameOf, type PlanDraft, type PlannedTask } from "../draft";
import { controlProps, Field, focusField, isLocked, ProblemLine, TextField } from "./fields";
import type { PlanState } from "./state";

interface Props {
  readonly state: PlanState;
  readonly draft: PlanDraft;
  readonly task: PlannedTask;
}

function Dependencies({ state, draft, task: { key, dependsOn } }: Props): VNode {
  const [isOpen, setOpen] = useState(false);
  const place = { state, item: key, field: "dependsOn" } as const;
  const locked = isLocked(state, key);
  const depend = (on: string, wanted: boolean) => state.edit({ kind: "depend", key, on, wanted });
  const others = draft.tasks.filter((other) => other.key !== key);
  return (
    <div class="plan-field" role="group" aria-label="Depends on">
      <span>Depends on</span>
      <ul class="chips">
        {dependsOn.map((on) => (
          <li key={on}>
            <span class="clipped">{nameOf(draft, on)}</span>
            {!locked && (
              <IconButton
                icon="close"
                label={`Remove the dependency on ${nameOf(draft, on)}`}
                onClick={() => [depend(on, false), focusField(key, "dependsOn")]}
              />
            )}
          </li>
        ))}
        <li class="bare">
          {locked ? (
            dependsOn.length === 0 && "nothing"
          ) : (
            <button
              type="button"
              class="link"
              aria-expanded={isOpen}
              onClick={() => setOpen(!isOpen)}
              {...controlProps(place)}
            >
              {isOpen ? "Close the list" : "Add dependency"}
            </button>
          )}
        </li>
      </ul>
      {isOpen && !locked && (
        <div class="actions">
          {others.map((other) => (
            <label key={other.key}>
              <input
                type="checkbox"
                checked={dependsOn.includes(other.key)}
                onChange={({ currentTarget }) => depend(other.key, currentTarget.checked)}
              />
              {nameOf(draft, other.key)}
            </label>
          ))}
          {others.length === 0 && "The plan has no other task."}
        </div>
      )}
      <ProblemLine {...place} />
    </div>
  );
}

/** Opens the document of an item that has been created. */
export function DocumentLink({ state, item }: { state: PlanState; item: string }): VNode | null {
  const { progress, gone } = state.data.value ?? {};
  if (gone?.includes(item)) return <span class="hint">renamed or archived</span>;
  return progress?.[item] === "done" ? (
    <button
      type="button"
      class="link"
      onClick={() => void state.request("plan.openDocument", { key: item })}
    >
      <Icon name="file" /> {item === epicKey ? "EPIC.md" : "TASK.md"}
    </button>
  ) : null;
}

export function TaskForm(props: Props): VNode {
  const { state, draft, task } = props;
  const { key } = task;
  const at = { state, item: key };
  const bases = new Map(state.data.value?.bases);
  const name = nameOf(draft, key);
  const locked = isLocked(state, key);

  function remove(): void {
    const dependents = draft.tasks.filter((it) => it.dependsOn.includes(key)).map((it) => it.key);
    state.undoRemoval.value = { kind: "add", task, index: draft.tasks.indexOf(task), dependents };
    state.edit({ kind: "remove", key });
    setTimeout(() => document.querySelector<HTMLElement>(".plan footer .banner button")?.focus());
  }

  function moveTo(repo: string): void {
    state.edit({ kind: "set", key, field: "repo", value: repo });
    const [usual, ...others] = bases.get(repo) ?? [];
    if (usual && !others.includes(task.base))
      state.edit({ kind: "set", key, field: "base", value: usual });
  }

  return (
    <li>
      <div class="plan-item" role="group" aria-label={`Task ${name}`}>
        <div class="first-line">
          <TextField {...at} field="id" label="Id" value={task.id} />
          <DocumentLink {...at} />
          {!locked && <IconButton icon="trash" label={`Remove ${name}`} onClick={remove} />}
        </div>
        <TextField {...at} field="outcome" label="Outcome" value={task.outcome} />
        <TextField
          {...at}
          field="criteria"
          label="Criteria"
          value={task.criteria}
          placeholder="One on each line"
        />
        <TextField {...at} field="notes" label="Notes" value={task.notes} />
        <div class="pair">
          <Field {...at} field="repo" label="Repository">
            <select
              {...controlProps({ ...at, field: "repo" })}
              value={task.repo}
              disabled={locked}
              onChange={({ currentTarget }) => moveTo(currentTarget.value)}
            >
              {[...new Set([...bases.keys(), task.repo])].map((repo) => (
                <option key={repo} value={repo}>
                  {repo}
                </option>
              ))}
            </select>
          </Field>
          <TextField
            {...at}
            field="base"
            label="Base"
            value={task.base}
            list={`bases-${task.repo}`}
          />
        </div>
        <Dependencies {...props} />
      </div>
    </li>
  );
}
