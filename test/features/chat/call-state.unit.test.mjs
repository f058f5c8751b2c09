import { expect, test } from "vitest";
import { callStateOf } from "../../../src/features/chat/webview/transcript/call-state";

test.each([
  ["running", "step", true],
  ["disconnected", "step", false],
  ["stopped", "later step", true],
  ["stopped", "later step", false],
])("an open call is %s if the live step is “%s” and connected is %s", (state, live, connected) => {
  const chat = {
    liveStep: { value: live },
    liveIds: { value: "" },
    connected: { value: connected },
  };
  expect(callStateOf({ outcome: "open", stepId: "step", callId: "call" }, chat)).toBe(state);
});
