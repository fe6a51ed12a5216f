import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { isMember, status } from "../state/board";
import { call } from "../state/connection";
import type { Status } from "../state/types";

const ANOTHER = "Another model…";
const focus = (input: HTMLInputElement | null) => input?.focus();

const listed = signal<{ account: Status | null; names: string[]; problem: string | null } | null>(null);

/** Every ready runtime's models, asked for again when a key or a setting changes. */
export function useModels() {
  const account = status.value;
  useEffect(() => {
    if (!isMember.peek() || (listed.peek()?.account === account && !listed.peek()?.problem)) return;
    listed.value = { account, names: listed.peek()?.names ?? [], problem: null };
    call<string[]>("list_models")
      .then(
        (names) => ({ account, names, problem: null }),
        (error) => ({ account, names: [], problem: error.message }),
      )
      .then((answer) => {
        listed.value = answer;
      });
  }, [account]);
  return listed.value ?? { names: [], problem: null };
}

interface Props {
  label: string;
  none: string;
  value: string | null | undefined;
  onChange: (model: string | null) => void;
}

export function ModelSelect({ label, none, value, onChange }: Props) {
  const { names } = useModels();
  const [isTyping, setTyping] = useState(false);
  const finish = ({ value: typed }: HTMLInputElement) => {
    setTyping(false);
    if (typed.trim()) onChange(typed.trim());
  };
  if (isTyping)
    return (
      <input
        ref={focus}
        aria-label={label}
        placeholder="RUNTIME:MODEL"
        onBlur={(event) => finish(event.currentTarget)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          event.currentTarget.blur();
        }}
      />
    );
  return (
    <select
      aria-label={label}
      value={value ?? ""}
      onChange={({ currentTarget }) =>
        currentTarget.value === ANOTHER ? setTyping(true) : onChange(currentTarget.value || null)
      }
    >
      <option value="">{none}</option>
      {[...new Set([...(value ? [value] : []), ...names])].map((id) => (
        <option key={id}>{id}</option>
      ))}
      <option>{ANOTHER}</option>
    </select>
  );
}
