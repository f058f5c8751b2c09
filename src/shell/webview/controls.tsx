import type { ComponentChildren, VNode } from "preact";
import { stateIcon } from "../../sessions/cards/card";

export function Icon({ name }: { name: string }): VNode {
  const spin = name === "loading" ? " codicon-modifier-spin" : "";
  return <span class={`codicon codicon-${name}${spin}`} aria-hidden="true" />;
}

export function StateIcon({ state }: { state: keyof typeof stateIcon }): VNode {
  return (
    <span class={`state ${state}`}>
      <Icon name={stateIcon[state]} />
    </span>
  );
}

interface ButtonProps {
  readonly onClick: (click: MouseEvent) => void;
  readonly disabled?: boolean;
  /** Ignores clicks. Unlike a disabled button, it keeps the keyboard focus. */
  readonly "aria-disabled"?: boolean;
}

export function IconButton({
  icon,
  label,
  ...rest
}: ButtonProps & { icon: string; label: string }): VNode {
  return (
    <button type="button" class="icon" title={label} aria-label={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function Button({
  primary,
  ...rest
}: ButtonProps & { primary?: boolean; children: ComponentChildren }): VNode {
  return <button type="button" class={primary ? "primary" : "secondary"} {...rest} />;
}

interface PickerProps {
  readonly label: string;
  readonly value: string | undefined;
  readonly options: readonly { id: string; name: string }[];
  readonly onPick: (id: string) => void;
}

export function Picker({ label, value, options, onPick }: PickerProps): VNode | null {
  if (value === undefined) return null;
  const all = options.some(({ id }) => id === value)
    ? options
    : [{ id: value, name: value }, ...options];
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={({ currentTarget }) => onPick(currentTarget.value)}
    >
      {all.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** Whether the key belongs to an input method, such as the Enter that confirms a word. */
export function isComposing(event: KeyboardEvent): boolean {
  // In Safari, only the key code says so.
  return event.isComposing || event.keyCode === 229;
}
