import { CircleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { WithCode } from "./Markdown";
import { reveal } from "./reveal";

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
  hint?: ComponentChildren;
  placeholder?: string;
  rows?: number;
  mono?: boolean;
  first?: boolean;
}

export function Field({ label, value, onChange, hint, placeholder, rows, mono, first }: Props) {
  const id = useId();
  const shared = {
    id,
    value,
    placeholder,
    class: mono ? "mono" : undefined,
    spellcheck: !mono,
    "data-first": first || undefined,
    onInput: (event: Event) => onChange((event.currentTarget as HTMLInputElement).value),
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows ? <textarea rows={rows} {...shared} /> : <input type="text" autocomplete="off" {...shared} />}
      {hint && <p class="hint">{hint}</p>}
    </div>
  );
}

export function Problem({ text }: { text: string | null }) {
  return text ? (
    <p class="problem" role="alert" ref={reveal}>
      <CircleAlert size={15} />
      <span>
        <WithCode text={text} />
      </span>
    </p>
  ) : null;
}
