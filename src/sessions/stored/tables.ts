// Everything that the extension stores for a workspace. A table is listed here, and not by its feature,
// because a feature that is not loaded must still forget a deleted session.
import type { TableDefinition } from "../../base/storage/workspace-storage";

export interface Table extends TableDefinition {
  /** How a row names its session: by the row's own id, or by a field. Absent if rows have no session. */
  readonly session?: "id" | { readonly field: string };
  /** Typed text outlasts its session for a while. Other rows go as soon as the session is deleted. */
  readonly typedText?: true;
}

export const daysToKeepTypedText = 30;

const typedText = {
  place: "filePerRow",
  typedText: true,
  limit: { none: "Only the user adds rows, and a limit would drop text that is not sent yet." },
} as const;
const oneRow = { none: "The table has one row." };

export const tables = {
  /** A composer's draft. The row's id is a session's id, or a `newWorkKey`. */
  "agency.drafts": { ...typedText, session: "id" },
  /** A session's prompt that may or may not have arrived. */
  "agency.unconfirmed": { ...typedText, session: "id" },
  /** A session's queued messages that OpenCode does not have yet. See `HeldMessages`. */
  "agency.queued": { ...typedText, session: "id" },
  /** A new text for one of a session's queued messages, until it is saved. */
  "agency.queueEdits": { ...typedText, session: "id" },
  /** A copy of queued messages, while they are out of the inbox. See `TakenPrompts`. */
  "agency.takenPrompts": { ...typedText, session: { field: "sessionId" } },
  /** The half-filled answer to one request. */
  "agency.forms": { ...typedText, session: { field: "rootId" } },
  /** What the user has typed or picked in an interview, and not sent. */
  "agency.answers": { ...typedText, session: "id" },
  /** A review comment that the agent is not known to have yet. */
  "agency.comments": { ...typedText, session: { field: "sessionId" } },
  /** The latest prompts that were sent, for the composer to recall. */
  "agency.history": {
    place: "filePerRow",
    limit: { none: "The table has one row, which `Drafts` cuts to the latest prompts." },
  },

  /** A session whose worktree's setup has not succeeded. See `FirstPrompts`. */
  "agency.setups": { place: "file", limit: 100, session: "id" },
  /** A session whose draft is sent when a slot is free. See `LaunchQueue`. */
  "agency.launchQueue": {
    place: "filePerRow",
    limit: { none: "A row goes when its session starts, and a limit would drop a launch." },
    session: "id",
  },
  /** The empty session of an Agency item that has left the queue. See `Unstarted`. */
  "agency.unstarted": { place: "filePerRow", limit: 200, session: "id" },
  /** Which of a session's tool calls started which sub-agent. */
  "agency.links": { place: "file", limit: 500, session: "id" },
  /** The last count of a session's changed files and lines. */
  "agency.tallies": { place: "file", limit: 500, session: "id" },
  /** By checkout, the commit at which its review starts, if not at the fork. See `Changes.reviewStarts`. */
  "agency.starts": { place: "file", limit: 200 },
  /** A review that was opened, by its title. */
  "agency.reviews": { place: "file", limit: 10, session: { field: "sessionId" } },
  /** The files that the user has viewed, for a session or for a checkout that has none. */
  "agency.viewed": { place: "filePerRow", limit: 200, session: "id" },
  /** What a session's changes were when the user last opened their review. */
  "agency.looks": { place: "filePerRow", limit: 200, session: "id" },
  /** The changes of a session that the user has reverted. */
  "agency.reverted": { place: "filePerRow", limit: 500, session: "id" },
  /** A session that has, or may have, the message in the overview's box. See `Broadcast`. */
  "agency.messaged": { place: "filePerRow", limit: 200, session: "id" },
  /** The facts about a session that OpenCode 1 cannot store. See `V1Notes`. */
  "agency.v1": { place: "file", limit: 2000, session: "id" },
  /** An interview's round log, as an earlier release stored it. Logs are now written to files. */
  "agency.rounds": {
    place: "file",
    limit: {
      none: "No row is added: the table is only read, for interviews of an earlier release.",
    },
    session: "id",
  },
  /** When a session was deleted. */
  "agency.deleted": {
    place: "file",
    limit: { none: "A row goes when the typed text of its session expires." },
  },

  /** The id of the user's message whose reminder is used up, for one session. */
  "agency.nudged": { place: "memento", limit: 500, session: "id" },
  /** A session that the user stopped, and its last prompt at that time. See `KeepStopped`. */
  "agency.stopped": { place: "memento", limit: 200, session: "id" },
  /** Since when a running session has been silent. See `Silence`. */
  "agency.silent": { place: "memento", limit: 100, session: "id" },
  /** Marks a session whose chat has a deferred send, so the next window can report its loss. */
  "agency.heldMessages": { place: "memento", limit: 50, session: "id" },
  /** As `agency.heldMessages`, for an interview's deferred send. */
  "agency.held": { place: "memento", limit: 50, session: "id" },
  /** Marks a root of another project that was opened here. See `Store.isOtherProject`. */
  "agency.otherProjects": { place: "memento", limit: 200, session: "id" },
  /** Marks that the overview includes other projects. */
  "agency.overview": { place: "memento", limit: oneRow },
  /** A command of the workspace's settings that the user has allowed, by its kind and a hash of its text. */
  "agency.confirmedCommands": { place: "memento", limit: 50 },
  /** Marks that a setup command has been proposed. */
  "agency.proposedSetup": { place: "memento", limit: oneRow },
  /** This workspace's id, for `addedBy` in a session's metadata. */
  "agency.workspace": { place: "memento", limit: oneRow },
  /** The name of this workspace's folder of files. */
  "agency.files": { place: "memento", limit: oneRow },
} as const satisfies Record<string, Table>;

/** The key under which a workspace remembers the name of its folder of files. */
export const folderNameKey = "agency.files";

/** Folders in the extension's storage that have a file for each session, of any workspace. */
export const sessionFolders = {
  roundLogs: { name: "interviews", limit: 200 },
  costLimits: { name: "cost-limits", limit: 2000 },
  permissionModes: { name: "permission-modes", limit: 500 },
} as const;

export function sessionFileName(sessionId: string): string {
  return `${encodeURIComponent(sessionId)}.json`;
}
