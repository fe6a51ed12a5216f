import { computed, effect, signal } from "@preact/signals";
import { cards, locked, snapshots } from "../state/board";
import { open } from "../state/route";
import type { Card, Need } from "../state/types";

export const NEEDS: Record<Need, { heading: string; says: string }> = {
  question: { heading: "Questions", says: "has a question" },
  approval: { heading: "Waiting for approval", says: "needs approval" },
  block: { heading: "Blocked", says: "is blocked" },
  review: { heading: "Ready for review", says: "is ready for review" },
};
const ORDER = Object.keys(NEEDS);
const MOST_AT_ONCE = 5;

/** Of every project, whatever the filters say. */
export const needy = computed(() =>
  [...cards.value.values()]
    .filter((card): card is Card & { needs: Need } => card.needs !== null)
    .sort((a, b) => ORDER.indexOf(a.needs) - ORDER.indexOf(b.needs) || a.id - b.id),
);

// Android's browsers have the permission, but show a notification only from a service worker.
const canNotify = "Notification" in window && !/Android/.test(navigator.userAgent);
export const permission = signal(canNotify && isSecureContext ? Notification.permission : null);

export async function askPermission(): Promise<void> {
  permission.value = await Notification.requestPermission();
}

export function showCount(): void {
  const count = locked.value ? 0 : needy.value.length;
  document.title = count ? `(${count}) Felix` : "Felix";
}

/** Count them in the tab's title, and notify of each new one while the user is elsewhere. */
export function announceNeeds(): () => void {
  let known: Set<string> | null = null;
  return effect(() => {
    showCount();
    if (!snapshots.value || locked.value) return;
    const all = needy.value;
    const fresh = all.filter((card) => known && !known.has(tagOf(card)));
    known = new Set(all.map(tagOf));
    if (permission.peek() === "granted" && !document.hasFocus()) fresh.slice(0, MOST_AT_ONCE).forEach(notify);
  });
}

const tagOf = ({ id, needs, stage, cost_usd }: Card) => `felix ${id} ${needs} ${stage} ${cost_usd}`;

function notify(card: Card & { needs: Need }): void {
  // With one tag, several tabs show one notification.
  const shown = new Notification(`#${card.id} ${NEEDS[card.needs].says}`, {
    body: card.title,
    tag: tagOf(card),
  });
  shown.onclick = () => {
    window.focus();
    open({ name: card.needs === "review" ? "review" : "ticket", id: card.id });
  };
}
