import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ChatState } from "../../src/features/chat/webview/state";
import { RequestsState } from "../../src/features/requests/webview/state";
import { editDraft } from "../../src/sessions/drafts/draft-edit";
import { HostConnection } from "../../src/shell/webview/host-connection";
import { PageSession } from "../../src/shell/webview/page-session";
import { SessionSwitcher } from "../../src/shell/webview/session-switcher";

const typed = (text, picks) => ({ text, attachments: [], ...picks });
const features = [ChatState, RequestsState];
const show = (sessionId, draft = typed("")) => ({
  type: "show",
  subject: { version: 1, sessionId },
  draft,
  history: [],
});
const rows = (id) => ({
  type: "feature",
  event: { type: "chat.rows", order: { kept: 0, added: [id] }, changed: [{ id }], grown: [] },
});

function openPage(draft) {
  const [requests, listeners] = [[], {}];
  vi.stubGlobal("addEventListener", (type, listener) => (listeners[type] = listener));
  vi.stubGlobal("acquireVsCodeApi", () => ({
    postMessage: (message) => requests.push(JSON.parse(JSON.stringify(message))),
    setState() {},
  }));
  const switcher = new SessionSwitcher(new HostConnection(), features);
  const post = (data) => listeners.message({ data });
  const receive = (event) => post({ type: "events", events: [event] });
  receive(show("s", draft));
  const edit = (edit) => receive({ type: "draft", edit });
  return { requests, post, receive, edit, session: () => switcher.current.value };
}

test("each request gets its own reply, in whatever order the replies come", async () => {
  const page = openPage();
  const [first, second] = ["a", "b"].map((text) =>
    page.session().request("context.findFiles", { text }),
  );
  page.post({ type: "reply", id: "from an earlier page", value: [] });
  page.post({ type: "reply", id: page.requests[1].id, value: ["b.ts"] });
  page.post({ type: "reply", id: page.requests[0].id, error: "No search" });
  await expect(first).rejects.toThrow("No search");
  expect(await second).toEqual(["b.ts"]);
});

test("two sessions in one page share no state", () => {
  const [a, b] = ["a", "b"].map((sessionId) => new PageSession({ sessionId }, vi.fn(), features));
  a.receive(rows("row"));
  a.changeDraft({ text: "Only here" });
  a.stateOf(RequestsState).changeEntries("q", { reason: "risky" });
  const contents = (it) => [
    it.stateOf(ChatState).rowOrder.value,
    it.draft.value.text,
    it.stateOf(RequestsState).entries.value,
  ];
  expect(contents(a)).toEqual([["row"], "Only here", { q: { reason: "risky" } }]);
  expect(contents(b)).toEqual([[], "", {}]);
  expect(b.request).not.toHaveBeenCalled();
});

test("a session that the page leaves drops its rows, and remembers which were expanded", () => {
  const page = openPage();
  const root = page.session();
  page.receive(rows("row"));
  root.expanded.value = new Map([["row", true]]);
  page.receive(show("child"));
  expect([root.stateOf(ChatState).rows.size, page.session().expanded.value.size]).toEqual([0, 0]);
  page.receive(show("s"));
  expect(page.session().expanded.value.get("row")).toBe(true);
});

test("amending an addition leaves a draft that happens to begin with the same letters", () => {
  const edit = { kind: "add", draft: { text: "Ch" }, amends: "C" };
  expect(editDraft(typed("Check it\n\nC"), edit).text).toBe("Check it\n\nCh");
});

describe("the panel's draft", () => {
  test("loses the picks that were sent, and keeps those made since", () => {
    const sent = typed("Say why", { section: "Goal", model: "m", worktree: true });
    const page = openPage(sent);
    page.edit({ kind: "sent", draft: sent });
    expect([page.session().draft.value, page.requests.at(-1).params.draft]).toEqual([
      typed(""),
      typed(""),
    ]);
    page.session().changeDraft({ text: "Next", section: "Scope" });
    page.edit({ kind: "sent", draft: sent });
    expect(page.requests.at(-1).params.draft).toEqual(typed("Next", { section: "Scope" }));
  });

  test.each([
    ["more keys", "ab", "ab", "ab cd", "ab cd"],
    ["a deleted key", "ab", "ab", "a", "a"],
    ["the first keys", "", "", "a", "a"],
    ["the session's own draft", "Old\n\nab", "ab", "abc", "Old\n\nabc"],
  ])("goes with a launch to its session, with %s", (_, stored, moved, shown, expected) => {
    const page = openPage(typed(""));
    const [from, subject] = [{ directory: "/" }, { sessionId: "new" }];
    page.receive({ type: "show", subject: from, draft: typed(shown), history: [] });
    page.receive({ type: "show", subject, draft: typed(stored), history: [], moved: typed(moved) });
    expect(page.session().draft.value).toEqual(typed(expected));
    expect(page.requests.map(({ name, params }) => ({ name, params }))).toEqual([
      { name: "draft.replace", params: { subject, draft: typed(expected) } },
      { name: "draft.replace", params: { subject: from, draft: typed("") } },
    ]);
  });

  test("follows another window, and keeps keys that were pressed meanwhile", () => {
    const page = openPage(typed(""));
    page.edit({ kind: "elsewhere", before: typed(""), draft: typed("b") });
    expect([page.session().draft.value, page.requests]).toEqual([typed("b"), []]);
    page.session().changeDraft({ text: "beta" });
    page.edit({ kind: "elsewhere", before: typed("b"), draft: typed("alpha\n\nb") });
    expect(page.requests.at(-1).params.draft).toEqual(typed("alpha\n\nbeta"));
  });
});

test("a notice that only repeats a note goes", () => {
  vi.useFakeTimers();
  const page = openPage();
  page.receive({ type: "data", data: { notes: [{ text: "Discarded." }] }, unsent: {} });
  const leftOf = (message) => {
    page.receive({ type: "notice", notice: { failed: false, message } });
    vi.runAllTimers();
    return page.session().notice.value?.message;
  };
  expect(["Discarded.", "Something else."].map(leftOf)).toEqual([undefined, "Something else."]);
  vi.useRealTimers();
});

describe("a notice", () => {
  function stays(notice, data) {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const session = new PageSession({ sessionId: "s" }, vi.fn(), []);
    session.receive({ type: "notice", notice });
    session.receive({ type: "data", data });
    vi.advanceTimersByTime(1000);
    return session.notice.value !== undefined;
  }

  test("of a run in another window stays until that run is seen to end", () => {
    const notice = { failed: true, message: "Use that window.", passing: { runAt: 50 } };
    const endedAt = (ended) => ({ running: false, summary: { state: "done", ended } });
    expect([10, 60].map((time) => stays(notice, endedAt(time)))).toEqual([true, false]);
  });

  test("goes if a note has its words and its buttons", () => {
    const data = { notes: [{ text: "Discarded.", actions: [{ title: "Restore" }] }] };
    const offering = (button) => ({ failed: false, message: "Discarded.", buttons: [button] });
    expect(["Restore", "Open"].map((it) => stays(offering(it), data))).toEqual([false, true]);
  });
});
