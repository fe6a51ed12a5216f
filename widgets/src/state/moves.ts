import { computed, signal } from "@preact/signals";
import { toast } from "../app/Toasts";
import { call, cards, visibleCards } from "./board";
import { type Card, COLUMNS, type ColumnId } from "./types";

/** A drop is drawn at once, until Felix confirms or refuses it. */
const hoped = signal<{ from: Card; column: ColumnId; position: number } | null>(null);
export const sprungBack = signal<number | null>(null);

export const columns = computed(() => {
  const lists = Object.fromEntries(Object.keys(COLUMNS).map((id) => [id, [] as Card[]]));
  const hope = hoped.value;
  for (const card of visibleCards.value) {
    const isAwaited =
      card.id === hope?.from.id && card.column === hope.from.column && card.position === hope.from.position;
    const drawn = isAwaited ? { ...card, column: hope.column, position: hope.position } : card;
    lists[drawn.column]?.push(drawn);
  }
  for (const list of Object.values(lists)) list.sort((a, b) => a.position - b.position || a.id - b.id);
  return lists as Record<ColumnId, Card[]>;
});

export async function drop(id: number, column: ColumnId, before: Card | undefined): Promise<void> {
  const from = cards.peek().get(id);
  if (!from) return;
  const hope = { from, column, position: before ? before.position - 1e-9 : Number.MAX_VALUE };
  hoped.value = hope;
  sprungBack.value = null;
  try {
    const moved = await call<Card>("move_ticket", { id, column, before: before?.id ?? 0 });
    if (moved.column !== column && moved.notice) throw new Error(moved.notice);
    // The reply can overtake the change that it caused.
    await new Promise((resolve) => setTimeout(resolve, 500));
  } catch (error) {
    sprungBack.value = id;
    toast((error as Error).message);
  }
  if (hoped.peek() === hope) hoped.value = null;
}
