import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod/mini";
import { Emitter } from "../../src/base/emitter";
import { chatRequests } from "../../src/features/chat/messages";
import { requestActions } from "../../src/features/requests/messages";
import { SessionPanel } from "../../src/shell/panels/session-panel";
import { WebviewHost } from "../../src/shell/panels/webview-host";
import { action, query, sessionRequests } from "../../src/shell/webview/protocol";
import { createSessionServices } from "../../src/sessions/services";
import { memoryStorage } from "../support/storage.mjs";

const folder = mkdtempSync(join(tmpdir(), "agency-page-"));
writeFileSync(join(folder, "main.js"), "start('<!--')");
writeFileSync(join(folder, "main.css"), "body{}");
afterAll(() => rmSync(folder, { recursive: true }));

/** A tab and a view differ in the name of the event that says that they were shown or hidden. */
const containers = {
  "an editor tab": "onDidChangeViewState",
  "a docked view": "onDidChangeVisibility",
};

function openWebview(loadContent, visibilityEvent = "onDidChangeViewState") {
  const [messages, visibility, disposal] = [new Emitter(), new Emitter(), new Emitter()];
  const posted = [];
  const replies = new Map();
  const webview = {
    cspSource: "own:",
    asWebviewUri: () => "own:bundle",
    onDidReceiveMessage: messages.event,
    postMessage(message) {
      posted.push(message);
      replies.get(message.id)?.(message);
    },
  };
  const container = {
    webview,
    visible: true,
    onDidDispose: disposal.event,
    [visibilityEvent]: visibility.event,
  };
  const host = new WebviewHost(container, { fsPath: folder }, loadContent);
  return {
    host,
    container,
    posted,
    events: (type) => posted.flatMap(({ events = [] }) => events.filter((it) => it.type === type)),
    draw: () => messages.fire({ type: "drawn" }),
    load: (blank) => messages.fire({ type: "loaded", blank }),
    close: () => disposal.fire(),
    setVisible(visible) {
      container.visible = visible;
      visibility.fire();
    },
    request: (name, params = {}) =>
      new Promise((resolve) => {
        const id = String(replies.size);
        replies.set(id, ({ value, error }) => resolve({ value, error }));
        messages.fire({ type: "request", id, name, params });
      }),
  };
}

describe.each(Object.entries(containers))("the host of %s", (_, visibilityEvent) => {
  function open(handlers = {}, ready) {
    const calls = [];
    const content = { handlers: new Map(Object.entries(handlers)) };
    for (const name of ["start", "resend", "stop"]) content[name] = () => calls.push(name);
    const page = openWebview(() => Promise.resolve(ready).then(() => content), visibilityEvent);
    /** Messages are handled in order, so any reply shows that the earlier messages are done. */
    const callsSoFar = () => page.request("unknown").then(() => calls);
    return { ...page, calls, callsSoFar };
  }

  test("loads the page inline, under a policy that lets nothing else run", () => {
    const { html } = open().container.webview;
    const [, nonce] = /default-src 'none';.* script-src 'nonce-([^']+)';/.exec(html);
    expect(html).toContain(`<script type="module" nonce="${nonce}">start('\\x3C!--')</script>`);
  });

  test("starts before the page has loaded, sends again after a reload, and stops while hidden", async () => {
    const page = open();
    expect(await page.callsSoFar()).toEqual(["start"]);
    page.load(false);
    page.load(true);
    expect(await page.callsSoFar()).toEqual(["start", "resend"]);
    page.setVisible(false);
    page.host.post({ type: "unheard" });
    page.setVisible(true);
    page.load(true);
    expect(await page.callsSoFar()).toEqual(["start", "resend", "stop", "start"]);
    page.close();
    expect([page.calls.at(-1), page.events("unheard")]).toEqual(["stop", []]);
  });

  test("never starts content that loads after the webview has closed", async () => {
    const ready = Promise.withResolvers();
    const page = open({}, ready.promise);
    page.load(true);
    page.close();
    ready.resolve();
    await new Promise(setImmediate);
    expect(page.calls).toEqual([]);
  });

  test("sends events that are posted together as one message, before what follows them", async () => {
    const page = open();
    await page.callsSoFar();
    for (const event of [1, 2]) page.host.post(event);
    await Promise.resolve();
    page.host.post(3);
    void page.host.untilDrawn();
    expect(page.posted.slice(1)).toEqual([
      { type: "events", events: [1, 2] },
      { type: "events", events: [3] },
      { type: "tellWhenDrawn" },
    ]);
  });

  test("waits for the page to draw, but not for one that never does", async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const [page, went] = [open(), []];
    void page.host.untilDrawn().then(() => went.push("drawn"));
    await vi.advanceTimersByTimeAsync(900);
    expect(went).toEqual([]);
    page.draw();
    await vi.advanceTimersByTimeAsync(0);
    expect([went, vi.getTimerCount()]).toEqual([["drawn"], 0]);
    void page.host.untilDrawn().then(() => went.push("gave up"));
    await vi.advanceTimersByTimeAsync(1000);
    expect(went).toEqual(["drawn", "gave up"]);
  });

  test("answers a request with its handler's value or error", async () => {
    const params = z.object({ n: z.number() });
    const fail = () => Promise.reject(new Error("No luck"));
    const page = open({ double: { params, run: ({ n }) => n * 2 }, fail: { params, run: fail } });
    expect(await page.request("double", { n: 2 })).toEqual({ value: 4 });
    expect(await page.request("fail", { n: 2 })).toEqual({ error: "No luck" });
    expect((await page.request("double", { n: "2" })).error).toMatch(/not a valid request/);
  });
});

