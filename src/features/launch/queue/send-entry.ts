// Sends the prompt of one queued session, after the checks that a launch would make now.
import { joinPresent } from "../../../base/format";
import { blocked } from "../../../base/problem";
import { destinationOf } from "../../../platform/agency/destination";
import { markWorking, planLaunch } from "../../../platform/agency/plan";
import type { Backend } from "../../../platform/opencode/data/backend";
import { ownMetadata, type Session } from "../../../platform/opencode/data/session";
import { findRecent } from "../../../sessions/admission/find-recent";
import type { Assignment } from "../../../sessions/admission/submission";
import { newestRoot } from "../../../sessions/newest-root";
import type { Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { abortIfRevoked } from "../automatic";
import { movedBranch } from "../dependency-tips";
import { withItemLock } from "../item-lock";
import { fingerprintOf, type Entries, type Entry } from "./entries";

export type SendOptions = Pick<
  SessionServices,
  "store" | "admission" | "drafts" | "agency" | "servers" | "git"
>;

export interface Start {
  readonly backend: Backend;
  readonly entries: Entries;
  readonly entry: Entry;
  readonly session: Session;
  readonly signal: AbortSignal;
}

/** A refusal does not say whether one read failed by chance, and nothing has been sent by then. */
const tries = 3;
/** A launch of the same item holds the item's lock while it waits for the lock that we hold. */
const itemLockWait = 500;

export async function isDelivered(backend: Backend, { sessionId, key }: Entry): Promise<boolean> {
  return !!(await findRecent(
    backend,
    sessionId,
    (it) => it.kind === "user" && it.tag?.key === key,
    200,
  ));
}

/** Aborts, with nothing sent, if the entry is cancelled or edited meanwhile. */
export async function sendEntry(options: SendOptions, start: Start): Promise<Result> {
  const { store, agency, servers } = options;
  const { backend, entry, session } = start;
  const { item } = entry;
  const { directory = "", target } = item ? await destinationOf(item) : {};
  if (!item || !target) return admit(options, start, {});
  const { workbase, place } = target;
  return withItemLock(
    { backend, store, root: workbase.root, directory, key: place.key },
    { signal: AbortSignal.timeout(itemLockWait) },
    async (lock) => {
      const plan = await planLaunch(agency, workbase, place);
      const newest = await newestRoot(backend, directory);
      const other = newest && newest.id !== session.id && (await backend.session(newest.id));
      if ((await lock.alreadyStarted()) ?? (other && (other.busyAt ?? 0) > item.since))
        throw blocked(`${place.key} has been started in another session meanwhile.`);
      const moved = !plan.underWay && (await movedBranch(options.git, item.tips));
      if (moved) throw blocked(`${moved} has got new commits since ${place.key} was queued.`);
      abortUnlessWanted(start);
      abortIfRevoked(item.permit);
      await markWorking(agency, workbase, plan);
      const result = await admit(options, start, { identity: plan.identity });
      if (result.status !== "admitted") return result;
      const warning = await servers.agencyWarning(backend, workbase.root);
      return { ...result, message: joinPresent([backend.unsupported.environment, warning], " ") };
    },
  );
}

function abortUnlessWanted({ entries, entry, signal }: Start): void {
  signal.throwIfAborted();
  const now = entries.find(entry.sessionId);
  if (!now || now.edited || now.approved !== entry.approved) AbortSignal.abort().throwIfAborted();
}

async function admit(
  { admission, drafts }: SendOptions,
  start: Start,
  makeOurs: Assignment["makeOurs"],
): Promise<Result> {
  const { entries, entry, session, signal } = start;
  const { sessionId, command, key, item } = entry;
  const draft = drafts.get(sessionId);
  if (fingerprintOf(draft) !== entry.approved) return { status: "cancelled", sessionId };
  const own = item ? draft.text.replace(`${item.prompt}\n\n`, "") : draft.text;
  let submitted = false;
  for (let tried = 1; ; tried++) {
    const result = await admission.admit({
      ...draft,
      text: command ? draft.text.slice(command.length + 1).trimStart() : draft.text,
      command,
      typed: entry.typed ? own : undefined,
      sessionId,
      agent: draft.agent ?? ownMetadata(session)?.agent ?? session.agent ?? "",
      origin: "launch",
      heldKey: key,
      makeOurs,
      signal,
      beforeSending() {
        abortUnlessWanted(start);
        entries.update(sessionId, { sending: true });
        drafts.beginSend(sessionId, draft, key);
        submitted = true;
      },
    });
    if (!submitted && result.status !== "cancelled" && tried < tries) continue;
    if (result.status === "admitted") drafts.remember(draft.text);
    drafts.endSend(sessionId, draft, result);
    return result;
  }
}
