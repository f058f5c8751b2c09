import type { Git } from "./git";

const timeout = 20_000;

/** Updates `refs/remotes/REMOTE/BRANCH` without asking for a password. Resolves to whether it could. */
export async function fetchBranch(git: Git, remote: string, branch: string): Promise<boolean> {
  const refs = `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`;
  // Agency reads FETCH_HEAD while it prepares a checkout.
  const args = ["fetch", "--no-write-fetch-head", "--", remote, refs];
  const signal = AbortSignal.timeout(timeout);
  const fetch = (): Promise<boolean> =>
    git
      .with({ env: { GIT_TERMINAL_PROMPT: "0" } })
      .spawn(args, undefined, { signal })
      .then(
        ({ ok }) => ok,
        () => false,
      );
  // A fetch fails if another one moves the ref meanwhile. The second try then has nothing left to do.
  return (await fetch()) || fetch();
}
