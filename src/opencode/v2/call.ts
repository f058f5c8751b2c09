import { ClientError } from "@opencode/client";
import { caller, type Fault } from "../call";

function faultOf(error: unknown): Fault {
  if (error instanceof ClientError) {
    const { status } = (error.cause ?? {}) as { status?: number };
    if (!status) return { reason: "lost", ours: "the connection to OpenCode failed" };
    const ours = `OpenCode answered with HTTP ${status}`;
    return { reason: status >= 500 ? "lost" : "refused", ours };
  }
  const name = error instanceof Error ? error.name : "";
  if (/NotFound|AlreadySettled/.test(name)) return { reason: "missing" };
  // Only a rejection of the request itself proves that it had no effect.
  return { reason: /Invalid|Unauthorized|Conflict|Busy/.test(name) ? "refused" : "lost" };
}

export const call = caller(faultOf);
