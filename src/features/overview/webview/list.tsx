import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { groupTitles, type Section } from "../groups";
import { Epics } from "./epics";
import { Row } from "./row";
import type { OverviewState } from "./state";
import { keepSteady } from "./steady-list";

const rowElement = (id = "") =>
  document.querySelector<HTMLElement>(`.work[data-id="${CSS.escape(id)}"]`);

/** Gives the focus to the current row. */
export function focusList(): void {
  document.querySelector<HTMLElement>('.work[tabindex="0"]')?.focus();
}

/** Selects all of these rows, or none. */
export function PickAll({
  state,
  ids,
  label,
  tabIndex,
}: {
  state: OverviewState;
  ids: readonly string[];
  label: string;
  tabIndex?: number;
}): VNode {
  const present = ids.filter((id) => state.rows.value.has(id));
  const count = present.filter((id) => state.view.value.selected.includes(id)).length;
  return (
    <label class="pick" title={label}>
      <input
        type="checkbox"
        aria-label={label}
        tabIndex={tabIndex}
        checked={count > 0 && count === present.length}
        indeterminate={count > 0 && count < present.length}
        onClick={() => state.select(present, count < present.length)}
      />
    </label>
  );
}

function Group({
  state,
  section: { group, ids },
  current,
}: {
  state: OverviewState;
  section: Section;
  current?: string;
}): VNode {
  const title = group === "new" ? "New" : groupTitles[group];
  const count = state.wanted.value.find((it) => it.group === group)?.ids.length ?? 0;
  // While the order is held, a row that is no longer of this group is not selected with it.
  const members = ids.filter((id) => group === "new" || state.rows.value.get(id)?.group === group);
  return (
    <section aria-label={title}>
      <div class="heading">
        <PickAll
          state={state}
          ids={members}
          label={`Select all in ${title}`}
          tabIndex={current && ids.includes(current) ? 0 : -1}
        />
        <h2>
          {title} <span class="hint">{group === "new" ? ids.length : count}</span>
        </h2>
      </div>
      <ul>
        {ids.map((id) => {
          const row = state.rows.value.get(id);
          const tabIndex = id === current ? 0 : -1;
          return row ? (
            <Row key={id} state={state} row={row} section={group} tabIndex={tabIndex} />
          ) : (
            <li key={id} class="work gone" data-id={id} tabIndex={tabIndex}>
              <div class="cells">
                <span class="name hint">No longer listed</span>
              </div>
            </li>
          );
        })}
      </ul>
    </section>
  );
}

/** Returns whether the key was one of the list's. */
function press(state: OverviewState, event: KeyboardEvent, current: string): boolean {
  const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
  const target = event.target as Element;
  const ids = state.drawnIds.value;
  const isInRow = !!target.closest(".work");
  const at = ids.indexOf(current);
  const step = (by: number): number =>
    isInRow ? Math.max(0, Math.min(at + by, ids.length - 1)) : at;
  const places: Record<string, number> = {
    ArrowDown: step(1),
    ArrowUp: step(-1),
    PageDown: step(10),
    PageUp: step(-10),
    Home: 0,
    End: ids.length - 1,
  };
  const next = ids[places[key] ?? -1];
  if (altKey || ((ctrlKey || metaKey) && (key !== "a" || shiftKey))) return false;
  if (ctrlKey || metaKey) state.select(ids, true);
  else if (next) {
    if (shiftKey) state.selectTo(next, current);
    rowElement(next)?.focus();
  } else if (key === "Escape") state.change({ selected: [] });
  else if (key === "r") state.regroup();
  else if (!isInRow || !state.rows.value.has(current)) return false;
  else if (key === "ArrowRight" || key === "ArrowLeft") {
    state.expand(current, key === "ArrowRight");
    rowElement(current)?.focus();
  } else if (target.matches("button")) return false;
  else if (key === " ") state.toggle(current);
  else if (key === "Enter") void state.run(state.request("overview.open", { sessionId: current }));
  else return false;
  return true;
}

export function List({
  state,
  tools,
  children,
}: {
  state: OverviewState;
  /** Drawn between the epics and the sessions. */
  tools: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  const list = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const place = useRef(0);
  const ids = state.drawnIds.value;
  // If the current row has gone, the row that has taken its place is the current one.
  const found = ids.indexOf(state.view.value.current ?? "");
  place.current = found >= 0 ? found : Math.max(0, Math.min(place.current, ids.length - 1));
  const current = ids[place.current];
  const hadFocus = !!document.activeElement?.closest(".work");

  useLayoutEffect(() => {
    if (list.current && content.current) return keepSteady(list.current, content.current, state);
  }, []);
  useLayoutEffect(() => {
    const take = (): void => {
      // Not a row, which would hold the order for a user who only watches.
      const waits = [...state.rows.value.values()].some((row) => row.state === "waiting");
      if (!waits && document.hasFocus() && document.activeElement === document.body)
        list.current?.focus();
    };
    // The editor gives the keyboard to the page's body, also when it reveals a page that has it already.
    const later = (): unknown => setTimeout(take);
    take();
    addEventListener("focus", later);
    return () => removeEventListener("focus", later);
  }, []);
  // A row that moves to another group is a new element, and a button can go while it has the focus.
  useLayoutEffect(() => {
    if (hadFocus && document.hasFocus() && document.activeElement === document.body)
      (rowElement(current) ?? list.current)?.focus({ preventScroll: true });
  });

  return (
    <div
      ref={list}
      class="list"
      tabIndex={-1}
      onFocusIn={({ target }) => {
        const id = (target as Element).closest<HTMLElement>(".work")?.dataset.id;
        if (id) state.change({ current: id });
      }}
      onKeyDown={(event) => {
        if ((event.target as Element).closest(".epics, .session-tools")) return;
        const focused =
          (event.target as Element).closest<HTMLElement>(".work")?.dataset.id ?? current;
        if (!focused || !press(state, event, focused)) return;
        event.preventDefault();
        event.stopPropagation();
      }}
    >
      <div ref={content}>
        <Epics state={state} />
        {tools && <div class="session-tools">{tools}</div>}
        {state.sections.value.map((section) => (
          <Group key={section.group} state={state} section={section} current={current} />
        ))}
        {children}
      </div>
    </div>
  );
}
