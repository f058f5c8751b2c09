import { basename, parse } from "node:path";
import { oneLine } from "../../base/format";
import { blocked, Problem } from "../../base/problem";
import { destinationOf } from "../../platform/agency/destination";
import { textAttachment } from "../../platform/opencode/data/attachment";
import type { Backend } from "../../platform/opencode/data/backend";
import { unlessMissing } from "../../platform/opencode/data/service-error";
import { ownMetadata, type Session } from "../../platform/opencode/data/session";
import { hasKey } from "../../sessions/admission/find-recent";
import { chooseRecipient, readOffer, requireModel } from "../../sessions/admission/read-recipient";
import { resultOf, type Result } from "../../sessions/result";
import type { SessionServices } from "../../sessions/services";
import type { Files, Spec } from "../interview";
import type { WorkbaseServices } from "../workbase";
import { withEdits } from "./differences";
import { applyEdit, epicKey, type PlanEdit } from "./draft";
import { latestReply, readSession } from "./latest-reply";
import { editsIn, hasBegun, receive, take, type Plan } from "./plan";
import type { PlanFiles } from "./plan-files";
import { planAttachment, promptFor, rulesFor } from "./prompt";
import { readSpec } from "./read-spec";
import { modelAt, readBases, readFacts } from "./workbase-facts";

type Services = Pick<SessionServices, "connection" | "admission" | "preferredAgent"> &
  WorkbaseServices & { readonly files: Files; readonly plans: PlanFiles };

export interface PlanStart {
  /** The spec's real path. */
  readonly spec: string;
  /** The workbase's root. */
  readonly root: string;
  /** Where the agent works, if the spec's interview does not say. */
  readonly directory: string;
  readonly agent?: string;
  readonly changes?: string;
}

/** The prompt has arrived, so its text leaves the box, unless the user has typed over it. */
function confirmed(plan: Plan): Plan {
  const typed = plan.changes?.trimStart() ?? "";
  const sent = plan.sending?.changes ?? "";
  const changes =
    sent && typed.startsWith(sent) ? typed.slice(sent.length).trimStart() : plan.changes;
  return { ...plan, changes, sending: undefined, fault: undefined };
}

/**
 * Asks an agent for a plan, and keeps the user's edits. The agent has a session of its own, so the spec
 * and its interview stay as they are. The plan catches up with that session whenever it is used.
 */
export class Planner {
  constructor(private readonly services: Services) {}

  /** Throws if the spec cannot be planned now. */
  async readFinished(path: string): Promise<Spec> {
    const spec = await readSpec(this.services.files, path);
    if (spec.state?.status !== "open") return spec;
    throw blocked(
      `${basename(path)} is not finished. Click "Finish the spec" in its interview first.`,
    );
  }

  /** Without `changes`, it sends nothing for a spec whose plan has been asked for. */
  async start({ spec, root, changes = "", agent, ...place }: PlanStart): Promise<Result> {
    const { plans, workbaseActions } = this.services;
    try {
      if (!(await plans.read(spec))) {
        const { title = parse(spec).name } = await this.readFinished(spec);
        await workbaseActions.check(await modelAt(this.services, root), undefined, "epic-create");
        const { directory } = await destinationOf(place);
        await plans.add({ version: 1, spec, title, root, directory, prompts: 0 });
      }
      return await this.ask(spec, { changes: changes.trim(), agent, onlyFirst: !changes.trim() });
    } catch (error) {
      return resultOf(error);
    }
  }

  /** With no `changes`, it asks for the first plan, or for the repair of a reply that has a fault. */
  async ask(
    spec: string,
    {
      changes = "",
      agent,
      onlyFirst,
    }: { changes?: string; agent?: string; onlyFirst?: boolean } = {},
  ): Promise<Result> {
    const { plans, connection } = this.services;
    let sessionId: string | undefined;
    try {
      const { prompts } = await plans.require(spec);
      return await plans.exclusively(spec, "ask", async (signal) => {
        const stored = await plans.require(spec);
        ({ sessionId } = stored);
        if (onlyFirst && stored.prompts > 0) return { status: "done", sessionId };
        if (stored.prompts !== prompts)
          throw blocked("Another request for this plan was just sent. Wait for the agent's reply.");
        const backend = await connection.connectOrStart();
        const { plan, working } = await this.catchUp(spec, backend);
        const session = await this.sessionFor(backend, plan, agent);
        sessionId = session.id;
        const recipient = { sessionId, agent: agent ?? ownMetadata(session)?.agent ?? "" };
        const unfit = await this.whyNot(plan, working, changes);
        if (!unfit) return this.send(plan, recipient, changes, signal);
        // A pending request is what the user must deal with first.
        const refusal = await this.services.admission.interviewRefusal(sessionId, recipient.agent);
        return refusal ?? resultOf(unfit, sessionId);
      });
    } catch (error) {
      return resultOf(error, sessionId);
    }
  }

  /** Takes in the agent's latest reply. Forgets a session that OpenCode no longer has. */
  async catchUp(spec: string, backend: Backend): Promise<{ plan: Plan; working: boolean }> {
    const { plans } = this.services;
    const before = await plans.require(spec);
    const { sessionId, title, root } = before;
    if (!sessionId || hasBegun(before)) return { plan: before, working: false };
    const exists = await unlessMissing(backend.session(sessionId));
    const { working = false, messages = [] } = exists ? await readSession(backend, sessionId) : {};
    const newest = messages.findLast(({ kind }) => kind === "assistant" || kind === "user");
    const bases =
      newest && !working && newest.id !== before.lastRead
        ? await readBases(this.services, await modelAt(this.services, root))
        : undefined;
    const plan = await plans.update(spec, (latest) => {
      // Another window has read or sent something since, and these messages may be older than that.
      const isStale = (["sessionId", "prompts", "lastRead"] as const).some(
        (it) => latest[it] !== before[it],
      );
      if (isStale || hasBegun(latest)) return latest;
      if (!exists) return { ...latest, sessionId: undefined, sending: undefined };
      const arrived = latest.sending && messages.some(hasKey(latest.sending.key));
      const plan = arrived ? confirmed(latest) : latest;
      const reply =
        bases && latestReply(messages, plan.lastRead, { title, bases, draft: plan.draft });
      return reply ? { ...receive(plan, reply.proposal), lastRead: reply.id } : plan;
    });
    return { plan, working };
  }

