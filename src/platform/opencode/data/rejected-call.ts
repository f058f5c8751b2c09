/** V1's errors of a call that the user rejected, which ends the run. A rejection with a reason does not. */
export const rejectedByUser =
  /dismissed this question|rejected permission to use this specific tool call\.$/;

/** A sub-agent's call may only quote the rejection that ended the sub-agent. Its parent goes on. */
export function endsRun(tool: string, error: string): boolean {
  return (tool !== "task" || error.startsWith("The user")) && rejectedByUser.test(error);
}
