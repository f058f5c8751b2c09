import type { Request } from "../platform/opencode/data/request";
import type { Candidate } from "../platform/opencode/data/session";
import type { RunningShell } from "../platform/opencode/data/shell";
import { type Progress, type State, type TaskCard } from "./cards/card";
import type { Todo } from "./todos";

/** What the extension knows of a root session and OpenCode does not. */
export interface OwnFacts {
  /** The time of the family's last event, once that is longer ago than `agency.silentAfter`. */
  readonly silentSince?: number;
  /** Of an interview at rest: how many questions of its latest round wait for the user. */
  readonly openQuestions?: number;
  /** Its first prompt waits for a free slot. The next to start is number 1. */
  readonly queuePosition?: number;
  /** It is empty, and takes no message until its Agency item is started. */
  readonly needsLaunch?: boolean;
  /** Its queued prompt could not be sent, or may not have arrived. */
  readonly startFailed?: boolean;
  /** Why a queued message was not sent when its turn came. */
  readonly unsent?: string;
  /** Since its last run, the user has landed or applied its work, or removed its worktree. */
  readonly workClosed?: boolean;
  /** `reached`: we stopped it there, and the user has not yet let it go on. */
  readonly costLimit?: { readonly dollars: number; readonly reached: boolean };
  /** We stopped it at a cost limit, and the user has raised that but not yet let it go on. */
  readonly limitRaised?: boolean;
  /** Absent for the default, which is to ask. */
  readonly permissionMode?: "edits" | "all";
}

/** A session with everything below it rolled up. The tree, status bar and panel all draw this. */
export interface SessionSummary extends Omit<Progress, "state">, OwnFacts {
  readonly id: string;
  readonly title: string;
  readonly directory: string;
  /** `idle`: it has never run. */
  readonly state: State | "idle";
  /** The agent that really runs, or would run next. */
  readonly agent?: string;
  readonly pinned?: string;
  /** Of an interview: the latest round that was asked for, or 0 while that is not known. */
  readonly round?: number;
  readonly candidate?: Candidate;
  readonly cost: number;
  readonly unread: boolean;
  readonly archived: boolean;
  /** Some of its turns are undone, and can be redone. */
  readonly undone: boolean;
  readonly created: number;
  /**
   * When the session last began a run. Unlike `updated`, this does not change while the session
   * streams.
   */
  readonly active: number;
  /** The pending requests of the session and of its descendants. */
  readonly requests: readonly Request[];
  /** The background commands of the session and of its descendants. */
  readonly shells: readonly RunningShell[];
  readonly cards: readonly TaskCard[];
  readonly todos?: readonly Todo[];
  /** Whether the session has cards, or will have cards once its history is read. */
  readonly delegates: boolean;
}