  async edit(spec: string, edit: PlanEdit): Promise<void> {
    const { plans } = this.services;
    await plans.update(spec, async (plan) => {
      const { draft, progress, finished } = plan;
      const keys = edit.kind === "add" ? edit.dependents : [edit.key];
      if (!draft || (await plans.isBusy(spec, "create")))
        throw blocked("The plan cannot be edited just now. Wait, and try again.");
      if (finished || keys.some((key) => progress?.[key]))
        throw blocked("That has been created already. Change it in the Workbase view.");
      if (
        edit.kind === "set" &&
        edit.key !== epicKey &&
        !draft.tasks.some(({ key }) => key === edit.key)
      )
        throw new Problem(`That task has just left the plan. You typed: ${edit.value}`);
      return { ...plan, draft: applyEdit(draft, edit) };
    });
  }

  async typeChanges(spec: string, changes: string): Promise<void> {
    await this.services.plans.update(spec, (plan) => ({ ...plan, changes }));
  }

  /** Decides on the proposal that waits. `merged` takes it, apart from what the user has edited. */
  async settle(spec: string, choice: "theirs" | "merged" | "mine"): Promise<void> {
    await this.services.plans.update(spec, (plan) => {
      const { draft, offer } = plan;
      if (!draft || !offer) return plan;
      if (choice === "mine") return { ...plan, offer: undefined, fault: undefined };
      return take(plan, choice === "theirs" ? offer : withEdits(offer, draft, editsIn(plan)));
    });
  }

  /** Forgets the plan. Its session, and whatever was created from it, stay. */
  discard(spec: string): Promise<void> {
    const { plans } = this.services;
    return plans.exclusively(spec, "create", () => plans.remove(spec));
  }

  private async whyNot(
    plan: Plan,
    working: boolean,
    changes: string,
  ): Promise<Problem | undefined> {
    if (hasBegun(plan) || (await this.services.plans.isBusy(plan.spec, "create")))
      return blocked("The epic is created, or partly so. Change it in the Workbase view.");
    if (working) return blocked("The agent is still planning. Wait for it, or stop it.", "turn");
    if (changes && plan.offer)
      return blocked(
        "A new proposal is waiting. Use it or keep your plan, and then ask for changes.",
      );
    if (!changes && plan.draft && !plan.fault)
      return new Problem("The request is empty. Type what should change.");
    return undefined;
  }

  /** Creates the session if the plan has none. */
  private async sessionFor(backend: Backend, plan: Plan, wanted?: string): Promise<Session> {
    const { connection, admission, files, plans, preferredAgent } = this.services;
    const { state } = await readSpec(files, plan.spec);
    const interview = state?.session?.startsWith("ses")
      ? await unlessMissing(backend.session(state.session))
      : undefined;
    // A copy of a spec names the original's session.
    const own =
      interview && ownMetadata(interview)?.interview?.file === plan.spec ? interview : undefined;
    const refusal = own && state && (await admission.interviewRefusal(own.id, state.agent));
    if (refusal)
      throw new Problem(`In the spec's interview: ${refusal.message}`, {
        blocked: true,
        sessionId: own.id,
      });
    if (plan.sessionId) return backend.session(plan.sessionId);
    const directory = own?.directory ?? plan.directory;
    const offer = await readOffer(backend, directory);
    const known = offer.agents.find(({ id }) => id === state?.agent)?.id;
    const { agent, ...choice } = chooseRecipient(
      { agent: wanted ?? known ?? preferredAgent() },
      {},
      offer,
    );
    requireModel(offer);
    const session = await admission.create(backend, {
      ...choice,
      directory,
      title: `Plan: ${oneLine(plan.title)}`,
      ourMetadata: { version: 1, agent, plan: { file: plan.spec } },
    });
    await plans.update(plan.spec, (latest) => ({ ...latest, sessionId: session.id }));
    await connection.track(session.id);
    return session;
  }

  private async send(
    plan: Plan,
    recipient: { sessionId: string; agent: string },
    changes: string,
    signal: AbortSignal,
  ): Promise<Result> {
    const { admission, files, plans } = this.services;
    const { spec, draft, root } = plan;
    const facts = await readFacts(this.services, await modelAt(this.services, root));
    const result = await admission.admit({
      ...recipient,
      signal,
      origin: "plan",
      text: promptFor(plan, changes),
      attachments: [
        rulesFor(facts),
        textAttachment(basename(spec), (await readSpec(files, spec)).content),
        ...(draft ? [planAttachment(draft)] : []),
      ],
      async beforeSending(key) {
        const sending = { key, changes };
        await plans.update(spec, (latest) => ({ ...latest, sending, prompts: plan.prompts + 1 }));
      },
    });
    await plans.update(spec, (latest) => {
      if (result.status === "unconfirmed" || latest.prompts === plan.prompts) return latest;
      if (result.status === "admitted") return latest.sending ? confirmed(latest) : latest;
      return { ...latest, sending: undefined, prompts: plan.prompts };
    });
    return result;
  }
}
