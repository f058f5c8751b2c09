import type { FromPage, PanelSubject, ParamsOf, ReplyOf, RequestTypes, ToPage } from "./protocol";

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  setState(state: unknown): void;
  getState(): unknown;
};

/** Asks the host for something, and resolves to its reply. Rejects if the host answers with an error. */
export type SendRequest<Types extends RequestTypes> = <Name extends keyof Types & string>(
  name: Name,
  params: ParamsOf<Types[Name]>,
) => Promise<ReplyOf<Types[Name]>>;

interface Listener<Event> {
  receive(event: Event): void;
  /** The page has not been told what to show. */
  isBlank(): boolean;
}

/** Such a key opens the Command Palette, closes a dialog or runs a command. */
function isForEditor({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey || /^(F\d+|Shift|Escape)$/.test(key);
}

/** The page's end of a `WebviewHost`. A page can have only one. */
export class HostConnection<Event> {
  private readonly editor = acquireVsCodeApi();
  private readonly waiting = new Map<string, PromiseWithResolvers<unknown>>();

  readonly request: SendRequest<RequestTypes> = (name, params) => this.requestAbout(name, params);

  /** `shown` is the subject that the user is acting on. */
  requestAbout(name: string, params: unknown, shown?: PanelSubject): Promise<unknown> {
    // A counter would start again in a reloaded page, which may still get the old page's replies.
    const id = crypto.randomUUID();
    const reply = Promise.withResolvers<unknown>();
    this.waiting.set(id, reply);
    this.editor.postMessage({ type: "request", id, name, params, shown });
    return reply.promise;
  }

  listen(listener: Listener<Event>): void {
    addEventListener("message", ({ data }: MessageEvent<ToPage<Event>>) => {
      if (data.type === "events") return data.events.forEach((event) => listener.receive(event));
      if (data.type === "tellWhenDrawn") return this.reportDrawing();
      const reply = this.waiting.get(data.id);
      this.waiting.delete(data.id);
      if (data.error === undefined) reply?.resolve(data.value);
      else reply?.reject(new Error(data.error));
    });
    const report = (): void =>
      this.editor.postMessage({ type: "loaded", blank: listener.isBlank() });
    // The pause lets the page first draw the events that the editor queued while it loaded.
    addEventListener("load", () => setTimeout(report, 50));
    this.reportUse();
  }

  /** A virtual list draws its rows in one frame, and corrects its position in the next. */
  private reportDrawing(): void {
    const report = (): void => this.editor.postMessage({ type: "drawn" });
    requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(report)));
  }

  /** Having the keyboard is not being used: when a quick pick closes, the editor gives it to the active tab. */
  private reportUse(): void {
    let isReported = false;
    for (const type of ["focus", "blur"])
      addEventListener(type, () =>
        this.editor.postMessage({ type: "keyboard", hasKeyboard: type === "focus" }),
      );
    const report = (): void => {
      if (!isReported) this.editor.postMessage({ type: "used" });
      isReported = true;
    };
    for (const type of ["input", "pointerdown"]) addEventListener(type, report, true);
    const leave = (): void => {
      isReported = false;
      this.editor.postMessage({ type: "left" });
    };
    addEventListener("blur", leave);
    addEventListener("keydown", (event) => (isForEditor(event) ? leave() : report()), true);
  }

  /** The editor hands this back to the host when it restores the webview after a window reload. */
  saveState(state: unknown): void {
    this.editor.setState(state);
  }

  savedState(): unknown {
    return this.editor.getState();
  }
}
