import { batch, computed, signal, type Signal } from "@preact/signals";
import { isSame } from "../../../base/storage/merge-row";
import type { Span } from "../../../base/terminal-text";
import type { FeatureState, PageSession } from "../../../shell/webview/page-session";
import type { PanelEvent } from "../../../shell/webview/protocol";
import type { ChatMessages, ReadingPlace } from "../messages";
import type { Row } from "../rows/row";

/** One session's transcript. */
export class ChatState implements FeatureState {
  readonly rowOrder = signal<readonly string[]>([]);
  /** One signal for each row, so that streamed text redraws its own row and no other. */
  readonly rows = new Map<string, Signal<Row | undefined>>();
  /** The output so far of running shell commands, by the id of their row or of their background command. */
  readonly shellOutput = signal<Readonly<Record<string, readonly Span[]>>>({});
  readonly cards = computed(
    () => new Map(this.session.data.value?.summary?.cards.map((card) => [card.id, card])),
  );
  readonly connected = computed(() => this.session.connected.value);
  /** While there is no connection, the step that was last known to run. */
  readonly liveStep = computed(() => this.session.data.value?.chat.liveStep);
  /** The ids of the tool calls that wait for the user, and of the running background commands, as one text. */
  readonly liveIds = computed(() => {
    const { requests = [], shells = [] } =
      (this.session.connected.value && this.session.data.value?.summary) || {};
    const calls = requests.map((request) => (request.kind === "permission" ? request.callId : ""));
    return [...calls, ...shells.map(({ id }) => id)].join("\n");
  });
  /** Goes up when the user sends something. */
  readonly sends = signal(0);

  /** Absent while the user follows the end. */
  place?: ReadingPlace;

  private sending = false;
  private fetching?: Promise<void>;
  /** How often the page has left this session. */
  private visit = 0;

  constructor(private readonly session: PageSession<ChatMessages>) {}

  /** The signal is empty until the host has sent the row. */
  row(id: string): Signal<Row | undefined> {
    const row = this.rows.get(id) ?? signal<Row | undefined>(undefined);
    this.rows.set(id, row);
    return row;
  }

  /** Asks the host for a row that it has not sent, and for those around it. */
  async fetchRow(rowId: string): Promise<void> {
    const isNeeded = (): boolean => this.rows.has(rowId) && !this.row(rowId).peek();
    this.row(rowId);
    // The reply that is on its way most likely has this row too.
    while (this.fetching) await this.fetching;
    if (!isNeeded()) return;
    const { visit } = this;
    const take = (rows: readonly Row[]): void =>
      batch(() => {
        if (visit === this.visit) for (const row of rows) this.row(row.id).value ??= row;
      });
    this.fetching = this.session
      .request("chat.readRows", { rowId })
      .then(take)
      .finally(() => (this.fetching = undefined));
  }

  notePlace(place: ReadingPlace | undefined): void {
    if (isSame(place, this.place)) return;
    this.place = place;
    void this.session.request("chat.notePlace", { place });
  }

  receive(message: PanelEvent<ChatMessages>): void {
    if (message.type === "draft" && message.edit.kind === "sent") this.sends.value++;
    if (message.type === "data") {
      if (message.data.sending && !this.sending) this.sends.value++;
      this.sending = message.data.sending;
    }
    if (message.type !== "feature") return;
    const { event } = message;
    switch (event.type) {
      case "chat.rows":
        for (const row of event.changed) this.row(row.id).value = row;
        for (const { id, kept, added } of event.grown) {
          const row = this.row(id).value;
          if (row?.kind === "text" || row?.kind === "reasoning")
            this.row(id).value = { ...row, text: row.text.slice(0, kept) + added };
        }
        if (event.order) {
          const { kept, added } = event.order;
          this.rowOrder.value = this.rowOrder.value.slice(0, kept).concat(added);
        }
        break;
      case "chat.place":
        this.place = event.place;
        break;
      case "chat.sent":
        this.place = undefined;
        this.sends.value++;
        break;
      case "chat.shellOutput":
        this.shellOutput.value = { ...this.shellOutput.value, [event.id]: event.output };
        break;
    }
  }

  hide(): void {
    this.rowOrder.value = [];
    this.rows.clear();
    this.place = undefined;
    this.visit++;
  }
}
