import type { VNode } from "preact";
import { Boundary } from "../boundary";
import { Icon } from "../controls";
import type { View } from "../protocol";
import { PermissionPrompt } from "./permission";
import { QuestionForm } from "./question";

/** What this session and its descendants wait for. Nothing can be answered without a connection. */
export function Requests({
  view: { task, askers, commands, offline },
}: {
  view: View;
}): VNode | null {
  if (!task?.requests.length || offline) return null;
  return (
    <section class="requests" aria-label="Waiting for you">
      {task.requests.map((request) => {
        const asker = askers[request.id] || (task.agent ?? "The agent");
        const heading =
          request.kind === "question"
            ? `${asker} asks`
            : `${asker} needs permission: ${request.action}`;
        return (
          <div key={request.id} class="request" role="group" aria-label={heading} tabIndex={-1}>
            <h2>
              <Icon name={request.kind === "question" ? "question" : "shield"} />
              {heading}
            </h2>
            <Boundary>
              {request.kind === "question" ? (
                <QuestionForm question={request} />
              ) : (
                <PermissionPrompt permission={request} command={commands[request.id]} />
              )}
            </Boundary>
          </div>
        );
      })}
    </section>
  );
}
