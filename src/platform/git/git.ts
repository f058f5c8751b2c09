import { existsSync } from "node:fs";
import { onDriveOf } from "../../base/files/paths";
import { Problem } from "../../base/problem";
import type { Environment } from "../process/environment";
import { run, type Output, type RunOptions } from "../process/run";

export type GitIn = (folder: string) => Git;

/** Checking out a large repository can take minutes. */
const timeout = 300_000;
const remembered = { answers: 500, characters: 4000 };

/** Git, in one folder. */
export class Git {
  constructor(
    readonly folder: string,
    private readonly env: Environment,
    /** What never changes, by the question. Each `Git` of a window is given the same. */
    private readonly answers = new Map<string, string>(),
  ) {}

  /** Whether the environment tells Git where the repository or its index is. */
  get isRedirected(): boolean {
    const { GIT_DIR, GIT_COMMON_DIR, GIT_INDEX_FILE } = this.env;
    return (GIT_DIR ?? GIT_COMMON_DIR ?? GIT_INDEX_FILE) !== undefined;
  }

  /** Resolves to the output without trailing whitespace, or to `undefined` if Git fails. */
  async tryRun(...args: string[]): Promise<string | undefined> {
    const { ok, stdout } = await this.spawn(args);
    return ok ? stdout.trimEnd() : undefined;
  }

  /**
   * Like `tryRun`, but `undefined` means only that the folder is missing or in no repository. If Git
   * refuses for another reason, such as the repository's owner, this throws a `Problem` that quotes Git.
   */
  async runIfRepository(...args: string[]): Promise<string | undefined> {
    // Git translates its messages, and has one exit code for all of these failures.
    const { ok, stdout, errorText } = await this.with({ env: { LC_ALL: "C" } }).spawn(args);
    if (ok) return stdout.trimEnd();
    if (/^fatal: not a git repository/im.test(errorText) || !existsSync(this.folder))
      return undefined;
    throw new Problem(`Git could not read ${this.folder}: ${errorText}`);
  }

  /** Resolves to the untrimmed output. Throws a `Problem` that quotes Git's error. */
  async run(operation: string, ...args: string[]): Promise<string> {
    return (await this.pipe(operation, undefined, ...args)).toString();
  }

  /** Like `run`, with text for Git's standard input, and the output as bytes. */
  async pipe(operation: string, input: string | undefined, ...args: string[]): Promise<Buffer> {
    const { ok, bytes, errorText } = await this.spawn(args, input);
    if (!ok) throw new Problem(`Git could not ${operation}: ${errorText}`);
    return bytes;
  }

  /** As `run`, for a command that prints one line. */
  async line(operation: string, ...args: string[]): Promise<string> {
    return (await this.run(operation, ...args)).trimEnd();
  }

  /** As `line`, for an answer that never changes, such as the tree of a commit that is named by its id. */
  lasting(operation: string, ...args: string[]): Promise<string> {
    return this.remember(args.join(" "), () => this.line(operation, ...args));
  }

  /** As `lasting`, for an answer that takes more than one command. */
  async remember(question: string, ask: () => Promise<string>): Promise<string> {
    const { answers } = this;
    const answer = answers.get(question) ?? (await ask());
    if (answers.size >= remembered.answers) answers.clear();
    if (answer.length <= remembered.characters) answers.set(question, answer);
    return answer;
  }

  async succeeds(...args: string[]): Promise<boolean> {
    return (await this.spawn(args)).ok;
  }

  with({ folder = this.folder, env }: { folder?: string; env?: Environment }): Git {
    return new Git(folder, { ...this.env, ...env }, this.answers);
  }

  /** For a command whose output matters even if it fails. */
  async spawn(
    args: string[],
    input?: string,
    more?: Pick<RunOptions, "signal" | "untilExit" | "onOutput">,
  ): Promise<Output> {
    // Read-only commands must not lock the index, or an agent's commit could fail.
    const env = { ...this.env, GIT_OPTIONAL_LOCKS: "0" };
    const output = await run("git", ["-C", this.folder, ...args], { env, timeout, input, ...more });
    if (args[0] !== "rev-parse" && args[0] !== "worktree") return output;
    const stdout = output.stdout.replace(/(?<=^(worktree )?)\/\/[^\0\n]+/gm, (path) =>
      onDriveOf(this.folder, path),
    );
    return { ...output, stdout, bytes: Buffer.from(stdout) };
  }
}
