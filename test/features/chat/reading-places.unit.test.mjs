import { expect, test } from "vitest";
import { ReadingPlaces } from "../../../src/features/chat/reading-places";
import { Store } from "../../../src/sessions/store/store";
import { Transcripts } from "../../../src/sessions/store/transcripts";

test("a place keeps its session's text, until the user is at the end or five others have one", () => {
  const store = new Store();
  const ids = [..."abcdef"];
  store.applyRead({ asOf: store.now(), sessions: ids.map((id) => ({ id, directory: "/p" })) });
  const places = new ReadingPlaces(new Transcripts(store));
  for (const id of ids) store.setTranscriptPage(id, []);
  for (const id of [..."abcdeaf"]) places.set(id, { rowId: id, offset: 1 });
  places.set("c", undefined);
  expect(ids.filter((id) => places.get(id)).join("")).toBe("adef");
  expect(ids.filter((id) => store.get(id).transcript).join("")).toBe("adef");
});
