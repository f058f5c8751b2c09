import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as z from "zod/mini";
import { withLock } from "../../base/files/lock";
import { joinPresent } from "../../base/format";
import { parseJson } from "../../base/json";
import { Problem } from "../../base/problem";
import { SequencerByKey } from "../../base/sequencer-by-key";
import { appendToPath, redact, type Environment } from "../process/environment";
import { run, type Output } from "../process/run";
import { bunProblem, findAgency, noAgency, type FoundAgency } from "./find";
import { withoutCredentials } from "./remote-url";
import { explainSchemaFaults } from "./schema-faults";

const envelopeSchema = z.union([
  z.object({ ok: z.literal(true), result: z.unknown() }),
  z.object({
    ok: z.literal(false),
    error: z.object({
      message: z.string(),
      remediation: z.optional(z.string()),
      fields: z.optional(z.unknown()),
    }),
  }),
]);

/** Preparing a worktree can fetch a large repository. */
const timeout = 300_000;
/** For a command that the user can cancel, such as a clone. */
const longTimeout = 3_600_000;
const longestWaitForLaunch = 2000;

/** Finds and runs the Agency CLI. */
export class AgencyCli {
  private readonly sequencer = new SequencerByKey();
  /** Each launch under way, with the root of its workbase. */
  private readonly launches = new Map<Promise<unknown>, string>();
  private found?: FoundAgency;

  constructor(
    readonly environment: () => Environment,
    private readonly configuredPath: () => string,
  ) {}

  /** Throws a `Problem` if the CLI is not installed. */
  async locate(): Promise<FoundAgency> {
    if (this.found) return this.found;
    const configured = this.configuredPath();
    const found = await findAgency(this.environment(), configured);
    if (!found) throw await noAgency(this.environment(), configured);
    return (this.found = found);
  }

  /** Call this when the settings have changed. */
  forget(): void {
    this.found = undefined;
  }

  /** The executable, and the environment that it needs. */
  async command(morePath: string[] = []): Promise<{ executable: string; env: Environment }> {
    const { executable, folders } = await this.locate();
    return { executable, env: appendToPath(this.environment(), [...folders, ...morePath]) };
  }

  /** Looks for the CLI and for Bun afresh. Throws a `Problem` that says how to get what is missing. */
  async check(): Promise<void> {
    this.forget();
    const problem = await bunProblem((await this.command()).env);
    if (!problem) return;
    this.forget();
    throw problem;
  }

  async run(
    root: string,
    args: readonly string[],
    morePath: string[] = [],
    signal?: AbortSignal,
  ): Promise<Output> {
    const { executable, env } = await this.command(morePath);
    // Agency runs `git status` in checkouts. If that locked the index, an agent's commit could fail.
    const options = {
      env: { ...env, GIT_OPTIONAL_LOCKS: "0" },
      cwd: root,
      signal,
      timeout: signal ? longTimeout : timeout,
    };
    const output = await run(executable, [...args, "--no-input"], options);
    // Agency marks its own errors. Any other failure may mean that it could not even start.
    if (!output.ok && !output.stdout && !output.errorText.startsWith("ⓘ")) await this.check();
    return output;
  }

  /**
   * An Agency command fails at once if another command holds Agency's lock, so commands that change
   * a workbase run one at a time, across all windows.
   */
  runExclusive<T>(root: string, change: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const lock = join(root, ".agency-opencode.lock");
    return this.sequencer.run(root, () => withLock(lock, change, { signal }));
  }

  /** Resolves once this window's queued changes have finished. */
  settled(root: string): Promise<void> {
    return this.sequencer.run(root, () => Promise.resolve());
  }

  /** Has `afterLaunches` wait for this launch. */
  noteLaunch<T>(root: string, launch: Promise<T>): Promise<T> {
    this.launches.set(launch, root);
    return launch.finally(() => this.launches.delete(launch));
  }

  /**
   * For a read that can wait. Each command keeps a processor busy for half a second, and OpenCode runs
   * one itself before it takes a launch's prompt.
   */
  afterLaunches(root: string): Promise<unknown> {
    const launches = [...this.launches].flatMap(([launch, at]) => (at === root ? [launch] : []));
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, longestWaitForLaunch);
      void Promise.allSettled(launches)
        .then(resolve)
        .then(() => clearTimeout(timer));
    });
  }

  /** The details of a command's failure, if it fails. */
  async failure(root: string, args: readonly string[]): Promise<unknown> {
    const envelope = parseJson((await this.run(root, [...args, "--json"])).stdout, envelopeSchema);
    return envelope?.ok === false ? envelope.error.fields : undefined;
  }

  async json<T>(
    operation: string,
    root: string,
    args: readonly string[],
    schema: z.ZodMiniType<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const output = await this.run(root, [...args, "--json"], [], signal);
    // For 500 tasks an answer has megabytes. To decode, parse and validate it in one go would stall the host.
    const { stdout } = output;
    await setImmediate();
    const envelope = parseJson(stdout, envelopeSchema);
    await setImmediate();
    const result = envelope?.ok ? schema.safeParse(envelope.result) : undefined;
    if (result?.success) return result.data;
    const reported = envelope?.ok === false ? envelope.error : undefined;
    if (!reported) throw unreadable(operation, output);
    const message = explainSchemaFaults(reported.message);
    const sentences = [message.replace(/(?<=[\w'"])$/, "."), reported.remediation];
    throw agencyProblem(operation, redact(joinPresent(sentences, " "), this.environment()));
  }
}

function agencyProblem(operation: string, detail: string): Problem {
  return new Problem(`Agency could not ${operation}: ${withoutCredentials(detail)}`);
}

/** The error for a command whose output held no result. Agency's own message is quoted in full. */
export function unreadable(operation: string, { ok, errorText }: Output): Problem {
  const update = "its answer was not understood. This extension is made for Agency 3.10.";
  return agencyProblem(operation, ok ? update : errorText.replace(/^ⓘ\s*/, ""));
}
