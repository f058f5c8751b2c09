import { basename } from "node:path";
import * as vscode from "vscode";
import { joinPresent, oneLine, plural } from "../../../base/format";
import { messageOf } from "../../../base/problem";
import { throttle } from "../../../base/throttle";
import type { WorkItem } from "../../../platform/agency/graph";
import { itemLocationOf } from "../../../platform/agency/workbase";
import { isLive } from "../../../sessions/cards/card";
import type { SessionServices } from "../../../sessions/services";
import type { SessionSummary } from "../../../sessions/session-summary";
import type { Shell } from "../../../shell/shell";
import { setCaption } from "../../../shell/tasks-tree/caption";
import { sessionItem, TreeNode } from "../../../shell/tasks-tree/nodes";
import type { OpenCommands } from "../../../shell/tasks-tree/open-commands";
import { redrawInterval, TreeRedraws } from "../../../shell/tree-redraws";
import type { WorkbaseServices } from "../services";
import { troubleOf, type Trouble } from "../unit-trouble";
import type { WorkbaseModel } from "../workbase-model";
import { ItemNode, rowOf } from "./item-node";

type Services = Pick<SessionServices, "store" | "summaries"> &
  Pick<Shell, "sessionDiffs" | "sessionNotes"> &
  Pick<WorkbaseServices, "workbases" | "itemNotes">;

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

type Node = ItemNode | TreeNode;

interface Row {
  readonly node: Node;
  /**
   * Has no command, because this is compared as JSON and a command's argument holds the whole
   * workbase.
   */
  readonly appearance: Omit<vscode.TreeItem, "command">;
  readonly children: Node[];
  /** All that the row was drawn from. Absent if it has sessions, which change with every event. */
  readonly basis?: readonly unknown[];
}

