import { ClientError } from "@opencode/client";
import { messageOf, ServiceError } from "../../model/problem";

/** Long enough for the first request to a directory, which loads its plugins. */
const deadline = 30_000;

/**
 * Makes one request, with a deadline, and names the operation if it fails. The service's own words can
 * quote the request, so `confidential` leaves them out.
 */
export async function call<T>(
  operation: string,
  request: (options: { signal: AbortSignal }) => Promise<T>,
  { confidential = false } = {},
): Promise<T> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), deadline);
  try {
    return await request({ signal: controller.signal });
  } catch (error) {
    const fail = (detail: string, reason: ServiceError["reason"]): ServiceError =>
      new ServiceError(`Could not ${operation}: ${detail.replace(/\.$/, "")}.`, reason);
    if (controller.signal.aborted) throw fail("OpenCode did not answer in time", "lost");
    if (error instanceof ClientError) {
      const { status } = (error.cause ?? {}) as { status?: number };
      if (!status) throw fail("the connection to OpenCode failed", "lost");
      throw fail(`OpenCode answered with HTTP ${status}`, status >= 500 ? "lost" : "refused");
    }
    const kind = error instanceof Error ? error.name : "";
    throw fail(confidential ? "OpenCode refused it" : messageOf(error), reasonFor(kind));
  } finally {
    clearTimeout(timer);
  }
}

function reasonFor(errorName: string): ServiceError["reason"] {
  if (/NotFound|AlreadySettled/.test(errorName)) return "missing";
  // Only a rejection of the request itself proves that it had no effect.
  return /Invalid|Unauthorized|Conflict|Busy/.test(errorName) ? "refused" : "lost";
}
