import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { joinPresent, oneLine } from "../../base/format";
import { blocked } from "../../base/problem";
import type { Journal, Orphan } from "../../base/storage/journal";
import type { Backend, OpenCodeConnection } from "../../platform/opencode/data/backend";
import { unlessMissing } from "../../platform/opencode/data/service-error";
import { hasArrived } from "../../sessions/admission/arrival";
import { worktreeChoice, type Draft } from "../../sessions/drafts/draft";
import { newWorkKey, type Drafts } from "../../sessions/drafts/drafts";
import type { Interruption } from "../../sessions/interruption";
import { newestRoot } from "../../sessions/newest-root";
import type { Store } from "../../sessions/store/store";
import type { Worktrees } from "../worktrees";
import type { LaunchQueue } from "./queue/launch-queue";

const text = z.optional(z.string());
const flag = z.optional(z.boolean());

/** What a launch was asked for, and how far it has come. */
export const launchFactsSchema = z.object({
  launch: z.object({
    directory: z.string(),
    target: text,
    prompt: text,
    command: text,
    attachments: z.optional(z.readonly(z.array(z.object({ name: z.string(), uri: z.string() })))),
    agent: text,
    model: text,
    variant: text,
    continue: flag,
    worktree: flag,
    base: text,
    branch: text,
    includeChanges: flag,
  }),
  worktree: z.optional(z.object({ folder: z.string(), branch: z.string(), start: text })),
  /** The directory of the launch's session, which may not exist yet. */
  directory: text,
  sessionId: text,
  /** The launch continues a session that already existed. */
  continued: flag,
  /** The key that the prompt's tag gets if the launch is queued. */
  queueKey: text,
  /** The whole prompt, once it is about to be submitted, and the key of its tag. */
  sending: z.optional(z.object({ key: z.string(), text: z.string() })),
});
export type LaunchFacts = z.infer<typeof launchFactsSchema>;

interface Options {
  readonly store: Store;
  readonly connection: OpenCodeConnection;
  readonly drafts: Drafts;
  readonly worktrees: Worktrees;
  readonly launchQueue: LaunchQueue;
  readonly journal: Journal<LaunchFacts>;
}

/**
 * Gives back the prompt of a launch that was interrupted because its window closed. Sends and starts
 * nothing.
 */
export class LaunchRecovery {
  constructor(private readonly options: Options) {}

  recover(tell: (interruption: Interruption) => void): Promise<void> {
    return this.options.journal.orphans(async (orphan) => {
      const interruption = await orphan.settle(() => this.giveBack(orphan));
      if (interruption) tell(interruption);
    });
  }

  private async giveBack({ facts, began }: Orphan<LaunchFacts>): Promise<Interruption | undefined> {
    const { connection, drafts } = this.options;
    const { launch, sending, worktree, continued } = facts;
    const { directory, target } = launch;
    const backend = await connection.connectIfRunning().catch(() => undefined);
    const sessionId = backend ? await sessionOf(backend, facts, began) : facts.sessionId;
    const draft = draftOf(launch);
    const name = target ?? (draft.text ? `“${oneLine(draft.text, 60)}”` : "a session");
    const lead = `The window closed while it was starting ${name}.`;

    if (sessionId && !sending && (await this.wasQueued(sessionId, facts)))
      return void this.clearNewWork(launch);
    if (sessionId && sending) {
      const outcome = await this.deliveryOf(sessionId, sending.key, launch.command);
      if (outcome !== "unsent") this.clearNewWork(launch);
      if (outcome === "sent") return undefined;
      if (outcome === "unknown") {
        const key = launch.command ? undefined : sending.key;
        const whole = { ...draft, text: sending.text };
        drafts.endSendOfText(sessionId, whole, { status: "unconfirmed", key });
        return {
          message: `${lead} The prompt may have arrived. It is in the session's composer: check the transcript before you send it.`,
          composer: { sessionId },
        };
      }
    }

    // An Agency item must be started by a new launch, which sets its status to working and reuses the
    // empty session.
    const composer = sessionId && !target ? { sessionId } : { directory, target };
    const resumes = sessionId !== undefined || launch.continue;
    if (composer.sessionId) {
      this.clearNewWork(launch);
      drafts.add(composer.sessionId, draft);
    } else {
      const key = newWorkKey(launch);
      const text = drafts.get(key).text.includes(draft.text) ? "" : draft.text;
      drafts.add(key, { ...draft, text, continue: resumes, ...worktreeChoice(launch) });
      drafts.forgetUnconfirmed(key);
    }
    const emptySession = continued ? undefined : composer.sessionId;
    const left = joinPresent(
      [
        emptySession && "an empty session",
        worktree && existsSync(worktree.folder) && `the worktree ${worktree.folder}`,
      ],
      " and ",
    );
    const outcome = sending && !sessionId ? "Its session no longer exists" : "Nothing was sent";
    const kept = draft.text ? `${outcome}, and your prompt is kept.` : `${outcome}.`;
    const title = emptySession && worktree ? "Delete Both" : "Delete It";
    return {
      message: joinPresent([lead, kept, left && `It left ${left}.`], " "),
      composer,
      buttons: left ? { [title]: () => this.discard(facts, emptySession) } : {},
    };
  }

