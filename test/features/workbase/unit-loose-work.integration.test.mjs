import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createSandbox } from "../../../scripts/sandbox/sandbox.mjs";
import { warnOfLooseWork } from "../../../src/features/workbase/unit-loose-work";
import { Git } from "../../../src/platform/git/git";

test("a squashed pull request counts as delivered, and a commit that came after it does not", async () => {
  const box = await createSandbox();
  onTestFinished(() => box.dispose());
  const folder = await box.repository("shop", { "a.txt": "one\n" });
  const sh = (script) => box.run("sh", ["-ec", script], { cwd: folder });
  const repos = box.folder("workbase/repos");
  symlinkSync(folder, join(repos, "shop"));
  const checkout = { folder, repo: "shop", branch: "task/api", base: "main" };
  const unit = { key: "api", checkout, pullRequest: { state: "merged" } };
  const gitIn = (path) => new Git(path, box.env);
  const warnings = () => warnOfLooseWork(gitIn, { root: join(repos, "..") }, unit, {});
  const commit = (word) => sh(`echo ${word} > a.txt; git commit -qam ${word}`);

  // As in a clone of Agency's, Git tracks none of the remote's branches.
  const remote = join(box.home, "remote.git");
  await sh(`git clone -q --bare . '${remote}'; git config remote.origin.url '${remote}'
    git checkout -qb task/api`);
  await commit("two");
  await commit("three");
  await sh(
    "git push -q origin HEAD $(git commit-tree -p main -m Squash HEAD^{tree}):refs/heads/main",
  );
  expect(await warnings()).toEqual([]);
  await commit("late");
  const lacking = [expect.stringMatching(/may have work .* origin.main does not have all/)];
  expect(await warnings()).toEqual(lacking);
  await sh("git push -q origin HEAD");
  expect(await warnings()).toEqual(lacking);
  await sh("git checkout -q --detach origin/main");
  expect(await warnings()).toEqual(lacking);
  await sh("git branch --force task/api task/api~");
  expect(await warnings()).toEqual([]);
});
