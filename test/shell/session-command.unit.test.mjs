import { expect, test, vi } from "vitest";
import { sessionCommandsWith } from "../../src/shell/commands/session-command";
import { SessionButton } from "../../src/shell/tree-row";

const { shown } = vi.hoisted(() => ({ shown: [] }));
vi.mock("vscode", () => ({
  Uri: class {},
  window: { showInformationMessage: async (message) => void shown.push(message) },
}));

test("a double click on a session's button runs its command once, and a program's calls each run", async () => {
  const { execute } = sessionCommandsWith()({
    id: "agency.undoLanding",
    title: "Undo Landing",
    run: async (_, sessionId) => ({ status: "done", message: sessionId }),
  });
  const atOnce = async (...inputs) => {
    await Promise.all(inputs.map((input) => execute({}, [input])));
    return shown.splice(0);
  };
  const click = (id) => new SessionButton(id);
  expect(await atOnce(click("a"), click("a"), click("b"))).toEqual(["a", "b"]);
  expect(await atOnce(click("a"))).toEqual(["a"]);
  expect(await atOnce({ sessionId: "a" }, { sessionId: "a" })).toEqual(["a", "a"]);
});
