import { computed, signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { cards } from "./board";
import { filteredCards } from "./filters";
import { columns } from "./moves";
import { behind, overlay, route } from "./route";
import type { Card } from "./types";

/** The card that the keys act on. */
export const cursor = signal<number | null>(null);
/** A form is open over the ticket, so a stray letter must not act on it. */
export const isTyping = signal(false);
const ticked = signal(new Set<number>());

/** In the board's order. A card that a filter hides is never acted on. */
export const selected = computed(() =>
  ticked.value.size
    ? Object.values(columns.value)
        .flat()
        .filter(({ id }) => ticked.value.has(id))
    : [],
);
export const isTicked = (id: number) => ticked.value.has(id);

/** The open ticket, or else the selection, or else the card under the cursor. */
export const targets = computed((): Card[] => {
  const shown = behind.value ?? overlay.value;
  const { view, ticket } = route.value;
  const only = (id: number | null) => [cards.value.get(id ?? 0) ?? []].flat();
  if (shown && "id" in shown) return only(shown.id);
  if (view === "sessions") return only(ticket);
  if (view === "inbox") return only(cursor.value).filter(({ needs }) => needs);
  if (view !== "board" && view !== "pipeline") return [];
  return selected.value.length ? selected.value : filteredCards.value.filter(({ id }) => id === cursor.value);
});

export function select(ids: Iterable<number>): void {
  ticked.value = new Set(ids);
}

export function toggle(id: number): void {
  select(ticked.peek().symmetricDifference(new Set([id])));
  cursor.value = id;
}

/** From the cursor to this card, if they share a column. */
export function selectUpTo({ id, column }: Card): void {
  const ids = columns.peek()[column].map((card) => card.id);
  const [from, to] = [ids.indexOf(cursor.peek() ?? id), ids.indexOf(id)];
  select([...ticked.peek(), ...(from < 0 ? [id] : ids.slice(Math.min(from, to), Math.max(from, to) + 1))]);
  cursor.value = id;
}

export function useTyping(isOpen: boolean): void {
  useLayoutEffect(() => {
    isTyping.value = isOpen;
    return () => {
      isTyping.value = false;
    };
  }, [isOpen]);
}

/** The card that takes the cursor when these leave the board. */
export function successorOf(leaving: Card[]): number | null {
  const ids = new Set(leaving.map(({ id }) => id));
  const list =
    Object.values(columns.peek()).find((each) => each.some(({ id }) => id === cursor.peek())) ?? [];
  const at = list.findIndex(({ id }) => id === cursor.peek());
  const stays = ({ id }: Card) => !ids.has(id);
  return (list.slice(at).find(stays) ?? list.slice(0, at).findLast(stays))?.id ?? null;
}
