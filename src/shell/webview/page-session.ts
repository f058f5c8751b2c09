import { computed, effect, signal } from "@preact/signals";
import { isSame } from "../../base/storage/merge-row";
import { canStop } from "../../sessions/cards/card";
import type { Draft } from "../../sessions/drafts/draft";
import { editDraft, emptyDraft, type DraftEdit } from "../../sessions/drafts/draft-edit";
import type { SendRequest } from "./host-connection";
import type {
  FeatureMessages,
  NoteMessages,
  Notice,
  PanelEvent,
  PanelSubject,
  SessionData,
  SharedDraftEvent,
  SharedRequests,
  ShowEvent,
} from "./protocol";

/** What one feature keeps in the page for one session. */
export interface FeatureState {
  /** Gets every event. Declare it as a `PanelEvent` of the feature's own messages. */
  receive(event: never): void;
  /** The page has switched to another session. The host sends everything again on its return. */
  hide(): void;
}

/** Each feature's constructor sees the session with the types of that feature's messages. */
export type FeatureStateClass<State = FeatureState> = new (session: never) => State;

export interface NoMessages {
  requests: Record<never, never>;
  data: object;
}

/** A refusal comes from OpenCode itself, and can be this many milliseconds ahead of the page's data. */
const dataLag = 500;

function hasPassed(
  notice: Notice | undefined,
  data: (SessionData & Partial<NoteMessages["data"]>) | undefined,
): boolean {
  if (!notice || !data) return false;
  const { passing, message, failed, buttons = [] } = notice;
  // A note says the same, and goes when that is no longer true.
  if (!passing) {
    const note = data.notes?.find(({ text }) => text === message);
    const offers = (button: string) => note?.actions?.some(({ title }) => title === button);
    return !failed && !!note && buttons.every(offers);
  }
  if (passing === "offline") return !data.offline;
  if (passing === "turn") return !data.running;
  if (passing === "queue") return data.summary?.queuePosition === undefined;
  if (passing === "limit") return !data.notes?.some(({ flags }) => flags?.includes("overLimit"));
  if (passing === "setup") return !data.notes?.some(({ flags }) => flags?.includes("prompt-waits"));
  if (passing === "worktree")
    return !data.notes?.some(({ flags }) => flags?.includes("restorable"));
  if ("runAt" in passing) return !data.running && (data.summary?.ended ?? 0) > passing.runAt;
  return !data.summary?.requests.some(({ id }) => id === passing.requestId);
}

/** All that the page knows about one session, or about new work. Components get it from `useSession`. */
export class PageSession<Messages extends FeatureMessages = NoMessages> {
  /** Absent until the host has sent it. */
  readonly data = signal<(SessionData & Messages["data"]) | undefined>(undefined);
  readonly draft = signal<Draft>(emptyDraft);
  /** The prompts that were sent from this workspace, oldest first. */
  readonly history = signal<readonly string[]>([]);
  readonly notice = signal<Notice | undefined>(undefined);
  /** Which disclosures the user opened or closed. Kept here, since a row off screen is unmounted. */
  readonly expanded = signal<ReadonlyMap<string, boolean>>(new Map());
  /** Ticks on the full second while something runs, as the Tasks tree does, so that the two agree. */
  readonly now = signal(Date.now());
  readonly connected = computed(() => this.data.value !== undefined && !this.data.value.offline);
  readonly working = computed(
    () => this.connected.value && canStop(this.data.value?.summary ?? { state: "idle" }),
  );
  /** The user's latest step was to submit something, and not to fill in a form. */
  justSubmitted = false;

  /** `request`, typed for use in this class, where `Messages` is not known. */
  private readonly requestShared: SendRequest<SharedRequests>;
  private readonly features: Map<FeatureStateClass, FeatureState>;
  /** The stamp of this page's latest change of the draft. A time, so that it also goes up across reloads. */
  private stamp = 0;
  private sharedAttachments: Draft["attachments"] = [];

