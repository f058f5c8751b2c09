import { createSandbox } from "../sandbox/sandbox.mjs";
import { createWorkbase } from "../sandbox/workbase.mjs";
import { scriptStory } from "./story.mjs";

const introduction = `This is a demo: a sample workbase, a real OpenCode of its own and a scripted model.
It needs no account, and all of it is deleted when it ends.
Run "Start Agency Work" from the command palette and pick fix-copy.`;

export async function createDemo() {
  const box = await createSandbox({ config: { default_agent: "orchestrator" } });
  const workbase = await createWorkbase(box, "demo-workbase");
  scriptStory(box.model, workbase);
  const settings = {
    "window.title": "Demo with a scripted model${separator}${activeEditorShort}",
  };
  return { box, folder: workbase.root, settings, introduction };
}
