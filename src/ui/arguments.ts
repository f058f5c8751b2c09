// The arguments of the public commands. Keybindings and other extensions rely on these shapes.
import * as z from "zod/mini";
import { Problem } from "../model/problem";

const name = z.string().check(z.minLength(1));

export const sessionArgument = z.strictObject({ sessionId: name });

export const startArgument = z.strictObject({
  directory: z.optional(name),
  target: z.optional(name),
  prompt: z.optional(z.string()),
  agent: z.optional(name),
  model: z.optional(name),
  continue: z.optional(z.boolean()),
  promptless: z.optional(z.boolean()),
});

export const promptArgument = z.strictObject({
  sessionId: name,
  text: z.string(),
  agent: z.optional(name),
  delivery: z.optional(z.enum(["steer", "queue"])),
});

function describe(issue: z.core.$ZodIssue): string {
  const subject = issue.path.length > 0 ? `"${issue.path.join(".")}"` : "it";
  switch (issue.code) {
    case "unrecognized_keys":
      return `"${issue.keys.join('", "')}" is not known`;
    case "invalid_type":
      return `${subject} must be ${issue.expected === "object" ? "an" : "a"} ${issue.expected}`;
    case "invalid_value":
      return `${subject} must be one of ${issue.values.join(", ")}`;
    case "too_small":
      return `${subject} must not be empty`;
    default:
      return `${subject} is not valid`;
  }
}

export function parseArgument<Schema extends z.ZodMiniObject>(
  schema: Schema,
  argument: unknown,
): z.infer<Schema> {
  const parsed = schema.safeParse(argument);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(describe).join("; ");
  throw new Problem(
    `The command's argument is wrong: ${faults}. It takes { ${Object.keys(schema.shape).join(", ")} }.`,
  );
}