  constructor(
    public subject: PanelSubject,
    readonly request: SendRequest<SharedRequests & Messages["requests"]>,
    features: readonly FeatureStateClass[],
  ) {
    this.requestShared = request;
    this.features = new Map(features.map((State) => [State, new State(this as never)]));
    effect(() => {
      if (!this.working.value) return;
      const timer = setTimeout(() => (this.now.value = Date.now()), 1000 - (this.now.value % 1000));
      return () => clearTimeout(timer);
    });
    const isOutdated = computed(() => hasPassed(this.notice.value, this.data.value));
    effect(() => {
      if (!isOutdated.value) return;
      const timer = setTimeout(() => (this.notice.value = undefined), dataLag);
      return () => clearTimeout(timer);
    });
  }

  /** As `request`, for a control that goes away or is disabled. The keyboard then goes to the composer. */
  readonly submitRequest: this["request"] = (name, params) => {
    this.justSubmitted = true;
    return this.request(name, params);
  };

  readonly changeDraft = (change: Partial<Draft>): void => {
    const { text, attachments } = this.draft.value;
    const before = {
      ...("text" in change && { text }),
      ...(change.attachments && { attachments }),
    };
    const stamp = (this.stamp = Math.max(Date.now(), this.stamp + 1));
    this.draft.value = { ...this.draft.value, ...change };
    void this.requestShared("draft.change", { subject: this.subject, change, before, stamp });
  };

  stateOf<State extends FeatureState>(feature: FeatureStateClass<State>): State {
    return this.features.get(feature) as State;
  }

  receive(event: PanelEvent): void {
    if (event.type === "show") this.show(event);
    else if (event.type === "draft") this.applyEdit(event.edit);
    else if (event.type === "sharedDraft") this.showShared(event);
    else if (event.type === "notice") this.notice.value = event.notice;
    else if (event.type === "unsent") this.history.value = event.history;
    else if (event.type === "data") {
      this.data.value = event.data;
      this.now.value = Date.now();
    }
    for (const feature of this.features.values()) feature.receive(event as never);
  }

  hide(): void {
    this.data.value = undefined;
    for (const feature of this.features.values()) feature.hide();
  }

  private show({ subject, draft: stored, history, moved }: ShowEvent): void {
    const previous = this.subject;
    this.subject = subject;
    this.notice.value = undefined;
    this.history.value = history;
    if (!moved || isSame(subject, previous)) return void (this.draft.value = stored);
    // This new work has been launched, and the host moved its draft, `moved`, to the session. The user
    // may have typed more since then, so in the session's draft we replace `moved` with the page's draft.
    const attachments = stored.attachments.filter(
      (it) => !moved.attachments.some(({ uri }) => uri === it.uri),
    );
    const draft = (this.draft.value = editDraft(
      { ...stored, attachments },
      { kind: "add", draft: this.draft.value, amends: moved.text },
    ));
    void this.requestShared("draft.replace", { subject, draft });
    // The host has saved those keys as a draft of new work.
    void this.requestShared("draft.replace", { subject: previous, draft: emptyDraft });
  }

  private showShared({ draft: shared, heard }: SharedDraftEvent): void {
    const attachments = (this.sharedAttachments = shared.attachments ?? this.sharedAttachments);
    const draft = { ...shared, attachments };
    // Keys are still on their way to the host, which will merge them and send the draft again.
    if (heard >= this.stamp && !isSame(draft, this.draft.value)) this.draft.value = draft;
  }

  private applyEdit(edit: DraftEdit): void {
    const { text } = edit.draft;
    if (edit.kind === "sent" && text)
      this.history.value = [...this.history.value.filter((it) => it !== text), text];
    const draft = (this.draft.value = editDraft(this.draft.value, edit));
    // Sending another window's draft back unchanged would overwrite what was typed there since.
    if (edit.kind !== "elsewhere" || !isSame(draft, edit.draft))
      void this.requestShared("draft.replace", { subject: this.subject, draft });
  }
}
