// What is stored about a session's cost limit, for every window to read.
import * as z from "zod/mini";

const cutSchema = z.object({ onlySubAgents: z.boolean(), aside: z.optional(z.boolean()) });

export const rowSchema = z.object({
  version: z.literal(1),
  /** The session's own limit, or 0 for none. If absent, the setting counts. */
  dollars: z.optional(z.number()),
  /** What Go On adds, once it has changed `dollars`. */
  step: z.optional(z.number()),
  /** Written before a stop. It has the limit, because another window may have another setting. */
  stop: z.optional(z.object({ dollars: z.number(), ...cutSchema.shape })),
  /** What is left of a stop, from when the user raises the limit until the session runs again. */
  raised: z.optional(cutSchema),
});
export type Row = z.infer<typeof rowSchema>;
