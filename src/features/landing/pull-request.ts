import * as z from "zod/mini";
import { oneLine, plural } from "../../base/format";
import { parseJson } from "../../base/json";
import { nameSome } from "../../base/list-names";
import { blocked, Problem } from "../../base/problem";
import { localBranchOf } from "../../platform/git/branches";
import { commitMessageOf, listCommits } from "../../platform/git/commits";
import type { Git } from "../../platform/git/git";
import { uncommittedPaths } from "../../platform/git/loose-work";
import { isAncestor, treeOf } from "../../platform/git/merge-trees";
import { workingFiles } from "../../platform/git/working-files";
import type { Environment } from "../../platform/process/environment";
import { onPath } from "../../platform/process/locate";
import { run } from "../../platform/process/run";
import { commitsAhead, newestLostCommit } from "./base-merge";
import { baseBranchOf, commitWork, refuseIfUnfinished, type Work } from "./work";

const hostTimeout = 60_000;
const pushesKept = 10;
const noPrompts = { env: { GIT_TERMINAL_PROMPT: "0" } };

const viewSchema = z.object({
  url: z.string(),
  state: z.string(),
  baseRefName: z.string(),
  headRefName: z.string(),
  headRefOid: z.string(),
});

export interface PullRequestPlan {
  readonly gh: string;
  readonly remote: string;
  readonly branch: string;
  readonly base: string;
  /** The commits that the push would publish, as far as the last fetch knows. */
  readonly commits: number;
  readonly warnings: readonly string[];
  readonly uncommitted: boolean;
  /** The commit and the files that the user is asked about. */
  readonly head: string;
  readonly tree: string;
  /** The branch's open pull request, which the push adds to. */
  readonly open?: { readonly address: string; readonly hasAll: boolean };
}

/** Finds whatever would stop the pull request, before anything is committed or pushed. */
export async function planPullRequest(work: Work, env: Environment): Promise<PullRequestPlan> {
  const { git, worktree } = work;
  const { branch } = worktree;
  if (!branch) throw blocked("The worktree is on no branch. Switch it to one first.");
  await refuseIfUnfinished(work);
  const gh = await onPath("gh", env);
  if (!gh) {
    throw blocked(
      'A pull request needs the GitHub CLI, and gh is not on the editor\'s PATH. Install it from cli.github.com and run "gh auth login".',
    );
  }
  const remotes = (await git.line("list the remotes", "remote")).split("\n").filter(Boolean);
  const local = await localBranchOf(git, worktree.base);
  const named = local
    ? await git.tryRun("config", `branch.${local}.remote`)
    : remotes.find((name) => worktree.base.startsWith(`${name}/`));
  const remote = [named, "origin", remotes[0]].find((name) => name && remotes.includes(name));
  if (!remote) throw blocked('The repository has no remote. Add one with "git remote add".');
  const base = local ?? worktree.base.replace(`${remote}/`, "");
  const ask = ["ls-remote", "--", remote, `refs/heads/${base}`];
  if (!(await git.with(noPrompts).line(`reach ${remote}`, ...ask)))
    throw blocked(`${remote} has no branch ${base} to open a pull request into. Push that first.`);
  const login = await run(gh, ["repo", "view"], { env, cwd: git.folder, timeout: hostTimeout });
  if (!login.ok)
    throw blocked(`gh cannot read the repository. Check "gh auth status". ${login.errorText}`);

  const { head, tree } = await workingFiles(git);
  const uncommitted = tree !== (await treeOf(git, head));
  const ahead = await commitsOf(git, remote, base);
  if (!uncommitted && ahead.length === 0)
    throw blocked(`The worktree has no changes that ${base} lacks.`);
  const warnings = await warnOfOtherWork(work, ahead);
  const unpushed = await listCommits(git, head, "--not", `--remotes=${remote}`);
  const commits = unpushed.length + Number(uncommitted);
  const plan = { gh, remote, branch, base, uncommitted, commits, warnings, head, tree };
  return { ...plan, ...(await earlierPullRequest(git, plan, env)) };
}

/** What changes for the plan if the branch has had a pull request before. */
async function earlierPullRequest(
  git: Git,
  { gh, branch, base, head, uncommitted, warnings }: PullRequestPlan,
  env: Environment,
): Promise<Partial<PullRequestPlan>> {
  // gh fails if the branch has no pull request.
  const view = ["pr", "view", `--json=${Object.keys(viewSchema.shape).join()}`];
  const { stdout } = await run(gh, view, { env, cwd: git.folder, timeout: hostTimeout });
  const found = parseJson(stdout, viewSchema);
  if (found?.headRefName !== branch) return {};
  const { url, state, headRefOid, baseRefName } = found;
  const hasAll = !uncommitted && headRefOid === head;
  const isBuiltOn = await isAncestor(git, headRefOid, head);
  if (state !== "OPEN") {
    const merged = hasAll
      ? `This work was merged as ${url}. Open another pull request only if that was reverted.`
      : `Part of this work was merged as ${url}. If that was a squash, a new pull request repeats that part, and misses a change that takes some of it back. To avoid that, first delete ${branch} on the host, pull ${base}, and run "git rebase --autostash --onto ${base} ${headRefOid.slice(0, 7)}" in the worktree.`;
    const ended = `${url} was ${state.toLowerCase()}, and came from a branch of this name. This opens a new pull request.`;
    return { warnings: [...warnings, state === "MERGED" && isBuiltOn ? merged : ended] };
  }
  if (!isBuiltOn) {
    throw blocked(
      `Nothing was pushed: pull in the worktree first. ${url} has commits that ${branch} lacks here. If you rewrote them on purpose, push with "git push --force-with-lease".`,
    );
  }
  const retargeted =
    baseRefName !== base && `The pull request goes into ${baseRefName}, not ${base}.`;
  return {
    open: { address: url, hasAll },
    warnings: [...warnings, ...(retargeted ? [retargeted] : [])],
  };
}

