// The clients load on first use: a window needs at most one of them, and only once it has found a
// server.
import type { Backend } from "./data/backend";
import { withForkEnds } from "./fork-ends";
import type * as V1 from "./v1/backend";
import type * as V2 from "./v2/backend";

export async function openV1(...options: Parameters<typeof V1.createV1Backend>): Promise<Backend> {
  return withForkEnds((await import("./v1/backend")).createV1Backend(...options));
}

export async function openV2(...options: Parameters<typeof V2.createV2Backend>): Promise<Backend> {
  return withForkEnds((await import("./v2/backend")).createV2Backend(...options));
}
