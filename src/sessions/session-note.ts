/** A button under a note. It runs a command for the note's session. */
export interface NoteAction {
  readonly title: string;
  readonly command: `agency.${string}`;
  readonly primary?: boolean;
}

/** One fact that a feature adds to a session's row and panel, such as "checks pass". */
export interface SessionNote {
  /** A few lower-case words for the row. A note without them shows only in the panel. */
  readonly brief?: string;
  /** A sentence or two, for the panel and the row's tooltip. */
  readonly text: string;
  readonly kind: keyof typeof noteIcon;
  /** The work conflicts with its base, or with another session's. */
  readonly isConflict?: boolean;
  /** Words for the row's `contextValue`, which menus match. */
  readonly flags?: readonly string[];
  readonly actions?: readonly NoteAction[];
}

export const noteIcon = {
  busy: "loading",
  bad: "error",
  warning: "warning",
  landed: "git-merge",
  good: "pass",
  plain: "info",
} as const;
