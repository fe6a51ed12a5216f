import { signal } from "@preact/signals";
import { CircleAlert } from "lucide-preact";

const SHOWN_MS = 6000;
const message = signal<string | null>(null);
let timer: number | undefined;

export function toast(text: string): void {
  message.value = text;
  window.clearTimeout(timer);
  timer = window.setTimeout(() => {
    message.value = null;
  }, SHOWN_MS);
}

export function Toasts() {
  return message.value ? (
    <p class="toast" role="alert">
      <CircleAlert size={16} />
      {message.value}
    </p>
  ) : null;
}
