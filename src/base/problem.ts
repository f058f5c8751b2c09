/** A next step that the views can offer as a button. */
export type Remedy =
  | "install-opencode"
  | "connect"
  | "connect-model"
  | "enter-password"
  | "install-agency"
  | "install-bun"
  | "create-workbase"
  | "open-folder"
  | "choose-agent"
  | "confirm-commands"
  | "set-check"
  | "set-commands"
  | "restore-worktree"
  | "raise-limit"
  | "run-in-terminal";

/** What a message is about, if that will pass: a running turn, a missing worktree, a place in the queue, a cost limit, a prompt that waits for a setup, or one pending request. */
export type Passing =
  | "turn"
  | "worktree"
  | "queue"
  | "limit"
  | "setup"
  | { readonly requestId: string }
  /** The run that was under way at that time, which this window may not know of yet. */
  | { readonly runAt: number };

/** A failure whose message is meant for the user: it says what happened and what to do next. */
export class Problem extends Error {
  readonly remedy?: Remedy;
  /** Nothing is broken: the work has to wait for something. */
  readonly blocked: boolean;
  readonly passing?: Passing;
  /** The session that the remedy is for. */
  readonly sessionId?: string;

  constructor(
    message: string,
    options: { remedy?: Remedy; blocked?: boolean; passing?: Passing; sessionId?: string } = {},
  ) {
    super(message);
    this.remedy = options.remedy;
    this.sessionId = options.sessionId;
    this.passing = options.passing;
    this.blocked = options.blocked ?? false;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function blocked(message: string, passing?: Passing): Problem {
  return new Problem(message, { blocked: true, passing });
}
