import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { onceGivenKeyboard } from "../../../shell/webview/first-keyboard";
import { Notes } from "../../../shell/webview/notes";
import type { FocusTarget } from "../../../shell/webview/protocol";
import { useFeatureState, useSession } from "../../../shell/webview/session-context";
import { Interview, InterviewState, InterviewTabs } from "../../interview/webview";
import { Requests } from "../../requests/webview";
import { SetupOutput } from "../../worktrees/webview";
import { Banners } from "./banners";
import { Composer } from "./composer/composer";
import { Queue } from "./composer/queue";
import { FindBox } from "./find/find-box";
import { FindState } from "./find/state";
import { Header } from "./header";
import { useKeyboardReturn } from "./keyboard-return";
import { BackgroundShells } from "./shells";
import { Todos } from "./todos";
import { Transcript } from "./transcript/transcript";

/** Lays out one session. It takes the keyboard with each new `focusRequest`. */
export function Chat({ focusRequest }: { focusRequest?: { target: FocusTarget } }): VNode | null {
  const session = useSession();
  const { view, showTranscript } = useFeatureState(InterviewState);
  const [data, interview] = [session.data.value, view.value];
  const main = useRef<HTMLElement>(null);
  const find = (selector: string) => main.current?.querySelector<HTMLElement>(selector);

  useKeyboardReturn(main);

  const known = data?.phase === "new" || data?.phase === "ready";
  const findState = useFeatureState(FindState);
  const finding = findState.focusRequests.value;
  const findingAtRequest = useMemo(() => finding, [focusRequest]);
  useLayoutEffect(() => {
    if (known && focusRequest?.target === "find") return void findState.openForHost();
    // The find box may have opened while the session loaded, and the user may be typing in it.
    if (!known || !focusRequest || (finding > findingAtRequest && find(".find input"))) return;
    return onceGivenKeyboard(() => {
      const request = focusRequest.target === "next" ? find(".request") : undefined;
      // A request ignores keys for a moment when the focus comes to it from nowhere.
      if (request) find("textarea:focus, input:focus")?.blur();
      (request ?? find(".composer textarea") ?? main.current)?.focus();
    });
  }, [known, focusRequest]);
  // A redraw can remove or disable the control that has the keyboard. If that is because another client
  // answered the form, the user may still be typing, and their keys must neither send a prompt nor
  // answer another request.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    const lost = focused && (!focused.isConnected || focused.matches(":disabled"));
    if (!lost || !document.hasFocus()) return;
    const composer = session.justSubmitted ? find(".composer textarea") : undefined;
    // The list of requests may have passed the focus on already.
    if (!find(".request:focus")) (composer ?? main.current)?.focus();
    session.justSubmitted = false;
  });
  if (!data) return null;
  const isRoot = data.ancestors.length === 0;
  return (
    <>
      <Header />
      <main ref={main} tabIndex={-1}>
        <Notes />
        {interview && <InterviewTabs interview={interview} />}
        {data.phase !== "new" && <FindBox />}
        {interview && !showTranscript.value ? <Interview interview={interview} /> : <Transcript />}
        <div class="dock">
          <Todos todos={data.summary?.todos} />
          <BackgroundShells />
          <Requests />
          <div class="messages">
            <SetupOutput />
            <Banners />
            {isRoot && <Queue />}
          </div>
          {isRoot && <Composer />}
        </div>
      </main>
    </>
  );
}
