import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { describeModel, type ModelChoice } from "../../../../platform/opencode/data/backend";
import { selectable } from "../../../../sessions/admission/agents";
import {
  changesModel,
  defaultVariant,
  recipientOf,
  variantsOf,
  type Offer,
  type Recipient,
} from "../../../../sessions/admission/recipient";
import { unavailableIn } from "../../../../sessions/model-list";
import { Picker } from "../../../../shell/webview/controls";
import { useData, useFeatureState, useSession } from "../../../../shell/webview/session-context";
import { InterviewState, SectionPicker } from "../../../interview/webview";
import { SessionPicker, useLaunch } from "../../../launch/webview";
import { ModelButton, Unavailable } from "../../../models/webview";
import type { ComposerMessages } from "../../composer-messages";
import { ComposerState } from "./state";

const noOffer: Offer = { agents: [], models: [] };

function useOffer(): Offer {
  return useFeatureState(ComposerState).catalog.value ?? noOffer;
}

/** Who the next message goes to, and whether the session now runs with another model or effort. */
export function useRecipient(): Recipient & { isOtherModel: boolean } {
  const draft = useSession().draft.value;
  const { current, next } = useData<ComposerMessages>().composer;
  const offer = useOffer();
  const { earlier } = useLaunch() ?? {};
  const continued = draft.continue &&
    earlier && { ...earlier.choice, pinned: earlier.choice.pinned ?? offer.defaultAgent };
  // An interview has no agent picker, and always runs as its pinned agent.
  const picks = useFeatureState(InterviewState).view.value ? { ...draft, agent: undefined } : draft;
  const recipient = recipientOf(picks, continued || next, offer);
  return {
    ...recipient,
    isOtherModel: offer !== noOffer && changesModel(recipient, current, offer),
  };
}

/** Names a model. If several providers offer a model of the same name, its id tells them apart. */
export function useModelName(): (choice: ModelChoice) => string {
  const { models } = useOffer();
  const names = useMemo(() => {
    const sharing = Map.groupBy(models, ({ name }) => name);
    return new Map(models.map(({ id, name }) => [id, sharing.get(name)?.length === 1 ? name : id]));
  }, [models]);
  return ({ model, variant }) => describeModel({ model: names.get(model ?? "") ?? model, variant });
}

export function Pickers(): VNode {
  const { draft, changeDraft } = useSession();
  const interview = useFeatureState(InterviewState).view.value;
  const offer = useOffer();
  const recipient = useRecipient();
  const { agent, model, variant } = recipient;
  const nameOf = useModelName();
  const gone = offer === noOffer ? undefined : unavailableIn(offer, recipient);
  const variants = variantsOf(offer, model);
  // An effort is picked for one model, so it goes when the model may change.
  const noEffort = draft.value.variant ? { variant: "" } : {};
  const bringsModel = (name: string): boolean =>
    !draft.value.model &&
    offer.agents.some(({ id, model: own }) => own && (id === name || id === agent));
  return (
    <>
      <SessionPicker />
      {interview && <SectionPicker interview={interview} />}
      <Picker
        label="Agent"
        value={interview ? undefined : agent}
        options={selectable(offer.agents).map(({ id }) => ({ id, name: id }))}
        onPick={(id) => changeDraft({ agent: id, ...(bringsModel(id) && noEffort) })}
      />
      {(model ?? offer !== noOffer) && (
        <ModelButton
          name={model ? nameOf({ model }) : "No model"}
          model={offer.models.find(({ id }) => id === model)}
          isGone={gone?.kind === "model"}
        />
      )}
      <Picker
        label="Effort"
        value={variant ?? (variants.length > 0 ? defaultVariant : undefined)}
        options={[
          { id: defaultVariant, name: "Default effort" },
          ...variants
            .filter((id) => id !== defaultVariant)
            .map((id) => ({ id, name: `${id} effort` })),
        ]}
        onPick={(id) => changeDraft({ variant: id })}
      />
      {gone && <Unavailable {...gone} />}
    </>
  );
}