  /** The queue may also have started the session, in the seconds before recovery could begin. */
  private async wasQueued(sessionId: string, { queueKey }: LaunchFacts): Promise<boolean> {
    if (!queueKey) return false;
    if (this.options.launchQueue.entries.find(sessionId)) return true;
    return (await this.deliveryOf(sessionId, queueKey)) === "sent";
  }

  private async deliveryOf(sessionId: string, key: string, command?: string) {
    const { store, connection } = this.options;
    const read = await connection.track(sessionId).then(
      () => store.get(sessionId),
      () => undefined,
    );
    if (!read) return "unknown";
    if (hasArrived(read, key)) return "sent";
    // A slash command has no key by which it could be found.
    return command && read.session.busyAt !== undefined ? "unknown" : "unsent";
  }

  /** A prompt that was typed is still the draft of new work, from where it could be started twice. */
  private clearNewWork(launch: LaunchFacts["launch"]): void {
    const { drafts } = this.options;
    const key = newWorkKey(launch);
    const launched = draftOf(launch);
    if (drafts.get(key).text.startsWith(launched.text)) drafts.removeSent(key, launched);
  }

  private async discard({ launch, worktree }: LaunchFacts, sessionId?: string): Promise<string> {
    const { connection, drafts, worktrees } = this.options;
    const backend = await connection.connectIfRunning();
    const session = sessionId && (await unlessMissing(backend.session(sessionId)));
    if (session && session.busyAt !== undefined) {
      throw blocked("The session has been used since, so nothing was deleted.");
    }
    if (worktree) await worktrees.discard(launch.directory, worktree);
    if (session) {
      const draft = drafts.get(session.id);
      drafts.add(newWorkKey(launch), { ...draft, ...worktreeChoice(launch) });
      drafts.removeSent(session.id, draft);
      await backend.remove(session.id);
    }
    return 'Deleted. "Start Agency Work" has your prompt.';
  }
}

export function draftOf({
  prompt,
  command,
  attachments = [],
  agent,
  model,
  variant,
}: LaunchFacts["launch"]): Draft {
  const text = joinPresent([command && `/${command}`, prompt], " ");
  return { text, attachments: [...attachments], agent, model, variant };
}

/** The launch's session if it still exists, also if the window ended before it could note the id. */
async function sessionOf(
  backend: Backend,
  { sessionId, directory }: LaunchFacts,
  began: number,
): Promise<string | undefined> {
  if (sessionId) return (await unlessMissing(backend.session(sessionId)))?.id;
  const newest = directory ? await newestRoot(backend, directory) : undefined;
  if (!newest?.ourMetadata || newest.created < began) return undefined;
  return (await backend.session(newest.id)).busyAt === undefined ? newest.id : undefined;
}