describe("a session panel", () => {
  const subject = { version: 1, sessionId: "s" };

  function openPanel(part, ready) {
    const dataFolder = mkdtempSync(join(folder, "data-"));
    const services = createSessionServices({
      env: {},
      storage: memoryStorage(),
      dataFolder,
      media: "",
      folders: () => [],
      configuration: () => ({}),
      log() {},
    });
    const report = vi.fn();
    const page = openWebview(async (host) => {
      await ready;
      return new SessionPanel({ ...services, report }, host, subject, [part]);
    });
    return {
      ...page,
      ...services,
      report,
      notices: () => page.events("notice").map(({ notice }) => notice?.message),
    };
  }

  test("takes nothing from a page but a known request, with none of its other keys", async () => {
    const requests = { ...sessionRequests, ...chatRequests, ...requestActions };
    const handle = vi.fn();
    const handlers = Object.fromEntries(Object.keys(requests).map((name) => [name, handle]));
    const page = openPanel({ requests, handlers });
    const name = fc.constantFrom(
      "session.connect",
      "session.open",
      "chat.send",
      "requests.reply",
      "draft.change",
      "executeCommand",
      "__proto__",
    );
    const property = fc.asyncProperty(name, fc.object(), async (name, rest) => {
      handle.mockClear();
      const { error } = await page.request(name, { ...rest, smuggled: 1 });
      const valid = name === "session.connect";
      expect(handle.mock.calls.map(([params]) => params)).toEqual(valid ? [{}] : []);
      expect(error === undefined).toBe(valid);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("saves a draft before it sends, and runs one send at a time, even while it loads", async () => {
    const [ready, sent, texts] = [Promise.withResolvers(), Promise.withResolvers(), []];
    const send = (_, panel) =>
      panel.whileSending(() => {
        texts.push(page.drafts.get(panel.draftKey).text);
        return sent.promise;
      });
    const page = openPanel({ requests: { send: action({}) }, handlers: { send } }, ready.promise);
    void page.request("draft.change", { subject, change: { text: "Hello" } });
    const [first, second] = [page.request("send"), page.request("send")];
    ready.resolve();
    await second;
    sent.resolve({ status: "admitted" });
    expect([await first, texts]).toEqual([{ value: { status: "admitted" } }, ["Hello"]]);
  });

  test("clears a notice with a later silent result, and not with an earlier one", async () => {
    const slow = Promise.withResolvers();
    const page = openPanel({
      requests: { slow: action({}), fail: action({}) },
      handlers: { slow: () => slow.promise, fail: () => Promise.reject(new Error("No luck")) },
    });
    const earlier = page.request("slow");
    expect((await page.request("fail")).value).toMatchObject({ status: "failed" });
    slow.resolve({ status: "done" });
    await earlier;
    expect(page.notices()).toEqual(["No luck"]);
    await page.request("slow");
    expect(page.notices()).toEqual(["No luck", undefined]);
  });

  test("shows a failure in the page, or in a notification once the page is hidden", async () => {
    const find = () => Promise.reject(new Error("No search"));
    const page = openPanel({ requests: { find: query({}).resolvesTo() }, handlers: { find } });
    expect(await page.request("find")).toEqual({ error: "No search" });
    page.setVisible(false);
    await page.request("find");
    expect(page.notices()).toEqual(["No search"]);
    expect(page.report.mock.calls).toMatchObject([[{ message: "No search" }]]);
  });

  test("sends a part's data again to a reloaded page, and releases the part when it closes", async () => {
    const dispose = vi.fn();
    const present = () => ({ data: () => ({ mine: 1 }), subscriptions: [{ dispose }] });
    const page = openPanel({ requests: {}, handlers: {}, present });
    page.load(true);
    await page.request("unknown");
    expect(page.events("data").map(({ data }) => data.mine)).toEqual([1, 1]);
    page.close();
    expect(dispose).toHaveBeenCalledOnce();
  });
});
