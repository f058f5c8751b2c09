// Agency pushes a branch before it checks whether a pull request can be opened, so we check first.
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { plural } from "../../base/format";
import { nameSome } from "../../base/list-names";
import { blocked, messageOf } from "../../base/problem";
import type { AgencyCli } from "../../platform/agency/cli";
import type { WorkItem } from "../../platform/agency/graph";
import { findWorkbase, type Workbase } from "../../platform/agency/workbase";
import { fetchBranch } from "../../platform/git/fetch-branch";
import type { Git, GitIn } from "../../platform/git/git";
import { uncommittedPaths } from "../../platform/git/loose-work";
import { isAncestor } from "../../platform/git/merge-trees";
import type { Environment } from "../../platform/process/environment";
import { onPath } from "../../platform/process/locate";
import { run } from "../../platform/process/run";

type Checkout = NonNullable<WorkItem["checkout"]>;

const hostTimeout = 30_000;

function refusal(reason: string): Error {
  return blocked(`Nothing was published. ${reason}`);
}

/** The uncommitted files that keep Agency from publishing. It overlooks `.DS_Store`. */
export async function uncommittedForAgency(git: Git): Promise<string[]> {
  return (await uncommittedPaths(git)).filter((path) => basename(path) !== ".DS_Store");
}

/** The program that creates the pull requests of the checkout in `folder`, and its path if it is installed. */
export async function deliveryProgram(
  delivery: Workbase["delivery"],
  folder: string,
  env: Environment,
) {
  const [program = "gh"] = delivery?.createCommand ?? [];
  const executable = await onPath(/[\\/]/.test(program) ? resolve(folder, program) : program, env);
  return { program, executable };
}

/** Throws unless the unit has commits on its branch, and no uncommitted files. */
export async function refuseUnlessPushable(
  gitIn: GitIn,
  { key, checkout }: WorkItem,
): Promise<Checkout> {
  if (!checkout || !existsSync(checkout.folder)) {
    throw refusal(`${key} has no checkout. Start its work first.`);
  }
  const { folder, branch, base } = checkout;
  const git = gitIn(folder);
  const current = await git.runIfRepository("branch", "--show-current").catch((error: unknown) => {
    throw refusal(messageOf(error));
  });
  if (current !== branch) {
    throw refusal(`The checkout of ${key} is not on its branch ${branch}. Switch to that first.`);
  }
  const loose = await uncommittedForAgency(git);
  if (loose.length > 0) {
    throw refusal(
      `${key} has ${plural(loose.length, "uncommitted file")}: ${nameSome(loose)}. Commit or discard the changes first.`,
    );
  }
  const bases = [`--remotes=*/${base}`, "--ignore-missing", `refs/heads/${base}`];
  if ((await git.tryRun("rev-list", "--count", "HEAD", "--not", ...bases, "--")) === "0") {
    throw refusal(`${branch} has no commits that ${base} lacks. Commit some work first.`);
  }
  return checkout;
}

/** Throws unless the steps that follow the push of a pull request's branch can be taken. */
export async function refuseUnlessProposable(
  cli: AgencyCli,
  git: Git,
  { root }: Workbase,
  { folder, branch, base }: Checkout,
): Promise<void> {
  const { delivery } = (await findWorkbase(root)) ?? {};
  const { env } = await cli.command();
  const { program, executable } = await deliveryProgram(delivery, folder, env);
  if (!executable) {
    throw refusal(
      delivery
        ? `The workbase creates pull requests with ${program}, which was not found. Install it, or correct "delivery" in agency.json.`
        : 'A pull request needs the GitHub CLI, and gh is not on the editor\'s PATH. Install it from cli.github.com and run "gh auth login", or use Push Task.',
    );
  }

  const remote = delivery?.remote ?? "origin";
  const heads = await git
    .with({ env: { GIT_TERMINAL_PROMPT: "0" } })
    .run(`reach ${remote}`, "ls-remote", "--", remote, `refs/heads/${base}`)
    .catch((error: unknown) => Promise.reject(refusal(messageOf(error))));
  if (!heads.trim()) {
    throw refusal(`${remote} has no branch ${base} to open a pull request into. Push that first.`);
  }
  if (delivery) return;

  // Agency asks gh the same thing right after its push. The query needs a login and the repository's
  // name.
  const repository = repositoryOf((await git.tryRun("remote", "get-url", "--", remote)) ?? "");
  const args = ["pr", "list", "--repo", repository, "--head", branch, "--json", "number"];
  const { ok, errorText } = await run(executable, args, { env, cwd: folder, timeout: hostTimeout });
  if (!ok) throw refusal(`gh cannot read ${repository}. Check "gh auth status". ${errorText}`);
}

/** Asks the remote, since Agency's own clones do not track its branches. */
export async function isOnRemote(
  gitIn: GitIn,
  { delivery }: Workbase,
  { folder, branch }: Checkout,
): Promise<boolean> {
  const [git, remote] = [gitIn(folder), delivery?.remote ?? "origin"];
  if (!(await fetchBranch(git, remote, branch))) return false;
  return isAncestor(git, "HEAD", `refs/remotes/${remote}/${branch}`);
}

/** `owner/name`, from a URL or from `git@host:owner/name.git`. */
function repositoryOf(url: string): string {
  const path = URL.canParse(url) ? new URL(url).pathname.slice(1) : url.slice(url.indexOf(":") + 1);
  return path.replace(/(\.git)?\/?$/, "");
}
