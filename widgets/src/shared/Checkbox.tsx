import type { ComponentChildren } from "preact";

interface Props {
  checked: boolean | undefined;
  onChange: (checked: boolean) => void;
  title?: string;
  children: ComponentChildren;
}

export function Checkbox({ checked, onChange, title, children }: Props) {
  return (
    <label class="choice" title={title}>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {children}
    </label>
  );
}