/** The Workbase view: epics, tasks and phases, each with its sessions. */
export class WorkbaseTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly redraws: TreeRedraws<Node> = new TreeRedraws(() => this.view.visible);
  readonly onDidChangeTreeData = this.redraws.event;

  private readonly view = vscode.window.createTreeView("agency.workbase", {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  private readonly update = throttle(redrawInterval, () => this.redraw());
  private readonly subscriptions: vscode.Disposable;
  private rows = new Map<string, Row>();
  private roots: Node[] = [];
  private state = "none";

  constructor(
    private readonly services: Services,
    private readonly openCommands: OpenCommands,
  ) {
    const whileShown = (): unknown => this.view.visible && this.update();
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.update,
      this.redraws,
      services.workbases.onChange(this.update),
      services.itemNotes.onChange(this.update),
      services.store.onDidChange(whileShown),
      services.sessionDiffs.onChange(whileShown),
      services.sessionNotes.onChange(whileShown),
      this.view.onDidChangeVisibility(whileShown),
    );
    this.update();
  }

  getChildren(parent?: Node): Node[] {
    if (!parent) this.redraws.topRowsAsked();
    return parent ? (this.rows.get(parent.id)?.children ?? []) : this.roots;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    return { ...this.rows.get(node.id)?.appearance, command: this.commandOf(node), id: node.id };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private commandOf(node: Node): vscode.Command | undefined {
    if (node instanceof TreeNode) return this.openCommands.of(node);
    if (!node.item?.unit) return undefined;
    return { title: "Open Document", command: "agency.openDocument", arguments: [node] };
  }

  private redraw(): void {
    const { shown } = this.services.workbases;
    this.describe(shown);
    const before = { rows: this.rows, roots: this.roots };
    this.rows = new Map();
    const draw = (model: WorkbaseModel): Node[] => this.draw(model, before.rows);
    this.roots = shown.flatMap((model) => {
      if (shown.length === 1) return draw(model);
      const { root } = model.workbase;
      const node = before.rows.get(root)?.node ?? new ItemNode(root, model, undefined);
      const appearance = { label: basename(root), tooltip: root, collapsibleState: Expanded };
      this.rows.set(root, { node, appearance, children: draw(model) });
      return [node];
    });

    // With hundreds of tasks, only the rows that changed are sent to the editor.
    const print = (nodes: readonly Node[]): string => nodes.map(({ id }) => id).join();
    if (print(before.roots) !== print(this.roots)) return this.redraws.redrawAll();
    const stale = [...this.rows].flatMap(([id, row]) => {
      const old = before.rows.get(id);
      if (!old || old === row) return [];
      const looksSame = JSON.stringify(old.appearance) === JSON.stringify(row.appearance);
      return looksSame && print(old.children) === print(row.children) ? [] : [row.node];
    });
    this.redraws.redraw(stale);
  }

  private draw(model: WorkbaseModel, old: ReadonlyMap<string, Row>): Node[] {
    const { store, summaries, itemNotes } = this.services;
    const sources = this.view.visible ? this.services : undefined;
    const connected = store.health.state === "connected";
    const members = Map.groupBy(model.items, ({ parentId }) => parentId);
    const sessions = Map.groupBy(
      summaries.all(),
      ({ directory }) => itemLocationOf(model.workbase, directory)?.directory,
    );
    const within = (item: WorkItem): SessionSummary[] => [
      ...(sessions.get(item.directory) ?? []),
      ...(members.get(item.id) ?? []).flatMap(within),
    ];
    const troublesIn = (item: WorkItem): Trouble[] => {
      if (item.finished || !connected) return [];
      if (!item.unit) return (members.get(item.id) ?? []).flatMap(troublesIn);
      const trouble = troubleOf(
        within(item).map((summary) => ({
          summary,
          notes: sources?.sessionNotes.of(summary.id) ?? [],
        })),
      );
      // An earlier run says nothing of a unit that has been reopened since.
      const isPast = item.status === "open" && trouble?.summary.queuePosition === undefined;
      return trouble && !isPast ? [trouble] : [];
    };

    const drawSession = (summary: SessionSummary): Node => {
      const id = `${model.workbase.root} ${summary.id}`;
      const node = old.get(id)?.node ?? new TreeNode(id, undefined, { kind: "session", summary });
      // Only the Tasks view shows a ticking duration. Here it would redraw the parent rows every
      // second.
      const still = { ...summary, started: isLive(summary.state) ? undefined : summary.started };
      this.rows.set(id, {
        node,
        appearance: sessionItem(still, sources, Date.now(), connected),
        children: [],
      });
      return node;
    };
    const drawItem = (item: WorkItem): Node => {
      // The editor keeps a row collapsed when it gets its first child, unless it is a new row.
      const id = `${model.workbase.root} ${item.id}${members.has(item.id) ? "/" : ""}`;
      const known = old.get(id);
      const node = known?.node instanceof ItemNode ? known.node : new ItemNode(id, model, item);
      node.item = item;
      const children = [
        ...(sessions.get(item.directory) ?? []).map(drawSession),
        ...(members.get(item.id) ?? []).map(drawItem),
      ];
      const [own, note] = [within(item), itemNotes.of(model, item)];
      const basis = own.length === 0 ? [item, model.available, JSON.stringify(note)] : undefined;
      if (known && basis?.every((it, index) => it === known.basis?.[index])) {
        this.rows.set(id, known);
        return node;
      }
      const appearance = {
        ...rowOf(model, item, connected ? own : [], troublesIn(item), note),
        collapsibleState:
          children.length === 0 ? None : item.unit || item.finished ? Collapsed : Expanded,
      };
      this.rows.set(id, { node, appearance, children, basis });
      return node;
    };
    return (members.get(undefined) ?? [])
      .toSorted((a, b) => Number(a.finished) - Number(b.finished))
      .map(drawItem);
  }

  private describe(workbases: readonly WorkbaseModel[]): void {
    const failure = workbases.find((model) => model.failure)?.failure;
    const issues = workbases.flatMap((model) => model.issues).length;
    const outdated = failure !== undefined && workbases.some(({ items }) => items.length > 0);
    const faults = issues > 0 && `${plural(issues, "validation issue")}: see Problems.`;
    const cause = failure !== undefined && !faults && oneLine(messageOf(failure), 600);
    const message = joinPresent([outdated && "This view is out of date.", cause, faults], " ");
    setCaption(this.view, { message: message || undefined });
    // The `agency.workbase` key picks the text of a view with no rows. Rows reach the editor later
    // than the key does, so the key stays at `reading` for a workbase that has any rows.
    const empty = workbases.every(({ loaded, items }) => loaded && items.length === 0);
    const state =
      workbases.length === 0 ? "none" : !empty ? "reading" : failure ? "failed" : "read";
    if (state !== this.state)
      void vscode.commands.executeCommand(
        "setContext",
        "agency.workbase",
        state !== "none" && state,
      );
    this.state = state;
  }
}
