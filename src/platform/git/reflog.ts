import type { Git } from "./git";

/** The commits that a ref was last moved to, with the newest first. */
export async function reflogOf(
  git: Git,
  ref: string,
): Promise<{ commit: string; reason: string; at: number }[]> {
  const format = ["--format=%H%x09%gd%x09%gs", "--date=unix"];
  const args = ["log", "-g", "-1000", "--no-show-signature", ...format, ref, "--"];
  const lines = (await git.tryRun(...args))?.split("\n") ?? [];
  return lines.filter(Boolean).map((line) => {
    const [commit = "", entry = "", reason = ""] = line.split("\t");
    return { commit, reason, at: Number(/(\d+)\}$/.exec(entry)?.[1]) * 1000 };
  });
}
