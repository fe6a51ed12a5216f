import { useLayoutEffect, useRef } from "preact/hooks";
import { isMember } from "../state/board";
import { Problem } from "./Field";
import { useAction, useDraft } from "./hooks";

interface Props {
  /** Names the draft, which outlives a closed dialog. */
  name: string;
  label: string;
  action: string;
  onSend: (text: string) => Promise<unknown>;
  onClose?: () => void;
  disabled?: boolean;
}

export function Composer({ name, label, action, onSend, onClose, disabled }: Props) {
  const { draft, change, discard } = useDraft(name, { text: "" });
  const { busy, error, submit } = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (onClose) box.current?.focus();
  }, []);
  const send = async () => {
    await onSend(draft.text);
    discard();
    onClose?.();
  };
  const canSend = !disabled && !busy && Boolean(draft.text.trim());
  if (!isMember.value) return null;
  return (
    <form class="composer" onSubmit={submit(send)}>
      <textarea
        ref={box}
        aria-label={label}
        placeholder={label}
        rows={2}
        value={draft.text}
        onInput={(event) => change({ text: event.currentTarget.value })}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.metaKey || event.ctrlKey) && canSend)
            event.currentTarget.form?.requestSubmit();
        }}
      />
      <Problem text={error} />
      <div class="row">
        <button type="submit" class={canSend ? "primary" : ""} disabled={!canSend}>
          {action}
        </button>
        {onClose && (
          <button
            type="button"
            class="quiet"
            onClick={() => {
              discard();
              onClose();
            }}
          >
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}
