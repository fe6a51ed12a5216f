import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Toasts } from "../app/Toasts";
import { open, overlay } from "../state/route";
import { cursor } from "../state/selection";
import "./dialog.css";

interface Props {
  title: ComponentChildren;
  label: string;
  actions?: ComponentChildren;
  shape?: "modal" | "drawer" | "wide" | "console" | "palette";
  children: ComponentChildren;
}

export function Dialog({ title, label, actions, shape = "modal", children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = (dialog.current?.getRootNode() as Document | undefined)
      ?.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    (dialog.current?.querySelector<HTMLElement>("[data-first]") ?? dialog.current)?.focus();
    return () => queueMicrotask(() => overlay.peek() || cursor.peek() || opener?.focus());
  }, []);
  return (
    <dialog
      ref={dialog}
      class={shape}
      aria-label={label}
      onCancel={(event) => {
        // At once: `close` comes a moment later, when the next key may have opened another dialog.
        if (event.target !== dialog.current || !event.cancelable) return;
        event.preventDefault();
        open(null);
      }}
      onClose={() => open(null)}
      onMouseDown={(event) =>
        (shape === "drawer" || shape === "palette") && event.target === dialog.current && open(null)
      }
    >
      <header>
        <h2>{title}</h2>
        {actions}
        <button type="button" class="icon" aria-label="Close" onClick={() => open(null)}>
          <X size={16} />
        </button>
      </header>
      <div class="dialog-body">{children}</div>
      <Toasts />
    </dialog>
  );
}