function commitsOf(git: Git, remote: string, base: string): Promise<string[]> {
  return listCommits(git, "HEAD", "--not", `--remotes=${remote}/${base}*`);
}

/** `ahead` has the commits of the pull request. Those that came from the local base are not this work's. */
async function warnOfOtherWork(work: Work, ahead: readonly string[]): Promise<string[]> {
  const { git, records, directory, worktree } = work;
  const local = await localBranchOf(git, worktree.base);
  if (!local || local === worktree.branch || worktree.lostBase) return [];
  const { base, tip } = await baseBranchOf(work);
  const own = await commitsAhead(git, "HEAD", tip);
  const lost = await newestLostCommit(git, await records.read(directory), base, own);
  const isOwn = new Set(own);
  const fromBase = ahead.filter((commit) => !isOwn.has(commit)).length;
  const short = lost && ahead.includes(lost) && lost.slice(0, 7);
  return [
    short &&
      `The pull request will have work that was taken off ${base}, such as an undone landing: “${oneLine(await commitMessageOf(git, lost), 60)}”. To leave that out, first run "git rebase --autostash --onto ${base} ${short}" in the worktree.`,
    fromBase > 0 &&
      `The pull request will have ${plural(fromBase, "commit")} of ${base} that you have not pushed. To leave that out, push ${base} first.`,
  ].flatMap((warning) => warning || []);
}

/** Commits, pushes and opens the pull request, unless it is open already. Resolves to its address. */
export async function openPullRequest(
  work: Work,
  plan: PullRequestPlan,
  message: string,
  env: Environment,
): Promise<string> {
  const { git, records, directory } = work;
  const pushed = plan.open?.hasAll ? plan.head : await pushWork(work, plan, message);
  const address = plan.open?.address ?? (await createPullRequest(git, plan, message, env));
  const earlier = (await records.read(directory)).proposed?.commits ?? [];
  const commits = [...new Set([...earlier, pushed])].slice(-pushesKept);
  await records.update(directory, {
    proposed: { address, tree: await treeOf(git, pushed), commits },
  });
  return address;
}

/** Resolves to the commit that was pushed. */
async function pushWork(
  work: Work,
  { remote, branch, base, head, tree, warnings }: PullRequestPlan,
  message: string,
): Promise<string> {
  const { git } = work;
  await refuseIfUnfinished(work);
  const files = await workingFiles(git);
  if (files.head !== head || files.tree !== tree)
    throw blocked("The work changed meanwhile, so nothing was pushed. Look at it, and try again.");
  const now = await warnOfOtherWork(work, await commitsOf(git, remote, base));
  if (now.some((warning) => !warnings.includes(warning)))
    throw blocked(`${base} changed meanwhile, so nothing was pushed. Try again.`);
  const left = (await commitWork(work, files, message)) ? await uncommittedPaths(git) : [];
  if (left.length > 0) {
    throw blocked(
      `Nothing was pushed. A commit hook, a submodule or an edit left changes that are in no commit: ${nameSome(left)}. Look at them, and try again.`,
    );
  }
  const push = [
    "push",
    "--set-upstream",
    "--",
    remote,
    `refs/heads/${branch}:refs/heads/${branch}`,
  ];
  const pushed = await git.line("read the branch", "rev-parse", `refs/heads/${branch}`);
  await git.with(noPrompts).run(`push ${branch}`, ...push);
  return pushed;
}

async function createPullRequest(
  git: Git,
  { gh, branch, base }: PullRequestPlan,
  message: string,
  env: Environment,
): Promise<string> {
  const [title, ...body] = message.split("\n");
  const { ok, stdout, errorText } = await run(
    gh,
    ["pr", "create", `--head=${branch}`, `--base=${base}`, `--title=${title}`, "--body-file=-"],
    { env, cwd: git.folder, timeout: hostTimeout, input: body.join("\n").trim() },
  );
  const address = /https?:\/\/\S+/.exec(
    ok ? stdout : (/already exists.*/s.exec(errorText)?.[0] ?? ""),
  );
  if (address) return address[0];
  throw new Problem(
    `${branch} is pushed, but gh opened no pull request. Open it on the website. ${errorText}`,
  );
}
