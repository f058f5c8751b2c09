import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import spawn from "cross-spawn";
import { redact, type Environment } from "./environment";

export interface Output {
  readonly ok: boolean;
  readonly stdout: string;
  /** What went wrong, fit to show: no colours and no secrets. */
  readonly complaint: string;
}

export interface RunOptions {
  readonly env: Environment;
  readonly cwd?: string;
  readonly timeout: number;
}

/** Runs a program with no shell. A failure to start, or a timeout, is an output that is not `ok`. */
export function run(
  command: string,
  args: readonly string[],
  options: RunOptions,
): Promise<Output> {
  const { env, cwd, timeout } = options;
  const name = basename(command);
  return new Promise((resolve) => {
    const child = spawn(command, args, {
      env,
      cwd,
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    let stdout = "";
    let stderr = "";
    const finish = (ok: boolean, complaint: string): void => {
      clearTimeout(timer);
      resolve({ ok, stdout, complaint: redact(stripVTControlCharacters(complaint), env).trim() });
    };
    const timer = setTimeout(() => {
      child.kill();
      finish(false, `${name} did not finish within ${timeout / 1000} s.`);
    }, timeout);
    child.stdout?.setEncoding("utf8").on("data", (chunk: string) => (stdout += chunk));
    child.stderr?.setEncoding("utf8").on("data", (chunk: string) => (stderr += chunk));
    child.on("error", (error) => finish(false, `${name} could not be started: ${error.message}.`));
    child.on("close", (code, signal) =>
      finish(code === 0, stderr || `${name} ended with ${signal ?? `exit code ${code}`}.`),
    );
  });
}
