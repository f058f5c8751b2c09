import { mkdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * A lock's owner touches it every `update` ms. A lock untouched for `stale` ms was left by a dead
 * window.
 */
const timing = { update: 2000, stale: 10_000 };
const retryPause = 100;

export interface LockOptions {
  /** Aborts the wait for the lock, but not a job that has started. */
  readonly signal?: AbortSignal;
  /** Called once, if someone else holds the lock. */
  readonly onWait?: () => unknown;
}

/**
 * Runs a job while no other job, in any window, holds the lock at `path`. The lock is an empty folder,
 * which Git does not see. `lost` aborts if this process stalled for so long that the lock was taken over.
 */
export async function withLock<T>(
  path: string,
  job: (lost: AbortSignal) => Promise<T>,
  { signal, onWait }: LockOptions = {},
): Promise<T> {
  const lost = new AbortController();
  let release = await acquire(path, lost);
  if (!release) await onWait?.();
  while (!release) {
    await sleep(retryPause, undefined, { signal });
    release = await acquire(path, lost);
  }
  try {
    return await job(lost.signal);
  } finally {
    await release();
  }
}

/** As `withLock`, for a lock in a folder that may not exist yet. `name` can be any text. */
export async function withLockIn<T>(
  folder: string,
  name: string,
  job: () => Promise<T>,
): Promise<T> {
  await mkdir(folder, { recursive: true });
  return withLock(join(folder, encodeURIComponent(name)), job);
}

export async function isLocked(path: string): Promise<boolean> {
  const info = await stat(path).catch(() => undefined);
  return info !== undefined && Date.now() - info.mtimeMs < timing.stale;
}

/**
 * Attempts run one at a time: two that found the same stale lock could each remove the other's new
 * lock.
 */
async function acquire(path: string, lost: AbortController) {
  const endAttempt = await tryLock(`${path}-attempt`, new AbortController());
  try {
    return endAttempt && (await tryLock(path, lost));
  } finally {
    await endAttempt?.();
  }
}

async function tryLock(path: string, lost: AbortController) {
  // The library hooks the process's exit when it loads, so it loads only when a lock is needed.
  const { default: lockfile } = await import("proper-lockfile");
  try {
    const release = await lockfile.lock(path, {
      ...timing,
      lockfilePath: path,
      realpath: false,
      onCompromised: () =>
        lost.abort(new Error("This window stalled, and another may have taken over. Try again.")),
    });
    // A lock that cannot be removed goes stale by itself.
    return () => release().catch(() => undefined);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOCKED") return undefined;
    throw error;
  }
}
