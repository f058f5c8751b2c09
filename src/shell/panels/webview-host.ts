import type * as vscode from "vscode";
import { Emitter } from "../../base/emitter";
import { messageOf } from "../../base/problem";
import {
  fromPageSchema,
  type PanelSubject,
  type RequestType,
  type ToPage,
} from "../webview/protocol";
import { loadPage, type PageName } from "./load-page";

export interface RequestHandler {
  readonly params: RequestType["params"];
  /**
   * Gets the validated parameters, and from a session's page the subject that it showed. What it returns
   * or throws is the reply.
   */
  run(params: unknown, shown?: PanelSubject): unknown;
}

/** What a webview shows, as the host sees it. */
export interface WebviewContent {
  /** By the request's name. */
  readonly handlers: ReadonlyMap<string, RequestHandler>;
  /** Sends the page everything, and keeps it up to date from then on. */
  start(): void;
  /** Sends everything again, to a page that the editor has reloaded. */
  resend(): void;
  /** The webview was hidden or closed. Either way the editor discards its page. */
  stop(): void;
}

/** A page in a minimized window draws nothing. */
const longestDrawing = 1000;

/** Runs a page in an editor tab or a docked view: loads it, sends it events and answers its requests. */
export class WebviewHost<Event> {
  private readonly content: Promise<WebviewContent>;
  private readonly unsent: Event[] = [];
  private onDrawn?: () => void;
  /** The content, from its `start` until its `stop`. */
  private started?: WebviewContent;
  private disposed = false;
  private readonly keyboard = new Emitter<[hasKeyboard: boolean]>();
  private readonly uses = new Emitter();
  private readonly leaves = new Emitter();

  /** The editor does not tell when a view has the focus, so the page does. */
  readonly onDidChangeKeyboard = this.keyboard.event;
  /** The user has begun to type or click in the page. */
  readonly onDidUse = this.uses.event;
  /** The user has turned from the page to the editor, as for the Command Palette. */
  readonly onDidLeave = this.leaves.event;

  constructor(
    private readonly container: vscode.WebviewPanel | vscode.WebviewView,
    bundle: vscode.Uri,
    loadContent: (host: WebviewHost<Event>) => Promise<WebviewContent>,
    page: PageName = "session",
  ) {
    const stopIfHidden = (): unknown => container.visible || this.stop();
    const subscriptions = [
      container.webview.onDidReceiveMessage((message) => void this.receive(message)),
      "onDidChangeViewState" in container
        ? container.onDidChangeViewState(stopIfHidden)
        : container.onDidChangeVisibility(stopIfHidden),
    ];
    container.onDidDispose(() => {
      this.disposed = true;
      for (const subscription of subscriptions) subscription.dispose();
      this.stop();
    });
    loadPage(container.webview, bundle, page);
    this.content = loadContent(this);
    // The editor queues messages until the page has loaded, so the content need not wait for it.
    void this.content.then((content) => !this.disposed && container.visible && this.start(content));
  }

  /** Events that are posted together are drawn together. Does nothing while the content is stopped. */
  post(event: Event): void {
    if (this.started && this.unsent.push(event) === 1) queueMicrotask(() => this.sendEvents());
  }

  /** Resolves once the page has drawn what was posted until now, or when this is called again. */
  untilDrawn(): Promise<void> {
    this.onDrawn?.();
    this.send({ type: "tellWhenDrawn" });
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, longestDrawing);
      this.onDrawn = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** A view keeps its name, since its title bar has no room for more. */
  setTitle(title: string): void {
    if ("onDidChangeViewState" in this.container) this.container.title = title;
  }

  private start(content: WebviewContent): void {
    if (this.disposed) return;
    this.started = content;
    content.start();
  }

  private stop(): void {
    this.keyboard.fire(false);
    this.started?.stop();
    this.started = undefined;
  }

  private sendEvents(): void {
    if (this.unsent.length > 0) this.send({ type: "events", events: this.unsent.splice(0) });
  }

  private send(message: ToPage<Event>): void {
    this.sendEvents();
    if (!this.disposed) void this.container.webview.postMessage(message);
  }

  /** Handlers are called in the order of their requests, so a draft is saved before it is sent. */
  private async receive(raw: unknown): Promise<void> {
    const message = fromPageSchema.safeParse(raw).data;
    if (!message) return;
    if (message.type === "keyboard") return this.keyboard.fire(message.hasKeyboard);
    if (message.type === "used") return this.uses.fire();
    if (message.type === "left") return this.leaves.fire();
    if (message.type === "drawn") return this.onDrawn?.();
    const content = await this.content;
    if (message.type === "loaded") {
      if (!this.started) this.start(content);
      else if (message.blank) content.resend();
      return;
    }
    const { id, name } = message;
    try {
      const handler = content.handlers.get(name);
      const params = handler?.params.safeParse(message.params);
      if (!handler || !params?.success) throw new Error(`"${name}" is not a valid request.`);
      this.send({ type: "reply", id, value: await handler.run(params.data, message.shown) });
    } catch (error) {
      this.send({ type: "reply", id, error: messageOf(error) });
    }
  }
}
