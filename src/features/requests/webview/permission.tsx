import type { VNode } from "preact";
import { plural } from "../../../base/format";
import {
  savedRule,
  type Permission,
  type Reply,
  type Request,
} from "../../../platform/opencode/data/request";
import { truncateMiddle } from "../../../platform/opencode/data/sizes";
import { Icon, isComposing } from "../../../shell/webview/controls";
import { Patch } from "../../../shell/webview/patch";
import { useFeatureState, useSession } from "../../../shell/webview/session-context";
import type { RequestsMessages } from "../messages";
import type { ShownRequest } from "./answering";
import { KeyButton } from "./key-hint";
import { RequestsState } from "./state";

interface Props {
  readonly permission: Permission;
  readonly subject?: string;
  readonly settling: boolean;
  /** The other permissions in the list that would allow exactly the same. */
  readonly twins: readonly ShownRequest[];
  /** All the other requests in the list. */
  readonly others: readonly Request[];
  readonly onReply: (reply: Reply, twins?: readonly ShownRequest[]) => void;
}

/** Shift+Enter makes a new line. */
function rejectOnEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
}

export function PermissionPrompt(props: Props): VNode {
  const { permission, subject, settling, twins, others, onReply } = props;
  const { request } = useSession<RequestsMessages>();
  const { entries, changeEntries } = useFeatureState(RequestsState);
  const { id: requestId, edits, note, saves } = permission;
  const reason = String(entries.value[requestId]?.reason ?? "");
  const isOnlyTheEdit = edits.length === 1 && edits[0]?.file.endsWith(subject ?? "");
  const allow = (scope: "once" | "always") => () => onReply({ kind: "allow", scope });
  // Enter presses a button even while it settles, and by then its count may have gone up.
  const together = (reply: Reply) => () => settling || onReply(reply, twins);
  const rejectedWith = (rejected: readonly Request[]): number =>
    others.filter(
      (it) =>
        it.kind === "permission" &&
        !rejected.includes(it) &&
        rejected.some(({ sessionId }) => sessionId === it.sessionId),
    ).length;
  const siblings = rejectedWith([permission]);
  const bystanders = rejectedWith([permission, ...twins.map((it) => it.request)]);
  const twinNames = [...new Set(twins.map(({ title, asker }) => title ?? asker))].join(", ");
  const all = twins.length + 1;
  return (
    <form
      class="permission"
      onSubmit={(event) => {
        event.preventDefault();
        onReply({ kind: "reject", reason });
      }}
    >
      {note && <p class="verbatim">{note}</p>}
      {subject && !isOnlyTheEdit && (
        <pre class="output subject" tabIndex={0}>
          {subject}
        </pre>
      )}
      {edits.map(({ file, patch }) => (
        <div key={file}>
          <button
            type="button"
            class="link"
            onClick={() => void request("requests.showEdit", { requestId, file })}
          >
            <Icon name="diff" />
            <span class="clipped">Review {file} in the diff view</span>
          </button>
          <Patch patch={truncateMiddle(patch)} />
        </div>
      ))}
      <div class="actions">
        <KeyButton
          primary
          name="y"
          label="Allow once"
          settling={settling}
          onClick={allow("once")}
        />
        {saves.length > 0 && (
          <KeyButton name="a" label="Always allow" settling={settling} onClick={allow("always")} />
        )}
        <span class="rejection">
          <textarea
            class="answer"
            rows={1}
            data-enter-answers
            onKeyDown={rejectOnEnter}
            aria-label="Reason for rejecting"
            placeholder="Reason (optional)"
            value={reason}
            onInput={({ currentTarget }) =>
              changeEntries(requestId, { reason: currentTarget.value })
            }
          />
          <KeyButton name="n" label="Reject" settling={settling} />
        </span>
      </div>
      {(saves.length > 0 || siblings > 0) && (
        <p class="hint effects">
          {saves.length > 0 && <span>“Always” saves a rule {savedRule(permission)}</span>}
          {siblings > 0 && (
            <span>
              Reject also rejects this agent's {plural(siblings, "other permission")}
              {permission.siblingsEndTurn && ", and ends its turn"}
            </span>
          )}
        </p>
      )}
      {twins.length > 0 && (
        <div class="actions together">
          <span class="hint clipped" title={twinNames}>
            Same in {twinNames}
          </span>
          <KeyButton
            name="t"
            label={`Allow all ${all}`}
            settling={settling}
            onClick={together({ kind: "allow", scope: "once" })}
          />
          <KeyButton
            name="r"
            label={`Reject all ${all}${bystanders > 0 ? ` and ${plural(bystanders, "other")}` : ""}`}
            settling={settling}
            onClick={together({ kind: "reject", reason })}
          />
        </div>
      )}
    </form>
  );
}
