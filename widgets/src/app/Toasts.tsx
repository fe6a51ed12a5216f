import { signal } from "@preact/signals";
import { Check, CircleAlert } from "lucide-preact";

const SHOWN_MS = 7000;
const message = signal<{ text: string; tone: "problem" | "done"; undo?: () => void } | null>(null);
let timer: number | undefined;

export function toast(text: string, tone: "problem" | "done" = "problem", undo?: () => void): void {
  message.value = { text, tone, undo };
  window.clearTimeout(timer);
  timer = window.setTimeout(() => {
    message.value = null;
  }, SHOWN_MS);
}

export const toastProblem = (error: Error) => toast(error.message);

/** A modal dialog draws its own, since nothing behind it can be reached. */
export function Toasts() {
  if (!message.value) return null;
  const { text, tone, undo } = message.value;
  return (
    <p class="toast" role={tone === "problem" ? "alert" : "status"}>
      {tone === "problem" ? <CircleAlert size={16} /> : <Check size={16} />}
      {text}
      {undo && (
        <button type="button" onClick={undo}>
          Undo
        </button>
      )}
    </p>
  );
}
