import type { WorktreeOptions } from "../../platform/git/add-worktree";
import type { Attachment } from "../../platform/opencode/data/backend";
import type { Candidate } from "../../platform/opencode/data/session";
import type { DependencyTips } from "./dependency-tips";

/** Each of the `WorktreeOptions` implies `worktree`. */
export interface Launch extends WorktreeOptions {
  readonly directory: string;
  /** An Agency epic, task or phase directory, relative to the workbase. */
  readonly target?: string;
  readonly prompt?: string;
  readonly attachments?: readonly Attachment[];
  readonly command?: string;
  /** The user typed the prompt, so it can name a skill or a sub-agent. */
  readonly typed?: boolean;
  readonly agent?: string;
  readonly model?: string;
  readonly variant?: string;
  /** If this is absent, a `working` unit continues its session and anything else gets a new session. */
  readonly continue?: boolean;
  readonly promptless?: boolean;
  /** In a new Git worktree, on a branch of its own. */
  readonly worktree?: boolean;
  /** The session is one of a comparison. */
  readonly candidate?: Candidate;
  /**
   * Makes the launch of a unit automatic. It is the path of a file, and the launch is given up, also in the
   * queue, once that file is gone. An automatic launch never starts the service, sends nothing to a unit
   * that has been started, and can be repeated after an interruption.
   */
  readonly permit?: string;
  /** If the launch is queued, it does not start once one of these has moved. */
  readonly tips?: DependencyTips;
}

export interface LaunchProgress {
  readonly signal: AbortSignal;
  report(step: string): void;
  /**
   * The session exists, its composer has the prompt, and its worktree's setup is about to begin. The
   * launch then keeps the prompt there unless it is admitted.
   */
  onSetup?(sessionId: string): void;
}

export function shapesWorktree({ base, commit, branch, includeChanges }: Launch): boolean {
  return Boolean(base || commit || branch || includeChanges);
}

export function inWorktree(launch: Launch): boolean {
  return launch.worktree ?? shapesWorktree(launch);
}
