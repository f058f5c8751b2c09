import { expect, test } from "vitest";
import { fetchBranch } from "../../src/platform/git/fetch-branch";
import { openWindow, ownSandbox } from "../support/window.mjs";

test("fetches of one branch at the same moment all succeed", async () => {
  const box = await ownSandbox();
  const origin = await box.repository("origin", { "a.txt": "" });
  const folder = box.folder("clone");
  await box.run("git", ["clone", "-q", origin, folder]);
  const git = (await openWindow(box, { folder })).git(folder);
  for (let round = 0; round < 3; round++) {
    await box.run("git", ["commit", "--allow-empty", "-qm", "More"], { cwd: origin });
    const fetches = Array.from({ length: 8 }, () => fetchBranch(git, "origin", "main"));
    expect(await Promise.all(fetches)).toEqual(Array(8).fill(true));
  }
  expect(await fetchBranch(git, "origin", "absent")).toBe(false);
});
