import type { VNode } from "preact";
import { hasDrifted } from "../../../sessions/drift";
import { Banner, ClosableWarning } from "../../../shell/webview/banner";
import { Button, IconButton } from "../../../shell/webview/controls";
import { useData, useSession } from "../../../shell/webview/session-context";
import { RewindBanners } from "../../rewind/webview";
import type { ComposerMessages } from "../composer-messages";
import type { ChatMessages } from "../messages";

const whyGone: Partial<Record<string, string>> = {
  deleted: "This session has been deleted.",
  missing: "This session has been deleted, or is on another OpenCode server.",
};

/** What the user should know before they type. */
export function Banners(): VNode {
  const { notice, request, submitRequest } = useSession<ComposerMessages>();
  const data = useData<ChatMessages & ComposerMessages>();
  const { summary, offline, phase, running, chat, composer } = data;
  const failure = data.failure ?? chat.failure;
  const unconfirmed =
    phase === "new"
      ? "A window was starting this work and did not see it through. If it shows in the Tasks view, it started."
      : "OpenCode did not confirm this message. If it shows above, it arrived.";
  return (
    <>
      {offline && (
        <Banner icon="debug-disconnect" text={offline}>
          <Button onClick={() => void request("session.connect", {})}>Connect</Button>
        </Banner>
      )}
      {whyGone[phase] && (
        <Banner icon="warning" text={whyGone[phase]}>
          <Button onClick={() => void request("session.newWork", {})}>New chat</Button>
        </Banner>
      )}
      {failure && !offline && !whyGone[phase] && <Banner icon="error" text={failure} />}
      {summary && !offline && hasDrifted(summary) && (
        <Banner
          icon="warning"
          text={`This session is pinned to ${summary.pinned}, but is now on ${summary.agent}.`}
        >
          <Button
            primary
            onClick={() =>
              void submitRequest("chat.chooseAgent", {
                choice: running ? "stopAndRestore" : "restore",
              })
            }
          >
            {running ? "Stop and restore" : "Restore"} {summary.pinned}
          </Button>
          <Button onClick={() => void submitRequest("chat.chooseAgent", { choice: "keep" })}>
            Keep {summary.agent}
          </Button>
        </Banner>
      )}
      <RewindBanners />
      {composer.unconfirmed && (
        <ClosableWarning
          text={`${unconfirmed} It is sent again only if you send it.`}
          onClose={() => void request("chat.forgetUnconfirmed", {})}
        />
      )}
      {composer.deferredSendLost && (
        <ClosableWarning
          text="“Send after I answer” does not outlast a reload, so this window will not send your message. Your text is still here."
          onClose={() => void request("session.cancelDeferredSend", {})}
        />
      )}
      {notice.value && (
        <Banner icon={notice.value.failed ? "error" : "info"} text={notice.value.message}>
          {notice.value.buttons?.map((title) => (
            <Button
              key={title}
              onClick={() => {
                notice.value = undefined;
                void submitRequest("notice.press", { title });
              }}
            >
              {title}
            </Button>
          ))}
          <IconButton
            icon="close"
            label="Close message"
            onClick={() => (notice.value = undefined)}
          />
        </Banner>
      )}
    </>
  );
}
